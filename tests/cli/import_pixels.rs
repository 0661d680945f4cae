//! What `import` draws of Aseprite, Photoshop and SVG files, and what it refuses to draw.

use aigrette::texture::{Image, Size};
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::art::painted;
use crate::art_files::{Aseprite, BLUE, CLEAR, GREEN, PsdLayer, RED, psd, solid, svg};
use crate::project::{Project, Run, picture, png};

const SHOWN: i32 = Aseprite::VISIBLE;

fn import(options: &str, name: &str, bytes: impl AsRef<[u8]>) -> Project {
    Project::with(&[&format!("import\n{options}")]).file(name, bytes)
}

#[track_caller]
fn pixels(run: &Run, path: &str) -> Vec<[u8; 4]> {
    Image::decode(&run.files[run.path(path)]).unwrap().rgba().as_chunks().0.to_vec()
}

#[track_caller]
fn first_frame(sprite: &Aseprite) -> Vec<[u8; 4]> {
    pixels(&import("", "a.aseprite", sprite.bytes()).publish(), "a_0.png")
}

#[test]
fn hidden_layers_hidden_groups_and_reference_layers_are_left_out() {
    let layers = Aseprite::new(2, 1).layer(SHOWN, 0, 0, 255).layer(0, 0, 0, 255).layer(SHOWN | 64, 0, 0, 255);
    let layers = layers.group(0, 255).layer(SHOWN, 1, 0, 255).group(SHOWN, 0).layer(SHOWN, 1, 0, 255);
    let hidden = [1, 2, 4].into_iter().fold(layers, |all, layer| all.cel(layer, [0, 0], &solid(2, 1, BLUE)));
    let sprite = hidden.cel(0, [-1, 0], &solid(2, 3, RED)).cel(6, [1, 0], &solid(5, 1, GREEN));
    assert_eq!(first_frame(&sprite), [RED, GREEN]);
}

#[test]
fn a_linked_cel_repeats_its_original_and_a_z_index_reorders_one_frame() {
    let layers = Aseprite::new(2, 1).layer(SHOWN, 0, 0, 255).layer(SHOWN, 0, 0, 255);
    let first = layers.cel(0, [1, 0], &solid(1, 1, RED)).frame(9).linked(0, [1, 0], 0).row(1, (255, 0), &BLUE);
    let sprite = first.frame(9).row(0, (255, 1), &GREEN).row(1, (255, 0), &[BLUE, BLUE].concat()).frame(9);
    let run = import("", "a.ase", sprite.bytes()).publish();
    let frames = [0, 1, 2, 3].map(|number| pixels(&run, &format!("a_{number}.png")));
    assert_eq!(frames, [[CLEAR, RED], [BLUE, RED], [GREEN, BLUE], [CLEAR, CLEAR]]);
}

#[test]
fn blend_modes_and_opacities_apply() {
    let over = |mode: i32, layer_opacity: i32, cel_opacity: i32| {
        let layers = Aseprite::new(2, 1).layer(SHOWN, 0, 0, 255).layer(SHOWN, 0, mode, layer_opacity);
        first_frame(&layers.row(0, (255, 0), &[200, 100, 0, 255]).row(
            1,
            (cel_opacity, 0),
            &[102, 204, 51, 255].repeat(2),
        ))
    };
    // Multiply, screen, darken, difference, addition and subtract. Over nothing, a pixel keeps its colour.
    let modes = [
        (1, [80, 80, 0]),
        (2, [222, 224, 51]),
        (4, [102, 100, 0]),
        (10, [98, 104, 51]),
        (16, [255, 255, 51]),
        (17, [98, 0, 0]),
    ];
    for (mode, [r, g, b]) in modes {
        assert_eq!(over(mode, 255, 255), [[r, g, b, 255], [102, 204, 51, 255]], "mode {mode}");
    }
    assert_eq!(over(0, 128, 128), [[176, 126, 12, 255], [102, 204, 51, 64]]);

    let mut grouped = Aseprite::new(1, 1).group(SHOWN, 128).layer(SHOWN, 1, 0, 255).layer(SHOWN, 1, 0, 255);
    grouped.flags = 3;
    assert_eq!(first_frame(&grouped.row(1, (255, 0), &RED).row(2, (255, 0), &BLUE)), [[0, 0, 255, 128]]);
}

