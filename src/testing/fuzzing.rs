//! What must hold for any bytes, in each parser of ours. `fuzz/` has a target for each, and a test here runs their seeds,
//! among which are the inputs that once failed.

use std::collections::BTreeMap;

use crate::engines::egret::manifest::Manifest;
use crate::files::text;
use crate::formats::artwork::{self, Artwork, Outline};
use crate::formats::atlas::read;
use crate::formats::truncation;
use crate::formats::{json, pct, sheet};
use crate::refs::{Edited, References, Rules, Site};
use crate::texture::{Header, Image, Size};
use crate::{Contents, ProjectPath};

/// The files beside the one under test.
const NEIGHBOURS: [&str; 6] = ["a.png", "b c.png", "d/e.png", "鹭.png", "f.js", "g.json"];

/// Panics if the parser of this target does, or gives something that it must not.
pub fn run(target: &str, bytes: &[u8]) {
    match target {
        "css" | "html" => references(&format!("x.{target}"), bytes),
        "script" => references("x.js", bytes),
        "xml" => ["x.tmx", "x.exml"].into_iter().for_each(|name| references(name, bytes)),
        "lines" => ["x.fnt", "x.atlas", "x.tpsheet"].into_iter().for_each(|name| references(name, bytes)),
        "json" => {
            references("manifest_1.json", bytes);
            drop(sheet::read(&String::from_utf8_lossy(bytes)));
            pack(bytes);
        }
        "res" => {
            references("x.res.json", bytes);
            text::decode(bytes).iter().for_each(|text| res_manifest(text));
        }
        "pct" => {
            references("x.pct", bytes);
            drop(pct::read(&String::from_utf8_lossy(bytes)));
        }
        "atlas" => atlas(bytes),
        "image" => image(bytes),
        "aseprite" => [false, true].into_iter().for_each(|slices| draw(artwork::read_aseprite(bytes, slices))),
        "psd" => {
            draw(artwork::read_psd(bytes));
            draw(artwork::read_psd_layers(bytes, true));
        }
        #[cfg(feature = "svg")]
        "svg" => drop((
            artwork::svg::links(bytes),
            artwork::svg::draw(bytes, &[], 0.05, (1.5, crate::texture::EdgeMode::Nothing)),
        )),
        #[cfg(not(feature = "svg"))]
        "svg" => {}
        _ => panic!("there is no target `{target}`"),
    }
}

fn path(text: &str) -> ProjectPath {
    ProjectPath::new(text).unwrap()
}

/// Renaming all that the graph allows must break no reference, and keep text of any encoding as it was.
fn references(name: &str, bytes: &[u8]) {
    let listing = serde_json::json!({"resources": [{"name": "x", "type": "bin", "url": name}]}).to_string();
    let mut files: BTreeMap<_, _> = NEIGHBOURS.into_iter().map(|name| (path(name), Contents::from(""))).collect();
    files.extend([(path(name), bytes.to_vec().into()), (path("all.res.json"), listing.into())]);
    let graph = |files: &BTreeMap<_, _>| References::of(files.iter(), Rules::default());

    let source = graph(&files);
    drop((source.dangling(), source.misspellings(), source.manifest_mistakes(), source.shared_subkeys()));
    let spliced = |Edited { path, bytes, edits }| (path, Contents::from(text::splice(&bytes, edits)));
    files.extend(source.fix_urls().unwrap().into_iter().map(spliced));
    let before = graph(&files);
    let free = NEIGHBOURS.into_iter().map(path).filter(|file| before.pin(file).is_none());
    let moves: BTreeMap<_, _> = free.map(|old| (old.clone(), path(&old.as_str().replace('.', ".1234.")))).collect();
    files.extend(before.rewrite(&moves).unwrap().into_iter().map(spliced));
    for (old, new) in &moves {
        let contents = files.remove(old).unwrap();
        files.insert(new.clone(), contents);
    }

    let after = graph(&files);
    let suspects = after.suspects(&before).into_iter().map(|gap| (gap, String::new())).collect();
    assert_eq!(after.breaches(&suspects), []);
    assert_eq!(after.errors().count(), source.errors().count());
    for (old, new) in &moves {
        let followers = |graph: &References, file| graph.to(file).filter(|to| to.follows()).count();
        // A URL that led nowhere may happen to have the new name.
        assert!(followers(&after, new) >= followers(&before, old), "{old}");
    }
    let garbled = |bytes: &[u8]| bytes.utf8_chunks().flat_map(|chunk| chunk.invalid().to_vec()).collect::<Vec<_>>();
    assert_eq!(garbled(&files[name].bytes().unwrap()), garbled(bytes));
}

