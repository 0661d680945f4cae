//! Packs and unpacks blocks in either format. A higher level searches longer for a good encoding.

use super::format::{Block, GpuFormat, PackedBlock};
#[cfg(feature = "gpu")]
use super::{astc, bc7};
use crate::{Diagnostic, Result};

#[cfg(feature = "gpu")]
impl GpuFormat {
    pub(super) fn highest_level(self) -> usize {
        match self {
            Self::Astc => astc::LEVELS.len() - 1,
            Self::Bc7 => bc7::LEVELS.len() - 1,
        }
    }

    pub(super) fn pack(self, blocks: Vec<Block>, level: usize, has_straight_alpha: bool) -> Result<Vec<PackedBlock>> {
        match self {
            Self::Astc => astc::pack(blocks, level, has_straight_alpha).map_err(failed),
            Self::Bc7 => Ok(bc7::pack(&blocks, level)),
        }
    }

    pub(super) fn unpack(self, packed: &[PackedBlock]) -> Result<Vec<Block>> {
        match self {
            Self::Astc => astc::unpack(packed).map_err(failed),
            Self::Bc7 => Ok(bc7::unpack(packed)),
        }
    }
}

#[cfg(feature = "gpu")]
fn failed(cause: ctt_astcenc::Error) -> Diagnostic {
    Diagnostic::error(format!("the ASTC codec failed: {cause}")).help("choose another `encoding`")
}

#[cfg(not(feature = "gpu"))]
impl GpuFormat {
    pub(super) fn highest_level(self) -> usize {
        0
    }

    pub(super) fn pack(self, _: Vec<Block>, _: usize, _: bool) -> Result<Vec<PackedBlock>> {
        Err(Diagnostic::missing_gpu_feature("writing a GPU texture"))
    }

    pub(super) fn unpack(self, _: &[PackedBlock]) -> Result<Vec<Block>> {
        Err(Diagnostic::missing_gpu_feature("reading a GPU texture"))
    }
}
