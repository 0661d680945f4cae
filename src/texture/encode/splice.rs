//! Makes one zlib stream of strips that were compressed side by side, so that a page is compressed on all cores.

use std::borrow::Cow;
use std::ops::Range;

use miniz_oxide::inflate::TINFLStatus;
use miniz_oxide::inflate::core::inflate_flags::TINFL_FLAG_STOP_ON_BLOCK_BOUNDARY;
use miniz_oxide::inflate::core::{BlockBoundaryState, DecompressorOxide, decompress};

const MODULUS: u64 = 65521;
pub(super) const ZLIB_HEADER: [u8; 2] = [0x78, 0x9C];

/// Deflate blocks that end on a byte, with the rows that they hold, and the length and the Adler-32 of their data.
pub(super) struct Strip<'a> {
    pub blocks: Cow<'a, [u8]>,
    pub rows: Range<u32>,
    pub length: usize,
    pub sum: u32,
}

/// The bytes of the stream of these strips.
pub(super) fn spliced_length(strips: &[Strip]) -> usize {
    ZLIB_HEADER.len() + strips.iter().map(|strip| strip.blocks.len()).sum::<usize>() + 4
}

/// Adds the stream of these strips to `joined`.
pub(super) fn splice(strips: &[Strip], joined: &mut Vec<u8>) {
    joined.extend(ZLIB_HEADER);
    let (mut low, mut high) = (1, 0);
    for Strip { blocks, length, sum, .. } in strips {
        joined.extend_from_slice(blocks);
        // The two halves of Adler-32, continued from what came before instead of from 1 and 0.
        high = (high + u64::from(sum >> 16) + *length as u64 % MODULUS * (low + MODULUS - 1)) % MODULUS;
        low = (low + u64::from(sum & 0xFFFF) + MODULUS - 1) % MODULUS;
    }
    joined.extend(((high << 16 | low) as u32).to_be_bytes());
}

/// Lets more blocks follow a finished deflate stream. Only inflating it tells where its last block starts and ends.
pub(super) fn reopen(mut stream: Vec<u8>) -> Option<Vec<u8>> {
    let (mut window, mut written, mut bit) = (vec![0; 1 << 16], 0, 0);
    loop {
        let first = stream.get_mut(bit / 8)?;
        let is_last = *first >> (bit % 8) & 1 == 1;
        *first &= !(1 << (bit % 8));
        let num_bits = (8 - bit % 8) as u8 % 8;
        let state =
            BlockBoundaryState { num_bits, bit_buf: (u16::from(*first) >> (8 - num_bits)) as u8, ..Default::default() };
        let (mut inflater, mut read) = (DecompressorOxide::from_block_boundary_state(&state), bit.div_ceil(8));
        loop {
            let (status, taken, given) =
                decompress(&mut inflater, &stream[read..], &mut window, written, TINFL_FLAG_STOP_ON_BLOCK_BOUNDARY);
            (read, written) = (read + taken, (written + given) % window.len());
            match status {
                TINFLStatus::HasMoreOutput => {}
                TINFLStatus::BlockBoundary => break,
                _ => return None,
            }
        }
        bit = read * 8 - usize::from(inflater.block_boundary_state()?.num_bits);
        if is_last {
            // An empty stored block leads to the start of a byte. Its header is three zero bits, as the padding is.
            stream.resize((bit + 3).div_ceil(8), 0);
            stream.extend([0, 0, 0xFF, 0xFF]);
            return Some(stream);
        }
    }
}
