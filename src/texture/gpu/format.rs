//! The GPU formats, and how an engine wants the pixels stored in them.

use serde::Serialize;

/// The width and the height of a block, in pixels.
pub const BLOCK_SIDE: u32 = 4;

/// The pixels of a block, row by row.
pub(super) type Block = [[u8; 4]; 16];

/// A block as the GPU holds it.
pub(super) type PackedBlock = [u8; 16];

/// A format that a GPU draws without unpacking it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum GpuFormat {
    /// ASTC with blocks of 4×4 pixels. Pixi cannot load larger blocks.
    Astc,
    /// BC7, which OpenGL calls BPTC.
    Bc7,
}

/// How an engine expects the pixels of a GPU texture. A browser converts an ordinary image as it uploads it, but cannot
/// convert compressed blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct GpuStorage {
    /// Whether the bottom row comes first.
    pub is_bottom_first: bool,
    /// Whether colours are multiplied by their alpha.
    pub is_premultiplied: bool,
}

impl GpuFormat {
    /// Every format, in the order in which a loader should prefer them. Some desktop drivers offer ASTC, but unpack it.
    pub const ALL: [Self; 2] = [Self::Bc7, Self::Astc];

    /// Its name in the config, in manifests and in file names.
    pub fn name(self) -> &'static str {
        self.extension().trim_end_matches(".ktx")
    }

    /// The end of a file's name, from which Pixi reads the format.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Astc => "astc.ktx",
            Self::Bc7 => "bc7.ktx",
        }
    }

    /// The format of a file such as `sky.astc.ktx`.
    pub fn of_file(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|format| name.strip_suffix(format.extension()).is_some_and(|rest| rest.ends_with('.')))
    }

    /// OpenGL's number for it. These are the linear variants: with the sRGB ones, WebGL would darken every colour.
    pub(super) fn gl_code(self) -> u32 {
        match self {
            Self::Astc => 0x93B0,
            Self::Bc7 => 0x8E8C,
        }
    }

    /// A block of transparent black.
    pub(super) fn empty_block(self) -> PackedBlock {
        // ASTC's block of one colour, and BC7's mode 6. All colour bits are 0.
        let header: u64 = match self {
            Self::Astc => 0xFFFF_FFFF_FFFF_FDFC,
            Self::Bc7 => 0x40,
        };
        u128::from(header).to_le_bytes()
    }
}
