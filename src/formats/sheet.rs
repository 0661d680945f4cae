//! Egret's sprite sheet: one page, and its frames by name.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Frame, Page, res};
use crate::texture::{Rect, Shape, Size};
use crate::{Diagnostic, Result};

/// Writes the sheet of one page.
pub fn write(page: &Page) -> String {
    let frames = page.frames.iter().map(|frame| {
        let Shape { source, kept } = frame.shape;
        let mut fields = json!({
            "x": frame.x, "y": frame.y, "w": kept.w, "h": kept.h,
            "offX": kept.x, "offY": kept.y, "sourceW": source.w, "sourceH": source.h,
        });
        if let Some(centre) = frame.nine_slice {
            fields["scale9grid"] = res::write_grid(centre).into();
        }
        (frame.name.clone(), fields)
    });
    json!({ "file": page.file, "frames": frames.collect::<Map<_, _>>() }).to_string()
}

/// Reads a sheet. It does not state its page's size, which is given as the box around the frames.
pub fn read(text: &str) -> Result<Page> {
    #[derive(Deserialize)]
    struct Sheet {
        file: String,
        frames: Map<String, Value>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Fields {
        x: u16,
        y: u16,
        w: u16,
        h: u16,
        #[serde(default)]
        off_x: u16,
        #[serde(default)]
        off_y: u16,
        source_w: Option<u32>,
        source_h: Option<u32>,
        scale9grid: Option<String>,
    }
    let broken = |error| Diagnostic::error(format!("the sheet is broken: {error}")).help("export it again");
    let sheet: Sheet = serde_json::from_str(text).map_err(broken)?;
    let mut page = Page::new(sheet.file, Size::default(), 0);
    for (name, fields) in sheet.frames {
        let f = Fields::deserialize(fields).map_err(broken)?;
        let kept = Rect { x: f.off_x.into(), y: f.off_y.into(), w: f.w.into(), h: f.h.into() };
        let source = Size { w: f.source_w.unwrap_or(kept.right()), h: f.source_h.unwrap_or(kept.bottom()) };
        let mut frame = Frame::new(name, f.x.into(), f.y.into(), Shape { source, kept });
        frame.nine_slice = f.scale9grid.as_deref().and_then(res::read_grid);
        page.size = Size { w: page.size.w.max(frame.rect().right()), h: page.size.h.max(frame.rect().bottom()) };
        page.frames.push(frame);
    }
    Ok(page)
}
