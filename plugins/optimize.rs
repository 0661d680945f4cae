//! `optimize`: re-encodes loose images. An image stays as it is unless the result is smaller, and keeps its extension
//! unless every reference to it can follow.

use aigrette::texture::{Effort, EncodeOptions, Encoding, Header, Image, recompress_png};
use aigrette::{Command, Contents, Context, Diagnostic, File, ProjectPath, Result};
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

    /// The smallest form of the file. It may be the file itself.
    fn smallest(&self, file: &File, leeway: Leeway) -> Result<File> {
        let (path, bytes, wanted) = (file.path(), file.contents().bytes()?, self.0);
        let Some(header) = Header::read(&bytes)? else { return Ok(file.clone()) };
        let changes_pixels = wanted.bleed || wanted.premultiply;
        // A lossless copy of a lossy image is several times as large, and the largest are past what is decoded.
        if header.is_lossy && wanted.encoding.is_lossless() && !changes_pixels || header.check_size().is_err() {
            return Ok(file.clone());
        }
        let target = Some(self.target(path)?).filter(|target| target == path || matches!(leeway, Leeway::Free));
        let mut forms: Vec<(ProjectPath, Vec<u8>)> = Vec::new();
        let mut is_untreated = false;
        let recompressed = recompress_png(&bytes, wanted.effort);
        let is_plain_png = wanted.encoding == Encoding::Png && recompressed.is_some() && !changes_pixels;
        if !header.is_animated && !is_plain_png {
            let stored = Image::decode(&bytes)?;
            // No other format carries the gamma or the profile, so the samples have to.
            let shown = stored.to_srgb(&bytes).filter(|shown| stored.difference(shown) > 0);
            let is_exact = shown.is_none() && !header.is_deep;
            let image = shown.unwrap_or(stored);
            let is_opaque = image.is_opaque();
            is_untreated = changes_pixels && !is_opaque;
            let fits = header.size.w.max(header.size.h) <= wanted.encoding.longest_side();
            let is_able = fits && (is_opaque || wanted.encoding != Encoding::Jpeg);
            match target.filter(|_| is_able && (is_exact || is_untreated || !wanted.encoding.is_lossless())) {
                Some(target) => forms.push((target, image.encode(&wanted)?)),
                None if is_untreated => forms.push((path.clone(), image.encode(&self.in_place(path))?)),
                None => {}
            }
        }
        // What `bleed` or `premultiply` asks for is done, even if the file grows.
        if !is_untreated {
            forms.extend(recompressed.map(|bytes| (path.clone(), bytes)));
            forms.retain(|(_, form)| form.len() < bytes.len());
        }
        let smallest = forms.into_iter().min_by_key(|(_, form)| form.len());
        Ok(smallest.map_or_else(|| file.clone(), |(path, form)| file.clone().with_path(path).with_contents(form)))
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
                self.smallest(file, *leeway)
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
            let contents: &Contents = new.contents();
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
