//! Rules, nine-patches, animations and variants.

use aigrette::texture::{Image, Size};
use serde_json::{Value, json};

use crate::project::{Project, picture, tree};
use crate::scanned::{frames, keys, with_images};

fn rule(pattern: &str, lines: &str) -> String {
    format!("\n[[publish.commands.rules]]\nmatch = \"{pattern}\"\n{lines}")
}

fn project(format: &str, options: &str, images: &[&str]) -> Project {
    let convert = if format == "pixi" { "pixi-manifest" } else { "phaser-pack" };
    with_images(Project::with(&["scan", &format!("atlas\nformat = \"{format}\"\n{options}"), convert]), images)
}

/// 8×6 inside its border, with the centre 2,1,3,2.
fn nine_patch() -> Image {
    let pixel = |at: u32| match (at % 10, at / 10) {
        (3..=5, 0) | (0, 2..=3) => [0, 0, 0, 255],
        (2..=8, 1..=6) => [9, 99, 199, 255],
        _ => [0; 4],
    };
    Image::from_rgba(Size { w: 10, h: 8 }, (0..80).flat_map(pixel).collect()).unwrap()
}

#[test]
fn of_the_rules_that_state_a_key_the_last_wins() {
    let rules = [
        rule("assets/ui/**", "pivot = [0, 1]\ntrim = \"none\""),
        rule("**/b.png", "pivot = [0.5, 0.25]"),
        rule("**/c.png", "trim = \"tight\"\ntrim-margin = 1"),
        rule("**/d.png", "loose = true"),
    ];
    let run = project("pixi", &rules.concat(), &["ui/a.png", "ui/b.png", "ui/c.png", "ui/d.png"]).publish();
    let frames = &run.json("assets/ui.json")["frames"];
    let facts = |name: &str| json!([frames[name]["anchor"]["y"], frames[name]["frame"]["w"]]);
    assert_eq!(json!(["a", "b", "c"].map(facts)), json!([[1.0, 12], [0.25, 12], [1.0, 10]]));
    assert!(run.files.contains_key("assets/ui/d.png") && run.problems().is_empty());
}

#[test]
fn a_rule_sets_the_options_of_an_atlas_that_it_matches_whole() {
    let images = ["a/x.png", "a/y.png", "b/x.png"];
    for pattern in ["a", "assets/a/**"] {
        let run = project("pct", &rule(pattern, "encoding = \"webp\"\nmax-size = 12"), &images).publish();
        let pages: Vec<_> =
            run.paths().into_iter().filter(|path| !path.ends_with("pct") && !path.ends_with("json")).collect();
        assert_eq!(pages, ["assets/a-1.webp", "assets/a.webp", "assets/b.png"]);
    }
    let some = project("pct", &rule("**/x.png", "padding = 2"), &images);
    some.run(&["publish"]).exits(1).says("`padding` is for whole atlases, and `a` also has assets/a/y.png");
}

#[test]
fn a_setting_that_cannot_reach_the_game_is_refused() {
    let cases = [
        ("egret", rule("**", "pivot = [0, 0]"), 2, "the rule for `**`: the format `egret` has no `pivot`"),
        ("phaser", rule("**", "rotate = true"), 2, "Phaser cannot draw the rotated frames"),
        ("phaser", rule("**", "pivot = [32, 64]"), 2, "`pivot` is in parts of the image's size"),
        ("phaser", rule("**", "pivet = [0, 0]"), 2, "did you mean `pivot`?"),
        ("json", "scales = [1, 0.5]".to_owned(), 2, "no loader of this format chooses"),
        ("pixi", "scales = [0]".to_owned(), 2, "0 is no scale"),
        ("pixi", "fallback = \"png\"".to_owned(), 2, "a `fallback` is for browsers that lack WebP"),
        ("pixi", rule("**/top.png", "pivot = [0, 0]"), 1, "assets/top.png: a rule's `pivot` is for frames"),
        ("pixi", rule("**/top.png", "loose = false"), 1, "assets/top.png: a rule's `loose = false` is for frames"),
        ("pixi", rule("**/top.png", "scales = [0.5]"), 0, "has `scales`, and matches only images that stay loose"),
        ("pixi", rule("**", "frame-rate = 10"), 2, "the format `pixi` has no `frame-rate`"),
        (
            "pixi",
            "rules = [{ match = [\"a\", \"b\"], tiled = true }]".to_owned(),
            0,
            "the rule for `b` matches no image",
        ),
        ("pixi", rule("a", "nine-slice = [6, 1, 6, 1]"), 1, "leave no centre in an image of 12×10"),
        ("pixi", rule("a/*.png", "tiled = true"), 0, "the rule for `a/*.png` matches no image"),
    ];
    for (format, options, status, cause) in cases {
        project(format, &options, &["a/x.png", "top.png"]).run(&["publish"]).exits(status).says(cause);
    }
}

