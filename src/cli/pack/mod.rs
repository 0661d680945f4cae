//! `aigrette pack`: one folder to one atlas. It replaces only what an earlier `pack` wrote, and never takes that for a
//! source, even when the atlas lies among the images.

mod earlier;
mod record;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};

use self::earlier::Earlier;
use super::Invocation;
use super::args::PackArguments;
use crate::files::stamp::Stamp;
use crate::formats::artwork::ArtFormat;
use crate::formats::atlas::AtlasFormats;
use crate::pipeline::config::Settings;
use crate::pipeline::{Environment, Outcome, Release, Report, Runner, Step};
use crate::plugins::atlas::{FormatName, PackRequest};
use crate::store::output::Synced;
use crate::store::selection::Selection;
use crate::store::source;
use crate::store::{real_folder, real_path, staging};
use crate::texture::{Capacity, Image};
use crate::{Contents, Diagnostic, File, Globs, Profile, ProjectPath, Result};

/// `rows` gets those of `--sweep`.
pub(super) fn run(arguments: &PackArguments, invocation: &Invocation, rows: &mut Option<Vec<Capacity>>) -> Report {
    let ((sender, receiver), mut diagnostics) = (mpsc::channel(), Vec::new());
    let outcome = match prepare(arguments, invocation.setup.registry.atlas_formats(), arguments.sweep.then_some(sender))
    {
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

fn prepare<'a>(
    arguments: &'a PackArguments,
    formats: &AtlasFormats,
    sweep: Option<Sender<Vec<Capacity>>>,
) -> Result<(Option<Target<'a>>, PackRequest)> {
    if !arguments.dir.is_dir() {
        return Err(refuse(&arguments.dir, "there is no such folder", "name the folder that holds the images"));
    }
    let (target, mut options) = (arguments.out.as_deref().map(target).transpose()?, arguments.options.clone());
    let format = match (&arguments.format, &target) {
        (Some(format), _) => format,
        (None, _) if options.template.is_some() => "template",
        // Several formats are JSON, so the one that is named after the extension wins. After it, a plugin's format wins.
        (None, Some(Target { out, name, .. })) => {
            let fitting = formats.iter().filter(|(_, format)| name.has_extension(&[format.extension()]));
            let fitting = fitting.filter(|(_, format)| !format.loader().is_template);
            let unknown = || {
                refuse(
                    out,
                    "the extension does not tell the format",
                    "end it in .pct, .json, .atlas, .xml, .plist, .css, .tres or .tpsheet, or give `--format`",
                )
            };
            fitting.max_by_key(|(own, format)| *own == format.extension()).ok_or_else(unknown)?.0
        }
        (None, None) => "json",
    };
    (options.format, options.formats) = (FormatName(format.to_owned()), formats.clone());
    // The command takes paths from the folder of the images.
    options.previous = options.previous.map(|folder| real_path(&folder));
    options.template = options.template.map(|file| real_path(&file));
    let command =
        PackRequest::new(target.as_ref().map(|target| target.name.clone()), (options, arguments.import), sweep)?;
    Ok((target, command))
}

fn target(out: &Path) -> Result<Target<'_>> {
    let name = out.file_name().and_then(|name| ProjectPath::new(name.to_str()?).ok());
    let name = name.filter(|name| !out.is_dir() && !name.is_media());
    let name =
        name.ok_or_else(|| refuse(out, "`--out` must name the descriptor", "give a file such as `out/atlas.pct`"))?;
    if name.stem().contains(['?', '#', '%']) {
        return Err(refuse(
            out,
            "engines take the page's name as a URL, where `?`, `#` and `%` are no text",
            "choose another name",
        ));
    }
    Ok(Target { out, folder: real_folder(out), name })
}

