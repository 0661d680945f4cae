//! Draws a frame as Aseprite shows it, with the same rounding.

use super::super::blend::{BlendMode, times};
use super::super::cursor::inflate;
use super::super::limits::{self, cannot_draw, cut_short, damaged};
use super::super::plane::{Bounds, Pixel, Plane};
use super::document::{Cel, CelEncoding, Document, Frame, Layer, LayerKind, Tileset};
use crate::Result;
use crate::texture::{Size, checked_size};

const UNKNOWN: &str = "hide the layer, or flatten it in Aseprite";

impl Document<'_> {
    /// The pixels that drawing this frame unpacks and blends. It is an error if one cel is too large.
    pub fn cost(&self, frame: &Frame) -> Result<u64> {
        let mut pixels = 0;
        for (index, layer) in self.layers.iter().enumerate().filter(|(_, layer)| layer.is_shown) {
            pixels += match (layer.kind, frame.cels.get(&index)) {
                (LayerKind::Unknown(kind), _) => {
                    return Err(cannot_draw(format_args!("the layer `{}` of the type {kind}", layer.name), UNKNOWN));
                }
                (LayerKind::Group, _) if self.composes_groups => self.size.area(),
                (LayerKind::Group, _) | (_, None) => 0,
                (LayerKind::Image, Some(cel)) => checked_size(cel.bounds.size.w, cel.bounds.size.h)?.area(),
                (LayerKind::Tilemap(_), Some(cel)) => {
                    let Tileset { tile, count, .. } = self.tileset(layer)?;
                    let tiles = tile.area().saturating_mul((*count).into());
                    limits::check_pictures(1, tiles)?;
                    tiles + size_of_tilemap(cel, *tile)?.area()
                }
            };
        }
        Ok(pixels)
    }

    /// Draws the part of a frame that lies in `bounds`.
    pub fn draw(&self, frame: &Frame, bounds: Bounds) -> Result<Plane> {
        self.draw_group(None, frame, bounds)
    }

    /// `None` is the whole sprite.
    fn draw_group(&self, group: Option<usize>, frame: &Frame, bounds: Bounds) -> Result<Plane> {
        let members = self.layers.iter().enumerate().filter(|(_, one)| !self.composes_groups || one.parent == group);
        // A cel's z-index moves it by that many layers, of which hidden ones count too.
        let mut members: Vec<_> = (0..).zip(members).filter(|(_, (_, layer))| layer.is_shown).collect();
        members.sort_by_key(|&(place, (index, layer))| {
            let z_index = frame.cels.get(&index).map_or(0, |cel| i32::from(cel.z_index));
            (!layer.is_background, place + z_index, z_index)
        });
        let mut canvas = Plane::blank(bounds);
        for (_, (index, layer)) in members {
            let (plane, opacity) = match (layer.kind, frame.cels.get(&index)) {
                (LayerKind::Group, _) if self.composes_groups => (self.draw_group(Some(index), frame, bounds)?, 255),
                (LayerKind::Group, _) | (_, None) => continue,
                (_, Some(cel)) => (self.unpack(cel, layer, frame)?, cel.opacity),
            };
            let (mode, opacity) = (self.blend_mode(layer)?, times(opacity.into(), layer.opacity.into()));
            canvas.draw(&plane, |below, above| blend(below, above, mode, opacity));
        }
        Ok(canvas)
    }

    fn blend_mode(&self, layer: &Layer) -> Result<BlendMode> {
        use BlendMode::*;
        #[rustfmt::skip]
        const MODES: [BlendMode; 19] = [
            Normal, Multiply, Screen, Overlay, Darken, Lighten, ColorDodge, ColorBurn, HardLight, SoftLight, Difference,
            Exclusion, Hue, Saturation, Color, Luminosity, LinearDodge, Subtract, Divide,
        ];
        let Layer { name, blend_mode, .. } = layer;
        match MODES.get(usize::from(*blend_mode)) {
            // This is what the artist sees in a grey sprite.
            Some(Hue | Saturation | Color | Luminosity) if self.depth == 2 => Ok(Normal),
            Some(LinearDodge) if self.depth == 2 => Ok(Exclusion),
            Some(&mode) => Ok(mode),
            None => Err(cannot_draw(format_args!("the blend mode {blend_mode} of the layer `{name}`"), UNKNOWN)),
        }
    }

    fn tileset(&self, layer: &Layer) -> Result<&Tileset<'_>> {
        let found = if let LayerKind::Tilemap(id) = layer.kind { self.tilesets.get(&id) } else { None };
        found.filter(|tileset| tileset.tile.area() > 0).ok_or_else(|| damaged("a tilemap has no tileset"))
    }

    fn unpack(&self, cel: &Cel, layer: &Layer, frame: &Frame) -> Result<Plane> {
        let (bounds, length) = (cel.bounds, cel.bounds.area() * self.depth);
        let pixels = match (cel.encoding, layer.kind) {
            (CelEncoding::Unknown(kind), _) => {
                let feature = format!("a cel of the type {kind} in the layer `{}`", layer.name);
                return Err(cannot_draw(feature, UNKNOWN));
            }
            _ if length == 0 => Vec::new(),
            (CelEncoding::Tiles(masks), _) => return self.lay_tiles(cel, masks, layer, frame),
            (_, LayerKind::Tilemap(_)) => return Err(damaged("a tilemap has a cel without tiles")),
            (CelEncoding::Raw, _) => self.colors(cel.data.get(..length).ok_or_else(cut_short)?, layer, frame),
            (CelEncoding::Compressed, _) => self.colors(&inflate(cel.data, length)?, layer, frame),
        };
        Ok(Plane { bounds, pixels })
    }

    fn colors(&self, samples: &[u8], layer: &Layer, frame: &Frame) -> Vec<Pixel> {
        let of_index = |&index: &u8| match index == self.transparent_index && !layer.is_background {
            true => [0; 4],
            false => frame.palette[usize::from(index)],
        };
        match self.depth {
            1 => samples.iter().map(of_index).collect(),
            2 => samples.as_chunks().0.iter().map(|&[grey, alpha]| [grey, grey, grey, alpha]).collect(),
            _ => samples.as_chunks().0.to_vec(),
        }
    }

    fn lay_tiles(&self, cel: &Cel, masks: [u32; 4], layer: &Layer, frame: &Frame) -> Result<Plane> {
        let &Tileset { tile, count, data } = self.tileset(layer)?;
        let data = data.ok_or_else(|| {
            cannot_draw(format_args!("the external tileset of the layer `{}`", layer.name), "embed the tileset")
        })?;
        let (area, [id, across, down, diagonal]) = (tile.area() as usize, masks);
        let tiles = self.colors(&inflate(data, area * count as usize * self.depth)?, layer, frame);
        let (map, size) = (inflate(cel.data, cel.bounds.area() * 4)?, size_of_tilemap(cel, tile)?);
        let pixel = |(x, y): (i64, i64)| {
            let (x, y) = (x as u32, y as u32);
            let entry = u32::from_le_bytes(map.as_chunks().0[(y / tile.h * cel.bounds.size.w + x / tile.w) as usize]);
            let flipped =
                |at: u32, side: u32, bit: u32| if entry & bit != 0 { side - 1 - at % side } else { at % side };
            let (x, y) = (flipped(x, tile.w, across), flipped(y, tile.h, down));
            let (x, y) = if entry & diagonal != 0 { (y, x) } else { (x, y) };
            let inside = Bounds::of_canvas(tile).index(x.into(), y.into()).filter(|_| entry & id < count);
            inside.map_or([0; 4], |inside| tiles[(entry & id) as usize * area + inside])
        };
        Ok(Plane {
            bounds: Bounds { size, ..cel.bounds },
            pixels: Bounds::of_canvas(size).points().map(pixel).collect(),
        })
    }
}

