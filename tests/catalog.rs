//! The catalog, as a plugin uses it: the same code for every engine and every atlas format.

use std::sync::{Arc, Mutex};

use aigrette::atlas::{AtlasPacker, Image, Pivot, Size};
use aigrette::catalog::{Asset, Catalog, Kind};
use aigrette::testing::Test;
use aigrette::texture::{Effort, EncodeOptions, Encoding};
use aigrette::{Chain, Context, ProjectPath, Result, Run, hash_names, on_finish};
use serde_json::{Value, json};

/// Each engine's manifest, with the images `ui.a` and `ui.b` in the group `menu`, and a field of the game's own.
fn manifests() -> [(&'static str, Value); 3] {
    let (keys, url) = (["ui.a", "ui.b"], |key: &str| format!("{}.png", &key[3..]));
    let resources = keys.map(|key| json!({ "name": key, "type": "image", "url": url(key) }));
    let files = keys.map(|key| json!({ "type": "image", "key": key, "url": url(key) }));
    let assets = keys.map(|key| json!({ "alias": key, "src": url(key) }));
    [
        (
            "default.res.json",
            json!({ "groups": [{ "name": "menu", "keys": "ui.a,ui.b" }], "resources": resources, "own": 1 }),
        ),
        ("pack.json", json!({ "menu": { "files": files }, "own": 1 })),
        ("manifest.json", json!({ "bundles": [{ "name": "menu", "assets": assets }], "own": 1 })),
    ]
}

/// Runs the edit on each engine's manifest. It gives each run, with a line for each asset that is listed afterwards.
fn after(edit: fn(&mut Context) -> Result<()>) -> [(Run, Vec<String>); 3] {
    manifests().map(|(name, manifest)| {
        let lines = Arc::new(Mutex::new(Vec::new()));
        let seen = lines.clone();
        let list = on_finish(move |cx| {
            let line = |one: &Asset| {
                format!("{} {:?} {:?} {:?}", one.key(), one.kind, Vec::from_iter(one.files()), one.groups)
            };
            *seen.lock().unwrap() = cx.catalog()?.assets().iter().map(line).collect();
            Ok(())
        });
        let chain = Chain::new(aigrette::builtins()).command("edit", on_finish(edit)).command("list", list);
        let run = Test::new(chain).file(name, manifest.to_string()).image("a.png", 4, 4).image("b.png", 5, 5).run();
        assert_eq!(run.problems(), [""; 0], "{name}");
        assert!(run.text(name).unwrap().contains(r#""own":1"#));
        (run, lines.lock().unwrap().clone())
    })
}

#[test]
fn assets_are_added_replaced_and_removed_with_their_groups_and_files() {
    let runs = after(|cx| {
        let (catalog, [new, notes]) =
            (cx.catalog()?, ["new.png", "notes.txt"].map(|path| ProjectPath::new(path).unwrap()));
        cx.create_file(&new, cx.file("a.png").unwrap().contents().clone())?;
        cx.create_file(&notes, "hi")?;
        let mut edit = catalog.edit();
        edit.replace(catalog.get("ui.a").unwrap(), Asset::new("ui.c", &new));
        edit.remove(catalog.get("ui.b").unwrap());
        edit.add(Asset::new("notes", &notes).in_group("level"));
        edit.apply(cx)
    });
    for (run, assets) in runs {
        assert_eq!(assets, [r#"ui.c Image ["new.png"] ["menu"]"#, r#"notes Text ["notes.txt"] ["level"]"#]);
        assert!(run.file("a.png").is_err() && run.file("b.png").is_err());
    }
}

#[test]
fn images_are_packed_in_the_format_of_the_engine_and_hashed_leaves_first() {
    let runs = after(|cx| {
        let catalog = cx.catalog()?;
        let images = || catalog.assets().iter().filter(|asset| asset.kind == Kind::Image);
        let atlas = AtlasPacker::default().pack("", "ui", images().map(|one| (one.key(), one.file().unwrap())), cx)?;
        let (mut edit, files) = (catalog.edit(), Vec::from_iter(atlas[0].files().cloned()));
        edit.merge(images(), atlas);
        edit.apply(cx)?;
        hash_names(files, cx).map(drop)
    });
    for (run, assets) in runs {
        let [descriptor, page] = ["ui.json", "ui.png"].map(|origin| run.file(origin).unwrap().path().to_string());
        assert_eq!(assets, [format!(r#"ui Atlas ["{descriptor}", "{page}"] ["menu"]"#)]);
        assert!(page.len() == "ui.12345678.png".len() && run.text("ui.json").unwrap().contains(&page));
        assert_eq!(run.paths().len(), 3);
    }
}

/// Merges the images that `choose` gives into the atlas `ui`, beside this manifest.
fn merged(manifest: Value, format: &'static str, choose: fn(&Catalog, &Context) -> Vec<Asset>) -> Run {
    let merge = on_finish(move |cx| {
        let catalog = cx.catalog()?;
        let images = choose(&catalog, cx);
        let atlas = AtlasPacker::default().option("format", format)?.pack(
            "",
            "ui",
            images.iter().flat_map(Asset::as_frames),
            cx,
        )?;
        let mut edit = catalog.edit();
        edit.merge(&images, atlas);
        edit.apply(cx)
    });
    let test =
        Test::new(Chain::new(aigrette::builtins()).command("merge", merge)).file("pack.json", manifest.to_string());
    test.image("a.png", 4, 4).image("b.png", 5, 5).image("n.png", 5, 5).run()
}

#[test]
fn a_merge_loses_no_key_and_no_file() {
    let safe = |catalog: &Catalog, cx: &Context| catalog.mergeable_images(cx).unwrap().into_iter().cloned().collect();
    let all = |catalog: &Catalog, _: &Context| catalog.assets().to_vec();
    let pack =
        |second: Value| json!({ "menu": { "files": [{ "type": "image", "key": "a", "url": "a.png" }, second] } });
    let lit = |key| pack(json!({ "type": "image", "key": key, "url": "b.png", "normalMap": "n.png" }));
    assert_eq!(merged(lit("b"), "phaser", safe).paths(), ["b.png", "n.png", "pack.json", "ui.json", "ui.png"]);
    assert!(merged(lit("b"), "phaser", all).problems()[0].contains("`b` is not a single plain image"));
    assert!(merged(lit("ui"), "phaser", safe).problems()[0].contains("two assets would have the key `ui`"));
    assert!(
        merged(lit("b"), "egret", safe).problems()[0].contains("Phaser cannot load `a` from an atlas in this format")
    );

    let aliases =
        json!({ "bundles": [{ "name": "menu", "assets": [{ "alias": ["a", "okButton"], "src": "a.png" }] }] });
    assert!(merged(aliases, "pixi", safe).text("ui.json").unwrap().contains("okButton"));
}

#[test]
fn a_new_bundle_has_the_base_path_of_the_others() {
    let add = on_finish(|cx| {
        let catalog = cx.catalog()?;
        let path = ProjectPath::new(&format!("{}/notes.txt", catalog.folder()))?;
        cx.create_file(&path, "hi")?;
        let mut edit = catalog.edit();
        edit.add(Asset::new("notes", &path));
        edit.apply(cx)
    });
    let manifest = json!({ "bundles": [{ "name": "menu", "assets": [{ "alias": "a", "src": "ui/a.png" }] }] });
    let test = Test::new(Chain::new(aigrette::builtins()).command("add", add)).image("assets/ui/a.png", 4, 4);
    let run = test.file("assets/manifest.json", manifest.to_string()).run();
    assert!(run.text("assets/manifest.json").unwrap().contains(r#""src":"notes.txt""#));
}

#[test]
fn an_edit_of_an_outdated_catalog_is_refused() {
    let twice = on_finish(|cx| {
        let catalog = cx.catalog()?;
        catalog.assets().iter().try_for_each(|asset| {
            let mut edit = catalog.edit();
            edit.remove(asset);
            edit.apply(cx)
        })
    });
    let chain = Chain::new(aigrette::builtins()).step("scan").command("twice", twice);
    let run = Test::new(chain).file("assets/a.txt", "").file("assets/b.txt", "").run();
    assert!(run.problems()[0].contains("has changed since this command got the catalog"));
}

/// A triangle with a transparent border, so that it is trimmed, and worth a polygon.
fn triangle(w: u32, h: u32) -> Image {
    let pixel =
        |x: u32, y: u32| if x > 2 && y > 2 && x * h + y * w < w * h { [x as u8, y as u8, 9, 255] } else { [0; 4] };
    Image::from_rgba(Size { w, h }, (0..h).flat_map(|y| (0..w).flat_map(move |x| pixel(x, y))).collect()).unwrap()
}

#[test]
fn every_format_gives_back_its_frames_pivots_meshes_and_pixels() {
    let settings = [
        ("pct", json!({ "pivot": [0.5, 1], "scales": [1, 0.5] })),
        ("egret", json!({ "by": "prefix" })),
        ("tpsheet", json!({ "layout": "rect" })),
        ("json", json!({ "pivot": [0.5, 1], "rotate": true, "max-size": "128x40" })),
        ("libgdx", json!({ "rotate": true, "max-size": "128x40" })),
        ("starling", json!({ "pivot": [0.5, 1], "rotate": true, "max-size": "128x40" })),
        ("cocos", json!({ "pivot": [0.5, 1], "layout": "polygon" })),
        ("css", json!({ "pivot": [0.5, 1], "scales": [1, 0.5] })),
        ("godot", json!({})),
        ("phaser", json!({ "pivot": [0.5, 1], "layout": "dice" })),
        ("pixi", json!({ "pivot": [0.5, 1], "layout": "polygon", "scales": [1, 0.5] })),
    ];
    let images = [triangle(20, 60), triangle(50, 30), triangle(60, 36)];
    for (format, options) in settings {
        let (wanted, stated) = (images.clone(), options.clone());
        let check = on_finish(move |cx| {
            let mut found = Vec::new();
            for atlas in cx.atlases()? {
                for frame in &atlas.frames {
                    assert_eq!(frame.pivot, stated.get("pivot").map(|_| Pivot { x: 0.5, y: 1.0 }));
                    assert!(stated["layout"] != "polygon" || frame.mesh.is_some());
                    found.push((frame.name.chars().last(), atlas.pixels(frame)?));
                }
            }
            found.sort_by_key(|(name, _)| *name);
            assert_eq!(Vec::from_iter(found.into_iter().map(|(_, image)| image)), wanted);
            cx.create_file("checked.txt", "")
        });
        let chain = Chain::new(aigrette::builtins()).step("scan").option("names", "dotted");
        let chain = chain.step("atlas").option("format", format).option("max-size", 64);
        let chain = options.as_object().unwrap().iter().fold(chain, |chain, (key, value)| chain.option(key, value));
        let png = |image: &Image| image.encode(&EncodeOptions::new(Encoding::Png, Effort::Fast)).unwrap();
        let test = Test::new(chain.step("version").command("check", check));
        let run = images
            .iter()
            .zip(["a", "b", "c"])
            .fold(test, |test, (image, name)| test.file(&format!("assets/ui/{name}.png"), png(image)))
            .run();
        assert!(run.file("checked.txt").is_ok(), "{format}: {:?}", run.problems());
    }
}

#[test]
fn the_atlases_of_other_tools_are_listed_too() {
    let list = on_finish(|cx| {
        let frames = cx.atlases()?.into_iter().flat_map(|atlas| atlas.frames);
        cx.create_file(
            "frames.txt",
            frames.map(|frame| format!("{} {}\n", frame.name, frame.shape.source)).collect::<String>(),
        )
    });
    let starling = r#"<TextureAtlas imagePath="p.png"><SubTexture name="s" x="0" y="0" width="2" height="3" frameX="-1" frameY="0" frameWidth="5" frameHeight="4"/></TextureAtlas>"#;
    let test =
        Test::new(Chain::new(aigrette::builtins()).command("list", list)).image("p.png", 8, 8).file("a.xml", starling);
    let test = test.file("b.atlas", "p.png\nsize: 8,8\narm\nbounds: 0,0,4,2\n");
    let run = test.file("c.tpsheet", ":format=40300\n:texture=p.png\n:size=8x8\nleg;0;0;3;3; 0.5;0.5; 0;0;0;0\n").run();
    assert_eq!(run.text("frames.txt").unwrap(), "s 5×4\narm 4×2\nleg 3×3\n");
}
