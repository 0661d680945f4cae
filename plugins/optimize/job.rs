//! Re-encodes one image. It stays as it is unless the result is smaller.

use aigrette::texture::{EncodeOptions, Encoding, Header, Image, Rect, recompress_png};
use aigrette::{Batch, Context, Diagnostic, File, ProjectPath, Result, Work};
use serde::Serialize;

use super::super::encodings::{self, Fallback, in_encoding};
use super::super::exact_pixels;
use super::super::palette::Colors;

/// An image, and what its references allow.
#[derive(Clone, Serialize)]
pub struct OptimizeJob {
    #[serde(skip)]
    pub file: File,
    /// Whether it must keep its extension.
    pub is_pinned: bool,
    /// Whether every loader of it can choose among variants.
    pub has_chooser: bool,
    /// A file that has the browser draw it, which takes straight alpha.
    pub shown_by: Option<ProjectPath>,
    /// Why its pixels must stay exactly as they are.
    pub exact: Option<String>,
    /// Its frames, if it is a page of an atlas.
    pub frames: Option<Vec<Rect>>,
}

pub fn changes_pixels(options: &EncodeOptions) -> bool {
    !options.encoding.is_lossless() || options.bleed || options.premultiply
}

/// The path of a file in the format of this extension.
pub fn target(path: &ProjectPath, extension: &str) -> Result<ProjectPath> {
    match extension {
        "jpg" if path.has_extension(&["jpeg"]) => Ok(path.clone()),
        _ if path.has_extension(&[extension]) => Ok(path.clone()),
        _ => path.sibling(&format!("{}.{extension}", path.stem())),
    }
}

impl OptimizeJob {
    /// The file that takes the image's place, and then any variants for its loader to choose from.
    pub fn run(&self, options: EncodeOptions, cx: &Context) -> Result<Batch> {
        let file = &self.file;
        cx.cached_by_key(&(file.path(), file.contents(), self, options), |work| {
            work.describe(format_args!("the encoding of {}", file.path()), [file]);
            self.optimized(options, work)
        })
    }

    fn optimized(&self, mut options: EncodeOptions, work: &mut Work) -> Result<Batch> {
        let (path, bytes) = (self.file.path(), self.file.contents().bytes()?);
        let mut own = (path.clone(), self.file.contents().clone());
        let Some(header) = Header::read(&bytes)?.filter(|header| header.check_size().is_ok()) else {
            return Ok(Batch(vec![own]));
        };
        let stored = Image::decode(&bytes)?;
        let obstacle = self.shown_by.as_ref().map(|page| format!("{page} has the browser draw it"));
        let obstacle = obstacle.or(header.is_animated.then(|| "it is animated".to_owned()));
        if let Some(obstacle) = obstacle.filter(|_| options.premultiply && !stored.is_opaque()) {
            options.premultiply = false;
            let warning = Diagnostic::warning(format!("is not premultiplied, since {obstacle}"));
            work.report(warning.file(path).help("list it under `exclude`"));
        }
        let in_pixels = || exact_pixels::in_pixels(&stored).filter(|_| changes_pixels(&options));
        let exact = self.exact.as_deref().or_else(in_pixels);
        if let Some(smaller) = recompress_png(&bytes, options.effort).filter(|smaller| smaller.len() < bytes.len()) {
            own.1 = smaller.into();
        }
        if let Some(reason) = exact {
            work.report(Diagnostic::note(format!("keeps its pixels: {reason}")).file(path));
        }
        if exact.is_some() || header.is_animated {
            return Ok(Batch(vec![own]));
        }
        // A new file has no gamma or profile, so its samples have to be those that a browser shows.
        let shown = stored.to_srgb(&bytes).filter(|shown| stored.difference(shown) > 0);
        let is_exact = shown.is_none() && !header.is_deep;
        let source =
            Decoded { image: shown.unwrap_or(stored), header, is_exact, is_png: bytes.starts_with(b"\x89PNG") };
        let plain = if options.encoding.is_slow() { in_encoding(options, Encoding::Png) } else { options };
        let may_rename = !self.is_pinned && !self.has_chooser;
        let (path, contents) =
            source.converted(path, may_rename, own.1.size()?, plain)?.map_or(own, |(path, bytes)| (path, bytes.into()));

        let mut files = vec![(path, contents)];
        if options.encoding.is_slow() && (self.has_chooser || may_rename) {
            for (extension, bytes) in self.newer_files(&source, files[0].1.size()?, options)? {
                files.push((target(self.file.path(), extension)?, bytes.into()));
            }
        } else if self.has_chooser {
            let other = source.converted(self.file.path(), true, files[0].1.size()?, options)?;
            files.extend(other.filter(|(path, _)| path != self.file.path()).map(|(path, bytes)| (path, bytes.into())));
        }
        Ok(Batch(if self.has_chooser { files } else { files.split_off(files.len() - 1) }))
    }

