//! The files that artists save: Aseprite, Photoshop and SVG. Each becomes plain images, or an error that names the feature
//! that cannot be drawn. Sizes are checked before any pixel is allocated.
//!
//! The readers for Aseprite and Photoshop are ours. The crates for those formats panic on damaged files, and draw a wrong
//! picture for features such as z-index or layer effects, where we need an error.

mod aseprite;
mod blend;
mod cursor;
mod limits;
mod model;
mod plane;
mod psd;
#[cfg(feature = "svg")]
pub mod svg;

pub use model::{Artwork, Outline, Picture, Tag};

use crate::{Bytes, Diagnostic, ProjectPath, Result};

/// The program that saved a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum ArtFormat {
    Aseprite,
    Psd,
    Svg,
}

impl ArtFormat {
    /// The extensions of all three formats.
    pub const EXTENSIONS: &[&str] = &["ase", "aseprite", "psb", "psd", "svg"];

    /// The format that the file's extension tells.
    pub fn of(path: &ProjectPath) -> Option<Self> {
        match () {
            () if !path.has_extension(Self::EXTENSIONS) => None,
            () if path.has_extension(&["svg"]) => Some(Self::Svg),
            () if path.has_extension(&["psb", "psd"]) => Some(Self::Psd),
            () => Some(Self::Aseprite),
        }
    }

    /// An error if a file of this many bytes is too large to read.
    pub fn check_file_size(self, bytes: u64) -> Result<()> {
        let mebibytes = match self {
            Self::Aseprite => 256,
            Self::Psd => 1024,
            Self::Svg => 32,
        };
        if bytes <= mebibytes << 20 {
            return Ok(());
        }
        Err(Diagnostic::error(format!("the file has {}, and the limit is {mebibytes} MiB", Bytes(bytes)))
            .help("split it into smaller files, or export a PNG and leave this file out"))
    }
}

/// Reads an Aseprite file. Each frame is a picture; with `slices`, each slice of each frame is one.
pub fn read_aseprite(bytes: &[u8], slices: bool) -> Result<Box<dyn Artwork + '_>> {
    Ok(Box::new(aseprite::Frames::read(bytes, slices)?))
}

/// Reads a Photoshop file as one picture.
pub fn read_psd(bytes: &[u8]) -> Result<Box<dyn Artwork + '_>> {
    Ok(Box::new(psd::Flattened::read(bytes)?))
}

/// Reads a Photoshop file as a picture for each top-level layer or group. `crop` cuts off their transparent borders.
pub fn read_psd_layers(bytes: &[u8], crop: bool) -> Result<Box<dyn Artwork + '_>> {
    Ok(Box::new(psd::TopLayers::read(bytes, crop)?))
}
