//! Imported images in a game: their keys, animations and pivots in each engine, and in `pack`.

use aigrette::texture::Image;
use serde_json::{Value, json};

use crate::art_files::{Aseprite, BLUE, GREEN, PsdLayer, RED, psd, solid, svg};
use crate::project::{Project, RES, picture, tree};
use crate::watching::Watching;

const STRIPE: &str = "<rect x='2' y='2' width='0.5' height='4' fill='red'/><rect x='4' y='2' width='2' height='4'/>";

fn frames() -> Vec<Image> {
    (0..3).map(|seed| picture(10, 8, 1, seed)).collect()
}

/// Its frames last 100, 200 and 300 ms.
fn hero() -> Vec<u8> {
    let tagged = Aseprite::of(&frames()).tag("walk", [0, 2], 2, 0).tag("fall", [1, 2], 1, 2);
    tagged.slice("feet", [2, 2, 6, 6], None, Some([3, 6])).bytes()
}

fn panel() -> Vec<u8> {
    Aseprite::of(&[picture(12, 12, 1, 7)]).slice("box", [1, 1, 10, 10], Some([2, 3, 5, 4]), None).bytes()
}

fn art(commands: &[&str]) -> Project {
    let project =
        Project::with(commands).file("assets/art/hero.aseprite", hero()).file("assets/art/panel.ase", panel());
    project.file("assets/art/ok.svg", svg(8, 8, STRIPE)).file("assets/art/sky.psd", psd(&solid(4, 4, BLUE), &[], true))
}

fn read_json(project: &Project, path: &str) -> Value {
    serde_json::from_slice(&std::fs::read(project.path(path)).unwrap()).unwrap()
}

#[test]
fn a_working_file_is_never_published() {
    let images = ["hero_0.png", "hero_1.png", "hero_2.png", "ok.png", "panel_0.png", "sky.png"];
    let run = art(&["import"]).publish().says("6 images from 4 files");
    assert_eq!(run.paths(), images.map(|name| format!("assets/art/{name}")));
    assert!(!run.said.contains("left out"), "{}", run.said);

    let run =
        art(&["import\ninclude = ['assets/**']\nexclude = ['**/*.psd', '**/hero.*']\nnumber-single-frame = false"])
            .publish();
    assert_eq!(run.says("left out 2 working files").paths(), ["assets/art/ok.png", "assets/art/panel.png"]);
    assert_eq!(art(&[]).publish().paths(), ["assets/art/ok.svg"]);
}