fn pack(
    PackArguments { dir, overwrite, no_import, options, .. }: &PackArguments,
    target: Option<Target>,
    command: PackRequest,
    invocation: &Invocation,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Outcome> {
    let everything = Selection { input: Some(Globs::new(["**"])?), ..Selection::default() };
    let listing = source::list(dir, &everything, &Default::default());
    let mut images = listing.contents();
    diagnostics.extend(listing.problems);
    let real_dir = real_path(dir);
    let extensions = Vec::from_iter(invocation.setup.registry.atlas_formats().iter().map(|(_, one)| one.extension()));
    let descriptors = images.iter().filter(|(path, _)| path.has_extension(&extensions));
    let descriptors = descriptors.map(|(path, _)| path.under(&real_dir));
    let earlier = Earlier::among(descriptors.chain(target.iter().flat_map(Target::namesakes)));
    let ours = earlier.files();
    images.retain(|(path, _)| {
        let is_page = path.has_extension(Image::EXTENSIONS) && ours.contains(&*path.under(&real_dir));
        diagnostics
            .extend(is_page.then(|| Diagnostic::note("is not packed: it is a page of an earlier atlas").file(path)));
        path.has_extension(Image::EXTENSIONS) && !is_page || !no_import && ArtFormat::of(path).is_some()
    });
    if images.is_empty() {
        let error = Diagnostic::error("the folder has no images").file(dir.display());
        return Err(error.help("name a folder with PNG, JPEG, GIF, WebP, BMP, Aseprite, Photoshop or SVG files"));
    }
    let sources: Vec<ProjectPath> = images.iter().map(|(path, _)| path.clone()).collect();
    let progress = invocation.progress.clone();
    let mut runner = Runner::new(images, Environment { progress, ..Environment::bare(dir, Profile::Publish) });
    let settings = Settings { built_in: true, ..Settings::default() };
    runner.run(Step { name: "pack".to_owned(), settings, command: Box::new(command) });
    match (runner.finish(diagnostics, invocation.common.strict), target) {
        (None, _) => Ok(Outcome::Failed),
        (Some(_), None) => Ok(Outcome::Checked { files: sources.len() }),
        (Some(Release { mut files, .. }), Some(target)) => {
            if options.template.is_some() {
                files.push(record::of(&target.name, &files)?);
            }
            files.iter().try_for_each(|file| target.check(file, (dir, &sources), &ours, *overwrite))?;
            target.write(files, &earlier)
        }
    }
}

impl Target<'_> {
    /// The files beside the atlas whose names start as its own does, other than images, and all records.
    fn namesakes(&self) -> Vec<PathBuf> {
        let names = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
        let names = names.filter_map(|name| ProjectPath::new(name.to_str()?).ok());
        let is_own = |name: &ProjectPath| name.as_str().starts_with(self.name.stem()) && !name.is_media();
        let own = names.filter(|name| is_own(name) || record::is_named_so(name.as_str()));
        own.map(|name| name.under(&self.folder)).collect()
    }

    /// An error if this file of the atlas would take the place of something that `pack` did not write.
    fn check(
        &self,
        file: &File,
        (dir, sources): (&Path, &[ProjectPath]),
        ours: &BTreeSet<&Path>,
        overwrite: bool,
    ) -> Result<()> {
        let place = file.path().under(&self.folder);
        let Some(found) = place.metadata().ok().filter(|_| !ours.contains(&*place)) else { return Ok(()) };
        let real = real_path(&place);
        if sources.iter().any(|source| source.under(dir).canonicalize().is_ok_and(|source| source == real)) {
            let cause = "a page of the atlas would overwrite this image";
            return Err(refuse(&place, cause, "give `--out` another name, or another folder"));
        }
        // An interrupted run leaves pages with no descriptor.
        let is_same = || !Contents::on_disk(place.clone(), Stamp::of(&found), None).differs(file.contents());
        if overwrite || found.len() == 0 || is_same() {
            return Ok(());
        }
        let cause = "the atlas would overwrite this file, which `pack` did not write";
        Err(refuse(&place, cause, "give `--out` another name, or pass `--overwrite` to replace the file"))
    }

    fn write(&self, mut files: Vec<File>, earlier: &Earlier) -> Result<Outcome> {
        // Pages go first, so that no descriptor names one that is not there.
        files.sort_by_key(|file| !file.path().is_media());
        staging::overwrite(&self.folder, files.iter().map(|file| (file.path(), file.contents())).collect())?;
        // With no descriptor, a later run would take these for sources.
        let mut removed = Vec::new();
        for page in earlier.orphans(&files.iter().map(|file| file.path().under(&self.folder)).collect()) {
            fs::remove_file(page).map_err(|error| Diagnostic::io("delete the old page", page, &error))?;
            removed.extend(page.file_name().and_then(|name| ProjectPath::new(name.to_str()?).ok()));
        }
        let bytes = files.iter().map(|file| file.contents().size()).sum::<Result<u64>>()?;
        let written = files.iter().map(|file| file.path().clone()).collect();
        let synced = Synced { files: files.len(), bytes, written, removed };
        Ok(Outcome::Done { out: self.out.to_owned(), synced })
    }
}
