//! The encodings `auto` and `avif`. Chromium judges the pixels of an AVIF, in `tests/browser/formats.test.mjs`.

use aigrette::texture::{Header, Image};
use serde_json::Value;

use crate::art::{grainy, painted, speckled};
use crate::project::{Project, Run, png, restore};

fn with_images(project: Project, images: &[(&str, Image)]) -> Project {
    images.iter().fold(project, |all, (name, image)| all.resource(name, "image", &format!("{name}.png"), png(image)))
}

fn formats(resource: &Value) -> Vec<&str> {
    resource["variants"].as_array().into_iter().flatten().map(|variant| variant["format"].as_str().unwrap()).collect()
}

fn psnr(source: &Image, shown: &Image) -> f64 {
    let premultiplied = |[r, g, b, a]: [u8; 4]| [r, g, b, 255].map(|sample| f64::from(sample) * f64::from(a) / 255.0);
    let pairs = source.rgba().as_chunks().0.iter().zip(shown.rgba().as_chunks().0).filter(|(old, _)| old[3] > 0);
    let errors = pairs.flat_map(|(&old, &new)| std::iter::zip(premultiplied(old), premultiplied(new)));
    let errors: Vec<f64> = errors.map(|(old, new)| (old - new).powi(2)).collect();
    10.0 * (255.0 * 255.0 * errors.len() as f64 / errors.iter().sum::<f64>()).log10()
}

fn frames_of(run: &Run, descriptor: &str) -> std::collections::BTreeMap<String, Image> {
    let pages = aigrette::formats::pct::read(run.text(descriptor)).unwrap().pages;
    restore(&pages, |page| run.files[&format!("resource/{page}")].clone())
}

#[test]
fn every_sprite_keeps_its_psnr_and_a_lower_one_costs_fewer_bytes() {
    // An average over the page would forgive the loss of the small striped one.
    let stripes = painted(12, 12, |x, y| {
        [(100 + x % 2 * 30 + y) as u8, (x * 9 + y * 5) as u8, (140 - x % 2 * 30) as u8, (250 - x - y * 3) as u8]
    });
    let images = [("ui.a", grainy(56, 1)), ("ui.b", grainy(48, 2)), ("ui.stripes", stripes)];
    let sizes = [26.0, 38.0].map(|least| {
        let options = format!("atlas\nencoding = \"auto\"\neffort = \"fast\"\nmin-psnr = {least}");
        let run = with_images(Project::with(&[&options]), &images).publish();
        assert_eq!(formats(&run.resources()[0])[..2], ["png", "webp"]);
        let (fallback, webp) = (frames_of(&run, "resource/ui.pct"), frames_of(&run, "resource/ui.webp.pct"));
        for (name, source) in &images {
            assert!(psnr(source, &webp[*name]) >= least && fallback[*name] == *source, "{name} at {least}");
        }
        (run.files["resource/ui.webp"].len(), run.files["resource/ui.png"].len())
    });
    assert!(sizes[0].0 < sizes[1].0 / 2 && sizes[1].0 < sizes[1].1, "{sizes:?}");
}

#[test]
fn a_dithered_sky_is_no_pixel_art_but_stripes_of_its_colours_are() {
    let grain = |x: i32, y: i32| (x * 31 + y * 17).wrapping_pow(3).wrapping_mul(1_103_515_245) >> 30 & 1;
    let sky = painted(96, 96, |x, y| [20, (60 + y / 2 + grain(x, y)) as u8, 200, 255]);
    let stripes = painted(96, 96, |x, y| [20, (60 + y % 2 * 40 + y / 8 + grain(x, y)) as u8, 200, 255]);
    let images = [("sky", sky), ("stripes", stripes)];
    let run = with_images(Project::with(&["optimize\nencoding = \"auto\"\neffort = \"fast\""]), &images).publish();
    let is_exact = |(name, source): &(&str, Image)| {
        let smallest = ["webp", "png"].iter().find_map(|format| run.files.get(&format!("resource/{name}.{format}")));
        Image::decode(smallest.unwrap()).unwrap() == *source
    };
    assert_eq!(images.each_ref().map(is_exact), [false, true]);
}

