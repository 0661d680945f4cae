//! PCT, which has a reader of its own.

use super::super::{Frame, Page};
use super::{Cutouts, PageClues, quad};
use crate::texture::{Cutting, Shape};

pub(super) fn cutouts(pages: Vec<Page>) -> Cutouts {
    let mut all = Cutouts::default();
    for Page { file, size, frames, .. } in pages {
        let page =
            all.page(PageClues { file: Some(file), size: (size.area() > 0).then_some(size), ..PageClues::default() });
        for Frame { name, x, y, shape: Shape { source, kept }, .. } in frames {
            let [at, size, from, whole] =
                [[kept.x, kept.y], [kept.w, kept.h], [x, y], [source.w, source.h]].map(|pair| pair.map(f64::from));
            all.push(name, page, Ok(Cutting { size: whole, triangles: quad(at, size, from, 0).into() }));
        }
    }
    all
}
