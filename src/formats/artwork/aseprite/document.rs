//! Reads the chunks of an Aseprite file. Pixels stay compressed until a frame is drawn.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::super::cursor::LittleEndian;
use super::super::limits::{self, cannot_draw, cut_short, damaged};
use super::super::plane::{Bounds, Pixel};
use crate::texture::{Size, checked_size};
use crate::{Diagnostic, Result};

/// Each frame looks at each layer.
const MOST_LAYERS: usize = 4096;

#[derive(Default)]
pub struct Document<'a> {
    pub size: Size,
    /// The bytes of a pixel: 1 for indexed colour, 2 for grey and 4 for RGBA.
    pub depth: usize,
    pub transparent_index: u8,
    /// Whether a group is drawn by itself first, and has an opacity and a blend mode.
    pub composes_groups: bool,
    pub has_square_pixels: bool,
    pub profile: Option<&'a [u8]>,
    /// From the bottom up. A group comes before its layers.
    pub layers: Vec<Layer>,
    pub frames: Vec<Frame<'a>>,
    pub tags: Vec<StoredTag>,
    pub slices: Vec<Slice>,
    pub tilesets: BTreeMap<u32, Tileset<'a>>,
    has_layer_opacity: bool,
    has_new_palette: bool,
}

pub struct Layer {
    pub name: String,
    pub kind: LayerKind,
    /// The index of its group.
    pub parent: Option<usize>,
    /// False for a reference layer, and for a layer that is hidden or lies in a hidden group.
    pub is_shown: bool,
    pub is_background: bool,
    pub blend_mode: u16,
    pub opacity: u8,
    level: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LayerKind {
    Image,
    Group,
    /// With the id of its tileset.
    Tilemap(u32),
    Unknown(u16),
}

pub struct Frame<'a> {
    pub duration: u16,
    /// By the indices of their layers.
    pub cels: BTreeMap<usize, Cel<'a>>,
    pub palette: Arc<[Pixel; 256]>,
}

#[derive(Clone, Copy)]
pub struct Cel<'a> {
    /// The size of a tilemap counts tiles.
    pub bounds: Bounds,
    pub opacity: u8,
    pub z_index: i16,
    pub encoding: CelEncoding,
    pub data: &'a [u8],
}

#[derive(Clone, Copy)]
pub enum CelEncoding {
    Raw,
    Compressed,
    /// With the bits of a tile that hold its id, and its horizontal, vertical and diagonal flip.
    Tiles([u32; 4]),
    Unknown(u16),
}

pub struct StoredTag {
    pub name: String,
    pub from: usize,
    pub to: usize,
    pub direction: u8,
    /// How often it plays, or 0 for ever.
    pub plays: u16,
}

pub struct Slice {
    pub name: String,
    /// Each holds from its frame on.
    pub keys: BTreeMap<usize, SliceKey>,
}

/// All places count from the corner of the canvas.
#[derive(Clone, Copy)]
pub struct SliceKey {
    pub bounds: Bounds,
    pub centre: Option<Bounds>,
    pub pivot: Option<(i64, i64)>,
}

pub struct Tileset<'a> {
    pub tile: Size,
    pub count: u32,
    /// `None` if the tiles are in another file.
    pub data: Option<&'a [u8]>,
}