#[test]
fn indexed_and_grey_colours_and_tilemaps_are_drawn() {
    let of_depth = |bits: i32, flags: i32| {
        let mut sprite = Aseprite::new(2, 1).palette(&[RED, [0, 0, 255, 99]]).layer(flags, 0, 0, 255);
        sprite.bits = bits;
        sprite
    };
    // The transparent index is a colour only in the background layer.
    assert_eq!(first_frame(&of_depth(8, SHOWN).row(0, (255, 0), &[0, 1])), [CLEAR, [0, 0, 255, 99]]);
    assert_eq!(first_frame(&of_depth(8, SHOWN | 8).row(0, (255, 0), &[0, 0])), [RED, RED]);
    assert_eq!(
        first_frame(&of_depth(16, SHOWN).row(0, (255, 0), &[70, 255, 9, 30])),
        [[70, 70, 70, 255], [9, 9, 9, 30]]
    );

    let tile = painted(2, 2, |x, y| [[RED, GREEN], [BLUE, CLEAR]][y as usize][x as usize]);
    let map = Aseprite::new(10, 1).tilemap(&tile, &[1, 0, 1 | 1 << 31, 1 | 1 << 30, 1 | 1 << 29]);
    assert_eq!(first_frame(&map), [RED, GREEN, CLEAR, CLEAR, GREEN, RED, BLUE, CLEAR, RED, BLUE]);
}

#[test]
fn a_psd_is_its_flattened_picture_without_the_white_behind_it() {
    let shown = painted(3, 1, |x, _| [RED, [0, 0, 255, 102], CLEAR][x as usize]);
    let effects = ("lfx2", b"enabbool\x01".to_vec());
    let layer = PsdLayer::new("glow", [0, 0], solid(1, 1, GREEN)).with(|layer| layer.blocks.push(effects));
    let run = import("", "a.psd", psd(&shown, std::slice::from_ref(&layer), true)).publish();
    assert_eq!((run.paths(), pixels(&run, "a.png")), (vec!["a.png"], vec![RED, [0, 0, 255, 102], CLEAR]));

    // Without "Maximize Compatibility" the layers are drawn, if that is possible.
    let plain = [PsdLayer::new("paint", [1, 0], solid(1, 1, GREEN))];
    assert_eq!(pixels(&import("", "a.psd", psd(&shown, &plain, false)).publish(), "a.png"), [CLEAR, GREEN, CLEAR]);
    let run = import("", "a.psd", psd(&shown, &[layer], false)).run(&["publish"]).exits(1);
    run.says("a.psd: cannot draw the layer effects of the layer `glow`").says("Maximize Compatibility");
}

#[test]
fn the_top_level_layers_and_groups_of_a_psd_become_images() {
    let row = |name: &str, x: i32, width: u32, color| PsdLayer::new(name, [x, 0], solid(width, 1, color));
    let shaded = vec![
        row("base", 0, 3, [200, 100, 0, 255]).with(|layer| layer.mask = Some(solid(2, 1, RED))),
        row("shade", 1, 1, [102, 204, 51, 255]).with(|layer| layer.mode = "mul "),
        row("sketch", 0, 3, BLUE).with(|layer| (layer.is_hidden, layer.mode) = (true, "diss")),
    ];
    let mut layers = PsdLayer::group("按钮 ok", shaded);
    layers.push(row("dot", 2, 9, RED).with(|layer| layer.opacity = 51));
    layers.push(row("tint", 0, 3, GREEN).with(|layer| layer.is_clipped = true));
    layers.push(row("notes", 0, 3, BLUE).with(|layer| layer.is_hidden = true));
    let file = psd(&solid(3, 1, RED), &layers, true);

    let run = import("[[publish.commands.rules]]\nmatch = 'hud.psd'\nlayers = true", "hud.psd", &file)
        .file("b.psd", &file)
        .publish();
    assert_eq!(run.paths(), ["b.png", "hud_dot.png", "hud_按钮_ok.png"]);
    assert_eq!(pixels(&run, "hud_按钮_ok.png"), [[200, 100, 0, 255], [80, 80, 0, 255], CLEAR]);
    assert_eq!(pixels(&run, "hud_dot.png"), [CLEAR, CLEAR, [0, 255, 0, 51]]);
    let run = import("layers = true\ncrop-layers = true", "hud.psd", &file).publish();
    assert_eq!(pixels(&run, "hud_dot.png"), [[0, 255, 0, 51]]);
}

