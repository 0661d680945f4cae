//! `aigrette init`: writes the config for a game that is there, or else the template, which is part of the binary.
//! It never overwrites a file.

use std::fs;
use std::io::Write;
use std::path::Path;

use super::args::{Engine, InitArguments};
use crate::pipeline::project::Outcome;
use crate::pipeline::{config, fails};
use crate::store::output::Synced;
use crate::{Diagnostic, ProjectPath, Result, Severity, adopt};

/// Each file of `project-template/`, by its path there.
const TEMPLATE: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/template.rs"));

pub fn run(InitArguments { dir, engine }: &InitArguments, strict: bool, diagnostics: &mut Vec<Diagnostic>) -> Outcome {
    let config = adopt::config(dir, *engine == Some(Engine::Egret), diagnostics);
    let adopted = config.as_ref().map(|text| [(config::NAME, text.as_bytes())]);
    let files = adopted.as_ref().map_or(TEMPLATE, |files| files);
    let (present, missing): (Vec<_>, Vec<_>) =
        files.iter().partition(|(path, _)| dir.join(path).symlink_metadata().is_ok());
    for (path, _) in
        present.into_iter().filter(|(path, bytes)| !fs::read(dir.join(path)).is_ok_and(|found| found == *bytes))
    {
        // What was found is not what that config says.
        diagnostics.retain(|diagnostic| diagnostic.severity() != Severity::Info);
        let warning =
            Diagnostic::warning("the file is there already, and was left as it is").file(dir.join(path).display());
        diagnostics.push(warning.help("to get a new one, move it away and run `init` again"));
    }
    if fails(diagnostics, strict) {
        return Outcome::Failed;
    }
    if let Err(error) = missing.iter().try_for_each(|(path, bytes)| create(&dir.join(path), bytes)) {
        diagnostics.push(error);
        return Outcome::Failed;
    }
    let bytes = missing.iter().map(|(_, bytes)| bytes.len() as u64).sum();
    let written = missing.iter().filter_map(|(path, _)| ProjectPath::new(path).ok()).collect();
    Outcome::Done { out: dir.to_owned(), synced: Synced { files: missing.len(), bytes, written, removed: Vec::new() } }
}

fn create(path: &Path, bytes: &[u8]) -> Result<()> {
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::File::create_new(path)?.write_all(bytes))
        .map_err(|error| Diagnostic::io("write the file", path, &error))
}
