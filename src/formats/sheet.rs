//! Egret's sprite sheet: one page, and its frames by name.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::atlas::fields::{number, pair};
use super::atlas::regions::{PageHint, Regions, quad};
use super::atlas::{Atlas, AtlasFormat, Capabilities, Loader};
use super::{Frame, Page};
use crate::catalog::Conventions;
use crate::texture::{FrameGeometry, Rect, Shape, Size};
use crate::{Diagnostic, Result};

/// The format `egret`.
pub(super) struct EgretSheet;

impl AtlasFormat for EgretSheet {
    fn extension(&self) -> &str {
        "json"
    }

    fn write(&self, atlas: &Atlas) -> Result<String> {
        write(&atlas.pages[0], atlas.placement.texture_scale.unwrap_or(1.0))
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { nine_slices: true, ..Default::default() }
    }

    fn loader(&self) -> Loader {
        Loader {
            description: "Egret's sheets: a descriptor for each page.",
            engine: "Egret",
            resource_type: "sheet",
            has_texture_scale: true,
            chooses_encoding: true,
            conventions: Some(Conventions::NAMED_BY_GAME),
            ..Loader::PLAIN
        }
    }
}

/// Egret divides the numbers of each frame by the game's texture scale `factor`.
fn write(page: &Page, factor: f64) -> Result<String> {
    let units = |pixels: u32| super::json::number(f64::from(pixels) * factor);
    page.frames.iter().try_for_each(|frame| frame.check_rectangle("an Egret sheet"))?;
    let frames = page.frames.iter().map(|frame| {
        let Shape { source, kept } = frame.shape;
        let mut fields = json!({
            "x": units(frame.x), "y": units(frame.y), "w": units(kept.w), "h": units(kept.h),
            "offX": units(kept.x), "offY": units(kept.y), "sourceW": units(source.w), "sourceH": units(source.h),
        });
        if let Some(centre) = frame.nine_slice {
            fields["scale9grid"] = write_grid(centre).into();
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
        frame.nine_slice = fields["scale9grid"].as_str().and_then(read_grid);
        page.size = Size { w: page.size.w.max(frame.rect().right()), h: page.size.h.max(frame.rect().bottom()) };
        page.frames.push(frame);
    }
    Ok(page)
}

pub(super) fn regions(top: &Value) -> Regions {
    let mut all = Regions::default();
    let page = all.page(PageHint { file: top["file"].as_str().map(str::to_owned), ..PageHint::default() });
    for (name, frame) in top["frames"].as_object().into_iter().flatten() {
        all.push(name.clone(), page, geometry(frame)).nine_slice = frame["scale9grid"].as_str().and_then(read_grid);
    }
    all
}

fn geometry(frame: &Value) -> Result<FrameGeometry> {
    let or = |key, default| if frame[key].is_null() { Ok(default) } else { number(frame, key) };
    let (at, size) = ([or("offX", 0.0)?, or("offY", 0.0)?], pair(frame, ["w", "h"])?);
    let whole = [or("sourceW", at[0] + size[0])?, or("sourceH", at[1] + size[1])?];
    Ok(FrameGeometry { size: whole, triangles: quad(at, size, pair(frame, ["x", "y"])?, 0).into() })
}

/// Reads a `scale9grid`: `"x,y,w,h"`.
pub fn read_grid(text: &str) -> Option<Rect> {
    let numbers: Vec<u16> = text.split(',').map(|number| number.trim().parse::<u16>().ok()).collect::<Option<_>>()?;
    let [x, y, w, h] = <[u16; 4]>::try_from(numbers).ok()?.map(u32::from);
    Some(Rect { x, y, w, h })
}

/// Writes a `scale9grid`.
pub fn write_grid(Rect { x, y, w, h }: Rect) -> String {
    format!("{x},{y},{w},{h}")
}
