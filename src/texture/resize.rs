//! Scales images in premultiplied alpha, so that what is transparent lends no colour, and in whole numbers, so that
//! every processor gives the same pixels.

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::U16x4;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::decode::checked_size;
use super::{Image, Size};
use crate::{Diagnostic, Result};

/// How to make the pixels of a scaled image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Resampling {
    /// From all that they cover.
    #[default]
    Smooth,
    /// From the nearest pixel, for pixel art.
    Nearest,
}

/// What lies beyond an image's edges. That decides what becomes of a side that the factor leaves fractional.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum EdgeMode {
    /// Nothing. The factor is exact and the side is rounded up, so frames of any size stay in register.
    Nothing,
    /// More of the edge, as for a panel or a background. It is stretched to the nearest whole side.
    Edge,
    /// The image again. It is stretched likewise, and its copies still meet with no seam.
    Repeat,
}

/// Of 65535. The rest is room for the filter's overshoot, which would brighten edges if alpha were cut off.
const FULL: u32 = 255 * 255 * 3 / 4;

impl Size {
    /// The size of an image after scaling. It is an error if that is past the limits of [`Image::decode`].
    pub(crate) fn scaled(self, factor: f64, beyond: EdgeMode) -> Result<Self> {
        let side = |side: u32| match (f64::from(side) * factor, beyond) {
            (exact, EdgeMode::Nothing) => (exact - 1e-6).ceil().max(1.0) as u32,
            (exact, _) => exact.round().max(1.0) as u32,
        };
        checked_size(side(self.w), side(self.h))
    }
}

impl Image {
    /// The image at this factor of its size. It is an error if that is past the limits of [`Image::decode`], or the factor
    /// below 1/1024.
    #[doc(hidden)]
    pub fn resized(&self, factor: f64, resampling: Resampling, beyond: EdgeMode) -> Result<Self> {
        if factor.is_nan() || factor < 1.0 / 1024.0 {
            return Err(Diagnostic::error(format!("cannot scale an image by {factor}")).help("choose 1/1024 or more"));
        }
        let Size { w, h } = self.size();
        let size = self.size().scaled(factor, beyond)?;
        let covered =
            |side: u32, new: u32| if beyond == EdgeMode::Nothing { f64::from(new) / factor } else { side.into() };
        // Enough for the filter's reach. Before the first row and column an edge continues, as it does in a sampler.
        let margin = (3.0 / factor.min(1.0)).ceil() as u32;
        let along = |at: u32, side: u32, new: u32| match (i64::from(at) - i64::from(margin), beyond) {
            (at, EdgeMode::Repeat) => Some(at.rem_euclid(side.into()) as u32),
            (at, EdgeMode::Nothing) if at >= side.into() && covered(side, new) > f64::from(side) + 1e-3 => None,
            (at, _) => Some(at.clamp(0, i64::from(side) - 1) as u32),
        };
        let padded = self.size().padded(margin);
        let mut pixels = Vec::with_capacity(padded.area() as usize);
        for y in 0..padded.h {
            let pixel = |x| Some(self.row(along(y, h, size.h)?)[along(x, w, size.w)? as usize]);
            pixels.extend((0..padded.w).map(|x| premultiplied(pixel(x).unwrap_or_default(), resampling)));
        }

        let algorithm = match resampling {
            Resampling::Smooth => ResizeAlg::Convolution(FilterType::CatmullRom),
            Resampling::Nearest => ResizeAlg::Nearest,
        };
        let options = ResizeOptions::new().resize_alg(algorithm).use_alpha(false);
        let options = options.crop(margin.into(), margin.into(), covered(w, size.w), covered(h, size.h));
        let mut scaled = TypedImage::<U16x4>::new(size.w, size.h);
        Resizer::new().resize_typed(&TypedImageRef::new(padded.w, padded.h, &pixels)?, &mut scaled, &options)?;
        let rgba = scaled.pixels().iter().flat_map(|pixel| straight(pixel.0, resampling)).collect();
        Ok(Self::from_rgba(size, rgba).expect("it has a pixel for each place"))
    }
}

