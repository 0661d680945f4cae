//! The sheet that Unity's TexturePacker Importer reads: one page, and a line for each sprite. Its y points up. It has no
//! sizes before trimming, so a pivot is given from the trimmed box.

use std::fmt::Write;

use super::atlas::fields::{rounded, size, spelt};
use super::atlas::regions::{Cut, PageHint, Regions, broken, quad, triangles};
use super::atlas::{Atlas, AtlasFormat, Capabilities, Loader};
use super::{Frame, Page, Pivot};
use crate::texture::{Corner, FrameGeometry, Rect, Shape, Size};
use crate::{Diagnostic, Result};

/// The first version in which sprites have borders.
const FORMAT: u32 = 40300;

/// The characters that a name cannot hold, and what stands for each.
const ESCAPES: [(&str, &str); 4] = [("%", "%25"), ("#", "%23"), (":", "%3A"), (";", "%3B")];

/// The format `tpsheet`.
pub(super) struct Tpsheet;

impl AtlasFormat for Tpsheet {
    fn extension(&self) -> &str {
        "tpsheet"
    }

    fn write(&self, atlas: &Atlas) -> Result<String> {
        write(&atlas.pages[0])
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { outlines: true, pivots: true, nine_slices: true, ..Default::default() }
    }

    fn check_name(&self, frame: &str) -> Result<()> {
        check_name(frame)
    }

    fn loader(&self) -> Loader {
        Loader {
            description: "The sheets of Unity's TexturePacker Importer: a descriptor for each page.",
            engine: "Unity",
            resource_type: "tpsheet",
            ..Loader::PLAIN
        }
    }
}

/// An error that names the frame, if a sheet cannot hold its name.
fn check_name(name: &str) -> Result<()> {
    let error = || Diagnostic::error(format!("a tpsheet cannot have a sprite named {name:?}")).help("rename the image");
    if name.is_empty() || name.trim() != name || name.contains(['\n', '\r']) { Err(error()) } else { Ok(()) }
}

/// Writes the sheet of one page. A frame that has no pivot turns around the middle of its source.
fn write(page: &Page) -> Result<String> {
    let has_borders = page.frames.iter().any(|frame| frame.nine_slice.is_some());
    let (file, borders) = (&page.file, if has_borders { "enabled" } else { "disabled" });
    let mut text = format!(":format={FORMAT}\n:texture={file}\n:size={}x{}\n", page.size.w, page.size.h);
    writeln!(text, ":pivotpoints=enabled\n:borders={borders}\n")?;
    let mut in_unity = foldhash::HashMap::default();
    for frame in &page.frames {
        if let Some(other) = in_unity.insert(frame.name.replace('/', "-"), &frame.name) {
            let cause = format!("Unity reads `/` as `-`, so {other:?} and {:?} would have one name", frame.name);
            return Err(Diagnostic::error(cause).help("rename one of the images"));
        }
        text += &(line(frame, page.size.h)? + "\n");
    }
    Ok(text)
}

fn line(frame: &Frame, page_height: u32) -> Result<String> {
    check_name(&frame.name)?;
    frame.check_upright("a tpsheet")?;
    let (Shape { source, kept }, rect @ Rect { x, w, h, .. }) = (frame.shape, frame.rect());
    let name = ESCAPES.iter().fold(frame.name.clone(), |name, (plain, escaped)| name.replace(plain, escaped));
    let pivot = frame.pivot.unwrap_or(Pivot { x: 0.5, y: 0.5 });
    let part = |pixels: f64, whole: u32| rounded(pixels / f64::from(whole));
    let across = part(pivot.x * f64::from(source.w) - f64::from(kept.x), w);
    let up = part(f64::from(kept.bottom()) - pivot.y * f64::from(source.h), h);
    let centre = frame.nine_slice.and_then(|centre| centre.overlap(kept)).unwrap_or(kept);
    let (left, right, top, bottom) =
        (centre.x - kept.x, kept.right() - centre.right(), centre.y - kept.y, kept.bottom() - centre.bottom());
    let y = page_height.saturating_sub(rect.bottom());
    let mut line = format!("{name};{x};{y};{w};{h}; {across};{up}; {left};{right};{top};{bottom}");
    let Some(mesh) = &frame.mesh else { return Ok(line) };
    write!(line, "; {}", mesh.vertices.len())?;
    for (&[x, y], &[u, v]) in mesh.vertices.iter().zip(&mesh.uvs) {
        if [x + rect.x, y + rect.y] != [u + kept.x, v + kept.y] {
            let cause = format!("a tpsheet cannot hold the mesh of {:?}, which is mirrored or diced", frame.name);
            return Err(Diagnostic::error(cause).help("write a JSON hash or a multiatlas"));
        }
        write!(line, ";{};{}", u - rect.x, rect.bottom() - v)?;
    }
    // Both ways of counting y show the triangle clockwise, as Unity wants it.
    write!(line, "; {}", mesh.triangles.len())?;
    mesh.triangles.iter().try_for_each(|[a, b, c]| write!(line, ";{a};{b};{c}"))?;
    Ok(line)
}

