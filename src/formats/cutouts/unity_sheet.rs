//! The tpsheet. It keeps no size from before trimming, so a sprite comes back trimmed.

use super::super::tpsheet::{ESCAPES, FORMAT};
use super::fields::{size, spelt};
use super::{Cut, Cutout, Cutouts, PageClues, broken, quad, triangles};
use crate::Result;
use crate::texture::{Corner, Cutting, Size};

/// `None` when the text is no such sheet.
pub(super) fn read(text: &str) -> Option<Cutouts> {
    let lines = || text.lines().map(str::trim).filter(|line| !line.is_empty());
    let (head, sprites): (Vec<&str>, Vec<&str>) = lines().partition(|line| line.starts_with(['#', ':']));
    let header = |key: &str| head.iter().find_map(|line| line.strip_prefix(key)).map(str::trim);
    // The oldest name their page in a comment alone.
    let file = header(":texture=").or_else(|| Some(header("# Sprite sheet:")?.rsplit_once(" (")?.0));
    let format = header(":format=").and_then(|format| format.parse::<u32>().ok());
    if file.is_none() && format.is_none() {
        return None;
    }
    let mut all = Cutouts::default();
    let stated = header(":size=").and_then(|text| size(spelt(&text.replace('x', " "))?.try_into().ok()?));
    let is_premultiplied = header(":alphahandling=") == Some("PremultiplyAlpha");
    let page =
        all.page(PageClues { file: file.map(str::to_owned), size: stated, is_premultiplied, ..PageClues::default() });
    for line in sprites {
        let (name, fields) = line.split_once(';').unwrap_or((line, ""));
        let name = ESCAPES.iter().rev().fold(name.to_owned(), |name, (plain, escaped)| name.replace(escaped, plain));
        let cut = cutting(fields, format >= Some(FORMAT)).map(|cutting| {
            let upright = move |page: Size| {
                let mut cutting = cutting.clone();
                cutting.triangles.as_flattened_mut().iter_mut().for_each(|corner| corner.uv[1] += f64::from(page.h));
                Ok(cutting)
            };
            (page, Box::new(upright) as Cut)
        });
        all.frames.push(Cutout { name, cut });
    }
    Some(all)
}

/// Its UVs count from the bottom of the page, and so are negative.
fn cutting(fields: &str, has_borders: bool) -> Result<Cutting> {
    let (numbers, lacking) = (spelt(fields).unwrap_or_default(), || broken("its line lacks numbers"));
    let (&[x, y, w, h], rest) = numbers.split_first_chunk().ok_or_else(lacking)?;
    let Some((&count @ 1.0.., rest)) = rest.get(if has_borders { 6 } else { 2 }..).and_then(<[f64]>::split_first)
    else {
        return Ok(Cutting { size: [w, h], triangles: quad([0.0; 2], [w, h], [x, -y - h], 0).into() });
    };
    let (points, rest) = rest.split_at_checked(count as usize * 2).ok_or_else(lacking)?;
    let indices = rest.split_first().and_then(|(&count, rest)| rest.get(..count as usize * 3)).ok_or_else(lacking)?;
    let corner = |&[across, up]: &[f64; 2]| Corner { at: [across, h - up], uv: [x + across, -y - up] };
    Ok(Cutting {
        size: [w, h],
        triangles: triangles(&Vec::from_iter(points.as_chunks().0.iter().map(corner)), indices)?,
    })
}
