//! The sheet that Unity's TexturePacker Importer reads: one page, and a line for each sprite. Its y points up. It has no
//! sizes before trimming, so a pivot is given from the trimmed box.

use std::fmt::Write;

use super::{Frame, Page, Pivot};
use crate::texture::{Rect, Shape};
use crate::{Diagnostic, Result};

/// The first version in which sprites have borders.
pub(super) const FORMAT: u32 = 40300;

/// The characters that a name cannot hold, and what stands for each.
pub(super) const ESCAPES: [(&str, &str); 4] = [("%", "%25"), ("#", "%23"), (":", "%3A"), (";", "%3B")];

/// An error that names the frame, if a sheet cannot hold its name.
pub fn check_name(name: &str) -> Result<()> {
    let error = || Diagnostic::error(format!("a tpsheet cannot have a sprite named {name:?}")).help("rename the image");
    if name.is_empty() || name.trim() != name || name.contains(['\n', '\r']) { Err(error()) } else { Ok(()) }
}

/// Writes the sheet of one page. A frame that has no pivot turns around the middle of its source.
pub fn write(page: &Page) -> Result<String> {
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
    let part = |pixels: f64, whole: u32| (pixels / f64::from(whole) * 1e6).round() / 1e6 + 0.0;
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
