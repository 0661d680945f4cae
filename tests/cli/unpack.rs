//! `aigrette unpack`: what it finds, what it refuses, and what it says.

use insta::assert_snapshot;
use serde_json::{Map, Value, json};

use crate::foreign::{drawn, restored};
use crate::project::{Project, picture, tree};

/// A JSON hash whose frames are the pixels of a page's first row.
fn hash(page: &str, names: &[&str]) -> String {
    let frame = |(name, x): (&&str, u32)| (name.to_string(), json!({ "frame": { "x": x, "y": 0, "w": 1, "h": 1 } }));
    json!({ "frames": names.iter().zip(0..).map(frame).collect::<Map<_, _>>(), "meta": { "image": page } }).to_string()
}

fn atlas(names: &[&str]) -> Project {
    Project::empty().png("in/p.png", &drawn("abcdefgh")).file("in/a.json", hash("p.png", names))
}

const UNPACK: [&str; 4] = ["unpack", "in", "--out", "back"];

#[test]
fn what_is_broken_stops_nothing_else_and_is_listed() {
    let wide = r#"{"frames": {"far": {"frame": {"x": 7, "y": 0, "w": 2, "h": 1}}, "odd": {"frame": {"x": "?"}},
        "huge": {"frame": {"x": 0, "y": 0, "w": 1, "h": 1}, "spriteSourceSize": {"x": 0, "y": 0}, "sourceSize": {"w": 99999, "h": 1}},
        "fine": {"frame": {"x": 7, "y": 0, "w": 1, "h": 1}}}, "meta": {"image": "p.png"}}"#;
    let project = atlas(&["one"])
        .file("in/b.json", &hash("p.png", &["cut"])[..30])
        .file("in/c.json", hash("gone.png", &["lost"]));
    let project =
        project.file("in/d.json", wide).file("in/e.json", hash("bad.png", &["x", "y"])).file("in/bad.png", "no image");
    let project = project
        .file("in/level.json", r#"{"frames": [1, 2]}"#)
        .file("in/f.atlas", "junk")
        .png("in/spare.png", &drawn("z"));
    let run = project.run(&[&UNPACK[..], &["--json"]].concat()).exits(1);
    assert_eq!(restored(&project), ["fine.png=h", "one.png=a"]);
    assert_snapshot!(run.problems(), @r#"
    error: in/b.json: the descriptor is broken: EOF while parsing an object at line 1 column 30
      help: export it again
    error: in/f.atlas: this is no descriptor of an atlas, or a broken one
      help: name one of PCT, Egret, JSON, Starling, cocos2d, tpsheet, Spine, libGDX, Aigrette's CSS or Godot atlases, or Utage or 2D Toolkit as JSON
    error: in/c.json: its page gone.png is missing
      help: put it beside the descriptor
    error: in/d.json: the frame "odd": the descriptor is broken: `x` is no number
      help: export it again
    error: PROJECT/in/bad.png: the image is broken: it is no PNG, JPEG, GIF, WebP or BMP
      help: save it again from an image editor, or restore it
    error: in/d.json: the frame "far": it reaches beyond its page of 8×1
      help: put the page beside the descriptor that was exported with it
    error: in/d.json: the frame "huge": the image is 99999×1, and the limit is 16384 pixels a side
      help: export the descriptor again
    "#);
    let line: Value = serde_json::from_str(&run.printed).unwrap();
    assert_eq!((&line["ok"], &line["unpack"]["restored"]), (&json!(false), &json!(["fine.png", "one.png"])));
    let descriptor = std::path::Path::new("in").join("c.json");
    assert_eq!(line["unpack"]["failed"][2], json!({ "descriptor": descriptor, "frame": "lost" }));
    run.says("no descriptor uses 1 page: in/spare.png")
        .says("2 frames restored from 4 descriptors")
        .says("0 skipped, 8 failed");
}

#[test]
fn no_name_leaves_the_folder_or_takes_the_file_of_another() {
    let project = atlas(&["../up", "/root", "..\\..\\far", "Same", "same.png", "same.png/in", "a\nb"]);
    let project = project.file("in/b.json", hash("p.png", &["same"]));
    project.run(&[&UNPACK[..], &["--strict"]].concat()).exits(1);
    assert!(!project.path("back").exists());
    assert_snapshot!(project.run(&UNPACK).exits(0).problems(), @r#"
    warning: in/a.json: renamed 4 frames with a name that no file in the output folder can have, such as "../up" to _/up.png
      help: rename the files if the game needs other names
    warning: in/a.json: renamed 2 frames with a name that another frame has, such as "same.png" to a/same.png
      help: unpack each atlas into a folder of its own to keep the names
    warning: in/b.json: renamed 1 frame with a name that another frame has, such as "same" to b/same.png
      help: unpack each atlas into a folder of its own to keep the names
    "#);
    let wanted = [
        "Same.png=d",
        "_/_/far.png=c",
        "_/up.png=a",
        "a-2/same.png/in.png=f",
        "a/same.png=e",
        "a_b.png=g",
        "b/same.png=a",
        "root.png=b",
    ];
    assert_eq!(restored(&project), wanted);
    assert!(tree(&project.path("")).keys().all(|path| path.starts_with("in/") || path.starts_with("back/")));
}

#[cfg(unix)]
#[test]
fn no_link_leads_a_file_elsewhere() {
    let project = atlas(&["door/x", "y"]).file("private/y.png", "mine").file("back/keep.txt", "");
    std::os::unix::fs::symlink(project.path("private"), project.path("back/door")).unwrap();
    std::os::unix::fs::symlink(project.path("private/y.png"), project.path("back/y.png")).unwrap();
    project
        .run(&[&UNPACK[..], &["--overwrite"]].concat())
        .exits(1)
        .says("a link in the output folder would lead the file elsewhere");
    assert_eq!(Vec::from_iter(tree(&project.path("private"))), [("y.png".to_owned(), b"mine".to_vec())]);
}

#[test]
fn files_are_overwritten_only_when_asked_and_pages_never() {
    let project = atlas(&["p", "q"]).png("back/q.png", &drawn("z"));
    project.run(&UNPACK).exits(0).says("kept 1 file that the folder has already, such as q.png").says("1 skipped");
    assert_eq!(restored(&project), ["p.png=a", "q.png=z"]);
    project.run(&[&UNPACK[..], &["--overwrite"]].concat()).exits(0);
    assert_eq!(restored(&project), ["p.png=a", "q.png=b"]);

    let page = tree(&project.path("in"))["p.png"].clone();
    project
        .run(&["unpack", "in/a.json", "--out", "in", "--overwrite"])
        .exits(1)
        .says("it would overwrite the atlas itself");
    assert_eq!(tree(&project.path("in"))["p.png"], page);
}

#[test]
fn linked_pages_are_followed_and_read_once() {
    let first = hash("p.png", &["one"]).replace(r#""image""#, r#""related_multi_packs":["b.json"],"image""#);
    let second = hash("p.png", &["two"]).replace(r#""image""#, r#""related_multi_packs":["a.json"],"image""#);
    let project = atlas(&[]).file("in/a.json", first).file("in/b.json", second);
    project.run(&["unpack", "in/a.json", "in/../in/a.json", "--out", "back", "--strict"]).exits(0);
    assert_eq!(restored(&project), ["one.png=a", "two.png=a"]);
}

#[test]
fn what_is_no_atlas_is_an_error() {
    let project = Project::empty().file("in/notes.txt", "size: 3\nhello\nworld: 1\n").png("in/p.png", &drawn("a"));
    project.run(&UNPACK).exits(1).says("in: found no descriptor of an atlas");
    project.run(&["unpack", "in/notes.txt", "--out", "back"]).exits(1).says("this is no descriptor of an atlas");
    project.run(&["unpack", "gone.json", "--out", "back"]).exits(1).says("gone.json: cannot read this");
    assert!(!project.path("back").exists());

    let project = project.png("in/p.png", &drawn("ab")).file("in/a.atlas", "p.png\nsize: 4,2\nx\nbounds: 0,0,1,1\n");
    project.run(&UNPACK).exits(0).says("it describes a page of 4×2, and");
}

#[test]
fn a_page_of_another_atlas_never_stands_in_and_a_rerun_keeps_the_names() {
    let project =
        Project::empty().file("in/a/s.json", hash("p.png", &["x"])).file("in/b/s.json", hash("p.png", &["x"]));
    let project = project.png("in/b/p.png", &drawn("b"));
    project.run(&UNPACK).exits(1).says("in/a/s.json: its page p.png is missing");
    let project = project.png("in/a/p.png", &drawn("a"));
    project.run(&UNPACK).exits(0).says("1 frame restored").says("1 skipped");
    assert_eq!(restored(&project), ["s/x.png=b", "x.png=a"]);
}

#[test]
fn a_path_id_of_another_export_comes_last_and_with_a_warning() {
    let entry = json!({ "name": "x", "atlasName": "own", "width": 1, "height": 1, "cellIndexList": [0], "transparentIndex": -1 });
    let dicing =
        json!({ "cellSize": 1, "padding": 0, "atlasTextures": [{ "m_PathID": 5 }], "textureDataList": [entry] });
    let project = Project::empty().file("in/a/MonoBehaviour/d.json", dicing.to_string());
    let project = project.png("in/b/Texture2D/other @5.png", &drawn("b"));
    project.run(&UNPACK).exits(0).says("other @5.png has the PathID of its page, and that lies in another export");
    let project = project.png("in/a/Texture2D/own.png", &drawn("a"));
    project.run(&[&UNPACK[..], &["--overwrite", "--strict"]].concat()).exits(0);
    assert_eq!(restored(&project), ["x.png=a"]);
}

#[test]
fn a_broken_frame_of_an_egret_sheet_stops_no_other() {
    let sheet = json!({"file": "p.png", "frames": {"good": {"x": 1, "y": 0, "w": 1, "h": 1}, "bad": {"x": "?"}}});
    let project = atlas(&[]).file("in/a.json", sheet.to_string());
    project.run(&UNPACK).exits(1).says("the frame \"bad\"");
    assert_eq!(restored(&project), ["good.png=b"]);
}

#[test]
fn a_region_with_a_colon_and_a_page_in_another_letter_case_are_unpacked() {
    let region = |name| {
        format!("{name}\n  rotate: false\n  xy: 0, 0\n  size: 2, 2\n  orig: 2, 2\n  offset: 0, 0\n  index: -1\n")
    };
    let atlas = format!("\nBoy.PNG\nsize: 4,4\nformat: RGBA8888\n{}{}", region("leg"), region("skin:arm"));
    let project = Project::empty().file("boy.atlas", atlas).png("boy.png", &picture(4, 4, 0, 0));
    project.run(&["unpack", "boy.atlas", "--out", "art"]).exits(0);
    assert_eq!(crate::project::tree(&project.path("art")).len(), 2);
}
