//! A bitmap font or a Spine atlas, as the places in its text that say where things lie on its pages. A rewrite changes only
//! those, so the metrics of glyphs and the sizes of regions stay exact.

use std::ops::Range;

use crate::files::text;
use crate::texture::{Rect, Size};

/// The pages, or the reason why they cannot be scaled, as a clause.
pub type EditablePages = Result<Vec<EditablePage>, &'static str>;

#[derive(Default)]
pub struct EditablePage {
    /// Its path from the descriptor.
    pub file: String,
    /// The size by which the engine divides the places of regions, if that is not the image's own.
    pub size: Option<Size>,
    pub is_premultiplied: bool,
    /// The rectangles of its glyphs or regions, as they lie on the page.
    pub regions: Vec<Rect>,
    pub(super) file_span: Range<usize>,
    /// The spans of the page's width and height, and of each region's x and y.
    pub(super) size_spans: Option<[Range<usize>; 2]>,
    pub(super) corner_spans: Vec<[Range<usize>; 2]>,
}

/// What becomes of a page.
pub struct PageChange {
    /// What takes the place of its extension, such as `@0.5x.webp`.
    pub ending: String,
    /// Its new size and the new corner of each region, in the units of the descriptor.
    pub layout: Option<(Size, Vec<[u32; 2]>)>,
}

/// The descriptor's text, with a change for each of its pages.
pub fn rewrite(descriptor: &str, pages: &[EditablePage], changes: &[PageChange]) -> Vec<u8> {
    let mut edits = Vec::new();
    for (page, PageChange { ending, layout }) in pages.iter().zip(changes) {
        let Range { start, end } = page.file_span;
        edits.push((descriptor[start..end].rfind('.').map_or(end, |dot| start + dot)..end, ending.clone()));
        let Some((size, corners)) = layout else { continue };
        let sizes = page.size_spans.iter().map(|spans| (spans, [size.w, size.h]));
        for (spans, numbers) in page.corner_spans.iter().zip(corners.iter().copied()).chain(sizes) {
            edits.extend(spans.iter().cloned().zip(numbers.map(|number| number.to_string())));
        }
    }
    text::splice(descriptor.as_bytes(), edits)
}

/// Where a slice of this text stands in it.
pub(super) fn span_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}
