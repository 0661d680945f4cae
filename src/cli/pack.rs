//! `aigrette pack`: one folder to one atlas. It keeps no cache or bookkeeping, and touches only the atlas's
//! own files, even when those lie among the images.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};

use super::Invocation;
use super::args::PackArguments;
use crate::formats::cutouts;
use crate::pipeline::config::Settings;
use crate::pipeline::{Environment, Outcome, Release, Report, Runner, Step};
use crate::plugins::atlas::{Format, Pack};
use crate::store::output::Synced;
use crate::store::selection::Selection;
use crate::store::source;
use crate::store::{real_folder, real_path, staging};
use crate::texture::{Capacity, Image};
use crate::{Diagnostic, File, Globs, Profile, ProjectPath, Result};

/// `rows` gets those of `--sweep`.
pub(super) fn run(arguments: &PackArguments, invocation: &Invocation, rows: &mut Option<Vec<Capacity>>) -> Report {
    let ((sender, receiver), mut diagnostics) = (mpsc::channel(), Vec::new());
    let outcome = match prepare(arguments, arguments.sweep.then_some(sender)) {
        Err(error) => Err((Outcome::Refused, error)),
        Ok((target, command)) => {
            pack(arguments, target, command, invocation, &mut diagnostics).map_err(|error| (Outcome::Failed, error))
        }
    };
    let outcome = outcome.unwrap_or_else(|(outcome, error)| {
        diagnostics.push(error);
        outcome
    });
    *rows = receiver.try_recv().ok();
    Report::new(outcome, diagnostics)
}

/// Where an atlas goes.
struct Target<'a> {
    out: &'a Path,
    /// The real folder and the name of the descriptor.
    folder: PathBuf,
    name: ProjectPath,
}

fn refuse(path: &Path, cause: &str, remedy: &str) -> Diagnostic {
    Diagnostic::error(cause).file(path.display()).help(remedy)
}

fn prepare(arguments: &PackArguments, sweep: Option<Sender<Vec<Capacity>>>) -> Result<(Option<Target<'_>>, Pack)> {
    if !arguments.dir.is_dir() {
        return Err(refuse(&arguments.dir, "there is no such folder", "name the folder that holds the images"));
    }
    let (target, format) = arguments.out.as_deref().map(|out| target(out, arguments.format)).transpose()?.unzip();
    let mut options = arguments.options.clone();
    options.format = format.or(arguments.format).unwrap_or(Format::Json);
    let command = Pack::new(target.as_ref().map(|target| target.name.clone()), options, sweep)?;
    Ok((target, command))
}

fn target(out: &Path, format: Option<Format>) -> Result<(Target<'_>, Format)> {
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
        Some(format) => format,
        None if name.has_extension(&["pct"]) => Format::Pct,
        None if name.has_extension(&["json"]) => Format::Json,
        None if name.has_extension(&["tpsheet"]) => Format::Tpsheet,
        None => {
            return Err(refuse(
                out,
                "the extension does not tell the format",
                "end it in .pct, .json or .tpsheet, or give `--format`",
            ));
        }
    };
    Ok((Target { out, folder: real_folder(out), name }, format))
}

fn pack(
    PackArguments { dir, options, .. }: &PackArguments,
    target: Option<Target>,
    command: Pack,
    invocation: &Invocation,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Outcome> {
    let (real_dir, earlier) = (real_path(dir), target.as_ref().map(Target::earlier_pages).unwrap_or_default());
    let everything = Selection { input: Some(Globs::new(["**"])?), ..Selection::default() };
    let listing = source::list(dir, &everything, &Default::default());
    let mut images = listing.contents();
    diagnostics.extend(listing.problems);
    images.retain(|(path, _)| path.has_extension(Image::EXTENSIONS) && !earlier.contains(&path.under(&real_dir)));
    if images.is_empty() {
        let error = Diagnostic::error("the folder has no images").file(dir.display());
        return Err(error.help("name a folder with PNG, JPEG, GIF, WebP or BMP files"));
    }
    let (count, mut at_risk) = (images.len(), HashSet::new());
    if let Some(Target { folder, name, .. }) = &target {
        let is_number = |rest: &str| rest.strip_prefix('-').is_some_and(|number| number.parse::<usize>().is_ok());
        let is_page = |path: &ProjectPath| {
            path.stem().strip_prefix(name.stem()).is_some_and(|rest| rest.is_empty() || is_number(rest))
        };
        let namesakes = images.iter().map(|(path, _)| path).filter(|path| is_page(path));
        at_risk.extend(namesakes.map(|path| real_path(&path.under(&real_dir))));
        let pages = (1..).map(|page| folder.join(Pack::page_name(name, page, options.encoding.extension())));
        let later = pages.skip_while(|page| earlier.contains(page)).take_while(|page| at_risk.contains(page));
        diagnostics.extend(later.map(|page| {
            Diagnostic::warning("this image has the name of a page, and is packed as a frame")
                .file(page.display())
                .help("delete it if an earlier, larger atlas left it; better, put `--out` outside the images")
        }));
    }

    let progress = invocation.progress.clone();
    let mut runner = Runner::new(images, Environment { progress, ..Environment::bare(dir, Profile::Publish) });
    let settings = Settings { built_in: true, ..Settings::default() };
    runner.run(Step { name: "pack".to_owned(), settings, command: Box::new(command) });
    match (runner.finish(diagnostics, invocation.common.strict), target) {
        (None, _) => Ok(Outcome::Failed),
        (Some(_), None) => Ok(Outcome::Checked { files: count }),
        (Some(Release { files, .. }), Some(target)) => target.write(files, &at_risk),
    }
}

impl Target<'_> {
    /// The pages of the atlas that is already there. They are no input, though they may lie among it.
    fn earlier_pages(&self) -> HashSet<PathBuf> {
        let Self { folder, name, .. } = self;
        let texts = (0..).map_while(|page| fs::read_to_string(folder.join(Pack::descriptor_name(name, page))).ok());
        let named = texts.flat_map(|text| cutouts::read(text.as_bytes()).ok().flatten().unwrap_or_default().pages);
        named.filter_map(|page| Some(folder.join(page.file?))).collect()
    }

    fn write(&self, mut files: Vec<File>, at_risk: &HashSet<PathBuf>) -> Result<Outcome> {
        if let Some(source) =
            files.iter().map(|file| file.path().under(&self.folder)).find(|path| at_risk.contains(path))
        {
            let cause = "a page of the atlas would overwrite this image";
            return Err(refuse(&source, cause, "give `--out` another name, or another folder"));
        }
        // Pages go first, so that no descriptor names one that is not there.
        files.sort_by_key(|file| !file.path().has_extension(Image::EXTENSIONS));
        staging::overwrite(&self.folder, files.iter().map(|file| (file.path(), file.contents())).collect())?;
        let bytes = files.iter().map(|file| file.contents().size()).sum::<Result<u64>>()?;
        let written = files.iter().map(|file| file.path().clone()).collect();
        let synced = Synced { files: files.len(), bytes, written, removed: Vec::new() };
        Ok(Outcome::Done { out: self.out.to_owned(), synced })
    }
}