#[test]
fn phaser_gets_tags_and_slices_from_an_atlas_and_from_loose_images() {
    let anims = |address: &dyn Fn(usize) -> Value| {
        let timed = |numbers: &[usize]| {
            let frame = |&number: &usize| {
                let mut frame = address(number);
                frame["duration"] = json!(100 * (number + 1));
                frame
            };
            numbers.iter().map(frame).collect::<Value>()
        };
        [
            json!({ "key": "art/hero/walk", "type": "frame", "frames": timed(&[0, 1, 2, 1]), "frameRate": 5, "repeat": -1 }),
            json!({ "key": "art/hero/fall", "type": "frame", "frames": timed(&[2, 1]), "frameRate": 4, "repeat": 1 }),
        ]
    };
    let run = art(&["import", "scan", "atlas\nformat = 'phaser'\nframe-rate = 9", "phaser-pack"]).publish();
    assert_eq!(run.problems(), "");
    assert_eq!(
        run.json("assets/art.anims.json")["anims"],
        json!(anims(&|n| json!({ "key": "art", "frame": format!("hero_{n}") })))
    );
    let frames = run.json("assets/art.json")["textures"][0]["frames"].clone();
    let frame = |name: &str| frames.as_array().unwrap().iter().find(|frame| frame["filename"] == name).unwrap();
    assert_eq!(frame("hero_1")["anchor"], json!({ "x": 0.5, "y": 1.0 }));
    assert_eq!(frame("panel_0")["scale9Borders"], json!({ "x": 3, "y": 4, "w": 5, "h": 4 }));
    assert_eq!(frame("panel_0")["trimmed"], false);

    let run = art(&["import", "scan", "phaser-pack", "types"]).publish();
    let loose = [0, 2].map(|first| run.json(&format!("assets/art/hero_{first}.anims.json"))["anims"][0].clone());
    assert_eq!(loose, anims(&|number| json!({ "key": format!("art/hero_{number}") })));
    let pack = run.text("assets/pack.json");
    assert!(
        pack.contains(r#""pivots":{"__BASE":{"x":0.5,"y":1.0}}"#) && pack.contains(r#"{"__BASE":"3,4,5,4"}"#),
        "{pack}"
    );
    assert!(run.text("assets.d.ts").contains("\"art/hero/fall\""));
}

#[test]
fn pixi_gets_each_tag_on_one_page_with_its_durations() {
    let atlas = "atlas\nformat = 'pixi'\n[[publish.commands.rules]]\nmatch = '**/panel.ase'\npivot = [0, 1]";
    let run = art(&["import", "scan", atlas, "pixi-manifest"]).publish();
    let sheet = run.json("assets/art.json");
    let wanted = json!({ "hero/walk": ["hero_0", "hero_1", "hero_2", "hero_1"], "hero/fall": ["hero_2", "hero_1"] });
    assert_eq!((&sheet["animations"], &sheet["meta"]["repeats"]), (&wanted, &json!({ "hero/fall": 1 })));
    assert_eq!(sheet["frames"]["hero_2"]["duration"], 300);
    assert_eq!(sheet["frames"]["panel_0"]["borders"], json!({ "left": 3, "top": 4, "right": 4, "bottom": 4 }));
    assert_eq!(
        (&sheet["frames"]["panel_0"]["anchor"], run.problems()),
        (&json!({ "x": 0.0, "y": 1.0 }), String::new())
    );

    // A page holds four frames, and the first two tags share one.
    let frames: Vec<_> = (0..7).map(|seed| picture(14, 14, 0, seed)).collect();
    let sprite = Aseprite::of(&frames).tag("a", [3, 5], 0, 0).tag("b", [5, 6], 0, 0).tag("c", [0, 2], 0, 0);
    let project = Project::with(&["import", "scan", "atlas\nformat = 'pixi'\nmax-size = 32", "pixi-manifest"]);
    let run = project.file("assets/art/x.ase", sprite.bytes()).publish();
    let count = |page: &str| run.json(page)["animations"].as_object().unwrap().len();
    assert_eq!((count("assets/art.json") + count("assets/art-1.json"), run.problems()), (3, String::new()));
}

#[test]
fn an_entry_of_a_res_manifest_becomes_an_entry_for_each_frame() {
    let game = |commands: &[&str]| {
        let project = Project::with(commands).game().resource("fx.hero", "image", "hero.aseprite", hero());
        let project = project.resource("fx.panel", "image", "panel.ase", panel());
        project.resource("fx.ok", "image", "ok.svg", svg(8, 8, STRIPE)).group("all", "fx.hero,fx.panel")
    };
    let run = game(&["import", "version"]).publish();
    assert_eq!(
        run.listed(),
        ["fx.hero_0", "fx.hero_1", "fx.hero_2", "fx.panel", "fx.ok"].map(|key| format!("{key}:image"))
    );
    assert_eq!(run.json(RES)["groups"][0]["keys"], "fx.hero_0,fx.hero_1,fx.hero_2,fx.panel");
    let entries = run.resources();
    assert_eq!(
        (&entries[3]["scale9grid"], &entries[4]["url"]),
        (&json!("3,4,5,4"), &json!(run.name("resource/ok.png")))
    );
    let fall = json!({ "name": "fx.hero/fall", "frames": ["fx.hero_2", "fx.hero_1"], "frameRate": 4.0, "repeat": 1, "durations": [300, 200] });
    assert_eq!(entries[2]["animations"], json!([fall]));

    let run = game(&["import", "atlas", "groups"]).publish();
    assert_eq!((run.problems(), &run.resources()[0]["animations"][1]), (String::new(), &fall));
    assert_eq!([0, 1, 2].map(|number| run.frames()[&format!("fx.hero_{number}")].clone()), frames()[..]);

    let run = game(&["import", "atlas\nformat = 'egret'"]).publish();
    assert_eq!(run.json("resource/fx.json")["frames"]["fx.panel"]["scale9grid"], "3,4,5,4");
    run.says("resource/hero.aseprite: the format `egret` has no field for the pivot of its slice");
}

#[test]
fn a_hand_written_pack_may_name_the_artists_files() {
    let entry =
        |kind: &str, key: &str, name: &str| json!({ "type": kind, "key": key, "url": format!("assets/art/{name}") });
    let files =
        [entry("image", "hero", "hero.aseprite"), entry("image", "sky", "sky.psd"), entry("svg", "ok", "ok.svg")];
    let pack = json!({ "main": { "prefix": "m.", "files": files } }).to_string();
    let run =
        art(&["import"]).file("pack.json", &pack).publish().says("ok.svg: stays an SVG: pack.json lists it as an SVG");
    let listed = run.json("pack.json")["main"]["files"].as_array().unwrap().clone();
    let keys: Vec<&str> = listed.iter().map(|entry| entry["key"].as_str().unwrap()).collect();
    assert_eq!(keys, ["hero_0", "hero_0.anims", "hero_1", "hero_2", "hero_2.anims", "sky", "ok"]);
    assert_eq!(listed[5..], [entry("image", "sky", "sky.png"), entry("svg", "ok", "ok.svg")]);
    assert_eq!(
        run.json("assets/art/hero_0.anims.json")["anims"][0]["frames"][1],
        json!({ "key": "m.hero_1", "duration": 200 })
    );
    let run = art(&["import", "atlas\nformat = 'phaser'\nkeyed = 'merge'"])
        .file("pack.json", &pack)
        .publish()
        .says("4 images merged");
    assert!(run.text("main_atlas.json").contains(r#""anchor":{"x":0.5,"y":1.0}"#));

    let assets = [("hero", "hero.aseprite"), ("sky", "sky.psd"), ("ok", "ok.svg")]
        .map(|(alias, name)| json!({ "alias": alias, "src": format!("assets/art/{name}") }));
    let manifest = json!({ "bundles": [{ "name": "main", "assets": assets }] }).to_string();
    let sources = |options: &str| {
        let run = art(&[options]).file("manifest.json", &manifest).publish();
        let name =
            |entry: &Value| format!("{}={}", entry["alias"].as_str().unwrap(), &entry["src"].as_str().unwrap()[11..]);
        Vec::from_iter(run.json("manifest.json")["bundles"][0]["assets"].as_array().unwrap().iter().map(name)).join(" ")
    };
    assert_eq!(sources("import"), "hero_0=hero_0.png hero_1=hero_1.png hero_2=hero_2.png sky=sky.png ok=ok.svg");
    assert!(sources("import\nsvg = 'draw'").ends_with("ok=ok.png"));
}

#[test]
fn an_svg_that_the_game_loads_stays_one_and_other_urls_follow_the_import() {
    let page = "<link rel=icon href=icon.svg><img src=assets/art/sky.psd><script>load(`flags/${id}.svg`, 'assets/art/hero_1.png')</script>";
    let project =
        art(&["import", "version"]).file("index.html", page).file("flags/fr.svg", svg(3, 2, "<text>FR</text>"));
    let run = project.file("icon.svg", svg(1, 1, "<image href='part.svg'/>")).file("part.svg", svg(1, 1, "")).publish();
    let svgs: Vec<_> =
        run.paths().into_iter().filter(|path| path.ends_with(".svg")).map(crate::project::unhashed).collect();
    assert_eq!(
        (svgs, run.problems()),
        (["flags/fr.svg", "icon.svg", "part.svg"].map(String::from).to_vec(), String::new())
    );
    assert!(run.text("index.html").contains(run.path("assets/art/sky.png")));
    run.path("assets/art/hero_1.png");

    // The name of a folder may start any path. That does not say that the game loads an SVG or a working file.
    let project = art(&["import", "scan"]).file("index.html", "<script>load('assets/art/' + name)</script>");
    let run = project.publish().says("ok.svg: is imported, and published too").says("6 resources added");
    assert_eq!((run.problems(), run.path("assets/art/ok.svg")), (String::new(), "assets/art/ok.svg"));

    // Under a bundler the code is not in the chain.
    let config = "input = ['assets/**']\nroot = 'public'\n[publish]\nout = 'public/packed'\n[[publish.commands]]\nuse = 'import'";
    let project =
        art(&[]).file("aigrette.toml", config).file("src/main.ts", "this.load.svg('ok', 'packed/assets/art/ok.svg')");
    project.publish().says("ok.svg: stays an SVG: src/main.ts may load it");
}

#[test]
fn an_svg_is_drawn_at_each_scale() {
    // The red stripe is half a pixel wide. No resized bitmap has it in full colour.
    let has_stripe = |bytes: &[u8]| Image::decode(bytes).unwrap().rgba().as_chunks().0.contains(&RED);
    let run = art(&["import", "scan", "atlas\nformat = 'pixi'\nscales = [1, 2]", "pixi-manifest"]).publish();
    assert_eq!(["assets/art.png", "assets/art@2x.png"].map(|page| has_stripe(&run.files[page])), [false, true]);
    assert_eq!(run.json("assets/art@2x.png.json")["frames"]["ok"]["sourceSize"], json!({ "w": 16, "h": 16 }));

    let project = art(&["import", "scan", "variants\nscales = [1, 2]", "pixi-manifest"]);
    assert!(has_stripe(&project.publish().files["assets/art/ok@2x.png"]));
    // The image at scale 1 is the same after this edit.
    let run = project.file("assets/art/ok.svg", svg(8, 8, &STRIPE.replace("x='2'", "x='2.25'"))).publish();
    assert!(!has_stripe(&run.files["assets/art/ok@2x.png"]));
}

#[test]
fn slices_can_be_images_of_their_own() {
    let sheet = crate::art::painted(8, 4, |x, _| if x < 4 { RED } else { GREEN });
    let sprite = Aseprite::of(&[sheet]).slice("ok", [0, 0, 4, 4], Some([1, 1, 2, 2]), None).slice(
        "no",
        [4, 1, 4, 3],
        Some([1, 1, 1, 1]),
        None,
    );
    let project = Project::with(&["import\nslices = true", "scan"]).file("resource/ui/hud.ase", sprite.bytes());
    let run = project.publish();
    assert_eq!(Image::decode(&run.files["resource/ui/hud_no.png"]).unwrap(), solid(4, 3, GREEN));
    let grids: Vec<_> =
        run.resources().iter().map(|entry| format!("{} {}", entry["name"], entry["scale9grid"])).collect();
    assert_eq!(grids, [r#""ui.hud_no" "1,1,1,1""#, r#""ui.hud_ok" "1,1,2,2""#]);
    project
        .chain(&["import"])
        .publish()
        .says("several slices have a nine-slice centre, and the frames get only that of `ok`");
}

#[test]
fn mistakes_in_a_project_are_explained() {
    let problems = [
        art(&["import"])
            .png("assets/art/sky.png", &solid(1, 1, RED))
            .file("assets/art/ok.psd", psd(&solid(1, 1, RED), &[], true)),
        art(&["import"]).file("index.html", "<img src=assets/art/hero.aseprite>"),
        art(&["import"]).file("index.html", "<script>keep('assets/art/sky.psd')</script>"),
        Project::with(&["import"]).resource("hero", "bin", "hero.ase", hero()),
        Project::with(&["import"]).resource("hero", "image", "hero.ase", hero()).image("hero_1", "other.png"),
        art(&["scan", "import\n[[publish.commands.rules]]\nmatch = 'hud.psd'\nlayers = true"]),
        art(&["import", "scan", "atlas\n[[publish.commands.rules]]\nmatch = '**/hero_0.png'\nloose = true"]),
        art(&["import\nsvg-scale = 0"]),
    ];
    insta::assert_snapshot!(problems.map(|project| project.run(&["publish"]).problems()).join("\n"), @r#"
    error[import]: assets/art/ok.svg: it would become assets/art/ok.png, and so would assets/art/ok.psd
      help: rename one of the two files, or list this file under the `exclude` of `import`
    error[import]: assets/art/sky.psd: it would become assets/art/sky.png, which the project already has
      help: delete the exported image, or list this file under the `exclude` of `import`
    error[import]: assets/art/hero.aseprite: index.html refers to this file, which becomes 3 images
      help: write hero_0.png there, or list this file under the `exclude` of `import`
    error[import]: assets/art/sky.psd: index.html names this file in a text that cannot safely be rewritten
      help: write sky.png there, or list this file under the `exclude` of `import`
    error[import]: resource/default.res.json:4:5: `hero` has the type `bin`, but resource/hero.ase is imported
      help: give the entry the type `image`, or list the file under the `exclude` of `import`
    error[import]: resource/default.res.json: two assets would have the key `hero_1`
      help: give the new asset another key, or replace the old one
    warning[scan]: aigrette.toml: `import` runs after `scan`, so no manifest gets its new images
      help: put `import` before `scan`
    warning[import]: aigrette.toml: the rule for `hud.psd` matches no Aseprite, Photoshop or SVG file
      help: correct its globs, which start at the project's folder
    warning[atlas]: assets/art/hero.aseprite: the tag `walk` is no animation, because its frames are not kept together
      help: have all its frames in one atlas, or all loose
    error[import]: aigrette.toml:1:1: `svg-scale` is out of range
      help: choose from 0.05 to 16, such as 0.5 or 2
    "#);
}

#[test]
fn only_a_changed_file_is_read_again() {
    let project = art(&["import", "scan", "atlas\nscales = [1, 2]"]);
    project.publish();
    assert_eq!(project.publish().redone(), [""; 0]);
    std::fs::rename(project.path("assets/art/sky.psd"), project.path("assets/art/sea.psd")).unwrap();
    project.write("assets/art/panel.ase", Aseprite::of(&[picture(12, 12, 1, 8)]).bytes());
    let run = project.publish();
    let imports = run.said.lines().filter(|line| line.contains("[import]") && line.contains("redid"));
    assert_eq!(
        imports.map(|line| line.contains("panel.ase changed")).collect::<Vec<_>>(),
        [true, true],
        "{}",
        run.said
    );
}

#[test]
fn a_half_saved_file_keeps_the_last_good_output() {
    let project = art(&["import", "scan", "atlas"]);
    let watching = Watching::start(&project, &["--profile", "publish"]);
    let saves = [
        ("hero.aseprite", Aseprite::of(&[solid(3, 3, RED)]).bytes()),
        ("sky.psd", psd(&solid(5, 5, GREEN), &[], true)),
        ("ok.svg", svg(9, 9, STRIPE).into_bytes()),
    ];
    for (name, bytes) in saves {
        watching.catches_up("publish");
        let (before, path) = (tree(&project.path("dist/publish")), format!("assets/art/{name}"));
        project.write(&path, &bytes[..bytes.len() - 6]);
        assert!(watching.until(false).to_string().contains("the file is cut short"));
        assert!(tree(&project.path("dist/publish")) == before);
        project.write(&path, bytes);
        watching.until(true);
        assert!(tree(&project.path("dist/publish")) != before);
    }
}

#[test]
fn pack_names_frames_after_the_artists_files() {
    let layers = [PsdLayer::new("sun", [1, 1], solid(2, 2, RED))];
    let project = art(&[])
        .file("assets/art/sky.psd", psd(&solid(4, 4, BLUE), &layers, true))
        .png("assets/art/old.png", &solid(2, 2, RED));
    let pack = |flags: &[&str]| {
        project.run(&[&["pack", "assets/art", "--out", "out/a.json"], flags].concat()).exits(0);
        let sheet = read_json(&project, "out/a.json");
        (Vec::from_iter(sheet["frames"].as_object().unwrap().keys().cloned()).join(" "), sheet)
    };
    let (names, sheet) = pack(&[]);
    assert_eq!(names, "hero_0.aseprite hero_1.aseprite hero_2.aseprite ok.svg old.png panel_0.ase sky.psd");
    assert_eq!(sheet["animations"]["hero/fall"], json!(["hero_2.aseprite", "hero_1.aseprite"]));
    assert_eq!(sheet["frames"]["hero_0.aseprite"]["anchor"], json!({ "x": 0.5, "y": 1.0 }));
    assert_eq!(pack(&["--strip-extensions", "--layers"]).0, "hero_0 hero_1 hero_2 ok old panel_0 sky_sun");
    assert_eq!(pack(&["--no-import"]).0, "old.png");

    let run = project.run(&["pack", "assets/art", "--out", "out/b.pct"]).exits(0);
    run.says("panel.ase: the format `pct` has no field for the nine-slice of its slice");
    assert_eq!(read_json(&project, "out/b.anims.json")["anims"][1]["repeat"], 1);
}

#[test]
fn init_imports_the_aseprite_files_that_have_no_export() {
    let game = || {
        let project = Project::empty().file("package.json", r#"{"dependencies": {"phaser": "4.0.0", "vite": "7"}}"#);
        project
            .file("assets/art/tree.ase", panel())
            .png("assets/art/tree-sheet.png", &solid(2, 2, RED))
            .file("assets/mock.psd", "8BPS")
    };
    let project = game().file("assets/art/hero.aseprite", hero());
    project.run(&["init"]).exits(0);
    project.run(&["publish", "--strict"]).exits(0).says("3 images from 1 file");

    let project = game();
    project
        .run(&["init"])
        .exits(0)
        .says("found 2 Aseprite or Photoshop files, such as assets/art/tree.ase; the command `import`");
    assert!(!project.run(&["publish", "--strict"]).exits(0).said.contains("[import]"));
}
