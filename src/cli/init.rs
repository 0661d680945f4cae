//! `aigrette init`: writes the config for a game that is there, or else a game or a command to start from.
//! It never overwrites a file.

use std::fs;
use std::io::Write;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use super::args::{Engine, InitArguments};
use super::plugin;
use super::templates::{self, Files};
use crate::adopt::web::{self, Package};
use crate::adopt::{egret, is_prose};
use crate::formats::pack;
use crate::pipeline::{Outcome, config, fails};
use crate::store::output::Synced;
use crate::{Diagnostic, ProjectPath, Result, Severity};

fn files(dir: &Path, engine: Option<Engine>, said: &mut Vec<Diagnostic>) -> Result<Files> {
    let config = |text: String| vec![(config::NAME.to_owned(), text.into_bytes())];
    let package = Package::read(dir);
    let engine = match engine {
        Some(Engine::Phaser) => Some(pack::Engine::Phaser),
        Some(Engine::Pixi) => Some(pack::Engine::Pixi),
        _ => match egret::config(dir, engine.is_some(), said) {
            Some(text) => return Ok(config(text)),
            None => web::engine_of(dir, &package),
        },
    };
    let Some(engine) = engine else { return sample(dir, templates::template()) };
    match web::config(dir, engine, &package, said) {
        Some(text) => Ok([config(text), templates::runtime(engine, package.has("vite"))].concat()),
        None => sample(dir, templates::starter(engine)),
    }
}

/// The files of a sample game, unless the folder holds anything that may belong to another game.
fn sample(dir: &Path, files: Files) -> Result<Files> {
    let is_visible = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries = WalkDir::new(dir).sort_by_file_name().into_iter().filter_entry(is_visible).flatten();
    let is_foreign = |entry: &DirEntry| {
        let is_ours = |(path, bytes): &(String, Vec<u8>)| {
            entry.path() == dir.join(path) && fs::read(entry.path()).is_ok_and(|found| found == *bytes)
        };
        let is_file = entry.depth() > 0 && !entry.file_type().is_dir();
        is_file && !is_prose(&entry.file_name().to_string_lossy()) && !files.iter().any(is_ours)
    };
    match { entries }.find(is_foreign) {
None => Ok(files),
Some(entry) => Err(Diagnostic::error("the folder has files of its own, and `init` finds no game in it that it can adopt")
.file(entry.path().display())
.help("give `--engine` if it is an Egret, Phaser or Pixi game, or write aigrette.toml by hand; for the sample game, name an empty folder")),
}
}

pub fn run(arguments: &InitArguments, strict: bool, diagnostics: &mut Vec<Diagnostic>) -> Outcome {
    let InitArguments { dir, engine, plugin, source } = arguments;
    let files = if *plugin { plugin::files(dir, source.as_deref()) } else { files(dir, *engine, diagnostics) };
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
