//! `atlas`: what is merged, what stays loose, and what the manifest says afterwards.

use std::collections::BTreeMap;

use aigrette::texture::{Image, Rect, Size};
use insta::assert_snapshot;
use serde_json::json;

use crate::project::{Project, RES, picture, png};

fn with_images(commands: &[&str], images: &BTreeMap<String, Image>) -> Project {
    let add = |project: Project, (name, image): (&String, &Image)| {
        project.resource(name, "image", &format!("img/{name}.png"), png(image))
    };
    images.iter().fold(Project::with(commands), add)
}

#[test]
fn prefixed_images_become_one_resource_in_the_place_of_the_first() {
    let run = Project::with(&["atlas"])
        .image("bg.jpg", "bg.png")
        .image("ui.ok", "ok.png")
        .resource("ui.click", "sound", "click.wav", "RIFF")
        .image("ui.btn.close", "close.png")
        .image("logo_png", "logo.png")
        .image("hero.walk", "walk.png")
        .image(".odd", "odd.png")
        .publish();
    assert_eq!(run.listed(), ["bg.jpg:image", "ui:pct", "ui.click:sound", "logo_png:image", "hero:pct", ".odd:image"]);
    assert_eq!(
        run.resources()[1],
        json!({"name": "ui", "type": "pct", "url": "ui.pct", "subkeys": "ui.btn.close,ui.ok"})
    );
    let names = "bg.png click.wav default.res.json hero.pct hero.png logo.png odd.png ui.pct ui.png";
    assert_eq!(run.paths().join(" ").replace("resource/", ""), names);
    assert_eq!(run.problems(), "");
}

#[test]
fn every_frame_equals_its_source_on_any_number_of_pages() {
    let mut images: BTreeMap<_, _> = (0..30).map(|i| (format!("ui.f{i}"), picture(9 + i, 40 - i, i % 4, i))).collect();
    images.insert("ui.dot".to_owned(), picture(1, 1, 0, 1));
    images.insert("ui.nothing".to_owned(), Image::blank(Size { w: 7, h: 5 }));
    images.insert("ui.speck".to_owned(), Image::blank(Size { w: 1, h: 1 }));
    for format in ["pct", "egret"] {
        for (max_size, several) in [(2048, false), (64, true)] {
            let options = format!("atlas\nformat = \"{format}\"\nmax-size = {max_size}");
            let run = with_images(&[&options, "version"], &images).publish();
            assert_eq!(run.frames(), images);
            assert_eq!(run.pages().len() > 1, several);
            assert_eq!(run.resources().len(), if format == "pct" { 1 } else { run.pages().len() });
        }
    }
}

