//! Compares screenshots in tiles, so that one wrong sprite counts as much on a large screen as on a small one.

use crate::texture::{Image, Size};

const TILE: u32 = 16;

/// The mean difference of the colours in each tile, in rows. Pictures of two sizes have no tiles in common.
pub fn tile_differences(a: &Image, b: &Image) -> Vec<f64> {
    let Size { w, h } = a.size();
    if a.size() != b.size() {
        return vec![255.0];
    }
    let mut tiles = vec![(0u32, 0u32); (w.div_ceil(TILE) * h.div_ceil(TILE)) as usize];
    for (x, y) in (0..h).flat_map(|y| (0..w).map(move |x| (x, y))) {
        let (sum, samples) = &mut tiles[(y / TILE * w.div_ceil(TILE) + x / TILE) as usize];
        let shown = |[r, g, b, alpha]: [u8; 4]| [r, g, b].map(|value| u32::from(value) * u32::from(alpha) / 255);
        *sum += shown(a.pixel(x, y)).into_iter().zip(shown(b.pixel(x, y))).map(|(a, b)| a.abs_diff(b)).sum::<u32>();
        *samples += 3;
    }
    tiles.into_iter().map(|(sum, samples)| f64::from(sum) / f64::from(samples)).collect()
}

pub fn is_blank(screen: &Image) -> bool {
    screen.rgba().chunks_exact(4).all(|pixel| pixel == &screen.rgba()[..4])
}

/// The two side by side, and then their difference in red over a pale copy of the source.
pub fn side_by_side(source: &Image, release: &Image) -> Option<Image> {
    let Size { w, h } = Some(source.size()).filter(|size| *size == release.size())?;
    let pixel = |x: u32, y: u32| {
        let (a, b) = (source.pixel(x % w, y), release.pixel(x % w, y));
        let difference = (0..3).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap_or_default();
        let pale = 192 + a[1] / 4;
        let rest = pale.saturating_sub(difference.saturating_mul(4));
        [a, b, [pale, rest, rest, 255]][(x / w) as usize]
    };
    Image::from_rgba(Size { w: 3 * w, h }, (0..h).flat_map(|y| (0..3 * w).flat_map(move |x| pixel(x, y))).collect())
}
