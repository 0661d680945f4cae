//! The layouts `polygon` and `dice`, and Unity's tpsheet.

use std::collections::BTreeSet;

use aigrette::texture::Image;
use insta::assert_snapshot;

use crate::art::{Packed, Pictures, folder, frames_in, page_area, painted, pixel, shaped};
use crate::project::{Project, picture, png, tree};

fn named(images: impl IntoIterator<Item = Image>) -> Pictures {
    images.into_iter().zip(0..).map(|(image, index)| (format!("s{index}.png"), image)).collect()
}

fn wedge(side: u32, seed: u32) -> Image {
    shaped(side + 4, side + 4, seed, |x, y| x >= 2 && y < side as i32 + 2 && x <= y)
}

/// Packs as JSON, and checks every mesh against its source.
#[track_caller]
fn packed(pictures: &Pictures, flags: &str) -> (Vec<Packed>, u64, String) {
    let project = folder(pictures);
    let arguments = Vec::from_iter("pack art --out out/a.json".split(' ').chain(flags.split(' ')));
    let (said, mut frames) = (project.run(&arguments).exits(0).said, frames_in(&project, "out"));
    let frames = pictures.iter().map(|(name, source)| {
        let frame = frames.remove(name).unwrap();
        frame.assert_shows(source, !flags.contains("--padding 0"));
        frame
    });
    (frames.collect(), page_area(&project, "out"), said)
}

/// One body under several faces.
fn portraits(body: u32, count: u32) -> impl Iterator<Item = Image> {
    let base = shaped(96, 128, body, |x, y| (x - 48).abs() < 14 + y / 4 && y > 3);
    (0..count).map(move |face| {
        let face = picture(96, 128, 0, 100 + 10 * body + face);
        painted(96, 128, |x, y| pixel(if (40..56).contains(&x) && (18..30).contains(&y) { &face } else { &base }, x, y))
    })
}

#[test]
fn wedges_nest_and_the_summary_tells_the_saving() {
    let pictures = named((0..8).map(|seed| wedge(40, seed)));
    let boxes = 8 * 42 * 42;
    let (frames, area, said) = packed(&pictures, "--trim-margin 0 --layout polygon");
    assert!(area * 100 < boxes * 75 && frames.iter().all(|frame| frame.vertices() <= 6), "{area}");
    let saving = ((boxes - area) * 100 + boxes / 2) / boxes;
    assert!(said.contains(&format!("vertices, {saving}% less area than rectangles")), "{said}");

    let (frames, upright, _) = packed(&pictures, "--trim-margin 0 --layout polygon --mirror=false");
    assert!(area < upright && upright <= boxes, "{upright}");
    for Packed { fields, .. } in frames {
        let shift = |at: usize| {
            [0, 1].map(|axis| {
                fields["verticesUV"][at][axis].as_i64().unwrap() - fields["vertices"][at][axis].as_i64().unwrap()
            })
        };
        assert!(shift(0) == shift(1) && shift(0) == shift(2));
    }
}

#[test]
fn outlines_have_dents_islands_and_holes_where_that_pays() {
    let pictures = named([
        shaped(60, 60, 0, |x, y| x < 10 || y >= 50),
        shaped(90, 70, 1, |x, y| x < 9 && y < 9 || x > 80 && y > 60),
        shaped(70, 70, 2, |x, y| !(8..62).contains(&x) || !(8..62).contains(&y)),
        shaped(30, 20, 3, |x, y| x + y > 0),
        shaped(9, 9, 4, |_, _| false),
    ]);
    let found: Vec<_> = packed(&pictures, "--layout polygon --effort fast --trim-margin 0")
        .0
        .iter()
        .map(|one| (one.vertices(), one.area()))
        .collect();
    assert_eq!(found, [(6, 1100), (8, 162), (8, 1984), (4, 600), (4, 1)]);
}

