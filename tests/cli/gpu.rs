//! The encodings `astc`, `bc7` and `gpu`. The crate `texture2ddecoder` reads the blocks here, and shares no code with the encoders
//! or with Aigrette's own decoders. Chromium draws them in `tests/browser/gpu.test.mjs`.

use std::collections::{BTreeMap, BTreeSet};

use aigrette::texture::Image;
use serde_json::{Value, json};

use crate::art::{grainy, painted, speckled};
use crate::project::{Project, Run, tree};

const PHASER_3: &str = r#"{"dependencies": {"phaser": "^3.90.0"}}"#;

/// A KTX file, with its samples and its rows as they are stored.
struct Texture {
    width: usize,
    height: usize,
    pixels: Vec<u32>,
}

impl Texture {
    fn read(file: &[u8]) -> Self {
        assert_eq!(file[..12], *b"\xABKTX 11\xBB\r\n\x1A\n");
        let word = |at: usize| u32::from_le_bytes(file[at..at + 4].try_into().unwrap()) as usize;
        let (width, height, start) = (word(36), word(40), 64 + word(60));
        assert_eq!(
            [width % 4, height % 4, word(start), file.len() - start - 4],
            [0, 0, width * height, width * height]
        );
        let (blocks, mut pixels) = (&file[start + 4..], vec![0; width * height]);
        match word(28) {
            0x93B0 => texture2ddecoder::decode_astc(blocks, width, height, 4, 4, &mut pixels).unwrap(),
            0x8E8C => texture2ddecoder::decode_bc7(blocks, width, height, &mut pixels).unwrap(),
            other => panic!("the format {other:x} is unknown"),
        }
        Self { width, height, pixels }
    }

    /// The premultiplied pixel that this engine shows.
    fn shown(&self, engine: &str, x: usize, y: usize) -> [f64; 4] {
        let row = if engine == "phaser4" { self.height - 1 - y } else { y };
        let [b, g, r, a] = self.pixels[row * self.width + x].to_le_bytes();
        if engine == "pixi" { premultiplied([r, g, b, a]) } else { [r, g, b, a].map(f64::from) }
    }
}

fn premultiplied([r, g, b, a]: [u8; 4]) -> [f64; 4] {
    [r, g, b, 255].map(|sample| f64::from(sample) * f64::from(a) / 255.0)
}

fn psnr(source: &Image, shown: impl Fn(usize, usize) -> [f64; 4]) -> f64 {
    let (mut error, mut samples) = (0.0, 0.0);
    for (x, y) in (0..source.size().h).flat_map(|y| (0..source.size().w).map(move |x| (x, y))) {
        let pairs = premultiplied(source.pixel(x, y)).into_iter().zip(shown(x as usize, y as usize));
        error += pairs.map(|(old, new)| (old - new).powi(2)).sum::<f64>();
        samples += if source.pixel(x, y)[3] > 0 { 4.0 } else { 0.0 };
    }
    10.0 * (255.0 * 255.0 * samples / error).log10()
}

/// Smooth sprites of odd sizes, and `noise`, which no GPU format can hold.
fn sprites() -> BTreeMap<String, Image> {
    let bar = |w, h| painted(w, h, |x, y| [(x * 4) as u8, (y * 4) as u8, 90, (255 - x - y) as u8]);
    let discs = (0..5).map(|seed| (format!("disc{}", char::from(b'a' + seed as u8)), grainy(21 + seed * 5, seed)));
    let others = [("wide", bar(57, 9)), ("tall", bar(7, 61)), ("dot", bar(1, 1)), ("noise", speckled(18, 200, 1, 1))];
    discs.chain(others.map(|(name, image)| (name.to_owned(), image))).collect()
}

fn with_sprites(project: Project) -> Project {
    sprites().iter().fold(project, |all, (name, image)| all.png(&format!("assets/ui/{name}.png"), image))
}

fn packed(project: &Project, flags: &str) -> (Run, BTreeMap<String, Vec<u8>>) {
    let flags = format!("pack assets/ui --out out/ui.json --strip-extensions {flags}");
    (project.run(&Vec::from_iter(flags.split(' '))), tree(&project.path("out")))
}

fn phaser_game(commands: &[&str]) -> Project {
    with_sprites(Project::with(&[&["scan"], commands, &["phaser-pack"]].concat())).file("package.json", PHASER_3)
}

