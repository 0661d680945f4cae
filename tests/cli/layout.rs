//! The options that shape pages, as flags and in a config.

use std::collections::{BTreeMap, BTreeSet};

use aigrette::formats::{Atlas, pct};
use aigrette::texture::{Image, Rect, Size};
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::project::{Project, picture, png, restore, tree};

/// A picture of this size at this place in an empty image of 40×40.
fn placed(x: u32, y: u32, w: u32, h: u32, seed: u32) -> Image {
    let (part, mut rgba) = (picture(w, h, 0, seed), vec![0; 40 * 40 * 4]);
    for (row, samples) in (y..).zip(part.rgba().chunks(w as usize * 4)) {
        rgba[(row * 40 + x) as usize * 4..][..samples.len()].copy_from_slice(samples);
    }
    Image::from_rgba(Size { w: 40, h: 40 }, rgba).unwrap()
}

fn folder(images: &BTreeMap<String, Image>) -> Project {
    images.iter().fold(Project::empty(), |project, (name, image)| project.png(&format!("art/{name}"), image))
}

/// The atlas, which must restore every image, and its text.
fn packed(images: &BTreeMap<String, Image>, flags: &str) -> (Atlas, String) {
    let project = folder(images);
    project
        .run(&["pack", "art", "--out", "out/a.pct"].into_iter().chain(flags.split_whitespace()).collect::<Vec<_>>())
        .exits(0);
    let files = tree(&project.path("out"));
    let text = String::from_utf8(files["a.pct"].clone()).unwrap();
    let atlas = pct::read(&text).unwrap();
    assert_eq!(&restore(&atlas.pages, |page| files[page].clone()), images);
    assert!(atlas.pages.iter().all(|page| Image::decode(&files[&page.file]).unwrap().size() == page.size));
    (atlas, text)
}

fn boxes(atlas: &Atlas, start: &str) -> BTreeSet<Rect> {
    let frames = atlas.pages.iter().flat_map(|page| &page.frames);
    frames.filter(|frame| frame.name.starts_with(start)).map(|frame| frame.shape.kept).collect()
}

#[test]
fn pages_take_the_sizes_that_the_options_allow() {
    let images = (0..5).map(|i| (format!("{i}.png"), picture(18, 18, 0, i))).collect();
    let sizes = |flags| packed(&images, flags).0.pages.iter().map(|page| page.size.to_string()).collect::<Vec<_>>();
    assert_eq!(sizes("--max-size 70x25"), ["60×20", "40×20"]);
    assert_eq!(sizes("--max-size 70×25 --square"), ["20×20"; 5]);
    assert_eq!(sizes("--max-size 127 --power-of-two"), ["64×64"]);
    assert_eq!(sizes("--multiple-of 25 --square"), ["75×75"]);
    let run = Project::with(&["atlas\nmax-size = \"64x32\"\npower-of-two = true\ntrim-margin = 0"])
        .image("ui.a", "a.png")
        .publish();
    run.says("ui: 1 frame on 1 page (16×8), 37.5% full").says("1 image merged, 0 unmerged, 37.5% full");
}

