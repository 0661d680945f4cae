//! Pixels and rectangles, with no I/O. Every result depends on the arguments alone, never on the thread count.
//!
//! An atlas is made in three stages, each of which can be cached by its own input: [`Sprite::cut`] measures an
//! image, [`lay_out`] places the measured sizes, and a [`Collage`] draws a page. For meshes, either each [`Item`] gets
//! an [`Outline`], or `dice` takes the place of the second stage.

mod alpha;
mod collage;
mod color;
mod decode;
mod dice;
mod encode;
mod geometry;
mod gpu;
mod image;
mod layout;
mod mesh;
mod nine_patch;
mod outline;
mod repair;
mod resize;
mod restore;
#[cfg(feature = "avif")]
mod smooth;
mod spans;
mod sprite;

pub use collage::Collage;
pub use color::Color;
pub use decode::Header;
pub(crate) use decode::{checked_size, format_of, gif_frames, jpeg_is_whole};
pub use dice::{DicedBlock, DicedSprite, Dicing, dice};
pub use encode::loss::WorstSprite;
pub use encode::lossy::LossyFile;
#[cfg(feature = "encoders")]
pub use encode::recompress_png;
pub use encode::{EncodeOptions, Encoding, FreshStrips, PngFile, StripTable};
pub use geometry::{Rect, Size};
pub use gpu::{BLOCK_SIDE, GpuFormat, GpuImage, GpuOptions, GpuPage, GpuStorage};
pub use image::Image;
pub use layout::{Capacity, Item, Layout, LayoutOptions, Packer, Slot, lay_out, sweep};
pub use mesh::Mesh;
pub use outline::Outline;
pub use resize::{EdgeMode, Resampling};
pub(crate) use restore::{Corner, FrameGeometry};
pub use sprite::{Shape, Sprite};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How much time to spend on layout and compression. It never makes a lossless encoding lossy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Effort {
    /// For the edit loop.
    Fast,
    /// For releases.
    #[default]
    Balanced,
    /// The last few percent, at many times the cost.
    Max,
}
