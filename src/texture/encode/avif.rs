//! AVIF with full-resolution colour, because subsampled colour runs from one sprite into the next.
//!
//! The encoder also gives the picture that every decoder will make of the file, so we can measure the loss with no decoder.

use std::sync::OnceLock;

use avif_serialize::Aviffy;
use avif_serialize::constants::MatrixCoefficients as ContainerMatrix;
use rav1e::prelude::*;

use super::codecs::failed;
use crate::Result;
use crate::texture::{Effort, Image, Size};

/// Above this many pixels a picture is cut into tiles, which threads encode side by side.
const TILE: u64 = 1 << 20;

/// Encodes one picture at any number of quantizers.
pub(super) struct AvifEncoder {
    size: Size,
    effort: Effort,
    /// Y, Cb and Cr by BT.601, in full range.
    color: [Vec<u8>; 3],
    /// The alpha samples and their quantizer, unless the picture is opaque.
    alpha: Option<(Vec<u8>, u8)>,
    coded_alpha: OnceLock<CodedPlanes>,
}

/// An AV1 stream, and the samples that it decodes to.
struct CodedPlanes {
    stream: Vec<u8>,
    planes: Vec<Vec<u8>>,
}

impl AvifEncoder {
    /// `usual` is about the quantizer that the colours will get. Alpha gets a finer one, since errors there show as a haze.
    pub fn new(image: &Image, effort: Effort, usual: u8) -> Self {
        let plane = |weights: [i32; 3], middle: i32| {
            let sample = |pixel: &[u8; 4]| {
                let sum: i32 = weights.iter().zip(pixel).map(|(weight, &sample)| weight * i32::from(sample)).sum();
                (((sum + 32768) >> 16) + middle).clamp(0, 255) as u8
            };
            image.pixels().iter().map(sample).collect()
        };
        let color =
            [plane([19595, 38470, 7471], 0), plane([-11058, -21710, 32768], 128), plane([32768, -27439, -5329], 128)];
        let alpha = || (image.pixels().iter().map(|pixel| pixel[3]).collect(), usual / 3 * 2);
        Self {
            size: image.size(),
            effort,
            color,
            alpha: (!image.is_opaque()).then(alpha),
            coded_alpha: OnceLock::new(),
        }
    }

    /// The file, and the picture that it shows. The quantizer is from 1, the finest, to 255.
    pub fn encode(&self, quantizer: u8) -> Result<(Vec<u8>, Image)> {
        let code_alpha = || {
            let alpha = self.alpha.as_ref().filter(|_| self.coded_alpha.get().is_none());
            alpha.map(|(plane, quantizer)| self.code(std::slice::from_ref(plane), *quantizer)).transpose()
        };
        let (color, alpha) = rayon::join(|| self.code(&self.color, quantizer), code_alpha);
        let (color, alpha) =
            (color?, alpha?.map(|new| self.coded_alpha.get_or_init(|| new)).or(self.coded_alpha.get()));
        let (mut file, Size { w, h }) = (Vec::new(), self.size);
        let mut container = Aviffy::new();
        container.set_matrix_coefficients(ContainerMatrix::Bt601).set_full_color_range(true);
        container.write(&mut file, &color.stream, alpha.map(|alpha| &alpha.stream[..]), w, h, 8).map_err(failed)?;

        let pixel = |at: usize| {
            let [y, cb, cr] = [0, 1, 2].map(|plane| i32::from(color.planes[plane][at]));
            let (cb, cr) = (cb - 128, cr - 128);
            let sample = |offset: i32| (y + ((offset + 32768) >> 16)).clamp(0, 255) as u8;
            let alpha = alpha.map_or(255, |alpha| alpha.planes[0][at]);
            [sample(91881 * cr), sample(-22553 * cb - 46802 * cr), sample(116130 * cb), alpha]
        };
        let shown = Image::from_rgba(self.size, (0..self.size.area() as usize).flat_map(pixel).collect());
        Ok((file, shown.ok_or_else(|| failed("it has no pixels"))?))
    }

    /// Sprites have many sharp edges, so small blocks gain much more here than in a photograph. Large blocks are not
    /// searched: that would take twice as long for 2% of the bytes.
    fn speed(&self, is_alpha: bool) -> SpeedSettings {
        use BlockSize::{BLOCK_4X4, BLOCK_8X8, BLOCK_16X16};
        let (mut speed, is_thorough) = (SpeedSettings::from_preset(9), self.effort == Effort::Max);
        let (smallest, largest) =
            if is_alpha || is_thorough { (BLOCK_4X4, BLOCK_16X16) } else { (BLOCK_8X8, BLOCK_8X8) };
        speed.partition.partition_range = PartitionRange::new(smallest, largest);
        speed.transform.rdo_tx_decision = is_thorough || is_alpha && self.effort != Effort::Fast;
        speed.transform.tx_domain_distortion = !is_alpha && !is_thorough;
        speed.prediction.fine_directional_intra = is_thorough;
        (speed.cdef, speed.lrf, speed.rdo_lookahead_frames) = (is_thorough, false, 1);
        speed.segmentation = SegmentationLevel::Disabled;
        speed
    }

    fn code(&self, planes: &[Vec<u8>], quantizer: u8) -> Result<CodedPlanes> {
        let (width, height, is_alpha) = (self.size.w as usize, self.size.h as usize, planes.len() == 1);
        let srgb = ColorDescription {
            color_primaries: ColorPrimaries::BT709,
            transfer_characteristics: TransferCharacteristics::SRGB,
            matrix_coefficients: MatrixCoefficients::BT601,
        };
        let config = EncoderConfig {
            width,
            height,
            still_picture: true,
            chroma_sampling: if is_alpha { ChromaSampling::Cs400 } else { ChromaSampling::Cs444 },
            pixel_range: PixelRange::Full,
            color_description: (!is_alpha).then_some(srgb),
            quantizer: quantizer.max(1).into(),
            tune: Tune::Psnr,
            tiles: self.size.area().div_ceil(TILE).min(16) as usize,
            speed_settings: self.speed(is_alpha),
            ..EncoderConfig::default()
        };
        let mut encoder: Context<u8> = Config::new().with_encoder_config(config).new_context().map_err(failed)?;
        let mut frame = encoder.new_frame();
        frame.planes.iter_mut().zip(planes).for_each(|(plane, samples)| plane.copy_from_raw_u8(samples, width, 1));
        encoder.send_frame(frame).map_err(failed)?;
        encoder.flush();
        let packet = loop {
            match encoder.receive_packet() {
                Err(EncoderStatus::Encoded) => {}
                other => break other.map_err(failed)?,
            }
        };
        let shown = packet.rec.ok_or_else(|| failed("the encoder gave no picture"))?;
        let samples =
            |plane: &Plane<u8>| plane.rows_iter().take(height).flat_map(|row| &row[..width]).copied().collect();
        Ok(CodedPlanes { stream: packet.data, planes: shown.planes[..planes.len()].iter().map(samples).collect() })
    }
}

/// The quantizer for a `quality` from 1 to 100.
pub(super) fn quantizer(quality: u8) -> u8 {
    match u32::from(100 - quality) {
        loss @ ..15 => (1 + loss * 13 / 3) as u8,
        loss => (65 + (loss - 15) * 190 / 84) as u8,
    }
}
