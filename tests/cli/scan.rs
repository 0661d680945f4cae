//! `scan`: files become resources with no JSON written by hand.

use serde_json::{Value, json};

use crate::project::{Project, RES, Run, picture, png};

fn with_images(project: Project, paths: &[&str]) -> Project {
    paths.iter().zip(0..).fold(project, |project, (path, seed)| project.png(path, &picture(8, 8, 1, seed)))
}

fn groups(run: &Run) -> Vec<String> {
    let group = |group: &Value| format!("{}={}", group["name"].as_str().unwrap(), group["keys"].as_str().unwrap());
    run.json(RES)["groups"].as_array().unwrap().iter().map(group).collect()
}

const IMAGES: [&str; 4] =
    ["resource/ui/btn_close.png", "resource/ui/icons/a,b.png", "resource/sky.png", "art/elsewhere.png"];

#[test]
fn names_and_groups_come_from_folders() {
    let project = with_images(Project::with(&["scan"]), &IMAGES);
    let run = project.publish().says("3 resources added");
    assert_eq!(run.listed(), ["sky:image", "ui.btn_close:image", "ui.icons.a_b:image"]);
    assert_eq!(run.resources()[1]["url"], "ui/btn_close.png");
    assert_eq!(groups(&run), ["ui=ui.btn_close,ui.icons.a_b"]);
    assert!(!project.path(RES).exists(), "only the output has the manifest");

    let run = project.chain(&["scan\nnames = 'egret'\ngroup-depth = 2\ngroup = 'all'"]).publish();
    assert_eq!(groups(&run), ["all=sky_png,btn_close_png,a_b_png", "ui=btn_close_png,a_b_png", "ui.icons=a_b_png"]);
}

#[test]
fn what_it_lists_is_merged_and_hashed() {
    let run = with_images(Project::with(&["scan", "atlas", "groups", "version"]).game(), &IMAGES).publish();
    assert_eq!(run.frames().keys().collect::<Vec<_>>(), ["ui.btn_close", "ui.icons.a_b"]);
    assert!(run.is_hashed("resource/sky.png") && run.is_hashed(RES));
    assert_eq!((groups(&run), run.problems()), (vec!["ui=ui".to_owned()], String::new()));
}

