//! What `atlas` and `optimize` share for GPU textures: their options, and the reasons for which an image does not become one.

use std::collections::BTreeMap;

use aigrette::catalog::GpuEngine;
use aigrette::texture::{EncodeOptions, GpuImage, GpuOptions};
use aigrette::{Diagnostic, ProjectPath};
use serde::{Deserialize, Serialize};

use super::encodings::MIN_PSNR;

/// The options for each GPU format of the encoding.
pub fn options(encode: &EncodeOptions, engine: GpuEngine) -> Vec<GpuOptions> {
    let (storage, effort, min_psnr) = (engine.storage(), encode.effort, encode.min_psnr.unwrap_or(MIN_PSNR));
    encode.encoding.gpu_formats().iter().map(|&format| GpuOptions { format, storage, effort, min_psnr }).collect()
}

/// Why an image is no GPU texture.
#[derive(Clone, Serialize, Deserialize)]
pub struct Obstacle {
    /// For the summary, after a number: "2 below `min-psnr`".
    kind: String,
    /// For `--verbose`.
    reason: String,
}

impl Obstacle {
    pub fn new(kind: &str, reason: impl Into<String>) -> Self {
        Self { kind: kind.to_owned(), reason: reason.into() }
    }

    pub fn of_loss(image: &GpuImage, options: &GpuOptions) -> Option<Self> {
        let reason = || {
            let (psnr, format, least) = (image.psnr(), options.format.name(), options.min_psnr);
            format!("it would have {psnr:.1} dB in {format}, which is not safely above the `min-psnr` of {least}")
        };
        (!image.keeps(options.min_psnr)).then(|| Self::new("below `min-psnr`", reason()))
    }

    pub fn exact(reason: impl Into<String>) -> Self {
        Self::new("with exact pixels", reason)
    }

    pub fn tiled() -> Self {
        Self::new("tiled or stretched", "the game tiles or stretches it, and Phaser 3 cannot tile a GPU texture")
    }

    pub fn note(&self, image: &ProjectPath) -> Diagnostic {
        Diagnostic::note(format!("is no GPU texture: {}", self.reason)).file(image)
    }
}

/// How many there are of each kind: "2 below `min-psnr`, 1 with exact pixels".
pub fn tally<'a>(obstacles: impl Iterator<Item = &'a Obstacle>) -> String {
    let mut counts = BTreeMap::<&str, usize>::new();
    obstacles.for_each(|obstacle| *counts.entry(&obstacle.kind).or_default() += 1);
    Vec::from_iter(counts.into_iter().map(|(kind, number)| format!("{number} {kind}"))).join(", ")
}
