//! The sections of a Photoshop file, and the flattened picture that Photoshop stores at its end.

use std::collections::BTreeMap;

use super::super::cursor::BigEndian;
use super::super::limits::{self, cannot_draw, damaged};
use super::super::plane::{Bounds, Pixel, Plane};
use super::blocks::Blocks;
use super::channels::Storage;
use super::layers::section;
use crate::texture::{Image, Size, checked_size};
use crate::{Diagnostic, Result};

// The ids of image resources.
const CHANNEL_NAMES: [u16; 2] = [1006, 1045];
const ICC_PROFILE: u16 = 1039;
const TRANSPARENT_INDEX: u16 = 1047;
const CHANNEL_IDS: u16 = 1053;
const VERSION_INFO: u16 = 1057;

#[derive(Clone, Copy, PartialEq, Eq)]
enum ColorMode {
    Grey,
    Indexed,
    Rgb,
}

pub struct Document<'a> {
    pub size: Size,
    pub storage: Storage,
    /// The records and the pixels of the layers.
    pub layer_info: &'a [u8],
    mode: ColorMode,
    channels: usize,
    palette: &'a [u8],
    resources: BTreeMap<u16, &'a [u8]>,
    blocks: Blocks<'a>,
    flattened: &'a [u8],
}

impl<'a> Document<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let mut from = BigEndian::new(bytes);
        let (b"8BPS", version @ (1 | 2), _) = (&from.array()?, from.u16()?, from.take(6)?) else {
            return Err(Diagnostic::error("this is no Photoshop file").help("save it as a PSD, or leave it out"));
        };
        let (channels, height, width) = (usize::from(from.u16()?), from.u32()?, from.u32()?);
        let (size, bits, mode) = (checked_size(width, height)?, from.u16()?, color_mode(from.u16()?)?);
        if bits != 8 && bits != 16 {
            return Err(cannot_draw(format_args!("{bits} bits per channel"), "choose 8 or 16 under Image > Mode"));
        }
        limits::check_pictures(channels, size.area())?;
        let storage = Storage { depth: usize::from(bits / 8), is_large: version == 2 };
        let (palette, resources) = (section(&mut from)?, resources(section(&mut from)?)?);

        let wide_section = |from: &mut BigEndian<'a>| storage.length(from).and_then(|length| from.take(length));
        let mut layers = BigEndian::new(wide_section(&mut from)?);
        let layer_info = if layers.0.is_empty() { &[] } else { wide_section(&mut layers)? };
        // The global mask comes before the blocks. Some programs write neither.
        let blocks = section(&mut layers).map_or_else(|_| Ok(Blocks::default()), |_| Blocks::read(layers, storage))?;
        let layer_info = blocks.get("Lr16 Layr").unwrap_or(layer_info);

        let document =
            Self { size, storage, layer_info, mode, channels, palette, resources, blocks, flattened: from.0 };
        if size.area() == 0 || channels < document.colors() || mode == ColorMode::Indexed && palette.len() < 768 {
            return Err(damaged("it has no pixels, or lacks a colour channel"));
        }
        // The flattened picture is written last, so this finds a half-saved file.
        storage.check_whole(from.0, size, channels)?;
        Ok(document)
    }

    /// The number of colour channels.
    pub fn colors(&self) -> usize {
        if self.mode == ColorMode::Rgb { 3 } else { 1 }
    }

    /// False if the file was saved without "Maximize Compatibility". A blank picture is stored then.
    pub fn has_flattened_picture(&self) -> bool {
        self.resources.get(&VERSION_INFO).and_then(|info| info.get(4)) != Some(&0)
    }

    pub fn image_of(&self, plane: Plane) -> Image {
        plane.into_image(self.resources.get(&ICC_PROFILE).copied(), self.mode == ColorMode::Grey)
    }

    pub fn flattened(&self) -> Result<Plane> {
        let (bounds, colors, has_alpha) = (Bounds::of_canvas(self.size), self.colors(), self.has_transparency());
        let samples = self.storage.unpack(self.flattened, self.size, self.channels, colors + usize::from(has_alpha))?;
        let channels: Vec<&[u8]> = samples.chunks(bounds.area()).collect();
        let clear = self.resources.get(&TRANSPARENT_INDEX).and_then(|index| BigEndian::new(index).u16().ok());
        let pixel = |at: usize| {
            let (first, alpha) = (channels[0][at], channels.get(colors).map_or(255, |alpha| alpha[at]));
            let [r, g, b] = match self.mode {
                ColorMode::Grey => [first; 3],
                ColorMode::Indexed if clear == Some(first.into()) => return [0; 4],
                ColorMode::Indexed => [0, 256, 512].map(|start| self.palette[start + usize::from(first)]),
                ColorMode::Rgb => [first, channels[1][at], channels[2][at]],
            };
            [r, g, b, alpha]
        };
        let mut pixels: Vec<Pixel> = (0..bounds.area()).map(pixel).collect();
        remove_white(&mut pixels);
        Ok(Plane { bounds, pixels })
    }

    /// Whether the channel after the colours is transparency. It can also be a selection that the artist has saved.
    fn has_transparency(&self) -> bool {
        let has_negative_layer_count = self.layer_info.first().is_some_and(|&high| high >= 0x80);
        let is_saved_selection = match self.resources.get(&CHANNEL_IDS) {
            Some(ids) => !ids.starts_with(&[0; 4]),
            None => CHANNEL_NAMES.iter().any(|id| self.resources.contains_key(id)),
        };
        let is_stated = has_negative_layer_count || self.blocks.get("Mtrn Mt16").is_some();
        self.channels > self.colors() && (is_stated || !is_saved_selection)
    }
}

