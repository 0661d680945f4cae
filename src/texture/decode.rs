//! Decodes as browsers do: by content, with 16-bit samples truncated and the EXIF orientation applied.
//! Samples stay as they are stored; colour chunks are not applied.

use std::fmt::Display;
use std::io::Cursor;

use image::codecs::{gif::GifDecoder, webp::WebPDecoder};
use image::metadata::Orientation;
use image::{AnimationDecoder, DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};

use super::{Image, Size};
use crate::{Diagnostic, Result};

/// Checked before any pixel is allocated, so that a header cannot ask for all the memory.
const LARGEST_SIDE: u32 = 16384;

impl Image {
    /// The extensions of the files that [`Image::decode`] is meant for.
    pub const EXTENSIONS: &[&str] = &["png", "jpg", "jpeg", "gif", "webp", "bmp"];

    /// Decodes a PNG, JPEG, GIF, WebP or BMP. Of an animation it gives the first picture.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        use ImageFormat::{Bmp, Gif, Jpeg, Png, WebP};
        match image::guess_format(bytes) {
            Ok(Png) => decode_png(bytes),
            Ok(format @ (Jpeg | Gif | WebP | Bmp)) => decode_other(bytes, format),
            _ if bytes.is_empty() => Err(broken("the file is empty")),
            _ if bytes.starts_with(b"version https://git-lfs") => {
                Err(Diagnostic::error("this is a Git LFS pointer, not an image").help("run `git lfs pull`"))
            }
            _ => Err(broken("it is no PNG, JPEG, GIF, WebP or BMP")),
        }
    }

    /// Whether these bytes hold an animation, which one frame of an atlas cannot stand for.
    pub fn is_animated(bytes: &[u8]) -> bool {
        match image::guess_format(bytes) {
            Ok(ImageFormat::Png) => png_reader(bytes)
                .is_ok_and(|reader| reader.info().animation_control.is_some_and(|control| control.num_frames > 1)),
            Ok(ImageFormat::WebP) => WebPDecoder::new(Cursor::new(bytes)).is_ok_and(|webp| webp.has_animation()),
            Ok(ImageFormat::Gif) => GifDecoder::new(Cursor::new(bytes)).is_ok_and(|gif| {
                let (w, h) = gif.dimensions();
                checked_size(w, h).is_ok() && gif.into_frames().take(2).flatten().count() > 1
            }),
            _ => false,
        }
    }
}

fn png_reader(bytes: &[u8]) -> Result<png::Reader<Cursor<&[u8]>>> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::ALPHA | png::Transformations::STRIP_16);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    decoder.read_info().map_err(broken)
}

fn decode_png(bytes: &[u8]) -> Result<Image> {
    let mut reader = png_reader(bytes)?;
    let size = checked_size(reader.info().width, reader.info().height)?;
    let mut samples = vec![0; reader.output_buffer_size().ok_or_else(|| broken("it is too large"))?];
    if reader.next_frame(&mut samples).map_err(broken)?.color_type == png::ColorType::GrayscaleAlpha {
        samples = samples.as_chunks().0.iter().flat_map(|&[grey, alpha]| [grey, grey, grey, alpha]).collect();
    }
    let orientation = reader.info().exif_metadata.as_deref().and_then(Orientation::from_exif_chunk);
    let pixels = RgbaImage::from_raw(size.w, size.h, samples).ok_or_else(|| broken("pixels are missing"))?;
    upright(pixels.into(), orientation)
}

fn decode_other(bytes: &[u8], format: ImageFormat) -> Result<Image> {
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(broken)?;
    let (w, h) = decoder.dimensions();
    checked_size(w, h)?;
    let orientation = decoder.orientation().ok();
    upright(DynamicImage::from_decoder(decoder).map_err(broken)?, orientation)
}

fn upright(mut picture: DynamicImage, orientation: Option<Orientation>) -> Result<Image> {
    picture.apply_orientation(orientation.unwrap_or(Orientation::NoTransforms));
    let size = Size { w: picture.width(), h: picture.height() };
    Image::from_rgba(size, picture.into_rgba8().into_raw()).ok_or_else(|| broken("it has no pixels"))
}

fn checked_size(w: u32, h: u32) -> Result<Size> {
    if w.max(h) <= LARGEST_SIDE {
        return Ok(Size { w, h });
    }
    Err(Diagnostic::error(format!("the image is {w}×{h}, and the limit is {LARGEST_SIDE} pixels a side"))
        .help("scale it down, or cut it into pieces"))
}

fn broken(cause: impl Display) -> Diagnostic {
    Diagnostic::error(format!("the image is broken: {cause}")).help("save it again from an image editor, or restore it")
}
