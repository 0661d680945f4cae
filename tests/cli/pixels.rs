//! The encodings of pages, and `optimize`.

use std::io::Cursor;

use aigrette::texture::{Effort, EncodeOptions, Encoding, Header, Image, Size};
use image::ImageFormat;

use crate::art::{grainy, painted};
use crate::project::{Project, picture, png, tree};

/// Smooth colours with a little grain, inside a transparent margin.
fn painting(side: u32, margin: u32) -> Image {
    let pixel = |at: u32| {
        let (x, y, grain) = (at % side, at / side, fastrand::Rng::with_seed(at.into()).u8(..4));
        let inside = x.min(y).min(side - 1 - x).min(side - 1 - y) >= margin;
        if inside { [(x * 3) as u8 + grain, (y * 3) as u8, (x + y) as u8 + grain, 255] } else { [0; 4] }
    };
    Image::from_rgba(Size { w: side, h: side }, (0..side * side).flat_map(pixel).collect()).unwrap()
}

/// A PNG that is hardly compressed.
fn bulky(image: &Image, prepare: impl Fn(&mut png::Encoder<&mut Vec<u8>>)) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, image.size().w, image.size().h);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::NoCompression);
    prepare(&mut encoder);
    encoder.write_header().unwrap().write_image_data(image.rgba()).unwrap();
    bytes
}