#[test]
fn the_type_comes_from_the_extension_and_the_content() {
    let image = png(&picture(8, 8, 1, 0));
    let files: [(&str, &[u8]); 19] = [
        ("a.JPG", &image),
        ("b.ogg", b""),
        ("c.json", br#"{"frames": 3}"#),
        ("d.txt", b"PCT: percent"),
        ("e.tmx", b"<?xml?><map/>"),
        ("f.dat", b"\0\x01"),
        ("g", &image),
        ("h.ttf", b""),
        ("i.level", b"[1]"),
        ("sheet.json", br#"{"file": "sheet.png", "frames": {"x": {}, "y": {}}}"#),
        ("sheet.png", &image),
        ("hash.json", br#"{"meta": {"image": "hash.png"}, "frames": {"z": {}}}"#),
        ("hash.png", &image),
        ("font.fnt", b"info\ncommon\npage id=0 file=\"font.png\"\n"),
        ("font.png", &image),
        ("compact.pct", b"PCT:1.0\nP:compact.png,RGBA8888,8,8,1\nw|0|1,1,2,2\n"),
        ("compact.png", &image),
        ("work.psd", b"8BPS"),
        ("code.js", b""),
    ];
    let project = files
        .into_iter()
        .fold(Project::with(&["scan"]), |project, (name, bytes)| project.file(&format!("resource/{name}"), bytes));
    let run = project.publish().says("resource/font.png: is not listed: it is a page of resource/font.fnt");
    let wanted =
        "a:image b:sound c:json compact:pct d:text e:xml f:bin font:font g:image h:ttf hash:atlas i:json sheet:sheet";
    assert_eq!(run.listed().join(" "), wanted);
    let subkeys: Vec<Value> = run.resources().iter().filter_map(|entry| entry.get("subkeys").cloned()).collect();
    assert_eq!(subkeys, ["w", "z", "x,y"]);

    let run = project.chain(&["scan\ninclude = ['**/*.tmx']\ntype = 'map'", "scan\ninclude = ['**/*.t*']"]).publish();
    assert_eq!(run.listed(), ["e:map", "d:text", "h:ttf"]);
}

#[test]
fn listed_entries_win() {
    let entry = json!({ "name": "close", "type": "image", "url": "./ui/btn_close.png?v=2", "scale9grid": "1,1,2,2" });
    let run = with_images(Project::with(&["scan"]).entry(entry.clone()).group("ui", "close"), &IMAGES).publish();
    assert_eq!((&run.resources()[0], run.resources().len()), (&entry, 3));
    assert_eq!(groups(&run), ["ui=close,ui.icons.a_b"]);
}

#[test]
fn a_name_clash_is_an_error() {
    let project =
        with_images(Project::with(&["scan"]), &IMAGES).image("sky", "clouds.png").file("resource/ui/btn_close.wav", "");
    let project = project.file("resource/s.json", r#"{"file": "clouds.png", "frames": {"ui.icons.a_b": {}}}"#);
    let project = project
        .file("resource/t.json", r#"{"file": "clouds.png", "frames": {"ok": {}}}"#)
        .file("resource/u.json", r#"{"file": "clouds.png", "frames": {"ok": {}}}"#);
    insta::assert_snapshot!(project.run(&["publish"]).exits(1).problems(), @"
    warning[scan]: resource/u.json: its frame `ok` hides that of the atlas `t`
      help: ask for them as `u.ok` and `t.ok`, or rename one
    error[scan]: resource/s.json: its frame `ui.icons.a_b` would have the name of the resource for resource/ui/icons/a,b.png
      help: rename one, list one by hand under another name, put one under `exclude`, or try the other `names`
    error[scan]: resource/sky.png: its name would be `sky`, under which clouds.png is listed
      help: rename one, list one by hand under another name, put one under `exclude`, or try the other `names`
    error[scan]: resource/ui/btn_close.wav: its name would be `ui.btn_close`, and so would that of resource/ui/btn_close.png
      help: rename one, list one by hand under another name, put one under `exclude`, or try the other `names`
    ");
}

#[test]
fn a_file_goes_to_the_nearest_manifest_above_it() {
    let empty = r#"{"resources": []}"#;
    let project = with_images(Project::with(&["scan"]), &IMAGES)
        .file(RES, empty)
        .file("resource/a.res.json", empty)
        .file("resource/ui/ui.res.json", empty);
    let names = |run: &Run, path: &str| {
        run.json(path)["resources"].as_array().unwrap().iter().map(|entry| entry["name"].clone()).collect::<Vec<_>>()
    };
    let run = project.publish();
    assert_eq!((run.listed(), run.text("resource/a.res.json")), (vec!["sky:image".to_owned()], empty));
    assert_eq!(names(&run, "resource/ui/ui.res.json"), ["btn_close", "icons.a_b"]);

    let project = project.chain(&["scan\nmanifest = 'art/art.res.json'"]);
    let run = project.publish();
    assert_eq!((names(&run, "art/art.res.json"), run.text(RES)), (vec![json!("elsewhere")], empty));
    let project = project.chain(&["scan\nmanifest = 'arts/art.res.json'"]);
    project.run(&["publish"]).exits(1).says("arts/art.res.json: there is no such manifest, and no file in its folder");
    project.chain(&["scan\nmanifest = 'resource/sky.png'"]).run(&["publish"]).exits(1).says("this is no res manifest");
}

#[test]
fn a_key_that_scan_has_given_a_resource_is_no_fault_when_a_later_command_fails() {
    let project = Project::with(&["scan", "atlas\nmax-size = 4"]).group("all", "ui.a");
    let problems = project.png("resource/ui/a.png", &picture(9, 9, 0, 0)).run(&["publish"]).exits(1).problems();
    assert!(problems.starts_with("error[atlas]") && !problems.contains("`ui.a`"), "{problems}");
}
