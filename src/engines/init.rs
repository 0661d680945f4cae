//! What `aigrette init` writes: the config for a game that is there, or else a game to start from. It only reads the game, and
//! prefers a release that is surely right to one that is smaller.

use std::fs;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use super::init_text::is_prose;
use super::pack::init::{self as web, Package};
use super::starters::{self, StarterFiles};
use super::{Engine, egret};
use crate::pipeline::config;
use crate::{Diagnostic, Result};

/// The files to write into this folder. `said` gets what was found, and what is left to do.
pub fn files(dir: &Path, engine: Option<Engine>, said: &mut Vec<Diagnostic>) -> Result<StarterFiles> {
    let config = |text: String| vec![(config::NAME.to_owned(), text.into_bytes())];
    let package = Package::read(dir);
    let engine = match engine {
        Some(Engine::Phaser | Engine::Pixi) => engine,
        Some(Engine::None) => None,
        Some(Engine::Egret) | None => match egret::init::config(dir, engine.is_some(), said) {
            Some(text) => return Ok(config(text)),
            None => web::engine_of(dir, &package),
        },
    };
    let Some(engine) = engine else { return sample(dir, starters::template()) };
    match web::config(dir, engine, &package, said) {
        Some(text) => Ok([config(text), starters::runtime(engine, package.has("vite"))].concat()),
        None => sample(dir, starters::starter(engine)),
    }
}

/// The files of a sample game, unless the folder holds anything that may belong to another game.
fn sample(dir: &Path, files: StarterFiles) -> Result<StarterFiles> {
    let is_visible = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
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
    let remedy = "give `--engine` if it is an Egret, Phaser or Pixi game, or write aigrette.toml by hand; \
        for the sample game, name an empty folder";
    Err(error.file(entry.path().display()).help(remedy))
}
