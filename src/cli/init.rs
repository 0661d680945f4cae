//! `aigrette init`: writes the config for a game that is there, or else a game or a command to start from.
//! It never overwrites a file.

use std::fs;
use std::io::Write;
use std::path::Path;

use super::args::InitArguments;
use super::plugin;
use crate::diagnostic::fails;
use crate::engines::init::files;
use crate::pipeline::Outcome;
use crate::store::output::Synced;
use crate::{Diagnostic, ProjectPath, Result, Severity};

pub fn run(arguments: &InitArguments, strict: bool, diagnostics: &mut Vec<Diagnostic>) -> Outcome {
    let InitArguments { dir, engine, preset, plugin, source } = arguments;
    let files = if *plugin { plugin::files(dir, source.as_deref()) } else { files(dir, *engine, *preset, diagnostics) };
    let Ok(files) = files.map_err(|error| diagnostics.push(error)) else { return Outcome::Refused };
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
