//! A game's own Phaser pack or Pixi manifest, and output beside a page that is not ours.

use serde_json::{Value, json};

use crate::project::{Project, picture, tree};
use crate::scanned::with_images;

fn images(keys: &[&str]) -> Vec<Value> {
    keys.iter().map(|key| json!({ "type": "image", "key": key, "url": format!("assets/{key}.png") })).collect()
}

fn with_pack(commands: &[&str], pack: &Value) -> Project {
    let files = ["a.png", "b.png", "c.png", "d.png"];
    with_images(Project::with(commands), &files).file("assets/pack.json", format!("{pack:#}"))
}

/// The config of the project gets these lines before its commands.
fn configured(project: Project, lines: &str) -> Project {
    let commands = std::fs::read_to_string(project.path("aigrette.toml")).unwrap();
    project.file("aigrette.toml", format!("{lines}\n{commands}"))
}

#[test]
fn only_the_urls_of_a_pack_change() {
    let text = r#"{"s": {"n": 1.50, "files": [
        {"url": "assets/a.png", "type": "spritesheet", "key": "b.png", "frameConfig": {"frameWidth": 4}},
        {"type": "font", "key": "f", "url": "assets/f.ttf?v=2"}]}, "meta": {"z": 1e3}}"#;
    let run = with_pack(&["atlas", "version"], &json!({}))
        .file("assets/pack.json", text)
        .file("assets/f.ttf", "font")
        .publish();
    let wanted =
        text.replace("assets/a.png", run.path("assets/a.png")).replace("assets/f.ttf", run.path("assets/f.ttf"));
    assert!(run.is_hashed("assets/a.png") && run.is_hashed("assets/f.ttf"));
    assert_eq!(run.text("assets/pack.json"), wanted);
}

#[test]
fn keyed_images_are_merged_only_when_asked_and_only_within_their_section() {
    let pack = json!({ "one": { "files": images(&["a", "b", "c"]) }, "two": { "files": images(&["d"]) } });
    let run =
        with_pack(&["atlas\nby = \"folder\""], &pack).publish().says("lists it by a key, and `keyed` is \"loose\"");
    assert_eq!(run.json("assets/pack.json"), pack);

    let run = with_pack(&["atlas\nkeyed = \"merge\""], &pack)
        .publish()
        .says("the Phaser runtime for the keys of merged images");
    assert_eq!(run.paths(), ["assets/d.png", "assets/one_atlas.pct", "assets/one_atlas.png", "assets/pack.json"]);
    let merged = run.json("assets/pack.json");
    assert_eq!((&merged["one"]["files"][0]["aigrette"]["images"], &merged["two"]), (&json!(true), &pack["two"]));
    with_pack(&["atlas\nkeyed = \"merge\"\nformat = \"pixi\""], &pack)
        .run(&["publish"])
        .exits(1)
        .says("choose `pct` or `phaser`");
}

#[test]
fn an_image_that_the_game_needs_whole_stays_loose() {
    let mut files = images(&["a", "b", "c", "d"]);
    files[0]["normalMap"] = json!("assets/d.png");
    files[1]["frameConfig"] = json!({});
    files.push(json!({ "type": "tilemapTiledJSON", "key": "map", "url": "assets/map.json" }));
    let map = json!({ "tilewidth": 8, "tilesets": [{ "name": "ground", "image": "../../art/c.png" }] });
    let pack = json!({ "one": { "files": files }, "two": { "files": images(&["d"]) } });
    let project = with_pack(&["atlas\nkeyed = \"merge\"\natlases.all = [\"assets/**\"]"], &pack);
    let run = project.file("assets/map.json", map.to_string()).publish();
    assert_eq!((run.json("assets/pack.json"), &*run.problems()), (pack, ""));
    let run = run
        .says("a.png: stays loose: its entry has a normal map")
        .says("b.png: stays loose: frames have no place for its field");
    run.says("c.png: stays loose: assets/map.json uses the file")
        .says("d.png: stays loose: several entries have its key");
}

#[test]
fn what_phaser_takes_for_keys_in_a_map_keeps_its_name() {
    let tilesets = json!([{ "image": "a.png" }, { "tiles": [{ "image": "b.png" }] }]);
    let map = json!({ "tilewidth": 8, "layers": [{ "image": "c.png" }], "tilesets": tilesets });
    let files =
        [images(&["a", "b", "c"]), vec![json!({ "type": "tilemapTiledJSON", "key": "m", "url": "assets/m.json" })]];
    let run = with_pack(&["version"], &json!({ "s": { "files": files.concat() } }))
        .file("assets/m.json", map.to_string())
        .publish();
    assert_eq!(["a", "b", "c"].map(|name| run.is_hashed(&format!("assets/{name}.png"))), [true, false, false]);
}