#[test]
fn what_pct_cannot_carry_goes_into_the_pack_for_the_runtime() {
    let run = project("pct", "pivot = [0.5, 1]", &[]).png("assets/ui/panel.9.png", &nine_patch()).publish();
    let ours = &run.json("assets/pack.json")["ui"]["files"][0]["aigrette"]["variants"][0];
    assert_eq!(
        (&ours["pivots"], &ours["scale9grids"]),
        (&json!({ "panel": { "x": 0.5, "y": 1.0 } }), &json!({ "panel": "2,1,3,2" }))
    );
    run.says("the game needs the Phaser runtime for pivots and nine-slice borders");

    let loose = Project::empty().png("in/panel.9.png", &nine_patch());
    loose
        .run(&["pack", "in", "--out", "a.pct"])
        .exits(1)
        .says("panel.9.png: the format `pct` has no field for the borders");
    loose
        .run(&["pack", "in", "--out", "a.pct", "--pivot", "0,0"])
        .exits(2)
        .says("the format `pct` has no field for a `pivot`");
}

#[test]
fn a_nine_patch_loses_its_border_and_keeps_its_margins_at_each_scale() {
    let run =
        project("pixi", "scales = [1, 2]\nrotate = true", &[]).png("assets/ui/panel.9.png", &nine_patch()).publish();
    for (name, size) in [("ui.png.json", 8), ("ui@2x.png.json", 16)] {
        let frame = &run.json(&format!("assets/{name}"))["frames"]["panel"];
        assert_eq!(
            (&frame["sourceSize"]["w"], &frame["trimmed"], &frame["rotated"]),
            (&json!(size), &json!(false), &json!(false))
        );
        assert_eq!(frame["borders"], json!({ "left": 2, "top": 1, "right": 3, "bottom": 3 }));
    }
    project("pixi", "", &["ui/plain.9.png"]).publish().says("named as a nine-patch, but has no border with marks");
    project("pixi", "", &[])
        .png("assets/top.9.png", &nine_patch())
        .publish()
        .says("the marks of a nine-patch will show");
}

#[test]
fn numbered_frames_play_in_the_order_of_their_numbers() {
    let images = [
        "a/walk_10.png",
        "a/walk_2.png",
        "a/walk_001.png",
        "a/jump.8.png",
        "a/jump.9.png",
        "a/once_1.png",
        "a/n_1.png",
        "a/n_2.png",
    ];
    let rules = rule("**/walk*", "frame-rate = 7.5\nrepeat = 0") + &rule("**/n_*", "animations = false");
    let run = project("pixi", &rule("**/n_*", "animations = false"), &images).publish();
    let wanted = json!({ "jump": ["jump.8", "jump.9"], "walk": ["walk_001", "walk_2", "walk_10"] });
    assert_eq!((&run.json("assets/a.json")["animations"], &*run.problems()), (&wanted, ""));

    let anims = project("pct", &rules, &images).publish().json("assets/a.anims.json");
    let frames: Vec<Value> =
        ["walk_001", "walk_2", "walk_10"].map(|frame| json!({ "key": "a", "frame": frame })).into();
    assert_eq!(
        anims["anims"][1],
        json!({ "key": "a/walk", "type": "frame", "frames": frames, "frameRate": 7.5, "repeat": 0 })
    );
}

