//! Reads an atlas descriptor of any format, which is told by its contents.

use serde_json::Value;

use super::Frame;
use super::regions::{PageHint, Regions, broken};
use crate::Result;
use crate::files::text;
use crate::formats::{FileFormat, cocos, css, godot, json_hash, pct, sheet, spine, starling, tk2d, tpsheet, utage};
use crate::texture::Rect;

/// The most bytes that a descriptor may have.
pub const LARGEST: u64 = 64 << 20;

/// Whether a file with these first bytes can be a descriptor.
pub fn may_start(start: &[u8]) -> bool {
    start.starts_with(b"bplist") || text::may_start(start)
}

/// `None` for a file that is no descriptor, and an error for a broken one.
pub(crate) fn read(bytes: &[u8]) -> Result<Option<Regions>> {
    let text = || text::decode(bytes);
    let json = || serde_json::from_str::<Value>(&text()?).map_err(broken);
    Ok(match FileFormat::of_contents(bytes) {
        FileFormat::Pct => Some((&pct::read(&text()?)?).into()),
        FileFormat::EgretSheet => Some(sheet::regions(&json()?)),
        FileFormat::JsonAtlas | FileFormat::Aseprite | FileFormat::Multiatlas => Some(json_hash::regions(&json()?)),
        FileFormat::Tpsheet => Some(tpsheet::regions(&text()?)),
        FileFormat::SpineAtlas => spine::regions(&text()?),
        FileFormat::StarlingAtlas => Some(starling::regions(&text()?)),
        FileFormat::BinaryPlist => cocos::regions(bytes)?,
        FileFormat::CocosPlist => cocos::regions(text()?.trim_start().as_bytes())?,
        FileFormat::CssAtlas => Some(css::regions(&text()?)),
        FileFormat::GodotAtlas => Some(godot::regions(&text()?)),
        FileFormat::Tk2d => Some(tk2d::regions(&json()?)?),
        FileFormat::Utage => Some(utage::regions(&json()?)?),
        _ => None,
    })
}

/// The name of a page's file, and where its frames lie on it.
pub type PageFrames = (String, Vec<Rect>);

/// The pages of a descriptor whose frames are rectangles. `None` for a file that is no descriptor.
pub fn frames_by_page(bytes: &[u8]) -> Result<Option<Vec<PageFrames>>> {
    let Some(Regions { pages, frames, .. }) = read(bytes)? else { return Ok(None) };
    let mut rects = vec![Vec::new(); pages.len()];
    for region in frames {
        let (page, cut) = region.cut?;
        rects[page].push(Frame::from_geometry("", &cut(pages[page].size.unwrap_or_default())?).rect());
    }
    let named = |(page, rects): (PageHint, _)| Ok((page.file.ok_or_else(|| broken("a page has no name"))?, rects));
    pages.into_iter().zip(rects).map(named).collect::<Result<_>>().map(Some)
}
