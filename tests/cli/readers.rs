//! Each format that holds paths: its references follow a rename, and its images stay whole.

use serde_json::json;

use crate::project::{Project, Run};

/// `art/p.png` is listed, and would be merged if nothing else used it.
fn game() -> Project {
    Project::with(&["atlas", "groups", "version"]).game().image("ui.p", "art/p.png").image("ui.other", "art/other.png")
}

/// The text is published with the page's new name, and no other change.
#[track_caller]
fn assert_follows(run: &Run, file: &str, text: &str) {
    assert!(run.is_hashed("resource/art/p.png"), "{file}: {}", run.said);
    assert_eq!(run.text(file), text.replace("p.png", run.name("resource/art/p.png")));
    assert_eq!((run.listed()[0].as_str(), run.problems().as_str()), ("ui.p:image", ""));
}

const DESCRIPTORS: [(&str, &str, &str); 13] = [
    ("font", "f.fnt", r#"{"file": "art/p.png", "frames": {"1": {}}}"#),
    ("font", "f.fnt", "info face=\"x\"\r\ncommon pages=1\r\npage id=0 file=\"art/p.png\"\r\nchars count=0\r\n"),
    ("xml", "f.xml", "<?xml version='1.0'?>\n<font><pages><page id='0' file='art/p.png'/></pages></font>"),
    ("json", "bones.json", r#"{"imagePath": "art/p.png", "SubTexture": [{"name": "art/p"}]}"#),
    ("json", "clip.json", r#"{"mc": {}, "res": {}, "file": "art/p.png"}"#),
    ("json", "fire.json", r#"{"texture": "art/p.png", "maxParticles": 9}"#),
    ("xml", "fire.pex", r#"<particleEmitterConfig><texture name="art/p.png"/></particleEmitterConfig>"#),
    ("xml", "s.xml", r#"<TextureAtlas imagePath="art/p.png"><SubTexture name="a"/></TextureAtlas>"#),
    (
        "xml",
        "m.tmx",
        r#"<map><tileset><image source="art/p.png"/></tileset><imagelayer><image source="./art/p.png"/></imagelayer></map>"#,
    ),
    (
        "json",
        "m.json",
        r#"{"layers": [{"layers": [{"image": "art/p.png"}]}], "tilesets": [{"image": "art/p.png"}], "tilewidth": 8}"#,
    ),
    ("json", "a.json", r#"{"frames": [{"filename": "other.png"}], "meta": {"image": "art/p.png?v=2#x"}}"#),
    ("json", "multi.json", r#"{"textures": [{"image": "art/p.png", "frames": []}]}"#),
    ("sheet", "s.json", r#"{"file": "art/p.png", "frames": {}}"#),
];

#[test]
fn a_listed_descriptor_follows_its_image() {
    for (kind, name, text) in DESCRIPTORS {
        let run = game().resource("d", kind, name, text).publish();
        assert_follows(&run, &format!("resource/{name}"), text);
        assert!(run.is_hashed(&format!("resource/{name}")));
    }
}

#[test]
fn a_descriptor_that_code_finds_by_itself_pins_its_image() {
    for (_, name, text) in DESCRIPTORS {
        let run = game().file(&format!("resource/{name}"), text).publish();
        assert!(!run.is_hashed("resource/art/p.png") && run.text(&format!("resource/{name}")) == text, "{name}");
    }
}

#[test]
fn a_map_leads_through_its_tilesets_and_templates() {
    let map = r#"<map><tileset source="sets/t.tsx"/><object template="sets/o.tx"/></map>"#;
    let tileset = r#"<tileset><tile><image source="../art/p.png"/></tile></tileset>"#;
    let project = game()
        .file("resource/sets/t.tsx", tileset)
        .file("resource/sets/o.tx", r#"<template><tileset source="t.tsx"/></template>"#);
    assert!(!project.copy().file("resource/m.tmx", map).publish().is_hashed("resource/art/p.png"));
    let run = project.resource("m", "xml", "m.tmx", map).publish();
    assert_follows(&run, "resource/sets/t.tsx", tileset);
    for (from, to) in [("m.tmx", "sets/t.tsx"), ("m.tmx", "sets/o.tx"), ("sets/o.tx", "sets/t.tsx")] {
        let to = format!("resource/{to}");
        assert!(run.is_hashed(&to) && run.text(&format!("resource/{from}")).contains(run.name(&to)));
    }
}

#[test]
fn an_atlas_leads_to_its_other_pages() {
    let second = r#"{"frames": {}, "meta": {"image": "art/p.png"}}"#;
    let first = r#"{"frames": {}, "meta": {"image": "q.png", "related_multi_packs": ["second.json"]}}"#;
    let project = game().file("resource/q.png", "").file("resource/second.json", second);
    let run = project.resource("first", "atlas", "first.json", first).publish();
    assert_follows(&run, "resource/second.json", second);
    assert_eq!(run.json("resource/first.json")["meta"]["related_multi_packs"][0], run.name("resource/second.json"));
    assert!(run.is_hashed("resource/second.json"));
}

#[test]
fn a_spine_page_is_renamed_unless_code_hands_it_over_by_name() {
    let atlas = "\nart/p.png\nsize: 8,8\nother.png\n  xy: 0, 0\n\nart/q.png\nsize: 8,8\n";
    let skeleton = json!({"skeleton": {"images": "./art/"}, "bones": []}).to_string();
    let project = game().file("resource/art/q.png", "").resource("hero", "json", "hero.json", skeleton);
    let run = project.resource("hero_atlas", "text", "hero.atlas", atlas).publish();
    assert!(run.is_hashed("resource/art/q.png") && !run.is_hashed("resource/art/p.png"));
    assert_eq!(run.text("resource/hero.atlas"), atlas.replace("q.png", run.name("resource/art/q.png")));
    assert!(!run.paths().iter().any(|path| path.contains("other")));
}

#[test]
fn an_animation_keeps_the_image_of_its_name_whole_and_an_unlisted_one_in_place() {
    let clip = || {
        Project::with(&["atlas\natlases.all = [\"resource\"]", "version"]).resource(
            "run_json",
            "json",
            "run.json",
            r#"{"mc": {}, "res": {}}"#,
        )
    };
    assert_eq!(clip().image("sheet", "run.png").publish().listed()[1], "sheet:image");
    assert_eq!(clip().image("run_png", "art/1.png").publish().listed()[1], "run_png:image");
    let bones = r#"{"imagePath": "b.png", "SubTexture": []}"#;
    let stale = r#"{"imagePath": "texture.png", "SubTexture": []}"#;
    let run = game()
        .file("resource/b.png", "")
        .resource("b", "json", "b.json", bones)
        .resource("c", "json", "c.json", stale)
        .publish();
    assert!(!run.is_hashed("resource/b.png") && run.problems().is_empty());
}

#[test]
fn a_page_keeps_its_name_when_egret_takes_a_resource_for_it() {
    let sheet = r#"{"file": "page.png", "frames": {}}"#;
    let project = Project::with(&["atlas\natlases.all = [\"resource\"]", "version"]).file("resource/s/page.png", "");
    let run = project.resource("s", "sheet", "s/s.json", sheet).image("page_png", "new/page.png").publish();
    assert!(!run.is_hashed("resource/s/page.png"));
    assert_eq!(run.listed(), ["s:sheet", "page_png:image"]);
}

#[test]
fn styles_srcsets_and_web_app_manifests_follow() {
    let cases = [
        (
            "s.css",
            "<link rel=stylesheet href=s.css>",
            "a { b: url(resource/art/p.png?v=1#x), url('data:,p'), url(\"//cdn.example/x.png\") }",
        ),
        (
            "app.webmanifest",
            "<link rel=manifest href=app.webmanifest>",
            r#"{"icons": [{"src": "/resource/art/p.png"}], "start_url": "."}"#,
        ),
        (
            "more.html",
            "",
            "<img srcset='https://cdn.example/x.png 1x, resource/art/p.png 2x'><p style='b: url(resource/art/p.png)'>",
        ),
        ("more.html", "", "<style>@media print { a { b: image-set('resource/art/p.png' 1x) } }</style>"),
    ];
    for (name, tag, text) in cases {
        let run = game().file("tags.html", tag).file(name, text).publish();
        assert_follows(&run, name, text);
        assert_eq!(run.is_hashed(name), name == "s.css");
    }
}

#[test]
fn a_style_sheet_with_an_integrity_attribute_keeps_its_bytes() {
    let css = "a { b: url(resource/art/p.png) }";
    let run =
        game().file("tags.html", "<link rel=stylesheet href=s.css integrity=sha256-x>").file("s.css", css).publish();
    assert!(run.text("s.css") == css && run.is_hashed("s.css") && !run.is_hashed("resource/art/p.png"));
}

fn skin(image: &str) -> String {
    format!("<?xml version='1.0'?>\n<e:Skin xmlns:e=\"http://ns.egret.com/eui\"><e:Image {image}/></e:Skin>")
}

#[test]
fn a_theme_leads_to_skins_whose_urls_follow() {
    let (theme, text) = (
        json!({"skins": {"Button": "resource/B.exml"}, "exmls": ["resource/b.exml", "resource/gone.exml"]}),
        skin("source='resource/art/p.png'"),
    );
    let run = game().file("resource/default.thm.json", theme.to_string()).file("resource/b.exml", &text).publish();
    assert_eq!(run.text("resource/b.exml"), text.replace("p.png", run.name("resource/art/p.png")));
    assert!(run.is_hashed("resource/art/p.png") && !run.is_hashed("resource/b.exml"));
    assert_eq!(run.json("resource/default.thm.json")["skins"]["Button"], "resource/b.exml");
    run.says("`resource/gone.exml` is missing");
}

#[test]
fn an_image_that_a_skin_slices_or_repeats_is_not_trimmed() {
    let sliced = skin("source='x' source.down='ui.p' scale9Grid='3,3,2,2'");
    let compiled = "function f() { t.scale9Grid = new egret.Rectangle(3, 3, 2, 2); t.source = 'ui.p' }";
    let cases = [
        ("resource/a.exml", sliced.clone()),
        ("resource/a.exml", skin("fillMode='repeat' source='ui.p'")),
        ("resource/default.thm.json", json!({"exmls": [{"path": "a.exml", "content": sliced}]}).to_string()),
        ("resource/default.thm.json", json!({"exmls": [{"path": "a.exml", "gjs": compiled}]}).to_string()),
        ("js/default.thm.js", compiled.to_owned()),
        (
            "resource/gameEui.json",
            json!({"A": {"$path": "a.exml", "i": {"scale9Grid": "3,3,2,2", "source": "ui.p"}}}).to_string(),
        ),
    ];
    for (name, text) in cases {
        let plain = skin("source='ui.other' fillMode='scale'");
        let run = game().file(name, &text).file("resource/plain.exml", plain).publish();
        let frames = run.pages().remove(0).frames;
        let trimmed: Vec<_> = frames.iter().map(|frame| (frame.name.as_str(), frame.shape.is_trimmed())).collect();
        assert!(trimmed.contains(&("ui.p", false)) && trimmed.contains(&("ui.other", true)), "{text}");
    }
}

#[test]
fn a_file_whose_path_code_computes_stays_there_and_is_merged_too() {
    let ways =
        ["load('resource/art/' + name + '.png')", "load(`${cdn}/art/${name}.png`)", "const folder = 'resource/art/'"];
    for code in ways {
        let project = game().resource("jump", "sound", "sfx/jump.mp3", "").file("js/more.js", code);
        let run = project.publish().says("p.png: is merged, and published too, since js/more.js may compute its path");
        assert!(
            !run.is_hashed("resource/art/p.png")
                && run.is_hashed("resource/sfx/jump.mp3")
                && run.is_hashed("resource/ui.png")
        );
        assert_eq!(run.listed(), ["ui:pct", "jump:sound"]);
    }
    let project =
        game().resource("one", "json", "levels/1.json", "{}").file("config.json", r#"{"levels": "levels/{0}.json"}"#);
    project.publish().says("levels/1.json: keeps its name: config.json may compute its path as \"levels/*.json\"");
    let config = "never-computed = [\"resource/levels\"]\n[[publish.commands]]\nuse = \"version\"";
    assert!(project.file("aigrette.toml", config).publish().is_hashed("resource/levels/1.json"));
}

#[test]
fn egrets_own_loader_computes_no_path_but_a_games_script_of_that_name_may() {
    let code = "return 'resource/' + url";
    let loader = game().file("libs/res.min.js", format!("ResourceConfig; {code}")).publish();
    assert!(!loader.paths().contains(&"resource/art/p.png"));
    assert!(game().file("libs/res.min.js", code).publish().paths().contains(&"resource/art/p.png"));
}

#[test]
#[cfg(unix)] // Windows has no `<` in names.
fn the_controller_loads_after_egrets_loader_and_has_the_hashes_of_unhashed_files() {
    let game = |loaders: (&str, &str)| {
        Project::with(&["version\ncontroller = \"js/version.js\""])
            .game()
            .resource("a", "image", "a.png", crate::project::png(&crate::project::picture(2, 2, 0, 1)))
            .file("js/loader.js", "RES.registerVersionController = function () {}")
            .file("resource/鹭 </script>.txt", "1")
            .file(loaders.0, loaders.1)
    };
    let run = game(("manifest.json", r#"{"initial": ["js/loader.js", "js/main.js"], "game": []}"#)).publish();
    assert_eq!(
        run.json("manifest.json")["initial"],
        json!(["js/loader.js", "js/version.js", "js/main.js"].map(|js| run.path(js)))
    );
    assert!(run.is_hashed("js/version.js") && run.is_hashed("manifest.json") && run.problems().is_empty());
    assert!(run.text("js/version.js").ends_with("RES, {\"resource/\\u9e6d \\u003c/script>.txt\":\"c4ca4238\"});\n"));

    let run = game(("old.html", "<script egret=lib src='js/loader.js'></SCRIPT >\n")).publish();
    assert!(
        run.text("old.html").ends_with(&format!("</SCRIPT ><script src=\"{}\"></script>\n", run.path("js/version.js")))
    );
    game(("other.txt", "")).publish().says("no page or script manifest has an Egret loader");
}