fn entry(run: &Run, key: &str) -> Value {
    let pack = run.json("assets/pack.json");
    let mut entries = pack.as_object().unwrap().values().filter_map(|section| section["files"].as_array()).flatten();
    entries.find(|entry| entry["key"] == key).unwrap().clone()
}

#[test]
fn every_sprite_keeps_its_psnr_in_blocks_of_its_own() {
    let layouts = [
        ("phaser3", "--padding 0"),
        ("phaser4", "--max-size 75 --multiple-of 3"),
        ("pixi", "--rotate --max-size 100x44"),
    ];
    for ((engine, layout), encoding) in layouts.into_iter().flat_map(|one| [(one, "astc"), (one, "bc7")]) {
        let flags = format!("--encoding {encoding} --gpu-engine {engine} --min-psnr 34 {layout}");
        let (run, files) = packed(&with_sprites(Project::empty()), &flags);
        run.exits(0).says("`ui` has 1 of 9 frames on ordinary pages: 1 below `min-psnr`");
        let (mut compressed, mut has_rotated) = (0, false);
        for (_, descriptor) in files.iter().filter(|(name, _)| name.ends_with(".json")) {
            let sheet: Value = serde_json::from_slice(descriptor).unwrap();
            let (page, frames) = (sheet["meta"]["image"].as_str().unwrap(), sheet["frames"].as_object().unwrap());
            if frames.contains_key("noise") {
                assert!(frames.len() == 1 && page.ends_with(".png"), "{flags}");
                continue;
            }
            let (texture, mut taken) = (Texture::read(&files[page]), BTreeSet::new());
            for (name, frame) in frames {
                let number = |field: &str, key: &str| frame[field][key].as_u64().unwrap() as usize;
                let ([x, y, w, h], is_rotated) =
                    (["x", "y", "w", "h"].map(|key| number("frame", key)), frame["rotated"] == true);
                let shown = |column: usize, row: usize| {
                    let column = column.wrapping_sub(number("spriteSourceSize", "x"));
                    match row.wrapping_sub(number("spriteSourceSize", "y")) {
                        row if column >= w || row >= h => [0.0; 4],
                        row if is_rotated => texture.shown(engine, x + h - 1 - row, y + column),
                        row => texture.shown(engine, x + column, y + row),
                    }
                };
                assert!(psnr(&sprites()[name], shown) >= 34.0, "{name} under {flags}");
                let (across, down) = if is_rotated { (h, w) } else { (w, h) };
                let mut blocks = (x / 4..(x + across).div_ceil(4))
                    .flat_map(|x| (y / 4..(y + down).div_ceil(4)).map(move |y| (x, y)));
                assert!(blocks.all(|block| taken.insert(block)), "{name} shares a block under {flags}");
                (compressed, has_rotated) = (compressed + 1, has_rotated || is_rotated);
            }
        }
        assert_eq!((compressed, has_rotated), (8, engine == "pixi"), "{flags}");
    }
}

#[test]
fn pack_replaces_its_own_textures_and_unpack_reads_them() {
    let project = with_sprites(Project::empty());
    let (run, files) = packed(&project, "--format phaser --encoding gpu --gpu-engine phaser4 --fallback webp");
    run.exits(0).says("call the runtime's `installPhaser`");
    let names = ["ui-1.webp", "ui.astc.json", "ui.astc.ktx", "ui.bc7.json", "ui.bc7.ktx", "ui.json", "ui.webp"];
    assert_eq!(Vec::from_iter(files.keys()), names);
    packed(&project, "--format phaser --encoding gpu --gpu-engine phaser4 --fallback webp --effort fast").0.exits(0);

    project.run(&["unpack", "out/ui.astc.json", "--out", "back"]).exits(0);
    let back = Image::decode(&tree(&project.path("back"))["wide.png"]).unwrap();
    assert!(psnr(&sprites()["wide"], |x, y| premultiplied(back.pixel(x as u32, y as u32))) >= 33.0);
    project.write("out/ui.astc.ktx", &files["ui.astc.ktx"][..400]);
    project.run(&["unpack", "out/ui.astc.json", "--out", "again"]).exits(1).says("ui.astc.ktx").says("cut short");
}

