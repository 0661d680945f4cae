//! The files of an atlas in each format. Pages are `ui.png`, `ui-1.png` and so on, beside their descriptor.

use aigrette::Result;
use aigrette::formats::{Atlas, Frame, Page, json_hash, pct, sheet};
use aigrette::texture::Rect;

use super::Format;
use super::bake::Baked;

/// The name of a page, or of its descriptor: `stem` for the first, and numbered after it.
pub fn numbered(stem: &str, page: usize) -> String {
    if page == 0 { stem.to_owned() } else { format!("{stem}-{page}") }
}

pub fn page_name(stem: &str, page: usize, extension: &str) -> String {
    format!("{}.{extension}", numbered(stem, page))
}

impl Format {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Pct => "pct",
            Self::Egret | Self::Json => "json",
        }
    }

    /// The `type` of a descriptor in a res manifest.
    pub fn resource_kind(self) -> &'static str {
        match self {
            Self::Pct => "pct",
            Self::Egret => "sheet",
            Self::Json => "atlas",
        }
    }

    pub fn check_name(self, frame: &str) -> Result<()> {
        match self {
            Self::Pct => pct::check_name(frame),
            Self::Egret | Self::Json => Ok(()),
        }
    }

    /// The index of the descriptor that has this page.
    pub fn descriptor_of(self, page: usize) -> usize {
        match self {
            Self::Pct => 0,
            Self::Egret | Self::Json => page,
        }
    }

    /// The text of each descriptor. `frames` has a name and a nine-slice centre for each source.
    pub fn describe(self, baked: &Baked, stem: &str, frames: &[(&str, Option<Rect>)]) -> Result<Vec<String>> {
        let mut atlas = Atlas::default();
        let page =
            |(index, &size): (usize, _)| Page::new(page_name(stem, index, baked.pages[index].1), size, baked.padding);
        atlas.pages = baked.layout.pages.iter().enumerate().map(page).collect();
        for ((slot, &shape), &(name, nine_slice)) in baked.layout.slots.iter().zip(&baked.shapes).zip(frames) {
            let mut frame = Frame::new(name, slot.rect.x, slot.rect.y, shape);
            (frame.nine_slice, frame.rotated) = (nine_slice, slot.rotated);
            atlas.pages[slot.page].frames.push(frame);
        }
        match self {
            Self::Pct => Ok(vec![pct::write(&atlas)?]),
            Self::Egret => atlas.pages.iter().map(sheet::write).collect(),
            Self::Json => atlas.pages.iter().map(json_hash::write).collect(),
        }
    }
}
