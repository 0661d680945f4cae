//! PCT: what we write is what Phaser's decoder, our runtime's and our reader all find in it.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use aigrette::formats::{Atlas, Frame, Page, pct};
use aigrette::texture::{Effort, Item, LayoutOptions, Packer, Rect, Shape, Size, lay_out};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Map, Value, json};

/// Each frame by name: page, x, y, width, height, source width and height, and the trim's offset.
fn frames(atlas: &Atlas) -> Value {
    let mut frames = Map::new();
    for (page, frame) in
        atlas.pages.iter().enumerate().flat_map(|(index, page)| page.frames.iter().map(move |f| (index, f)))
    {
        let Shape { source, kept, .. } = frame.shape;
        let fields = json!([page, frame.x, frame.y, kept.w, kept.h, source.w, source.h, kept.x, kept.y]);
        assert!(frames.insert(frame.name.clone(), fields).is_none());
    }
    frames.into()
}

/// Names made of the pieces that the format gives a meaning to, alone and in numbered runs.
fn names() -> impl Strategy<Value = Vec<String>> {
    let piece = prop::sample::select(
        &[
            "a",
            "walk_",
            "hero/",
            "/",
            "0",
            "7/",
            "09",
            "1234567890",
            "-",
            ",",
            "#",
            "|",
            "=",
            "~",
            "~1",
            "~6",
            ".",
            ".png",
            ".jpg",
            "P:",
            "F:",
            "B:",
            "A:",
            "PCT:",
            " ",
            "\r",
            "鹭",
            "constructor",
            "__proto__",
        ][..],
    );
    let stem = prop::collection::vec(piece, 0..4).prop_map(|pieces| pieces.concat());
    let start = prop::sample::select(&[0, 1, 8, 98, 999_999_998][..]);
    let extension = prop::sample::select(&["", "", ".png", ".png", ".webp", ".tga"][..]);
    (stem, start, 0..7u64, 0..4usize, extension).prop_map(
        |(stem, start, count, width, extension): (_, u64, _, _, _)| match count {
            0..3 => vec![format!("{stem}{extension}")],
            _ => (start..start + count).map(|number| format!("{stem}{number:0width$}{extension}")).collect(),
        },
    )
}

/// Atlases as the packer lays them out, with few enough sizes and pixels that blocks and aliases are common.
fn atlases(count: usize) -> Vec<Atlas> {
    let shape = (prop_oneof![1..3u32, 1..30u32], prop_oneof![1..3u32, 1..30u32], 0..2u32, 0..2u32)
        .prop_map(|(w, h, x, spare)| Shape::new(Size { w: w + x, h: h + spare }, Rect { x, y: 0, w, h }));
    let strategy = (prop::collection::vec((names(), shape, 1..9usize), 1..20), 0..3u32, 34..90u32);
    let mut runner = TestRunner::new(Config { rng_seed: RngSeed::Fixed(3), ..Config::default() });
    let one = |_| {
        let (runs, padding, side) = strategy.new_tree(&mut runner).unwrap().current();
        let (mut names, mut sprites) = (Vec::new(), Vec::new());
        for (run, shape, distinct) in runs {
            for name in run {
                if pct::check_name(&name).is_ok() && !names.contains(&name) {
                    sprites.push(Item::new(shape, names.len() % distinct));
                    names.push(name);
                }
            }
        }
        let mut options = LayoutOptions::new(Size { w: side, h: side }, padding, Effort::Fast);
        options.packer = if side % 8 == 0 { Packer::Best } else { Packer::Shelf };
        let layout = lay_out(&sprites, &options).unwrap();
        let mut atlas = Atlas::default();
        atlas.pages = layout.pages.iter().map(|&size| Page::new("page.png", size, padding)).collect();
        for ((name, Item { shape, .. }), slot) in names.into_iter().zip(sprites).zip(layout.slots) {
            atlas.pages[slot.page].frames.push(Frame::new(name, slot.rect.x, slot.rect.y, shape));
        }
        atlas
    };
    (0..count).map(one).collect()
}