#[test]
fn phaser_chooses_by_itself_unless_an_atlas_has_ordinary_pages() {
    let project = phaser_game(&["atlas\nformat = 'phaser'\nencoding = 'gpu'"]);
    let run = project.publish().says("needs the Phaser runtime for the GPU textures of `ui`");
    let (mixed, formats) = (entry(&run, "ui"), ["png", "astc", "bc7"]);
    assert!(mixed["aigrette"]["variants"].as_array().unwrap().iter().map(|one| &one["format"]).eq(formats.iter()));

    std::fs::remove_file(project.path("assets/ui/noise.png")).unwrap();
    let compressed = |name: &str| json!({ "multiAtlasURL": name, "multiPath": "assets/", "type": "KTX" });
    let urls = json!({
        "BPTC": compressed("assets/ui.bc7.json"),
        "ASTC": compressed("assets/ui.astc.json"),
        "IMG": { "multiAtlasURL": "assets/ui.json", "multiPath": "assets/" },
    });
    assert_eq!(
        entry(&project.publish(), "ui").to_string(),
        json!({ "type": "texture", "key": "ui", "url": urls }).to_string()
    );
}

#[test]
fn an_atlas_of_pixel_art_gets_no_variants() {
    let project = Project::with(&["scan", "atlas\nformat = 'pixi'\nencoding = 'gpu'", "pixi-manifest"]);
    let project = (0..3).fold(project, |all, seed| {
        all.png(&format!("assets/ui/{}.png", "x".repeat(seed + 1)), &speckled(16, 16, 1, seed as u32))
    });
    let run = project.publish().says("`ui` has 3 of 3 frames on ordinary pages");
    assert_eq!(run.paths(), ["assets/manifest.json", "assets/ui.json", "assets/ui.png"]);
}

#[test]
fn a_loose_image_becomes_a_texture_at_every_scale_or_says_why_not() {
    let sky = painted(32, 16, |x, y| [(x * 5) as u8, (y * 9) as u8, 200, 255]);
    let project = Project::with(&[
        "scan",
        "variants\nscales = [1, 0.5]",
        "optimize\nencoding = 'bc7'\nfallback = 'none'",
        "pixi-manifest",
    ])
    .png("assets/sky.png", &sky)
    .png("assets/odd.png", &grainy(30, 1))
    .png("assets/noise.png", &speckled(16, 200, 1, 1))
    .png("assets/wall_n.png", &grainy(32, 2));
    let run = project.publish().says(
        "GPU textures for 1 of 4 listed images; the others: 1 below `min-psnr`, 1 with a side that is no multiple of 4, 1 with exact pixels",
    );
    assert!(
        run.paths()
            .into_iter()
            .filter(|path| path.contains("sky"))
            .eq(["assets/sky.bc7.ktx", "assets/sky@0.5x.bc7.ktx"])
    );
    let source = |path: &str, resolution: Value| json!({ "src": path, "format": "bc7", "resolution": resolution, "progressSize": run.size(path) });
    let sources = [source("assets/sky.bc7.ktx", json!(1)), source("assets/sky@0.5x.bc7.ktx", json!(0.5))];
    assert!(run.text("assets/manifest.json").contains(&json!({ "alias": "sky", "src": sources }).to_string()));
    let texture = Texture::read(&run.files["assets/sky.bc7.ktx"]);
    assert!(psnr(&sky, |x, y| texture.shown("pixi", x, y)) >= 33.0);
}

#[test]
fn an_image_of_the_games_own_pack_gets_phasers_texture_loader() {
    let pack = r#"{"game": {"files": [{"type": "image", "key": "sky", "url": "assets/sky.png"}]}}"#;
    let project = Project::with(&["optimize\nencoding = 'astc'\ngpu-engine = 'phaser4'", "version"]);
    let run = project.file("assets/pack.json", pack).png("assets/sky.png", &grainy(32, 1)).publish();
    let urls = json!({
        "ASTC": { "textureURL": run.path("assets/sky.astc.ktx"), "type": "KTX" },
        "IMG": { "textureURL": run.path("assets/sky.png") },
    });
    assert_eq!(entry(&run, "sky"), json!({ "type": "texture", "key": "sky", "url": urls }));
    assert!(run.is_hashed("assets/sky.astc.ktx"));
}

