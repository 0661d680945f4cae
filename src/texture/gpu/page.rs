//! An atlas page, joined from the blocks of its sprites.

use super::compress::{GpuImage, GpuOptions};
use super::format::{BLOCK_SIDE, PackedBlock};
use super::ktx;
use crate::texture::Size;

/// A page of compressed blocks.
pub struct GpuPage {
    size: Size,
    blocks: Vec<PackedBlock>,
    options: GpuOptions,
}

impl GpuPage {
    /// A transparent page. Each side is a whole number of blocks.
    pub fn new(size: Size, options: &GpuOptions) -> Self {
        let count = size.area() / u64::from(BLOCK_SIDE * BLOCK_SIDE);
        Self { size, blocks: vec![options.format.empty_block(); count as usize], options: *options }
    }

    /// Puts an image that was compressed with the page's options at this corner, which is counted from the top left.
    ///
    /// # Panics
    /// When the corner is not that of a block, or the image does not fit.
    pub fn paste(&mut self, image: &GpuImage, x: u32, y: u32) {
        assert!(x.is_multiple_of(BLOCK_SIDE) && y.is_multiple_of(BLOCK_SIDE), "the layout is aligned to blocks");
        let first_row = if self.options.storage.is_bottom_first { self.size.h - y - image.size.h } else { y };
        let [left, first_row, columns, page_columns] =
            [x, first_row, image.size.w, self.size.w].map(|pixels| (pixels / BLOCK_SIDE) as usize);
        let rows = self.blocks.chunks_mut(page_columns).skip(first_row);
        for (to, from) in rows.zip(image.blocks.as_chunks().0.chunks(columns)) {
            to[left..left + columns].copy_from_slice(from);
        }
    }

    /// The page as a KTX file.
    pub fn to_ktx(&self) -> Vec<u8> {
        ktx::write(self.options.format, self.options.storage, self.size, self.blocks.as_flattened())
    }
}

impl GpuImage {
    /// The image as a KTX file. `options` are those with which it was compressed.
    pub fn to_ktx(&self, options: &GpuOptions) -> Vec<u8> {
        ktx::write(options.format, options.storage, self.size, &self.blocks)
    }
}
