//! Projects with no manifest: `scan` drafts one, and `phaser-pack` or `pixi-manifest` makes the engine's of it.

use serde_json::{Value, json};

use crate::project::{Project, picture, png};

/// Small images that are all unlike, under `assets/`.
pub fn with_images(project: Project, paths: &[&str]) -> Project {
    paths
        .iter()
        .zip(1..)
        .fold(project, |project, (path, seed)| project.png(&format!("assets/{path}"), &picture(12, 10, 2, seed)))
}

pub fn keys(table: &Value) -> Vec<&str> {
    table.as_object().unwrap().keys().map(String::as_str).collect()
}

pub fn frames(multiatlas: &Value) -> Vec<&Value> {
    multiatlas["textures"].as_array().unwrap().iter().flat_map(|page| page["frames"].as_array().unwrap()).collect()
}

#[test]
fn a_folder_is_an_atlas_whose_frames_are_named_in_the_style_chosen() {
    let styles = [
        ("", "", "walk_01"),
        ("", "keys = \"full\"", "hero/walk_01"),
        ("names = \"full-path\"", "", "walk_01.png"),
        ("names = \"full-path\"", "keys = \"full\"\nstrip-extensions = true", "hero/walk_01"),
        ("names = \"file-name\"", "", "walk_01.png"),
        ("names = \"stem\"", "keys = \"full\"", "walk_01"),
        ("names = \"dotted\"", "", "walk_01"),
    ];
    for (names, options, frame) in styles {
        let atlas = format!("atlas\nby = \"folder\"\nformat = \"phaser\"\n{options}");
        let run =
            with_images(Project::with(&[&format!("scan\n{names}"), &atlas, "phaser-pack"]), &["hero/walk_01.png"])
                .publish();
        assert_eq!(run.paths(), ["assets/hero.json", "assets/hero.png", "assets/pack.json"]);
        let entry = json!({ "type": "multiatlas", "key": "hero", "atlasURL": "assets/hero.json", "path": "assets/" });
        assert_eq!(run.json("assets/pack.json"), json!({ "hero": { "files": [entry] } }));
        assert_eq!((&frames(&run.json("assets/hero.json"))[0]["filename"], &*run.problems()), (&json!(frame), ""));
    }
}

#[test]
fn neither_size_nor_number_decides_what_is_a_frame() {
    let project = Project::with(&["scan", "atlas", "phaser-pack"]).png("assets/bg/wide.png", &picture(600, 500, 0, 1));
    let project = with_images(project, &["logo.png", "bg/photo.jpg", "hero/hero.png", "hero/fx/logo.png"]);
    let pack = project.publish().json("assets/pack.json");
    let listed = |section: &str| -> Vec<_> {
        let files = pack[section]["files"].as_array().unwrap().iter();
        files.map(|entry| format!("{}:{}", entry["key"].as_str().unwrap(), entry["type"].as_str().unwrap())).collect()
    };
    let wanted = ["bg/photo:image", "bg:atlasPCT", "hero/fx:atlasPCT", "hero:atlasPCT", "logo:image"];
    assert_eq!(["bg", "hero", "ungrouped"].map(listed).concat(), wanted);
}