    /// Under `auto` and `avif`, the best WebP and then the best AVIF, each only if it is smaller than all before it.
    fn newer_files(
        &self,
        source: &Decoded,
        mut least: u64,
        options: EncodeOptions,
    ) -> Result<Vec<(&'static str, Vec<u8>)>> {
        let (image, is_auto) = (&source.image, options.encoding == Encoding::Auto);
        // Of a sheet whose frames we cannot tell, we could not measure each sprite.
        let is_unmeasured = self.frames.as_ref().is_some_and(Vec::is_empty);
        let is_lossless = is_auto && (is_unmeasured || !source.header.is_lossy && Colors::of(image).may_be_pixel_art);
        let is_worth_trying = |one: &&EncodeOptions| match one.encoding {
            Encoding::Png => false,
            Encoding::Webp => !source.header.is_lossy,
            // Every browser shows WebP, but some that are in use lack AVIF.
            Encoding::Avif if is_auto && !self.has_chooser => false,
            _ => !is_lossless,
        };
        let fits = |one: &&EncodeOptions| image.size().w.max(image.size().h) <= one.encoding.longest_side();
        let whole = vec![Rect { x: 0, y: 0, w: image.size().w, h: image.size().h }];
        let mut files = Vec::<(&str, Vec<u8>)>::new();
        for one in encodings::tiers(options, Fallback::None)?[0].candidates.iter().filter(is_worth_trying).filter(fits)
        {
            let bytes = match one.encoding.is_lossless() {
                true => Some(image.encode(one)?),
                false => image.encode_lossy(self.frames.as_ref().unwrap_or(&whole), one)?.map(|file| file.bytes),
            };
            if let Some(bytes) = bytes.filter(|bytes| (bytes.len() as u64) < least) {
                least = bytes.len() as u64;
                files.retain(|(extension, _)| *extension != one.encoding.extension());
                files.push((one.encoding.extension(), bytes));
            }
        }
        Ok(files)
    }
}

/// A still image, as a browser shows it.
struct Decoded {
    image: Image,
    header: Header,
    /// Whether those are the samples that its file has.
    is_exact: bool,
    is_png: bool,
}

impl Decoded {
    /// The image in the encoding, if it can be and then has fewer bytes than `least`.
    fn converted(
        &self,
        path: &ProjectPath,
        may_rename: bool,
        least: u64,
        options: EncodeOptions,
    ) -> Result<Option<(ProjectPath, Vec<u8>)>> {
        let (Self { image, header, is_exact, is_png }, EncodeOptions { encoding, bleed, premultiply, .. }) =
            (self, options);
        // What `bleed` or `premultiply` asks for is done, even if the file grows.
        let is_opaque = image.is_opaque();
        let is_due = (bleed || premultiply) && !is_opaque;
        let fits =
            header.size.w.max(header.size.h) <= encoding.longest_side() && (is_opaque || encoding != Encoding::Jpeg);
        // A lossless copy of a lossy image is several times as large, and a PNG keeps its chunks only as it stands.
        let is_futile = header.is_lossy && encoding.is_lossless() || encoding == Encoding::Png && *is_png;
        let new_path = target(path, encoding.extension())?;
        if !fits || is_futile || !may_rename && new_path != *path {
            // Browsers go by content, so a GIF or a BMP can be a PNG.
            let in_place =
                in_encoding(options, if path.has_extension(&["webp"]) { Encoding::Webp } else { Encoding::Png });
            return is_due.then(|| Ok((path.clone(), image.encode(&in_place)?))).transpose();
        }
        if !is_due && !is_exact && encoding.is_lossless() {
            return Ok(None);
        }
        let mut best = (new_path, image.encode(&options)?);
        // `least` is that of the best PNG already, if the image is a PNG whose pixels stay.
        if encoding == Encoding::Webp && (is_due || !is_png) && may_rename {
            let png = image.encode(&in_encoding(options, Encoding::Png))?;
            let png = recompress_png(&png, options.effort).filter(|smaller| smaller.len() < png.len()).unwrap_or(png);
            if png.len() < best.1.len() {
                best = (target(path, "png")?, png);
            }
        }
        Ok(Some(best).filter(|(_, bytes)| is_due || (bytes.len() as u64) < least))
    }
}
