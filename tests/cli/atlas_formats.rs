//! The formats `libgdx`, `starling`, `cocos`, `css` and `godot`. `round_trip` checks their pixels under random options.

use insta::assert_snapshot;

use crate::art::{Pictures, folder, painted, pictures_in, shaped};
use crate::project::{Project, picture, tree};

const FORMATS: [(&str, &str); 5] =
    [("libgdx", "atlas"), ("starling", "xml"), ("cocos", "plist"), ("css", "css"), ("godot", "tres")];

fn named(names: &[&str]) -> Pictures {
    names.iter().zip(1..).map(|(name, seed)| (name.to_string(), shaped(9, 7, seed, |x, y| x > 2 && y < 5))).collect()
}

/// The descriptor of an atlas `ui` with these options, a trimmed animation and a panel.
fn descriptor(format: &str, extension: &str, options: &str) -> String {
    let walk = |seed| shaped(12, 10, seed, |x, y| (3..8).contains(&x) && (1..4).contains(&y));
    let atlas = format!("atlas\nformat = '{format}'\npacker = 'shelf'\ntrim-margin = 0\nmay-grow = true\n{options}");
    let project = Project::with(&["scan", &atlas]).png("assets/ui/walk_1.png", &walk(1));
    let project = project.png("assets/ui/walk_2.png", &walk(2)).png("assets/ui/panel.png", &picture(12, 12, 0, 3));
    project.publish().text(&format!("assets/ui.{extension}")).to_owned()
}

