//! `init` on a game that used AssetPack. Every key of the game must stay.

use serde_json::{Value, json};

use crate::adopt_packs::{config, depending_on};
use crate::project::{Project, picture, tree};
use crate::scanned::keys;

fn game(pipes: &str) -> Project {
    let text = format!(
        "export default {{ entry: './raw-assets', output: \"./public/old/\", pipes: [...pixiPipes({pipes})] }};"
    );
    depending_on(json!({ "pixi.js": "8", "vite": "8" }))
        .file(".assetpack.js", text)
        .png("raw-assets/game{m}/hero{tps}/run/1.png", &picture(8, 8, 0, 1))
        .png("raw-assets/menu{m}/sky.png", &picture(8, 8, 0, 2))
}

fn built(project: &Project, name: &str) -> Value {
    project.run(&["build", "--strict"]).exits(0);
    let files = tree(&project.path("public/packed/raw-assets"));
    let found = files.iter().find(|(path, _)| path.starts_with(name) && path.ends_with(".json") && !path.contains('@'));
    serde_json::from_slice(found.unwrap_or_else(|| panic!("{name} is not among {:?}", files.keys())).1).unwrap()
}

/// Each bundle with the aliases of its assets.
fn aliases(project: &Project) -> Value {
    let of_bundle = |bundle: &Value| {
        let assets = bundle["assets"].as_array().unwrap().iter().map(|asset| asset["alias"].clone());
        (bundle["name"].as_str().unwrap().to_owned(), Value::from_iter(assets))
    };
    built(project, "manifest")["bundles"].as_array().unwrap().iter().map(of_bundle).collect()
}

#[test]
fn the_defaults_are_carried_over_and_the_rest_is_listed() {
    let project = game("{}").file(
        "package.json",
        r#"{"dependencies": {"pixi.js": "8", "vite": "8"}, "scripts": {"prebuild": "assetpack"}}"#,
    );
    let run = project.run(&["init", "--strict"]).exits(0).says("not carried over: `data.tags`");
    run.says("take `assetpack` out of the script `prebuild` in package.json, delete public/old/");
    assert_eq!(aliases(&project), json!({ "game": [["game/hero", "hero"]], "menu": [["menu/sky.png", "sky.png"]] }));
    assert_eq!(keys(&built(&project, "game_hero")["frames"]), ["1.png"]);
    for line in
        ["scales = [1.0, 0.5]", "use = \"audio\"\nbitrate = 24\nchannels = 1", "use = \"font\"", "encoding = \"auto\""]
    {
        assert!(config(&project).contains(line), "{line}");
    }
    project.run(&["publish", "--strict"]).exits(0);
}

#[test]
fn options_are_carried_over() {
    let project = game(
        "{ resolutions: { high: 2, default: 1 }, manifest: { createShortcuts: false, trimExtensions: true },
           texturePacker: { texturePacker: { nameStyle: 'relative', removeFileExtension: true } }, compression: { bc7: true } }",
    );
    project.run(&["init", "--strict"]).exits(0).says("not carried over: BC7 textures");
    assert_eq!(aliases(&project), json!({ "game": ["game/hero"], "menu": [["menu/sky.png", "menu/sky"]] }));
    let frames = &built(&project, "game_hero")["frames"];
    assert_eq!((keys(frames), &frames["run/1"]["sourceSize"]["w"]), (vec!["run/1"], &json!(4)));
}

#[test]
fn folders_and_namesakes_that_come_later_are_treated_as_assetpack_does() {
    let project = game("{}");
    project.run(&["init"]).exits(0);
    let project = project
        .png("raw-assets/shop{m}/fx{tps}/spark.png", &picture(8, 8, 0, 3))
        .png("raw-assets/shop{m}/sky.png", &picture(8, 8, 0, 4));
    let found = aliases(&project);
    assert_eq!(found["menu"], json!(["menu/sky.png"]));
    assert_eq!(found["shop"], json!([["shop/fx", "fx"], "shop/sky.png"]));
}