#[test]
fn the_budget_holds_and_more_vertices_cover_less() {
    let star =
        shaped(121, 121, 0, |x, y| (x - 60).abs() * (y - 60).abs() < 150 && (x - 60).pow(2) + (y - 60).pow(2) < 3600);
    let areas = [4, 8, 16, 40].map(|most| {
        let frame = packed(&named([star.clone()]), &format!("--layout polygon --effort fast --max-vertices {most}"))
            .0
            .remove(0);
        assert!(frame.vertices() <= most);
        frame.area()
    });
    assert!(areas.is_sorted_by(|more, less| more > less) && areas[3] < 3400, "{areas:?}");
}

#[test]
fn a_margin_lies_all_around_an_outline() {
    let source = shaped(50, 50, 0, |x, y| x >= 5 && y < 45 && x <= y);
    let frame = packed(&named([source.clone()]), "--layout polygon --trim-margin 3 --effort fast").0.remove(0);
    let near =
        (0..2500).filter(|at| (0..49).any(|way| pixel(&source, at % 50 + way % 7 - 3, at / 50 + way / 7 - 3)[3] > 0));
    assert!(frame.area() >= near.count() && frame.area() < 46 * 46 * 3 / 4);
}

#[test]
fn variants_are_diced_into_few_quads_and_share_their_body() {
    let pictures = named(portraits(1, 4));
    let (frames, area, said) = packed(&pictures, "--layout dice");
    assert!(area < 13_500 && frames.iter().map(Packed::vertices).sum::<usize>() <= 4 * 25, "{said}");
    assert!(said.contains("px cells, 7") && said.contains("% less area than rectangles"), "{said}");
    assert!(packed(&pictures, "--layout dice --cell-size 20").2.contains("quads of 20 px cells"));
}

#[test]
fn a_repeated_cell_is_stored_once_and_an_empty_one_never() {
    let tile = picture(8, 8, 0, 1);
    let tiled = painted(64, 64, |x, y| if (x / 16 + y / 16) % 2 == 0 { pixel(&tile, x % 8, y % 8) } else { [0; 4] });
    let (frames, area, _) = packed(&named([tiled]), "--layout dice --cell-size 8 --padding 0");
    assert_eq!((area, frames[0].area()), (64, 64 * 32));
}

#[test]
fn a_picture_that_was_moved_shares_its_cells() {
    let face = portraits(1, 2).collect::<Vec<_>>();
    let moved = |image: &Image, by: i32| {
        painted(110, 140, |x, y| {
            if (0..96).contains(&(x - by)) && (0..128).contains(&(y - by)) {
                pixel(image, x - by, y - by)
            } else {
                [0; 4]
            }
        })
    };
    assert!(packed(&named([moved(&face[0], 2), moved(&face[1], 7)]), "--layout dice").1 < 12_000);
}

#[test]
fn variants_share_a_page_whatever_their_names() {
    let (first, second) = (portraits(1, 3), portraits(2, 3));
    let pictures = named(first.zip(second).flat_map(<[Image; 2]>::from));
    let (frames, area, _) = packed(&pictures, "--layout dice --max-size 132");
    let pages =
        |start: usize| frames[start..].iter().step_by(2).map(|frame| &frame.page_name).collect::<BTreeSet<_>>().len();
    assert!(pages(0) == 1 && pages(1) == 1 && area < 25_000, "{area}");
}

#[test]
fn an_image_may_be_larger_than_a_page_if_its_cells_are_not() {
    let cross = shaped(300, 200, 0, |x, y| (x - 150).abs() < 2 || (y - 100).abs() < 2);
    for flags in ["--layout dice --max-size 100", "--layout dice --max-size 100 --cell-size 9"] {
        packed(&named([cross.clone(), wedge(9, 1)]), flags);
    }
    let run = folder(&named([picture(120, 120, 0, 0)])).run(&[
        "pack",
        "art",
        "-o",
        "a.json",
        "--layout",
        "dice",
        "--max-size",
        "100",
    ]);
    run.exits(1).says("s0.png: the image is 120×120, and a page holds 100×100, which is too little for its cells too");
}

