//! `optimize`: re-encodes loose images. An image stays as it is unless the result is smaller, and keeps its extension
//! unless every reference to it can follow.

use std::collections::BTreeSet;

use aigrette::refs::Reliance;
use aigrette::texture::{Effort, EncodeOptions, Encoding, Header, Image, recompress_png};
use aigrette::{Command, Context, Diagnostic, File, ProjectPath, Result, Work, count};
use foldhash::HashSet;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use super::exact_pixels;

/// Re-encodes loose images.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct OptimizeOptions {
    /// The format to write.
    encoding: Encoding,
    /// The time to spend on compression.
    effort: Effort,
    /// From 1 to 100, for JPEG and lossy WebP [default: 85]
    quality: Option<u8>,
    /// Whether PNG-8 mixes its colours.
    dither: bool,
    /// Whether transparent pixels take the colour of the nearest visible one.
    bleed: bool,
    /// Whether colours are multiplied by their alpha.
    premultiply: bool,
}

pub struct Optimize(EncodeOptions);

/// An image, and what its references allow.
#[derive(Clone)]
struct OptimizeJob {
    file: File,
    /// Whether it must keep its extension.
    is_pinned: bool,
    /// A file that has the browser draw it, which takes straight alpha.
    shown_by: Option<ProjectPath>,
    /// Why its pixels must stay exactly as they are.
    exact: Option<String>,
}

impl Optimize {
    pub fn new(
        OptimizeOptions { encoding, effort, quality, dither, bleed, premultiply }: OptimizeOptions,
    ) -> Result<Self> {
        let mut options = EncodeOptions::new(encoding, effort);
        (options.quality, options.dither, options.bleed, options.premultiply) = (quality, dither, bleed, premultiply);
        options.check()?;
        Ok(Self(options))
    }

    fn changes_pixels(&self) -> bool {
        !self.0.encoding.is_lossless() || self.0.bleed || self.0.premultiply
    }

    /// The path of a file in the encoding's format.
    fn target(&self, path: &ProjectPath) -> Result<ProjectPath> {
        match self.0.encoding.extension() {
            "jpg" if path.has_extension(&["jpeg"]) => Ok(path.clone()),
            extension if path.has_extension(&[extension]) => Ok(path.clone()),
            extension => path.sibling(&format!("{}.{extension}", path.stem())),
        }
    }

    fn run(&self, job: &OptimizeJob, cx: &Context) -> Result<File> {
        let OptimizeJob { file, is_pinned, shown_by, exact } = job;
        cx.cached(&(file.path(), file.origin(), file.contents(), is_pinned, shown_by, exact), |work| {
            work.describe(format_args!("the encoding of {}", file.path()), [file]);
            self.optimized(job, work)
        })
    }

    /// The file in the encoding if that is smaller, or else as a smaller PNG if it is one, or else as it is.
    fn optimized(
        &self,
        OptimizeJob { file, is_pinned, shown_by, exact }: &OptimizeJob,
        work: &mut Work,
    ) -> Result<File> {
        let (path, bytes, mut options) = (file.path(), file.contents().bytes()?, self.0);
        let Some(header) = Header::read(&bytes)?.filter(|header| header.check_size().is_ok()) else {
            return Ok(file.clone());
        };
        let image = Image::decode(&bytes)?;
        let obstacle = shown_by.as_ref().map(|page| format!("{page} has the browser draw it"));
        let obstacle = obstacle.or(header.is_animated.then(|| "it is animated".to_owned()));
        if let Some(obstacle) = obstacle.filter(|_| options.premultiply && !image.is_opaque()) {
            options.premultiply = false;
            let warning = Diagnostic::warning(format!("is not premultiplied, since {obstacle}"));
            work.report(warning.file(path).help("list it under `exclude`"));
        }
        let target = Some(self.target(path)?).filter(|target| target == path || !is_pinned);
        let recompressed = || recompress_png(&bytes, options.effort).filter(|smaller| smaller.len() < bytes.len());
        let in_pixels = || exact_pixels::in_pixels(&image).filter(|_| self.changes_pixels());
        let converted = match exact.as_deref().or_else(in_pixels) {
            Some(reason) => {
                work.report(Diagnostic::note(format!("keeps its pixels: {reason}")).file(path));
                None
            }
            None => converted(path, target, (&bytes, header, image), options)?,
        };
        Ok(match converted.or_else(|| Some((path.clone(), recompressed()?))) {
            Some((path, bytes)) => file.clone().with_path(path).with_contents(bytes),
            None => file.clone(),
        })
    }

