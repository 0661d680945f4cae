//! By default a game shows the same picture with its atlases as with its loose images.

use aigrette::texture::{Image, Rect};

use crate::art::painted;
use crate::project::{Project, Run, picture, png};

/// The part of a 12×10 image with a margin of 2 that its frame holds.
fn kept(run: &Run, name: &str) -> Rect {
    run.pages().into_iter().flat_map(|page| page.frames).find(|frame| frame.name == name).unwrap().shape.kept
}

const WHOLE: Rect = Rect { x: 0, y: 0, w: 12, h: 10 };
const TRIMMED: Rect = Rect { x: 1, y: 1, w: 10, h: 8 };

fn game(options: &str) -> Project {
    let project = Project::with(&[&format!("atlas\n{options}")]).game();
    ["a", "b", "c"].iter().fold(project, |project, name| project.image(&format!("ui.{name}"), &format!("{name}.png")))
}

#[test]
fn a_trimmed_frame_keeps_one_transparent_pixel() {
    assert_eq!(kept(&game("").publish(), "ui.a"), TRIMMED);
    assert_eq!(kept(&game("trim-margin = 0").publish(), "ui.a"), Rect { x: 2, y: 2, w: 8, h: 6 });
}

#[test]
fn an_image_that_code_tiles_slices_or_bends_is_not_trimmed() {
    let scripts = [
        "const A = 'ui.a'; function f(b) { b.texture = RES.getRes(A); b.fillMode = 'repeat' }",
        "var m = new egret.Mesh(RES.getRes('ui.a'))",
        "this.add.tileSprite(0, 0, 64, 64, 'ui', 'ui.a')",
        "this.add.nineslice(0, 0, 'ui', Frames.PANEL, 64, 64)",
        "this.add.rope(0, 0, 'ui.a', null, points)",
        "new PIXI.TilingSprite({ texture: PIXI.Texture.from('ui.a') })",
        "const texture = Assets.get('ui.a'); new MeshRope({ texture, points })",
    ];
    for script in scripts {
        let project = game("").file("js/names.js", "const Frames = { PANEL: 'ui.a' }").file("js/scene.js", script);
        let run = project.publish();
        assert_eq!([kept(&run, "ui.a"), kept(&run, "ui.b")], [WHOLE, TRIMMED], "{script}");
    }
}

#[test]
fn a_bundlers_sources_count_though_they_are_no_input() {
    let config = "input = ['assets/**']\nroot = 'public'\n[publish]\nout = 'public/packed'\n\
                  commands = [{ use = 'scan' }, { use = 'atlas', format = 'pixi' }, { use = 'pixi-manifest' }]";
    let project =
        Project::empty().file("aigrette.toml", config).file("src/sky.ts", "new TilingSprite(Assets.get('a'))");
    let project = project.png("assets/ui/a.png", &picture(12, 10, 2, 0)).png("assets/ui/b.png", &picture(12, 10, 2, 1));
    project.publish();
    let sheet = std::fs::read(project.path("public/packed/assets/ui.json")).unwrap();
    let sheet: serde_json::Value = serde_json::from_slice(&sheet).unwrap();
    assert_eq!(["a", "b"].map(|name| &sheet["frames"][name]["trimmed"]), [false, true]);
}

#[test]
fn an_image_that_no_prefix_or_list_asks_for_is_trimmed_only_on_request() {
    assert_eq!(kept(&game("by = 'folder'").publish(), "ui.a"), WHOLE);
    assert_eq!(kept(&game("by = 'folder'\ntrim = 'tight'").publish(), "ui.a"), TRIMMED);
}

#[test]
fn an_egret_sheet_has_the_texture_scale_factor() {
    let project = game("format = 'egret'").file("play.html", "<div class=egret-player texture-scale-factor=2></div>");
    let frame = project.publish().json("resource/ui.json")["frames"]["ui.a"].clone();
    assert_eq!(["w", "offX", "sourceW"].map(|key| frame[key].as_u64().unwrap()), [20, 2, 24]);
    let run = project.file("js/hd.js", "stage.textureScaleFactor = 4").publish();
    assert_eq!(run.says("js/hd.js may change Egret's texture scale factor").listed()[0], "ui.a:image");
}

fn noise(x: i32, y: i32) -> u8 {
    ((x * 7919 + y * 104_729 + x * y * 31) % 251) as u8
}

