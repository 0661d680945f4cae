//! A program with a command of its own, and Aigrette's whole command line.
//!
//! `credits` takes the `*.credit.txt` notes that lie beside assets out of the release, and publishes them as one
//! file. Put it into a project's `aigrette.toml`, and run `cargo run --example credits -- publish PROJECT`:
//!
//! ```toml
//! [[publish.commands]]
//! use = "credits"
//! file = "CREDITS.txt"
//! ```

use std::process::ExitCode;

use aigrette::{Command, Context, Diagnostic, File, Result};
use serde::Deserialize;

fn main() -> ExitCode {
    let mut registry = aigrette::builtins();
    registry.add("credits", |options| Ok(Credits { options, text: String::new() }));
    aigrette::run(&registry)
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
