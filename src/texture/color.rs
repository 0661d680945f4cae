//! Turns stored samples into the sRGB ones that a browser shows. Profiles of curves and a matrix, which nearly all are,
//! are applied here and not by the library's vector code, so that the result is the same on every processor.

use std::sync::LazyLock;

use moxcms::{Chromaticity, CicpProfile, ColorPrimaries, ColorProfile, DataColorSpace, Layout, TransformOptions};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Image;

/// What to do about an image's gamma and colour profile. Pages carry neither.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Color {
    /// Keep the samples as they are stored.
    Stored,
    /// Convert them, as browsers do.
    #[default]
    Srgb,
}

/// The sRGB sample for each of this many steps of linear light.
const STEPS: usize = 1 << 14;

static SRGB: LazyLock<ColorProfile> = LazyLock::new(ColorProfile::new_srgb);

static ENCODED: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let encode = |light: f64| if light <= 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
    (0..=STEPS).map(|step| (encode(step as f64 / STEPS as f64) * 255.0).round() as u8).collect()
});

fn encode(table: &[u8], light: f32) -> u8 {
    table[(light.clamp(0.0, 1.0) * STEPS as f32 + 0.5) as usize]
}

/// The profile that a PNG's chunks amount to, in the order in which Chromium heeds them. `None` means sRGB.
pub(super) fn of_png(info: &png::Info) -> Option<ColorProfile> {
    let by_code =
        info.coding_independent_code_points.filter(|codes| codes.is_video_full_range_image).and_then(|codes| {
            let profile = ColorProfile::new_from_cicp(CicpProfile {
                color_primaries: codes.color_primaries.try_into().ok()?,
                transfer_characteristics: codes.transfer_function.try_into().ok()?,
                matrix_coefficients: codes.matrix_coefficients.try_into().ok()?,
                full_range: true,
            });
            profile.is_matrix_shaper().then_some(profile)
        });
    let is_grey = matches!(info.color_type, png::ColorType::Grayscale | png::ColorType::GrayscaleAlpha);
    if let Some(profile) = by_code.or_else(|| of_icc(info.icc_profile.as_deref()?, is_grey)) {
        return Some(profile);
    }
    let gamma =
        info.gama_chunk.map(png::ScaledFloat::into_value).filter(|&gamma| gamma > 0.0 && info.srgb.is_none())?;
    let mut profile = SRGB.clone();
    match info.chrm_chunk {
        Some(png::SourceChromaticities { white, red, green, blue }) => {
            let [white, red, green, blue] =
                [white, red, green, blue].map(|(x, y)| Chromaticity { x: x.into_value(), y: y.into_value() });
            profile.update_rgb_colorimetry(white.to_xyyb(), ColorPrimaries { red, green, blue });
        }
        // Editors write 1/2.2 and mean sRGB.
        None if (0.95..1.05).contains(&(gamma * 2.2)) => return None,
        None => {}
    }
    let curve = Some(moxcms::ToneReprCurve::Parametric(vec![1.0 / gamma]));
    (profile.red_trc, profile.green_trc, profile.blue_trc) = (curve.clone(), curve.clone(), curve);
    Some(profile)
}

/// `None` for a profile that browsers pass over: a broken one, or one for other channels than the image has.
pub(super) fn of_icc(bytes: &[u8], is_grey: bool) -> Option<ColorProfile> {
    let profile = ColorProfile::new_from_slice(bytes).ok()?;
    match profile.color_space {
        DataColorSpace::Rgb => Some(profile),
        DataColorSpace::Gray if is_grey => {
            let (mut rgb, curve) = (SRGB.clone(), Some(profile.gray_trc?));
            (rgb.red_trc, rgb.green_trc, rgb.blue_trc) = (curve.clone(), curve.clone(), curve);
            Some(rgb)
        }
        _ => None,
    }
}

/// `None` when the profile changes nothing, or cannot be used.
pub(super) fn convert(image: &Image, profile: &ColorProfile) -> Option<Image> {
    let mut rgba = Vec::new();
    if profile.lut_a_to_b_perceptual.is_some() || !profile.is_matrix_shaper() {
        let transform = profile.create_transform_8bit(Layout::Rgba, &SRGB, Layout::Rgba, TransformOptions::default());
        rgba.resize(image.rgba().len(), 0);
        transform.ok()?.transform(image.rgba(), &mut rgba).ok()?;
        return Image::from_rgba(image.size(), rgba);
    }
    let [red, green, blue] =
        [&profile.red_trc, &profile.green_trc, &profile.blue_trc].map(|curve| profile.build_8bit_lin_table(curve).ok());
    let (curves, table) = ([red?, green?, blue?], &ENCODED[..]);
    let matrix = profile.transform_matrix(&SRGB).v.map(|row| row.map(|weight| weight as f32));
    if !matrix.as_flattened().iter().all(|weight| weight.is_finite()) {
        return None;
    }
    let is_identity = (0..9).all(|at| (matrix[at / 3][at % 3] - f32::from(at % 4 == 0)).abs() < 0.001);
    let pixels = image.rgba().as_chunks::<4>().0.iter();
    if is_identity {
        let maps = curves.map(|curve| curve.map(|light| encode(table, light)));
        maps.iter().find(|map| !map.iter().copied().eq(0..=255))?;
        let map = |channel: usize, sample: u8| maps[channel][usize::from(sample)];
        rgba = pixels.map(|&[r, g, b, a]| [map(0, r), map(1, g), map(2, b), a]).collect::<Vec<_>>().into_flattened();
    } else {
        let mixed = pixels.map(|pixel| {
            let light = [0, 1, 2].map(|channel| curves[channel][usize::from(pixel[channel])]);
            let [r, g, b] = matrix.map(|row| encode(table, row[0] * light[0] + row[1] * light[1] + row[2] * light[2]));
            [r, g, b, pixel[3]]
        });
        rgba = mixed.collect::<Vec<_>>().into_flattened();
    }
    Image::from_rgba(image.size(), rgba)
}

impl Image {
    /// The image in sRGB, if its samples are in this ICC profile. `None` when that makes no difference.
    pub(crate) fn with_profile_applied(&self, icc: &[u8], is_grey: bool) -> Option<Self> {
        convert(self, &of_icc(icc, is_grey)?)
    }

    /// The most by which a visible colour differs from that in another image of this size, out of 255.
    #[doc(hidden)]
    pub fn difference(&self, other: &Self) -> u8 {
        let pairs = self.rgba().as_chunks::<4>().0.iter().zip(other.rgba().as_chunks::<4>().0);
        let seen = |(a, b): (&[u8; 4], &[u8; 4])| {
            u16::from(a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])).max(a[2].abs_diff(b[2]))) * u16::from(a[3])
        };
        (pairs.map(seen).max().unwrap_or_default() / 255) as u8
    }
}
