//! The pages of every atlas in a release, ours or the project's own, as their descriptors have them.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::Value;

use super::outline::{self, Triangle};
use crate::formats::atlas::read::read;
use crate::formats::atlas::regions::Cut;
use crate::formats::url;
use crate::pipeline::Snapshot;
use crate::texture::{Effort, Header, Image, Rect, checked_size};
use crate::{Contents, Diagnostic, File, ProjectPath, Result};

#[derive(Serialize)]
pub struct ReportPage {
    path: ProjectPath,
    width: u32,
    height: u32,
    size: usize,
    /// The bytes that the page takes on the GPU.
    gpu: u64,
    /// The pixels that some frame shows.
    covered: u64,
    /// The file, as a `data:` URL.
    image: String,
    frames: Vec<ReportFrame>,
    /// For a lossy page: the `rect`, the `psnr`, the `source` and the `name` of the sprite that lost most.
    worst: Option<Value>,
}

#[derive(Serialize)]
struct ReportFrame {
    name: String,
    /// Its whole size, before any trimming.
    size: [f64; 2],
    /// Its edges on the page, as the `d` of an SVG path.
    outline: String,
}

pub fn pages(release: &Snapshot) -> Result<Vec<ReportPage>> {
    let images = release
        .files
        .iter()
        .filter(|file| file.path().has_extension(Image::EXTENSIONS) || file.path().has_extension(&["avif", "ktx"]));
    let descriptors: BTreeSet<_> = images.flat_map(|image| release.graph.descriptors_of(image.path())).collect();
    let mut pages = BTreeMap::<&ProjectPath, Vec<(String, Cut)>>::new();
    for descriptor in descriptors.into_iter().filter_map(|path| release.file(path)) {
        // A font or a map is no atlas, and `check` tells of a broken one.
        let Ok(Some(atlas)) = read(&descriptor.contents().bytes()?) else { continue };
        let named = |written: &str| {
            let name = url::decode(url::split(written).0);
            let mut images = release.graph.from(descriptor.path()).map(|reference| reference.to());
            images.find(|image| [name.rsplit('/').next(), written.rsplit('/').next()].contains(&Some(image.name())))
        };
        let images: Vec<_> = atlas.pages.iter().map(|page| named(page.file.as_deref()?)).collect();
        for frame in atlas.frames {
            if let Some((image, cut)) = frame.cut.ok().and_then(|(page, cut)| Some((images[page]?, cut))) {
                pages.entry(image).or_default().push((frame.name, cut));
            }
        }
    }
    let pages = pages.into_par_iter().filter_map(|(path, frames)| page(release.file(path)?, frames).transpose());
    pages.collect::<Vec<_>>().into_iter().collect()
}

/// `None` if it is no image that we can read.
fn page(file: &File, frames: Vec<(String, Cut)>) -> Result<Option<ReportPage>> {
    let bytes = file.contents().bytes()?;
    let Some(size) = Header::size_of(&bytes).filter(|size| checked_size(size.w, size.h).is_ok()) else {
        return Ok(None);
    };
    // A browser cannot show a GPU texture as an image.
    let (kind, shown) = if file.path().has_extension(&["ktx"]) {
        let Ok(image) = Image::decode(&bytes) else { return Ok(None) };
        ("image/png", image.encode_png(Effort::Fast)?.into())
    } else {
        (mime_guess::from_path(file.path().name()).first_raw().unwrap_or("image/png"), Cow::Borrowed(&*bytes))
    };
    let read_worst = |contents: &Contents| Ok::<Value, Diagnostic>(serde_json::from_slice(&contents.bytes()?)?);
    let mut worst = file.worst_sprite.as_ref().map(read_worst).transpose()?;
    let rect: Option<Rect> = worst.as_ref().and_then(|worst| serde_json::from_value(worst["rect"].clone()).ok());
    let mut all = Vec::new();
    let frames = frames.into_iter().filter_map(|(name, cut)| {
        let geometry = cut(size).ok()?;
        let triangles: Vec<Triangle> =
            geometry.triangles.iter().map(|corners| corners.map(|corner| corner.uv)).collect();
        all.extend(&triangles);
        let is_in = |rect: Rect, [x, y]: [f64; 2]| {
            (rect.x..=rect.right()).contains(&(x as u32)) && (rect.y..=rect.bottom()).contains(&(y as u32))
        };
        if let Some((worst, rect)) = worst.as_mut().zip(rect)
            && triangles.iter().any(|corners| corners.iter().all(|&corner| is_in(rect, corner)))
        {
            worst["name"] = name.as_str().into();
        }
        Some(ReportFrame { name, size: geometry.size, outline: outline::path(&triangles) })
    });
    let frames = frames.collect();
    Ok(Some(ReportPage {
        path: file.path().clone(),
        width: size.w,
        height: size.h,
        size: bytes.len(),
        gpu: Header::gpu_bytes(&bytes).unwrap_or_default(),
        covered: outline::covered(&all, size),
        image: format!("data:{kind};base64,{}", base64::engine::general_purpose::STANDARD.encode(shown)),
        frames,
        worst,
    }))
}
