//! What an image's colours say about it: whether it is pixel art, which a lossy encoding would smear, and whether it fits a palette.

use aigrette::texture::Image;
use foldhash::HashSet;
use serde::{Deserialize, Serialize};

/// The most colours that are counted.
const MANY: usize = 4096;

#[derive(Clone, Serialize, Deserialize)]
pub struct Colors {
    /// The visible colours, if a PNG's palette holds them.
    pub palette: Option<Vec<u32>>,
    /// Whether it has hard edges, and few colours or large flat areas.
    pub is_pixel_art: bool,
    /// Whether it has hard edges and fits a palette. Such an image may be pixel art too, or a painting from an old game.
    pub may_be_pixel_art: bool,
}

impl Colors {
    pub fn of(image: &Image) -> Self {
        let (mut colors, mut alphas, mut visible, mut runs) = (HashSet::default(), [false; 256], 0, 0);
        for run in image.rgba().as_chunks::<4>().0.chunk_by(|a, b| a == b).filter(|run| run[0][3] > 0) {
            colors.extend((colors.len() < MANY).then_some(u32::from_le_bytes(run[0])));
            (alphas[usize::from(run[0][3])], visible, runs) = (true, visible + run.len(), runs + 1);
        }
        let (count, alphas) = (colors.len(), alphas.iter().filter(|&&is_used| is_used).count());
        // A small painted sprite has few colours only because it has few pixels.
        let has_few_colors = count <= 64 || count <= 128 && count * 3 <= visible;
        let is_flat = count < MANY && runs * 2 <= visible && count * 50 <= visible;
        let has_edges = count <= 16 || !is_gradient(image);
        let is_pixel_art = has_edges && alphas <= 16 && (has_few_colors || is_flat);
        let mut palette = Vec::from_iter(colors);
        palette.sort_unstable();
        let may_be_pixel_art = is_pixel_art || has_edges && alphas <= 32 && count <= 256;
        Self { palette: (count <= 256).then_some(palette), is_pixel_art, may_be_pixel_art }
    }
}

/// Whether no pixel differs visibly from those beside it and below it, as in a sky.
fn is_gradient(image: &Image) -> bool {
    let is_near = |(a, b): (&u8, &u8)| a.abs_diff(*b) <= 4;
    let (samples, row) = (image.rgba(), image.size().w as usize * 4);
    samples.chunks(row).all(|row| row.iter().zip(&row[4..]).all(is_near))
        && samples.iter().zip(&samples[row..]).all(is_near)
}
