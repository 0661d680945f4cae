//! `scan` knows every format that the reference graph knows, and writes what each engine loads.

use serde_json::{Value, json};

use crate::project::{Project, Run, picture};

fn project(engine: &str, images: &[&str]) -> Project {
    let last = if engine == "pixi" { "pixi-manifest" } else { "phaser-pack" };
    let project = Project::with(&["scan", &format!("atlas\nformat = '{engine}'"), last]);
    images.iter().fold(project, |project, path| project.png(&format!("assets/{path}"), &picture(8, 8, 0, 0)))
}

fn entries(run: &Run) -> Vec<Value> {
    let (top, list) = match run.files.contains_key("assets/pack.json") {
        true => (run.json("assets/pack.json").as_object().unwrap().values().cloned().collect(), "files"),
        false => (run.json("assets/manifest.json")["bundles"].as_array().unwrap().clone(), "assets"),
    };
    Vec::<Value>::into_iter(top).flat_map(|section| section[list].as_array().unwrap().clone()).collect()
}

/// The type and the key of each entry of a Phaser pack.
fn listed(project: &Project) -> Vec<String> {
    let line = |entry: Value| format!("{} {}", entry["type"].as_str().unwrap(), entry["key"].as_str().unwrap());
    entries(&project.publish()).into_iter().map(line).collect()
}

fn sheet(image: &str, meta: Value) -> String {
    let mut top =
        json!({ "frames": { image.replace('.', "_"): { "frame": { "x": 0, "y": 0, "w": 4, "h": 4 } } }, "meta": meta });
    top["meta"]["image"] = json!(image);
    top.to_string()
}

