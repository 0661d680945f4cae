//! From pixels to a file, with no colour chunks and no timestamps.

#[cfg(feature = "encoders")]
mod codecs;
mod filter;
mod huffman;
mod options;
mod picture;
mod png;
mod quick;
#[cfg(feature = "encoders")]
mod recompress;
mod samples;
mod splice;

pub use self::options::{EncodeOptions, Encoding};
#[cfg(feature = "encoders")]
pub use recompress::recompress_png;

pub(super) use self::picture::Picture;
use super::{Effort, Image};
use crate::{Diagnostic, Result};

impl Image {
    /// Encodes the image. It is an error to ask for a JPEG of one that is not opaque.
    #[doc(hidden)]
    pub fn encode(&self, options: &EncodeOptions) -> Result<Vec<u8>> {
        if !options.bleed && !options.premultiply {
            return encode(self, options);
        }
        let mut changed = self.clone();
        changed.treat_alpha(options);
        encode(&changed, options)
    }

    /// Encodes the image as a lossless PNG.
    pub fn encode_png(&self, effort: Effort) -> Result<Vec<u8>> {
        self.encode(&EncodeOptions::new(Encoding::Png, effort))
    }
}

/// The picture is as `bleed` and `premultiply` want it already.
pub(super) fn encode(picture: &dyn Picture, options: &EncodeOptions) -> Result<Vec<u8>> {
    options.check()?;
    let (size, longest) = (picture.size(), options.encoding.longest_side());
    if size.w.max(size.h) > longest {
        let cause = format!("the image is {size}, and its format holds {longest} pixels a side");
        return Err(Diagnostic::error(cause).help("choose another `encoding`"));
    }
    #[cfg(feature = "encoders")]
    if options.encoding != Encoding::Png {
        return codecs::encode(picture.strip(0..size.h).as_chunks().0, size, options);
    }
    png::encode(picture, options.effort, false)
}
