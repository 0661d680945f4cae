//! A collector: it sees every file in `on_file`, and creates one in `on_finish`.
//!
//! It takes the `*.credit.txt` notes that lie beside assets out of the release, and publishes them as one file.
//!
//! ```toml
//! [[publish.commands]]
//! use = "credits"
//! file = "CREDITS.txt"
//! ```

use aigrette::{Command, Context, Diagnostic, File, Registry, Result};
use serde::Deserialize;

fn main() -> std::process::ExitCode {
    aigrette::run(&registry())
}

fn registry() -> Registry {
    let mut registry = aigrette::builtins();
    registry.add("credits", |options| Ok(Credits { options, text: String::new() }));
    registry
}

#[derive(Deserialize)]
struct Options {
    /// Where to write the credits.
    file: String,
}

struct Credits {
    options: Options,
    text: String,
}

impl Command for Credits {
    fn on_file(&mut self, file: File, cx: &mut Context) -> Result<Option<File>> {
        let Some(asset) = file.path().as_str().strip_suffix(".credit.txt") else { return Ok(Some(file)) };
        match file.contents().text()?.trim() {
            "" => cx.report(Diagnostic::warning("the credit is empty").file(file.path()).help("name the author")),
            credit => self.text += &format!("{asset}: {credit}\n"),
        }
        Ok(None)
    }

    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let version = cx.value("version").unwrap_or("in development");
        cx.create_file(&self.options.file, format!("Credits, version {version}\n\n{}", self.text))
    }
}

#[test]
fn the_notes_become_one_file() -> Result<()> {
    let chain = aigrette::Chain::new(registry()).step("credits").option("file", "CREDITS.txt").set("version", "1.2");
    let run = aigrette::testing::Test::new(chain).file("a.ogg", "").file("a.ogg.credit.txt", "the band\n").check()?;
    assert_eq!(run.paths(), ["CREDITS.txt", "a.ogg"]);
    assert_eq!(run.text("CREDITS.txt")?, "Credits, version 1.2\n\na.ogg: the band\n");
    Ok(())
}
