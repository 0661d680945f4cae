//! Irregular pictures, and a look at meshes that shares no code with what made them.

use std::collections::BTreeMap;

use aigrette::texture::{Image, Size};
use serde_json::Value;

use crate::project::{Project, tree};

pub type Pictures = BTreeMap<String, Image>;

pub fn painted(w: u32, h: u32, pixel: impl Fn(i32, i32) -> [u8; 4]) -> Image {
    let rgba = (0..h as i32).flat_map(|y| (0..w as i32).map(move |x| (x, y))).flat_map(|(x, y)| pixel(x, y));
    Image::from_rgba(Size { w, h }, rgba.collect()).unwrap()
}

/// Visible noise wherever `is_in` holds. Another seed gives other pixels.
pub fn shaped(w: u32, h: u32, seed: u32, is_in: impl Fn(i32, i32) -> bool) -> Image {
    let noise = |x: i32, y: i32| (x as u32 ^ (y as u32) << 10 ^ seed << 20).wrapping_mul(2_654_435_761).rotate_left(12);
    painted(w, h, |x, y| if is_in(x, y) { (noise(x, y) | 1 << 24).to_le_bytes() } else { [0; 4] })
}

/// A painted disc with a soft edge, and with grain that is the same in all channels. WebP stores that better than PNG does.
pub fn grainy(side: u32, seed: u32) -> Image {
    let (middle, seed) = (side as f32 / 2.0, seed as i32);
    painted(side, side, |x, y| {
        let grain = (crc32fast::hash(format!("{},{},{seed}", x * x + y, y * y * y).as_bytes()) % 13) as i32;
        let alpha = ((middle - (x as f32 + 0.5 - middle).hypot(y as f32 + 0.5 - middle)) * 47.0) as u8;
        let [r, g, b] = [x % 100 * 2 + 20, y % 100 * 2 + 20, seed * 37 % 200].map(|smooth| (smooth + grain) as u8);
        if alpha == 0 { [0; 4] } else { [r, g, b, alpha] }
    })
}

/// Opaque noise in this many colours. Images of one `palette` share their colours.
pub fn speckled(side: u32, colors: u32, palette: u32, seed: u32) -> Image {
    painted(side, side, |x, y| {
        let index = crc32fast::hash(format!("{},{},{seed}", x * x + y, y * y * y).as_bytes()) % colors;
        (crc32fast::hash(format!("{index},{palette}").as_bytes()) | 255 << 24).to_le_bytes()
    })
}

pub fn pixel(image: &Image, x: i32, y: i32) -> [u8; 4] {
    let Size { w, h } = image.size();
    let at = y.clamp(0, h as i32 - 1) as usize * w as usize + x.clamp(0, w as i32 - 1) as usize;
    image.rgba().as_chunks().0[at]
}

/// With no colour under alpha 0.
pub fn visible(image: &Image) -> Image {
    painted(image.size().w, image.size().h, |x, y| Some(pixel(image, x, y)).filter(|p| p[3] > 0).unwrap_or_default())
}

pub fn folder(pictures: &Pictures) -> Project {
    pictures.iter().fold(Project::empty(), |project, (name, image)| project.png(&format!("art/{name}"), image))
}

pub fn pictures_in(project: &Project, folder: &str) -> Pictures {
    tree(&project.path(folder)).into_iter().map(|(name, png)| (name, visible(&Image::decode(&png).unwrap()))).collect()
}

/// A frame of a JSON hash, and its page.
pub struct Packed {
    pub fields: Value,
    pub page_name: String,
    pub page: Image,
}

/// The frames of all JSON hashes in a folder.
pub fn frames_in(project: &Project, folder: &str) -> BTreeMap<String, Packed> {
    let (files, mut frames) = (tree(&project.path(folder)), BTreeMap::new());
    for (_, text) in files.iter().filter(|(name, _)| name.ends_with(".json")) {
        let hash: Value = serde_json::from_slice(text).unwrap();
        let page_name = hash["meta"]["image"].as_str().unwrap();
        let page = Image::decode(&files[page_name]).unwrap();
        for (name, fields) in hash["frames"].as_object().unwrap() {
            let packed = Packed { fields: fields.clone(), page_name: page_name.to_owned(), page: page.clone() };
            assert!(frames.insert(name.clone(), packed).is_none());
        }
    }
    frames
}

