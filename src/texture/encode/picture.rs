//! What an encoder reads: rows of pixels, which need not all be in memory at once.

use std::borrow::Cow;
use std::ops::Range;

use crate::texture::image::Pixel;
use crate::texture::{Image, Size};

/// What can be encoded.
pub(in crate::texture) trait Picture: Sync {
    fn size(&self) -> Size;

    /// The samples of these rows, of which there is at least one.
    fn strip(&self, rows: Range<u32>) -> Cow<'_, [u8]>;

    /// Lists that have every colour of the picture between them.
    fn colors(&self) -> Vec<&[Pixel]>;
}

impl Picture for Image {
    fn size(&self) -> Size {
        self.size()
    }

    fn strip(&self, rows: Range<u32>) -> Cow<'_, [u8]> {
        let width = self.size().w as usize;
        Cow::Borrowed(self.pixels()[rows.start as usize * width..rows.end as usize * width].as_flattened())
    }

    fn colors(&self) -> Vec<&[Pixel]> {
        vec![self.pixels()]
    }
}
