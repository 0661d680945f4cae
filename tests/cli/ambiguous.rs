//! When it is in doubt whether something refers to a file, the file is neither merged nor renamed.

use serde_json::json;

use crate::project::{Project, RES};

fn game() -> Project {
    Project::with(&["atlas", "groups", "version"]).game().image("ui.a", "art/a.png").image("ui.b", "art/b.png")
}

/// The project uses `a.png` in some way that cannot be followed, and `b.png` in none.
#[track_caller]
fn keeps_a(project: Project) {
    let run = project.publish();
    assert!(!run.is_hashed("resource/art/a.png"), "{}", run.said);
    assert_eq!(run.listed()[..2], ["ui.a:image", "ui:pct"]);
}

#[test]
fn text_of_any_extension_counts_once_it_is_loaded() {
    keeps_a(game().resource("level", "json", "level.dat", r#"{"art": "art/a.png"}"#));
    keeps_a(game().resource("map", "xml", "map", r#"<image source="art/a.png"/>"#));
    keeps_a(game().resource("first", "text", "first.lst", "second.lst").file("resource/second.lst", "art/a.png"));
    let idle = game().file("NOTES.md", "resource/art/a.png").resource("save", "bin", "save.dat", "\0art/a.png");
    assert_eq!(idle.publish().listed(), ["ui:pct", "save:bin"]);
}

#[test]
fn a_sheet_of_any_extension_is_rewritten() {
    let run = game().resource("old", "sheet", "old.st", r#"{"file": "art/a.png", "frames": {}}"#).publish();
    assert_eq!(run.json("resource/old.st")["file"], format!("art/{}", run.name("resource/art/a.png")));
}

#[test]
fn a_path_inside_a_longer_string_pins() {
    keeps_a(game().file("help.json", json!({"tip": "Tap <img src=\"resource/art/a.png\">"}).to_string()));
    keeps_a(game().file("js/list.js", "'resource/x.png,resource/art/a.png'.split(',')"));
    keeps_a(game().file("js/list.js", "`\n  resource/art/a.png\n`.split('\\n')"));
    keeps_a(game().file("view.html", "<script type=text/template><b>Hi</b><img src='resource/art/a.png'></script>"));
}

#[test]
fn a_path_pins_across_a_continued_line_and_beside_a_key_of_spines() {
    for ending in ["\n", "\r\n"] {
        keeps_a(game().file("js/long.js", format!("load('resource/art/\\{ending}a.png')")));
    }
    keeps_a(game().file("foes.json", json!({"skeleton": {"images": "resource/art/a.png"}}).to_string()));
}

#[test]
fn the_end_of_a_path_pins() {
    keeps_a(game().file("js/scene.js", "this.load.setPath('resource/art'); this.load.image('k', 'a.png')"));
    assert_eq!(game().file("js/scene.js", "load('rt/a.png')").publish().listed(), ["ui:pct"]);
}

#[test]
fn a_url_that_resolves_only_from_another_folder_pins() {
    keeps_a(game().file("views/menu.html", "<img src='resource/art/a.png'>"));
    let run = game().file("views/index.html", "<img src='resource/art/a.png'>").publish();
    run.says("`resource/art/a.png` is not where this file says, so resource/art/a.png is left as it is");
    let elsewhere = json!({"groups": [], "resources": [{"name": "x", "type": "image", "url": "a.png"}]});
    keeps_a(game().file("resource/config/more.res.json", elsewhere.to_string()));
}

#[test]
fn a_resource_named_by_its_url_on_the_page_is_pinned_by_that_name() {
    let run = game().image("resource/c.png", "c.png").file("js/tag.js", "image.src = 'resource/c.png'").publish();
    assert!(!run.is_hashed("resource/c.png"));
}

#[test]
fn a_manifests_name_that_ends_anothers_is_not_rewritten() {
    let project = game().file("resource/hd_default.res.json", r#"{"groups": [], "resources": []}"#);
    assert!(
        !project
            .file("js/main.js", "load('resource/' + (hd ? 'hd_' : '') + 'default.res.json')")
            .publish()
            .is_hashed(RES)
    );
}

#[test]
fn the_page_of_a_json_atlas_is_renamed_only_when_a_manifest_has_the_atlas() {
    let atlas = r#"{"frames": {}, "meta": {"image": "old.png"}}"#;
    let project = game().file("resource/old.json", atlas).file("resource/old.png", "");
    assert!(!project.publish().is_hashed("resource/old.png"));
    assert!(project.resource("old", "atlas", "old.json", atlas).publish().is_hashed("resource/old.png"));
}

#[test]
fn game_data_that_looks_a_little_like_a_manifest_is_none() {
    let data = json!({"initial": ["idle"], "game": ["../.."], "saves": {"files": [{"key": "a", "type": "b"}]}});
    assert_eq!(game().file("states.json", data.to_string()).publish().problems(), "");
}

#[test]
fn a_listed_atlas_that_is_broken_gets_a_warning() {
    let project = game()
        .resource("one", "sheet", "one.json", "{\"file\": \"art/a.png\", \"fra")
        .resource("two", "pct", "two.pct", "x");
    project
        .publish()
        .says("`one` has the type `sheet`, but resource/one.json is broken")
        .says("resource/two.pct is broken");
    keeps_a(project);
}

#[test]
fn a_change_after_hashing_gets_a_warning() {
    let project = game().group("all", "ui.a").chain(&["atlas", "groups", "version", "groups"]);
    assert_eq!(project.publish().problems(), "");
    project
        .chain(&["atlas", "version", "groups"])
        .publish()
        .says("warning[groups]")
        .says("changed after it was named by its hash");
}

#[test]
fn a_path_that_is_spelt_in_any_way_stays() {
    let scripts = [
        "icons = root + 'art/'; load(icons + id + '.png')",
        "folder = 'resource/' + language + '/'",
        "load(['resource', 'art', id + '.png'].join('/'))",
        "load('resource/art/$id.png'.replace('$id', id))",
        "load(root + 'art/a' + '.png')",
        "load('/games/one/resource/art/a.png')",
        "load('https://cdn.example/one/resource/art/' + id + '.png')",
    ];
    let others = [
        ("resource/items.xml", "<items icon='resource/art/{0}.png'/>"),
        ("resource/a.exml", "<e:Image source=\"{'resource/art/' + data.id + '.png'}\"/>"),
    ];
    for (name, text) in scripts.map(|code| ("js/more.js", code)).into_iter().chain(others) {
        assert!(game().file(name, text).publish().paths().contains(&"resource/art/a.png"), "{text}");
    }
}

#[test]
fn a_pattern_that_many_files_have_pins_its_files_and_those_beside_each() {
    let project = (0..20).fold(game(), |project, n| {
        let project = project.resource(&format!("p{n}"), "bin", &format!("art/{n}.bin"), "");
        let project = project.resource(&format!("q{n}"), "bin", &format!("levels/{n}/art/x.bin"), "");
        project.file(&format!("resource/levels/{n}/level.json"), r#"{"folder": "art/"}"#)
    });
    assert!(!project.publish().paths().iter().any(|path| path.ends_with(".d41d8cd9.bin")));
}

#[test]
fn a_url_that_is_missing_in_one_section_of_a_pack_fails_no_rename_in_another() {
    let section = |path| json!({"path": path, "files": [{"type": "image", "key": path, "url": "x.png"}]});
    let project =
        game().file("pack.json", json!({"a": section("a"), "b": section("b")}).to_string()).file("a/x.png", "");
    assert!(project.publish().says("`x.png` is missing").is_hashed("a/x.png"));
}