#[test]
fn pixi_has_each_animation_on_one_page_or_a_warning() {
    let images = ["a/u_1.png", "a/u_2.png", "a/v_1.png", "a/v_2.png", "a/w_1.png", "a/w_2.png"];
    let run = project("pixi", "max-size = \"36x10\"", &images).publish();
    for page in ["a", "a-1", "a-2"].map(|name| run.json(&format!("assets/{name}.json"))) {
        assert_eq!(
            json!([keys(&page["frames"])]),
            json!(page["animations"].as_object().unwrap().values().collect::<Vec<_>>())
        );
    }
    let run = project("pixi", "max-size = \"12x10\"", &images[..2]).publish().says("no page holds all of `a/u`");
    assert_eq!(run.json("assets/a.json")["animations"], Value::Null);
}

#[test]
fn variants_have_the_names_that_pixi_reads_with_the_hash_before_them() {
    let options = "scales = [0.5, 1]\nencoding = \"webp\"";
    let atlas = format!("atlas\nformat = \"pixi\"\n{options}\nfallback = \"png\"");
    let chain = ["scan", &atlas, &format!("variants\n{options}"), "pixi-manifest", "version"];
    let flat = Image::from_rgba(Size { w: 40, h: 40 }, [1, 2, 3, 255].repeat(1600)).unwrap();
    let run = with_images(Project::with(&chain), &["a/x.png"]).png("assets/sky.png", &flat).publish();
    let manifest = run.json("assets/manifest.json");
    let endings = |bundle: usize| -> Vec<_> {
        let urls = manifest["bundles"][bundle]["assets"][0]["src"]
            .as_array()
            .unwrap()
            .iter()
            .map(|one| one["src"].as_str().unwrap());
        urls.inspect(|url| assert!(run.files.contains_key(*url)))
            .map(|url| &url.split_once('.').unwrap().1[8..])
            .collect()
    };
    let small = &manifest["bundles"][0]["assets"][0]["src"][3];
    let (url, bytes) =
        (run.path("assets/a@0.5x.webp.json"), run.size("assets/a@0.5x.webp.json") + run.size("assets/a@0.5x.webp"));
    assert_eq!(*small, serde_json::json!({ "src": url, "format": "webp", "resolution": 0.5, "progressSize": bytes }));
    assert_eq!(endings(0), [".png.json", ".webp.json", "@0.5x.png.json", "@0.5x.webp.json"]);
    assert_eq!(endings(1), [".png", "@0.5x.png", ".webp", "@0.5x.webp"]);
    let meta = &run.json("assets/a@0.5x.webp.json")["meta"];
    assert_eq!((&meta["scale"], &meta["image"]), (&json!("0.5"), &json!(run.name("assets/a@0.5x.webp"))));
    assert_eq!(Image::decode(&run.files[run.path("assets/sky@0.5x.png")]).unwrap().size(), Size { w: 20, h: 20 });
}

#[test]
fn variants_keep_the_edges_of_a_loose_image_and_the_scale_in_its_name() {
    let glass = Image::from_rgba(Size { w: 33, h: 33 }, [9, 9, 9, 128].repeat(33 * 33)).unwrap();
    let project =
        Project::with(&["scan", "variants\nscales = [1, 0.5]\nencoding = \"webp\""]).png("assets/tile.png", &glass);
    let run = project.copy().png("assets/icon@2x.png", &glass).publish().says("icon@2x.png: has no variants");
    let half = Image::decode(&run.files["assets/tile@0.5x.png"]).unwrap();
    assert!(half.rgba() == [9, 9, 9, 128].repeat(17 * 17) && run.files.contains_key("assets/icon@2x.png"));
    let project =
        project.chain(&["scan\nnames = \"full-path\"", "variants\nencoding = \"webp\""]).file("assets/tile.webp", "");
    project.run(&["publish"]).exits(1).says("assets/tile.png: its variant would be assets/tile.webp");
}