#[test]
fn a_descriptor_and_its_companions_are_one_asset() {
    let font = r#"<font version="3"><info face="a.png"/><pages><page id="0" file="a.png"/></pages></font>"#;
    let cases = [
        ("a.json", sheet("a.png", json!({ "frameTags": [] })), "aseprite x/a"),
        ("a.xml", r#"<TextureAtlas imagePath="a.png"><SubTexture name="s"/></TextureAtlas>"#.into(), "atlasXML x/a"),
        ("a.xml", font.into(), "bitmapFont x/a"),
        ("a.atlas.txt", "a.png\nsize: 8,8\narm\nbounds: 0,0,4,4\n".into(), "spineAtlas x/a.atlas.txt"),
    ];
    for (name, text, wanted) in cases {
        assert_eq!(listed(&project("phaser", &["x/a.png"]).file(&format!("assets/x/{name}"), text)), [wanted]);
    }
    let sprite =
        project("phaser", &[]).file("assets/fx.json", r#"{"resources": ["fx.ogg", "fx.mp3"], "spritemap": {}}"#);
    let run = sprite.file("assets/fx.ogg", "").file("assets/fx.mp3", "").publish();
    let sounds = ["assets/fx.ogg", "assets/fx.mp3"];
    assert_eq!(
        entries(&run),
        [json!({ "type": "audioSprite", "key": "fx", "jsonURL": "assets/fx.json", "audioURL": sounds })]
    );
}

#[test]
fn the_images_of_maps_and_models_keep_keys_of_their_own() {
    let cases = [
        ("a.ldtk", r#"{"defs": {"tilesets": [{"relPath": "a.png"}]}}"#, "json x/a.ldtk"),
        ("a.gltf", r#"{"asset": {"version": "2.0"}, "images": [{"uri": "a.png"}]}"#, "json x/a.gltf"),
        ("a.tsx", r#"<tileset><image source="a.png"/></tileset>"#, "xml x/a.tsx"),
    ];
    for (name, text, wanted) in cases {
        let mut found = listed(&project("phaser", &["x/a.png"]).file(&format!("assets/x/{name}"), text));
        found.sort();
        assert_eq!(found, ["image x/a", wanted]);
    }
    let model = r#"{"asset": {"version": "2.0"}, "buffers": [{"uri": "a.bin"}]}"#;
    assert_eq!(listed(&project("phaser", &[]).file("assets/a.gltf", model).file("assets/a.bin", "")), ["json a"]);
}

#[test]
fn sheets_that_name_each_other_are_one_asset_only_in_pixi() {
    let [phaser, pixi] = ["phaser", "pixi"].map(|engine| {
        let page = |own: usize| {
            sheet(&format!("s{own}.png"), json!({ "related_multi_packs": [format!("s{}.json", 1 - own)] }))
        };
        project(engine, &["s0.png", "s1.png"]).file("assets/s0.json", page(0)).file("assets/s1.json", page(1))
    });
    assert_eq!(listed(&phaser), ["atlas s0", "atlas s1"]);
    let run = pixi.publish();
    let bytes: usize =
        ["s0.json", "s0.png", "s1.json", "s1.png"].map(|name| run.size(&format!("assets/{name}"))).iter().sum();
    assert_eq!(entries(&run), [json!({ "alias": "s0", "src": "assets/s0.json", "progressSize": bytes })]);
}

#[test]
fn the_formats_of_a_sound_are_one_asset_under_every_name() {
    let project = Project::with(&["scan\nnames = 'file-name'", "pixi-manifest"]);
    let run = project.file("assets/hit.mp3", "").file("assets/hit.ogg", "").publish();
    let sources = ["mp3", "ogg"]
        .map(|format| json!({ "src": format!("assets/hit.{format}"), "format": format, "progressSize": 0 }));
    assert_eq!(entries(&run), [json!({ "alias": ["hit.mp3", "hit.ogg"], "src": sources })]);
}

#[test]
fn entries_have_what_each_loader_needs() {
    let one = |engine, name: &str, text: &str| {
        entries(&project(engine, &[]).file(&format!("assets/{name}"), text).publish()).remove(0)
    };
    let url = "assets/fonts/Old%20Town%281%29.ttf";
    assert_eq!(one("phaser", "fonts/Old Town(1).ttf", ""), json!({ "type": "font", "key": "Old Town(1)", "url": url }));
    assert_eq!(one("pixi", "fonts/Old Town(1).ttf", "")["src"], url);
    assert_eq!(one("phaser", "hit.oga", "")["url"], json!([{ "type": "ogg", "url": "assets/hit.oga" }]));
    assert_eq!(one("pixi", "logo.gif", "")["parser"], "texture");
    assert_eq!(one("pixi", "map.tmj", r#"{"tilewidth": 8, "layers": []}"#)["loadParser"], "loadJson");
    #[cfg(unix)]
    assert_eq!(one("phaser", "ui\\gem.txt", "")["url"], "assets/ui%5Cgem.txt");
}

#[test]
fn phaser_gets_the_first_page_of_a_font_and_a_warning_for_more() {
    let font = r#"<font><pages><page id="1" file="b.png"/><page id="0" file="a.png"/></pages></font>"#;
    let run = project("phaser", &["a.png", "b.png"]).file("assets/f.xml", font).run(&["publish"]).exits(0);
    assert_eq!(entries(&run)[0]["textureURL"], "assets/a.png");
    run.says("Phaser reads only the first of this font's 2 pages");
}

#[test]
fn a_page_that_is_named_by_a_path_on_the_artists_disk_is_found_beside_its_sheet() {
    for path in ["C:\\art\\page.png", "/home/art/page.png"] {
        let run = project("pixi", &["x/page.png"])
            .file("assets/x/walk.json", sheet(path, json!({})))
            .run(&["publish"])
            .exits(0);
        assert_eq!(run.json("assets/x/walk.json")["meta"]["image"], "page.png");
        run.says("is a path on a disk");
    }
}

#[test]
fn html_among_the_assets_is_not_taken_for_the_page() {
    let run = project("phaser", &["logo.png"]).file("assets/form.html", "<input>").publish();
    assert_eq!(entries(&run)[0]["url"], "assets/logo.png");
}

#[test]
fn the_engine_decides_names_and_which_rules_hold() {
    let with = |config: &str| {
        let project = Project::empty()
            .file("aigrette.toml", format!("{config}\npublish.commands = [{{ use = 'scan' }}, {{ use = 'atlas' }}]"));
        project.png("assets/ui/brick_tex.png", &picture(8, 8, 0, 0)).publish()
    };
    assert_eq!(with("engine = 'phaser'").json("assets/assets.res.json")["resources"][0]["subkeys"], "brick_tex");
    assert_eq!(with("engine = 'egret'").json("assets/default.res.json")["resources"][0]["name"], "ui.brick_tex");
}

#[test]
fn every_url_of_a_pack_is_rebased_onto_the_output() {
    let texture = json!({ "type": "texture", "key": "t", "url": { "IMG": { "multiAtlasURL": "assets/m.json", "multiPath": "assets/" } } });
    let sprite = json!({ "type": "audioSprite", "key": "assets/fx", "audioURL": "assets/fx.wav" });
    let pack = json!({ "level": { "front": { "files": [texture, sprite] } } });
    let config =
        "input = ['assets']\nroot = 'public'\npublish.base-url = 'packed'\npublish.commands = [{ use = 'version' }]";
    let project = Project::empty()
        .file("aigrette.toml", config)
        .file("public/index.html", "")
        .file("assets/pack.json", pack.to_string());
    let project =
        project.file("assets/m.json", r#"{"textures": [{"image": "p.png", "frames": []}]}"#).file("assets/p.png", "");
    let run = project.file("assets/fx.json", r#"{"spritemap": {}}"#).file("assets/fx.wav", "").publish();
    let section = &run.json("assets/pack.json")["level"]["front"];
    assert_eq!(
        (&section["path"], &section["files"][0]["url"]["IMG"]["multiPath"]),
        (&json!("packed/"), &json!("packed/assets/"))
    );
    assert_eq!(section["files"][1]["jsonURL"], run.path("assets/fx.json"));
    assert!(run.is_hashed("assets/fx.json") && run.is_hashed("assets/p.png"));
}

#[test]
fn an_option_that_changes_no_pixel_redoes_no_page() {
    let project = project("phaser", &["hero/walk_1.png", "hero/walk_2.png"]);
    project.publish();
    let project = project.chain(&["scan", "atlas\nformat = 'phaser'\nframe-rate = 12", "phaser-pack"]);
    assert_eq!(project.run(&["publish", "--verbose"]).exits(0).redone(), [""; 0]);
}

#[test]
fn the_urls_in_a_part_of_an_html_page_resolve_against_the_page() {
    let project = Project::with(&["version"]).file("index.html", "").png("assets/hero.png", &picture(8, 8, 0, 0));
    let run = project.file("assets/form.html", "<img src=assets/hero.png>").publish();
    assert!(!run.is_hashed("assets/hero.png") && run.problems().is_empty(), "{}", run.said);
}

#[test]
fn a_file_that_a_lua_script_names_keeps_its_name() {
    let project = Project::with(&["scan", "version"]).png("assets/hero.png", &picture(8, 8, 0, 0));
    assert!(
        !project.file("main.lua", "love.graphics.newImage('assets/hero.png')").publish().is_hashed("assets/hero.png")
    );
}
