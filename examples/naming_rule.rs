//! A check: it changes nothing, and reports what it finds. It also reads a file from outside the chain, which watch mode
//! follows.
//!
//! Names must be in lower case and have no spaces, unless `naming-exceptions.txt` lists them. Under `--strict` a warning
//! fails the run.
//!
//! ```toml
//! [[publish.commands]]
//! use = "naming-rule"
//! include = ["resource/**"]
//! ```

use aigrette::{Context, Diagnostic, Registry, Result};

const EXCEPTIONS: &str = "naming-exceptions.txt";

fn main() -> std::process::ExitCode {
    aigrette::run(&registry())
}

fn registry() -> Registry {
    let mut registry = aigrette::builtins();
    registry.add("naming-rule", |()| Ok(aigrette::on_finish(check)));
    registry
}

fn check(cx: &mut Context) -> Result<()> {
    let exceptions = cx.outside_file(EXCEPTIONS)?.map(|list| list.text()).transpose()?.unwrap_or_default();
    let paths: Vec<_> = cx.files().filter(|file| cx.selects(file)).map(|file| file.origin().clone()).collect();
    for path in paths.iter().filter(|path| !exceptions.lines().any(|line| line == path.as_str())) {
        let proper = path.name().to_lowercase().replace(' ', "_");
        if proper != path.name() {
            let warning = Diagnostic::warning("the name has capitals or spaces").file(path);
            cx.report(warning.help(format!("rename it to {proper}, or list it in {EXCEPTIONS}")));
        }
    }
    Ok(())
}

#[test]
fn each_wrong_name_gets_a_warning() -> Result<()> {
    let test = aigrette::testing::Test::new(aigrette::Chain::new(registry()).step("naming-rule"));
    let test = test.file("Big Boss.png", "").file("CNAME", "").file("ok.png", "").outside_file(EXCEPTIONS, "CNAME\n");
    assert_eq!(test.check()?.problems(), ["Big Boss.png: the name has capitals or spaces"]);
    Ok(())
}