#[test]
fn libgdx_has_splits_indices_and_the_page_settings() {
    let options =
        "premultiply = true\nresample = 'nearest'\nrules = [{ match = '**/panel.png', nine-slice = [1, 2, 3, 4] }]";
    assert_snapshot!(descriptor("libgdx", "atlas", options), @r"
    comment: Made by Aigrette

    ui.png
    size: 28, 14
    filter: Nearest, Nearest
    pma: true
    panel
    bounds: 1, 1, 12, 12
    split: 1, 3, 2, 4
    walk_1
    bounds: 15, 1, 5, 3
    offsets: 3, 6, 12, 10
    walk_2
    bounds: 22, 1, 5, 3
    offsets: 3, 6, 12, 10
    walk
    bounds: 15, 1, 5, 3
    offsets: 3, 6, 12, 10
    index: 0
    walk
    bounds: 22, 1, 5, 3
    offsets: 3, 6, 12, 10
    index: 1
    ");
}

#[test]
fn starling_has_pivots_in_pixels() {
    assert_snapshot!(descriptor("starling", "xml", "pivot = [0.25, 1]"), @r#"
    <?xml version="1.0" encoding="UTF-8"?>
    <!-- Made by Aigrette -->
    <TextureAtlas imagePath="ui.png" width="28" height="14">
      <SubTexture name="panel" x="1" y="1" width="12" height="12" pivotX="3" pivotY="12"/>
      <SubTexture name="walk_1" x="15" y="1" width="5" height="3" frameX="-3" frameY="-1" frameWidth="12" frameHeight="10" pivotX="3" pivotY="10"/>
      <SubTexture name="walk_2" x="22" y="1" width="5" height="3" frameX="-3" frameY="-1" frameWidth="12" frameHeight="10" pivotX="3" pivotY="10"/>
    </TextureAtlas>
    "#);
}

#[test]
fn cocos_counts_upwards_from_the_centre() {
    let text = descriptor("cocos", "plist", "pivot = [0.25, 1]\npremultiply = true").replace(['\n', '\t'], "");
    for field in [
        "<key>spriteOffset</key><string>{-0.5,2.5}</string>",
        "<key>anchor</key><string>{0.25,0}</string>",
        "<key>premultiplyAlpha</key><true/>",
    ] {
        assert!(text.contains(field), "{field} in {text}");
    }
}

#[test]
fn godot_has_animations_and_a_still_for_each_frame() {
    assert_snapshot!(descriptor("godot", "tres", "frame-rate = 12.5\nrepeat = 1"), @r#"
    [gd_resource type="SpriteFrames" load_steps=5 format=2]
    ; Made by Aigrette

    [ext_resource path="ui.png" type="Texture" id=1]

    [sub_resource type="AtlasTexture" id=1]
    resource_name = "panel"
    atlas = ExtResource( 1 )
    region = Rect2( 1, 1, 12, 12 )

    [sub_resource type="AtlasTexture" id=2]
    resource_name = "walk_1"
    atlas = ExtResource( 1 )
    region = Rect2( 15, 1, 5, 3 )
    margin = Rect2( 3, 1, 7, 7 )

    [sub_resource type="AtlasTexture" id=3]
    resource_name = "walk_2"
    atlas = ExtResource( 1 )
    region = Rect2( 22, 1, 5, 3 )
    margin = Rect2( 3, 1, 7, 7 )

    [resource]
    animations = [
    { "name": "walk", "speed": 12.5, "loop": false, "frames": [ SubResource( 2 ), SubResource( 3 ), SubResource( 2 ), SubResource( 3 ) ] },
    { "name": "panel", "speed": 24.0, "loop": false, "frames": [ SubResource( 1 ) ] },
    { "name": "walk_1", "speed": 24.0, "loop": false, "frames": [ SubResource( 2 ) ] },
    { "name": "walk_2", "speed": 24.0, "loop": false, "frames": [ SubResource( 3 ) ] }
    ]
    "#);
}

#[test]
fn pack_tells_the_format_by_the_extension_and_replaces_only_its_own_files() {
    for (format, extension) in FORMATS {
        // The atlas lies among the images.
        let (project, out) = (folder(&named(&["a.png", "b.png", "c.png"])), format!("art/ui.{extension}"));
        project.run(&["pack", "art", "--out", &out, "--format", format, "--max-size", "12"]).exits(0);
        assert!(project.path("art/ui-2.png").exists());
        project.run(&["pack", "art", "--out", &out]).exits(0).says("3 frames on 1 page");

        let text = std::fs::read_to_string(project.path(&out)).unwrap();
        project.write(&out, text.replace("Made by Aigrette", "Made by another tool"));
        project.run(&["pack", "art", "--out", &out]).exits(1).says("overwrite");
    }
}

#[test]
fn version_hashes_the_pages_in_any_encoding() {
    for (format, extension) in FORMATS {
        for page in ["png", "webp"] {
            let atlas = format!("atlas\nformat = '{format}'\nencoding = '{page}'\neffort = 'fast'");
            let project = Project::with(&[&atlas, "version"]).game().image("ui.a", "a.png");
            let run = project.image("ui.b", "b.png").run(&["publish", "--strict"]).exits(0);
            let (page, descriptor) = (format!("resource/ui.{page}"), format!("resource/ui.{extension}"));
            assert!(run.is_hashed(&page) && run.is_hashed(&descriptor), "{format}: {:?}", run.paths());
            assert!(run.text(&descriptor).contains(run.name(&page)), "{format}");
        }
    }
}

#[test]
fn names_stay_text() {
    let mut names = vec!["a&amp;b 'c'.png", "[x] {y};z=1, #2.png", "1/鹭 (1).png", "]]--.png"];
    names.extend(cfg!(unix).then_some("<b>\"q\" */ --frame \".png"));
    for (_, extension) in FORMATS {
        let project = folder(&named(&names));
        project.run(&["pack", "art", "--out", &format!("out/1 'a&b'.{extension}")]).exits(0);
        project.run(&["pack", "art", "--out", "json/a.json"]).exits(0);
        project.run(&["unpack", "out", "--out", "back"]).exits(0);
        project.run(&["unpack", "json", "--out", "wanted"]).exits(0);
        assert_eq!(pictures_in(&project, "back"), pictures_in(&project, "wanted"), "{extension}");
        assert_eq!(tree(&project.path("back")).len(), names.len());
    }
}

#[test]
fn what_a_format_cannot_hold_is_refused() {
    let problems = |format: &str, options: &str, names: &[&str]| {
        let project = Project::with(&[&format!("atlas\nformat = '{format}'\nkeys = 'full'\n{options}")]).game();
        let project = names.iter().zip(0..).fold(project, |all, (name, at)| all.image(name, &format!("{at}.png")));
        project.run(&["publish"]).problems()
    };
    let all = [
        problems("libgdx", "", &["ui.a:b"]),
        problems("starling", "", &["ui.a\nb"]),
        problems("cocos", "", &["ui.a.9.png"]),
        problems("css", "", &["ui.a b", "ui.a-b"]),
        problems("godot", "", &["ui.a", "ui.a_1", "ui.a_2"]),
        problems("godot", "repeat = 2000000000", &["ui.a_1", "ui.a_2"]),
        problems("css", "rotate = true", &["ui.a"]),
        problems("libgdx", "pivot = [0, 0]", &["ui.a"]),
    ];
    assert_snapshot!(all.join("\n"), @r#"
    error[atlas]: resource/0.png: a libGDX atlas cannot hold the name "ui.a:b": a line with a colon is read as a field
      help: rename it, or choose the format `json`
    error[atlas]: resource/0.png: a Starling atlas cannot hold the name "ui.a\nb": it has a control character
      help: rename it, or choose the format `json`
    error[atlas]: resource/0.png: a cocos2d atlas cannot hold the name "ui.a.9.png": cocos2d-x would look for nine-patch marks in it
      help: rename it, or choose the format `json`
    error[atlas]: resource/ui.css: "ui.a b" and "ui.a-b" would both be the class `ui-ui.a-b`
      help: rename one of the images
    error[atlas]: resource/ui.tres: in a Godot resource, the animation `ui.a` needs a name that no frame has
      help: rename the image of that name, or set `animations = false`
    error[atlas]: resource/ui.tres: with its `repeat`, the animation `ui.a` would list over 100000 frames
      help: lower `repeat`, or set it to -1 for ever
    error[atlas]: aigrette.toml:1:1: CSS cannot draw the rotated frames of the format `css`
      help: drop `rotate`, or choose the format `json`, `pixi`, `libgdx`, `starling` or `cocos`
    error[atlas]: aigrette.toml:1:1: the format `libgdx` has no `pivot`
      help: drop that, or choose the format `json`, `phaser`, `pixi`, `tpsheet`, `starling`, `cocos` or `css`
    "#);
}

#[test]
fn previous_keeps_frames_that_are_rotated_counter_clockwise() {
    let tall = |seed| painted(8, 40, move |x, y| [x as u8 * 9, y as u8 * 5, seed, 255]);
    let pictures: Pictures = [("a.png".to_owned(), tall(1)), ("b.png".to_owned(), tall(2))].into();
    let (project, flags) = (folder(&pictures), ["pack", "art", "--rotate", "--max-size", "64x24", "--out"]);
    project.run(&[&flags[..], &["old/ui.atlas"]].concat()).exits(0);
    project.run(&[&flags[..], &["new/ui.atlas", "--previous", "old"]].concat()).exits(0).says("keeps 1 page");
    assert_eq!(tree(&project.path("new")), tree(&project.path("old")));
    project.run(&["unpack", "new", "--out", "back"]).exits(0);
    assert_eq!(pictures_in(&project, "back"), pictures);
}

#[test]
fn an_engine_is_not_given_what_it_draws_wrongly() {
    let run = |options: &str, manifest: &str| {
        let atlas = format!("atlas\nformat = 'starling'\nmay-grow = true\n{options}");
        let image = |project: Project, seed| project.png(&format!("assets/ui/{seed}a.png"), &picture(8, 40, 0, seed));
        (1..4).fold(Project::with(&["scan", &atlas, manifest]), image).run(&["publish"])
    };
    run("rotate = true\nmax-size = '64x32'", "phaser-pack").exits(1).says("rotated frames, which Phaser draws wrongly");
    run("pivot = [0, 1]", "phaser-pack").exits(0).says("Phaser does not read the pivots");
    run("", "pixi-manifest").exits(1).says("Pixi cannot load the atlas `ui`");
}
