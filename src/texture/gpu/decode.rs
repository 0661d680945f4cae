//! The picture of a GPU texture, for the report and for `unpack`.

use rayon::prelude::*;

use super::blocks::covering;
use super::format::BLOCK_SIDE;
use super::ktx::KtxFile;
use crate::texture::Image;
use crate::{Diagnostic, Result};

/// The image with its top row first and with straight alpha. The caller has checked that its size is within the limits.
pub(in crate::texture) fn decode(&KtxFile { size, format, storage, data }: &KtxFile) -> Result<Image> {
    let format = format.ok_or_else(|| {
        Diagnostic::error("Aigrette reads KTX files only in ASTC 4×4 and in BC7").help("use the PNG of this image")
    })?;
    let (whole, side) = (covering(size), BLOCK_SIDE as usize);
    // A block has one byte for each pixel.
    let data = data.get(..whole.area() as usize).filter(|data| !data.is_empty()).ok_or_else(|| {
        Diagnostic::error("the KTX file is empty, or cut short").help("export it again, or restore it")
    })?;
    let mut image = Image::blank(size);
    let strips = image.pixels_mut().par_chunks_mut(size.w as usize * side);
    strips.zip(data.par_chunks(whole.w as usize * side)).try_for_each(|(strip, packed)| -> Result<()> {
        let blocks = format.unpack(packed.as_chunks().0)?;
        for (y, row) in strip.chunks_mut(size.w as usize).enumerate() {
            row.iter_mut().enumerate().for_each(|(x, pixel)| *pixel = blocks[x / side][y * side + x % side]);
        }
        Ok(())
    })?;
    image.mirror([false, storage.is_bottom_first]);
    if storage.is_premultiplied {
        image.unpremultiply();
    }
    Ok(image)
}