impl<'a> Document<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let mut file = LittleEndian::new(bytes);
        let (mut document, frames) = Self::read_header(&mut file)?;
        for _ in 0..frames {
            let mut frame = sized(&mut file)?;
            let (magic, old_count, duration, _) = (frame.u16()?, frame.u16()?, frame.u16()?, frame.u16()?);
            if magic != 0xF1FA {
                return Err(damaged(format_args!("frame {} has no header", document.frames.len() + 1)));
            }
            let palette = document.frames.last().map_or_else(|| Arc::new([[0; 4]; 256]), |last| last.palette.clone());
            let mut new = Frame { duration, cels: BTreeMap::new(), palette };
            for _ in 0..Some(frame.u32()?).filter(|&count| count > 0).unwrap_or(old_count.into()) {
                document.read_chunk(sized(&mut frame)?, &mut new)?;
            }
            document.frames.push(new);
        }
        Ok(document)
    }

    fn read_header(file: &mut LittleEndian) -> Result<(Self, u16)> {
        if file.0.starts_with(b"ASEF") {
            return Err(Diagnostic::error("this is a palette in Adobe's Swatch Exchange format, and no Aseprite file")
                .help("leave it out, for example with `exclude`"));
        }
        let length = file.0.len();
        let (stated_length, magic) = (file.u32()?, file.u16()?);
        if magic != 0xA5E0 {
            return Err(Diagnostic::error("this is no Aseprite file").help("save it from Aseprite, or leave it out"));
        }
        let mut header = LittleEndian::new(file.take(122)?);
        let (frames, size) = (header.u16()?, checked_size(header.u16()?.into(), header.u16()?.into())?);
        limits::check_pictures(frames.into(), size.area())?;
        let (bits, flags, _, transparent_index) = (header.u16()?, header.u32()?, header.take(10)?, header.u8()?);
        let [.., pixel_width, pixel_height] = header.array::<7>()?;
        if stated_length as usize > length {
            return Err(cut_short());
        } else if frames == 0 || size.area() == 0 {
            return Err(damaged("it has no frames, or no pixels"));
        } else if ![8, 16, 32].contains(&bits) {
            return Err(cannot_draw(format_args!("colours of {bits} bits"), "change the colour mode to RGB"));
        }
        let document = Self {
            size,
            depth: usize::from(bits / 8),
            transparent_index,
            has_layer_opacity: flags & 1 != 0,
            composes_groups: flags & 2 != 0,
            has_square_pixels: pixel_width == pixel_height || pixel_width.min(pixel_height) == 0,
            ..Self::default()
        };
        Ok((document, frames))
    }

    fn read_chunk(&mut self, mut chunk: LittleEndian<'a>, frame: &mut Frame<'a>) -> Result<()> {
        match chunk.u16()? {
            kind @ (0x0004 | 0x0011) if !self.has_new_palette => {
                read_old_palette(chunk, kind == 0x0011, Arc::make_mut(&mut frame.palette))
            }
            0x2004 => self.read_layer(chunk),
            0x2005 => self.read_cel(chunk, frame),
            0x2007 => self.read_profile(chunk),
            0x2018 => self.read_tags(chunk),
            0x2019 => {
                self.has_new_palette = true;
                read_palette(chunk, Arc::make_mut(&mut frame.palette))
            }
            0x2022 => self.read_slice(chunk),
            0x2023 => self.read_tileset(chunk),
            // The others, such as user data, do not change the picture.
            _ => Ok(()),
        }
    }

    fn read_layer(&mut self, mut chunk: LittleEndian) -> Result<()> {
        const VISIBLE: u16 = 1;
        const BACKGROUND: u16 = 8;
        const REFERENCE: u16 = 64;
        let (flags, kind, level, _) = (chunk.u16()?, chunk.u16()?, usize::from(chunk.u16()?), chunk.u32()?);
        let (blend_mode, [opacity, ..], name) = (chunk.u16()?, chunk.array::<4>()?, text(&mut chunk)?);
        let kind = match kind {
            0 => LayerKind::Image,
            1 => LayerKind::Group,
            2 => LayerKind::Tilemap(chunk.u32()?),
            other => LayerKind::Unknown(other),
        };
        limits::check_depth(level)?;
        if self.layers.len() == MOST_LAYERS {
            return Err(limits::too_large(format!("the file has more than {MOST_LAYERS} layers")));
        }
        let parent = self.layers.iter().rposition(|other| other.level < level);
        let group = parent.map(|parent| &self.layers[parent]);
        if group.is_some_and(|group| group.kind != LayerKind::Group) {
            return Err(damaged(format_args!("the layer `{name}` lies in a layer that is no group")));
        }
        let is_shown = flags & (VISIBLE | REFERENCE) == VISIBLE && group.is_none_or(|group| group.is_shown);
        let is_background = flags & BACKGROUND != 0;
        let blends = !is_background && (kind != LayerKind::Group || self.composes_groups);
        let blend_mode = if blends { blend_mode } else { 0 };
        let opacity = if blends && self.has_layer_opacity { opacity } else { 255 };
        self.layers.push(Layer { name, kind, parent, is_shown, is_background, blend_mode, opacity, level });
        Ok(())
    }

    fn read_cel(&self, mut chunk: LittleEndian<'a>, frame: &mut Frame<'a>) -> Result<()> {
        let (layer, left, top) = (usize::from(chunk.u16()?), chunk.i16()?.into(), chunk.i16()?.into());
        let (opacity, kind, z_index, _) = (chunk.u8()?, chunk.u16()?, chunk.i16()?, chunk.take(5)?);
        if layer >= self.layers.len() {
            return Err(damaged("a cel belongs to no layer"));
        }
        let (size, encoding, data) = match kind {
            1 => {
                let original = self.frames.get(usize::from(chunk.u16()?)).and_then(|frame| frame.cels.get(&layer));
                let original = original.ok_or_else(|| damaged("a linked cel leads to no cel"))?;
                (original.bounds.size, original.encoding, original.data)
            }
            0 => (size(&mut chunk)?, CelEncoding::Raw, chunk.0),
            2 => (size(&mut chunk)?, CelEncoding::Compressed, chunk.0),
            3 => {
                let (size, bits) = (size(&mut chunk)?, chunk.u16()?);
                let (masks, _) = ([chunk.u32()?, chunk.u32()?, chunk.u32()?, chunk.u32()?], chunk.take(10)?);
                (size, if bits == 32 { CelEncoding::Tiles(masks) } else { CelEncoding::Unknown(kind) }, chunk.0)
            }
            other => (Size::default(), CelEncoding::Unknown(other), chunk.0),
        };
        frame.cels.insert(layer, Cel { bounds: Bounds { left, top, size }, opacity, z_index, encoding, data });
        Ok(())
    }

    fn read_profile(&mut self, mut chunk: LittleEndian<'a>) -> Result<()> {
        let (kind, flags, _) = (chunk.u16()?, chunk.u16()?, chunk.take(12)?);
        if kind == 2 {
            let length = chunk.u32()?;
            self.profile = Some(chunk.take(length)?);
        } else if flags & 1 != 0 {
            let remedy = "convert the sprite to sRGB under Sprite > Properties";
            return Err(cannot_draw("a colour profile with a fixed gamma", remedy));
        }
        Ok(())
    }

    fn read_tags(&mut self, mut chunk: LittleEndian) -> Result<()> {
        let (count, _) = (chunk.u16()?, chunk.take(8)?);
        for _ in 0..count {
            let (from, to, direction, plays) = (chunk.u16()?.into(), chunk.u16()?.into(), chunk.u8()?, chunk.u16()?);
            chunk.take(10)?;
            self.tags.push(StoredTag { name: text(&mut chunk)?, from, to, direction, plays });
        }
        Ok(())
    }

    fn read_slice(&mut self, mut chunk: LittleEndian) -> Result<()> {
        let (count, flags, _, name) = (chunk.u32()?, chunk.u32()?, chunk.u32()?, text(&mut chunk)?);
        let point = |chunk: &mut LittleEndian, from: Bounds| -> Result<(i64, i64)> {
            Ok((from.left + i64::from(chunk.i32()?), from.top + i64::from(chunk.i32()?)))
        };
        let rectangle = |chunk: &mut LittleEndian, from: Bounds| -> Result<Bounds> {
            let (left, top) = point(chunk, from)?;
            Ok(Bounds { left, top, size: Size { w: chunk.u32()?, h: chunk.u32()? } })
        };
        let mut keys = BTreeMap::new();
        for _ in 0..count {
            let (frame, bounds) = (chunk.u32()? as usize, rectangle(&mut chunk, Bounds::default())?);
            let centre = (flags & 1 != 0).then(|| rectangle(&mut chunk, bounds)).transpose()?;
            let pivot = (flags & 2 != 0).then(|| point(&mut chunk, bounds)).transpose()?;
            keys.insert(frame, SliceKey { bounds, centre, pivot });
        }
        self.slices.push(Slice { name, keys });
        Ok(())
    }

    fn read_tileset(&mut self, mut chunk: LittleEndian<'a>) -> Result<()> {
        let (id, flags, count, tile) = (chunk.u32()?, chunk.u32()?, chunk.u32()?, size(&mut chunk)?);
        chunk.take(16)?;
        text(&mut chunk)?;
        chunk.take(if flags & 1 != 0 { 8 } else { 0 })?;
        let data = (flags & 2 != 0).then(|| chunk.u32().and_then(|length| chunk.take(length))).transpose()?;
        self.tilesets.insert(id, Tileset { tile, count, data });
        Ok(())
    }
}

