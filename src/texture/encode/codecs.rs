//! The encodings that libraries do, from a whole picture.

use std::fmt::Debug;

use super::super::image::Pixel;
use super::super::{Effort, Image, Size};
use super::options::{EncodeOptions, Encoding};
use super::png;
use crate::{Diagnostic, Result};

pub(super) const QUALITY: u8 = 85;

pub(super) fn failed(cause: impl Debug) -> Diagnostic {
    Diagnostic::error(format!("the image cannot be encoded: {cause:?}"))
        .help("choose another `encoding`, or a smaller size")
}

pub(super) fn encode(pixels: &[Pixel], size: Size, options: &EncodeOptions) -> Result<Vec<u8>> {
    match options.encoding {
        Encoding::Webp | Encoding::WebpLossy => webp(pixels, size, options),
        Encoding::Jpeg => jpeg(pixels, size, options),
        other if other.is_slow() => Err(failed("this encoding has to be measured for each sprite")),
        _ => Ok(png::encode(&quantize(pixels, size, options.dither)?, options.effort, true)?.bytes),
    }
}

fn webp(pixels: &[Pixel], size: Size, options: &EncodeOptions) -> Result<Vec<u8>> {
    let mut config = webp::WebPConfig::new().map_err(failed)?;
    // In lossless WebP, the quality is a second measure of effort.
    let (method, search) = match options.effort {
        Effort::Fast => (1, 10),
        Effort::Balanced => (4, 50),
        Effort::Max => (6, 90),
    };
    let is_lossless = options.encoding.is_lossless();
    config.lossless = is_lossless.into();
    config.quality = if is_lossless { search } else { options.quality.unwrap_or(QUALITY) }.into();
    config.method = method;
    // Otherwise the encoder chooses the colours under alpha 0.
    config.exact = (is_lossless || options.bleed || options.premultiply).into();
    config.use_sharp_yuv = (options.effort != Effort::Fast).into();
    let encoder = webp::Encoder::from_rgba(pixels.as_flattened(), size.w, size.h);
    Ok(encoder.encode_advanced(&config).map_err(failed)?.to_vec())
}

fn jpeg(pixels: &[Pixel], size: Size, options: &EncodeOptions) -> Result<Vec<u8>> {
    if pixels.iter().any(|pixel| pixel[3] < 255) {
        return Err(Diagnostic::error("a JPEG cannot hold transparency").help("choose another `encoding`"));
    }
    let mut file = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut file, options.quality.unwrap_or(QUALITY));
    // Colour at half the resolution would run from one frame into the next.
    encoder.set_sampling_factor(jpeg_encoder::SamplingFactor::R_4_4_4);
    encoder.set_optimized_huffman_tables(options.effort != Effort::Fast);
    encoder
        .encode(pixels.as_flattened(), size.w as u16, size.h as u16, jpeg_encoder::ColorType::Rgba)
        .map_err(failed)?;
    Ok(file)
}

/// The picture in 256 colours at most. A transparent pixel stays transparent, and an opaque one opaque.
fn quantize(pixels: &[Pixel], size: Size, dither: bool) -> Result<Image> {
    let mut result = vec![[0; 4]; pixels.len()];
    // Each kind of pixel has a palette of its own, in proportion to how much of it shows.
    let kinds: [fn(&Pixel) -> bool; 2] = [|pixel| pixel[3] == 255, |pixel| (1..255).contains(&pixel[3])];
    let members = kinds.map(|is_kind| pixels.iter().copied().filter(is_kind).collect::<Vec<_>>());
    let distinct =
        members.each_ref().map(|pixels| super::samples::palette(&[pixels]).map_or(256, |colors| colors.len()));
    let room = 256 - usize::from(members[0].len() + members[1].len() < pixels.len());
    let shown = members.each_ref().map(|pixels| pixels.iter().map(|pixel| u64::from(pixel[3])).sum::<u64>());
    let share = ((room as u64 * shown[1] / (shown[0] + shown[1]).max(1)) as usize).clamp(room / 4, room * 3 / 4);
    let translucent = distinct[1].min(share.max(room.saturating_sub(distinct[0])));
    for (kind, count) in [room - translucent, translucent].into_iter().enumerate() {
        let own = (0..pixels.len()).filter(|&at| kinds[kind](&pixels[at]));
        if distinct[kind] <= count.min(255) {
            own.for_each(|at| result[at] = pixels[at]);
            continue;
        }
        let mut options = quantizr::Options::default();
        options.set_max_colors(count as i32).map_err(failed)?;
        let list = quantizr::Image::new(members[kind].as_flattened(), members[kind].len(), 1).map_err(failed)?;
        let mut palette = quantizr::QuantizeResult::quantize(&list, &options);
        palette.set_dithering_level(if dither { 1.0 } else { 0.0 }).map_err(failed)?;
        let colors = palette
            .get_palette()
            .entries
            .map(|color| [color.r, color.g, color.b, if kind == 0 { 255 } else { color.a }]);
        // The pixels of other kinds stand in as a colour of the palette, and so have no error to pass on.
        let alone: Vec<Pixel> =
            pixels.iter().map(|pixel| if kinds[kind](pixel) { *pixel } else { colors[0] }).collect();
        let mut indices = vec![0; pixels.len()];
        let image = quantizr::Image::new(alone.as_flattened(), size.w as usize, size.h as usize).map_err(failed)?;
        palette.remap_image(&image, &mut indices).map_err(failed)?;
        own.for_each(|at| result[at] = colors[usize::from(indices[at])]);
    }
    Image::from_rgba(size, result.into_flattened()).ok_or_else(|| failed("it has no pixels"))
}