fn size_of_tilemap(cel: &Cel, tile: Size) -> Result<Size> {
    checked_size(cel.bounds.size.w * tile.w, cel.bounds.size.h * tile.h)
}

/// Over a half-transparent pixel, Aseprite fades from the normal result to the blended one: once by the alpha below, and
/// once more by the alpha that both pixels share.
fn blend(below: Pixel, above: Pixel, mode: BlendMode, opacity: i32) -> Pixel {
    let ([r, g, b, below_alpha], alpha) = (below, times(above[3].into(), opacity));
    let color = [above[0], above[1], above[2]];
    let plain = cover(below, color, alpha);
    if mode == BlendMode::Normal || below_alpha == 0 {
        return plain;
    }
    let blended = cover(below, mode.mix([r, g, b], color), alpha);
    let fade = |from: u8, to: u8, share: i32| (i32::from(from) + times(i32::from(to) - i32::from(from), share)) as u8;
    let shares = [below_alpha.into(), times(below_alpha.into(), alpha)];
    [0, 1, 2, 3].map(|at| shares.into_iter().fold(plain[at], |sample, share| fade(sample, blended[at], share)))
}

fn cover(below: Pixel, color: [u8; 3], alpha: i32) -> Pixel {
    let below = below.map(i32::from);
    let total = alpha + below[3] - times(alpha, below[3]);
    let [r, g, b] = [0, 1, 2].map(|at| below[at] + (i32::from(color[at]) - below[at]) * alpha / total.max(1));
    [r, g, b, total].map(|sample| sample as u8)
}
