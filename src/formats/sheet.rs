//! Egret's sprite sheet: one page, and its frames by name.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Frame, Page, res};
use crate::texture::{Rect, Shape, Size};
use crate::{Diagnostic, Result};

/// Writes the sheet of one page.
pub fn write(page: &Page) -> Result<String> {
    write_scaled(page, 1.0)
}

/// Writes the sheet for a game with a `texture-scale-factor`. Egret divides the numbers of each frame by that factor.
pub fn write_scaled(page: &Page, factor: f64) -> Result<String> {
    let units = |pixels: u32| super::json::number(f64::from(pixels) * factor);
    page.frames.iter().try_for_each(|frame| frame.check_rectangle("an Egret sheet"))?;
    let frames = page.frames.iter().map(|frame| {
        let Shape { source, kept } = frame.shape;
        let mut fields = json!({
            "x": units(frame.x), "y": units(frame.y), "w": units(kept.w), "h": units(kept.h),
            "offX": units(kept.x), "offY": units(kept.y), "sourceW": units(source.w), "sourceH": units(source.h),
        });
        if let Some(centre) = frame.nine_slice {
            fields["scale9grid"] = res::write_grid(centre).into();
        }
        (frame.name.clone(), fields)
    });
    Ok(json!({ "file": page.file, "frames": frames.collect::<Map<_, _>>() }).to_string())
}

/// Reads a sheet. It does not state its page's size, which is given as the box around the frames.
pub fn read(text: &str) -> Result<Page> {
    #[derive(Deserialize)]
    struct Sheet {
        file: String,
        frames: Map<String, Value>,
    }
    let broken = |cause: String| Diagnostic::error(format!("the sheet is broken: {cause}")).help("export it again");
    let sheet: Sheet = serde_json::from_str(text).map_err(|error| broken(error.to_string()))?;
    let mut page = Page::new(sheet.file, Size::default(), 0);
    for (name, fields) in sheet.frames {
        let number = |key: &str, default: Option<u32>| {
            let whole = |number: &f64| number.fract() == 0.0 && (0.0..1e6).contains(number);
            let found =
                fields.get(key).map_or(default, |value| value.as_f64().filter(whole).map(|number| number as u32));
            found.ok_or_else(|| broken(format!("the `{key}` of the frame `{name}` is no whole number of 0 or more")))
        };
        let kept = Rect {
            x: number("offX", Some(0))?,
            y: number("offY", Some(0))?,
            w: number("w", None)?,
            h: number("h", None)?,
        };
        let source = Size { w: number("sourceW", Some(kept.right()))?, h: number("sourceH", Some(kept.bottom()))? };
        let mut frame = Frame::new(&name, number("x", None)?, number("y", None)?, Shape { source, kept });
        frame.nine_slice = fields["scale9grid"].as_str().and_then(res::read_grid);
        page.size = Size { w: page.size.w.max(frame.rect().right()), h: page.size.h.max(frame.rect().bottom()) };
        page.frames.push(frame);
    }
    Ok(page)
}