#[test]
fn a_new_atlas_takes_the_place_of_the_packers() {
    let old = json!({ "type": "atlas", "key": "hero", "textureURL": "hero.png", "atlasURL": "hero.json" });
    let chain =
        ["scan\nfolder = \"sprites\"", "atlas\nformat = \"phaser\"", "phaser-pack\nfile = \"assets/pack.json\""];
    let project = |entry: Value| {
        let sprites = ["hero/run_1", "hero/run_2", "coin/a"].map(|name| format!("sprites/{name}.png"));
        let project = with_pack(&chain, &json!({ "game": { "path": "assets", "prefix": "G.", "files": [entry] } }));
        sprites.iter().fold(project, |project, path| project.png(path, &picture(9, 9, 1, 1)))
    };
    let run = project(old).publish();
    let (pack, url) = (run.json("assets/pack.json"), "../sprites/hero.json");
    assert_eq!(
        pack["game"]["files"][0],
        json!({ "type": "multiatlas", "key": "hero", "atlasURL": url, "path": "sprites/" })
    );
    assert_eq!((crate::scanned::keys(&pack), &*run.problems()), (vec!["game", "coin"], ""));
    assert_eq!(run.json("sprites/hero.anims.json")["anims"][0]["frames"][0]["key"], "G.hero");
    project(json!({ "type": "image", "key": "hero", "url": "a.png" }))
        .run(&["publish"])
        .exits(1)
        .says("this entry has the key `hero`");
}

#[test]
fn beside_a_bundlers_page_paths_start_at_the_root_and_urls_at_the_output() {
    let pack = json!({ "s": { "baseURL": "./", "files": images(&["a"]) }, "far": { "baseURL": "https://x.example", "files": images(&["a"]) } });
    for (source, lines, base) in [
        ("public/assets", "", "packed/"),
        ("assets", "", "packed/"),
        ("assets", "publish.base-url = \"https://cdn.example/g\"", "https://cdn.example/g/"),
    ] {
        let project =
            Project::with(&["version\nhash-manifests = true"]).file(&format!("{source}/pack.json"), pack.to_string());
        let project = project.png(&format!("{source}/a.png"), &picture(5, 5, 0, 1));
        let project = configured(project, &format!("root = \"public\"\npublish.out = \"public/packed\"\n{lines}"));
        project.run(&["publish"]).exits(0);
        // The output is no input to the second run.
        let line: Value =
            serde_json::from_str(&project.run(&["publish", "--json", "--strict"]).exits(0).printed).unwrap();
        assert_eq!(
            (&line["baseUrl"], &line["output"]["files"], &line["output"]["written"]),
            (&json!(base), &json!(2), &json!(0))
        );
        let files = tree(&project.path("public/packed"));
        let written: Value =
            serde_json::from_slice(&files[line["manifests"]["assets/pack.json"].as_str().unwrap()]).unwrap();
        assert_eq!(
            (&written["s"]["path"], &written["s"]["baseURL"], &written["far"]),
            (&json!(base), &json!(""), &pack["far"])
        );
        assert!(files.contains_key(written["s"]["files"][0]["url"].as_str().unwrap()));
    }
}

#[test]
fn what_would_not_be_found_in_the_output_is_an_error() {
    let project = |lines: &str| {
        let project = with_pack(&[], &json!({ "s": { "files": images(&["a"]) } }));
        configured(project, &format!("root = \"public\"\npublish.out = \"public/packed\"\n{lines}"))
    };
    project("exclude = [\"**/a.png\"]").run(&["publish"]).exits(1).says("assets/a.png is no input");
    let twice = project("").file("public/assets/b.png", "other");
    twice.run(&["publish"]).exits(1).says("two files claim this path: assets/b.png and public/assets/b.png");
    project("publish.base-url = \"a?v=1\"")
        .run(&["publish"])
        .exits(2)
        .says("aigrette.toml:3:20: `base-url` is no URL of a folder");
}

#[test]
fn build_can_inherit_the_commands_of_publish() {
    let project =
        |lines: &str| configured(with_images(Project::with(&["scan", "atlas", "version"]), &["a/x.png"]), lines);
    let inheriting = project("build = { inherit = true, skip = [\"version\"], override.atlas.encoding = \"webp\" }");
    inheriting.run(&["build"]).exits(0);
    let files = tree(&inheriting.path("dist/build"));
    assert_eq!(files.keys().skip(1).collect::<Vec<_>>(), ["assets/a.pct", "assets/a.webp", "assets/assets.res.json"]);
    assert!(inheriting.publish().is_hashed("assets/a.png"));
    for (lines, cause) in [
        ("build = { inherit = true, skip = [\"verson\"] }", "did you mean `version`?"),
        ("build.skip = [\"version\"]", "add `inherit = true`"),
        ("publish.inherit = true", "only `build` can inherit"),
        ("build = { inherit = true, override.atlas.efort = \"fast\" }", "aigrette.toml:1:42: unknown key `efort`"),
    ] {
        project(lines).run(&["build"]).exits(2).says(cause);
    }
}

