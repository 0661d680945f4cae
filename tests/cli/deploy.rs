//! `deploy-manifest` and `types`: what a release says of itself.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::project::{Project, Run, picture, unhashed};
use crate::scanned::with_images;

fn paths(list: &Value) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| unhashed(item.as_str().or(item["path"].as_str()).unwrap())).collect()
}

fn game(commands: &[&str]) -> Project {
    let chain = [commands, &["version", "deploy-manifest\nprevious = \".last.json\""]].concat();
    Project::with(&chain).game().image("ui.a", "a.png").image("fx.a", "b.png").file("robots.txt", "")
}

/// Publishes, and keeps the list for the next time.
fn release(project: &Project) -> (Run, Value) {
    let run = project.publish();
    project.write(".last.json", run.text("deploy.json"));
    let list = run.json("deploy.json");
    (run, list)
}

#[test]
fn each_file_comes_after_all_that_it_names_with_its_digest_and_headers() {
    let (run, list) = release(&game(&["atlas", "types"]));
    let order = ["fx.png", "ui.png", "fx.pct", "ui.pct", "default.res.json"].map(|name| format!("resource/{name}"));
    assert_eq!(
        paths(&list["files"]),
        [&order[..], &["js/main.js", "manifest.json", "robots.txt", "index.html"].map(String::from)].concat()
    );
    for item in list["files"].as_array().unwrap() {
        let (path, bytes) = run.files.get_key_value(item["path"].as_str().unwrap()).unwrap();
        let digest: String = Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect();
        let cache = if unhashed(path) == *path { "no-cache" } else { "public, max-age=31536000, immutable" };
        assert_eq!(json!([item["size"], item["sha256"], item["cacheControl"]]), json!([bytes.len(), digest, cache]));
    }
    let kinds = [0, 2, 4, 5, 8].map(|index| &list["files"][index]["type"]);
    assert_eq!(kinds, ["image/png", "text/plain", "application/json", "text/javascript", "text/html"]);
    run.says("there is no .last.json, so this is the first release");
}

#[test]
fn the_last_list_tells_what_to_upload_and_what_to_delete() {
    let project = game(&["atlas"]);
    let (first, _) = release(&project);
    assert_eq!(
        release(&project).1["changes"],
        json!({ "upload": [], "uploadBytes": 0, "delete": [], "returningBytes": 0 })
    );
    let (second, list) = release(&project.png("resource/a.png", &picture(12, 10, 2, 77)));
    let changed = [
        "resource/ui.png",
        "resource/ui.pct",
        "resource/default.res.json",
        "js/main.js",
        "manifest.json",
        "index.html",
    ];
    assert_eq!(list["changes"]["upload"], json!(changed.map(|path| second.path(path))));
    assert_eq!(
        list["changes"]["delete"],
        changed[..5].iter().rev().map(|path| json!(first.path(path))).collect::<Value>()
    );
    assert_eq!(
        list["changes"]["returningBytes"],
        changed.iter().map(|path| second.files[second.path(path)].len()).sum::<usize>()
    );
}

#[test]
fn a_player_downloads_one_of_the_variants() {
    let atlas = "atlas\nformat = \"pixi\"\nscales = [1, 0.5]";
    let project = Project::with(&["scan", atlas, "pixi-manifest", "deploy-manifest\nprevious = \".last.json\""]);
    let (run, list) = release(&with_images(project, &["a/x.png"]));
    let larger: usize =
        ["a.png", "a.png.json", "manifest.json"].iter().map(|name| run.files[&format!("assets/{name}")].len()).sum();
    assert_eq!((&list["changes"]["returningBytes"], paths(&list["changes"]["upload"]).len()), (&json!(larger), 5));
}

#[test]
fn a_wrong_list_or_header_is_an_error() {
    for (text, cause) in [
        ("<html>", "this is no list of a release"),
        (r#"{"version": 2}"#, "a newer version"),
        (
            r#"{"version": 1, "files": [{"path": "../x", "size": 1, "sha256": "", "type": "", "cacheControl": ""}]}"#,
            "leaves the",
        ),
    ] {
        game(&[]).file(".last.json", text).run(&["publish"]).exits(1).says(".last.json: ").says(cause);
    }
    Project::with(&["deploy-manifest", "version"])
        .game()
        .publish()
        .says("put `version` before `compress`, `zip` and `deploy-manifest`");
    let forged = Project::with(&["deploy-manifest\nunhashed = \"a\\r\\nSet-Cookie: b\""]).game();
    forged.run(&["publish"]).exits(2).says("`unhashed` is no value for a header");
}

/// The declarations, on one line.
fn declared(project: &Project) -> String {
    project.publish().text("assets.d.ts").split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn types_name_every_key_frame_group_and_animation() {
    for (format, convert, animation) in
        [("pct", "phaser-pack", "hero/run"), ("phaser", "phaser-pack", "hero/run"), ("pixi", "pixi-manifest", "run")]
    {
        let project =
            Project::with(&["scan", &format!("atlas\nformat = \"{format}\"\nmax-size = \"24x10\""), convert, "types"]);
        let text = declared(
            &with_images(project, &["hero/run_1.png", "hero/run_2.png", "hero/z.png", "logo.png"])
                .file("assets/hero/hit.ogg", ""),
        );
        let parts = [
            r#"image: | "logo";"#,
            r#"atlas: | "hero";"#,
            r#"sound: | "hero/hit";"#,
            r#""hero": | "run_1" | "run_2" | "z";"#,
        ];
        for part in parts.into_iter().chain([&*format!("Animation = | \"{animation}\";"), "Group = | \""]) {
            assert!(text.contains(part), "no {part} in {text}");
        }
    }
}

#[test]
fn merged_keys_keep_their_types_and_names_stay_text() {
    let keys = ["a\"; import \"x", "b\u{2028}*/", "c\\"];
    let files: Vec<_> = keys
        .iter()
        .zip(["a", "b", "c"])
        .map(|(key, file)| json!({ "type": "image", "key": key, "url": format!("assets/{file}.png") }))
        .collect();
    let project = |atlas| {
        let project = with_images(Project::with(&[atlas, "types"]), &["a.png", "b.png", "c.png"]);
        project.file("assets/pack.json", json!({ "s": { "prefix": "P", "files": files } }).to_string())
    };
    let text = declared(&project("atlas"));
    assert!(text.contains(r#"image: | "Pa\"; import \"x" | "Pb\u2028*/" | "Pc\\";"#), "{text}");
    assert_eq!(declared(&project("atlas\nkeyed = \"merge\"")), text);
}
