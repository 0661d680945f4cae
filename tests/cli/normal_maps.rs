//! `hero_n.png` lies on a second page, exactly where `hero.png` lies on the first.

use std::fs;

use aigrette::texture::{Image, Size};
use serde_json::Value;

use crate::project::{Project, picture, png, tree};

/// Vectors of length 1. Another seed gives other vectors.
fn normals(w: u32, h: u32, seed: u32) -> Image {
    let pixel = |at: u32| {
        let [x, y] = [at * 7 + seed, at * 13 / w + 5 * seed].map(|part| (part % 101) as f32 / 100.0 - 0.5);
        [x, y, (1.0 - x * x - y * y).sqrt(), 1.0].map(|part| ((part + 1.0) * 127.5).round() as u8)
    };
    Image::from_rgba(Size { w, h }, (0..w * h).flat_map(pixel).collect()).unwrap()
}

/// `hero` and `twin` have the same colours. `arrow_n` is no normal map.
fn art() -> Project {
    let images = [
        ("hero", picture(12, 40, 3, 1)),
        ("hero_n", normals(12, 40, 1)),
        ("twin", picture(12, 40, 3, 1)),
        ("twin_n", normals(12, 40, 2)),
        ("arrow", picture(44, 8, 0, 2)),
        ("arrow_n", picture(44, 8, 0, 3)),
    ];
    images.iter().fold(Project::empty(), |project, (name, image)| project.png(&format!("art/{name}.png"), image))
}

fn pixel(image: &Image, x: u64, y: u64) -> [u8; 4] {
    image.rgba().as_chunks().0[(y * u64::from(image.size().w) + x) as usize]
}

#[test]
fn each_pixel_of_a_frame_has_its_normal_in_the_same_place() {
    let cases: [&[&str]; 4] = [&[], &["--rotate"], &["--layout", "polygon"], &["--encoding", "webp-lossy", "--bleed"]];
    for flags in cases {
        let project = art();
        project.run(&[&["pack", "art", "--out", "out/a.json"], flags].concat()).exits(0).says("2 normal maps");
        let files = tree(&project.path("out"));
        let (page, atlas) =
            (Image::decode(&files["a_n.png"]).unwrap(), serde_json::from_slice::<Value>(&files["a.json"]).unwrap());
        assert_eq!(atlas["frames"].as_object().unwrap().len(), 4);
        for (name, seed) in [("hero.png", 1), ("twin.png", 2)] {
            let (frame, map) = (&atlas["frames"][name], normals(12, 40, seed));
            let at = |field: &str| ["x", "y"].map(|key| frame[field][key].as_u64().unwrap());
            let ([left, top], [cut_x, cut_y]) = (at("frame"), at("spriteSourceSize"));
            for (x, y) in (3..9).flat_map(|x| (3..37).map(move |y| (x, y))) {
                assert_eq!(pixel(&page, left + x - cut_x, top + y - cut_y), pixel(&map, x, y), "{name} {flags:?}");
            }
        }
        let [x, y] = ["x", "y"].map(|key| atlas["frames"]["arrow_n.png"]["frame"][key].as_u64().unwrap());
        assert_eq!(pixel(&page, x + 4, y + 4), [128, 128, 255, 255]);
    }
}

#[test]
fn pack_replaces_and_deletes_only_its_own_page_of_normals() {
    let (project, pack) = (art(), ["pack", "art", "--out", "art/a.json"]);
    project.run(&pack).exits(0);
    project.write("art/hero_n.png", png(&normals(12, 40, 9)));
    project.run(&pack).exits(0).says("4 frames");
    let painted = png(&Image::decode(&fs::read(project.path("art/a_n.png")).unwrap()).unwrap());
    project.run(&[&pack[..], &["--normal-maps=false"]].concat()).exits(0).says("6 frames");
    assert!(!project.path("art/a_n.png").exists());

    let (project, pack) = (art().file("out/a_n.png", &painted), ["pack", "art", "--out", "out/a.json"]);
    project.run(&pack).exits(1).says("which `pack` did not write");
    project.run(&[&pack[..], &["--normal-maps=false"]].concat()).exits(0);
    assert_eq!(fs::read(project.path("out/a_n.png")).unwrap(), painted);
}

#[test]
fn a_project_lists_a_hashed_page_of_normals_for_each_scale() {
    let atlas = "atlas\nformat = 'phaser'\nscales = [1, 0.5]\natlases.all = ['art']";
    let project = art().chain(&["scan\nfolder = 'art'", atlas, "phaser-pack", "version\nhash-manifests = true"]);
    let run = project.publish().says("6 images merged, 0 unmerged");
    let descriptors = run.files.iter().filter(|(path, _)| path.contains("all") && path.ends_with(".json"));
    let pages = descriptors.map(|(_, bytes)| serde_json::from_slice::<Value>(bytes).unwrap()["textures"][0].take());
    let sizes = pages.map(|page| {
        let file =
            |key: &str| Image::decode(&run.files[&format!("art/{}", page[key].as_str().unwrap())]).unwrap().size();
        assert_eq!(file("normalMap"), file("image"));
        file("image")
    });
    assert_eq!(sizes.collect::<std::collections::BTreeSet<_>>().len(), 2);
    assert!(run.paths().iter().all(|path| !path.contains("hero")) && run.is_hashed("art/all_n.png"));
}

#[test]
fn what_cannot_be_honoured_is_said() {
    let project = art().png("art/hero_n.png", &normals(6, 20, 1));
    let pack = ["pack", "art", "--out", "a.json"];
    project.run(&pack).exits(0).says("the normal map is 6×20, and hero.png is 12×40, so it is packed as a frame");
    project.run(&[&pack[..], &["--normal-maps"]].concat()).exits(1).says("give both the same size");
    let project = art().chain(&["scan\nfolder = 'art'", "atlas\nnormal-maps = true\natlases.all = ['art']"]);
    project.run(&["publish"]).exits(1).says("choose the format `phaser`");
}
