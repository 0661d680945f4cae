//! What `aigrette init` writes: the config for a game that is there, or else a game to start from. It only reads the game, and
//! prefers a release that is surely right to one that is smaller.

use std::fs;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use super::init_text::is_prose;
use super::npm::{Installation, is_package_file};
use super::pack::init::{self as pack, Package};
use super::preset::Preset;
use super::starters::{self, StarterFiles};
use super::{Engine, egret, init_art, web};
use crate::pipeline::config;
use crate::{Diagnostic, Result};

/// The files to write into this folder. `said` gets what was found, and what is left to do.
pub fn files(
    dir: &Path,
    given: Option<Engine>,
    preset: Option<Preset>,
    said: &mut Vec<Diagnostic>,
) -> Result<StarterFiles> {
    let files = of_game(dir, given, preset, said)?;
    let config = files.iter().find(|(path, _)| path == config::NAME);
    said.extend(config.and_then(|(_, text)| init_art::hint(dir, &String::from_utf8_lossy(text))));
    Ok(files)
}

fn of_game(
    dir: &Path,
    given: Option<Engine>,
    preset: Option<Preset>,
    said: &mut Vec<Diagnostic>,
) -> Result<StarterFiles> {
    let config = |text: String| vec![(config::NAME.to_owned(), text.into_bytes())];
    let (package, usual) = (Package::read(dir), preset.unwrap_or(Preset::Exact));
    let installation = Installation::around(dir);
    // After `npm install -D aigrette`, a folder is still empty of any game.
    let has_npm_files = installation.as_ref().is_some_and(|own| own.is_in(dir));
    let sample = |files| sample(dir, files, has_npm_files);
    let starter = |engine| match Installation::around(dir).or_else(Installation::of_this_program) {
        Some(installation) => sample(installation.apply(starters::starter(engine), dir)),
        None => sample(starters::starter(engine)),
    };
    let engine = match given {
        Some(Engine::Phaser | Engine::Pixi) => given,
        Some(Engine::None) => None,
        Some(Engine::Egret) | None => match egret::init::config(dir, given.is_some(), usual, said) {
            Some(text) => return Ok(config(text)),
            None => pack::engine_of(dir, &package),
        },
    };
    let mut by_url = || web::config(dir, engine.unwrap_or(Engine::None), &package, usual, said).map(config);
    let Some(engine) = engine else { return sample(starters::template()).or_else(|error| by_url().ok_or(error)) };
    if let Some(files) = has_npm_files.then(|| starter(engine).ok()).flatten() {
        return Ok(files);
    }
    if let Some(files) = pack::loads_by_url(dir, engine, &package).then(by_url).flatten() {
        return Ok(files);
    }
    // A page with script tags cannot import a package.
    let uses_package = installation.is_some() && package.has_bundler();
    match pack::config(dir, engine, (&package, uses_package), preset, said) {
        Some(text) if uses_package => Ok(config(text)),
        Some(text) => Ok([config(text), starters::runtime(engine, package.has("vite"))].concat()),
        None => starter(engine),
    }
}

/// The files of a sample game, unless the folder holds anything that may belong to another game.
fn sample(dir: &Path, files: StarterFiles, has_npm_files: bool) -> Result<StarterFiles> {
    let is_visible = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || has_npm_files && entry.depth() == 1 && is_package_file(&name))
    };
    let entries = WalkDir::new(dir).sort_by_file_name().into_iter().filter_entry(is_visible).flatten();
    let is_foreign = |entry: &DirEntry| {
        let is_ours = |(path, bytes): &(String, Vec<u8>)| {
            entry.path() == dir.join(path) && fs::read(entry.path()).is_ok_and(|found| found == *bytes)
        };
        let is_file = entry.depth() > 0 && !entry.file_type().is_dir();
        is_file && !is_prose(&entry.file_name().to_string_lossy()) && !files.iter().any(is_ours)
    };
    let Some(entry) = { entries }.find(is_foreign) else { return Ok(files) };
    let error = Diagnostic::error("the folder has files of its own, and `init` finds no game in it that it can adopt");
    let remedy = "name the folder that has the game's HTML page, give `--engine`, or write aigrette.toml by hand; \
        for the sample game, name an empty folder";
    Err(error.file(entry.path().display()).help(remedy))
}