#[test]
fn pixel_art_and_data_stay_lossless_on_pages_of_their_own() {
    let images = [("ui.a", grainy(64, 1)), ("ui.hero", speckled(24, 12, 1, 1)), ("ui.wall_n", grainy(24, 2))];
    let run = with_images(Project::with(&["atlas\nencoding = \"auto\"\neffort = \"fast\"\nmin-psnr = 25"]), &images)
        .publish();
    let frames = frames_of(&run, "resource/ui.webp.pct");
    assert_eq!(images.each_ref().map(|(name, source)| frames[*name] == *source), [false, true, true]);

    // In an atlas of pixel art, the few painted frames stay lossless too.
    let images = [("ui.a", grainy(24, 1)), ("ui.hero", speckled(40, 12, 1, 1))];
    let project = Project::with(&[
        "atlas\nencoding = \"auto\"\nfallback = \"none\"\nmin-psnr = 20",
        "optimize\nencoding = \"auto\"\nmin-psnr = 20",
    ]);
    let run =
        with_images(project, &images).resource("map", "image", "map.png", png(&speckled(40, 200, 2, 2))).publish();
    assert!(images.iter().all(|(name, source)| run.frames()[*name] == *source));
    for (path, bytes) in run.files.iter().filter(|(path, _)| path.contains("map.")) {
        assert!(Image::decode(bytes).unwrap() == speckled(40, 200, 2, 2), "{path}");
    }
}

#[test]
fn avif_has_a_fallback_only_where_a_loader_can_take_it() {
    let images = [("ui.a", grainy(32, 1))];
    let project = with_images(Project::with(&["atlas\nencoding = \"avif\"\neffort = \"fast\""]), &images);
    let run = project.publish();
    assert_eq!(formats(&run.resources()[0]), ["png", "avif"]);
    assert_eq!(Header::size_of(&run.files["resource/ui.avif"]), Header::size_of(&run.files["resource/ui.png"]));
    for _ in 0..2 {
        project.run(&["pack", "resource", "--out", "out/a.json", "--encoding", "avif", "--effort", "fast"]).exits(0);
    }
    assert_eq!(Vec::from_iter(crate::project::tree(&project.path("out")).into_keys()), ["a.avif", "a.json"]);
    project
        .chain(&["atlas\nencoding = \"auto\"\nformat = \"json\""])
        .run(&["publish"])
        .exits(1)
        .says("set `fallback = \"none\"`");
}

#[test]
fn optimize_gives_a_listed_image_variants_and_any_other_a_webp() {
    let project = Project::with(&["optimize\nencoding = \"auto\"\neffort = \"fast\"\nmin-psnr = 30"])
        .file("index.html", "<img src=logo.png>");
    let run = with_images(project, &[("sky", grainy(48, 1))]).png("logo.png", &grainy(48, 2)).publish();
    assert_eq!(
        (run.resources()[0]["url"].as_str(), &formats(&run.resources()[0])[..2]),
        (Some("sky.png"), &["png", "webp"][..])
    );
    assert_eq!((run.text("index.html"), run.files.contains_key("logo.png")), ("<img src=logo.webp>", false));
    assert!(psnr(&grainy(48, 2), &Image::decode(&run.files["logo.webp"]).unwrap()) >= 30.0);
}

#[test]
fn build_does_not_wait_for_the_slow_encoders() {
    let config = "build.commands = [{ use = 'atlas', encoding = 'auto' }, { use = 'optimize', encoding = 'avif' }]";
    let project =
        with_images(Project::empty().file("aigrette.toml", config), &[("ui.a", grainy(48, 1)), ("sky", grainy(48, 2))]);
    let built = project.clean_output("build").unwrap();
    assert_eq!(
        Vec::from_iter(built.keys().filter_map(|path| path.strip_prefix("resource/"))),
        ["default.res.json", "sky.png", "ui.pct", "ui.png"]
    );
}

#[test]
fn options_that_do_not_go_together_are_refused() {
    for (options, said) in [
        ("min-psnr = 30", "`min-psnr` is for the `encoding` `auto`"),
        ("encoding = \"auto\"\nmin-psnr = 90", "choose from 20 to 60"),
        ("encoding = \"auto\"\nquality = 90", "set `min-psnr` instead"),
        ("encoding = \"avif\"\npremultiply = true", "haze"),
    ] {
        for command in ["atlas", "optimize"] {
            Project::with(&[&format!("{command}\n{options}")])
                .image("a", "a.png")
                .run(&["publish"])
                .exits(2)
                .says(said);
        }
    }
}
