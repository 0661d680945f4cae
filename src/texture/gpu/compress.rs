//! Compresses one sprite. A few blocks hold most of the error, so all blocks get a quick search and only the worst get a long one.
//! A sprite that is still below `min-psnr` gets longer searches, until it passes or clearly cannot.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::blocks::{self, SourceBlock};
use super::format::{Block, GpuFormat, GpuStorage, PackedBlock};
use crate::Result;
use crate::texture::{Effort, Image, Rect, Size, WorstSprite};

/// The samples of a block.
const SAMPLES: f64 = 64.0;

/// How many blocks one thread takes at a time.
const BATCH: usize = 256;

/// The decibels that one more level gains a sprite, at the most.
const GAIN_OF_A_LEVEL: f64 = 1.5;

/// How to compress an image for a GPU.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct GpuOptions {
    /// The format of the blocks.
    pub format: GpuFormat,
    /// The rows and the alpha that the engine expects.
    pub storage: GpuStorage,
    /// The time to spend.
    pub effort: Effort,
    /// The PSNR to reach, in decibels.
    pub min_psnr: f64,
}

/// A compressed sprite with its padding, or a whole compressed image.
#[derive(Serialize, Deserialize)]
pub struct GpuImage {
    /// Each side is a whole number of blocks.
    pub(super) size: Size,
    #[serde(with = "serde_bytes")]
    pub(super) blocks: Vec<u8>,
    /// The mean squared error of the sprite's visible pixels.
    error: f64,
}

impl GpuImage {
    /// What the sprite has lost, if it lies at `rect`.
    pub fn loss(&self, rect: Rect) -> WorstSprite {
        WorstSprite { rect, error: self.error }
    }

    /// The PSNR of the sprite, in decibels.
    pub fn psnr(&self) -> f64 {
        self.loss(Rect::default()).psnr()
    }

    /// Whether the sprite has this PSNR on any GPU.
    pub fn keeps(&self, min_psnr: f64) -> bool {
        self.loss(Rect::default()).spare(min_psnr) >= 0.0
    }
}

/// A block, and its best encoding so far.
struct Candidate {
    source: SourceBlock,
    packed: PackedBlock,
    error: f64,
    /// The lowest level that has not been tried.
    next_level: usize,
}

impl Image {
    /// Compresses a sprite that has this much padding on each side. The result may be below the options' `min_psnr`.
    #[doc(hidden)]
    pub fn compress(self, padding: u32, options: &GpuOptions) -> Result<GpuImage> {
        let (Size { w, h }, format) = (self.size(), options.format);
        let sprite =
            Rect { x: padding, y: padding, w: w.saturating_sub(2 * padding), h: h.saturating_sub(2 * padding) };
        let candidate = |source: SourceBlock| {
            let error = if source.pixels == Block::default() { 0.0 } else { f64::INFINITY };
            Candidate { source, packed: format.empty_block(), error, next_level: 0 }
        };
        let mut all = Vec::from_iter(blocks::cut(self, sprite, options.storage).into_iter().map(candidate));
        let samples = 4 * all.iter().map(|one| one.source.visible()).sum::<usize>().max(1);
        let loss = |all: &[Candidate]| WorstSprite {
            rect: sprite,
            error: all.iter().map(|one| one.error).sum::<f64>() / samples as f64,
        };

        // The level for all blocks, and the mean squared error above which a block gets the next level too.
        let (first, tolerated) = match options.effort {
            Effort::Fast => (0, f64::INFINITY),
            Effort::Balanced => (1, 16.0),
            Effort::Max => (2, 2.0),
        };
        improve(&mut all, first, 0.0, options)?;
        improve(&mut all, first + 1, tolerated, options)?;

        let allowed = 255.0 * 255.0 / 10_f64.powf(options.min_psnr / 10.0);
        for level in first + 1..=format.highest_level() {
            let reach = GAIN_OF_A_LEVEL * (format.highest_level() + 1 - level) as f64;
            if !(-reach..0.0).contains(&loss(&all).spare(options.min_psnr)) {
                break;
            }
            improve(&mut all, level, allowed / 4.0, options)?;
        }
        let (size, blocks) = (blocks::covering(Size { w, h }), all.iter().flat_map(|one| one.packed).collect());
        Ok(GpuImage { size, blocks, error: loss(&all).error })
    }
}

/// Tries this level on each block whose mean squared error is above `tolerated`, and keeps the better encoding.
fn improve(all: &mut [Candidate], level: usize, tolerated: f64, options: &GpuOptions) -> Result<()> {
    let (format, storage, level) = (options.format, options.storage, level.min(options.format.highest_level()));
    let mut due =
        Vec::from_iter(all.iter_mut().filter(|one| one.next_level <= level && one.error > tolerated * SAMPLES));
    due.par_chunks_mut(BATCH).with_max_len(1).try_for_each(|batch| {
        crate::pipeline::interrupt::check()?;
        let packed =
            format.pack(batch.iter().map(|one| one.source.pixels).collect(), level, !storage.is_premultiplied)?;
        for ((one, shown), packed) in batch.iter_mut().zip(format.unpack(&packed)?).zip(packed) {
            let error = one.source.error(&shown, storage);
            if error < one.error {
                (one.packed, one.error) = (packed, error);
            }
            one.next_level = level + 1;
        }
        Ok(())
    })
}
