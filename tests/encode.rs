//! What each encoding promises of the pixels, as another decoder reads them.

use std::collections::BTreeSet;

use aigrette::texture::{Effort, EncodeOptions, Encoding, Image, Size};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

type Pixel = [u8; 4];

fn image(w: u32, h: u32, mut pixel: impl FnMut(u32, u32) -> Pixel) -> Image {
    Image::from_rgba(Size { w, h }, (0..w * h).flat_map(|at| pixel(at % w, at / w)).collect()).unwrap()
}

fn pixels(image: &Image) -> &[Pixel] {
    image.rgba().as_chunks().0
}

fn through(image: &Image, encoding: Encoding, change: impl Fn(&mut EncodeOptions)) -> (Image, usize) {
    let mut options = EncodeOptions::new(encoding, Effort::Balanced);
    change(&mut options);
    let file = image.encode(&options).unwrap();
    (Image::decode(&file).unwrap(), file.len())
}

/// Unlike our decoder, libdeflate also checks that the stream ends well, and its checksum.
fn assert_lossless(image: &Image, effort: Effort) -> Vec<u8> {
    let file = image.encode_png(effort).unwrap();
    let start = file.windows(4).position(|name| name == b"IDAT").unwrap() + 4;
    let mut lines = vec![0; image.rgba().len() + image.size().h as usize];
    libdeflater::Decompressor::new().zlib_decompress(&file[start..file.len() - 16], &mut lines).unwrap();
    assert!(Image::decode(&file).unwrap() == *image, "{} at {effort:?}", image.size());
    file
}

/// A soft disc on a gradient, with far more than 256 colours.
fn painting(has_alpha: bool) -> Image {
    image(96, 80, |x, y| {
        let distance = (x.abs_diff(48).pow(2) + y.abs_diff(40).pow(2)).isqrt();
        let alpha = if has_alpha { (38u32.saturating_sub(distance) * 30).min(255) as u8 } else { 255 };
        if alpha == 0 { [0; 4] } else { [(x * 2 + 30) as u8, (y * 3) as u8, (x + y) as u8, alpha] }
    })
}

#[test]
fn a_png_has_the_smallest_form_that_loses_nothing() {
    let mut rng = fastrand::Rng::with_seed(1);
    type Form = (fn(Pixel) -> Pixel, [u8; 2]);
    let forms: [Form; 8] = [
        (|any| any, [8, 6]),
        (|[r, g, b, _]| [r, g, b, 255], [8, 2]),
        (|[r, .., a]| [r, r, r, a], [8, 4]),
        (|[r, ..]| [r, r, r, 255], [8, 0]),
        (|[r, ..]| [r, 7, r ^ 85, r], [8, 3]),
        (|[r, ..]| [r % 16 * 17, 0, r % 16 * 3, 255], [4, 3]),
        (|[r, ..]| [r % 3, 9, 9, r % 3 * 100], [2, 3]),
        (|[r, ..]| [r % 2 * 255; 4], [1, 3]),
    ];
    for (form, depth_and_type) in forms {
        let picture = image(301, 230, |_, _| form(rng.u32(..).to_le_bytes()));
        for effort in [Effort::Fast, Effort::Balanced] {
            assert_eq!(assert_lossless(&picture, effort)[24..26], depth_and_type);
        }
    }
}

#[test]
fn strips_that_were_compressed_apart_make_one_stream() {
    let mut rng = fastrand::Rng::with_seed(2);
    // Noise, which is stored as it is, then pixel art, then a painting, then nothing.
    let picture = image(1100, 1000, |x, y| match y / 250 {
        0 => rng.u32(..).to_le_bytes(),
        1 => ((x / 3 * 7 + y / 2) % 700).wrapping_mul(2_654_435_761).to_le_bytes(),
        2 => [(x * x / 900) as u8, y as u8, (x + y) as u8 ^ rng.u8(..2), 255],
        _ => [0; 4],
    });
    let [fast, balanced, max] =
        [Effort::Fast, Effort::Balanced, Effort::Max].map(|effort| assert_lossless(&picture, effort).len());
    assert!(fast < 1_500_000 && balanced <= fast && max < balanced, "{fast} {balanced} {max}");
}

