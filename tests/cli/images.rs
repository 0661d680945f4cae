//! Images as people save them.

use aigrette::texture::{Image, Size};
use image::{ImageEncoder, ImageFormat};
use png::{BitDepth, ColorType};

use crate::project::Project;

fn png_of(
    colour: ColorType,
    depth: BitDepth,
    row: &[u8],
    prepare: impl Fn(&mut png::Encoder<&mut Vec<u8>>),
) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 2, 1);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    prepare(&mut encoder);
    encoder.write_header().unwrap().write_image_data(row).unwrap();
    bytes
}

#[test]
fn every_colour_type_gives_its_stored_samples() {
    let cases = [
        (png_of(ColorType::Grayscale, BitDepth::One, &[0b0100_0000], |_| {}), [0, 0, 0, 255, 255, 255, 255, 255]),
        (
            png_of(ColorType::Grayscale, BitDepth::Eight, &[7, 9], |e| e.set_trns(&[0, 9][..])),
            [7, 7, 7, 255, 9, 9, 9, 0],
        ),
        (png_of(ColorType::GrayscaleAlpha, BitDepth::Eight, &[1, 2, 3, 4], |_| {}), [1, 1, 1, 2, 3, 3, 3, 4]),
        (
            png_of(ColorType::Rgb, BitDepth::Sixteen, &[1, 255, 2, 255, 3, 0, 4, 0, 5, 0, 6, 0], |_| {}),
            [1, 2, 3, 255, 4, 5, 6, 255],
        ),
        (
            png_of(ColorType::Indexed, BitDepth::Four, &[0x10], |encoder| {
                encoder.set_palette(&[1, 2, 3, 4, 5, 6][..]);
                encoder.set_trns(&[50][..]);
                encoder.set_source_gamma(png::ScaledFloat::new(0.55));
            }),
            [4, 5, 6, 255, 1, 2, 3, 50],
        ),
    ];
    for (bytes, rgba) in cases {
        assert_eq!(Image::decode(&bytes).unwrap().rgba(), rgba);
    }
}

#[test]
fn content_decides_the_format_and_a_jpeg_is_turned_upright() {
    let source = image::RgbImage::from_pixel(8, 4, image::Rgb([200, 100, 0]));
    let mut project = Project::with(&["atlas"]);
    for format in [ImageFormat::Bmp, ImageFormat::Gif, ImageFormat::WebP] {
        let mut bytes = std::io::Cursor::new(Vec::new());
        source.write_to(&mut bytes, format).unwrap();
        project = project.resource(&format!("ui.a_{format:?}"), "image", &format!("{format:?}.PNG"), bytes.get_ref());
    }
    let mut jpeg = Vec::new();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new(&mut jpeg);
    let quarter_turn = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    encoder.set_exif_metadata(quarter_turn.to_vec()).unwrap();
    encoder.encode_image(&source).unwrap();

    let mut frames = project.resource("ui.photo", "image", "photo.jpg", jpeg).publish().frames();
    assert_eq!(frames.remove("ui.photo").unwrap().size(), Size { w: 4, h: 8 });
    let wanted = Image::from_rgba(Size { w: 8, h: 4 }, [200, 100, 0, 255].repeat(32)).unwrap();
    assert_eq!(frames.into_values().collect::<Vec<_>>(), vec![wanted; 3]);
}

#[test]
fn an_animation_stays_loose() {
    let mut gif = Vec::new();
    let frames =
        [0, 255].map(|grey| image::Frame::new(image::RgbaImage::from_pixel(2, 2, image::Rgba([grey, 0, 0, 255]))));
    image::codecs::gif::GifEncoder::new(&mut gif).encode_frames(frames).unwrap();
    let run = Project::with(&["atlas"]).resource("ui.spinner", "image", "spinner.gif", gif).publish();
    assert_eq!(run.says("stays loose: it is animated").listed(), ["ui.spinner:image"]);
}
