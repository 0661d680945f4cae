//! The game finds every file, however it comes to ask for it.

use serde_json::json;

use crate::project::{Project, Run, picture, png};

const HERO: &str = "resource/art/hero.png";

/// Unless something says otherwise, `HERO` is merged, and its file is gone.
fn game() -> Project {
    Project::with(&["atlas", "groups", "version"]).game().image("ui.hero", "art/hero.png").image("ui.foe", "foe.png")
}

fn with_script(code: &str) -> Run {
    game().file("js/main.js", format!("RES.loadConfig('resource/default.res.json', 'resource/');\n{code}")).publish()
}

#[test]
fn a_file_stays_where_a_script_computes_its_path() {
    assert!(!with_script("").files.contains_key(HERO));
    let scripts = [
        "image.src = `${folder}/${name}.png`",
        "image.src = folder + '/' + name + '.png'",
        "for (const name of ['hero']) image.src = pathOf(name) + '.png'",
        "this.load.setPath('resource/art'); this.load.image('hero')",
        "share('https://game.example/play/resource/art/hero.png')",
        "a = {} / 2, b = '/'; load('resource/art/hero.png')",
    ];
    for script in scripts {
        assert!(with_script(script).files.contains_key(HERO), "{script}");
    }
}

#[test]
fn a_file_stays_where_a_page_asks_for_it() {
    let pages = [
        "<meta property=og:image content='https://game.example/resource/art/hero.png'>",
        "<base href='https://cdn.example/game/'><img src='resource/art/hero.png'>",
        "<svg><title/></svg><img src='resource/art/hero.png'>",
        "<body onload=\"show('resource/art/hero.png')\">",
    ];
    for page in pages {
        let run = game().file("about.html", page).publish();
        assert!(run.text("about.html").contains(run.path(HERO)), "{page}");
    }
}

#[test]
fn a_script_that_derives_a_url_from_its_own_keeps_its_name() {
    let project = Project::with(&["version"]).file("index.html", "<script src=core.js></script>").file("core.wasm", "");
    let run = project.file("core.js", "fetch(document.currentScript.src.replace('.js', '.wasm'))").publish();
    assert_eq!(run.paths(), ["core.js", "core.wasm", "index.html"]);
}

#[test]
fn icons_that_browsers_ask_for_by_name_keep_it() {
    let page = "<link rel=icon href=favicon.ico><link rel=apple-touch-icon href=apple-touch-icon-180x180.png>";
    let project = Project::with(&["version"]).file("index.html", page).file("favicon.ico", "");
    let run = project.png("apple-touch-icon-180x180.png", &picture(4, 4, 0, 0)).publish();
    assert_eq!(run.paths(), ["apple-touch-icon-180x180.png", "favicon.ico", "index.html"]);
}

#[test]
fn a_binary_model_and_a_huge_text_keep_the_files_that_they_name() {
    let model = [&b"glTF\x02\0\0\0\x40\0\0\0\x24\0\0\0JSON"[..], br#"{"images":[{"uri":"art/hero.png"}]} "#].concat();
    let levels = [vec![b'\n'; 17 << 20], HERO.into()].concat();
    for (name, bytes) in [("crate.glb", model), ("levels.dat", levels)] {
        assert!(game().resource("data", "bin", name, bytes).publish().files.contains_key(HERO), "{name}");
    }
}

#[test]
fn an_image_that_egret_looks_up_as_a_resource_stays_one() {
    for call in ["RES.getResByUrl('ui.hero', show)", "const HERO = 'ui.hero'; RES.getResourceInfo(HERO)"] {
        assert!(with_script(call).listed().contains(&"ui.hero:image".to_owned()), "{call}");
    }
    let project = Project::with(&["version"]).game().image("hud_png", "hud.png");
    let run = project.resource("hud", "sheet", "hud.json", r#"{"file":"hud.png","frames":{}}"#).publish();
    assert_eq!(run.json("resource/hud.json")["file"], "hud.png");
}

#[test]
fn a_pack_that_is_no_json_is_an_error() {
    let pack = r#"{"main": {"files": [{"type": "image", "key": "a", "url": "a.png"} {"type": "image", "key": "b"}]}}"#;
    let project = Project::with(&["version"]).file("index.html", "<script>this.load.pack('p', 'pack.json')</script>");
    project.file("pack.json", pack).run(&["publish"]).exits(1).says("pack.json");
}

fn pixi(chain: &str, sources: &[&str]) -> Run {
    let manifest = json!({ "bundles": [{ "name": "all", "assets": [{ "alias": "sky", "src": sources }] }] });
    let project = Project::with(&[chain]).file("manifest.json", manifest.to_string());
    sources.iter().fold(project, |project, path| project.file(path, png(&picture(4, 4, 0, 0)))).publish()
}

#[test]
fn the_hash_comes_before_the_format_that_pixi_reads() {
    let run = pixi("version", &["sky.etc2.ktx2", "sky@2x.bc7.dds"]);
    assert!(run.is_hashed("sky.etc2.ktx2") && run.path("sky.etc2.ktx2").ends_with(".etc2.ktx2"));
    assert!(run.path("sky@2x.bc7.dds").ends_with("@2x.bc7.dds"));
}

#[test]
fn remove_leaves_an_alternative_that_has_the_same_file_name() {
    let run = pixi("remove\ninclude = ['big/**']", &["big/sky.png", "small/sky.png"]);
    assert_eq!(run.json("manifest.json")["bundles"][0]["assets"][0]["src"], json!(["small/sky.png"]));
}
