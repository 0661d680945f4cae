//! ASTC blocks, by Arm's astcenc.

use std::cell::RefCell;
use std::collections::hash_map::Entry;
use std::ffi::c_void;

use ctt_astcenc::bindings::{astcenc_image, astcenc_type_ASTCENC_TYPE_U8};
use ctt_astcenc::{Context, Error, Flags, Preset, Profile, Swizzle, config_init};
use foldhash::HashMap;

use super::format::{BLOCK_SIDE, Block, PackedBlock};

/// The presets of the search levels.
pub const LEVELS: [Preset; 4] = [Preset::Fastest, Preset::Fast, Preset::Medium, Preset::Thorough];

thread_local! {
    /// By level and flags. To make a context takes as long as to compress a small sprite.
    static CONTEXTS: RefCell<HashMap<(usize, Flags), Context>> = RefCell::default();
}

fn with_context<T>(
    level: usize,
    flags: Flags,
    work: impl FnOnce(&mut Context) -> Result<T, Error>,
) -> Result<T, Error> {
    CONTEXTS.with_borrow_mut(|contexts| match contexts.entry((level, flags)) {
        Entry::Occupied(known) => work(known.into_mut()),
        Entry::Vacant(place) => {
            let config = config_init(Profile::Ldr, BLOCK_SIDE, BLOCK_SIDE, 1, LEVELS[level], flags)?;
            work(place.insert(Context::new(&config)?))
        }
    })
}

/// Hands astcenc the blocks as an image that is one block wide.
fn as_image(blocks: &mut [Block], work: impl FnOnce(&mut astcenc_image) -> Result<(), Error>) -> Result<(), Error> {
    let (dim_x, dim_y) = (BLOCK_SIDE, BLOCK_SIDE * blocks.len() as u32);
    let mut pixels: *mut c_void = blocks.as_mut_ptr().cast();
    work(&mut astcenc_image { dim_x, dim_y, dim_z: 1, data_type: astcenc_type_ASTCENC_TYPE_U8, data: &raw mut pixels })
}

/// With straight alpha, the colours of a faint block matter less.
pub fn pack(mut blocks: Vec<Block>, level: usize, has_straight_alpha: bool) -> Result<Vec<PackedBlock>, Error> {
    let mut flags = Flags::SELF_DECOMPRESS_ONLY;
    flags.set(Flags::USE_ALPHA_WEIGHT, has_straight_alpha);
    let mut packed = vec![PackedBlock::default(); blocks.len()];
    with_context(level, flags, |context| {
        as_image(&mut blocks, |image| context.compress(image, Swizzle::IDENTITY, packed.as_flattened_mut()))
    })?;
    Ok(packed)
}

pub fn unpack(packed: &[PackedBlock]) -> Result<Vec<Block>, Error> {
    let mut blocks = vec![Block::default(); packed.len()];
    with_context(0, Flags::DECOMPRESS_ONLY, |context| {
        as_image(&mut blocks, |image| context.decompress(packed.as_flattened(), image, Swizzle::IDENTITY))
    })?;
    Ok(blocks)
}
