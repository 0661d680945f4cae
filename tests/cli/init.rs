//! `aigrette init`, and the template that it writes.

use std::path::Path;

use crate::project::{Project, tree};

fn checkout(folder: &str) -> std::collections::BTreeMap<String, Vec<u8>> {
    let mut files = tree(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
    files.retain(|path, _| !path.starts_with("dist/") && (path == ".gitignore" || !format!("/{path}").contains("/.")));
    files
}

#[test]
fn it_writes_the_whole_template_which_publishes_without_a_warning() {
    let project = Project::empty();
    project.run(&["init"]).exits(0);
    assert_eq!(tree(&project.path("")), checkout("project-template"));
    project.run(&["build", "--strict"]).exits(0);
    let run = project.run(&["publish", "--strict"]).exits(0).says("1 unhashed");
    assert_eq!(run.listed()[..3], ["ui:pct", "marsh:pct", "sfx.catch:sound"]);
}

#[test]
fn the_template_has_the_current_runtime() {
    let (runtime, copies) = (checkout("runtime"), checkout("project-template/libs"));
    assert_eq!(copies.keys().collect::<Vec<_>>(), ["aigrette.d.ts", "assets.js", "pct.js"]);
    for (name, bytes) in copies {
        assert!(runtime[&name] == bytes, "copy runtime/{name} to project-template/libs/");
    }
}

#[test]
fn a_plugin_is_named_after_its_folder_and_depends_on_the_source_that_is_given() {
    let manifest = |dir: &str, flags: &[&str]| {
        let project = Project::empty().file("vendor/aigrette/Cargo.toml", "");
        project.run(&[&["init", "--plugin", dir], flags].concat()).exits(0).says("`cargo test` there");
        let files = tree(&project.path(dir));
        let manifest: toml::Table = str::from_utf8(&files["Cargo.toml"]).unwrap().parse().unwrap();
        let name = manifest["package"]["name"].as_str().unwrap().to_owned();
        assert!(
            str::from_utf8(&files["src/main.rs"]).unwrap().contains(&format!("{}::register", name.replace('-', "_")))
        );
        (name, manifest["dependencies"]["aigrette"].clone())
    };
    let (name, source) = manifest("tools/Level Check", &["--source", "vendor/aigrette"]);
    assert_eq!((&*name, source["path"].as_str()), ("level-check", Some("../../vendor/aigrette")));
    let (name, source) = manifest("test", &["--source", "https://git.example/a\"b"]);
    assert_eq!((&*name, source["git"].as_str()), ("aigrette-test", Some("https://git.example/a\"b")));
    assert_eq!(manifest("2d-tools", &[]).0, "aigrette-2d-tools");
    Project::empty().run(&["init", "--plugin", "--source", "nowhere"]).exits(2).says("Aigrette's source is not here");
}

#[test]
fn the_sample_game_never_goes_into_the_folder_of_another_game() {
    let project = Project::empty().file("game/main.lua", "mine").file("fresh/.git/HEAD", "");
    project.run(&["init", "game"]).exits(2).says("the folder has files of its own");
    assert_eq!(tree(&project.path("game")), [("main.lua".to_owned(), b"mine".to_vec())].into());
    project.run(&["init", "fresh", "--strict"]).exits(0);
}

#[test]
fn the_runtime_and_the_crate_have_one_version() {
    let package: serde_json::Value = serde_json::from_slice(&checkout("runtime")["package.json"]).unwrap();
    assert_eq!(package["version"], env!("CARGO_PKG_VERSION"));
}

const INSTALLED: &str = r#"{"name": "mine", "scripts": {"dev": "my own"}, "dependencies": {"vite": "8.0.0"},
    "devDependencies": {"@aigrette/linux-x64": "file:vendor/b.tgz", "aigrette": "file:vendor/a.tgz"}}"#;

#[test]
fn a_starter_uses_the_npm_package_where_the_project_has_it() {
    for (engine, dir) in [("phaser", "."), ("pixi", "games/new")] {
        let project = Project::empty().file("package.json", INSTALLED).file("node_modules/aigrette/vite.mjs", "");
        project.run(&["init", dir, "--engine", engine, "--strict"]).exits(0).says("`npm install`");
        let files = tree(&project.path(dir));
        for (path, bytes) in files.iter().filter(|(path, _)| !path.starts_with("node_modules")) {
            let text = String::from_utf8_lossy(bytes);
            let words = ["./aigrette/", "aigrette/aigrette.d.ts", "`aigrette/`", "PATH"];
            assert!(!path.starts_with("aigrette/") && words.iter().all(|word| !text.contains(word)), "{path}");
        }
        let package: serde_json::Value = serde_json::from_slice(&files["package.json"]).unwrap();
        let got = [&package["scripts"]["dev"], &package["scripts"]["preview"], &package["devDependencies"]["aigrette"]];
        match dir {
            "." => assert!(
                got == ["my own", "vite preview", "file:vendor/a.tgz"] && package["devDependencies"]["vite"].is_null()
            ),
            _ => assert_eq!(got, ["vite", "vite preview", "file:../../vendor/a.tgz"]),
        }
    }
}

#[test]
fn a_bundled_game_with_the_npm_package_gets_no_copy_of_the_runtime_and_keeps_its_package_json() {
    let project = Project::empty().file("package.json", INSTALLED).file("assets/a.txt", "").file("src/main.js", "");
    project.run(&["init", "--engine", "pixi"]).exits(0).says("import aigrette from \"aigrette/vite\"");
    let files = tree(&project.path(""));
    assert!(files.keys().eq(["aigrette.toml", "assets/a.txt", "package.json", "src/main.js"]));
    assert_eq!(files["package.json"], INSTALLED.as_bytes());
}
