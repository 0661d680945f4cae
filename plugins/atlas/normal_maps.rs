//! `hero_n.png` is the normal map of `hero.png`. It becomes no frame: it goes on a second page, in the place that its image has
//! on the first.
//!
//! Its samples stay as they are stored, and its frame is never rotated or mirrored. Engines differ on whether the vectors of a
//! turned frame have to turn too, and an upright frame is right in all of them.

use std::sync::Arc;

use aigrette::formats::normal_page;
use aigrette::formats::variant::split_scale;
use aigrette::texture::{Collage, EdgeMode, Effort, EncodeOptions, Encoding, Image, Size, Sprite};
use aigrette::{Contents, Context, Diagnostic, File, ProjectPath, Result};
use foldhash::HashMap;
use rayon::prelude::*;

use super::super::exact_pixels;
use super::canvas::{Canvas, Drawn};
use super::layout::Paste;
use super::measure::MeasuredImage;

/// The normal of a surface that faces the viewer.
const FLAT: [u8; 4] = [128, 128, 255, 255];

/// The normal maps among these files, by the paths of their images. With `is_certain`, the name alone decides. Otherwise the
/// pixels must be vectors too, because `arrow_n.png` may be an arrow that points north.
pub fn pairs(files: &[File], is_certain: bool, cx: &mut Context) -> Result<HashMap<ProjectPath, Arc<File>>> {
    fn parts(file: &File) -> (&str, (&str, Option<f64>)) {
        (file.path().folder(), split_scale(file.path().stem()))
    }
    let named = files.iter().filter_map(|file| {
        let (folder, (stem, scale)) = parts(file);
        Some(((folder, stem.strip_suffix("_n")?, scale.map(f64::to_bits)), file))
    });
    let named: HashMap<_, _> = named.collect();
    let with_map = files.iter().filter(|_| !named.is_empty()).filter_map(|image| {
        let (folder, (stem, scale)) = parts(image);
        Some((image, *named.get(&(folder, stem, scale.map(f64::to_bits)))?))
    });
    let with_map = Vec::from_iter(with_map);
    let looks: Vec<_> = with_map.par_iter().map(|(image, map)| look(image, map, cx)).collect();
    let mut pairs = HashMap::default();
    for ((image, map), look) in with_map.into_iter().zip(looks) {
        match look?.filter(|(_, has_vectors)| is_certain || *has_vectors) {
            Some(([own, other], _)) if own != other => {
                let cause = format!("the normal map is {other}, and {} is {own}", image.path());
                let fault = match is_certain {
                    true => Diagnostic::error(cause),
                    false => Diagnostic::warning(cause + ", so it is packed as a frame of its own"),
                };
                cx.report(fault.file(map.path()).help("give both the same size"));
            }
            Some(_) => drop(pairs.insert(image.path().clone(), Arc::new(map.clone()))),
            None => {}
        }
    }
    Ok(pairs)
}

/// The sizes of the image and of its map, and whether the map holds vectors. `None` if one cannot be decoded, which is
/// reported when it is measured.
fn look(image: &File, map: &File, cx: &Context) -> Result<Option<([Size; 2], bool)>> {
    cx.cached_by_key(&("normal map", image.contents(), map.contents()), |work| {
        work.describe(format_args!("the test of the normal map {}", map.path()), [image, map]);
        let (image, map) = (Image::decode(&image.contents().bytes()?), Image::decode(&map.contents().bytes()?));
        Ok(image.ok().zip(map.ok()).map(|(image, map)| ([image.size(), map.size()], exact_pixels::has_normals(&map))))
    })
}

/// The normal maps of the page's sprites, as a lossless PNG. A sprite that has none is flat.
pub fn page(canvas: &Canvas, effort: Effort) -> Result<Contents> {
    let &Canvas { size, limits, drawn, cx, .. } = canvas;
    let look = |&(source, Paste { shape, slot, outline, .. }): &Drawn| {
        let map =
            source.normal_map.as_ref().map(|map| (map.contents().clone(), source.recipe, source.measured.is_fitted));
        (map, *shape, slot.rect, outline.clone())
    };
    cx.cached_by_key(&("normals", size, limits.padding, effort, Vec::from_iter(drawn.iter().map(look))), |work| {
        let maps = drawn.iter().filter_map(|(source, _)| source.normal_map.as_deref());
        work.describe(format_args!("the normal maps of page {} of `{}`", canvas.index + 1, canvas.atlas), maps);
        let sprites: Vec<_> = drawn.par_iter().map(|(source, _)| sprite(source, cx)).collect();
        let (sprites, mut page) = (sprites.into_iter().collect::<Result<Vec<_>>>()?, Collage::new(size, limits));
        for (sprite, (_, Paste { shape, slot, outline, .. })) in sprites.iter().zip(drawn) {
            match outline {
                Some(outline) => page.paste_within(outline, sprite, *shape, slot),
                None => page.paste(sprite, *shape, slot),
            }
        }
        let mut bytes = page.encode(&EncodeOptions::new(Encoding::Png, effort))?;
        normal_page::mark(&mut bytes);
        Ok(bytes.into())
    })
}

/// The whole normal map of a source, scaled as its image is.
fn sprite(source: &MeasuredImage, cx: &Context) -> Result<Arc<Sprite>> {
    let size = source.measured.shape.source;
    let Some(map) = &source.normal_map else {
        let flat = Image::from_rgba(size, FLAT.repeat(size.area() as usize)).expect("an image has pixels");
        return Ok(Sprite::cut(&flat).into());
    };
    let (recipe, is_fitted) = (source.recipe, source.measured.is_fitted);
    let sprite = cx.kept(map.contents(), &(recipe, is_fitted), |bytes| {
        let mut image = Image::decode(bytes)?;
        if recipe.factor != 1.0 {
            let beyond = recipe.stretch.unwrap_or(if is_fitted { EdgeMode::Edge } else { EdgeMode::Nothing });
            image = renormalized(&image.resized(recipe.factor, recipe.resample, beyond)?, image.is_opaque());
        }
        Ok((Sprite::cut(&image), image.rgba().len()))
    });
    sprite.map_err(|error| error.file(map.path()))
}

/// The mean of several vectors is shorter than 1, and a size that was rounded up leaves a translucent edge.
fn renormalized(image: &Image, was_opaque: bool) -> Image {
    let pixel = |&[r, g, b, alpha]: &[u8; 4]| {
        let vector = [r, g, b].map(|sample| f32::from(sample) / 127.5 - 1.0);
        let length = vector.iter().map(|part| part * part).sum::<f32>().sqrt();
        let unit = vector.map(|part| ((part / length + 1.0) * 127.5).round() as u8);
        let [r, g, b] = if alpha == 0 || length < 0.05 { [FLAT[0], FLAT[1], FLAT[2]] } else { unit };
        [r, g, b, if was_opaque { 255 } else { alpha }]
    };
    Image::from_rgba(image.size(), image.rgba().as_chunks().0.iter().flat_map(pixel).collect())
        .expect("the size is the same")
}
