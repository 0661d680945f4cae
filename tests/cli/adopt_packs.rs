//! `init` on Phaser and Pixi games, and in empty folders for those engines.

use serde_json::json;

use crate::project::{Project, picture, tree};
use crate::scanned::with_images;

pub fn depending_on(packages: serde_json::Value) -> Project {
    Project::empty().file("package.json", json!({ "dependencies": packages }).to_string()).file("index.html", "")
}

pub fn config(project: &Project) -> String {
    std::fs::read_to_string(project.path("aigrette.toml")).unwrap()
}

const PACK: &str = r#"{"all": {"files": [{"type": "image", "key": "a", "url": "assets/a.png"}]}}"#;

#[test]
fn a_starter_goes_only_into_an_empty_folder_and_has_no_warning() {
    for engine in ["phaser", "pixi"] {
        let project = Project::empty().file("LICENSE", "").file(".git/HEAD", "");
        project.run(&["init", "--engine", engine, "--strict"]).exits(0).says("`npm install` and `npm run dev`");
        ["build", "publish", "check"].into_iter().for_each(|action| drop(project.run(&[action, "--strict"]).exits(0)));
        assert!(project.path(&format!("aigrette/{engine}.d.mts")).exists() && project.path(".gitignore").exists());

        let occupied = Project::empty().file("game.js", "");
        occupied.run(&["init", "--engine", engine]).exits(0).says("there is no pack, and no folder `assets`");
        assert!(!occupied.path("package.json").exists());
    }
}

#[test]
fn a_vite_game_with_a_pack_is_told_what_to_change_and_loses_nothing() {
    let project = depending_on(json!({ "phaser": "^3.90.0", "vite": "6" }))
        .file("public/assets/pack.json", PACK)
        .png("public/assets/a.png", &picture(5, 5, 0, 1))
        .file("src/boot.ts", "// Boot\nthis.load.pack('all', 'assets/pack.json');")
        .file("tools/editor/package.json", "{}")
        .file("tools/editor/assets/pack.json", PACK)
        .file("dist/assets/pack.json", PACK);
    let before = tree(&project.path(""));
    let run = project.run(&["init", "--strict"]).exits(0).says("found a Phaser game with 1 manifest");
    run.says("input: public/assets/**\n")
        .says("load the manifest at src/boot.ts:2 from `manifests[\"assets/pack.json\"]`");
    assert!(before.iter().all(|(path, bytes)| std::fs::read(project.path(path)).unwrap() == *bytes));
    assert!(config(&project).contains("format = \"phaser\"") && project.path("aigrette/vite.mjs").exists());
    project.run(&["build", "--strict"]).exits(0);
    project.run(&["publish", "--strict"]).exits(0).says("2 files hashed");
}

#[test]
fn a_game_with_no_bundler_is_published_whole() {
    let project = with_images(Project::empty(), &["a.png"]).file("assets/pack.json", PACK).file("README.md", "");
    let project = project
        .file("index.html", "<script src=//cdn.example/phaser.js></script><script src=main.js></script>")
        .file("main.js", "load.pack('a', 'assets/pack.json')");
    project.run(&["init", "--strict"]).exits(0).says("found a Phaser game");
    let run = project.run(&["publish", "--strict"]).exits(0).says("3 files hashed, 2 unhashed");
    assert!(run.text("main.js").contains(run.path("assets/pack.json")));
}

#[test]
fn a_folder_with_namesakes_and_backgrounds_publishes_at_once() {
    let project = with_images(depending_on(json!({ "phaser": "4.3.0", "webpack": "5" })), &["ui/ok.png"]);
    let project = project.file("assets/ui/ok.svg", "<svg/>").png("assets/ui/long [1].png", &picture(2100, 3, 0, 1));
    project.run(&["init", "--strict"]).exits(0).says("\"packed/\" + \"assets/pack.json\"");
    project.run(&["publish", "--strict"]).exits(0).says("1 image merged, 2 unmerged");
    assert!(project.path("public/packed/assets/pack.json").exists() && !project.path("aigrette/vite.mjs").exists());
}

#[test]
fn a_webpack_game_is_told_how_to_ship_the_output() {
    let project = depending_on(json!({ "phaser": "3", "webpack": "5" })).file("src/assets/pack.json", PACK);
    let project = project.png("src/assets/a.png", &picture(5, 5, 0, 1));
    project.run(&["init"]).exits(0).says("add `{ from: \"public/packed\", to: \"packed\" }` to the `patterns`");
}

#[test]
fn pct_is_chosen_only_for_a_version_that_is_plainly_4_or_later() {
    for (version, format) in
        [(">=3.60.0 <4", "phaser"), ("npm:phaser@3.90.0", "phaser"), ("catalog:", "phaser"), ("^4.1", "pct")]
    {
        let project = with_images(depending_on(json!({ "phaser": version, "vite": "8" })), &["ui/a.png"]);
        project.run(&["init"]).exits(0);
        assert!(config(&project).contains(&format!("format = \"{format}\"")), "{version}");
    }
}

#[test]
fn assets_among_the_code_do_not_publish_the_code() {
    let project = depending_on(json!({ "phaser": "4", "vite": "8" })).file("src/main.ts", "");
    let project = project.file("src/assets/pack.json", PACK.replace("assets/", "src/assets/"));
    let project = project.png("src/assets/a.png", &picture(5, 5, 0, 1));
    project.run(&["init"]).exits(0);
    project.run(&["publish", "--strict"]).exits(0);
    let published: Vec<_> = tree(&project.path("public/packed/src")).into_keys().collect();
    assert!(published.len() == 2 && published.iter().all(|path| path.starts_with("assets/")), "{published:?}");
}
