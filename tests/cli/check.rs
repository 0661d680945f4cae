//! `aigrette check`.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::project::{Project, tree};

fn game() -> Project {
    Project::with(&["atlas", "groups", "version"])
        .game()
        .image("ui.a", "a.png")
        .group("g", "ui.a")
        .file("favicon.ico", "i")
}

fn troubled() -> Project {
    let sheet = |name: &str, subkeys: &str| json!({"name": name, "type": "sheet", "url": "s.json", "subkeys": subkeys});
    game()
        .entry(json!({"name": "gone", "type": "sound", "url": "gone.mp3"}))
        .entry(json!({"name": "case", "type": "image", "url": "A.png"}))
        .resource("gone", "text", "one.txt", "same")
        .resource("copy", "text", "two.txt", "same")
        .entry(sheet("s", "copy,tile"))
        .entry(sheet("t", "tile"))
        .file("resource/s.json", r#"{"file": "a.png", "frames": {}}"#)
        .resource("cut", "image", "cut.jpg", b"\xFF\xD8\xFF")
        .group("late", "nothing")
        .file("resource/old.json", r#"{"file": "old.png", "frames": {}}"#)
        .file("resource/old.png", "old")
}

#[test]
fn a_sound_game_has_no_problems_and_gets_no_output() {
    let project =
        game().file("resource/maps/1.json", "{}").file("js/main.js", "load('default.res.json', `maps/${n}.json`)");
    let before = tree(&project.path(""));
    project.run(&["check", "--strict", "--no-cache"]).exits(0).says("checked 7 files, no problems");
    assert!(tree(&project.path("")) == before && !project.path("dist").exists());
    let scanned = game().chain(&["scan", "atlas"]).png("resource/ui/b.png", &crate::project::picture(3, 3, 0, 9));
    scanned.run(&["check", "--strict"]).exits(0);
}

#[test]
fn it_lists_every_kind_of_problem_in_one_run() {
    assert_snapshot!(troubled().run(&["check"]).exits(0).problems(), @"
    warning: resource/default.res.json:7:5: the group `late` has the key `nothing`, which names no resource
      help: correct the key, or remove it
    warning: resource/default.res.json:21:15: `gone.mp3` is missing
      help: restore the file, add it to `input`, or remove the reference
    warning: resource/default.res.json:26:15: `A.png` differs in letter case from the file resource/a.png
      help: make them agree, since most servers tell them apart; the output has the right path
    warning: resource/default.res.json:28:5: `gone` is also the name of the sound gone.mp3 at resource/default.res.json:18:5
      help: rename or remove one, since loaders differ on which counts
    warning: resource/default.res.json:38:5: subkeys of `s` hide the resources of their names: `copy`
      help: rename the frames or the resources
    warning: resource/cut.jpg: the file is cut short
      help: save it again, or restore it
    warning: resource/default.res.json:38:5: `t` hides subkeys of `s` by having them too: `tile`
      help: rename the frames, or ask for them as `s.tile`
    warning: resource/old.json: the file is unused: nothing that the game loads refers to it
      help: delete it or list it under `exclude`, unless code finds it in a way that cannot be seen
    warning: resource/old.png: the file is unused: nothing that the game loads refers to it
      help: delete it or list it under `exclude`, unless code finds it in a way that cannot be seen
    warning: resource/two.txt: the file is identical to resource/one.txt
      help: delete one file, and use the other in both places
    ");
    troubled().run(&["check", "--strict"]).exits(1);
}

#[test]
fn a_skin_may_name_a_resource_or_a_skin_that_is_not_there() {
    let skin = "<e:Image source='ui.a'/>\n<e:Image source='gone_png'/>\n<e:Button skinName='resource/Gone.exml'/>";
    let project =
        game().file("resource/a.exml", skin).file("resource/default.thm.json", r#"{"exmls": ["resource/a.exml"]}"#);
    let run = project.run(&["check"]).exits(0).says("a.exml:2:18: the skin shows `gone_png`, which names no resource");
    run.says("a.exml:3:21: `resource/Gone.exml` is missing").says("2 warnings");
}

#[test]
fn it_goes_on_after_errors() {
    let more = "{\"resources\": [{\"name\": \"x\"},\n{\"name\": 1},\n{\"name\": \"y\", \"type\": \"bin\", \"url\": \"y.bin\"}]}";
    let project = game().resource("ui.b", "image", "b.png", "oops").file("resource/more.res.json", more);
    let project =
        project.file("resource/worse.res.json", "{").entry(json!({"name": "up", "type": "bin", "url": "../../up"}));
    assert_snapshot!(project.run(&["check"]).exits(1).problems(), @"
    warning: resource/more.res.json:3:38: `y.bin` is missing
      help: restore the file, add it to `input`, or remove the reference
    error: resource/default.res.json:22:15: `../../up` leaves the output folder
      help: move the file into the project, and correct the URL
    error: resource/more.res.json:1:16: this entry has no `type`
      help: add it, or delete the entry
    error: resource/more.res.json:2:10: `name` must be a string
      help: put it in quotes
    error: resource/worse.res.json:1:1: the JSON is broken: unterminated object
      help: correct the syntax there, or restore the file
    error[atlas]: resource/b.png: the image is broken: it is no PNG, JPEG, GIF, WebP or BMP
      help: save it again from an image editor, or restore it
    ");
}

#[test]
fn json_has_each_problem_with_its_file_and_line() {
    let line: Value = serde_json::from_str(&troubled().run(&["check", "--json"]).exits(0).printed).unwrap();
    assert_eq!((&line["ok"], &line["command"], &line["output"]), (&json!(true), &json!("check"), &Value::Null));
    let all = line["diagnostics"].as_array().unwrap();
    let missing = all.iter().find(|problem| problem["cause"] == "`gone.mp3` is missing").unwrap();
    assert_eq!((&missing["file"], &missing["line"]), (&json!("resource/default.res.json"), &json!(21)));
    assert_eq!(all.iter().filter(|problem| problem["severity"] == "warning").count(), 10);
}

#[test]
fn a_script_that_asks_for_a_deleted_image_is_told() {
    let project = Project::with(&["scan"]).game().file("js/draw.js", "Aigrette.getAsset('sky'); RES.getRes('sun')");
    let run = project.image("sun", "sun.png").run(&["check"]).says("js/draw.js: the script asks for `sky`");
    assert!(!run.said.contains("`sun`"));
}

#[test]
fn a_file_that_a_page_fetches_and_that_is_no_input_gets_a_warning() {
    let project = Project::empty().game().file("aigrette.toml", "input = ['index.html', 'js/**']");
    project.publish().says("index.html:1:16: the page names manifest.json, which is not published");
    assert!(!project.chain(&["version"]).publish().said.contains("not published"));
}

#[test]
fn a_failed_run_does_not_miss_what_a_later_command_makes() {
    let project = Project::with(&["zip\nfile = 'a.zip'\nfolder = 'none'", "scan"]).file("resource/a.txt", "");
    let run = project.group("all", "a").run(&["publish"]).exits(1);
    assert!(!run.said.contains("warning"), "{}", run.said);
}

#[test]
fn an_svg_under_another_extension_is_not_broken() {
    let project = Project::with(&[]).game().resource("logo", "image", "logo.png", "<svg></svg>");
    project.run(&["check", "--strict"]).exits(0);
}