#[test]
fn a_tileset_has_no_variants_and_optimize_leaves_variants_their_format() {
    let chain = ["scan", "variants\nscales = [1, 0.5]", "optimize\nencoding = 'webp'", "phaser-pack"];
    let flat = Image::from_rgba(Size { w: 40, h: 40 }, [1, 2, 3, 255].repeat(1600)).unwrap();
    let map = json!({"tilewidth": 8, "layers": [], "tilesets": [{"name": "tiles"}]}).to_string();
    let project = Project::with(&chain).png("assets/sky.png", &flat).png("assets/tiles.png", &flat);
    let run = project.file("assets/map.json", map).publish();
    let images: Vec<_> = run.paths().into_iter().filter(|path| !path.ends_with(".json")).collect();
    assert_eq!(images, ["assets/sky.png", "assets/sky@0.5x.png", "assets/tiles.webp"]);
}

#[test]
fn an_option_that_nothing_uses_is_refused_beside_an_unrelated_rule() {
    for option in ["cell-size = 8", "group-growth = 8"] {
        let options = format!("{option}{}", rule("a", "padding = 3"));
        project("phaser", &options, &["a/x.png"]).run(&["publish"]).exits(2).says("drop it");
    }
}

#[test]
fn a_pivot_stays_on_its_spot_when_a_side_is_rounded_up() {
    let project =
        project("phaser", "scales = [0.5]\npivot = [1, 0.5]", &[]).png("assets/a/x.png", &picture(15, 20, 1, 1));
    let atlas = project.publish().json("assets/a.json");
    let frame = frames(&atlas)[0];
    assert_eq!(
        (&frame["sourceSize"], &frame["anchor"]),
        (&json!({ "w": 8, "h": 10 }), &json!({ "x": 0.9375, "y": 0.5 }))
    );
}

#[test]
fn with_rules_and_variants_each_change_gives_what_a_clean_run_does() {
    let rules = rule("b", "padding = 3\nresample = \"nearest\"") + &rule("**/y.png", "tiled = true");
    let options = format!("scales = [1, 0.5]\nencoding = \"webp\"\nfallback = \"png\"{rules}");
    let project = project("pixi", &format!("keys = \"full\"\n{options}"), &["a/x.png", "a/y.png"]);
    project.publish();
    // The same pixels come under other rules.
    for (from, to) in [("a/x.png", "b/x.png"), ("a/y.png", "b/y.png"), ("a/y.png", "a/x.png")] {
        project.write(&format!("assets/{to}"), std::fs::read(project.path(&format!("assets/{from}"))).unwrap());
        project.publish();
        assert!(Some(tree(&project.path("dist/publish"))) == project.clean_output("publish"), "after {to}");
    }
}

