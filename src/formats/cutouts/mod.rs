//! Any atlas descriptor that `unpack` knows, told by its content, as a way to cut each frame from its page.

mod cocos;
mod egret;
mod fields;
mod json_atlas;
mod ours;
mod spine;
mod tk2d;
mod unity_sheet;
mod utage;

use serde_json::Value;

use super::pct;
use crate::files::text;
use crate::texture::{Corner, Cutting, Size};
use crate::{Diagnostic, Result};

/// The most bytes that a descriptor may have.
pub const LARGEST: u64 = 64 << 20;

/// What a descriptor says.
#[derive(Default)]
pub struct Cutouts {
    pub pages: Vec<PageClues>,
    pub frames: Vec<Cutout>,
    /// Other descriptors of the same atlas.
    pub linked: Vec<String>,
}

/// How to find a page, and what it is like.
#[derive(Clone, Default, PartialEq)]
pub struct PageClues {
    /// Its path from the descriptor.
    pub file: Option<String>,
    /// In a Unity export, its PathID is one of these.
    pub path_ids: Vec<i64>,
    pub size: Option<Size>,
    pub is_premultiplied: bool,
}

/// It takes the size of the page, by which some formats count.
pub type Cut = Box<dyn Fn(Size) -> Result<Cutting> + Send + Sync>;

pub struct Cutout {
    pub name: String,
    /// The index of its page and how to cut it, or what is wrong with this frame alone.
    pub cut: Result<(usize, Cut)>,
}

impl Cutouts {
    fn push(&mut self, name: impl Into<String>, page: usize, cutting: Result<Cutting>) {
        let cut = cutting.map(|cutting| (page, Box::new(move |_| Ok(cutting.clone())) as Cut));
        self.frames.push(Cutout { name: name.into(), cut });
    }

    /// The index of this page, which is added if it is new.
    fn page(&mut self, clues: PageClues) -> usize {
        self.pages.iter().position(|page| *page == clues).unwrap_or_else(|| {
            self.pages.push(clues);
            self.pages.len() - 1
        })
    }
}

/// Whether a file that starts so can be a descriptor.
pub fn may_start(start: &[u8]) -> bool {
    start.starts_with(b"bplist") || text::may_start(start)
}

/// `None` for a file that is no descriptor, and an error for one that was meant to be.
pub fn read(bytes: &[u8]) -> Result<Option<Cutouts>> {
    if bytes.starts_with(b"bplist") {
        return cocos::read(bytes);
    }
    let has = |mark: &str| bytes.windows(mark.len()).any(|window| window == mark.as_bytes());
    let is_meant = || ["\"frames\"", "\"spriteDefinitions\"", "\"textureDataList\"", ">frames<"].into_iter().any(has);
    let text = match text::decode(bytes) {
        Ok(text) => text,
        Err(error) => {
            let is_one = is_meant() || matches!(read(String::from_utf8_lossy(bytes).as_bytes()), Ok(Some(_)));
            return if is_one { Err(error) } else { Ok(None) };
        }
    };
    match text.trim_start().as_bytes().first() {
        Some(b'{') => match serde_json::from_str::<Value>(&text) {
            Ok(top) => of_json(&top),
            Err(error) if is_meant() => Err(broken(error)),
            Err(_) => Ok(None),
        },
        Some(b'<') if text.contains("<plist") && text.contains(">frames<") => cocos::read(text.trim_start().as_bytes()),
        _ if pct::is_atlas(text.as_bytes()) => Ok(Some(ours::cutouts(pct::read(&text)?.pages))),
        _ => Ok(unity_sheet::read(&text).or_else(|| spine::read(&text))),
    }
}

fn of_json(top: &Value) -> Result<Option<Cutouts>> {
    Ok(Some(match () {
        () if !top["spriteDefinitions"].is_null() => tk2d::read(top)?,
        () if !top["textureDataList"].is_null() => utage::read(top)?,
        () if top["file"].is_string() && top["frames"].is_object() => egret::read(top),
        () => return Ok(json_atlas::read(top)),
    }))
}

fn broken(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("the descriptor is broken: {cause}")).help("export it again")
}

/// The triangles of a box of this size in a picture. On the page it starts at `from`, after so many quarter turns
/// clockwise.
fn quad(at: [f64; 2], [w, h]: [f64; 2], from: [f64; 2], turns: u32) -> [[Corner; 3]; 2] {
    let [a, b, c, d] = [[0.0, 0.0], [w, 0.0], [w, h], [0.0, h]].map(|[x, y]| {
        let [u, v] = [[x, y], [h - y, x], [w - x, h - y], [y, w - x]][turns as usize % 4];
        Corner { at: [at[0] + x, at[1] + y], uv: [from[0] + u, from[1] + v] }
    });
    [[a, b, c], [a, c, d]]
}

/// The triangles between corners, by three indices for each.
fn triangles(corners: &[Corner], indices: &[f64]) -> Result<Vec<[Corner; 3]>> {
    let corner = |index: f64| corners.get(index as usize).filter(|_| index >= 0.0 && index.fract() == 0.0).copied();
    let (whole, rest) = indices.as_chunks::<3>();
    let all: Option<Vec<_>> = whole.iter().map(|&[a, b, c]| Some([corner(a)?, corner(b)?, corner(c)?])).collect();
    all.filter(|_| rest.is_empty()).ok_or_else(|| broken("a triangle has a vertex that the mesh lacks"))
}

/// Pairs up the numbers of a mesh's points in its picture and on its page.
fn corners(points: &[f64], uvs: &[f64]) -> Result<Vec<Corner>> {
    if points.len() != uvs.len() || !points.len().is_multiple_of(2) {
        return Err(broken("the vertices and the UVs of a mesh differ in number"));
    }
    Ok(points.as_chunks().0.iter().zip(uvs.as_chunks().0).map(|(&at, &uv)| Corner { at, uv }).collect())
}