#[test]
fn urls_that_start_at_the_host_go_on_doing_so() {
    let phaser = json!({ "s": { "path": "/assets", "files": [{ "type": "texture", "key": "a", "url": { "IMG": { "textureURL": "a.png" } } }] } });
    let pixi = json!({ "bundles": [{ "name": "s", "assets": [{ "alias": "b", "src": "/assets/b.png" }] }] });
    let project = with_pack(&["version"], &phaser).file("assets/manifest.json", pixi.to_string());
    let project = configured(project, "publish.base-url = \"packed\"");
    for (flags, base) in
        [(&[][..], "/packed/"), (&["--root-url", "https://x.example/g/"], "https://x.example/g/packed/")]
    {
        let run = project.run(&[&["publish", "--strict"], flags].concat()).exits(0);
        let section = &run.json("assets/pack.json")["s"];
        assert_eq!(
            (&section["path"], &section["files"][0]["url"]["IMG"]["textureURL"]),
            (&json!(format!("{base}assets/")), &json!(run.name("assets/a.png")))
        );
        assert_eq!(
            run.json("assets/manifest.json")["bundles"][0]["assets"][0]["src"],
            format!("{base}{}", run.path("assets/b.png"))
        );
    }
    project
        .file("assets/pack.json", "{\"s\": {")
        .run(&["publish"])
        .exits(1)
        .says("assets/pack.json:1:")
        .says("the JSON is broken");
}

#[test]
fn a_replaced_atlas_loses_nothing_in_silence() {
    let project = |(format, convert): (&str, &str), pack: Value| {
        let chain = [
            "scan\nfolder = \"sprites\"",
            &format!("atlas\nformat = \"{format}\""),
            &format!("{convert}\nfile = \"assets/pack.json\""),
        ];
        let project = Project::with(&chain).file("assets/pack.json", pack.to_string());
        ["run_1", "run_2"]
            .iter()
            .fold(project, |project, name| project.png(&format!("sprites/hero/{name}.png"), &picture(9, 9, 1, 1)))
    };
    let old = json!({ "alias": ["player", "hero"], "src": "old.json", "data": { "cachePrefix": "p", "imageFilename": "old.png" } });
    let run = project(("pixi", "pixi-manifest"), json!({ "bundles": [{ "name": "all", "assets": [old] }] })).publish();
    let new = json!({ "alias": ["player", "hero"], "src": "sprites/hero.json", "data": { "cachePrefix": "p" } });
    assert_eq!(run.json("assets/pack.json")["bundles"], json!([{ "name": "all", "assets": [new] }]));

    let phaser = |section: Value| project(("phaser", "phaser-pack"), json!({ "s": section }));
    let old = json!({ "type": "multiatlas", "key": "hero", "url": "assets/old.json", "own": 1 });
    let own = json!({ "type": "animation", "key": "a", "url": { "anims": [{ "key": "hero/run" }] } });
    let run = phaser(json!({ "files": [old, own] }))
        .file("assets/old.json", r#"{"frames": [{"pivot": {"x": 0.5, "y": 1}}]}"#)
        .publish();
    let new =
        json!({ "type": "multiatlas", "key": "hero", "own": 1, "atlasURL": "sprites/hero.json", "path": "sprites/" });
    assert_eq!(run.json("assets/pack.json")["s"]["files"], json!([new, own]));
    run.says("assets/old.json: its frames have a `pivot`");
    for (section, cause) in [
        (json!({ "prefix": "ui_", "files": [old] }), "under a `prefix` that has `_`"),
        (json!({ "files": [{ "type": "json", "key": "hero", "url": "x.json" }] }), "this entry has the key `hero`"),
        (json!({ "files": [{ "type": "atlas", "key": "hero", "normalMap": "n.png" }] }), "the normal map of `hero`"),
    ] {
        phaser(section).run(&["publish"]).exits(1).says(cause);
    }
}

#[test]
fn a_misspelt_type_gets_a_warning() {
    let pack = json!({ "s": { "files": [{ "type": "spriteSheet", "key": "a", "url": "assets/a.png" }] } });
    with_pack(&[], &pack)
        .publish()
        .says("Phaser passes over an entry of the type `spriteSheet`")
        .says("did you mean `spritesheet`?");
}
