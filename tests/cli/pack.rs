//! `aigrette pack`.

use std::collections::BTreeMap;

use aigrette::formats::{pct, sheet};
use aigrette::texture::Image;
use insta::assert_snapshot;

use crate::project::{Project, picture, restore, tree};

fn folder(images: &BTreeMap<String, Image>) -> Project {
    images.iter().fold(Project::empty(), |project, (name, image)| project.png(&format!("art/{name}"), image))
}

fn text(files: &BTreeMap<String, Vec<u8>>, name: &str) -> String {
    String::from_utf8(files[name].clone()).unwrap()
}

#[test]
fn all_eight_records_are_used() {
    let mut images: BTreeMap<_, _> = (1..=11).map(|i| (format!("hero/walk_{i}.png"), picture(12, 12, 1, i))).collect();
    images.extend((8..=10).map(|i| (format!("hero/idle_{i:02}.png"), picture(12, 12, 1, 1))));
    images.insert("sky.png".to_owned(), picture(46, 46, 0, 0));
    let project = folder(&images);
    project
        .run(&["pack", "art", "--out", "out/a.pct", "--max-size", "48", "--trim-margin", "0"])
        .exits(0)
        .says("15 frames on 2 pages");
    let files = tree(&project.path("out"));
    assert_eq!(files.keys().collect::<Vec<_>>(), ["a-1.png", "a.pct", "a.png"]);
    assert_eq!(restore(&pct::read(&text(&files, "a.pct")).unwrap().pages, |page| files[page].clone()), images);
    assert_snapshot!(text(&files, "a.pct"), @"
    PCT:1.0
    P:a.png,RGBA8888,48,48,1
    P:a-1.png,RGBA8888,48,36,1
    F:hero
    #0
    sky~1|0|1,1,46,46
    #1
    B:0,0,4,10,10|12,12,1,1
    0/idle_08,0/walk_#2-8~1
    B:0,24,3,10,10|12,12,1,1
    0/walk_#9-11~1
    A:0/idle_08~1=0/idle_#09-10,0/walk_1~1
    ");
}

#[test]
fn formats_with_one_page_get_a_descriptor_for_each() {
    let images: BTreeMap<_, _> =
        [("a.png", 0), ("b.PNG", 1)].map(|(name, i)| (name.to_owned(), picture(10, 8, i, i))).into();
    let project = folder(&images).file("art/notes.txt", "").file("art/._a.png", "").file("out/other.txt", "mine");
    project.run(&["pack", "art", "--out", "out/a.json", "--max-size", "12", "--trim-margin", "0"]).exits(0);
    let files = tree(&project.path("out"));
    assert_eq!(files.keys().collect::<Vec<_>>(), ["a-1.json", "a-1.png", "a.json", "a.png", "other.txt"]);
    assert_snapshot!(text(&files, "a-1.json"), @r#"{"frames":{"b.PNG":{"frame":{"x":1,"y":1,"w":8,"h":6},"rotated":false,"trimmed":true,"spriteSourceSize":{"x":1,"y":1,"w":8,"h":6},"sourceSize":{"w":10,"h":8}}},"meta":{"image":"a-1.png","format":"RGBA8888","size":{"w":10,"h":8},"scale":"1"}}"#);

    project.run(&["pack", "art", "--out", "out/a.json", "--max-size", "12", "--format", "egret"]).exits(0);
    let files = tree(&project.path("out"));
    let pages = ["a.json", "a-1.json"].map(|name| sheet::read(&text(&files, name)).unwrap());
    assert_eq!(restore(&pages, |page| files[page].clone()), images);
}

#[test]
fn options_are_flags() {
    let project = Project::empty().png("art/a.png", &picture(10, 10, 2, 0));
    project.run(&["pack", "art", "--out", "a.pct", "--trim", "none", "--padding", "3", "--effort", "max"]).exits(0);
    assert_eq!(text(&tree(&project.path("")), "a.pct"), "PCT:1.0\nP:a.png,RGBA8888,16,16,3\na~1|0|3,3,10,10\n");
}

#[test]
fn any_number_of_jobs_gives_the_same_bytes() {
    let project = folder(
        &(0..200).map(|i| (format!("{i}.png"), picture(5 + i * 7 % 31, 5 + i * 11 % 37, i % 3, i % 150))).collect(),
    );
    let [one, five] = ["1", "5"].map(|jobs| {
        project.run(&["pack", "art", "--out", &format!("{jobs}/a.pct"), "--max-size", "200", "--jobs", jobs]).exits(0);
        tree(&project.path(jobs))
    });
    assert_eq!(one, five);
}

#[test]
fn an_atlas_among_its_images_is_not_packed_again_and_overwrites_none() {
    for out in ["art/atlas.pct", "art/atlas.json"] {
        let project = Project::empty().png("art/a.png", &picture(4, 4, 0, 0));
        project.run(&["pack", "art", "--out", out]).exits(0);
        let first = tree(&project.path(""));
        project.run(&["pack", "art", "--out", out]).exits(0);
        project.run(&["pack", "art", "--out", "art/a.pct"]).exits(1).says("would overwrite this image");
        assert_eq!(tree(&project.path("")), first);
    }
}

#[test]
fn mistakes_write_nothing() {
    let project =
        Project::empty().png("art/a.png", &picture(9, 9, 0, 0)).file("bad/a.png", "GIF").file("none/a.txt", "");
    let before = tree(&project.path(""));
    project.run(&["pack", "nowhere", "--out", "a.pct"]).exits(2).says("no such folder");
    project.run(&["pack", "art", "--out", "a.txt"]).exits(2).says("does not tell the format");
    project.run(&["pack", "art", "--out", "a.png", "--format", "pct"]).exits(2).says("must name the descriptor");
    project.run(&["pack", "art", "--out", "a.pct", "--padding", "4294967295"]).exits(2).says("leaves no room");
    project.run(&["pack", "art", "--out", "a,b.pct"]).exits(1).says("cannot hold the page name \"a,b.png\"");
    project.run(&["pack", "art", "--out", "a.pct", "--max-size", "8"]).exits(1).says("a.png: the image is 9×9");
    project.run(&["pack", "bad", "--out", "a.pct"]).exits(1).says("a.png: the image is broken");
    project.run(&["pack", "none", "--out", "a.pct"]).exits(1).says("has no images");
    assert_eq!(tree(&project.path("")), before);
}

#[test]
fn only_an_atlas_makes_an_image_its_page() {
    let project =
        Project::empty().png("art/hero.png", &picture(4, 4, 0, 0)).file("art/hero.json", r#"{"file": "hero.png"}"#);
    project.run(&["pack", "art", "--out", "art/hero.json"]).exits(1).says("which `pack` did not write");
    project.run(&["pack", "art", "--out", "art/hero.json", "--overwrite"]).exits(1).says("would overwrite this image");
}

#[test]
fn its_own_earlier_pages_are_not_packed_and_go_when_they_are_needed_no_more() {
    let project = Project::empty().png("art/a.png", &picture(4, 4, 0, 0)).png("art/b.png", &picture(4, 4, 0, 1));
    project.run(&["pack", "art", "--out", "art/at.pct", "--max-size", "6"]).exits(0).says("2 pages");
    project.run(&["pack", "art", "--out", "art/at.pct", "--strict"]).exits(0).says("2 frames on 1 page");
    assert_eq!(tree(&project.path("art")).keys().collect::<Vec<_>>(), ["a.png", "at.pct", "at.png", "b.png"]);
}

#[test]
fn frames_that_are_numbered_in_brackets_share_a_box() {
    let project =
        Project::empty().png("in/w (1).png", &picture(40, 40, 4, 1)).png("in/w (2).png", &picture(40, 40, 5, 2));
    project.run(&["pack", "in", "--out", "out/a.json", "--trim", "group"]).exits(0);
    let atlas: serde_json::Value = serde_json::from_slice(&std::fs::read(project.path("out/a.json")).unwrap()).unwrap();
    assert_eq!(["w (1).png", "w (2).png"].map(|name| &atlas["frames"][name]["frame"]["w"]), [34, 34]);
}

#[test]
fn it_overwrites_no_source_and_no_sheet_of_another_tool_at_any_scale() {
    let sheet = r#"{"frames": {}, "meta": {"app": "https://www.codeandweb.com/texturepacker", "image": "a.png"}}"#;
    for (path, bytes) in [("art/a@0.5x.png", crate::project::png(&picture(4, 4, 0, 1))), ("art/a.json", sheet.into())] {
        let project = Project::empty().png("art/b.png", &picture(4, 4, 0, 0)).file(path, bytes);
        let before = tree(&project.path("art"));
        project
            .run(&["pack", "art", "--out", "art/a.json", "--format", "pixi", "--scales", "1,0.5"])
            .exits(1)
            .says(path);
        assert!(tree(&project.path("art")) == before);
    }
}

#[test]
fn it_never_packs_its_own_variants() {
    let project = Project::empty().png("art/b.png", &picture(4, 4, 0, 0));
    let flags = "pack art --out art/a.json --format pixi --scales 1,0.5 --encoding webp --fallback png --strict";
    for _ in 0..2 {
        project.run(&Vec::from_iter(flags.split(' '))).exits(0).says("1 frame on 1 page");
    }
}
