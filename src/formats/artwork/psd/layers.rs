//! Reads the layers of a Photoshop file into a tree. Their pixels stay compressed.

use super::super::cursor::BigEndian;
use super::super::limits::{self, damaged};
use super::super::plane::Bounds;
use super::blocks::Blocks;
use super::channels::Storage;
use crate::Result;
use crate::texture::Size;

pub struct Layer<'a> {
    pub name: String,
    pub bounds: Bounds,
    pub is_visible: bool,
    /// Whether it shows only where the layer below it does.
    pub is_clipped: bool,
    pub blend_key: [u8; 4],
    pub opacity: u8,
    pub mask: Option<Mask>,
    /// The settings of "Blend If".
    pub blend_ranges: &'a [u8],
    pub blocks: Blocks<'a>,
    /// The layers of a group, from the bottom up.
    pub children: Option<Vec<Layer<'a>>>,
    /// By their ids: 0 to 2 are colours, -1 is alpha, and -2 and -3 are masks.
    channels: Vec<(i16, &'a [u8])>,
}

#[derive(Clone, Copy)]
pub struct Mask {
    pub bounds: Bounds,
    /// Its value outside the bounds.
    pub outside: u8,
    /// Whether Photoshop drew it from the layer's vector mask.
    pub is_from_vector: bool,
    pub has_density_or_feather: bool,
}

impl<'a> Layer<'a> {
    pub fn channel(&self, id: i16) -> Option<&'a [u8]> {
        self.channels.iter().find(|(own, _)| *own == id).map(|(_, data)| *data)
    }

    /// Photoshop's "Fill", which is an opacity that leaves layer effects alone.
    pub fn fill(&self) -> u8 {
        self.blocks.byte("iOpa").unwrap_or(255)
    }
}

/// The top-level layers, from the bottom up.
pub fn read(info: &[u8], storage: Storage) -> Result<Vec<Layer<'_>>> {
    let mut from = BigEndian::new(info);
    let count = if info.is_empty() { 0 } else { from.i16()?.unsigned_abs() };
    let records: Vec<_> = (0..count).map(|_| record(&mut from, storage)).collect::<Result<_>>()?;
    // The top level, and each group that is open at this point.
    let mut open = vec![Vec::new()];
    for (mut layer, lengths) in records {
        layer.channels = lengths.into_iter().map(|(id, length)| Ok((id, from.take(length)?))).collect::<Result<_>>()?;
        let divider = layer.blocks.get("lsct lsdk").unwrap_or_default();
        match divider.get(3) {
            Some(3) => {
                limits::check_depth(open.len())?;
                open.push(Vec::new());
                continue;
            }
            Some(1 | 2) => {
                layer.children = open.pop();
                layer.blend_key = divider.get(8..12).and_then(|key| key.try_into().ok()).unwrap_or(layer.blend_key);
            }
            _ => {}
        }
        open.last_mut().ok_or_else(|| damaged("a group has no start"))?.push(layer);
    }
    open.pop().filter(|_| open.is_empty()).ok_or_else(|| damaged("a group has no end"))
}

/// The id and the length of each channel of a layer. Their data follows the last record.
type ChannelLengths = Vec<(i16, u64)>;

fn record<'a>(from: &mut BigEndian<'a>, storage: Storage) -> Result<(Layer<'a>, ChannelLengths)> {
    let bounds = rectangle(from)?;
    let lengths = (0..from.u16()?).map(|_| Ok((from.i16()?, storage.length(from)?))).collect::<Result<_>>()?;
    if from.array()? != *b"8BIM" {
        return Err(damaged("a layer has no blend mode"));
    }
    let (blend_key, [opacity, clipping, flags, _]) = (from.array()?, from.array()?);
    let mut extra = BigEndian::new(section(from)?);
    let (mask, blend_ranges) = (mask(section(&mut extra)?)?, section(&mut extra)?);
    let length = usize::from(extra.u8()?);
    let plain_name = extra.take(length)?;
    extra.take((3 - length % 4).min(extra.0.len()))?;
    let blocks = Blocks::read(extra, storage)?;
    let name = blocks.get("luni").map_or_else(|| Ok(String::from_utf8_lossy(plain_name).into_owned()), unicode)?;
    let (is_visible, is_clipped, channels) = (flags & 2 == 0, clipping != 0, Vec::new());
    let layer = Layer {
        name,
        bounds,
        is_visible,
        is_clipped,
        blend_key,
        opacity,
        mask,
        blend_ranges,
        blocks,
        children: None,
        channels,
    };
    Ok((layer, lengths))
}

/// The bytes that follow a length of 32 bits.
pub fn section<'a>(from: &mut BigEndian<'a>) -> Result<&'a [u8]> {
    let length = from.u32()?;
    from.take(length)
}

fn rectangle(from: &mut BigEndian) -> Result<Bounds> {
    let [top, left, bottom, right] = [from.i32()?, from.i32()?, from.i32()?, from.i32()?].map(i64::from);
    Ok(Bounds { left, top, size: Size { w: (right - left).max(0) as u32, h: (bottom - top).max(0) as u32 } })
}

/// `None` if there is no mask, or it is turned off.
fn mask(data: &[u8]) -> Result<Option<Mask>> {
    if data.is_empty() {
        return Ok(None);
    }
    let mut from = BigEndian::new(data);
    let (bounds, [outside, flags]) = (rectangle(&mut from)?, from.array()?);
    let mask = Mask { bounds, outside, is_from_vector: flags & 8 != 0, has_density_or_feather: flags & 16 != 0 };
    Ok((flags & 2 == 0).then_some(mask))
}

fn unicode(data: &[u8]) -> Result<String> {
    let mut from = BigEndian::new(data);
    let units: Vec<u16> = (0..from.u32()?).map(|_| from.u16()).collect::<Result<_>>()?;
    Ok(String::from_utf16_lossy(&units).trim_end_matches('\0').to_owned())
}