#[test]
fn an_svg_shows_the_images_of_the_project_and_no_others() {
    let image = |x: u32, url: &str| format!("<image x='{x}' width='1' height='1' href='{url}'/>");
    let data = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png(&solid(1, 1, GREEN))));
    let hidden = "<g style='display:none'><text>notes</text><image href='/gone.png'/></g>";
    let project = import("", "art/a.svg", svg(2, 1, &[&image(0, "../b%20c.png"), &image(1, &data), hidden].concat()));
    assert_eq!(pixels(&project.copy().png("b c.png", &solid(1, 1, RED)).publish(), "art/a.png"), [RED, GREEN]);
    let project = project.png("b c.png", &solid(1, 1, RED));
    project.publish();
    assert_eq!(pixels(&project.png("b c.png", &solid(1, 1, BLUE)).publish(), "art/a.png"), [BLUE, GREEN]);

    let outer = Project::empty().png("secret.png", &solid(1, 1, RED));
    outer.write("game/aigrette.toml", "[[publish.commands]]\nuse = 'import'");
    let absolute = crate::project::with_slashes(outer.path("secret.png").to_str().unwrap());
    for url in ["../secret.png", &absolute, &format!("file://{absolute}")] {
        outer.write("game/a.svg", svg(1, 1, &image(0, url)));
        outer.run(&["publish", "game"]).exits(1).says("a.svg: the linked image `").says("secret.png` is no input file");
    }
    let inner = BASE64_STANDARD.encode(svg(1, 1, &image(0, &absolute)));
    outer.write("game/a.svg", svg(1, 1, &image(0, &format!("data:image/svg+xml;base64,{inner}"))));
    outer.run(&["publish", "game"]).exits(1).says("an embedded image: the image `").says("embed the image");
}

#[test]
fn an_svg_has_the_size_that_it_states_times_the_scale() {
    let file = "<svg xmlns='http://www.w3.org/2000/svg' width='10mm' viewBox='0 0 4 2' height='5mm'><path d='M0 0H4V2H0'/></svg>";
    for (options, w, h) in [("", 38, 19), ("svg-scale = 2", 76, 38)] {
        let image = Image::decode(&import(options, "a.svg", file).publish().files["a.png"]).unwrap();
        assert_eq!((image.size(), image.is_opaque()), (Size { w, h }, true));
    }
}

