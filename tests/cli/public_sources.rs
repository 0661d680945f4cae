//! Which sources in a bundler's public folder need not be deployed.

use serde_json::{Value, json};

use crate::project::{Project, picture};

const CONFIG: &str = "input = ['public/**']\nroot = 'public'\npublish.out = 'public/packed'\n\
    publish.commands = [{ use = 'version', hash-manifests = true }]";
const PACK: &str = r#"{"all": {"files": [{"type": "image", "key": "a", "url": "art/a.png"},
    {"type": "image", "key": "b", "url": "art/b.png"}]}}"#;

/// The names of the files that can be left out, in a game that has this file too.
fn replaced(path: &str, text: &str) -> Value {
    let mut project = Project::empty().file("aigrette.toml", CONFIG).file("public/art/pack.json", PACK);
    for (seed, name) in ["art/a.png", "art/b.png", "unlisted.png"].into_iter().enumerate() {
        project = project.png(&format!("public/{name}"), &picture(4, 4, 0, seed as u32));
    }
    let run = project.file("public/robots.txt", "").file(path, text).run(&["publish", "--json"]).exits(0);
    let line: Value = serde_json::from_str(&run.printed).unwrap();
    let paths = line["replacedSources"].as_array().unwrap().iter();
    paths.map(|path| path.as_str().unwrap().strip_prefix("public/art/").unwrap()).collect()
}

#[test]
fn a_source_that_only_a_manifest_names_is_replaced() {
    assert_eq!(replaced("src/main.ts", r#"load(manifests["art/pack.json"])"#), json!(["a.png", "b.png", "pack.json"]));
}

#[test]
fn a_source_that_anything_may_load_by_its_path_stays() {
    let users = [
        ("index.html", "<img src=/art/a.png>"),
        ("index.html", "<meta property=og:image content=https://game.example/art/a.png>"),
        ("src/main.ts", "const url: string = 'art/a.png';"),
        ("src/App.vue", "<template><img src='/art/a.png'></template>"),
        ("src/style.scss", "body { background: url(/art/a.png) }"),
        ("src/levels.json", r#"{"sky": "art/a.png"}"#),
        ("src/levels.yaml", "sky: art/a.png"),
    ];
    for (path, text) in users {
        assert_eq!(replaced(path, text), json!(["b.png", "pack.json"]), "{path}");
    }
    assert_eq!(replaced("src/main.ts", "load(`art/${name}.png`)"), json!(["pack.json"]));
    assert_eq!(replaced("src/main.ts", "this.load.pack('all', 'art/pack.json')"), json!([]));
}