#[test]
fn an_animation_stays_on_one_page() {
    let frames = ["a", "b"]
        .into_iter()
        .zip([0, 10])
        .flat_map(|(name, seed)| (1..=4).map(move |at| (format!("{name}_{at}.png"), wedge(24 + 2 * at, seed + at))));
    let pictures: Pictures = frames.collect();
    for layout in ["polygon", "dice"] {
        let (frames, ..) = packed(&pictures, &format!("--layout {layout} --format pixi --max-size 66 --strict"));
        let pages: Vec<_> = frames.chunk_by(|a, b| a.page_name == b.page_name).map(<[Packed]>::len).collect();
        assert_eq!(pages, [4, 4], "{layout}");
    }
}

#[test]
fn pages_keep_their_limits_and_any_number_of_jobs_gives_the_same() {
    let project = folder(&named((0..9).map(|seed| wedge(14 + 3 * seed, seed))));
    for limits in
        ["polygon --power-of-two --max-size 64", "polygon --square --multiple-of 5 --rotate", "dice --power-of-two"]
    {
        let [one, three] = ["1", "3"].map(|jobs| {
            let out = format!("{limits}{jobs}/a.json");
            project
                .run(&Vec::from_iter(
                    ["pack", "art", "--out", &out, "--jobs", jobs, "--layout"].into_iter().chain(limits.split(' ')),
                ))
                .exits(0);
            tree(&project.path(&format!("{limits}{jobs}")))
        });
        assert!(one == three);
        for size in one.values().filter_map(|bytes| Some(Image::decode(bytes).ok()?.size())) {
            let is_kept = if limits.contains("square") {
                size.w == size.h && size.w % 5 == 0
            } else {
                size.area().is_power_of_two()
            };
            assert!(is_kept, "{limits}: {size}");
        }
    }
}

fn game(options: &str) -> Project {
    let project = Project::with(&[&format!("atlas\n{options}"), "groups", "version"]).game();
    (0..3).fold(project, |project, at| {
        project.resource(&format!("ui.w{at}"), "image", &format!("w{at}.png"), png(&wedge(30, at)))
    })
}

#[test]
fn a_repaint_within_an_outline_redoes_no_nesting_and_nothing_is_redone_twice() {
    for (layout, stage) in [("polygon", "the outline of resource/w1.png"), ("dice", "the cells of `ui`")] {
        let project = game(&format!("format = 'json'\nlayout = '{layout}'"));
        assert!(project.publish().text("resource/ui.json").contains("verticesUV"));
        assert_eq!(project.publish().redone(), [""; 0]);
        project.write("resource/w1.png", png(&wedge(30, 9)));
        let run = project.publish();
        let has = |work: &str| run.redone().iter().any(|line| line.starts_with(work));
        assert!(has(stage) && has("page 1 of `ui`") && !has("the nesting") && !has("the layout"), "{:?}", run.redone());
        assert!(project.clean_output("publish").unwrap() == tree(&project.path("dist/publish")));
    }
}

#[test]
fn rules_choose_the_layout_and_keep_some_frames_plain() {
    let rules = "format = 'json'\nrules = [{ match = 'ui', layout = 'polygon' }, { match = '**/w0.png', tiled = true },\n\
                 { match = '**/w1.png', max-vertices = 4 }]";
    let frames = &game(rules).publish().json("resource/ui.json")["frames"];
    let vertices = ["ui.w0", "ui.w1", "ui.w2"].map(|name| frames[name]["vertices"].as_array().map(Vec::len));
    assert_eq!(vertices, [None, Some(4), Some(5)]);
}