#[test]
fn what_cannot_be_drawn_or_is_too_large_is_an_error_that_says_so() {
    let dot = || PsdLayer::new("dot", [0, 0], solid(1, 1, RED));
    let of_layers = |layers: &[PsdLayer]| psd(&solid(1, 1, RED), layers, true);
    let with_block = |key, data: &[u8]| of_layers(&[dot().with(|layer| layer.blocks.push((key, data.to_vec())))]);
    let patched = |at: usize, new: &[u8]| {
        let mut file = of_layers(&[dot()]);
        file[at..at + new.len()].copy_from_slice(new);
        file
    };
    let drawing = |body: &str| svg(9, 9, body).into_bytes();
    let cases = [
        ("blend.ase", Aseprite::new(1, 1).layer(SHOWN, 0, 77, 255).row(0, (255, 0), &RED).bytes()),
        ("centre.ase", Aseprite::new(4, 4).slice("box", [0, 0, 4, 4], Some([9, 9, 1, 1]), None).bytes()),
        ("long.ase", (0..40).fold(Aseprite::new(4096, 4096), |sprite, _| sprite.frame(1)).bytes()),
        ("swatches.ase", b"ASEF\0\x01\0\0".to_vec()),
        ("wide.ase", Aseprite::new(20_000, 1).bytes()),
        ("adjusted.psd", with_block("levl", &[0, 2])),
        ("cmyk.psd", patched(25, &[4])),
        ("deep.psd", patched(23, &[32])),
        ("dissolve.psd", of_layers(&[dot().with(|layer| layer.mode = "diss")])),
        ("huge.psd", patched(14, &[0, 0, 0x75, 0x30, 0, 0, 0x75, 0x30])),
        ("twins.psd", of_layers(&[dot(), dot()])),
        ("vector.psd", with_block("vmsk", &[0, 0, 0, 3, 0, 0, 0, 0])),
        ("animated.svg", drawing("<rect><animate attributeName='x'/></rect>")),
        ("broken-image.svg", drawing("<image href='data:image/png;base64,iVBORw0KGgo='/>")),
        ("deep.svg", drawing(&("<g>".repeat(50_000) + &"</g>".repeat(50_000)))),
        ("hairline.svg", drawing("<path style='vector-effect: non-scaling-stroke'/>")),
        ("html.svg", drawing("<foreignObject/>")),
        ("huge.svg", svg(100_000, 100_000, "").into_bytes()),
        ("percent.svg", drawing("<rect fill='rgba(0, 9, 0, 50%)'/>")),
        ("symbol.svg", drawing("<use href='icons.svg#ok'/>")),
        ("text.svg", drawing("\n<text><tspan>Play</tspan></text>")),
        ("unit.svg", drawing("<rect width='2rem'/>")),
        ("variable.svg", drawing("<style>/* theme */ rect { fill: var(--ink) }</style>")),
    ];
    let project =
        cases.into_iter().fold(Project::with(&["import\nlayers = true"]), |all, (name, bytes)| all.file(name, bytes));
    std::fs::File::create(project.path("heavy.svg")).unwrap().set_len(33 << 20).unwrap();
    insta::assert_snapshot!(project.run(&["publish"]).exits(1).problems(), @r#"
    error[import]: adjusted.psd: cannot draw the adjustment of the layer `dot`
      help: convert the layer or its group to a smart object, merge it, or hide it
    error[import]: animated.svg:1:68: cannot draw the animation `<animate>`
      help: save the drawing without it, or keep the file an SVG with `svg = "keep"`
    error[import]: blend.ase: cannot draw the blend mode 77 of the layer `paint`
      help: hide the layer, or flatten it in Aseprite
    error[import]: broken-image.svg: an embedded image: the image is broken: unexpected end of file
      help: save it again from an image editor, or restore it
    error[import]: centre.ase: the slice `box` has no nine-slice centre inside its image
      help: correct the centre under Slice Properties, or turn off 9-Slices
    error[import]: cmyk.psd: cannot draw the colour mode CMYK
      help: choose RGB Color under Image > Mode
    error[import]: deep.psd: cannot draw 32 bits per channel
      help: choose 8 or 16 under Image > Mode
    error[import]: deep.svg: the SVG has over 1000000 elements, or over 100 levels of them
      help: simplify the drawing, or export a PNG
    error[import]: dissolve.psd: cannot draw the blend mode Dissolve of the layer `dot`
      help: convert the layer or its group to a smart object, merge it, or hide it
    error[import]: hairline.svg:1:62: cannot draw `vector-effect: non-scaling-stroke`
      help: save the drawing without it, or keep the file an SVG with `svg = "keep"`
    error[import]: heavy.svg: the file has 34.6 MB, and the limit is 32 MiB
      help: split it into smaller files, or export a PNG and leave this file out
    error[import]: html.svg:1:62: cannot draw `<foreignObject>`
      help: save the drawing without it, or keep the file an SVG with `svg = "keep"`
    error[import]: huge.psd: the image is 30000×30000, and the limit is 16384 pixels a side
      help: scale it down, or cut it into pieces
    error[import]: huge.svg: the image is 100000×100000, and the limit is 16384 pixels a side
      help: scale it down, or cut it into pieces
    error[import]: long.ase: its images have 656 megapixels together, and the limit is 512
      help: split it into several files, or make the canvas smaller
    error[import]: percent.svg:1:62: cannot draw `fill: rgba(0, 9, 0, 50%)`
      help: save the drawing without it, or keep the file an SVG with `svg = "keep"`
    error[import]: swatches.ase: this is a palette in Adobe's Swatch Exchange format, and no Aseprite file
      help: leave it out, for example with `exclude`
    error[import]: symbol.svg:1:62: cannot draw the link to `icons.svg#ok`
      help: copy what it refers to into this file
    error[import]: text.svg:2:1: cannot draw the text in `<text>`
      help: convert the text to paths (in Inkscape: Path > Object to Path), so that no font is needed
    error[import]: twins.psd: the layers `dot` and `dot` would both become twins_dot.png
      help: rename one of them
    error[import]: unit.svg:1:62: cannot draw `width: 2rem`
      help: save the drawing without it, or keep the file an SVG with `svg = "keep"`
    error[import]: variable.svg:1:62: cannot draw `fill: var(--ink)`
      help: save the drawing without it, or keep the file an SVG with `svg = "keep"`
    error[import]: vector.psd: cannot draw the vector mask of the layer `dot`
      help: convert the layer or its group to a smart object, merge it, or hide it
    error[import]: wide.ase: the image is 20000×1, and the limit is 16384 pixels a side
      help: scale it down, or cut it into pieces
    "#);
}

#[test]
fn a_file_that_is_cut_short_anywhere_is_an_error() {
    let image = picture(3, 2, 0, 1);
    let files = [
        ("ase", Aseprite::of(&[image.clone(), image.clone()]).tag("a", [0, 1], 0, 0).bytes()),
        ("psd", psd(&image, &[PsdLayer::new("a", [0, 0], image.clone())], true)),
        ("svg", svg(3, 2, "<rect width='1' height='1'/>").into_bytes()),
    ];
    for options in ["import", "import\nlayers = true"] {
        let (project, mut count) = (Project::with(&[options]), 0);
        for (extension, bytes) in &files {
            (0..bytes.len()).for_each(|length| project.write(&format!("{length}.{extension}"), &bytes[..length]));
            count += bytes.len();
        }
        let run = project.run(&["publish", "--json"]).exits(1);
        let report: serde_json::Value = serde_json::from_str(&run.printed).unwrap();
        let errors = report["diagnostics"].as_array().unwrap().iter().filter(|one| one["severity"] == "error");
        assert_eq!(errors.count(), count);
    }
}
