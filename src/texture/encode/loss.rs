//! How much a lossy file differs from its source, for each sprite. An average over the page would hide a ruined sprite.

use rayon::prelude::*;

use crate::texture::spans::Spans;
use crate::texture::{Image, Rect};

/// The pixels of one sprite on a page.
pub(in crate::texture) struct SpriteArea {
    pub rect: Rect,
    /// For a polygon, the part of `rect` that is its own.
    pub mask: Option<Spans>,
}

/// The sprite that lost most.
#[derive(Clone, Copy, Debug)]
pub struct WorstSprite {
    /// Where it lies on the page.
    pub rect: Rect,
    /// The mean squared error of the premultiplied red, green, blue and alpha of its visible pixels.
    pub(in crate::texture) error: f64,
}

impl WorstSprite {
    /// In decibels, up to 99.
    pub fn psnr(&self) -> f64 {
        psnr(self.error).min(99.0)
    }

    /// By how many decibels it is above `min_psnr` in any browser. Decoders round differently, which this allows for.
    pub(in crate::texture) fn spare(&self, min_psnr: f64) -> f64 {
        psnr(self.error * 1.03 + 0.5) - min_psnr
    }

    /// `None` if nothing is visible.
    pub(super) fn of(source: &Image, shown: &Image, areas: &[SpriteArea]) -> Option<Self> {
        let all: Vec<_> = areas.par_iter().filter_map(|area| Self::one(source, shown, area)).collect();
        all.into_iter().max_by(|a, b| a.error.total_cmp(&b.error))
    }

    /// Haze on a transparent pixel counts as error, but that pixel does not count as visible.
    fn one(source: &Image, shown: &Image, &SpriteArea { rect, ref mask }: &SpriteArea) -> Option<Self> {
        let premultiplied = |[r, g, b, a]: [u8; 4]| [r, g, b, 255].map(|sample| i64::from(sample) * i64::from(a));
        let (mut sum, mut visible, whole) = (0_u128, 0_u64, 0..rect.w as usize);
        for y in 0..rect.h {
            let [old, new] = [source, shown].map(|image| &image.row(rect.y + y)[rect.x as usize..]);
            let runs = mask.iter().flat_map(|Spans(rows)| &rows[y as usize]);
            let runs =
                runs.map(|run| run.start as usize..run.end as usize).chain(mask.is_none().then(|| whole.clone()));
            for x in runs.flatten() {
                let pairs = premultiplied(old[x]).into_iter().zip(premultiplied(new[x]));
                sum += pairs.map(|(old, new)| (old - new).pow(2) as u128).sum::<u128>();
                visible += u64::from(old[x][3] > 0);
            }
        }
        (visible > 0).then(|| Self { rect, error: sum as f64 / (255 * 255 * 4 * visible) as f64 })
    }
}

fn psnr(error: f64) -> f64 {
    10.0 * (255.0 * 255.0 / error).log10()
}