/// A frame or a chunk, which starts with its own length.
fn sized<'a>(outer: &mut LittleEndian<'a>) -> Result<LittleEndian<'a>> {
    let length = outer.u32()?;
    outer.take(length.saturating_sub(4)).map(LittleEndian::new)
}

fn size(chunk: &mut LittleEndian) -> Result<Size> {
    Ok(Size { w: chunk.u16()?.into(), h: chunk.u16()?.into() })
}

fn text(chunk: &mut LittleEndian) -> Result<String> {
    let length = chunk.u16()?;
    Ok(String::from_utf8_lossy(chunk.take(length)?).into_owned())
}

fn read_palette(mut chunk: LittleEndian, palette: &mut [Pixel; 256]) -> Result<()> {
    let (_, first, last, _) = (chunk.u32()?, chunk.u32()?, chunk.u32()?, chunk.take(8)?);
    // An RGB sprite can have more colours, but no pixel can name those.
    for index in first..=last.min(255) {
        let has_name = chunk.u16()? & 1 != 0;
        palette[index as usize] = chunk.array()?;
        has_name.then(|| text(&mut chunk)).transpose()?;
    }
    Ok(())
}

fn read_old_palette(mut chunk: LittleEndian, has_six_bits: bool, palette: &mut [Pixel; 256]) -> Result<()> {
    let mut index = 0;
    for _ in 0..chunk.u16()? {
        let [skipped, count] = chunk.array()?.map(usize::from);
        index += skipped;
        for _ in 0..if count == 0 { 256 } else { count } {
            let [r, g, b] = chunk.array()?.map(|sample| if has_six_bits { sample << 2 | sample >> 4 } else { sample });
            *palette.get_mut(index).ok_or_else(|| damaged("its palette has too many colours"))? = [r, g, b, 255];
            index += 1;
        }
    }
    Ok(())
}
