//! Draws the sprites of one atlas page. A sprite is decoded only when it is drawn.

use aigrette::texture::{Collage, EncodeOptions, LayoutOptions, LossyFile, Size};
use aigrette::{Context, Result, Work};
use rayon::prelude::*;
use serde::Serialize;

use super::cells::{self, CellHasher};
use super::layout::Paste;
use super::measure::{MeasuredImage, Pixels};

/// A sprite to paste.
pub type Drawn<'a> = (&'a MeasuredImage, &'a Paste);

/// All that decides which pixels a sprite puts on its page, for a cache key.
pub fn look<'a>(&(source, Paste { shape, slot, outline, .. }): &Drawn<'a>) -> impl Serialize + use<'a> {
    let (own, is_exact) = (source.measured, source.needs_exact_pixels());
    (own.shape, own.pixels, is_exact, shape.kept, slot.rect, slot.rotated, slot.mirrored, outline)
}

/// One atlas page and its sprites.
pub struct Canvas<'a> {
    pub atlas: &'a str,
    pub index: usize,
    pub size: Size,
    pub limits: &'a LayoutOptions,
    pub drawn: &'a [Drawn<'a>],
    pub cx: &'a Context,
}

impl Canvas<'_> {
    /// The pastes of each source. Only dice have several.
    fn by_source(&self) -> impl Iterator<Item = &[Drawn<'_>]> {
        self.drawn.chunk_by(|a, b| a.1.source == b.1.source)
    }

    /// Names the work on this page. `detail` follows the name.
    pub fn describe(&self, detail: &str, work: &mut Work) {
        let files = self.by_source().map(|run| &run[0].0.file);
        work.describe(format_args!("page {} of `{}`{detail}", self.index + 1, self.atlas), files);
    }

    /// Hands `encode` the page with each source that has a paste which `is_needed`, and those pastes with their pixels.
    pub fn draw<T>(
        &self,
        is_needed: impl Fn(&Paste) -> bool,
        encode: impl FnOnce(&Collage, &[(&Drawn, &Pixels)]) -> Result<T>,
    ) -> Result<T> {
        let (needed, omitted): (Vec<_>, Vec<_>) =
            self.by_source().partition(|run| run.iter().any(|(_, paste)| is_needed(paste)));
        let pixels: Vec<_> = needed.par_iter().with_max_len(4).map(|run| run[0].0.pixels(self.cx)).collect();
        let pixels = pixels.into_iter().collect::<Result<Vec<_>>>()?;
        let pastes = needed.iter().zip(&pixels).flat_map(|(run, pixels)| run.iter().map(move |one| (one, pixels)));
        let (pastes, mut page) = (Vec::from_iter(pastes), Collage::new(self.size, self.limits));
        omitted.iter().for_each(|run| page.omit(run[0].0.measured.is_opaque));
        for ((_, Paste { shape, slot, outline, .. }), pixels) in &pastes {
            match outline {
                Some(outline) => page.paste_within(outline, pixels.sprite(), *shape, slot),
                None => page.paste(pixels.sprite(), *shape, slot),
            }
        }
        encode(&page, &pastes)
    }

    /// The page in any encoding. With a `hasher` it lists its cells. `None` if the encoding cannot keep `min-psnr`.
    pub fn encode(&self, options: &EncodeOptions, hasher: Option<&CellHasher>) -> Result<Option<LossyFile>> {
        self.draw(
            |_| true,
            |page, pastes| {
                let mut file = match options.encoding.is_lossless() {
                    true => Some(LossyFile { bytes: page.encode(options)?, worst: None }),
                    false => page.encode_lossy(options)?,
                };
                if let Some((file, hasher)) = file.as_mut().zip(hasher) {
                    let cell = |&((source, paste), pixels): &(&Drawn, &Pixels)| {
                        hasher.cell(source, pixels.sprite(), paste.shape.kept, &paste.slot)
                    };
                    cells::append(&mut file.bytes, &Vec::from_iter(pastes.iter().map(cell)));
                }
                Ok(file)
            },
        )
    }
}