#[test]
fn options_that_cannot_all_be_honoured_are_refused() {
    let cases = [
        ("power-of-two = true\nmultiple-of = 6", "no power of two is a multiple of 6"),
        ("multiple-of = 0", "`multiple-of` is 0"),
        ("max-size = \"100x40\"\nmultiple-of = 50", "no page within 100×40 has sides that are multiples of 50"),
        ("max-size = \"100x0\"", "`max-size` is 100×0"),
        ("max-size = \"big\"", "a size such as \"2048x1024\""),
        ("max-size = -4", "a size such as \"2048x1024\""),
        ("max-size = 7\npower-of-two = true\npadding = 2", "leaves no room on a page of 4×4"),
        ("rotate = true", "Phaser cannot draw the rotated frames"),
        ("rotate = true\nformat = \"egret\"", "Egret cannot draw the rotated frames"),
        ("rotate = true\nformat = \"json\"\npacker = \"shelf\"", "`shelf` does not `rotate`"),
        ("trim = \"none\"\ntrim-margin = 1", "no `trim-margin` where nothing is trimmed"),
        ("group-growth = 5", "`group-growth` limits"),
        ("quality = 80", "has no `quality`"),
        ("quality = 101\nencoding = \"jpeg\"", "from 1 to 100"),
        ("dither = true", "only `png8` can `dither`"),
        ("bleed = true\npremultiply = true", "would blacken"),
        ("bleed = true\nencoding = \"png8\"", "cannot hold a `bleed`"),
        ("premultiply = true\nencoding = \"webp-lossy\"", "brighter than its alpha"),
        ("trim = false", "choose from `tight`, `group`, `none`"),
        ("max-size = 16384\nencoding = \"webp\"", "holds 16383 pixels a side"),
        ("encoding = \"jpg\"", "did you mean `jpeg`?"),
    ];
    for (options, cause) in cases {
        Project::with(&[&format!("atlas\n{options}")])
            .run(&["publish"])
            .exits(2)
            .says("aigrette.toml")
            .says(cause)
            .says("help: ");
    }
    let project = Project::empty().png("art/a.png", &picture(70, 9, 0, 0));
    project.run(&["pack", "art", "--out", "a.pct", "--rotate"]).exits(2).says("Phaser cannot draw");
    project
        .run(&["pack", "art", "--out", "a.pct", "--max-size", "100", "--power-of-two"])
        .exits(1)
        .says("a page holds 64×64");
}

#[test]
fn a_margin_is_kept_as_far_as_the_source_has_one() {
    let images = [("a.png".to_owned(), placed(1, 10, 20, 29, 0))].into();
    assert_eq!(boxes(&packed(&images, "--trim-margin 2").0, "a"), [Rect { x: 0, y: 8, w: 23, h: 32 }].into());
}

#[test]
fn an_animation_gets_one_box_unless_that_grows_it_too_much() {
    let mut images: BTreeMap<_, _> =
        (1..=11).map(|i| (format!("walk_{i}.png"), placed(4 + i % 3, 6, 20, 20, i))).collect();
    images.extend((1..=4).map(|i| (format!("fly_{i}@2x.png"), placed(i * 6, i * 6, 8, 8, i))));
    // The same pixels at another place in the box are no duplicate, and a blank frame does not widen the box.
    images.insert("walk_12.png".to_owned(), placed(6, 6, 20, 20, 1));
    images.insert("walk_13.png".to_owned(), Image::blank(Size { w: 40, h: 40 }));
    images.insert("walk.png".to_owned(), placed(0, 0, 9, 9, 0));
    let (atlas, text) = packed(&images, "--trim-margin 0 --trim group");
    assert_eq!(boxes(&atlas, "walk_"), [Rect { x: 4, y: 6, w: 22, h: 20 }].into());
    assert_eq!((boxes(&atlas, "fly").len(), boxes(&atlas, "walk.").len()), (4, 1));
    // Full rows, and then a short one.
    let blocks: Vec<_> = text.lines().filter(|line| line.contains("walk_")).collect();
    assert!(blocks.len() <= 2 && blocks.iter().any(|line| line.starts_with("walk_#1-")), "{text}");
    assert_eq!(boxes(&packed(&images, "--trim-margin 0 --trim group --group-growth 1000").0, "fly").len(), 1);
    assert_eq!(boxes(&packed(&images, "--trim-margin 0 --trim group --group-growth 0").0, "walk_").len(), 4);
    // Nor is a box kept that no page holds.
    assert_eq!(
        boxes(&packed(&images, "--trim-margin 0 --trim group --group-growth 1000 --max-size 24").0, "fly").len(),
        4
    );
}