impl Packed {
    pub fn vertices(&self) -> usize {
        self.fields["vertices"].as_array().map_or(0, Vec::len)
    }

    /// Calls `visit` for a point near each corner of each pixel, with each point of the page that is shown there.
    /// No edge between corners of small pictures passes through them.
    fn samples(&self, mut visit: impl FnMut([f64; 2], [f64; 2])) {
        let list = |key: &str| serde_json::from_value::<Vec<Vec<f64>>>(self.fields[key].clone()).unwrap();
        let (vertices, uvs) = (list("vertices"), list("verticesUV"));
        for triangle in list("triangles") {
            let [a, b, c] = [0, 1, 2].map(|corner| &vertices[triangle[corner] as usize]);
            let side = |p: &[f64], q: &[f64], r: &[f64]| (q[0] - p[0]) * (r[1] - p[1]) - (q[1] - p[1]) * (r[0] - p[0]);
            assert!(side(a, b, c) > 0.0, "a triangle is flat, or not clockwise");
            let range =
                |axis: usize| a[axis].min(b[axis]).min(c[axis]) as i32..a[axis].max(b[axis]).max(c[axis]) as i32;
            for (x, y) in range(0).flat_map(|x| range(1).map(move |y| (f64::from(x), f64::from(y)))) {
                for point in [[0.011_3, 0.023_7], [0.980_1, 0.013_9], [0.017_3, 0.971_3], [0.976_9, 0.989_1]] {
                    let point = [x + point[0], y + point[1]];
                    let weights = [side(b, c, &point), side(c, a, &point), side(a, b, &point)];
                    let uv = |axis: usize| (0..3).map(|at| weights[at] * uvs[triangle[at] as usize][axis]).sum::<f64>();
                    if weights.iter().all(|&weight| weight > 0.0) {
                        visit(point, [uv(0), uv(1)].map(|sum| sum / side(a, b, c)));
                    }
                }
            }
        }
    }

    /// Each visible pixel is covered up to its corners, and only once. `is_filtered` asks too that a linear filter reads
    /// the same as in the source, wherever the mesh lies.
    #[track_caller]
    pub fn assert_shows(&self, source: &Image, is_filtered: bool) {
        let read = |image: &Image, [x, y]: [f64; 2]| {
            let shifts: &[f64] = if is_filtered { &[-0.5, 0.5] } else { &[0.0] };
            let points = shifts.iter().flat_map(|dx| shifts.iter().map(move |dy| ((x + dx).floor(), (y + dy).floor())));
            let texels = points.map(|(x, y)| Some(pixel(image, x as i32, y as i32)).filter(|texel| texel[3] > 0));
            let mut texels = Vec::from_iter(texels);
            texels.sort_unstable();
            texels
        };
        let mut counts = BTreeMap::<[i32; 2], u32>::new();
        self.samples(|point, uv| {
            assert_eq!(read(&self.page, uv), read(source, point), "at {point:?} of {}", self.fields);
            *counts.entry(point.map(|at| (at * 2.0) as i32)).or_default() += 1;
        });
        assert!(counts.values().all(|&count| count == 1), "triangles overlap in {}", self.fields);
        let Size { w, h } = source.size();
        for [x, y] in (0..2 * w as i32).flat_map(|x| (0..2 * h as i32).map(move |y| [x, y])) {
            assert!(pixel(source, x / 2, y / 2)[3] == 0 || counts.contains_key(&[x, y]), "{x},{y} of {}", self.fields);
        }
    }

    /// The pixels that the mesh covers.
    pub fn area(&self) -> usize {
        let mut count = 0;
        self.samples(|_, _| count += 1);
        count / 4
    }
}

/// The area of the PNG files in a folder.
pub fn page_area(project: &Project, folder: &str) -> u64 {
    let pages = tree(&project.path(folder)).into_iter().filter(|(name, _)| name.ends_with(".png"));
    pages.map(|(_, png)| Image::decode(&png).unwrap().size().area()).sum()
}
