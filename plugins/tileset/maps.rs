//! Reads the Tiled files of the chain, and copies external tilesets into their maps.

use std::collections::{BTreeMap, BTreeSet};

use aigrette::catalog::Engine;
use aigrette::formats::FileFormat;
use aigrette::formats::tiled::{self, TiledFile};
use aigrette::{Contents, Context, Diagnostic, File, ProjectPath, Result};
use rayon::prelude::*;

use super::code::GameCode;

pub type TiledFiles = BTreeMap<ProjectPath, TiledFile>;

/// A file that cannot be read is an error, unless `exclude` names it.
pub fn read(cx: &Context) -> Result<TiledFiles> {
    let references = cx.references()?;
    let is_tiled = |file: &&File| match references.format(file.path()) {
        Some(FileFormat::TiledMap | FileFormat::TiledPart | FileFormat::TiledXml) => true,
        // The graph has only searched a very large file for names.
        Some(FileFormat::Binary) | None => false,
        Some(_) => file.path().has_extension(&["tmj", "tsj"]),
    };
    let read = |file: &&File| {
        let outcome = cx.cached_by_key(&("tiled", file.contents()), |work| {
            work.describe(format_args!("the reading of {}", file.path()), [*file]);
            tiled::read(&file.contents().bytes()?).map_err(|error| error.file(file.path()))
        });
        // Other XML can start with `<map>` too.
        let may_fail = cx.excludes(file) || file.path().has_extension(&["xml"]);
        (outcome.is_ok() || !may_fail).then(|| outcome.map(|tiled| (file.path().clone(), tiled)))
    };
    let files: Vec<&File> = cx.files().filter(is_tiled).collect();
    files.par_iter().filter_map(read).collect::<Vec<_>>().into_iter().collect()
}

/// The file that a path in a Tiled file leads to. Tiled writes plain paths, and Aigrette's renames write URLs.
pub fn resolve<'c>(from: &ProjectPath, path: &str, cx: &'c Context) -> Option<&'c File> {
    let path = path.replace('\\', "/");
    let decoded = percent_encoding::percent_decode_str(&path).decode_utf8_lossy();
    [&*path, &*decoded].into_iter().find_map(|path| cx.file(from.sibling(path).ok()?))
}

/// Gives the number of references that were replaced by their tilesets.
pub fn embed(maps: &TiledFiles, option: Option<bool>, code: &GameCode, cx: &mut Context) -> Result<usize> {
    let mut maps = maps.iter().filter(|(_, map)| map.is_map && !map.external.is_empty()).peekable();
    if maps.peek().is_none() {
        return Ok(0);
    }
    let is_phaser = !code.tilesets.is_empty()
        || cx.is_followed_by("phaser-pack")
        || cx.catalog()?.manifests.iter().any(|manifest| manifest.engine == Engine::Phaser);
    let mut embedded = 0;
    for (path, map) in maps.filter(|(_, map)| option.unwrap_or(is_phaser && map.is_json)) {
        let Some(file) = cx.file(path).filter(|file| !cx.excludes(file)).cloned() else { continue };
        let mut contents = file.contents().clone();
        for source in BTreeSet::from_iter(&map.external) {
            let missing = || {
                Diagnostic::error("that file is not in the chain").help("correct the path, or add the file to `input`")
            };
            let outcome = resolve(path, source, cx).ok_or_else(missing).and_then(|tileset| {
                cx.cached_by_key(&("embed", &contents, source, tileset.contents()), |work| {
                    work.describe(format_args!("the embedding of {} in {path}", tileset.path()), [&file, tileset]);
                    Ok(Contents::from(tiled::embed(&contents.bytes()?, source, &tileset.contents().bytes()?)?))
                })
            });
            match outcome {
                Ok(new) => (contents, embedded) = (new, embedded + 1),
                Err(error) => {
                    let warning =
                        Diagnostic::warning(format!("the tileset {source} is not embedded: {}", error.cause()));
                    cx.report(warning.file(path).help(error.remedy().unwrap_or("embed the tileset in Tiled")));
                }
            }
        }
        cx.replace(path, contents)?;
    }
    Ok(embedded)
}
