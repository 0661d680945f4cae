//! `pack` at each effort beside tex-packer-cli: time, area and bytes.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use aigrette::texture::{Image, Size, Sprite};

use crate::art::{Result, files_in, prepare};
use crate::process::{Cost, aigrette, measure};
use crate::{TURNS, Targets};

const PEER_FLAGS: [&str; 6] = ["--max-width", "2048", "--max-height", "2048", "--trim", "-q"];
const EFFORTS: [&str; 3] = ["fast", "balanced", "max"];
const HEADER: &str = "| set | packer | time | ratio | area, px | over the floor | page bytes | ratio | memory |
|---|---|---|---|---|---|---|---|---|";

/// The best that any other packer was measured at: `docs/performance.md` names them.
struct Record {
    area: u64,
    exact_bytes: u64,
    /// AssetPack changes pixels.
    assetpack_bytes: u64,
}

const SETS: [(&str, Record); 4] = [
    ("ground", Record { area: 6_071_403, exact_bytes: 7_820_688, assetpack_bytes: 5_783_820 }),
    ("ships", Record { area: 7_281_350, exact_bytes: 7_708_932, assetpack_bytes: 9_001_707 }),
    ("creatures", Record { area: 7_573_504, exact_bytes: 6_529_796, assetpack_bytes: 9_316_482 }),
    ("units", Record { area: 14_123_008, exact_bytes: 12_245_226, assetpack_bytes: 6_730_842 }),
];

/// Other kinds of art, held to the same means.
const OTHERS: [[&str; 4]; 2] =
    [["halos", "effects", "forest", "worldmap"], ["objects", "decals", "hotspots", "outfits"]];

/// One set.
struct Row {
    floor: u64,
    peer: Cost,
    /// In the order of `EFFORTS`.
    ours: Vec<Cost>,
}

pub fn run(corpus: &Path, scratch: &Path, targets: &mut Targets) -> Result<()> {
    let rows = table(&SETS.map(|(set, _)| set), corpus, scratch, targets)?;
    for ((set, record), Row { ours, .. }) in SETS.iter().zip(&rows) {
        let (balanced, max) = (ours[1], ours[2]);
        targets.hold(balanced.area < record.area, format!("`balanced` area on {set}, below every peer"));
        targets.hold(balanced.bytes < record.exact_bytes, format!("`balanced` bytes on {set}, below every exact peer"));
        targets.hold(
            balanced.bytes * 100 <= record.assetpack_bytes * 105,
            format!("`balanced` bytes on {set}, near AssetPack"),
        );
        let least = record.exact_bytes.min(record.assetpack_bytes);
        targets.hold(max.bytes * 100 <= least * 97, format!("`max` bytes on {set}, 3% below every peer"));
        targets.hold(ours.iter().all(|cost| cost.peak_megabytes < 300.0), format!("memory on {set}, under 300 MB"));
    }
    OTHERS.iter().try_for_each(|sets| table(sets, corpus, scratch, targets).map(drop))?;

    // On so little art the start of the program counts.
    let (few, mut frames) = (tempfile::tempdir()?, Vec::from_iter(files_in(&corpus.join("units"))));
    frames.sort_by_cached_key(|frame| (frame.metadata().map_or(0, |found| found.len()), frame.clone()));
    for (number, frame) in frames.iter().take(200).enumerate() {
        fs::copy(frame, few.path().join(format!("frame_{number}.png")))?;
    }
    println!("\n{HEADER}");
    row("200 small frames", few.path(), scratch, targets).map(drop)
}

/// Prints the table of these sets, and holds it to the targets that go for any art.
fn table(sets: &[&str], corpus: &Path, scratch: &Path, targets: &mut Targets) -> Result<Vec<Row>> {
    println!("\n{HEADER}");
    let rows = sets.iter().map(|set| row(set, &corpus.join(set), scratch, targets)).collect::<Result<Vec<_>>>()?;
    for (index, (most_time, most_area)) in [(0.6, 1.06), (1.5, 1.02), (f64::INFINITY, 1.015)].into_iter().enumerate() {
        let mean = |ratio: fn(&Row, Cost) -> f64| {
            rows.iter().map(|row| ratio(row, row.ours[index])).product::<f64>().powf(1.0 / rows.len() as f64)
        };
        let time = mean(|row, ours| ours.seconds / row.peer.seconds);
        let area = mean(|row, ours| ours.area as f64 / row.floor as f64);
        let bytes = mean(|row, ours| ours.bytes as f64 / row.peer.bytes as f64);
        let (effort, sets) = (EFFORTS[index], sets.join(", "));
        println!(
            "| **mean** | `{effort}` | | **{time:.2}** | | **{:.2}%** | | **{bytes:.2}** | |",
            (area - 1.0) * 100.0
        );
        let is_quick = time <= most_time && rows.iter().all(|row| row.ours[index].seconds < 30.0);
        targets.hold(is_quick, format!("`{effort}` time on {sets}"));
        targets.hold(area <= most_area, format!("`{effort}` area on {sets}"));
        targets.hold(bytes < 1.0, format!("`{effort}` bytes on {sets}"));
    }
    Ok(rows)
}

fn row(set: &str, images: &Path, scratch: &Path, targets: &mut Targets) -> Result<Row> {
    // This also warms the file cache.
    let floor = floor(images)?;
    let mut commands = vec![Command::new(peer()?)];
    commands[0].arg("pack").arg(images).arg("-o").arg(scratch).args(PEER_FLAGS);
    for effort in EFFORTS {
        commands.push_mut(aigrette("pack", images, &scratch.join("atlas.pct"))).args(["--effort", effort]);
    }
    let (quick, slow) = commands.split_at_mut(3);
    let mut ours = [measure(quick, TURNS, scratch)?, measure(slow, 1, scratch)?].concat();
    let peer = ours.remove(0);
    targets.hold(ours[0].seconds <= peer.seconds, format!("`fast` time on {set}, no more than the peer's"));
    let names = EFFORTS.map(|effort| format!("| | `{effort}`"));
    for (name, cost) in
        [format!("| `{set}` | tex-packer-cli")].iter().chain(&names).zip([&peer].into_iter().chain(&ours))
    {
        let Cost { seconds, peak_megabytes, area, bytes } = *cost;
        let (time, over, size) =
            (seconds / peer.seconds, (area as f64 / floor as f64 - 1.0) * 100.0, bytes as f64 / peer.bytes as f64);
        let (area, bytes) = (grouped(area), grouped(bytes));
        println!("{name} | {cost} | {time:.2} | {area} | {over:.2}% | {bytes} | {size:.2} | {peak_megabytes:.0} MB |");
    }
    Ok(Row { floor, peer, ours })
}

/// The area of the distinct trimmed pictures, each with its border.
pub fn floor(images: &Path) -> Result<u64> {
    let mut pictures = HashSet::new();
    for file in files_in(images) {
        let sprite = Sprite::cut(&Image::decode(&fs::read(file)?).map_err(|error| error.to_string())?);
        pictures.insert((sprite.shape().kept.size(), sprite.digest()));
    }
    Ok(pictures.iter().map(|&(Size { w, h }, _)| u64::from(w + 2) * u64::from(h + 2)).sum())
}

pub fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

fn peer() -> Result<PathBuf> {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("tex-packer-cli-0.3.0");
    let program = root.join("bin/tex-packer");
    if !program.exists() {
        prepare(
            Command::new(env!("CARGO")).args(["install", "tex-packer-cli", "--version", "0.3.0", "--root"]).arg(root),
        )?;
    }
    Ok(program)
}
