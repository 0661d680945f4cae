//! `optimize`: re-encodes loose images. An image stays as it is unless the result is smaller, and keeps its extension
//! unless every reference to it can follow.

use aigrette::texture::{Effort, EncodeOptions, Encoding, Header, Image, recompress_png};
use aigrette::{Command, Context, Diagnostic, File, ProjectPath, Result};
use foldhash::HashSet;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::count;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Options {
    /// The format to write.
    encoding: Encoding,
    /// The time to spend on compression.
    effort: Effort,
    /// From 1 to 100, for JPEG and lossy WebP.
    quality: Option<u8>,
    /// Whether PNG-8 mixes its colours.
    dither: bool,
    /// Whether transparent pixels take the colour of the nearest visible one.
    bleed: bool,
    /// Whether colours are multiplied by their alpha.
    premultiply: bool,
}

pub struct Optimize(EncodeOptions);

/// The extensions that a file may have after this command.
#[derive(Clone, Copy, Serialize)]
enum Leeway {
    /// Its own, and that of the encoding.
    Free,
    /// Only its own.
    Pinned,
}

impl Optimize {
    pub fn new(Options { encoding, effort, quality, dither, bleed, premultiply }: Options) -> Result<Self> {
        let mut options = EncodeOptions::new(encoding, effort);
        (options.quality, options.dither, options.bleed, options.premultiply) = (quality, dither, bleed, premultiply);
        options.check()?;
        Ok(Self(options))
    }

    /// The path of a file in the encoding's format.
    fn target(&self, path: &ProjectPath) -> Result<ProjectPath> {
        match self.0.encoding.extension() {
            "jpg" if path.has_extension(&["jpeg"]) => Ok(path.clone()),
            extension if path.has_extension(&[extension]) => Ok(path.clone()),
            extension => path.sibling(&format!("{}.{extension}", path.stem())),
        }
    }

    /// The file in the encoding if that is smaller, or else as a smaller PNG if it is one, or else as it is.
    fn optimized(&self, file: &File, leeway: Leeway) -> Result<File> {
        let (path, bytes) = (file.path(), file.contents().bytes()?);
        let Some(header) = Header::read(&bytes)?.filter(|header| header.check_size().is_ok()) else {
            return Ok(file.clone());
        };
        let target = Some(self.target(path)?).filter(|target| target == path || matches!(leeway, Leeway::Free));
        let recompressed = || recompress_png(&bytes, self.0.effort).filter(|smaller| smaller.len() < bytes.len());
        Ok(match self.converted(path, target, &bytes, header)?.or_else(|| Some((path.clone(), recompressed()?))) {
            Some((path, bytes)) => file.clone().with_path(path).with_contents(bytes),
            None => file.clone(),
        })
    }

    fn converted(
        &self,
        path: &ProjectPath,
        target: Option<ProjectPath>,
        bytes: &[u8],
        header: Header,
    ) -> Result<Option<(ProjectPath, Vec<u8>)>> {
        let EncodeOptions { encoding, bleed, premultiply, .. } = self.0;
        // A lossless copy of a lossy image is several times as large, and a PNG keeps its chunks only as it stands.
        let is_futile = target.is_none()
            || header.is_lossy && encoding.is_lossless()
            || encoding == Encoding::Png && bytes.starts_with(b"\x89PNG");
        if header.is_animated || is_futile && !bleed && !premultiply {
            return Ok(None);
        }
        let stored = Image::decode(bytes)?;
        // The new file has no gamma or profile, so its samples have to be those that a browser shows.
        let shown = stored.to_srgb(bytes).filter(|shown| stored.difference(shown) > 0);
        let is_exact = shown.is_none() && !header.is_deep;
        let image = shown.unwrap_or(stored);
        let (is_opaque, fits) = (image.is_opaque(), header.size.w.max(header.size.h) <= encoding.longest_side());
        let target = target.filter(|_| fits && (is_opaque || encoding != Encoding::Jpeg));
        // What `bleed` or `premultiply` asks for is done, even if the file grows.
        let is_due = (bleed || premultiply) && !is_opaque;
        Ok(match target {
            Some(target) if is_due => Some((target, image.encode(&self.0)?)),
            None if is_due => Some((path.clone(), image.encode(&self.in_place(path))?)),
            Some(target) if !is_futile && (is_exact || !encoding.is_lossless()) => {
                Some((target, image.encode(&self.0)?)).filter(|(_, new)| new.len() < bytes.len())
            }
            _ => None,
        })
    }

    /// The lossless options for a file that keeps its name. Browsers go by content, so a GIF or a BMP can be a PNG.
    fn in_place(&self, path: &ProjectPath) -> EncodeOptions {
        let mut options = self.0;
        options.encoding = if path.has_extension(&["webp"]) { Encoding::Webp } else { Encoding::Png };
        (options.quality, options.dither) = (None, false);
        options
    }

    /// Each selected image, and whether it may get another extension.
    fn plan(&self, cx: &mut Context) -> Result<Vec<(File, Leeway)>> {
        let references = cx.references()?;
        let mut taken: HashSet<String> = cx.files().map(|file| file.path().as_str().to_lowercase()).collect();
        let is_loose = |file: &&File| file.path().has_extension(Image::EXTENSIONS) && !file.is_generated();
        let images: Vec<File> = cx.files().filter(is_loose).filter(|file| cx.selects(file)).cloned().collect();
        let mut plan = Vec::with_capacity(images.len());
        for file in images {
            let target = self.target(file.path())?;
            let reason = match references.pin(file.path()) {
                _ if target == *file.path() => None,
                Some(pin) => Some(pin.to_string()),
                None => (!taken.insert(target.as_str().to_lowercase())).then(|| format!("{target} is taken")),
            };
            plan.push((file.clone(), if reason.is_some() { Leeway::Pinned } else { Leeway::Free }));
            if let Some(reason) = reason {
                cx.report(Diagnostic::note(format!("keeps its format: {reason}")).file(file.path()));
            }
        }
        Ok(plan)
    }
}

impl Command for Optimize {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let plan = self.plan(cx)?;
        let outcomes = plan.par_iter().with_max_len(1).map(|(file, leeway)| {
            cx.cached(&(file.path(), file.origin(), file.contents(), leeway), |work| {
                work.describe(format_args!("the encoding of {}", file.path()), [file]);
                self.optimized(file, *leeway)
            })
        });
        let (outcomes, mut moves) = (outcomes.collect::<Vec<Result<File>>>(), Vec::new());
        let (mut changed, mut before, mut after) = (0, 0, 0);
        for ((file, _), outcome) in plan.iter().zip(outcomes) {
            let new = outcome.unwrap_or_else(|error| {
                let warning = Diagnostic::warning(format!("stays as it is: {}", error.cause()));
                cx.report(warning.file(file.path()).help("mend it, or list it under `exclude`"));
                file.clone()
            });
            let contents = new.contents();
            (before, after) = (before + file.contents().size()?, after + contents.size()?);
            if contents.digest()? != file.contents().digest()? {
                changed += 1;
                cx.replace(file.path(), contents.clone())?;
                moves.push((file.path().clone(), new.path().clone()));
            }
        }
        let images = count(plan.len(), "image");
        cx.report(Diagnostic::info(format!("{changed} of {images} re-encoded, {before} bytes to {after}")));
        cx.rename(moves)
    }
}
