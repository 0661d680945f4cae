//! Whether a file is all there. An image is decoded only where its structure is in doubt.

use image::ImageFormat;

use crate::files::text;
use crate::formats::json;
use crate::texture::{Header, Image, gif_frames, jpeg_is_whole};
use crate::{Contents, Diagnostic, ProjectPath, Result};

/// It reads only images, JSON and WAV.
pub fn check(path: &ProjectPath, contents: &Contents) -> Result<()> {
    if path.has_extension(Image::EXTENSIONS) {
        image(&contents.bytes()?)
    } else if path.has_extension(&["json"]) {
        data(&contents.bytes()?)
    } else if path.has_extension(&["wav"]) {
        ends(riff_is_whole(&contents.bytes()?))
    } else {
        Ok(())
    }
}

fn image(bytes: &[u8]) -> Result<()> {
    match image::guess_format(bytes) {
        Ok(ImageFormat::Png) if png_is_whole(bytes) => Ok(()),
        Ok(ImageFormat::Jpeg) => ends(jpeg_is_whole(bytes)),
        Ok(ImageFormat::WebP) => ends(riff_is_whole(bytes)),
        Ok(ImageFormat::Gif) => {
            Image::decode(bytes)?;
            ends(gif_frames(bytes)?.all(|frame| frame.is_ok()))
        }
        // Browsers go by content, and know more formats than we decode.
        _ if matches!(Header::read(bytes), Ok(None)) => Ok(()),
        _ => Image::decode(bytes).map(drop),
    }
}

fn data(bytes: &[u8]) -> Result<()> {
    let text = text::lossy(bytes);
    let mut values = serde_json::Deserializer::from_str(&text).into_iter::<serde::de::IgnoredAny>().peekable();
    // A value on each line counts too.
    if values.peek().is_some() && values.all(|value| value.is_ok()) { Ok(()) } else { json::parse(&text).map(drop) }
}

fn ends(is_whole: bool) -> Result<()> {
    if is_whole { Ok(()) } else { Err(Diagnostic::error("the file is cut short").help("save it again, or restore it")) }
}

/// Whether sound chunks lead up to the last one.
fn png_is_whole(bytes: &[u8]) -> bool {
    let mut rest = &bytes[8..];
    while let Some((length, after)) = rest.split_first_chunk()
        && let Some((chunk, after)) = after.split_at_checked((u32::from_be_bytes(*length) as usize).saturating_add(4))
        && let Some((sum, after)) = after.split_first_chunk()
        && crc32fast::hash(chunk) == u32::from_be_bytes(*sum)
    {
        if chunk == b"IEND" {
            return true;
        }
        rest = after;
    }
    false
}

/// Whether a WebP or a WAV is as long as it says. Streams give the greatest size, and some count the header.
fn riff_is_whole(bytes: &[u8]) -> bool {
    match bytes.strip_prefix(b"RIFF").and_then(<[u8]>::first_chunk).map(|size| u32::from_le_bytes(*size)) {
        Some(size) => size >= 0x7FFF_0000 || size as usize <= bytes.len(),
        None => bytes.len() >= 8,
    }
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::*;
    use crate::texture::{Effort, Size};

    #[test]
    fn an_image_is_refused_at_any_length_well_short_of_its_own() {
        let samples: Vec<u8> = (0..40 * 40 * 4u32).map(|at| (at * at / 7) as u8).collect();
        let png = Image::from_rgba(Size { w: 40, h: 40 }, samples.clone()).unwrap().encode_png(Effort::Fast).unwrap();
        let others = [ImageFormat::Jpeg, ImageFormat::Gif, ImageFormat::WebP, ImageFormat::Bmp].map(|format| {
            let mut file = Cursor::new(Vec::new());
            image::RgbImage::from_raw(40, 40, samples[..4800].to_vec()).unwrap().write_to(&mut file, format).unwrap();
            file.into_inner()
        });
        let (mut animation, frame) = (Vec::new(), image::RgbaImage::from_raw(40, 40, samples.clone()).unwrap());
        image::codecs::gif::GifEncoder::new(&mut animation).encode_frames(vec![image::Frame::new(frame); 2]).unwrap();
        for (kind, file) in others.into_iter().chain([png, animation]).enumerate() {
            assert_eq!(image(&file), Ok(()));
            assert_eq!(image(&[&file[..], b"trailing \xFF\xDA bytes"].concat()), Ok(()));
            for length in (0..file.len() - 32).step_by(7) {
                assert!(image(&file[..length]).is_err(), "format {kind} at {length} of {}", file.len());
                let decoded = Image::decode(&file[..length]).ok();
                assert!(decoded.is_none() || decoded == Image::decode(&file).ok(), "format {kind} at {length}");
            }
        }
    }

    #[test]
    fn json_may_have_comments_lines_and_any_encoding_but_must_end() {
        for whole in [&b"{\"a\": 1, /* b */}"[..], b"{}\n{}\n", b"[\"\xB0\xA1\"]", b"\xEF\xBB\xBF[]", b"\xFF\xFE[\0]\0"]
        {
            assert_eq!(data(whole), Ok(()));
        }
        for half in ["", "{\"a\": [1,", "{}\n{"] {
            assert!(data(half.as_bytes()).is_err(), "{half}");
        }
    }
}
