//! The layouts `polygon` and `dice` beside rectangles, and `unpack` of what they wrote.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::Targets;
use crate::art::{Result, files_in, prepare};
use crate::packing::{floor, grouped};
use crate::process::{aigrette, measure};

const TURNS: usize = 5;

/// The most page area for a floor, the most vertices of a frame on average, and the most seconds.
struct Limits {
    area: fn(u64) -> u64,
    vertices: f64,
    seconds: f64,
}

const IRREGULAR: Limits = Limits { area: |floor| floor * 4 / 5, vertices: 40.0, seconds: f64::INFINITY };

const ROWS: [(&str, &str, Limits); 10] = [
    ("ships", "polygon", Limits { area: |_| 4_830_000, vertices: 40.0, seconds: 5.0 }),
    ("creatures", "polygon", Limits { area: |_| 5_850_000, vertices: 40.0, seconds: 10.0 }),
    ("portraits", "dice", Limits { area: |_| 1_020_000, vertices: 4.0 * 683.0 / 13.0, seconds: 1.0 }),
    ("outfits", "polygon", IRREGULAR),
    ("ground", "polygon", IRREGULAR),
    ("hotspots", "polygon", IRREGULAR),
    ("halos", "polygon", IRREGULAR),
    ("decals", "polygon", IRREGULAR),
    ("forest", "polygon", IRREGULAR),
    ("units", "polygon", IRREGULAR),
];

pub fn run(corpus: &Path, folder: &Path, scratch: &Path, targets: &mut Targets) -> Result<()> {
    println!(
        "\n| set | layout | area, px | below the floor | vertices a frame | time | times `rect` | memory | `unpack` |"
    );
    println!("|---|---|---|---|---|---|---|---|---|");
    for (set, layout, limits) in ROWS {
        let (images, kept) = (corpus.join(set), folder.join(set));
        let pack = |layout: &str, out: &Path| {
            let mut command = aigrette("pack", &images, &out.join("atlas.json"));
            command.args(["--layout", layout]);
            command
        };
        let floor = floor(&images)?;
        let [ours, boxes] = measure(&mut [pack(layout, scratch), pack("rect", scratch)], TURNS, scratch)?[..] else {
            unreachable!()
        };
        prepare(pack(layout, &kept).stderr(std::process::Stdio::null()))?;
        let (vertices, back) =
            (mean_vertices(&kept)?, measure(&mut [aigrette("unpack", &kept, scratch)], 11, scratch)?[0]);
        let (area, below, rate) = (
            grouped(ours.area),
            100.0 - 100.0 * ours.area as f64 / floor as f64,
            back.area as f64 / 1e6 / back.seconds,
        );
        let (ratio, memory) = (ours.seconds / boxes.seconds, ours.peak_megabytes);
        println!(
            "| `{set}` | `{layout}` | {area} | {below:.1}% | {vertices:.1} | {ours} | {ratio:.0} | {memory:.0} MB | {rate:.0} MP/s |"
        );
        targets.hold(ours.area <= (limits.area)(floor), format!("`{layout}` area on {set}"));
        targets.hold(vertices <= limits.vertices, format!("`{layout}` vertices on {set}"));
        targets.hold(ours.seconds <= limits.seconds, format!("`{layout}` time on {set}"));
        targets.hold(rate >= 50.0, format!("`unpack` of {set}, 50 megapixels a second"));
    }
    Ok(())
}

fn mean_vertices(folder: &Path) -> Result<f64> {
    let mut counts = Vec::new();
    for file in files_in(folder).filter(|file| file.extension().is_some_and(|extension| extension == "json")) {
        let hash: Value = serde_json::from_slice(&fs::read(file)?)?;
        let frames = hash["frames"].as_object().ok_or("no frames")?.values();
        counts.extend(frames.map(|frame| frame["vertices"].as_array().map_or(4, Vec::len)));
    }
    Ok(counts.iter().sum::<usize>() as f64 / counts.len() as f64)
}
