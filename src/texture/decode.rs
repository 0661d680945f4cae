//! Decodes as browsers do: by content, with 16-bit samples truncated and the EXIF orientation applied.
//! Samples stay as they are stored, unless [`Image::to_srgb`] is asked.

use std::fmt::Display;
use std::io::Cursor;

use image::codecs::{gif::GifDecoder, webp::WebPDecoder};
use image::metadata::Orientation;
use image::{AnimationDecoder, DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits, RgbaImage};

use super::gpu::{self, ktx::KtxFile};
use super::{Image, Size, color, repair};
use crate::{Diagnostic, Result};

// Checked before any pixel is allocated, so that a header cannot ask for all the memory.
const LARGEST_SIDE: u32 = 16384;
const MOST_PIXELS: u64 = 8192 * 8192;

/// What an image's file says before its pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    /// The size as it is stored, before any EXIF rotation.
    pub size: Size,
    /// Whether it is a JPEG or a lossy WebP, which grows several times on a lossless page.
    pub is_lossy: bool,
    /// Whether it holds an animation, which one frame of an atlas cannot stand for.
    pub is_animated: bool,
    /// Whether its samples have more than the 8 bits that [`Image::decode`] keeps.
    pub is_deep: bool,
}

impl Header {
    /// `None` for a format that browsers show and [`Image::decode`] does not know, such as SVG or AVIF.
    pub fn read(bytes: &[u8]) -> Result<Option<Self>> {
        let format = match image::guess_format(bytes) {
            Ok(ImageFormat::Avif | ImageFormat::Ico) => return Ok(None),
            Err(_) if is_avif(bytes) || is_svg(bytes) => return Ok(None),
            _ => format_of(bytes)?,
        };
        let (size, is_animated, is_deep) = if format == ImageFormat::Png {
            let reader = png_reader(bytes, false)?;
            let png::Info { width, height, bit_depth, animation_control, frame_control, .. } = *reader.info();
            // Without a control before it, the picture that we would decode is no part of the animation.
            let moves = animation_control.is_some_and(|control| control.num_frames > 1 || frame_control.is_none());
            (Size { w: width, h: height }, moves, bit_depth == png::BitDepth::Sixteen)
        } else {
            let (w, h) = other_decoder(bytes, format)?.dimensions();
            let moves = match format {
                ImageFormat::WebP => WebPDecoder::new(Cursor::new(bytes)).is_ok_and(|webp| webp.has_animation()),
                ImageFormat::Gif => gif_frames(bytes).is_ok_and(|frames| frames.take(2).flatten().count() > 1),
                _ => false,
            };
            (Size { w, h }, moves, false)
        };
        let is_lossy =
            format == ImageFormat::Jpeg || format == ImageFormat::WebP && webp_chunk(bytes, b"VP8 ").is_some();
        Ok(Some(Self { size, is_lossy, is_animated, is_deep }))
    }

    /// The size of an image in any format that [`read`](Self::read) knows, in AVIF or in KTX.
    pub fn size_of(bytes: &[u8]) -> Option<Size> {
        if let Some(texture) = KtxFile::read(bytes) {
            return Some(texture.size);
        }
        if !is_avif(bytes) {
            return Some(Self::read(bytes).ok()??.size);
        }
        // The box `ispe` has a version, the width and the height.
        let found = bytes.windows(16).take(4096).find(|window| window.starts_with(b"ispe"))?;
        let [_, _, w, h] = <[[u8; 4]; 4]>::try_from(found.as_chunks().0).ok()?.map(u32::from_be_bytes);
        Some(Size { w, h })
    }

    /// The GPU memory of the image, in bytes. A KTX file needs the size of its blocks. Other images need 4 bytes per pixel.
    pub fn gpu_bytes(bytes: &[u8]) -> Option<u64> {
        let of_pixels = || Some(Self::size_of(bytes)?.area().saturating_mul(4));
        KtxFile::read(bytes).map(|texture| texture.data.len() as u64).or_else(of_pixels)
    }