fn color_mode(number: u16) -> Result<ColorMode> {
    let name = match number {
        1 => return Ok(ColorMode::Grey),
        2 => return Ok(ColorMode::Indexed),
        3 => return Ok(ColorMode::Rgb),
        0 => "Bitmap",
        4 => "CMYK",
        7 => "Multichannel",
        8 => "Duotone",
        9 => "Lab",
        _ => return Err(damaged(format_args!("it has the unknown colour mode {number}"))),
    };
    Err(cannot_draw(format_args!("the colour mode {name}"), "choose RGB Color under Image > Mode"))
}

fn resources(data: &[u8]) -> Result<BTreeMap<u16, &[u8]>> {
    let (mut from, mut all) = (BigEndian::new(data), BTreeMap::new());
    while from.0.len() >= 12 {
        // The name and the data are each padded to an even length.
        let (_, id, name_length) = (from.u32()?, from.u16()?, from.u8()?);
        from.take(name_length | 1)?;
        let data = section(&mut from)?;
        from.take((data.len() % 2).min(from.0.len()))?;
        all.insert(id, data);
    }
    Ok(all)
}

/// Photoshop stores half-transparent pixels as they look on white, which would give a sprite a bright fringe. Some other
/// programs store the plain colours. Their files have a pixel that is darker than it could be on white.
fn remove_white(pixels: &mut [Pixel]) {
    let white = |pixel: &Pixel| 255 - u32::from(pixel[3]);
    let is_too_dark = |pixel: &Pixel| pixel[3] > 0 && pixel[..3].iter().any(|&own| u32::from(own) + 8 < white(pixel));
    if pixels.iter().any(is_too_dark) {
        return;
    }
    for pixel in pixels.iter_mut().filter(|pixel| (1..255).contains(&pixel[3])) {
        let (white, alpha) = (white(pixel), u32::from(pixel[3]));
        for sample in &mut pixel[..3] {
            *sample = ((u32::from(*sample).saturating_sub(white) * 255 + alpha / 2) / alpha) as u8;
        }
    }
}
