//! BC7 blocks, by the encoder of Basis Universal.

use ctt_bc7f::bindings::{
    cPackBC7FlagDefault, cPackBC7FlagDefaultNonAnalytical, cPackBC7FlagDefaultPartiallyAnalytical,
};

use super::format::{BLOCK_SIDE, Block, PackedBlock};

/// The flags of the search levels.
pub const LEVELS: [u32; 3] =
    [cPackBC7FlagDefault, cPackBC7FlagDefaultPartiallyAnalytical, cPackBC7FlagDefaultNonAnalytical];

pub fn pack(blocks: &[Block], level: usize) -> Vec<PackedBlock> {
    let mut packed = vec![PackedBlock::default(); blocks.len()];
    ctt_bc7f::compress_blocks_into(blocks.as_flattened().as_flattened(), packed.as_flattened_mut(), LEVELS[level]);
    packed
}

pub fn unpack(packed: &[PackedBlock]) -> Vec<Block> {
    let unpack_one = |packed: &PackedBlock| {
        let mut block = Block::default();
        bcdec_rs::bc7(packed, block.as_flattened_mut(), BLOCK_SIDE as usize * 4);
        block
    };
    packed.iter().map(unpack_one).collect()
}
