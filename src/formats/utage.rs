//! Utage's diced textures: a picture is a list of cells, counted row by row from the bottom left, as on its page.

use serde_json::Value;

use super::atlas::fields::{list, number, numbers, pair, path_id};
use super::atlas::regions::{Cut, PageHint, Regions, broken, quad};
use crate::Result;
use crate::texture::{FrameGeometry, Size};

pub(super) fn regions(top: &Value) -> Result<Regions> {
    let [cell, padding] = pair(top, ["cellSize", "padding"])?;
    if padding < 0.0 || cell - 2.0 * padding < 1.0 {
        return Err(broken("the `padding` leaves nothing of the `cellSize`"));
    }
    let (mut all, path_ids) =
        (Regions::default(), Vec::from_iter(list(&top["atlasTextures"]).iter().filter_map(path_id)));
    for entry in list(&top["textureDataList"]) {
        let file = entry["atlasName"].as_str().map(|name| format!("{name}.png"));
        let page = all.page(PageHint { file, path_ids: path_ids.clone(), ..PageHint::default() });
        let name = entry["name"].as_str().unwrap_or_default().to_owned();
        all.push_cut(name, cut(entry, cell, padding).map(|cut| (page, cut)));
    }
    Ok(all)
}

fn cut(entry: &Value, cell: f64, padding: f64) -> Result<Cut> {
    let (size @ [w, h], cells) = (pair(entry, ["width", "height"])?, numbers(entry, "cellIndexList")?);
    let (inner, empty) = (cell - 2.0 * padding, number(entry, "transparentIndex").unwrap_or(0.0));
    let (columns, rows) = ((w / inner).ceil(), (h / inner).ceil());
    if columns * rows != cells.len() as f64 {
        return Err(broken(format!("it lists {} cells, and its size has {columns}×{rows}", cells.len())));
    }
    Ok(Box::new(move |page: Size| {
        let on_page = (f64::from(page.w) / cell).ceil();
        let triangles = cells.iter().zip(0..).filter(|(index, _)| **index != empty).flat_map(|(index, place)| {
            let (x, up) = (f64::from(place) % columns * inner, (f64::from(place) / columns).floor() * inner);
            let (u, v) = (index % on_page * cell + padding, (index / on_page).floor() * cell + padding);
            let part = [inner.min(w - x), inner.min(h - up)];
            quad([x, h - up - part[1]], part, [u, f64::from(page.h) - v - part[1]], 0)
        });
        Ok(FrameGeometry { size, triangles: triangles.collect() })
    }))
}