/// Nothing is mixed under `Nearest`, so there the samples stay.
fn premultiplied(pixel: [u8; 4], resampling: Resampling) -> U16x4 {
    let [r, g, b, a] = pixel.map(u32::from);
    U16x4::new(match resampling {
        Resampling::Smooth => [r, g, b, 255].map(|sample| ((sample * a * 3 + 2) / 4) as u16),
        Resampling::Nearest => pixel.map(u16::from),
    })
}

fn straight(pixel: [u16; 4], resampling: Resampling) -> [u8; 4] {
    let [r, g, b, a] = pixel.map(u32::from);
    let of = |part: u32, whole: u32| ((part * 255 + whole / 2) / whole).min(255) as u8;
    match resampling {
        Resampling::Smooth if of(a, FULL) == 0 => [0; 4],
        Resampling::Smooth => [of(r, a), of(g, a), of(b, a), of(a, FULL)],
        Resampling::Nearest => pixel.map(|sample| sample as u8),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::texture::sprite::tests::drawn;

    /// An orange disc on transparent green.
    fn disc(size: Size, (left, top): (u32, u32)) -> Image {
        let is_inside = |x: u32, y: u32| x.abs_diff(left + 9).pow(2) + y.abs_diff(top + 9).pow(2) < 50;
        let pixel = |at| if is_inside(at % size.w, at / size.w) { [200, 120, 30, 255] } else { [0, 255, 0, 0] };
        Image::from_rgba(size, (0..size.w * size.h).flat_map(pixel).collect()).unwrap()
    }

    #[test]
    fn edges_keep_their_colour() {
        for factor in [0.25, 0.5, 0.75, 2.0] {
            let scaled =
                disc(Size { w: 21, h: 20 }, (0, 0)).resized(factor, Resampling::Smooth, EdgeMode::Nothing).unwrap();
            let shown = || scaled.pixels().iter().filter(|pixel| pixel[3] > 0);
            assert!(shown().any(|pixel| pixel[3] < 255));
            assert!(
                shown().all(|pixel| pixel.iter().zip([200, 120, 30]).all(|(own, wanted)| own.abs_diff(wanted) <= 2))
            );
        }
    }

    #[test]
    fn the_picture_moves_by_the_factor_whatever_the_size_around_it() {
        for (w, left, factor) in [(30, 0, 0.5), (31, 1, 0.5), (33, 7, 0.5), (41, 18, 0.5), (37, 5, 0.3), (29, 3, 0.75)]
        {
            let scaled =
                disc(Size { w, h: w }, (left, 0)).resized(factor, Resampling::Smooth, EdgeMode::Nothing).unwrap();
            let weights = || scaled.pixels().iter().zip(0u32..).map(|(pixel, at)| (f64::from(pixel[3]), at));
            let moment: f64 = weights().map(|(alpha, at)| alpha * (f64::from(at % scaled.size().w) + 0.5)).sum();
            let centre = moment / weights().map(|(alpha, _)| alpha).sum::<f64>() / factor;
            assert!((centre - f64::from(left) - 9.5).abs() < 0.1, "{centre} for {w} at {factor}");
        }
    }

    #[test]
    fn nearest_makes_no_new_colour() {
        let scaled = drawn(&["ab", "c "]).resized(2.0, Resampling::Nearest, EdgeMode::Nothing).unwrap();
        assert_eq!(scaled, drawn(&["aabb", "aabb", "cc  ", "cc  "]));
        assert_eq!(scaled.resized(0.5, Resampling::Nearest, EdgeMode::Nothing).unwrap(), drawn(&["ab", "c "]));
    }

    #[test]
    fn a_tile_is_scaled_as_a_row_of_its_copies_is() {
        let scaled = |row: &str| drawn(&[row, row]).resized(0.5, Resampling::Smooth, EdgeMode::Repeat).unwrap();
        assert_eq!(scaled("z!!!a!").row(0), &scaled(&"z!!!a!".repeat(3)).row(0)[3..6]);
    }
}
