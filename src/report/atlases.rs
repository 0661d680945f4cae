//! The pages of every atlas in a release, ours or the project's own, as their descriptors have them.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use rayon::prelude::*;
use serde::Serialize;

use super::outline::{self, Triangle};
use crate::formats::atlas::read::read;
use crate::formats::atlas::regions::Cut;
use crate::formats::url;
use crate::pipeline::Snapshot;
use crate::texture::{Header, Image};
use crate::{File, ProjectPath, Result};

#[derive(Serialize)]
pub struct ReportPage {
    path: ProjectPath,
    width: u32,
    height: u32,
    size: usize,
    /// The pixels that some frame shows.
    covered: u64,
    /// The file, as a `data:` URL.
    image: String,
    frames: Vec<ReportFrame>,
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
    let images = release.files.iter().filter(|file| file.path().has_extension(Image::EXTENSIONS));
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
    let Some(size) = Header::read(&bytes).ok().flatten().filter(|one| one.check_size().is_ok()).map(|one| one.size)
    else {
        return Ok(None);
    };
    let mut all = Vec::new();
    let frames = frames.into_iter().filter_map(|(name, cut)| {
        let geometry = cut(size).ok()?;
        let triangles: Vec<Triangle> =
            geometry.triangles.iter().map(|corners| corners.map(|corner| corner.uv)).collect();
        all.extend(&triangles);
        Some(ReportFrame { name, size: geometry.size, outline: outline::path(&triangles) })
    });
    let frames = frames.collect();
    let kind = mime_guess::from_path(file.path().name()).first_raw().unwrap_or("image/png");
    Ok(Some(ReportPage {
        path: file.path().clone(),
        width: size.w,
        height: size.h,
        size: bytes.len(),
        covered: outline::covered(&all, size),
        image: format!("data:{kind};base64,{}", base64::engine::general_purpose::STANDARD.encode(&bytes)),
        frames,
    }))
}
