//! The sprite collections of 2D Toolkit. Positions are in the game's units, and only the UVs tell how large a pixel is.

use serde_json::Value;

use super::atlas::fields::{is_set, list, number, numbers, pair, path_id};
use super::atlas::regions::{Cut, PageHint, Regions, broken, corners, triangles};
use crate::Result;
use crate::texture::{Corner, FrameGeometry, Size};

/// UVs are set in by a sliver, and positions are rounded. What is this near to a whole pixel was one.
const SLIVER: f64 = 0.2;

pub(super) fn regions(top: &Value) -> Result<Regions> {
    let has_textures = list(&top["textures"]).iter().any(|texture| path_id(texture).is_some());
    let (textures, mut all) = (list(&top[if has_textures { "textures" } else { "pngTextures" }]), Regions::default());
    let page_of = |sprite: &Value| {
        // Older collections leave `materialId` at 0, and refer to the material itself.
        let referred = list(&top["materials"])
            .iter()
            .position(|one| path_id(one).is_some_and(|id| Some(id) == path_id(&sprite["material"])));
        let material = match referred.filter(|_| !is_set(&top["materialIdsValid"])) {
            _ if !is_set(&top["allowMultipleAtlases"]) => 0,
            Some(index) => index,
            None => number(sprite, "materialId")? as usize,
        };
        let png = list(&top["materialPngTextureId"]).get(material).and_then(Value::as_u64).filter(|_| !has_textures);
        let id = textures.get(png.map_or(material, |index| index as usize)).and_then(path_id);
        let path_ids = vec![id.ok_or_else(|| broken("the collection lists no page for it"))?];
        Ok(PageHint { path_ids, is_premultiplied: is_set(&top["premultipliedAlpha"]), ..PageHint::default() })
    };
    for sprite in list(&top["spriteDefinitions"]) {
        if let Some(name) = sprite["name"].as_str().filter(|name| !name.is_empty()) {
            let cut = page_of(sprite).and_then(|page| Ok((all.page(page), cut(sprite)?)));
            all.push_cut(name.to_owned(), cut);
        }
    }
    Ok(all)
}

fn points(holder: &Value, key: &str) -> Result<Vec<f64>> {
    Ok(list(&holder[key]).iter().map(|point| pair(point, ["x", "y"])).collect::<Result<Vec<_>>>()?.into_flattened())
}

fn cut(sprite: &Value) -> Result<Cut> {
    let raw =
        triangles(&corners(&points(sprite, "positions")?, &points(sprite, "uvs")?)?, &numbers(sprite, "indices")?)?;
    let stated = ["untrimmedBoundsData", "boundsData"]
        .iter()
        .filter_map(|key| <[f64; 4]>::try_from(points(sprite, key).ok()?).ok());
    let [x, y, w, h] =
        stated.into_iter().find(|bounds| bounds[2] != 0.0 && bounds[3] != 0.0).unwrap_or_else(|| box_around(&raw));
    let texel = pair(&sprite["texelSize"], ["x", "y"]).ok().filter(|texel| !texel.contains(&0.0));
    Ok(Box::new(move |page: Size| {
        let on_page = |Corner { at, uv: [u, v] }| Corner {
            at,
            uv: [u * f64::from(page.w), (1.0 - v) * f64::from(page.h)].map(snapped),
        };
        let mut triangles: Vec<_> = raw.iter().map(|triangle| triangle.map(on_page)).collect();
        let scale = density(&triangles).or(texel.map(|texel| texel.map(|side| side.abs().recip()))).unwrap_or([0.0; 2]);
        let in_picture =
            |at: [f64; 2]| [(at[0] - x + w.abs() / 2.0) * scale[0], (y + h.abs() / 2.0 - at[1]) * scale[1]];
        // An anchor can put all of it between pixels.
        let shift =
            triangles.first().map_or([0.0; 2], |first| in_picture(first[0].at).map(|at| (at - 0.01).round() - at));
        for Corner { at, uv } in triangles.as_flattened_mut() {
            // The blank that stands in for an empty sprite lies in a corner, and a pixel beyond it.
            let inside = [uv[0].clamp(0.0, page.w.into()), uv[1].clamp(0.0, page.h.into())];
            *uv = if (0..2).all(|axis| (inside[axis] - uv[axis]).abs() <= 1.0) { inside } else { *uv };
            *at = [0, 1].map(|axis| snapped(in_picture(*at)[axis] + shift[axis]));
        }
        Ok(FrameGeometry { size: [w.abs() * scale[0], h.abs() * scale[1]], triangles })
    }))
}

fn snapped(pixels: f64) -> f64 {
    if (pixels - pixels.round()).abs() < SLIVER { pixels.round() } else { pixels }
}

/// Its centre and its size.
fn box_around(triangles: &[[Corner; 3]]) -> [f64; 4] {
    let [across, up] = [0, 1].map(|axis| {
        let all = triangles.as_flattened().iter().map(|corner| corner.at[axis]);
        (all.clone().reduce(f64::min).unwrap_or(0.0), all.reduce(f64::max).unwrap_or(0.0))
    });
    [across.0.midpoint(across.1), up.0.midpoint(up.1), across.1 - across.0, up.1 - up.0]
}

/// The pixels in a unit, across and up, by the largest triangle.
fn density(triangles: &[[Corner; 3]]) -> Option<[f64; 2]> {
    let area =
        |[a, b, c]: &[Corner; 3]| (b.at[0] - a.at[0]) * (c.at[1] - a.at[1]) - (b.at[1] - a.at[1]) * (c.at[0] - a.at[0]);
    let largest @ [a, b, c] = triangles.iter().max_by(|one, other| area(one).abs().total_cmp(&area(other).abs()))?;
    let along = |other: usize| {
        let change = |uv: usize| {
            (b.uv[uv] - a.uv[uv]) * (c.at[other] - a.at[other]) - (c.uv[uv] - a.uv[uv]) * (b.at[other] - a.at[other])
        };
        change(0).hypot(change(1)) / area(largest).abs()
    };
    Some([along(1), along(0)]).filter(|both| both.iter().all(|density| density.is_normal()))
}