/// Leading a pack to the output folder must leave every file that it found within its reach.
fn pack(bytes: &[u8]) {
    let mut files: BTreeMap<_, _> = NEIGHBOURS.into_iter().map(|name| (path(name), Contents::from(""))).collect();
    let Some(text) = str::from_utf8(bytes).ok().filter(|text| json::is_strict(text)) else { return };
    files.insert(path("x.json"), text.into());
    let rules = Rules { site: Site { root: String::new(), base_url: Some("out/".to_owned()) }, ..Rules::default() };
    let before = References::of(files.iter(), rules.clone());
    before.packs().for_each(|(_, pack)| assert_eq!(pack.write(), text));
    files.extend(before.rebase_packs());
    let after = References::of(files.iter(), rules);
    assert!(json::is_strict(&files["x.json"].text().unwrap()) && after.packs().count() == before.packs().count());
    for followed in before.from(&path("x.json")).filter(|to| to.follows()) {
        assert!(after.to(followed.to()).next().is_some(), "{}", followed.to());
    }
}

fn res_manifest(text: &str) {
    let Ok(mut manifest) = Manifest::read(text) else { return };
    if let Ok((strict, _)) = json::make_strict(text) {
        assert!(json::is_strict(&strict));
    }
    manifest.resources.reverse();
    manifest.group_mut("added").set_keys(&["a", "b"]);
    let again = Manifest::read(&manifest.write()).unwrap();
    let names = |manifest: &Manifest| manifest.resources.iter().map(|one| one.name().to_owned()).collect::<Vec<_>>();
    assert_eq!((names(&again), again.groups().len()), (names(&manifest), manifest.groups().len()));
}

fn atlas(bytes: &[u8]) {
    let page = Image::blank(Size { w: 16, h: 12 });
    let all = read::read(bytes).ok().flatten().unwrap_or_default();
    for (index, cut) in all.frames.iter().take(100).flat_map(|frame| &frame.cut) {
        assert!(*index < all.pages.len());
        // Large pictures are within the limits, but would slow the search.
        let is_small = |at: &[f64; 2]| !at.iter().any(|side| (256.0..20_000.0).contains(&side.abs()));
        let Ok(geometry) = cut(page.size()) else { continue };
        if geometry.triangles.as_flattened().iter().map(|corner| &corner.at).chain([&geometry.size]).all(is_small) {
            drop(geometry.restore(&page));
        }
    }
}

fn image(bytes: &[u8]) {
    let contents = Contents::from(bytes.to_vec());
    drop(truncation::check(&path("x.wav"), &contents));
    // Large images are within the limits, but would slow the search.
    if Header::read(bytes).is_ok_and(|header| header.is_none_or(|header| header.size.area() <= 1 << 16)) {
        drop(truncation::check(&path("x.png"), &contents));
        if let Some((image, shown)) = Image::decode(bytes).ok().and_then(|image| Some((image.to_srgb(bytes)?, image))) {
            assert_eq!(image.size(), shown.size());
        }
    }
}

/// Each picture must hold its nine-slice centre, and each tag must name frames that are there.
fn draw(read: crate::Result<Box<dyn Artwork + '_>>) {
    let Ok(artwork) = read else { return };
    let Outline { pictures, tags, .. } = artwork.outline();
    let last = pictures.last().unwrap().number;
    assert!(tags.iter().all(|tag| !tag.frames.is_empty() && tag.frames.iter().max().copied() <= last));
    for (index, picture) in pictures.iter().enumerate().take(4) {
        if let Some((image, centre)) = artwork.draw(index).ok().zip(picture.nine_slice) {
            assert!(centre.right() <= image.size().w && centre.bottom() <= image.size().h);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_seed_passes() {
        let seeds = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/seeds")).min_depth(2);
        let run = |seed: walkdir::DirEntry| {
            println!("{}", seed.path().display());
            let target = seed.path().parent().unwrap().file_name().unwrap().to_str().unwrap();
            super::run(target, &std::fs::read(seed.path()).unwrap());
        };
        assert!(seeds.into_iter().map(Result::unwrap).map(run).count() >= 9);
    }
}