#[test]
fn lossless_webp_keeps_every_sample() {
    let picture = image(40, 30, |x, y| [x as u8, y as u8, 200, if x < 9 { 0 } else { (x * y) as u8 }]);
    assert_eq!(through(&picture, Encoding::Webp, |_| {}).0, picture);
}

#[test]
fn png8_keeps_what_is_transparent_and_what_is_opaque() {
    let source = painting(true);
    let [plain, dithered] =
        [false, true].map(|dither| through(&source, Encoding::Png8, |options| options.dither = dither).0);
    assert_ne!(plain, dithered);
    for result in [plain, dithered] {
        assert!((200..=256).contains(&BTreeSet::from_iter(pixels(&result)).len()));
        let kind = |pixel: &Pixel| (pixel[3] == 0, pixel[3] == 255);
        assert!(pixels(&source).iter().map(kind).eq(pixels(&result).iter().map(kind)));
        assert!(source.difference(&result) < 40, "{}", source.difference(&result));
    }
    for alpha in [[255, 255], [0, 255], [9, 255], [9, 9]] {
        let few = image(16, 16, |x, y| {
            Some([x as u8, y as u8, 1, alpha[x as usize % 2]]).filter(|pixel| pixel[3] > 0).unwrap_or_default()
        });
        assert_eq!(through(&few, Encoding::Png8, |options| options.dither = true).0, few);
    }
}

#[test]
fn lossy_encodings_follow_the_quality_and_keep_alpha() {
    for (encoding, source) in [(Encoding::Jpeg, painting(false)), (Encoding::WebpLossy, painting(true))] {
        let [low, high] = [10, 95].map(|quality| through(&source, encoding, |options| options.quality = Some(quality)));
        assert!(low.1 < high.1 && source.difference(&high.0) < source.difference(&low.0).min(12));
        assert!(pixels(&source).iter().zip(pixels(&low.0)).all(|(a, b)| a[3] == b[3]));
    }
    let refusal = painting(true).encode(&EncodeOptions::new(Encoding::Jpeg, Effort::Fast)).unwrap_err();
    assert_eq!(refusal.cause(), "a JPEG cannot hold transparency");
}

#[test]
fn bleed_gives_transparent_pixels_the_nearest_colour_and_premultiply_rounds() {
    let (red, blue) = ([255, 0, 0, 255], [3, 1, 200, 128]);
    let source = image(9, 5, |x, y| match (x, y) {
        (1, 2) => red,
        (8, 2) => blue,
        _ => [0; 4],
    });
    let bled = image(9, 5, |x, y| match (x, y) {
        (1, 2) => red,
        (8, 2) => blue,
        (..5, _) => [255, 0, 0, 0],
        _ => [3, 1, 200, 0],
    });
    for encoding in [Encoding::Png, Encoding::Webp] {
        assert_eq!(through(&source, encoding, |options| options.bleed = true).0, bled);
        let multiplied = through(&source, encoding, |options| options.premultiply = true).0;
        assert_eq!([19, 26].map(|at| pixels(&multiplied)[at]), [red, [2, 1, 100, 128]]);
    }
}

proptest! {
    #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    /// Copies from near and far, of every length, among noise and gradients.
    #[test]
    fn every_png_is_lossless(
        w in prop::sample::select(&[1, 2, 3, 65, 700, 8191, 8193]),
        (count, longest, seed) in (1..40_000u32, 1..400usize, any::<u64>()),
        (is_opaque, is_smooth) in any::<(bool, bool)>(),
        effort in prop::sample::select(&[Effort::Fast, Effort::Fast, Effort::Balanced]),
    ) {
        let (mut rng, mut drawn, h) = (fastrand::Rng::with_seed(seed), vec![[0, 0, 0, 255]], count.div_ceil(w).min(9000));
        while drawn.len() < (w * h) as usize {
            let reach = drawn.len().min(1 << rng.u32(..15));
            let (back, is_copy) = (rng.usize(1..=reach), rng.bool());
            for _ in 0..rng.usize(1..=longest) {
                let near = drawn[drawn.len() - 1].map(|sample: u8| sample.wrapping_add(rng.u8(..if is_smooth { 3 } else { 255 })));
                let [r, g, b, a] = if is_copy { drawn[drawn.len() - back] } else { near };
                drawn.push([r, g, b, if is_opaque { 255 } else { a }]);
            }
        }
        assert_lossless(&image(w, h, |x, y| drawn[(y * w + x) as usize]), effort);
    }
}
