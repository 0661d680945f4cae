//! Draws layers that `features` has accepted.

use super::super::blend::{BlendMode, times};
use super::super::limits::damaged;
use super::super::plane::{Bounds, Pixel, Plane};
use super::document::Document;
use super::features::visible_sets;
use super::layers::Layer;
use crate::Result;

impl Document<'_> {
    /// These layers on a transparent canvas.
    pub fn draw(&self, layers: &[Layer]) -> Result<Plane> {
        let mut canvas = Plane::blank(Bounds::of_canvas(self.size));
        self.stack(layers, &mut canvas).map(|()| canvas)
    }

    fn stack(&self, layers: &[Layer], canvas: &mut Plane) -> Result<()> {
        for set in visible_sets(layers) {
            let (base, clipped) = (set[0], &set[1..]);
            match &base.children {
                Some(children) if clipped.is_empty() && base.is_plain_folder() => self.stack(children, canvas)?,
                Some(children) if clipped.is_empty() && base.passes_through() => {
                    let (mut after, mask) = (canvas.clone(), self.mask(base)?);
                    self.stack(children, &mut after)?;
                    for ((pixel, after), at) in canvas.pixels.iter_mut().zip(after.pixels).zip(after.bounds.points()) {
                        *pixel = fade(*pixel, after, times(mask(at).into(), base.opacity.into()));
                    }
                }
                _ => canvas.draw(&self.with_clipped(base, clipped)?, blender(base)),
            }
        }
        Ok(())
    }

    /// Clipped layers change the colours of their base, which keeps its alpha.
    fn with_clipped(&self, base: &Layer, clipped: &[&Layer]) -> Result<Plane> {
        let mut plane = self.pixels(base)?;
        for layer in clipped {
            let blend = blender(layer);
            plane.draw(&self.pixels(layer)?, |[r, g, b, alpha], above| {
                let [r, g, b, _] = blend([r, g, b, 255], above);
                [r, g, b, alpha]
            });
        }
        Ok(plane)
    }

    /// A layer or a group by itself, with its mask applied.
    fn pixels(&self, layer: &Layer) -> Result<Plane> {
        let mut plane = layer.children.as_ref().map_or_else(|| self.unpack(layer), |children| self.draw(children))?;
        if layer.mask.is_some() {
            let mask = self.mask(layer)?;
            // The pixels of a shape usually have its outline already, which must not fade its edge a second time.
            let is_outline = layer.is_fill() && layer.mask.is_some_and(|mask| mask.is_from_vector);
            for (pixel, at) in plane.pixels.iter_mut().zip(plane.bounds.points()) {
                pixel[3] =
                    if is_outline { pixel[3].min(mask(at)) } else { times(pixel[3].into(), mask(at).into()) as u8 };
            }
        }
        Ok(plane)
    }

    fn unpack(&self, layer: &Layer) -> Result<Plane> {
        let mut plane = Plane { bounds: layer.bounds, pixels: vec![[255; 4]; layer.bounds.area()] };
        let ids = if self.colors() == 3 { [0, 1, 2, -1] } else { [0, 0, 0, -1] };
        for (at, id) in ids.into_iter().enumerate().filter(|_| layer.bounds.area() > 0) {
            let samples = match layer.channel(id) {
                Some(data) => self.storage.unpack(data, layer.bounds.size, 1, 1)?,
                // The background has no alpha.
                None if id == -1 => continue,
                None => return Err(damaged(format_args!("the layer `{}` lacks a colour channel", layer.name))),
            };
            plane.pixels.iter_mut().zip(samples).for_each(|(pixel, sample)| pixel[at] = sample);
        }
        Ok(plane)
    }

    /// The value of the layer's mask at each point of the canvas.
    fn mask(&self, layer: &Layer) -> Result<impl Fn((i64, i64)) -> u8 + use<>> {
        let (bounds, outside, samples) = match layer.mask.zip(layer.channel(-2)) {
            Some((mask, data)) => (mask.bounds, mask.outside, self.storage.unpack(data, mask.bounds.size, 1, 1)?),
            None => (Bounds::default(), 255, Vec::new()),
        };
        Ok(move |(x, y)| bounds.index(x, y).map_or(outside, |index| samples[index]))
    }
}

/// Gives the pixel that a pixel of this layer makes of the one below it.
fn blender(layer: &Layer) -> impl Fn(Pixel, Pixel) -> Pixel + use<> {
    let (mode, opacity) =
        (layer.blend_mode().unwrap_or(BlendMode::Normal), times(layer.opacity.into(), layer.fill().into()));
    move |below, [r, g, b, alpha]| {
        let mut color = [r, g, b, 255];
        if mode != BlendMode::Normal {
            let [r, g, b] = mode.mix([below[0], below[1], below[2]], [r, g, b]);
            color = fade(color, [r, g, b, 255], below[3].into());
        }
        fade(below, color, times(alpha.into(), opacity))
    }
}

/// A share, out of 255, of the way from one pixel to another. Each colour counts as much as its alpha.
fn fade(from: Pixel, to: Pixel, share: i32) -> Pixel {
    let weights = [i32::from(from[3]) * (255 - share), i32::from(to[3]) * share];
    let total = weights[0] + weights[1];
    let sum = |at: usize| i32::from(from[at]) * weights[0] + i32::from(to[at]) * weights[1];
    let [r, g, b] = [0, 1, 2].map(|at| (sum(at) + total / 2) / total.max(1));
    [r, g, b, (total + 127) / 255].map(|sample| sample as u8)
}