#[test]
fn pack_writes_variants_and_animations_beside_its_file() {
    let project = with_images(Project::empty(), &["run_1.png", "run_2.png"]);
    let flags = ["--format", "phaser", "--scales", "1,0.5", "--repeat", "0", "--strip-extensions"];
    project.run(&[&["pack", "assets", "--out", "out/a.json"][..], &flags].concat()).exits(0);
    let files = tree(&project.path("out"));
    assert_eq!(files.keys().collect::<Vec<_>>(), ["a.anims.json", "a.json", "a.png", "a@0.5x.png", "a@0.5x.png.json"]);
    assert!(str::from_utf8(&files["a.anims.json"]).unwrap().contains(r#"{"key":"a","frame":"run_2"}"#));
}

#[test]
fn a_loose_nine_patch_is_said_to_show_its_marks() {
    let project = Project::with(&["scan", "phaser-pack"]).png("assets/ui/panel.9.png", &nine_patch());
    project.publish().says("assets/ui/panel.9.png: is loose, so its marks show");
}

const FONT: &str = "info face=\"T\" size=8\ncommon lineHeight=9 base=7 scaleW=16 scaleH=8 pages=1\npage id=0 file=\"t.png\"\n\
    char id=65 x=0 y=0 width=7 height=7 xoffset=1 yoffset=1 xadvance=9 page=0\n\
    char id=66 x=7 y=0 width=9 height=7 xoffset=0 yoffset=1 xadvance=11 page=0\n";
const SKIN: &str =
    "b.png\nsize: 16, 8\nred\nbounds: 0, 0, 7, 7\nblue\nbounds: 7, 0, 7, 9\nrotate: 90\noffsets: 1, 2, 11, 13\n";
const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

/// A font and a Spine atlas, each with a red and a blue region that touch.
fn with_sheets(options: &str, manifest: &str) -> Project {
    let page = crate::art::painted(16, 8, |x, _| if x < 7 { RED } else { BLUE });
    let project = Project::with(&["scan", &format!("variants\n{options}"), manifest, "version"]);
    project
        .file("assets/t.fnt", FONT)
        .png("assets/t.png", &page)
        .file("assets/b.atlas", SKIN)
        .png("assets/b.png", &page)
}

#[test]
fn scaled_fonts_and_spine_atlases_keep_their_metrics_and_show_no_neighbour() {
    let project = with_sheets("source-scale = 2\nscales = [2, 1]", "pixi-manifest");
    let run = project.publish();
    assert_eq!(run.text("assets/t@2x.png.fnt"), FONT.replace("t.png", run.name("assets/t.png")));
    let (font, skin) = (run.text("assets/t.png.fnt"), run.text("assets/b.png.atlas"));
    assert!(
        font.contains("width=9 height=7 xoffset=0 yoffset=1 xadvance=11") && skin.contains("offsets: 1, 2, 11, 13")
    );
    for (text, page, start) in [(font, "assets/t@0.5x.png", " x="), (skin, "assets/b@0.5x.png", "bounds: ")] {
        assert!(run.is_hashed(page) && text.contains(run.name(page)));
        let page = Image::decode(&run.files[run.path(page)]).unwrap();
        for (rest, (width, color)) in text.split(start).skip(1).zip([(4, RED), (5, BLUE)]) {
            let mut corner = rest.split(|c: char| !c.is_ascii_digit()).filter_map(|word| word.parse::<u32>().ok());
            let (x, y) = (corner.next().unwrap() / 2, corner.next().unwrap() / 2);
            // The region, and the border that filtering samples.
            assert!((x - 1..=x + width).all(|x| (y - 1..=y + 4).all(|y| page.pixel(x, y) == color)), "{text}");
        }
    }
    let sources = &run.json("assets/manifest.json")["bundles"][0]["assets"][1]["src"];
    assert_eq!([&sources[0]["resolution"], &sources[1]["resolution"]], [1, 2]);
    assert_eq!(sources[0]["progressSize"], run.size("assets/t.png.fnt") + run.size("assets/t@0.5x.png"));
    assert_eq!(run.paths().len(), 9, "{:?}", run.paths());
    assert_eq!(project.publish().redone(), [""; 0]);
}

#[test]
fn a_font_that_cannot_have_variants_stays_as_it_is() {
    let half = "scales = [1, 0.5]";
    for (project, reason) in [
        (with_sheets(half, "phaser-pack"), "only Pixi chooses"),
        (with_sheets("scales = [1, 0.37]", "pixi-manifest"), "each scale must be a simple fraction"),
        (
            with_sheets(half, "pixi-manifest").file("assets/t.fnt", [FONT, "distanceField fieldType=msdf"].concat()),
            "it is a distance field",
        ),
        (
            with_sheets(half, "pixi-manifest").file("assets/t.fnt", FONT.replace("x=7", "x=4294967295")),
            "a page is broken",
        ),
    ] {
        let run = project.publish().says(&format!("assets/t.fnt: has no variants: {reason}"));
        assert!(run.text("assets/t.fnt").contains(run.name("assets/t.png")));
    }
}