#[test]
fn the_version_of_phaser_is_found_or_asked_for() {
    let game =
        |package: &str| phaser_game(&["atlas\nformat = 'phaser'\nencoding = 'bc7'"]).file("package.json", package);
    let page = |project: Project| project.publish().files["assets/ui.bc7.ktx"].clone();
    let stated = |engine: &str| {
        page(phaser_game(&[&format!("atlas\nformat = 'phaser'\nencoding = 'bc7'\ngpu-engine = '{engine}'")]))
    };
    let from_cdn = r#"<script src="https://cdn.example/npm/phaser@4.1.0/dist/phaser.js"></script>"#;
    assert!(page(game(PHASER_3)) == stated("phaser3"));
    assert!(page(game("{}").file("index.html", from_cdn)) == stated("phaser4"));

    let refused = |project: Project, cause: &str| drop(project.run(&["publish"]).exits(1).says(cause));
    refused(game(r#"{"dependencies": {"phaser": "3 || 4"}}"#), "set `gpu-engine` to \"phaser3\" or \"phaser4\"");
    refused(game(PHASER_3).file("index.html", from_cdn), "package.json has Phaser 3, but index.html has Phaser 4");
    refused(game(r#"{"dependencies": {"phaser": "3.55.2"}}"#), "use Phaser 3.60 or later");
}

#[test]
fn what_no_engine_would_draw_right_is_refused() {
    let egret = |command: &str| Project::with(&[command]).image("ui.a", "a.png").run(&["publish"]);
    egret("atlas\nformat = 'egret'\nencoding = 'astc'")
        .exits(2)
        .says("no loader of the format `egret` takes GPU textures");
    egret("optimize\nencoding = 'bc7'").exits(1).says("Egret cannot load GPU textures");
    phaser_game(&["optimize\nencoding = 'bc7'\ngpu-engine = 'pixi'"])
        .run(&["publish"])
        .exits(1)
        .says("the game's engine is Phaser");
    let project = with_sprites(Project::empty());
    for (flags, cause) in [
        ("--encoding astc", "pass `--gpu-engine` with `phaser3` or `phaser4` or `pixi`"),
        ("--encoding astc --format phaser --gpu-engine pixi", "the engine `pixi` cannot load the format `phaser`"),
        ("--encoding astc --format pixi --layout polygon", "would share the blocks"),
        ("--encoding astc --format pixi --premultiply", "the engine decides"),
        ("--encoding astc --format pixi --fallback jpeg", "is lossless"),
        ("--encoding astc --format pixi --fixed-size --max-size 99", "multiples of 4"),
        ("--gpu-engine pixi", "`gpu-engine` is for GPU textures"),
    ] {
        packed(&project, flags).0.exits(2).says(cause);
    }
}

#[test]
fn a_repaint_compresses_one_sprite_and_the_edit_loop_none() {
    let atlas = "use = 'atlas', format = 'pixi', encoding = 'astc'";
    let chain =
        format!("[{{use = 'scan'}}, {{{atlas}}}, {{use = 'optimize', encoding = 'bc7'}}, {{use = 'pixi-manifest'}}]");
    let config = format!("publish.commands = {chain}\nbuild.commands = {chain}");
    let project = with_sprites(Project::empty()).png("assets/sky.png", &grainy(32, 9)).file("aigrette.toml", config);
    let compressed = |run: &Run| {
        Vec::from_iter(run.redone().into_iter().filter(|work| work.contains(" blocks of ")).map(str::to_owned))
    };
    assert_eq!(compressed(&project.run(&["build", "--verbose"]).exits(0)), [""; 0]);
    project.publish();

    let project = project.png("assets/ui/disca.png", &grainy(21, 7));
    let run = project.publish();
    assert!(
        matches!(&compressed(&run)[..], [only] if only.contains("astc blocks of assets/ui/disca.png")),
        "{}",
        run.said
    );
    for threads in ["1", "5"] {
        let copy = project.copy();
        let mut command = copy.command(&[]);
        command.env("RAYON_NUM_THREADS", threads);
        assert!(copy.run_with(command, &["publish", "--no-cache"]).exits(0).files == run.files);
    }
}

#[test]
fn the_budget_and_the_report_count_each_variant() {
    let game = |limits: &str| {
        let budget = format!("budget\nrelease = {{ {limits} }}");
        Project::with(&["scan", "optimize\nencoding = 'gpu'", "phaser-pack", &budget])
            .file("package.json", PHASER_3)
            .png("assets/sky.png", &grainy(40, 1))
    };
    let within = game("gpu-memory = '6400 B', compressed-gpu-memory = '1600 B'");
    within.run(&["publish", "--report", "report.html"]).exits(0);
    assert!(
        std::fs::read_to_string(within.path("report.html")).unwrap().contains(r#""gpu":6400,"compressedGpu":1600"#)
    );
    game("compressed-gpu-memory = '1599 B'").run(&["publish"]).exits(1).says("1 B over its `compressed-gpu-memory`");
}
