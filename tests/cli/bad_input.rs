//! Bad input gets the file, the cause and the remedy, exits 1, and leaves the last output as it was.

use insta::assert_snapshot;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use crate::project::{Project, RES, picture, png, tree};

fn game() -> Project {
    Project::with(&["atlas", "groups", "version"]).game().image("ui.a", "a.png").image("ui.b", "b.png")
}

#[track_caller]
fn refused(spoil: impl FnOnce(Project) -> Project) -> String {
    let project = game();
    project.publish();
    let before = tree(&project.path("dist"));
    let project = spoil(project);
    let run = project.run(&["publish"]).exits(1).says("  help: ");
    assert_eq!(tree(&project.path("dist")), before);
    run.problems()
}

#[test]
fn broken_images_are_all_named() {
    let half = png(&picture(40, 40, 0, 0))[..900].to_vec();
    let lfs = "version https://git-lfs.github.com/spec/v1\n";
    let spoil =
        |p: Project| p.file("resource/a.png", half).file("resource/b.png", "").resource("x.c", "image", "c.png", lfs);
    assert_snapshot!(refused(spoil), @"
    error[atlas]: resource/a.png: the image is broken: unexpected end of file
      help: save it again from an image editor, or restore it
    error[atlas]: resource/b.png: the image is broken: the file is empty
      help: save it again from an image editor, or restore it
    error[atlas]: resource/c.png: this is a Git LFS pointer, not the file itself
      help: run `git lfs pull`
    ");
}

#[test]
fn a_header_cannot_ask_for_all_memory() {
    let mut bytes = Vec::new();
    png::Encoder::new(&mut bytes, 60_000, 60_000).write_header().unwrap().write_chunk(png::chunk::IDAT, b"x").unwrap();
    assert_snapshot!(refused(|p| p.file("resource/a.png", bytes)), @"
    error[atlas]: resource/a.png: the image is 60000×60000, and the limit is 16384 pixels a side
      help: scale it down, or cut it into pieces
    ");
}

#[test]
fn a_header_cannot_ask_for_too_many_pixels() {
    let mut bytes = Vec::new();
    png::Encoder::new(&mut bytes, 16_384, 4097).write_header().unwrap().write_chunk(png::chunk::IDAT, b"x").unwrap();
    assert!(refused(|p| p.file("resource/a.png", bytes)).contains("the limit is as many pixels as 8192×8192"));
}

#[test]
fn a_frame_of_a_gif_cannot_ask_for_more_than_its_image() {
    let gif = b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\0\0\0,\0\0\0\0\0\x20\0\x20\0\x02\x02D\x01\0;";
    assert!(refused(|p| p.file("resource/a.png", gif)).contains("a.png: the image is broken: Memory limit exceeded"));
}

#[test]
fn a_pct_range_cannot_ask_for_all_memory() {
    let atlas = |names: &str| format!("PCT:1.0\nP:a.png,RGBA8888,8,8,0\nB:0,0,1,1,1\n{names}\n");
    let said = |names: &str| refused(|p| p.chain(&["scan"]).file("resource/x.pct", atlas(names)));
    assert!(
        said("a#1-99999999999").contains("x.pct:3:1: the PCT atlas is broken: a range has more than a million names")
    );
    assert!(said(&format!("{}#1-999999", "a".repeat(100_000))).contains("or 64 MiB of them"));
}

#[test]
fn a_manifest_reaches_nothing_outside_the_project() {
    let outside = Project::empty().file("secret.txt", "secret");
    let urls =
        [outside.path("secret.txt").display().to_string(), format!("file://{}", outside.path("secret.txt").display())];
    let project =
        urls.iter().fold(game(), |project, url| project.entry(json!({"name": url, "type": "text", "url": url})));
    let run = project.image("/../../x.a", "x.png").publish();
    // A drive's letter reads as a scheme.
    assert!(cfg!(windows) || run.said.contains("secret.txt` is missing"));
    assert!(!run.files.values().any(|bytes| bytes == b"secret"));

    let names = ["a", "b", "c"]
        .iter()
        .fold(Project::with(&["atlas\nby = \"group\""]), |p, name| p.image(name, &format!("{name}.png")));
    let run = names.group("../../../up", "a,b,c").publish();
    assert_eq!(run.paths(), ["resource/_________up_atlas.pct", "resource/_________up_atlas.png", RES]);
}

#[test]
fn broken_manifests() {
    let texts: [&[u8]; 8] = [
        b"{\"resources\": [\n  {\"name\": \"a\" \"type\": \"image\"}]}",
        b"",
        b"[]",
        b"{\"resources\": {}}",
        b"{\"resources\": [{\"name\": \"a\", \"type\": \"image\"}]}",
        b"{\"resources\": [], \"groups\": [{\"name\": \"g\", \"keys\": [\"a\"]}]}",
        b"{\"resources\": [], \"note\": \"\xD6\xD0\"}",
        &[b'['; 100_000],
    ];
    let said = texts.map(|text| refused(|p| p.file(RES, text))).join("\n");
    assert_snapshot!(said + "\n" + &refused(|p| p.file("manifest.json", "{\"game\": [")), @r#"
    error: resource/default.res.json:2:15: the JSON is broken: expected comma
      help: correct the syntax there, or restore the file
    error: resource/default.res.json: the JSON is empty
      help: restore the file, or delete it
    error: resource/default.res.json:1:1: a res manifest must be an object
      help: write it as `{…}`
    error: resource/default.res.json:1:15: `resources` must be a list
      help: write it as `[…]`
    error: resource/default.res.json:1:16: this entry has no `url`
      help: add it, or delete the entry
    error: resource/default.res.json:1:52: `keys` must be a string
      help: write one string, such as "a,b,c"
    error: resource/default.res.json:1:28: the text is not UTF-8; it may be in an encoding such as GBK or Windows-1252
      help: save the file as UTF-8
    error: resource/default.res.json:1:513: the JSON nests deeper than the limit of 512 levels
      help: flatten the data, or restore the file
    error: manifest.json:1:10: the JSON is broken: unterminated array
      help: correct the syntax there, or restore the file
    "#);
}

#[test]
fn a_sprite_larger_than_a_page() {
    let spoil =
        |p: Project| p.png("resource/a.png", &picture(3002, 12, 1, 0)).png("resource/b.png", &picture(2049, 1, 0, 0));
    assert_snapshot!(refused(spoil), @"
    error[atlas]: resource/a.png: the image is 3002×12, and a page holds 2048×2048
      help: raise `max-size`, or list the image under `exclude`
    error[atlas]: resource/b.png: the image is 2049×1, and a page holds 2048×2048
      help: raise `max-size`, or list the image under `exclude`
    ");
}

#[test]
fn an_atlas_name_that_a_resource_has() {
    assert_snapshot!(refused(|p| p.resource("ui", "json", "ui.json", "{}")), @"
    error[atlas]: resource/default.res.json: `ui.a` belongs to the atlas `ui`, but the resource for ui.json has that name
      help: rename that resource or the atlas, or list the images under `exclude`
    ");
}

#[test]
fn a_frame_name_that_pct_cannot_hold() {
    assert_snapshot!(refused(|p| p.image("ui.copy~1", "c.png")), @r#"
    error[atlas]: resource/c.png: PCT cannot hold the frame name "ui.copy~1": a final `~1` to `~5` stands for a file extension
      help: rename the image, or choose the format `json` or `egret`
    "#);
}

#[test]
fn two_files_that_claim_one_path() {
    let said = [
        refused(|p| p.resource("one", "bin", "1.bin", "1").file("resource/1.c4ca4238.bin", "other")),
        refused(|p| p.chain(&["version\nmap = \"INDEX.html\""])),
        refused(|p| p.chain(&["manifest\ngame = [\"js/**\"]"])),
        refused(|p| p.image("UI.c", "c.png")),
    ];
    assert_snapshot!(said.join("\n"), @"
    error[version]: resource/1.c4ca4238.bin: two files claim this path: resource/1.c4ca4238.bin and resource/1.bin
      help: rename one of them, or leave one out
    error[version]: INDEX.html: this path and index.html differ only by letter case, so Windows and macOS hold only one of them
      help: rename one of them, or leave one out
    error[manifest]: manifest.json: two files claim this path: the project's own manifest, and the command's
      help: remove the command, or leave the file out of `input`
    error[atlas]: resource/default.res.json: the atlases `UI` and `ui` claim one path, as they differ only by letter case
      help: spell the prefix of `ui.a` as `UI`, or choose another
    ");
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_only_linux_allows() {
    use std::os::unix::ffi::OsStrExt;
    let not_unicode = |p: Project| {
        std::fs::write(p.path("js").join(std::ffi::OsStr::from_bytes(b"\xD6\xD0.js")), "").unwrap();
        p
    };
    let looped = |p: Project| {
        std::os::unix::fs::symlink("..", p.path("js/up")).unwrap();
        p
    };
    let said = [
        refused(|p| p.file("js/Main.js", "")),
        refused(not_unicode),
        refused(looped),
        refused(|p| p.resource("x.y", "image", "\u{1b}[2J.png", "")),
    ];
    assert_snapshot!(said.join("\n"), @r"
    error: js/main.js: this path and js/Main.js differ only by letter case, so Windows and macOS hold only one of them
      help: rename one of them, or leave one out
    error: js/��.js: the file's name is not Unicode, so no URL can name it
      help: rename it
    error: js/up: this symbolic link leads to a folder that holds it
      help: remove the link, or leave it out of `input`
    error[atlas]: resource/\u{1b}[2J.png: the image is broken: the file is empty
      help: save it again from an image editor, or restore it
    ");
}

#[test]
fn a_path_that_leaves_the_output_folder() {
    let said = [
        refused(|p| p.entry(json!({"name": "x", "type": "text", "url": "../../secret.txt"}))),
        refused(|p| p.file("manifest.json", r#"{"initial": ["%2e%2e/lib.js"], "game": []}"#)),
        refused(|p| p.chain(&["version\nmap = \"../map.json\""])),
        refused(|p| p.chain(&["phaser-pack\nfile = \"/tmp/pack.json\""])),
    ];
    assert_snapshot!(said.join("\n"), @"
    error: resource/default.res.json:17:15: `../../secret.txt` leaves the output folder
      help: move the file into the project, and correct the URL
    error: manifest.json:1:15: `%2e%2e/lib.js` leaves the output folder
      help: move the file into the project, and correct the URL
    error[version]: the path `../map.json` leaves the output folder
      help: give the path of a file from the project's folder, such as `resource/data.json`
    error[phaser-pack]: the path `/tmp/pack.json` leaves the output folder
      help: give the path of a file from the project's folder, such as `resource/data.json`
    ");
}

#[test]
fn a_missing_file_is_a_warning_and_fails_only_under_strict() {
    let project = game().entry(json!({"name": "ui.gone", "type": "image", "url": "gone.png"}));
    let project = project.file("manifest.json", r#"{"initial": ["lib.js"], "game": ["js/main.js"]}"#);
    assert_eq!(project.run(&["publish", "--strict"]).exits(1).says("2 warnings under --strict").files.len(), 0);
    let run = project.publish();
    assert_eq!(run.listed(), ["ui:pct", "ui.gone:image"]);
    assert_eq!(run.json("manifest.json")["initial"], json!(["lib.js"]));
    assert_snapshot!(run.problems(), @"
    warning: manifest.json:1:15: `lib.js` is missing
      help: restore the file, add it to `input`, or remove the reference
    warning: resource/default.res.json:17:15: `gone.png` is missing
      help: restore the file, add it to `input`, or remove the reference
    ");
    assert_eq!(project.run(&["build"]).exits(0).problems(), run.problems());
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    /// `run` itself fails on any status but 0, 1 and 2, which a panic gives.
    #[test]
    fn no_damage_causes_a_panic(
        victim in any::<prop::sample::Index>(),
        cuts in prop::collection::vec((any::<prop::sample::Index>(), 0..6usize, r#"[\\"'`$<>&%#?/.,|{}\[\]\n0-9鹭\x00]{0,3}"#), 1..5),
    ) {
        let project = game()
            .chain(&["atlas", "groups", "phaser-pack", "version"])
            .resource("old", "pct", "old.pct", "PCT:1.0\nP:a.png,RGBA8888,9,9,1\nB:0,0,2,2,2\nf#1-4\n")
            .resource("sheet", "sheet", "s.json", r#"{"file": "b.png", "frames": {"a": {"x": 0, "y": 0, "w": 1, "h": 1}}}"#)
            .image("ui.c", "c.png")
            .group("all", "ui.a,old")
            .file("page.html", "<base href=js/><script src='main.js'>`${/a/}\\u0041.png`</script><img src=&#97;.png>");
        let files = tree(&project.path(""));
        let (path, bytes) = files.iter().nth(victim.index(files.len())).unwrap();
        let mut bytes = bytes.clone();
        for (at, length, text) in cuts {
            let start = at.index(bytes.len() + 1);
            bytes.splice(start..(start + length).min(bytes.len()), text.bytes());
        }
        let run = project.file(path, bytes).run(&["publish"]);
        prop_assert!(run.status == 0 || run.said.contains("  help: "), "{}", run.said);
    }
}