/// A sprite comes back trimmed, because the sheet does not have its full size.
pub(super) fn regions(text: &str) -> Regions {
    let lines = || text.lines().map(str::trim).filter(|line| !line.is_empty());
    let (head, sprites): (Vec<&str>, Vec<&str>) = lines().partition(|line| line.starts_with(['#', ':']));
    let header = |key: &str| head.iter().find_map(|line| line.strip_prefix(key)).map(str::trim);
    // The oldest name their page in a comment alone.
    let file = header(":texture=").or_else(|| Some(header("# Sprite sheet:")?.rsplit_once(" (")?.0));
    let format = header(":format=").and_then(|format| format.parse::<u32>().ok());

    let mut all = Regions::default();
    let stated = header(":size=").and_then(|text| size(spelt(&text.replace('x', " "))?.try_into().ok()?));
    let is_premultiplied = header(":alphahandling=") == Some("PremultiplyAlpha");
    let page =
        all.page(PageHint { file: file.map(str::to_owned), size: stated, is_premultiplied, ..PageHint::default() });
    for line in sprites {
        let (name, fields) = line.split_once(';').unwrap_or((line, ""));
        let name = ESCAPES.iter().rev().fold(name.to_owned(), |name, (plain, escaped)| name.replace(escaped, plain));
        let cut = geometry(fields, format >= Some(FORMAT)).map(|geometry| {
            let upright = move |page: Size| {
                let mut geometry = geometry.clone();
                geometry.triangles.as_flattened_mut().iter_mut().for_each(|corner| corner.uv[1] += f64::from(page.h));
                Ok(geometry)
            };
            (page, Box::new(upright) as Cut)
        });
        let pivot = spelt(fields).and_then(|numbers| Some(Pivot { x: *numbers.get(4)?, y: 1.0 - numbers.get(5)? }));
        all.push_cut(name, cut).pivot = pivot;
    }
    all
}

/// Its UVs count from the bottom of the page, and so are negative.
fn geometry(fields: &str, has_borders: bool) -> Result<FrameGeometry> {
    let (numbers, lacking) = (spelt(fields).unwrap_or_default(), || broken("its line lacks numbers"));
    let (&[x, y, w, h], rest) = numbers.split_first_chunk().ok_or_else(lacking)?;
    let Some((&count @ 1.0.., rest)) = rest.get(if has_borders { 6 } else { 2 }..).and_then(<[f64]>::split_first)
    else {
        return Ok(FrameGeometry { size: [w, h], triangles: quad([0.0; 2], [w, h], [x, -y - h], 0).into() });
    };
    let (points, rest) = rest.split_at_checked(count as usize * 2).ok_or_else(lacking)?;
    let indices = rest.split_first().and_then(|(&count, rest)| rest.get(..count as usize * 3)).ok_or_else(lacking)?;
    let corner = |&[across, up]: &[f64; 2]| Corner { at: [across, h - up], uv: [x + across, -y - up] };
    Ok(FrameGeometry {
        size: [w, h],
        triangles: triangles(&Vec::from_iter(points.as_chunks().0.iter().map(corner)), indices)?,
    })
}
