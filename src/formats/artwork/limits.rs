//! The errors that all readers share, and the limits that keep a small file from asking for hours of work.

use std::fmt::Display;

use crate::{Diagnostic, Result};

const MOST_PICTURES: usize = 10_000;
/// In all pictures of one file together.
const MOST_PIXELS: u64 = 8 * 8192 * 8192;
/// In all layers of all those pictures together.
const MOST_LAYER_PIXELS: u64 = 32 * 8192 * 8192;
const DEEPEST_GROUP: usize = 32;

pub fn cut_short() -> Diagnostic {
    Diagnostic::error("the file is cut short").help("save it again, or restore it")
}

pub fn damaged(cause: impl Display) -> Diagnostic {
    Diagnostic::error(format!("the file is damaged: {cause}")).help("save it again, or restore it")
}

/// The error for a feature that would give a wrong picture.
pub fn cannot_draw(feature: impl Display, remedy: &str) -> Diagnostic {
    Diagnostic::error(format!("cannot draw {feature}")).help(remedy)
}

pub fn too_large(cause: String) -> Diagnostic {
    Diagnostic::error(cause).help("split it into several files, or make the canvas smaller")
}

/// An error if a file has too many pictures, or too many pixels in them. `area` is that of one picture.
pub fn check_pictures(count: usize, area: u64) -> Result<()> {
    if count > MOST_PICTURES {
        Err(too_large(format!("the file has {count} images, and the limit is {MOST_PICTURES}")))
    } else {
        check_pixels("images", count as u64 * area, MOST_PIXELS)
    }
}

pub fn check_layer_pixels(pixels: u64) -> Result<()> {
    check_pixels("layers", pixels, MOST_LAYER_PIXELS)
}

fn check_pixels(what: &str, pixels: u64, limit: u64) -> Result<()> {
    let [has, limit_text] = [pixels, limit].map(|pixels| pixels.div_ceil(1 << 20));
    let error = || too_large(format!("its {what} have {has} megapixels together, and the limit is {limit_text}"));
    if pixels > limit { Err(error()) } else { Ok(()) }
}

pub fn check_depth(groups: usize) -> Result<()> {
    let error = || Diagnostic::error(format!("its groups are nested more than {DEEPEST_GROUP} deep"));
    if groups > DEEPEST_GROUP { Err(error().help("merge or ungroup some of them")) } else { Ok(()) }
}