    /// An error if the image is past the limits of [`Image::decode`].
    pub fn check_size(&self) -> Result<()> {
        checked_size(self.size.w, self.size.h).map(drop)
    }
}

impl Image {
    /// The extensions of the files that [`Image::decode`] is meant for.
    pub const EXTENSIONS: &[&str] = &["png", "jpg", "jpeg", "gif", "webp", "bmp"];

    /// Decodes a PNG, JPEG, GIF, WebP or BMP, or a GPU texture that Aigrette wrote. Of an animation it gives the first picture.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        if let Some(texture) = KtxFile::read(bytes) {
            return checked_size(texture.size.w, texture.size.h).and_then(|_| gpu::decode::decode(&texture));
        }
        match format_of(bytes)? {
            ImageFormat::Png => decode_png(&repair::png(bytes)),
            // The decoder would fill in the rest with grey.
            ImageFormat::Jpeg if !jpeg_is_whole(bytes) => Err(broken("it is cut short")),
            format => decode_other(bytes, format),
        }
    }

    /// This image as browsers show it, by the gamma or the colour profile in the `bytes` that it was decoded from.
    /// `None` when that makes no difference.
    #[doc(hidden)]
    pub fn to_srgb(&self, bytes: &[u8]) -> Option<Self> {
        let profile = match format_of(bytes).ok()? {
            ImageFormat::Png => color::of_png(png_reader(bytes, true).ok()?.info()),
            ImageFormat::WebP => color::of_icc(webp_chunk(bytes, b"ICCP")?, false),
            format => {
                let mut decoder = other_decoder(bytes, format).ok()?;
                color::of_icc(&decoder.icc_profile().ok()??, !decoder.color_type().has_color())
            }
        };
        color::convert(self, &profile?)
    }
}

pub fn format_of(bytes: &[u8]) -> Result<ImageFormat> {
    use ImageFormat::{Bmp, Gif, Jpeg, Png, WebP};
    match image::guess_format(bytes) {
        Ok(format @ (Png | Jpeg | Gif | WebP | Bmp)) => Ok(format),
        _ if is_avif(bytes) => {
            Err(Diagnostic::error("Aigrette writes AVIF, but cannot read it")
                .help("use the PNG or the WebP of this image"))
        }
        _ if bytes.is_empty() => Err(broken("the file is empty")),
        _ => Err(Diagnostic::lfs_pointer(bytes).unwrap_or_else(|| broken("it is no PNG, JPEG, GIF, WebP or BMP"))),
    }
}

/// Whether one of the brands in the first box is AVIF's. Some encoders put a general brand first.
fn is_avif(bytes: &[u8]) -> bool {
    let length = bytes.first_chunk().map_or(0, |length| u32::from_be_bytes(*length) as usize);
    let words = bytes.get(4..length).unwrap_or_default().as_chunks::<4>().0;
    words.first() == Some(b"ftyp") && words.iter().any(|brand| brand == b"avif" || brand == b"avis")
}

/// A licence or a list of entities may stand before the first tag.
fn is_svg(bytes: &[u8]) -> bool {
    let text = crate::files::text::lossy(bytes);
    text.trim_start().starts_with('<') && (text.contains("<svg") || text.contains(":svg"))
}

/// Whether the end marker follows the headers, which may hold a thumbnail with its own.
pub(crate) fn jpeg_is_whole(bytes: &[u8]) -> bool {
    let mut rest = &bytes[2..];
    while let [0xFF, marker, high, low, ..] = *rest
        && !matches!(marker, 0xDA | 0xFF)
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest.windows(2).rev().any(|pair| pair == [0xFF, 0xD9])
}

/// The decoder would take as much memory for a chunk as its header asks.
fn webp_chunk<'a>(webp: &'a [u8], wanted: &[u8; 4]) -> Option<&'a [u8]> {
    let mut rest = webp.get(12..)?;
    loop {
        let (name, after) = rest.split_first_chunk::<4>()?;
        let (length, after) = after.split_first_chunk()?;
        let length = u32::from_le_bytes(*length) as usize;
        if name == wanted {
            return after.get(..length);
        }
        rest = after.get(length.checked_next_multiple_of(2)?..)?;
    }
}

