//! Finds the coarsest setting of a lossy encoder at which every sprite keeps `min-psnr`. Each trial encodes the whole
//! picture, so the promise is measured and never estimated.

use super::loss::WorstSprite;
use crate::Result;

/// After this many trials, any result that keeps the promise will do.
const TRIALS: u32 = 3;

/// The level that usually costs a sprite this many decibels more. A level is an AV1 quantizer, from 1 to 255.
fn coarser(level: u8, decibels: f64) -> u8 {
    ((f64::from(level) + 25.0) * (decibels / 5.0).exp2() - 25.0).round().clamp(1.0, 255.0) as u8
}

/// The level at which detailed art usually has this PSNR.
pub(super) fn first_level(min_psnr: f64) -> u8 {
    coarser(90, 33.0 - min_psnr)
}

/// `None` if even the finest level loses too much.
pub(super) fn search(
    min_psnr: f64,
    trial: impl Fn(u8) -> Result<(Vec<u8>, Option<WorstSprite>)>,
) -> Result<Option<(Vec<u8>, Option<WorstSprite>)>> {
    let (mut level, mut best, mut trials) = (first_level(min_psnr), None, 0);
    // A smooth sky keeps its PSNR even when it shows blocks, so the search goes only a little beyond the usual level.
    let (mut passed, mut failed) = (0, coarser(level, 2.0).saturating_add(1));
    loop {
        crate::pipeline::interrupt::check()?;
        let (bytes, worst) = trial(level)?;
        let spare = worst.map_or(f64::INFINITY, |worst| worst.spare(min_psnr));
        if spare >= 0.0 {
            (passed, best) = (level, Some((bytes, worst)));
        } else {
            failed = level;
        }
        trials += 1;
        let is_near = (0.0..0.8).contains(&spare) || failed - passed <= 8 || trials >= TRIALS;
        if failed - passed <= 1 || best.is_some() && is_near {
            return Ok(best);
        }
        // Each further miss takes a longer step, so that a hopeless search ends soon.
        let boldness = if best.is_some() { 1.0 } else { f64::from(trials) };
        level = coarser(level, (spare - 0.25) * boldness).clamp(passed + 1, failed - 1);
    }
}
