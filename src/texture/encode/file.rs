//! One picture in one encoding.

#[cfg(feature = "encoders")]
use super::codecs;
use super::options::{EncodeOptions, Encoding};
use super::picture::Picture;
use super::png;
use crate::Result;
use crate::texture::{Effort, Image};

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
pub(in crate::texture) fn encode(picture: &dyn Picture, options: &EncodeOptions) -> Result<Vec<u8>> {
    let size = picture.size();
    options.check_for(size)?;
    #[cfg(feature = "encoders")]
    if options.encoding != Encoding::Png {
        return codecs::encode(picture.strip(0..size.h).as_chunks().0, size, options);
    }
    Ok(png::encode(picture, options.effort, false)?.bytes)
}