#[test]
fn animations_can_be_kept_on_one_page_each() {
    let frames = ["a", "b", "c"].into_iter().flat_map(|name| (0..6).map(move |frame| format!("{name}_{frame}.png")));
    let images = frames.zip(0..).map(|(name, seed)| (name, picture(18, 18, 0, seed))).collect();
    let spread = |flags| {
        let pages = packed(&images, flags).0.pages.into_iter();
        pages
            .map(|page| page.frames.iter().map(|frame| &frame.name[..1]).collect::<BTreeSet<_>>().len())
            .collect::<Vec<_>>()
    };
    assert_eq!(spread("--max-size 60").len(), 2);
    assert_eq!(spread("--max-size 60 --keep-animations"), [1, 1, 1]);
}

#[test]
fn a_rotated_frame_lies_clockwise_and_one_with_a_grid_never_does() {
    let tall = |seed| png(&picture(4, 30, 0, seed));
    let atlas = "atlas\nformat = \"json\"\nrotate = true\nmax-size = \"40x20\"";
    let project = Project::with(&[atlas]).resource("ui.a", "image", "a.png", tall(0));
    let run = project.publish();
    let frame = &run.json("resource/ui.json")["frames"]["ui.a"];
    assert_eq!((&frame["rotated"], &frame["frame"]), (&json!(true), &json!({ "x": 1, "y": 1, "w": 4, "h": 30 })));
    let page = Image::decode(&run.files["resource/ui.png"]).unwrap();
    assert_eq!(page.size(), Size { w: 32, h: 6 });
    // The source's top left pixel is at the top right.
    assert_eq!(page.rgba()[(32 + 30) * 4..][..4], picture(4, 30, 0, 0).rgba()[..4]);

    let project = project.chain(&[atlas, "phaser-pack"]);
    project.run(&["publish"]).exits(1).says("the atlas `ui` has rotated frames, which Phaser draws wrongly");
    let grid = json!({ "name": "ui.b", "type": "image", "url": "b.png", "scale9grid": "1,1,1,1" });
    project.file("resource/b.png", tall(1)).entry(grid).run(&["publish"]).exits(1).says("b.png: the image is 4×30");
}

#[test]
fn a_sweep_prints_its_table_and_writes_only_what_is_asked() {
    let sizes = [vec![(64, 64); 12], vec![(128, 128); 6], vec![(32, 32); 4], vec![(128, 64); 2]].concat();
    let project =
        folder(&sizes.into_iter().zip(0..).map(|((w, h), i)| (format!("{i}.png"), picture(w, h, 0, i))).collect());
    let before = tree(&project.path(""));
    let run = project.run(&["pack", "art", "--sweep", "--packer", "shelf"]).exits(0);
    assert_snapshot!(run.says("measured 24 images and wrote nothing").printed, @"
    page         placed  overflow  shelves  permille
    256×256           6        18        3       437
    512×512          24         0        5       640  <- the smallest that holds everything
    1024×1024        24         0        3       160
    2048×2048        24         0        1        40
    ");
    // It goes past `max-size` until a page holds everything.
    let run = project.run(&["pack", "art", "--sweep", "--max-size", "100", "--json"]).exits(0);
    let rows = serde_json::from_str::<Value>(&run.printed).unwrap()["sweep"].take();
    assert_eq!(
        rows[3],
        json!({ "page": { "w": 512, "h": 512 }, "allowed": false, "placed": 24, "overflow": 0, "shelves": null, "permille": 640 })
    );
    let limits = ["pack", "art", "--sweep", "--packer", "shelf", "--max-size", "1024x300", "--multiple-of", "7"];
    assert_snapshot!(project.run(&limits).exits(0).printed, @"
    page         placed  overflow  shelves  permille
    252×252           6        18        3       451
    511×511          24         0        5       643  <- the smallest that holds everything  (over --max-size)
    1022×1022        24         0        3       160  (over --max-size)
    ");
    assert_eq!(tree(&project.path("")), before);
    let run = project.run(&["pack", "art", "--sweep", "--out", "a.pct", "--effort", "fast"]).exits(0);
    assert!(run.printed.contains("the smallest") && project.path("a.png").exists());
    project.run(&["pack", "art"]).exits(2).says("--out");
}