#[test]
fn a_tpsheet_counts_up_from_the_trimmed_box() {
    let rules = "format = 'tpsheet'\nlayout = 'polygon'\neffort = 'fast'\ntrim-margin = 0\nby = 'list'\natlases.ui = ['**/*.png']\n\
                 rules = [{ match = '**/l.png', pivot = [0.25, 1] }, { match = '**/panel.png', nine-slice = [1, 2, 3, 4] }]";
    let corner = shaped(48, 44, 0, |x, y| (4..44).contains(&x) && (2..38).contains(&y) && (x < 10 || y >= 32));
    let project = Project::with(&[&format!("atlas\n{rules}"), "version"]).game().resource(
        "a;b:%",
        "image",
        "l.png",
        png(&corner),
    );
    let run = project.resource("panel", "image", "panel.png", png(&picture(12, 12, 1, 1))).publish();
    assert_eq!(run.listed(), ["ui:tpsheet"]);
    assert!(run.is_hashed("resource/ui.png"));
    assert_snapshot!(run.text("resource/ui.tpsheet").replace(run.name("resource/ui.png"), "PAGE"), @r#"
    :format=40300
    :texture=PAGE
    :size=42x38
    :pivotpoints=enabled
    :borders=enabled

    a%3Bb%3A%25;1;1;40;36; 0.2;-0.166667; 0;0;0;0; 6;0;36;0;0;6;36;6;6;40;6;40;0; 4;2;3;0;3;1;0;4;5;3;5;1;3
    panel;9;24;12;12; 0.5;0.5; 1;3;2;4
    "#);
}

#[test]
fn what_cannot_carry_a_mesh_is_refused_with_what_can() {
    let project = folder(&named([wedge(9, 0)])).png("art/a/b.png", &wedge(9, 1)).png("art/a-b.png", &wedge(9, 2));
    let refusals = [
        "pct --layout polygon",
        "json --layout dice --format egret",
        "tpsheet --layout dice",
        "tpsheet --layout polygon --mirror",
        "tpsheet --rotate",
        "json --layout polygon --packer shelf",
        "json --layout polygon --max-vertices 3",
        "json --layout polygon --cell-size 8",
        "json --layout polygon --trim group",
        "json --layout polygon --sweep",
        "json --layout dice --cell-size 0",
        "json --layout dice --rotate",
        "json --layout dice --trim none",
    ];
    let said = refusals
        .map(|flags| project.run(&Vec::from_iter(format!("pack art --out a.{flags}").split(' '))).exits(2).problems());
    assert_snapshot!(said.join("\n"), @r"
    error: this `format` cannot carry the meshes of the layout `polygon`
      help: choose the format `json`, `phaser`, `pixi`, `tpsheet` or `cocos`
    error: this `format` cannot carry the meshes of the layout `dice`
      help: choose the format `json`, `phaser` or `pixi`
    error: this `format` cannot carry the meshes of the layout `dice`
      help: choose the format `json`, `phaser` or `pixi`
    error: this `format` cannot `mirror` a polygon
      help: drop that, or choose the format `json`, `phaser` or `pixi`
    error: Unity cannot draw the rotated frames of the format `tpsheet`
      help: drop `rotate`, or choose the format `json`, `pixi`, `libgdx`, `starling` or `cocos`
    error: the packer `shelf` does not nest polygons
      help: drop the `packer` or the `layout`
    error: `max-vertices` is out of range
      help: choose from 4 to 256
    error: `cell-size` is for the layout `dice`
      help: drop it, or choose that `layout`
    error: meshes cannot share a box, as the `trim` called `group` has it
      help: drop the `trim` or the `layout`
    error: `--sweep` tries rectangles alone
      help: drop it, or `--layout`
    error: `cell-size` is out of range
      help: choose from 2 to 16384
    error: the layout `dice` does not `rotate`
      help: drop one of the two
    error: a frame that is not trimmed stays a rectangle
      help: drop the `trim` or the `layout`
    ");
    project.run(&["pack", "art", "--out", "a.tpsheet"]).exits(1).says("Unity reads `/` as `-`");
    game("layout = 'dice'").run(&["publish"]).exits(2).says("choose the format `json`, `phaser` or `pixi`");

    let pack = r#"{"s": {"files": [{"type": "image", "key": "ui.a", "url": "art/s0.png"}]}}"#;
    let project =
        project.chain(&["atlas\nformat = 'phaser'\nlayout = 'polygon'\nkeyed = 'merge'"]).file("pack.json", pack);
    project.run(&["publish"]).exits(1).says("are drawn as sprites, which cannot show meshes");
}
