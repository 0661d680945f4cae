//! Aseprite's `.aseprite` and `.ase`. A frame is what Aseprite shows, and its slices give it a pivot and a nine-slice centre.

mod document;
mod draw;
mod tags;

use self::document::{Document, Slice, SliceKey};
use super::limits;
use super::model::{Artwork, Outline, Picture};
use super::plane::Bounds;
use crate::formats::Pivot;
use crate::texture::{Image, Rect, Size};
use crate::{Diagnostic, Result};

pub struct Frames<'a> {
    document: Document<'a>,
    outline: Outline,
    /// For each picture, the index of its frame and its part of the canvas.
    parts: Vec<(usize, Bounds)>,
}

impl<'a> Frames<'a> {
    pub fn read(bytes: &'a [u8], by_slice: bool) -> Result<Self> {
        let document = Document::read(bytes)?;
        let (count, canvas) = (document.frames.len(), Bounds::of_canvas(document.size));
        let by_slice = by_slice && !document.slices.is_empty();
        let copies = if by_slice { document.slices.len() } else { 1 };
        limits::check_pictures(count * copies, 0)?;
        limits::check_pictures(document.slices.len(), 0)?;
        let cost = document.frames.iter().map(|frame| document.cost(frame)).sum::<Result<u64>>()?;
        limits::check_layer_pixels(cost.saturating_mul(copies as u64))?;

        let (mut outline, mut parts) = (Outline::default(), Vec::new());
        for slices in if by_slice { document.slices.chunks(1).collect() } else { vec![&document.slices[..]] } {
            for (number, frame) in document.frames.iter().enumerate() {
                let keys: Vec<_> = slices.iter().filter_map(|slice| Some((slice, key_at(slice, number)?))).collect();
                let own = || keys.first().map_or_else(Bounds::default, |(_, key)| inside(key.bounds, canvas));
                let (bounds, part) = if by_slice { (own(), Some(slices[0].name.clone())) } else { (canvas, None) };
                let (pivot, nine_slice) =
                    (pivot(&keys, bounds, &mut outline), nine_slice(&keys, bounds, &mut outline)?);
                let duration = Some(frame.duration.max(1).into());
                outline.pictures.push(Picture { part, number: Some(number), duration, pivot, nine_slice });
                parts.push((number, bounds));
            }
        }
        limits::check_pictures(1, parts.iter().map(|(_, bounds)| bounds.size.area()).sum())?;
        tags::add(&document, &mut outline)?;
        if !document.has_square_pixels {
            let cause = "its pixel aspect ratio is not 1:1, and its images have square pixels, as Aseprite's sheets do";
            outline.warnings.push((cause.into(), "stretch the sprite in the game, or change the ratio".into()));
        }
        outline.warnings.sort();
        outline.warnings.dedup();
        Ok(Self { document, outline, parts })
    }
}

impl Artwork for Frames<'_> {
    fn outline(&self) -> &Outline {
        &self.outline
    }

    fn draw(&self, picture: usize) -> Result<Image> {
        let ((frame, bounds), document) = (self.parts[picture], &self.document);
        Ok(document.draw(&document.frames[frame], bounds)?.into_image(document.profile, document.depth == 2))
    }
}

/// `None` if the frame does not have the slice.
fn key_at(slice: &Slice, frame: usize) -> Option<SliceKey> {
    slice.keys.range(..=frame).next_back().map(|(_, key)| *key).filter(|key| key.bounds.size.area() > 0)
}

/// The part of `bounds` that lies in `outer`.
fn inside(bounds: Bounds, outer: Bounds) -> Bounds {
    let (left, top) = (bounds.left.max(outer.left), bounds.top.max(outer.top));
    let right = |one: Bounds| one.left + i64::from(one.size.w);
    let bottom = |one: Bounds| one.top + i64::from(one.size.h);
    let [w, h] = [right(bounds).min(right(outer)) - left, bottom(bounds).min(bottom(outer)) - top];
    Bounds { left, top, size: Size { w: w.max(0) as u32, h: h.max(0) as u32 } }
}

/// The first slice that has this kind of setting, with that setting. An image can have only one.
fn first<'a, T>(
    keys: &[(&'a Slice, SliceKey)],
    (kind, get): (&str, fn(&SliceKey) -> Option<T>),
    outline: &mut Outline,
) -> Option<(&'a str, T)> {
    let mut all = keys.iter().filter_map(|(slice, key)| Some((slice.name.as_str(), get(key)?)));
    let first = all.next()?;
    if all.next().is_some() {
        let cause = format!("several slices have a {kind}, and the frames get only that of `{}`", first.0);
        outline.warnings.push((cause, "keep one, or set `slices` to make an image of each slice".to_owned()));
    }
    Some(first)
}

fn pivot(keys: &[(&Slice, SliceKey)], image: Bounds, outline: &mut Outline) -> Option<Pivot> {
    let (_, (x, y)) = first(keys, ("pivot", |key| key.pivot), outline).filter(|_| image.area() > 0)?;
    let part = |at: i64, side: u32| (at as f64 / f64::from(side) * 1e6).round() / 1e6;
    Some(Pivot { x: part(x - image.left, image.size.w), y: part(y - image.top, image.size.h) })
}

fn nine_slice(keys: &[(&Slice, SliceKey)], image: Bounds, outline: &mut Outline) -> Result<Option<Rect>> {
    let Some((name, centre)) = first(keys, ("nine-slice centre", |key| key.centre), outline) else { return Ok(None) };
    let Bounds { left, top, size: Size { w, h } } = inside(centre, image);
    if w == 0 || h == 0 {
        return Err(Diagnostic::error(format!("the slice `{name}` has no nine-slice centre inside its image"))
            .help("correct the centre under Slice Properties, or turn off 9-Slices"));
    }
    Ok(Some(Rect { x: (left - image.left) as u32, y: (top - image.top) as u32, w, h }))
}
