//! The forms in which a PNG can store pixels, and those that lose nothing of a picture.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet, HashSetExt};

use super::super::image::Pixel;

pub(super) enum Samples {
    Rgba,
    Rgb,
    GreyAlpha,
    Grey,
    /// The colours that are not opaque come first. As a key a pixel is a word, which hashes several times faster.
    Palette(Vec<Pixel>, HashMap<u32, u8>),
}

/// The distinct colours, unless there are more than 256.
pub(super) fn palette(lists: &[&[Pixel]]) -> Option<Vec<Pixel>> {
    let mut colors = HashSet::with_capacity(512);
    for run in lists.iter().flat_map(|list| list.chunk_by(|a, b| a == b)) {
        if colors.insert(u32::from_le_bytes(run[0])) && colors.len() > 256 {
            return None;
        }
    }
    let mut colors = Vec::from_iter(colors.into_iter().map(u32::to_le_bytes));
    colors.sort_by_key(|&[r, g, b, a]| (a, 3 * u32::from(r) + 6 * u32::from(g) + u32::from(b), [r, g]));
    Some(colors)
}

impl Samples {
    /// The forms that are worth trying for these colours, the most promising first.
    pub fn candidates(lists: &[&[Pixel]], needs_palette: bool) -> Vec<Self> {
        // Within a chunk there is no early exit, so that the loop is vectorised.
        let all = |test: fn(&[Pixel]) -> bool| lists.iter().flat_map(|list| list.chunks(256)).all(test);
        let is_opaque = all(|chunk| chunk.iter().fold(255, |all, pixel| all & pixel[3]) == 255);
        let is_grey = all(|chunk| chunk.iter().fold(0, |any, [r, g, b, _]| any | r ^ g | g ^ b) == 0);
        let direct = match (is_grey, is_opaque) {
            (true, true) => Self::Grey,
            (true, false) => Self::GreyAlpha,
            (false, true) => Self::Rgb,
            (false, false) => Self::Rgba,
        };
        let Some(colors) = palette(lists) else { return vec![direct] };
        let (count, indices) = (colors.len(), colors.iter().copied().map(u32::from_le_bytes).zip(0..=255).collect());
        match direct {
            _ if needs_palette => vec![Self::Palette(colors, indices)],
            Self::Grey if count > 16 => vec![direct],
            _ => vec![Self::Palette(colors, indices), direct],
        }
    }

    /// The bits of a pixel.
    pub fn bits(&self) -> usize {
        match self {
            Self::Rgba => 32,
            Self::Rgb => 24,
            Self::GreyAlpha => 16,
            Self::Grey => 8,
            Self::Palette(colors, _) => [1, 2, 4].into_iter().find(|bits| colors.len() <= 1 << bits).unwrap_or(8),
        }
    }

    /// Rows of this many pixels, each in whole bytes.
    pub fn convert<'a>(&self, pixels: &'a [Pixel], width: usize) -> Cow<'a, [u8]> {
        Cow::Owned(match self {
            Self::Rgba => return Cow::Borrowed(pixels.as_flattened()),
            Self::Rgb => pixels.iter().map(|&[r, g, b, _]| [r, g, b]).collect::<Vec<_>>().into_flattened(),
            Self::GreyAlpha => pixels.iter().map(|&[grey, .., a]| [grey, a]).collect::<Vec<_>>().into_flattened(),
            Self::Grey => pixels.iter().map(|pixel| pixel[0]).collect(),
            Self::Palette(_, indices) => {
                let mut plain = Vec::with_capacity(pixels.len());
                pixels
                    .chunk_by(|a, b| a == b)
                    .for_each(|run| plain.resize(plain.len() + run.len(), indices[&u32::from_le_bytes(run[0])]));
                let bits = self.bits();
                let pack = |some: &[u8]| {
                    some.iter().zip(1..).fold(0, |byte, (index, place)| byte | index << (8 - bits * place))
                };
                if bits == 8 {
                    plain
                } else {
                    plain.chunks(width).flat_map(|row| row.chunks(8 / bits)).map(pack).collect()
                }
            }
        })
    }

    pub fn declare<W: std::io::Write>(&self, encoder: &mut png::Encoder<'_, W>) {
        encoder.set_color(match self {
            Self::Rgba => png::ColorType::Rgba,
            Self::Rgb => png::ColorType::Rgb,
            Self::GreyAlpha => png::ColorType::GrayscaleAlpha,
            Self::Grey => png::ColorType::Grayscale,
            Self::Palette(..) => png::ColorType::Indexed,
        });
        if let Self::Palette(colors, _) = self {
            encoder.set_depth(png::BitDepth::from_u8(self.bits() as u8).unwrap_or(png::BitDepth::Eight));
            encoder.set_palette(colors.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect::<Vec<_>>());
            let alphas: Vec<u8> = colors.iter().map(|color| color[3]).take_while(|&alpha| alpha < 255).collect();
            if !alphas.is_empty() {
                encoder.set_trns(alphas);
            }
        }
    }
}
