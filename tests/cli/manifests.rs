//! `groups`, `manifest` and `phaser-pack`, and manifests as people save them.

use insta::assert_snapshot;
use serde_json::json;

use crate::project::{Project, RES};

#[test]
fn a_merged_key_names_its_atlas_once_in_the_same_position() {
    let run = Project::with(&["atlas", "groups"])
        .image("objects.box", "box.png")
        .image("objects.key", "key.png")
        .resource("objectsSound_jump", "sound", "jump.wav", "")
        .resource("objects.song", "sound", "song.wav", "")
        .group("level", "objectsSound_jump,objects.key,objects.song, objects.box,,objects.kee")
        .group("empty", "")
        .publish();
    assert_eq!(run.json(RES)["groups"][0]["keys"], "objectsSound_jump,objects,objects.song,objects.kee");
    assert_eq!(run.json(RES)["groups"][1]["keys"], "");
    assert_snapshot!(run.problems(), @"
    warning: resource/default.res.json:3:5: the group `level` has the key `objects.kee`, which names no resource
      help: correct the key, or remove it
    warning: resource/default.res.json:3:5: the group `level` has spaces around keys such as `objects.box`
      help: remove them, since Egret 5 passes over such keys; the output has none
    ");
}

#[test]
fn a_group_names_only_the_egret_pages_that_it_needs() {
    let project = Project::with(&["atlas\nformat = \"egret\"\nmax-size = 12", "groups"])
        .image("ui.a", "a.png")
        .image("ui.b", "b.png");
    let run = project.group("b", "ui.b").group("both", "ui.b,ui.a").publish();
    assert_eq!(run.json(RES)["groups"], json!([{"name": "b", "keys": "ui-1"}, {"name": "both", "keys": "ui-1,ui"}]));
}

#[test]
fn a_manifest_is_published_as_strict_json() {
    let strict = r#"{"groups": [], "resources": [{"name": "鹭", "type": "bin", "url": "a.bin"}]}"#;
    let utf16: Vec<u8> = format!("\u{FEFF}{strict}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    let loose = strict.replace("}]}", "},]/* done */}");
    for (bytes, warned) in
        [(format!("\u{FEFF}{strict}").into_bytes(), false), (utf16, false), (loose.into_bytes(), true)]
    {
        let run = Project::with(&["version"]).file(RES, bytes).file("resource/a.bin", "1").publish();
        assert_eq!(run.text(RES), strict.replace("a.bin", "a.c4ca4238.bin"));
        assert_eq!(run.problems().contains("comments or trailing commas"), warned);
    }
}

#[test]
fn scripts_are_listed_in_the_order_of_their_globs() {
    let command = "manifest\ninitial = [\"libs/z.js\", \"libs/**\"]\ngame = [\"js/!*\", \"js/[n-z]*\", \"**/*\"]";
    for chain in [[command, "version"], ["version", command]] {
        let scripts = ["libs/a.js", "libs/z.js", "libs/z.js.map", "js/main.js", "js/util #1.js"];
        let project = scripts.iter().fold(Project::with(&chain), |project, script| project.file(script, "1"));
        let run = project
            .file("index.html", "<script>fetch('manifest.json')</script>")
            .publish()
            .says("no script matches `js/!*`");
        let wanted = json!({"initial": ["libs/z.js", "libs/a.js"], "game": ["js/util %231.js", "js/main.js"]});
        assert_eq!(run.text("manifest.json").replace(".c4ca4238", ""), format!("{wanted:#}\n"));
        assert_eq!(run.is_hashed("manifest.json"), chain[1] == "version");
    }
}

#[test]
fn a_phaser_pack_has_a_section_for_each_group() {
    for chain in [["atlas", "phaser-pack", "version"], ["atlas", "version", "phaser-pack"]] {
        let run = Project::with(&chain)
            .image("ui.a", "a.png")
            .image("ui.b", "b.png")
            .image("sky", "sky.png")
            .resource("jump", "sound", "jump.wav", "")
            .resource("level", "bin", "level.dat", "")
            .resource("clip", "movieclip", "clip.json", "{}")
            .group("menu", "ui.a,jump,ui.b")
            .group("play", "sky,ui.b")
            .file("index.html", "<script>this.load.pack('all', 'resource/pack.json')</script>")
            .publish()
            .says("Phaser has no way to load the movieclip `clip`");
        let plain = |kind, key, file| json!({"type": kind, "key": key, "url": run.path(file)});
        let ui = json!({"type": "atlasPCT", "key": "ui", "atlasURL": run.path("resource/ui.pct"), "path": "resource/"});
        let wanted = json!({
            "menu": {"files": [ui, plain("audio", "jump", "resource/jump.wav")]},
            "play": {"files": [plain("image", "sky", "resource/sky.png"), ui]},
            "ungrouped": {"files": [plain("binary", "level", "resource/level.dat")]},
        });
        assert_eq!(run.json("resource/pack.json"), wanted);
        assert!(run.is_hashed("resource/ui.pct") && run.text("index.html").contains(run.path("resource/pack.json")));
    }
}

#[test]
fn a_phaser_pack_loses_neither_namesakes_nor_groups_of_one_name() {
    let more = json!({"groups": [{"name": "g", "keys": "b"}], "resources": [{"name": "b", "type": "text", "url": "//cdn.example/b"}]});
    let project =
        Project::with(&["phaser-pack"]).image("a", "a.png").resource("a", "sound", "a.wav", "").group("g", "a");
    let files = json!([
        {"type": "image", "key": "a", "url": "resource/a.png"},
        {"type": "audio", "key": "a", "url": "resource/a.wav"},
        {"type": "text", "key": "b", "url": "//cdn.example/b"},
    ]);
    let run = project.file("resource/more.res.json", more.to_string()).publish();
    assert_eq!(run.json("resource/pack.json"), json!({"g": {"files": files}}));
}
