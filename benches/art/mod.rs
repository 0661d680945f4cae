//! The game art that the benchmarks run on.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

pub fn copy(from: &Path, to: &Path) -> Result<()> {
    for file in files_in(from) {
        let target = to.join(file.strip_prefix(from)?);
        fs::create_dir_all(target.parent().unwrap_or(to))?;
        fs::copy(&file, target)?;
    }
    Ok(())
}

pub fn prepare(command: &mut Command) -> Result<()> {
    if command.status()?.success() { Ok(()) } else { Err(format!("{command:?} failed").into()) }
}

/// The folder that `tools/test` uses too.
pub fn corpus() -> Result<PathBuf> {
    let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache")));
    let folder = env::var_os("AIGRETTE_CORPUS").map(PathBuf::from).or_else(|| Some(cache?.join("aigrette/corpus")));
    let folder = folder.ok_or("set AIGRETTE_CORPUS to a folder for the game art")?;
    prepare(Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tools/corpus")).arg(&folder))?;
    Ok(folder)
}