/// A GIF's frame can claim to be far larger than the image. This is room for a few copies of the image.
fn limits_for(w: u32, h: u32) -> Result<Limits> {
    let mut limits = Limits::default();
    limits.max_alloc = Some(checked_size(w, h)?.area() * 16 + (16 << 20));
    Ok(limits)
}

pub(crate) fn gif_frames(bytes: &[u8]) -> Result<image::Frames<'_>> {
    let mut gif = GifDecoder::new(Cursor::new(bytes)).map_err(broken)?;
    let (w, h) = gif.dimensions();
    gif.set_limits(limits_for(w, h)?).map_err(broken)?;
    Ok(gif.into_frames())
}

fn png_reader(bytes: &[u8], with_profile: bool) -> Result<png::Reader<Cursor<&[u8]>>> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::ALPHA | png::Transformations::STRIP_16);
    decoder.set_ignore_text_chunk(true);
    // Chromium shows pixels whose checksum is wrong, but does not apply such a gamma or profile.
    decoder.ignore_checksums(!with_profile);
    decoder.set_ignore_iccp_chunk(!with_profile);
    decoder.read_info().map_err(broken)
}

fn decode_png(bytes: &[u8]) -> Result<Image> {
    let mut reader = png_reader(bytes, false)?;
    let size = checked_size(reader.info().width, reader.info().height)?;
    let mut samples = vec![0; reader.output_buffer_size().ok_or_else(|| broken("it is too large"))?];
    if reader.next_frame(&mut samples).map_err(broken)?.color_type == png::ColorType::GrayscaleAlpha {
        samples = samples.as_chunks().0.iter().flat_map(|&[grey, alpha]| [grey, grey, grey, alpha]).collect();
    }
    let orientation = reader.info().exif_metadata.as_deref().and_then(Orientation::from_exif_chunk);
    let pixels = RgbaImage::from_raw(size.w, size.h, samples).ok_or_else(|| broken("pixels are missing"))?;
    upright(pixels.into(), orientation)
}

fn other_decoder(bytes: &[u8], format: ImageFormat) -> Result<impl ImageDecoder> {
    ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(broken)
}

fn decode_other(bytes: &[u8], format: ImageFormat) -> Result<Image> {
    let mut decoder = other_decoder(bytes, format)?;
    let (w, h) = decoder.dimensions();
    decoder.set_limits(limits_for(w, h)?).map_err(broken)?;
    // Chromium passes over that of a WebP.
    let orientation = (format == ImageFormat::Jpeg).then(|| decoder.orientation().ok()).flatten();
    upright(DynamicImage::from_decoder(decoder).map_err(broken)?, orientation)
}

fn upright(mut picture: DynamicImage, orientation: Option<Orientation>) -> Result<Image> {
    picture.apply_orientation(orientation.unwrap_or(Orientation::NoTransforms));
    let size = Size { w: picture.width(), h: picture.height() };
    Image::from_rgba(size, picture.into_rgba8().into_raw()).ok_or_else(|| broken("it has no pixels"))
}

pub(crate) fn checked_size(w: u32, h: u32) -> Result<Size> {
    let limit = match (Size { w, h }) {
        _ if w.max(h) > LARGEST_SIDE => format!("{LARGEST_SIDE} pixels a side"),
        size if size.area() > MOST_PIXELS => "as many pixels as 8192×8192".to_owned(),
        size => return Ok(size),
    };
    Err(Diagnostic::error(format!("the image is {w}×{h}, and the limit is {limit}"))
        .help("scale it down, or cut it into pieces"))
}

fn broken(cause: impl Display) -> Diagnostic {
    Diagnostic::error(format!("the image is broken: {cause}")).help("save it again from an image editor, or restore it")
}
