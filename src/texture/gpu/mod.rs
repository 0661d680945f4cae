//! GPU-compressed textures. ASTC and BC7 both store each block of 4×4 pixels in 16 bytes, whatever the other blocks hold.
//!
//! So each sprite is compressed and measured alone, before the layout is known, and a page is only a copy of its sprites' blocks.

#[cfg(feature = "gpu")]
mod astc;
#[cfg(feature = "gpu")]
mod bc7;
mod blocks;
mod codec;
mod compress;
pub(super) mod decode;
mod format;
pub(super) mod ktx;
mod page;

pub use compress::{GpuImage, GpuOptions};
pub use format::{BLOCK_SIDE, GpuFormat, GpuStorage};
pub use page::GpuPage;