    fn plan(&self, cx: &mut Context) -> Result<Vec<OptimizeJob>> {
        let catalog = cx.catalog()?;
        let references = &catalog.references;
        let is_loose = |file: &&File| file.path().has_extension(Image::EXTENSIONS) && !file.is_generated();
        let images: Vec<File> = cx.files().filter(is_loose).filter(|file| cx.selects(file)).cloned().collect();
        let (mut plan, alternatives) = (Vec::with_capacity(images.len()), catalog.alternatives());
        let alternatives: BTreeSet<&ProjectPath> = alternatives.flatten().collect();
        let mut exact =
            if self.changes_pixels() { exact_pixels::loose_images(&catalog, cx)? } else { Default::default() };
        for file in images {
            let reliance = references.reliance(file.path());
            let reason = match reliance {
                Some((Reliance::Bytes, from)) => {
                    cx.report(
                        Diagnostic::note(format!("stays as it is: {from} relies on its bytes")).file(file.path()),
                    );
                    continue;
                }
                _ if self.target(file.path())? == *file.path() => None,
                Some((Reliance::Format, from)) => Some(format!("{from} has it as an icon, or states its type")),
                _ if alternatives.contains(file.path()) => Some("a loader chooses among its variants by it".to_owned()),
                _ => references.pin(file.path()).map(|pin| pin.to_string()),
            };
            reason.iter().for_each(|reason| cx.report(keeps_format(&file, reason)));
            let shown_by = reliance.filter(|_| self.0.premultiply).map(|(_, from)| from.clone());
            plan.push(OptimizeJob { exact: exact.remove(file.path()), file, is_pinned: reason.is_some(), shown_by });
        }
        Ok(plan)
    }
}

fn keeps_format(file: &File, reason: &str) -> Diagnostic {
    Diagnostic::note(format!("keeps its format: {reason}")).file(file.path())
}

/// The image in the encoding, under the `target` path, if it can be and that is worth it.
fn converted(
    path: &ProjectPath,
    target: Option<ProjectPath>,
    (bytes, header, stored): (&[u8], Header, Image),
    options: EncodeOptions,
) -> Result<Option<(ProjectPath, Vec<u8>)>> {
    let EncodeOptions { encoding, bleed, premultiply, .. } = options;
    // What `bleed` or `premultiply` asks for is done, even if the file grows.
    let is_opaque = stored.is_opaque();
    let is_due = (bleed || premultiply) && !is_opaque;
    let fits = header.size.w.max(header.size.h) <= encoding.longest_side() && (is_opaque || encoding != Encoding::Jpeg);
    // A lossless copy of a lossy image is several times as large, and a PNG keeps its chunks only as it stands.
    let is_futile =
        header.is_lossy && encoding.is_lossless() || encoding == Encoding::Png && bytes.starts_with(b"\x89PNG");
    let target = target.filter(|_| fits && !is_futile);
    if header.is_animated || target.is_none() && !is_due {
        return Ok(None);
    }
    // The new file has no gamma or profile, so its samples have to be those that a browser shows.
    let shown = stored.to_srgb(bytes).filter(|shown| stored.difference(shown) > 0);
    let is_exact = shown.is_none() && !header.is_deep;
    let image = shown.unwrap_or(stored);
    Ok(match target {
        Some(target) if is_due || is_exact || !encoding.is_lossless() => {
            Some((target, image.encode(&options)?)).filter(|(_, new)| is_due || new.len() < bytes.len())
        }
        Some(_) => None,
        None => Some((path.clone(), image.encode(&in_place(path, options))?)),
    })
}

/// The lossless options for a file that keeps its name. Browsers go by content, so a GIF or a BMP can be a PNG.
fn in_place(path: &ProjectPath, mut options: EncodeOptions) -> EncodeOptions {
    options.encoding = if path.has_extension(&["webp"]) { Encoding::Webp } else { Encoding::Png };
    (options.quality, options.dither) = (None, false);
    options
}

impl Command for Optimize {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let plan = self.plan(cx)?;
        cx.expect_work(plan.len());
        let outcomes: Vec<Result<File>> = plan.par_iter().with_max_len(1).map(|job| self.run(job, cx)).collect();
        let mut taken: HashSet<String> = cx.files().map(|file| file.path().as_str().to_lowercase()).collect();
        let (mut moves, mut before, mut after) = (Vec::new(), 0, 0);
        for (job @ OptimizeJob { file, .. }, mut outcome) in plan.iter().zip(outcomes) {
            if let Ok(new) = &outcome
                && new.path() != file.path()
                && !taken.insert(new.path().as_str().to_lowercase())
            {
                cx.report(keeps_format(file, &format!("{} is taken", new.path())));
                outcome = self.run(&OptimizeJob { is_pinned: true, ..job.clone() }, cx);
            }
            let new = outcome.unwrap_or_else(|error| {
                let warning = Diagnostic::warning(format!("stays as it is: {}", error.cause()));
                cx.report(warning.file(file.path()).help("fix it, or list it under `exclude`"));
                file.clone()
            });
            let contents = new.contents();
            (before, after) = (before + file.contents().size()?, after + contents.size()?);
            if contents.digest()? != file.contents().digest()? {
                cx.replace(file.path(), contents.clone())?;
                moves.push((file.path().clone(), new.path().clone()));
            }
        }
        let (changed, images) = (moves.len(), count(plan.len(), "image"));
        cx.report(Diagnostic::info(format!("{changed} of {images} re-encoded, {before} bytes to {after}")));
        cx.rename(moves)
    }
}