fn saved(image: &Image, format: ImageFormat) -> Vec<u8> {
    let (Size { w, h }, mut bytes) = (image.size(), Cursor::new(Vec::new()));
    let rgba = image::DynamicImage::from(image::RgbaImage::from_raw(w, h, image.rgba().to_vec()).unwrap());
    rgba.to_rgb8().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn decoded(bytes: &[u8]) -> Image {
    Image::decode(bytes).unwrap()
}

#[test]
fn pages_have_the_extension_of_their_encoding_and_are_hashed() {
    let source = painting(64, 0);
    for (encoding, page, tolerance) in
        [("webp", "webp", 0), ("png8", "png", 24), ("webp-lossy", "webp", 12), ("jpeg", "jpg", 12)]
    {
        let project = Project::with(&[&format!("atlas\nencoding = \"{encoding}\""), "version"]).game();
        let run = project.resource("ui.a", "image", "a.png", png(&source)).run(&["publish", "--strict"]).exits(0);
        assert!(run.is_hashed(&format!("resource/ui.{page}")));
        let difference = run.frames()["ui.a"].difference(&source);
        assert!(difference <= tolerance && (difference == 0) == (tolerance == 0), "{encoding}: {difference}");
    }
}

#[test]
fn a_page_with_transparency_is_no_jpeg() {
    let project = Project::empty().png("art/a.png", &painting(40, 0)).png("art/b.png", &painting(40, 1));
    let run = project.run(&["pack", "art", "--out", "out/p.pct", "--encoding", "jpeg", "--max-size", "42"]).exits(0);
    run.says("b.png: the image has transparency, so page 2 of `p` is a PNG and no JPEG");
    assert_eq!(tree(&project.path("out")).keys().collect::<Vec<_>>(), ["p-1.png", "p.jpg", "p.pct"]);
}

#[test]
fn bleed_reaches_into_the_border_and_premultiply_darkens_it_too() {
    let row = |pixels: &[[u8; 4]]| Image::from_rgba(Size { w: pixels.len() as u32, h: 1 }, pixels.concat()).unwrap();
    let project = Project::empty().png("art/a.png", &row(&[[0; 4], [200, 100, 0, 51]]));
    let page = |flag| {
        project.run(&["pack", "art", "--out", "a.pct", "--trim-margin", "0", flag]).exits(0);
        decoded(&tree(&project.path(""))["a.png"]).rgba().to_vec()
    };
    assert_eq!(page("--bleed"), [[200, 100, 0, 0], [200, 100, 0, 51], [200, 100, 0, 51]].concat().repeat(3));
    assert_eq!(page("--premultiply"), [[0; 4], [40, 20, 0, 51], [40, 20, 0, 51]].concat().repeat(3));
}

#[test]
fn optimize_loses_nothing_and_grows_nothing_by_default() {
    let hidden = Image::from_rgba(
        Size { w: 30, h: 30 },
        (0..900u32).flat_map(|at| [at as u8, 1, 2, (at % 2 * 255) as u8]).collect(),
    )
    .unwrap();
    let gamma = bulky(&painting(30, 2), |encoder| encoder.set_source_gamma(png::ScaledFloat::new(0.55)));
    let jpeg = saved(&painting(30, 0), ImageFormat::Jpeg);
    let project = Project::with(&["optimize"])
        .resource("a", "image", "a.png", bulky(&hidden, |_| {}))
        .resource("b", "image", "b.png", &gamma)
        .resource("c", "image", "c.jpg", &jpeg)
        .resource("d", "image", "d.bmp", saved(&painting(30, 0), ImageFormat::Bmp))
        .resource("e", "image", "e.png", "GIF");
    let run = project.publish().says("3 of 5 images re-encoded").says("e.png: stays as it is: the image is broken");
    let file = |name: &str| &run.files[&format!("resource/{name}")];
    assert_eq!(decoded(file("a.png")), hidden);
    assert!(file("b.png").len() < gamma.len());
    assert_eq!(decoded(file("b.png")).to_srgb(file("b.png")).unwrap(), decoded(&gamma).to_srgb(&gamma).unwrap());
    assert_eq!((file("c.jpg"), &file("e.png")[..]), (&jpeg, &b"GIF"[..]));
    assert_eq!((decoded(file("d.png")), run.resources()[3]["url"].as_str()), (painting(30, 0), Some("d.png")));

    project.write("resource/a.png", file("a.png"));
    let again = project.publish().says("2 of 5 images re-encoded");
    let encoded: Vec<_> = again.redone().into_iter().filter(|work| work.starts_with("the encoding")).collect();
    assert_eq!(encoded, ["the encoding of resource/a.png: resource/a.png changed"]);
    assert_eq!(again.files, run.files);
}

#[test]
fn an_extension_changes_only_where_every_reference_can_follow() {
    let bytes = bulky(&grainy(40, 2), |_| {});
    let project = Project::with(&["atlas", "optimize\nencoding = \"webp\""])
        .image("ui.a", "frame.png")
        .resource("listed", "image", "listed.png", &bytes)
        .resource("named", "image", "named.png", &bytes)
        .resource("twin", "image", "twin.png", &bytes)
        .resource(
            "gamma",
            "image",
            "gamma.png",
            bulky(&grainy(40, 2), |encoder| encoder.set_source_gamma(png::ScaledFloat::new(0.55))),
        )
        .file("resource/TWIN.webp", saved(&picture(2, 2, 0, 0), ImageFormat::WebP))
        .file("unlisted.png", &bytes)
        .file("index.html", "<img src=resource/listed.png><script>load('resource/named.png')</script>");
    let run = project
        .publish()
        .says("twin.png: keeps its format: resource/twin.webp is taken")
        .says("unlisted.png: keeps its format: nothing refers");
    assert!(run.text("index.html").starts_with("<img src=resource/listed.webp>"));
    for path in
        ["resource/listed.webp", "resource/named.png", "resource/twin.png", "resource/gamma.png", "unlisted.png"]
    {
        assert!(run.files[path].len() < bytes.len() && decoded(&run.files[path]) == grainy(40, 2), "{path}");
        assert_eq!(run.files[path].starts_with(b"RIFF"), path.ends_with("webp"));
    }
    // A page has the encoding that its atlas was given.
    assert!(run.files.contains_key("resource/ui.png"));
}

#[test]
fn lossy_options_spare_what_they_cannot_hold() {
    let mut animation = Vec::new();
    let frames =
        [0, 200].map(|grey| image::Frame::new(image::RgbaImage::from_pixel(90, 90, image::Rgba([grey, 0, 0, 255]))));
    image::codecs::gif::GifEncoder::new(&mut animation).encode_frames(frames).unwrap();
    let run = Project::with(&["optimize\nencoding = \"jpeg\"\nquality = 70"])
        .resource("a", "image", "a.png", png(&painting(64, 0)))
        .resource("b", "image", "b.png", png(&painting(64, 1)))
        .resource("c", "image", "c.gif", &animation)
        .resource("d", "image", "d.png", png(&picture(1, 1, 0, 0)))
        .publish();
    assert!(Header::read(&run.files["resource/a.jpg"]).unwrap().unwrap().is_lossy);
    assert_eq!(decoded(&run.files["resource/b.png"]), painting(64, 1));
    assert!(run.files["resource/c.gif"] == animation && run.files.contains_key("resource/d.png"));
}

#[test]
fn optimize_premultiplies_a_loose_image_and_never_a_page() {
    let source = png(&Image::from_rgba(Size { w: 1, h: 1 }, vec![200, 100, 0, 51]).unwrap());
    let project = Project::with(&["atlas\npremultiply = true", "optimize\npremultiply = true\nencoding = \"webp\""]);
    let run = project.resource("ui.a", "image", "a.png", &source).file("b.png", &source).publish();
    assert_eq!([run.frames()["ui.a"].rgba(), decoded(&run.files["b.png"]).rgba()], [[40, 20, 0, 51]; 2]);
}

#[test]
fn optimize_keeps_what_references_rely_on() {
    let bytes = bulky(&grainy(40, 2), |_| {});
    let page = "<link rel=apple-touch-icon href=icon.png><link rel=manifest href=app.json><img src=plain.png>\
                <source type=image/png srcset='typed.png 2x'><link rel=preload href=signed.png integrity=sha256-x>";
    let project = Project::with(&["optimize\nencoding = \"webp\""]).file("index.html", page);
    let project = ["icon", "app", "plain", "typed", "signed"]
        .into_iter()
        .fold(project, |project, name| project.file(&format!("{name}.png"), &bytes))
        .file("app.json", r#"{"icons": [{"src": "app.png", "type": "image/png"}]}"#)
        .resource("map", "bin", "map.png", &bytes)
        .resource("own", "heights", "own.png", &bytes);
    let run = project.publish().says("map.png: stays as it is: resource/default.res.json relies on its bytes");
    for path in ["icon.png", "app.png", "typed.png", "plain.webp"] {
        assert!(run.files[path].len() < bytes.len(), "{path}");
    }
    assert!(["signed.png", "resource/map.png", "resource/own.png"].iter().all(|&path| run.files[path] == bytes));
}

#[test]
fn what_the_browser_draws_is_not_premultiplied() {
    let source = Image::from_rgba(Size { w: 1, h: 1 }, vec![200, 100, 0, 51]).unwrap();
    let project = Project::with(&["optimize\npremultiply = true"]).png("a.png", &source);
    let run = project.file("a.css", "p { background: url(a.png) }").publish();
    let run = run.says("a.png: is not premultiplied, since a.css has the browser draw it");
    assert_eq!(decoded(&run.files["a.png"]), source);
}

#[test]
fn a_lossy_image_takes_no_lossless_name_even_to_bleed() {
    let lossy = painting(40, 2).encode(&EncodeOptions::new(Encoding::WebpLossy, Effort::Fast)).unwrap();
    let run = Project::with(&["optimize\nbleed = true"]).resource("a", "image", "a.webp", lossy).publish();
    assert_ne!(decoded(&run.files["resource/a.webp"]).rgba()[..3], [0; 3]);
    let run = Project::with(&["optimize\nencoding = \"webp\""])
        .resource("a", "image", "a.jpg", saved(&painting(40, 0), ImageFormat::Jpeg))
        .resource("b", "image", "a.png", bulky(&grainy(40, 2), |_| {}))
        .publish();
    assert_eq!(run.paths(), ["resource/a.jpg", "resource/a.webp", "resource/default.res.json"]);
}

#[test]
fn an_image_that_is_cut_short_is_never_encoded_anew() {
    for (name, whole) in [("a.png", png(&painting(64, 0))), ("a.jpg", saved(&painting(64, 0), ImageFormat::Jpeg))] {
        let part = &whole[..whole.len() * 3 / 4];
        for command in ["optimize", "optimize\nencoding = \"webp-lossy\""] {
            let project = Project::with(&[command]).resource("a", "image", name, part);
            let run = project.publish().says("stays as it is: the image is broken");
            assert_eq!(run.files[&format!("resource/{name}")], part);
            project.run(&["pack", "resource", "--out", "a.pct"]).exits(1).says("the image is broken");
        }
    }
}

#[test]
fn a_lossless_webp_is_never_larger_than_the_best_png() {
    let gradient = painted(40, 40, |x, y| [(x * 6) as u8, (y * 6) as u8, ((x + y) * 3) as u8, 255]);
    let size = |options: &str, bytes: &[u8]| {
        let run =
            Project::with(&[&format!("optimize\n{options}")]).resource("a", "image", "a.img.bmp", bytes).publish();
        run.files.iter().find(|(path, _)| path.contains("a.img")).unwrap().1.len()
    };
    for bytes in [bulky(&painting(40, 2), |_| {}), bulky(&gradient, |_| {}), saved(&gradient, ImageFormat::Bmp)] {
        assert!(size("encoding = \"webp\"", &bytes) <= size("", &bytes));
    }
}
