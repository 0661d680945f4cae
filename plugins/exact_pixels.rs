//! Finds the images whose exact values matter. In a normal map, a premultiplied page or an image with a colour key, an
//! error of one step is a visible fault, so no command encodes them lossily. Each function gives the reason.

use aigrette::catalog::Catalog;
use aigrette::refs::{References, Use, Uses};
use aigrette::texture::{Image, Resampling};
use aigrette::{Context, File, ProjectPath, Result};
use foldhash::HashMap;

/// The reason for each loose image of the chain that is known to need its exact pixels before it is decoded.
pub fn loose_images(catalog: &Catalog, cx: &Context) -> Result<HashMap<ProjectPath, String>> {
    let (uses, references, mut names) = (cx.uses()?, &catalog.references, HashMap::<_, Vec<&str>>::default());
    for asset in catalog.assets() {
        asset.files().for_each(|file| names.entry(file).or_default().extend(asset.keys.iter().map(String::as_str)));
    }
    let reason = |file: &File| {
        let names = names.get(file.path()).into_iter().flatten().copied().chain([file.origin().stem()]);
        Some((file.path().clone(), in_use(file, names, references, &uses).or_else(|| in_name(file.origin()))?))
    };
    Ok(cx.files().filter(|file| file.path().has_extension(Image::EXTENSIONS)).filter_map(reason).collect())
}

/// By a file that refers to the image, or by code that uses one of its resource `names`.
pub fn in_use<'a>(
    file: &File,
    names: impl IntoIterator<Item = &'a str>,
    references: &References,
    uses: &Uses,
) -> Option<String> {
    let stated = references.needs_exact_pixels(file.path()).map(|from| format!("{from} relies on its exact pixels"));
    let reader = || names.into_iter().find_map(|name| uses.user_of_image(name, Use::ReadsPixels));
    stated.or_else(|| reader().map(|script| format!("{script} reads its pixels")))
}

/// By the usual names of textures that hold data, such as `wall_n.png` and `sepia-lut.png`. A bare `normal` is no sign,
/// because buttons have such a state.
pub fn in_name(path: &ProjectPath) -> Option<String> {
    const WORDS: [&str; 7] = ["nrm", "normals", "normalmap", "lut", "displacement", "msdf", "sdf"];
    let (stem, is_known) = (path.stem(), |word: &str| WORDS.iter().any(|known| word.eq_ignore_ascii_case(known)));
    let is_data =
        matches!(stem.as_bytes(), [.., b'_', b'n' | b'N']) || stem.split(|c: char| !c.is_alphanumeric()).any(is_known);
    is_data.then(|| "its name says that it holds data, such as a normal map".to_owned())
}

/// By the pixels themselves.
pub fn in_pixels(image: &Image) -> Option<&'static str> {
    if has_color_key(image) {
        Some("it has a magenta colour key")
    } else if is_premultiplied(image) {
        Some("its colours are premultiplied")
    } else {
        is_normal_map(image).then_some("it is a normal map")
    }
}

/// How to scale the image. Smoothing would mix a colour key into the picture's edge.
pub fn resampling(image: &Image, wanted: Resampling) -> Resampling {
    if has_color_key(image) { Resampling::Nearest } else { wanted }
}

fn pixels(image: &Image) -> &[[u8; 4]] {
    image.rgba().as_chunks().0
}

/// Whether an opaque image has pure magenta in a corner, and other colours too.
fn has_color_key(image: &Image) -> bool {
    const KEY: [u8; 4] = [255, 0, 255, 255];
    let (all, width) = (pixels(image), image.size().w as usize);
    let is_in_corner = [0, width - 1, all.len() - width, all.len() - 1].into_iter().any(|at| all[at] == KEY);
    is_in_corner && image.is_opaque() && all.iter().any(|&pixel| pixel != KEY)
}

/// Whether no translucent pixel is brighter than its alpha, though many faint ones come near. With straight alpha only a
/// black edge or shadow stays below its alpha, and then far below.
fn is_premultiplied(image: &Image) -> bool {
    let mut near = 0;
    for &[r, g, b, alpha] in pixels(image).iter().filter(|pixel| (1..255).contains(&pixel[3])) {
        let brightest = r.max(g).max(b);
        if brightest > alpha + 1 {
            return false;
        }
        near += usize::from(alpha < 128 && brightest > alpha / 2 + 2);
    }
    near >= 8
}

/// Whether most visible pixels are roughly vectors of length 1 that face the viewer. That is enough for a file that is also named
/// as a normal map.
pub fn has_normals(image: &Image) -> bool {
    let visible = pixels(image).iter().filter(|pixel| pixel[3] > 0);
    let units = visible.clone().filter(|pixel| pixel[2] >= 127 && (0.75..1.25).contains(&squared_length(pixel)));
    units.count() * 10 > visible.count() * 8
}

fn squared_length(pixel: &[u8; 4]) -> f32 {
    pixel[..3].iter().map(|&sample| (f32::from(sample) / 127.5 - 1.0).powi(2)).sum()
}

/// Whether nearly all visible pixels are vectors of length 1 that face the viewer, and not all the same one.
fn is_normal_map(image: &Image) -> bool {
    let samples = pixels(image).iter().step_by((pixels(image).len() / 1024) | 1).filter(|pixel| pixel[3] == 255);
    let is_unit = |pixel: &&[u8; 4]| pixel[2] >= 128 && (0.92..1.08).contains(&squared_length(pixel));
    let (all, mut units) = (samples.clone().count(), samples.filter(is_unit).map(|pixel| [pixel[0], pixel[1]]));
    let leans_both_ways =
        |axis: usize| units.clone().any(|at| at[axis] < 120) && units.clone().any(|at| at[axis] > 136);
    leans_both_ways(0) && leans_both_ways(1) && units.nth(all * 19 / 20).is_some()
}