/// Pictures in which an error of one step shows, each with a name.
fn exact_pictures() -> [(&'static str, Image); 4] {
    let dome = |x: i32, y: i32| {
        let [x, y] = [x, y].map(|at| (at - 32) as f32 / 50.0);
        let [r, g, b] = [x, y, (1.0 - x * x - y * y).sqrt()].map(|part| (127.5 + 127.5 * part) as u8);
        [r, g, b, 255]
    };
    [
        ("keyed", painted(64, 64, |x, y| if x < 8 { [255, 0, 255, 255] } else { [noise(x, y), noise(y, x), 9, 255] })),
        ("glow", painted(64, 64, |x, y| [noise(x, y), noise(x, y) / 2, noise(y, x).min(noise(x, y)), noise(x, y)])),
        ("dome", painted(64, 64, dome)),
        ("wall_n", picture(64, 64, 0, 1)),
    ]
}

#[test]
fn lossy_encoding_skips_images_whose_exact_values_matter() {
    let lossy =
        ["optimize\nencoding = 'webp-lossy'", "optimize\nencoding = 'png8'", "variants\nencoding = 'webp-lossy'"];
    for command in lossy {
        let project = exact_pictures().iter().fold(Project::with(&[command]), |project, (name, image)| {
            project.resource(name, "image", &format!("{name}.png"), png(image))
        });
        let (page, spine) = (picture(64, 64, 0, 2), "page.png\nsize:64,64\npma:true\nleg\nbounds:0,0,64,64\n");
        let project = project.png("resource/page.png", &page).resource("boy", "text", "boy.atlas", spine);
        let plain = painted(64, 64, |x, y| [noise(x * x, y), noise(y * y, x), noise(x + y, x * y), 255]);
        let run = project.resource("plain", "image", "plain.png", png(&plain)).publish();
        let published = |name: &str| {
            let files = run.files.iter().filter(|(path, _)| path.starts_with(&format!("resource/{name}.")));
            files.map(|(_, bytes)| Image::decode(bytes).unwrap()).collect::<Vec<_>>()
        };
        for (name, image) in exact_pictures().into_iter().chain([("page", page.clone())]) {
            let all = published(name);
            assert!(!all.is_empty() && all.iter().all(|one| one.difference(&image) == 0), "{name} under {command}");
        }
        assert!(published("plain").iter().any(|one| one.difference(&plain) > 0), "{command}");
    }
}

#[test]
fn a_page_with_such_an_image_is_lossless() {
    let [(_, keyed), ..] = exact_pictures();
    let run = game("encoding = 'webp-lossy'").resource("ui.keyed", "image", "keyed.png", png(&keyed)).publish();
    assert_eq!(run.says("page 1 of `ui` is lossless").frames()["ui.keyed"], keyed);
}

/// A PNG of two pixels, a transparent one and a green one, with these chunks after its palette.
fn paletted(chunks: &[(&[u8; 4], &[u8], u32)]) -> Vec<u8> {
    let start: [(&[u8; 4], &[u8], u32); 2] =
        [(b"IHDR", &[0, 0, 0, 2, 0, 0, 0, 1, 8, 3, 0, 0, 0], 0), (b"PLTE", &[9, 9, 9, 0, 200, 0], 0)];
    let chunk = |&(name, data, spoil): &(&[u8; 4], &[u8], u32)| {
        let body = [name, data].concat();
        [&(data.len() as u32).to_be_bytes()[..], &body, &(crc32fast::hash(&body) ^ spoil).to_be_bytes()].concat()
    };
    b"\x89PNG\r\n\x1a\n".iter().copied().chain(start.iter().chain(chunks).flat_map(chunk)).collect()
}

#[test]
fn images_that_chromium_shows_are_not_refused() {
    let pixels: &[u8] = &[0x78, 1, 1, 3, 0, 0xFC, 0xFF, 0, 0, 1, 0, 4, 0, 2];
    let odd = [
        paletted(&[(b"tRNS", &[0, 255, 255, 255], 0), (b"IDAT", pixels, 0), (b"IEND", &[], 0)]),
        paletted(&[(b"tRNS", &[0], 0), (b"IDAT", pixels, 1), (b"IEND", &[], 0)]),
        paletted(&[(b"tRNS", &[0], 0), (b"IDAT", pixels, 0)]),
    ];
    for bytes in odd {
        let run = game("").resource("ui.odd", "image", "odd.png", bytes).run(&["publish", "--strict"]).exits(0);
        assert_eq!(run.frames()["ui.odd"].rgba(), [0, 0, 0, 0, 0, 200, 0, 255]);
    }
    let svg = format!("<!-- {} --><svg xmlns='http://www.w3.org/2000/svg'/>", "licence ".repeat(500));
    let avif = b"\0\0\0\x18ftypmif1\0\0\0\0mif1avif";
    let run = game("").resource("ui.s", "image", "s.svg", svg).resource("ui.v", "image", "v.avif", avif).publish();
    assert_eq!(run.listed()[1..], ["ui.s:image", "ui.v:image"]);
}
