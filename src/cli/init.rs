//! `aigrette init`: writes the config for a game that is there, or else a game or a command to start from.
//! It never overwrites a file. To the package.json of `npm install -D aigrette` it adds what a starter needs.

use std::fs;
use std::io::Write;
use std::path::Path;

use super::args::InitArguments;
use super::plugin;
use crate::diagnostic::fails;
use crate::engines::init::files;
use crate::engines::npm::is_extended_manifest;
use crate::pipeline::Outcome;
use crate::store::output::Synced;
use crate::store::staging;
use crate::{Diagnostic, ProjectPath, Result, Severity};

pub fn run(arguments: &InitArguments, strict: bool, diagnostics: &mut Vec<Diagnostic>) -> Outcome {
    let InitArguments { dir, engine, preset, plugin, source } = arguments;
    let files = if *plugin { plugin::files(dir, source.as_deref()) } else { files(dir, *engine, *preset, diagnostics) };
    let Ok(files) = files.map_err(|error| diagnostics.push(error)) else { return Outcome::Refused };
    let (mut present, missing): (Vec<_>, Vec<_>) =
        files.iter().partition(|(path, _)| dir.join(path).symlink_metadata().is_ok());
    let is_extended = |(path, new): &mut &(String, Vec<u8>)| {
        fs::read(dir.join(path)).is_ok_and(|old| old != *new && is_extended_manifest(path, &old, new))
    };
    let extended = Vec::from_iter(present.extract_if(.., is_extended));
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
    let replace = |(path, bytes): &&(String, Vec<u8>)| {
        diagnostics.push(Diagnostic::info(format!("added the game's scripts and packages to {path}")).command("init"));
        staging::overwrite(dir, vec![(&ProjectPath::new(path)?, &bytes.clone().into())])
    };
    let created = missing.iter().try_for_each(|(path, bytes)| create(&dir.join(path), bytes));
    if let Err(error) = created.and_then(|()| extended.iter().try_for_each(replace)) {
        diagnostics.push(error);
        return Outcome::Failed;
    }
    let all = [missing, extended].concat();
    let bytes = all.iter().map(|(_, bytes)| bytes.len() as u64).sum();
    let written = all.iter().filter_map(|(path, _)| ProjectPath::new(path).ok()).collect();
    Outcome::Done { out: dir.to_owned(), synced: Synced { files: all.len(), bytes, written, removed: Vec::new() } }
}

fn create(path: &Path, bytes: &[u8]) -> Result<()> {
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::File::create_new(path)?.write_all(bytes))
        .map_err(|error| Diagnostic::io("write the file", path, &error))
}
