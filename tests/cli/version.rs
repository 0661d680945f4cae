//! `version`, and the reference graph beneath it.

use md5::{Digest, Md5};
use serde_json::json;

use crate::project::{Project, RES, Run, picture, unhashed};

fn game() -> Project {
    Project::with(&["atlas", "groups", "version"])
        .game()
        .image("ui.a", "a.png")
        .resource("jump", "sound", "jump.wav", "RIFF")
}

fn hashed(run: &Run) -> Vec<String> {
    run.paths().into_iter().filter(|path| unhashed(path) != *path).map(unhashed).collect()
}

#[test]
fn each_hash_is_the_md5_of_the_final_bytes() {
    let run = game().publish();
    for (path, bytes) in run.files.iter().filter(|(path, _)| *path != "index.html") {
        let hash: String = Md5::digest(bytes)[..4].iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!(path.rsplit('.').nth(1), Some(hash.as_str()), "{path}");
    }
    assert_eq!(
        run.text("index.html"),
        format!("<script>fetch('./{}?v=' + Math.random())</script>", run.path("manifest.json"))
    );
    assert_eq!(run.text("js/main.js"), format!(r#"RES.loadConfig("{}", "resource/");"#, run.path(RES)));
    assert_eq!(run.json("manifest.json")["game"], json!([run.path("js/main.js")]));
    assert_eq!(run.problems(), "");
}

#[test]
fn a_repaint_renames_everything_up_to_the_page_and_nothing_else() {
    let project = game();
    let before = project.publish();
    let after = project.png("resource/a.png", &picture(12, 10, 2, 77)).publish();
    let same: Vec<_> =
        after.paths().into_iter().filter(|path| before.files.contains_key(*path)).map(unhashed).collect();
    assert_eq!(same, ["index.html", "resource/jump.wav"]);
    assert_eq!(after.files.len(), before.files.len(), "the old files are gone");
    assert_ne!(before.text("index.html"), after.text("index.html"));
}

#[test]
fn only_the_references_change_in_a_manifest() {
    let res = "{\r\n\t\"z\": 1.50, \"resources\": [{\"url\": \"./d\\/a.lvl?v=3#x\", \"big\": 123456789012345678901234567890,\r\n\
               \"type\": \"level\", \"name\": \"\\u0061\"}], \"a\": null}";
    let scripts = r#"{"game": ["z.js", "a.js"], "extra": [1e3], "initial": ["m.js"]}"#;
    let project =
        Project::with(&["version"]).file(RES, res).file("resource/d/a.lvl", "1").file("manifest.json", scripts);
    let run = project.file("z.js", "z").file("a.js", "a").file("m.js", "m").publish();
    assert_eq!(run.text(RES), res.replace("d\\/a.lvl", "d/a.c4ca4238.lvl").replace("\r\n", "\n"));
    assert_eq!(
        run.text("manifest.json"),
        ["z.js", "a.js", "m.js"].iter().fold(scripts.to_owned(), |text, js| text.replace(js, run.path(js)))
    );
}

#[test]
fn a_manifest_named_from_the_resource_root_follows() {
    let run = game()
        .file("js/main.js", "RES.loadConfig(`default.res.json?v=${v}`, 'resource/') // 'default.res.json'")
        .publish();
    assert_eq!(
        run.text("js/main.js"),
        format!("RES.loadConfig(`{}?v=${{v}}`, 'resource/') // 'default.res.json'", run.name(RES))
    );
}

#[test]
fn a_manifest_with_a_computed_name_keeps_it() {
    let run = game().file("js/main.js", "RES.loadConfig('resource/' + name + '.res.json')").publish();
    assert!(!run.is_hashed(RES) && run.is_hashed("resource/jump.wav"));
    assert_eq!(run.resources()[1]["url"], run.name("resource/jump.wav"));
}

#[test]
fn a_string_pins_its_file_unless_it_is_a_name_or_the_user_allows_a_rewrite() {
    let project = Project::with(&["version"])
        .image("by_path", "by_path.png")
        .image("by_json", "by_json.png")
        .image("name.png", "name.png")
        .resource("levels", "json", "levels.json", r#"{"first": {"art": "by_json.png"}}"#)
        .file("index.html", "<script>show('./resource/by_path.png#x'); RES.getRes('name.png')</script>");
    let run = project.publish().says("index.html has \"./resource/by_path.png#x\"");
    assert_eq!(hashed(&run), ["resource/levels.json", "resource/name.png"]);

    let config = "rewrite-strings = [\"resource/by_*\"]\n[[publish.commands]]\nuse = \"version\"";
    let run = project.file("aigrette.toml", config).publish();
    assert!(
        run.text("index.html")
            .contains(&format!("'./{}#x'); RES.getRes('name.png')", run.path("resource/by_path.png")))
    );
    assert_eq!(run.json("resource/levels.json")["first"]["art"], run.name("resource/by_json.png"));
}

#[test]
fn a_string_that_may_mean_two_files_pins_both() {
    let empty = r#"{"groups": [], "resources": []}"#;
    let project = Project::with(&["version"]).file("en/a.res.json", empty).file("zh/a.res.json", empty);
    assert_eq!(hashed(&project.file("main.js", "load('a.res.json', language)").publish()), [""; 0]);
}

#[test]
fn pages_cycles_unreferenced_files_and_egrets_own_keep_their_names() {
    let run = Project::with(&["version"])
        .file(
            "index.html",
            "<script type=module src=main.js></script><iframe src=help.html></iframe><a href=guide.pdf>",
        )
        .file("help.html", "")
        .file("guide.pdf", "")
        .file("main.js", "import './a.js'")
        .file("a.js", "import './b.js'")
        .file("b.js", "import './a.js'; import './leaf.js'")
        .file("leaf.js", "")
        .file("resource/unlisted.png", "")
        .resource("font", "ttf", "font.ttf", "")
        .resource("theme", "json", "default.thm.json", "{}")
        .resource("skin", "text", "skin.exml", "")
        .publish()
        .says("a.js: keeps its name: it is in a cycle");
    assert_eq!(hashed(&run), ["leaf.js", "main.js"]);
    assert_eq!(run.text("b.js"), format!("import './a.js'; import './{}'", run.path("leaf.js")));
}

#[test]
fn a_file_with_an_integrity_attribute_keeps_its_bytes() {
    let run = game().file("index.html", "<script src='js/main.js' integrity='sha384-x'></script>").publish();
    assert!(run.text("js/main.js").contains("resource/default.res.json") && !run.is_hashed(RES));
}

#[test]
fn urls_keep_their_spelling() {
    let entry = |url: &str| json!({"name": url, "type": "bin", "url": url});
    let files = ["a b.bin", "鹭 (1).bin", "d/c.bin", "100%.bin", "none", "a#.bin"];
    let project =
        files.iter().fold(Project::with(&["version"]), |project, file| project.file(&format!("resource/{file}"), "1"));
    let urls = ["a b.bin", "a%20b.bin", "鹭 (1).bin", "d\\c.bin", "D/C.bin", "100%.bin", "none", "a%23.bin", "data:,a"];
    let run =
        urls.into_iter().map(entry).fold(project, Project::entry).publish().says("`D/C.bin` differs in letter case");
    let found: Vec<String> =
        run.resources().iter().map(|entry| entry["url"].as_str().unwrap().replace("c4ca4238", "*")).collect();
    let wanted = [
        "a b.*.bin",
        "a%20b.*.bin",
        "鹭 (1).*.bin",
        "d/c.*.bin",
        "d/c.*.bin",
        "100%.*.bin",
        "none.*",
        "a%23.*.bin",
        "data:,a",
    ];
    assert_eq!(found, wanted);
}

#[test]
fn a_page_resolves_against_its_base_and_the_root() {
    let run = Project::empty()
        .file("aigrette.toml", "root = \"public\"\n[[publish.commands]]\nuse = \"version\"")
        .file("public/play/index.html", "<base href='../art/'><img src='a.png'><script src='/js/b.js'></script>")
        .file("public/art/a.png", "1")
        .file("public/js/b.js", "1")
        .publish();
    let page = "<base href='../art/'><img src='a.c4ca4238.png'><script src='/js/b.c4ca4238.js'></script>";
    assert_eq!(run.text("public/play/index.html"), page);
}

#[test]
fn text_in_another_encoding_is_never_corrupted() {
    let gbk = b"\xEF\xBB\xBF/* \xD6\xD0\xCE\xC4 */ say('\xD6\xD0'); load('resource/default.res.json')";
    let run = game().file("js/main.js", gbk).publish();
    assert_eq!(run.files[run.path("js/main.js")], [&gbk[..gbk.len() - 18], run.name(RES).as_bytes(), b"')"].concat());

    let utf16: Vec<u8> =
        "\u{FEFF}load('resource/default.res.json')".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let run = game().file("js/main.js", &utf16).publish();
    assert!(run.files[run.path("js/main.js")] == utf16 && !run.is_hashed(RES));
}

#[test]
fn options_choose_the_hash_the_files_and_a_map() {
    let options = "version\nalgorithm = \"sha256\"\nlength = 6\nmap = \"v/map.json\"\nexclude = [\"**/*.res.json\"]";
    let run = Project::with(&[options])
        .resource("a", "bin", "a.bin", "1")
        .file("index.html", "<script>f('default.res.json')</script>")
        .publish();
    assert_eq!(run.json("v/map.json"), json!({"resource/a.bin": "resource/a.6b86b2.bin"}));
    assert_eq!(run.paths(), ["index.html", "resource/a.6b86b2.bin", RES, "v/map.json"]);
    assert_eq!(run.resources()[0]["url"], "a.6b86b2.bin");
}
