//! From pixels to a file, with no colour chunks and no timestamps.

#[cfg(feature = "avif")]
mod avif;
#[cfg(feature = "encoders")]
mod codecs;
mod file;
mod filter;
mod huffman;
pub(super) mod loss;
pub(super) mod lossy;
mod options;
mod picture;
pub(super) mod png;
mod quick;
#[cfg(feature = "encoders")]
mod recompress;
mod samples;
#[cfg(feature = "avif")]
mod search;
mod splice;
mod strips;

pub use self::options::{EncodeOptions, Encoding};
pub use self::strips::{FreshStrips, PngFile, StripTable};
#[cfg(feature = "encoders")]
pub use recompress::recompress_png;

pub(super) use self::file::encode;
pub(super) use self::picture::Picture;
