//! `aigrette pack`: one folder to one atlas. It keeps no cache or bookkeeping, and touches only the atlas's
//! own files, even when those lie among the images.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::args::PackArguments;
use crate::formats::{json_hash, pct, sheet};
use crate::pipeline::project::Outcome;
use crate::pipeline::{Chain, Environment, Release, Settings, Step};
use crate::plugins::atlas::{Format, Pack};
use crate::refs::Scanner;
use crate::store::output::Synced;
use crate::store::source::{self, Selection};
use crate::store::{real_path, staging};
use crate::texture::Image;
use crate::{Diagnostic, Globs, Profile, ProjectPath, Result};

pub fn run(arguments: &PackArguments, strict: bool, diagnostics: &mut Vec<Diagnostic>) -> Outcome {
    let (outcome, error) = match prepare(arguments) {
        Err(error) => (Outcome::Refused, Some(error)),
        Ok((name, command)) => match pack(arguments, &name, command, strict, diagnostics) {
            Ok(Some(synced)) => (Outcome::Done { out: arguments.out.clone(), synced }, None),
            outcome => (Outcome::Failed, outcome.err()),
        },
    };
    diagnostics.extend(error);
    outcome
}

/// The descriptor's file name, and the command that makes it.
fn prepare(PackArguments { dir, out, format, packing, .. }: &PackArguments) -> Result<(ProjectPath, Pack)> {
    let refuse = |path: &Path, cause, remedy| Diagnostic::error(cause).file(path.display()).help(remedy);
    if !dir.is_dir() {
        return Err(refuse(dir, "there is no such folder", "name the folder that holds the images"));
    }
    let name = out.file_name().and_then(|name| ProjectPath::new(name.to_str()?).ok());
    let name = name.filter(|name| !out.is_dir() && !name.has_extension(Image::EXTENSIONS));
    let name =
        name.ok_or_else(|| refuse(out, "`--out` must name the descriptor", "give a file such as `out/atlas.pct`"))?;
    if name.stem().contains(['?', '#', '%']) {
        return Err(refuse(
            out,
            "engines take the page's name as a URL, where `?`, `#` and `%` are no text",
            "choose another name",
        ));
    }
    let format = match format {
        Some(format) => *format,
        None if name.has_extension(&["pct"]) => Format::Pct,
        None if name.has_extension(&["json"]) => Format::Json,
        None => {
            return Err(refuse(
                out,
                "the extension does not tell the format",
                "end it in .pct or .json, or give `--format`",
            ));
        }
    };
    Ok((name.clone(), Pack::new(name, format, *packing)?))
}

fn pack(
    PackArguments { dir, out, .. }: &PackArguments,
    name: &ProjectPath,
    command: Pack,
    strict: bool,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Option<Synced>> {
    let (real_dir, folder) = (real_path(dir), real_path(&out.with_file_name(".")));
    let earlier = earlier_pages(&folder, name);
    let everything = Selection { input: Some(Globs::new(["**"])?), ..Selection::default() };
    let listing = source::list(dir, &everything, &Default::default());
    let mut images = listing.contents();
    diagnostics.extend(listing.problems);
    images.retain(|(path, _)| path.has_extension(Image::EXTENSIONS) && !earlier.contains(&path.under(&real_dir)));
    if images.is_empty() {
        let error = Diagnostic::error("the folder has no images").file(dir.display());
        return Err(error.help("name a folder with PNG, JPEG, GIF, WebP or BMP files"));
    }
    let namesakes = images.iter().map(|(path, _)| path).filter(|path| path.stem().starts_with(name.stem()));
    let at_risk: HashSet<PathBuf> = namesakes.map(|path| real_path(&path.under(&real_dir))).collect();
    let later_pages =
        (1..).map(|page| folder.join(Pack::page_name(name, page))).skip_while(|page| earlier.contains(page));
    diagnostics.extend(later_pages.take_while(|page| at_risk.contains(page)).map(|page| {
        Diagnostic::warning("this image has the name of a page, and is packed as a frame")
            .file(page.display())
            .help("delete it if an earlier, larger atlas left it; better, put `--out` outside the images")
    }));

    let scanner = Scanner::new(Vec::new(), Default::default());
    let environment = Environment {
        profile: Profile::Publish,
        project: dir.clone(),
        values: BTreeMap::new(),
        memo: Default::default(),
        scanner,
        is_check: false,
    };
    let mut chain = Chain::new(images, environment);
    let settings = Settings { built_in: true, ..Settings::default() };
    chain.run(Step { name: "pack".to_owned(), settings, command: Box::new(command) });
    let Some(Release { mut files, .. }) = chain.finish(diagnostics, strict) else { return Ok(None) };

    if let Some(source) = files.iter().map(|file| file.path().under(&folder)).find(|target| at_risk.contains(target)) {
        let error = Diagnostic::error("a page of the atlas would overwrite this image").file(source.display());
        return Err(error.help("give `--out` another name, or another folder"));
    }
    // Pages go first, so that no descriptor names one that is not there.
    files.sort_by_key(|file| !file.path().has_extension(&["png"]));
    staging::overwrite(&folder, files.iter().map(|file| (file.path(), file.contents())).collect())?;
    let bytes = files.iter().map(|file| file.contents().size()).sum::<Result<u64>>()?;
    let written = files.iter().map(|file| file.path().clone()).collect();
    Ok(Some(Synced { files: files.len(), bytes, written, removed: Vec::new() }))
}

/// The pages of the atlas that is already there. They are no input, though they may lie among it.
fn earlier_pages(folder: &Path, name: &ProjectPath) -> HashSet<PathBuf> {
    let texts = (0..).map_while(|page| fs::read_to_string(folder.join(Pack::descriptor_name(name, page))).ok());
    let named = texts.flat_map(|text| match pct::read(&text) {
        Ok(atlas) => atlas.pages.into_iter().map(|page| page.file).collect(),
        Err(_) => Vec::from_iter(sheet::read(&text).ok().map(|page| page.file).or_else(|| json_hash::page_name(&text))),
    });
    named.map(|page| folder.join(page)).collect()
}