/// Runs `decode.mjs`, which has the JavaScript decoders and the specification.
fn node(input: &Value) -> Value {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/pct/decode.mjs");
    let child = Command::new("node").arg(script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut child = child.expect("this test needs Node.js on the PATH");
    child.stdin.take().unwrap().write_all(input.to_string().as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "decode.mjs failed; has `npm ci` been run?");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn random_atlases_survive_our_reader() {
    for atlas in atlases(1500) {
        let text = pct::write(&atlas).unwrap();
        assert_eq!(frames(&pct::read(&text).unwrap()), frames(&atlas), "{text}");
    }
}

#[test]
#[ignore = "needs Node.js and Phaser; tools/test runs it"]
fn random_atlases_survive_phasers_decoder_and_our_runtimes() {
    let atlases = atlases(1500);
    let texts: Vec<String> = atlases.iter().map(|atlas| pct::write(atlas).unwrap()).collect();
    for record in ["\nF:\n", "\n#1\n", "\nB:", "\nA:", "#08-", "~1\n", "|2|"] {
        assert!(texts.iter().any(|text| text.contains(record)), "no atlas has {record:?}");
    }
    let decoded = node(&json!(texts));
    for (index, atlas) in atlases.iter().enumerate() {
        assert_eq!(decoded[index]["phaser"], frames(atlas), "{}", texts[index]);
        assert_eq!(decoded[index]["runtime"], frames(atlas), "{}", texts[index]);
    }
}

#[test]
#[ignore = "needs Node.js and Phaser, whose package has the specification; tools/test runs it"]
fn the_specifications_examples_decode_as_it_says() {
    let examples = node(&json!("specification"));
    let [block, everything, minimal] = [0, 1, 2].map(|index| {
        let ours = frames(&pct::read(examples[index]["text"].as_str().unwrap()).unwrap());
        assert!(ours == examples[index]["phaser"] && ours == examples[index]["runtime"]);
        ours
    });
    let row = (0..8).map(|i| (format!("frame{}", i + 1), json!([0, 4 + 68 * i, 4, 64, 64, 64, 64, 0, 0])));
    assert_eq!(block, Value::Object(row.collect()));
    assert_eq!(minimal, json!({"logo": [0, 1, 1, 200, 180, 200, 180, 0, 0]}));

    assert_eq!(everything.as_object().unwrap().len(), 24 + 18 + 2 + 30);
    assert_eq!(everything["warrior/idle_24.png"], json!([0, 4 + 5 * 124, 4 + 3 * 112, 120, 108, 134, 120, 4, 6]));
    assert_eq!(everything["sword.png"], json!([0, 726, 2, 86, 42, 86, 42, 0, 0]));
    assert_eq!(everything["shield.png"], json!([0, 726, 48, 72, 68, 80, 80, 4, 6]));
    assert_eq!(everything["effects/spark_11.png"], json!([1, 4, 56, 48, 48, 48, 48, 0, 0]));
    assert_eq!(everything["warrior/idle_18.png"], everything["warrior/idle_01.png"]);
    assert_eq!(everything["knight/idle_09.png"], json!([0, 4, 224, 120, 108, 134, 120, 4, 6]));
}

#[test]
fn only_names_with_no_safe_form_are_refused() {
    for name in ["", "a~1", "d/a~5", "a\nb", "a|b,c", "a|#", "a|\r", "__proto__", "__BASE", "hasOwnProperty"] {
        let error = pct::check_name(name).unwrap_err();
        assert!(error.cause().contains(&format!("{name:?}")), "{error}");
    }
    for name in ["12/a", "a,b#c", "a|b", "a=b", "P:a", "#a", "a~1.png", "a~6", "a|b/c,d", "d/__proto__", "a\r"] {
        assert_eq!(pct::check_name(name), Ok(()));
    }
}

#[test]
fn nonsense_is_an_error_with_its_line() {
    let records = [
        "a|0|1,2,3",
        "a|2|1,2,3,4",
        "3/a|0|1,2,3,4",
        "A:a=b",
        "B:0,0,0,1,1\na",
        "B:0,0,1,1,1",
        "B:0,0,1,1,1\na#1-99999999999",
        "B:0,0,1,1,16000000\na#1-999",
    ];
    for record in records {
        let error = pct::read(&format!("PCT:1.0\nP:a.png,RGBA8888,9,9,1\n{record}")).unwrap_err().file("a.pct");
        assert!(error.to_string().starts_with("a.pct:3:1: the PCT atlas is broken"), "{error}");
    }
    assert!(["", "\u{FEFF}PCT:1.0", "PCT:2.0", "PCT:1.0\na|0|1,2,3,4"].iter().all(|text| pct::read(text).is_err()));
    assert_eq!(pct::read("PCT:1.7\r\nP:a.png,RGBA8888,9,9,1,new\r\nX:later\r\n").unwrap().pages.len(), 1);
}