#[test]
fn other_files_get_the_types_of_the_engine() {
    let frame = json!({ "filename": "a", "frame": { "x": 0, "y": 0, "w": 1, "h": 1 } });
    let project = |convert| {
        with_images(Project::with(&["scan", convert, "version"]), &["font.png", "array.png", "boy.png"])
            .file("assets/hit.ogg", "OggS")
            .file("assets/hit.mp3", "ID3")
            .file(
                "assets/font.xml",
                "<?xml version=\"1.0\"?><font><pages><page id=\"0\" file=\"font.png\"/></pages></font>",
            )
            .file("assets/array.json", json!({ "frames": [frame], "meta": { "image": "array.png" } }).to_string())
            .file("assets/map.json", r#"{"tilewidth": 8, "layers": []}"#)
            .file("assets/boy.atlas", "boy.png\nsize: 1,1\n")
            .file("assets/boy.json", r#"{"skeleton": {"spine": "4.2"}}"#)
            .file("assets/Title.woff2", "wOF2")
            .file("assets/words.csv", "a,b")
    };
    let run = project("phaser-pack").publish();
    let pack = run.json("assets/pack.json");
    let entries = pack["ungrouped"]["files"].as_array().unwrap();
    let kinds: Vec<_> = entries.iter().map(|entry| entry["type"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["font", "atlas", "spineAtlas", "spineJson", "bitmapFont", "audio", "tilemapTiledJSON", "text"]);
    assert_eq!(entries[5]["url"], json!([run.path("assets/hit.mp3"), run.path("assets/hit.ogg")]));
    run.says("12 files hashed, 1 unhashed");

    let run = project("pixi-manifest").publish();
    let assets = &run.json("assets/manifest.json")["bundles"][0]["assets"];
    assert_eq!(
        assets[0],
        json!({ "alias": "Title", "src": run.path("assets/Title.woff2"), "data": { "family": "Title" }, "progressSize": run.size("assets/Title.woff2") })
    );
    assert_eq!((&assets[2]["alias"], &assets[7]["parser"]), (&json!("boy.atlas"), &json!("text")));
}

#[test]
fn pixi_gets_linked_pages_that_can_be_hashed_and_a_warning_for_namesakes() {
    let chain = ["scan", "atlas\nformat = \"pixi\"\nmax-size = 12", "pixi-manifest", "version"];
    let run = with_images(Project::with(&chain), &["a/x.png", "a/y.png", "a/z.png", "b/x.png"]).publish();
    let others = [run.name("assets/a-1.json"), run.name("assets/a-2.json")];
    assert_eq!(run.json("assets/a.json")["meta"]["related_multi_packs"], json!(others));
    let bytes = |stem: &str| run.size(&format!("assets/{stem}.json")) + run.size(&format!("assets/{stem}.png"));
    let first = json!({ "alias": "a", "src": run.path("assets/a.json"), "progressSize": bytes("a") });
    let later = |page: usize| {
        let size = bytes(&format!("a-{}", page - 1));
        let (alias, src) = (format!("a#{page}"), run.path(&format!("assets/a-{}.json", page - 1)));
        json!({ "alias": alias, "src": src, "data": { "ignoreMultiPack": true }, "aigrette": { "page": page }, "progressSize": size })
    };
    assert_eq!(
        run.json("assets/manifest.json")["bundles"][0],
        json!({ "name": "a", "assets": [first, later(2), later(3)] })
    );
    run.says("8 files hashed").says("the frame `x` of `b` and a frame of `a` have one name in Pixi's cache");
}

#[test]
fn an_atlas_for_the_other_engine_is_an_error() {
    for (format, convert, cause) in
        [("pct", "pixi-manifest", "Pixi cannot load"), ("pixi", "phaser-pack", "Phaser cannot load")]
    {
        let project = Project::with(&["scan", &format!("atlas\nformat = \"{format}\""), convert]);
        with_images(project, &["a/x.png"]).run(&["publish"]).exits(1).says(cause);
    }
}

#[test]
fn tags_are_no_part_of_a_name_and_no_brace_reaches_pixi() {
    let project = with_images(Project::with(&["scan", "pixi-manifest"]), &["art/menu{m}/logo{fix}.png", "art/sky.png"]);
    let run = project.publish();
    let (url, size) = ("assets/art/menu%7Bm%7D/logo%7Bfix%7D.png", run.size("assets/art/menu{m}/logo{fix}.png"));
    let sky =
        json!({ "alias": "art/sky", "src": "assets/art/sky.png", "progressSize": run.size("assets/art/sky.png") });
    let bundles = json!([
        { "name": "menu", "assets": [{ "alias": "art/menu/logo", "src": url, "progressSize": size }] },
        { "name": "default", "assets": [sky] },
    ]);
    assert_eq!(run.json("assets/manifest.json")["bundles"], bundles);
}

#[test]
fn two_frames_cannot_come_to_one_name() {
    let chain = ["scan\nnames = \"full-path\"", "atlas\nstrip-extensions = true"];
    let project = with_images(Project::with(&chain), &["a/x.png"]).file("assets/a/x.webp", png(&picture(5, 5, 0, 1)));
    project
        .run(&["publish"])
        .exits(1)
        .says("assets/a/x.webp: its frame would be `x`, and so would that of assets/a/x.png");
}

#[test]
fn a_file_that_code_may_load_by_its_path_is_a_frame_and_is_published_too() {
    for names in ["path", "full-path", "file-name"] {
        let project = Project::with(&[
            &format!("scan\nnames = \"{names}\""),
            "atlas\nformat = \"phaser\"",
            "phaser-pack",
            "version",
        ]);
        let project =
            project.file("game.js", "load.setPath('assets').image('logo', 'img/logo.png').image('fish', 'fish.png')");
        let run = with_images(project, &["img/logo.png", "img/fish.png", "img/other.png"]).publish();
        assert_eq!(frames(&run.json("assets/img.json")).len(), 3);
        assert_eq!(
            ["logo", "fish", "other"].map(|name| run.files.contains_key(&format!("assets/img/{name}.png"))),
            [true, true, false]
        );
    }
}

#[test]
fn an_atlas_leaves_the_manifest_its_name() {
    let run = with_images(Project::with(&["scan", "atlas\nformat = \"pixi\"", "pixi-manifest"]), &["manifest/a.png"])
        .publish();
    assert_eq!(run.paths(), ["assets/manifest.json", "assets/manifest_2.json", "assets/manifest_2.png"]);
}
