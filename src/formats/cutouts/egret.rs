//! Egret's sheets.

use serde_json::Value;

use super::fields::{number, pair};
use super::{Cutouts, PageClues, quad};
use crate::Result;
use crate::texture::Cutting;

pub(super) fn read(top: &Value) -> Cutouts {
    let mut all = Cutouts::default();
    let page = all.page(PageClues { file: top["file"].as_str().map(str::to_owned), ..PageClues::default() });
    for (name, frame) in top["frames"].as_object().into_iter().flatten() {
        all.push(name.clone(), page, cutting(frame));
    }
    all
}

fn cutting(frame: &Value) -> Result<Cutting> {
    let or = |key, default| if frame[key].is_null() { Ok(default) } else { number(frame, key) };
    let (at, size) = ([or("offX", 0.0)?, or("offY", 0.0)?], pair(frame, ["w", "h"])?);
    let whole = [or("sourceW", at[0] + size[0])?, or("sourceH", at[1] + size[1])?];
    Ok(Cutting { size: whole, triangles: quad(at, size, pair(frame, ["x", "y"])?, 0).into() })
}