#[test]
fn identical_frames_are_stored_once_whatever_their_margins() {
    let images = [("ui.a", picture(10, 10, 1, 7)), ("ui.b", picture(10, 10, 1, 7)), ("ui.c", picture(14, 14, 3, 7))];
    let images = images.map(|(name, image)| (name.to_owned(), image)).into();
    let run = with_images(&["atlas"], &images).publish();
    assert_eq!(run.frames(), images);
    assert_snapshot!(run.text("resource/ui.pct"), @r"
    PCT:1.0
    P:ui.png,RGBA8888,12,12,1
    ui.a|0|1,1,10,10
    ui.c|2|1,1,10,10|14,14,2,2
    A:ui.a=ui.b
    ");
}

#[test]
fn a_nine_slice_image_is_never_trimmed_and_keeps_its_grid() {
    let project = Project::empty()
        .png("resource/panel.png", &picture(20, 20, 3, 0))
        .entry(json!({"name": "ui.panel", "type": "image", "url": "panel.png", "scale9grid": "5,6,7,8"}));
    let project = project.chain(&["atlas\nformat = \"egret\""]);
    let frame = &project.publish().pages()[0].frames[0];
    assert_eq!((frame.shape.is_trimmed(), frame.nine_slice), (false, Some(Rect { x: 5, y: 6, w: 7, h: 8 })));

    let project = project.chain(&["atlas"]);
    let run = project.publish();
    assert!(!run.pages()[0].frames[0].shape.is_trimmed());
    assert_eq!(run.resources()[0]["scale9grids"], json!({"ui.panel": "5,6,7,8"}));

    let run = project.chain(&["atlas\nformat = \"json\""]).publish();
    let frame = &run.json("resource/ui.json")["frames"]["ui.panel"];
    assert_eq!((&frame["trimmed"], &frame["scale9Borders"]), (&json!(false), &json!({"x": 5, "y": 6, "w": 7, "h": 8})));
}

#[test]
fn images_that_something_else_needs_stay_loose() {
    let run = Project::with(&["atlas"])
        .image("a.merged", "merged.png")
        .image("a.sheet", "sheet.png")
        .resource("sheet", "sheet", "sheet.json", r#"{"file": "sheet.png", "frames": {}}"#)
        .image("a.font", "fonts/my font.png")
        .resource("font", "font", "fonts/my.fnt", "info\ncommon\npage id=0 file=\"my font.png\"\n")
        .image("a.dragon", "dragon_tex.png")
        .image("a.clip", "clip.png")
        .resource("clip", "json", "clip.json", r#"{"mc": {}, "res": {}}"#)
        .image("a.boom.png", "boom_sheet.png")
        .resource("a.boom.json", "movieclip", "boom.json", r#"{"mc": {}, "res": {}}"#)
        .image("a.spark", "fx/dot.png")
        .resource("fire", "json", "fire.json", r#"{"maxParticles": 9, "texture": "a.spark"}"#)
        .image("a.tiles", "tiles.png")
        .file("resource/maps/1.tmx", r#"<tileset><image source="../tiles.png"/></tileset>"#)
        .image("a.tiles.png", "maps/a.tiles.png")
        .file("resource/maps/2.json", r#"{"tilewidth": 8, "tilesets": [{"image": "a.tiles.png"}]}"#)
        .image("a.spine", "spine.png")
        .file("resource/boy.atlas", "\nspine.png\nsize: 12,10\n")
        .image("a.css", "css.png")
        .file("style.css", "body { background: url(resource/css.png) }")
        .image("a.tag", "tag.png")
        .image("a.code", "code.png")
        .file("index.html", "<img src=resource/tag.png><script>show('resource/code.png', 'a.merged')</script>")
        .image("a.listed", "listed.png")
        .resource("list", "text", "list.txt", "listed.png")
        .file("CREDITS.txt", "resource/merged.png is ours")
        .resource("a.vector", "image", "vector.svg", "<svg/>")
        .publish();
    assert_eq!(run.resources()[0]["subkeys"], "a.merged");
    assert_eq!(run.said.matches("stays loose").count(), 14, "{}", run.said);
    for resource in run.resources() {
        run.path(&format!("resource/{}", resource["url"].as_str().unwrap()));
    }
}

#[test]
fn a_file_stays_for_a_name_that_is_not_merged() {
    let project = Project::with(&["atlas"]).image("ui.a", "a.png");
    let run = project.entry(json!({"name": "plain", "type": "image", "url": "./a.png?v=2"})).publish();
    assert_eq!(run.listed(), ["ui:pct", "plain:image"]);
    run.path("resource/a.png");
}

#[test]
fn doubtful_entries_are_left_alone_with_a_warning() {
    let run = Project::with(&["atlas"])
        .image("ui.twice", "1.png")
        .resource("ui.twice", "sound", "2.wav", "RIFF")
        .image("ui.a,b", "3.png")
        .entry(json!({"name": "ui.grid", "type": "image", "url": "3.png", "scale9grid": "1,2"}))
        .entry(json!({"name": "ui.gone", "type": "image", "url": "gone.png"}))
        .entry(json!({"name": "ui.far", "type": "image", "url": "https://example.com/far.png"}))
        .publish();
    assert_eq!(run.resources().len(), 6);
    assert_snapshot!(run.problems(), @r#"
    warning: resource/default.res.json:28:15: `gone.png` is missing
      help: restore the file, add it to `input`, or remove the reference
    warning: resource/default.res.json:9:5: `ui.twice` is also the name of the image 1.png at resource/default.res.json:4:5
      help: rename or remove one, since loaders differ on which counts
    warning[atlas]: resource/default.res.json:14:5: `ui.a,b` stays loose: a name that is empty or has `,` or `#` cannot stand in `subkeys`
      help: rename the resource
    warning[atlas]: resource/default.res.json:19:5: `ui.grid` stays loose: its `scale9grid` is not four whole numbers
      help: write it as "x,y,width,height"
    "#);
}

#[test]
fn exclude_keeps_an_image_loose() {
    let project =
        Project::with(&["atlas\nexclude = [\"resource/big/**\"]"]).image("ui.a", "a.png").image("ui.b", "big/b.png");
    assert_eq!(project.publish().listed(), ["ui:pct", "ui.b:image"]);
}

#[test]
fn an_atlas_takes_no_name_that_egret_would_confuse() {
    let run = Project::with(&["atlas\nformat = \"egret\"\nmax-size = 12"])
        .image("ui.a", "a.png")
        .image("ui.b", "b.png")
        .image("ui_png", "elsewhere.png")
        .image("ui-1", "other/UI_2.png")
        .image("a/../b?.x", "c.png")
        .publish();
    let urls: Vec<_> =
        run.resources().iter().map(|entry| format!("{} {}", entry["name"], entry["url"]).replace('"', "")).collect();
    assert_eq!(urls[..2], ["ui ui_3.json", "ui-1_2 ui_3-1.json"]);
    assert_eq!(urls[4], "a/ a_.json");
    assert_eq!(run.frames().len(), 3);
}

#[test]
fn short_keys_never_hide_a_resource() {
    let project =
        Project::with(&["atlas\nkeys = \"short\"", "groups"]).image("ui.ok", "a.png").image("ui.logo", "b.png");
    let run = project
        .image("logo", "c.png")
        .group("all", "ui.ok,logo,ui.logo")
        .publish()
        .says("keeps the full name of 1 frame");
    assert_eq!(run.frames().into_keys().collect::<Vec<_>>(), ["ok", "ui.logo"]);
    assert_eq!(run.json(RES)["groups"][0]["keys"], "ui,logo");
}

#[test]
fn two_manifests_with_one_prefix_get_an_atlas_each() {
    let other = json!({"groups": [], "resources": [{"name": "ui.b", "type": "image", "url": "b.png"}]});
    let project = Project::with(&["atlas", "groups"]).image("ui.a", "a.png").group("all", "ui.a,ui.b");
    let run =
        project.png("resource/b.png", &picture(4, 4, 0, 9)).file("resource/more.res.json", other.to_string()).publish();
    assert_eq!(run.json("resource/more.res.json")["resources"][0]["url"], "ui_2.pct");
    assert_eq!(run.json(RES)["groups"][0]["keys"], "ui,ui_2");
}

#[test]
fn a_repaint_moves_nothing() {
    let mut images: BTreeMap<_, _> = (0..20).map(|i| (format!("ui.f{i}"), picture(9 + i % 3, 9, 0, i))).collect();
    let before = with_images(&["atlas"], &images).publish();
    images.insert("ui.f3".to_owned(), picture(9, 9, 0, 99));
    let after = with_images(&["atlas"], &images).publish();
    assert_eq!(before.text("resource/ui.pct"), after.text("resource/ui.pct"));
    assert_ne!(before.files["resource/ui.png"], after.files["resource/ui.png"]);
}

#[test]
fn an_excluded_manifest_is_left_alone() {
    let project = Project::with(&["atlas\nexclude = [\"**/*.res.json\"]"]).image("ui.a", "a.png");
    assert_eq!(project.publish().listed(), ["ui.a:image"]);
}

#[test]
fn a_field_that_frames_cannot_hold_gets_one_warning() {
    let entry = |name| json!({"name": name, "type": "image", "url": "a.png", "hotspot": [1, 2], "scale9grid": ""});
    let project = Project::with(&["atlas"]).image("ui.a", "a.png").entry(entry("ui.b")).entry(entry("ui.c"));
    let run = project.publish().says("the field `hotspot`, which `ui.b` is the first to lose").says("1 warning");
    assert_eq!(run.listed(), ["ui:pct"]);
}
