//! Times the whole process: `pack` beside tex-packer-cli on real game art, `pack` on ten times the sprites, a cold
//! `publish`, meshes and `unpack`, the player's download, and GPU textures beside astcenc. `-- packing`, `-- meshes`,
//! `-- download` or `-- gpu` runs one part. The last needs `--features gpu`, and without it runs only if it is named.
//!
//! It fails when a target is missed. `docs/performance.md` has the method and the figures.

#[path = "../art/mod.rs"]
mod art;
mod download;
mod gpu;
mod meshes;
mod packing;
mod process;

use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use aigrette::texture::{Effort, Image, Size};

use self::art::{Result, copy, corpus};
use self::process::{aigrette, measure};

const TURNS: usize = 11;

/// The targets that were missed.
#[derive(Default)]
struct Targets(Vec<String>);

impl Targets {
    fn hold(&mut self, is_met: bool, target: String) {
        self.0.extend((!is_met).then_some(target));
    }
}

fn main() -> Result<ExitCode> {
    if !env::args().any(|argument| argument == "--bench") {
        println!("this is a benchmark: run it with `cargo bench`");
        return Ok(ExitCode::SUCCESS);
    }
    let (corpus, folder, mut targets) = (corpus()?, tempfile::tempdir()?, Targets::default());
    let scratch = folder.path().join("scratch");
    let only = env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let runs = |part: &str| only.as_ref().is_none_or(|only| only == part);
    if runs("packing") {
        packing::run(&corpus, &scratch, &mut targets)?;
        scale(folder.path(), &scratch, &mut targets)?;
        publish(&corpus.join("game"), &folder.path().join("game"), &scratch, &mut targets)?;
    }
    if runs("meshes") {
        meshes::run(&corpus, folder.path(), &scratch, &mut targets)?;
    }
    if runs("download") {
        download::run(&corpus, folder.path(), &mut targets)?;
    }
    if runs("gpu") && (cfg!(feature = "gpu") || only.is_some()) {
        gpu::run(&corpus, folder.path(), &scratch, &mut targets)?;
    }

    println!("\n{}", if targets.0.is_empty() { "Every target is met." } else { "These targets are missed:" });
    targets.0.iter().for_each(|target| println!("- {target}"));
    Ok(if targets.0.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Sprites of random sizes from 8 to 64 pixels a side, a hundred to a folder.
fn scale(folder: &Path, scratch: &Path, targets: &mut Targets) -> Result<()> {
    let (mut rng, all) = (fastrand::Rng::with_seed(1), folder.join("sprites"));
    for index in 0..50_000 {
        let (size, [r, g, b, _]) = (Size { w: rng.u32(8..=64), h: rng.u32(8..=64) }, rng.u32(..).to_le_bytes());
        let pixel =
            |at: u32| [r.wrapping_add((at % size.w) as u8), g.wrapping_add((at / size.w) as u8), b ^ rng.u8(..4), 250];
        let image = Image::from_rgba(size, (0..size.w * size.h).flat_map(pixel).collect()).ok_or("no pixels")?;
        let place = all.join(format!("{}/{}", index / 5000, index / 100));
        fs::create_dir_all(&place)?;
        fs::write(
            place.join(format!("{index}.png")),
            image.encode_png(Effort::Fast).map_err(|error| error.to_string())?,
        )?;
    }
    println!("\n| `effort` | 5,000 sprites | 50,000 | ratio | memory |\n|---|---|---|---|---|");
    for effort in ["fast", "balanced"] {
        let mut commands =
            [all.join("0"), all.clone()].map(|images| aigrette("pack", &images, &scratch.join("atlas.pct")));
        commands.iter_mut().for_each(|command| _ = command.args(["--effort", effort]));
        let costs = measure(&mut commands, TURNS, scratch)?;
        let ratio = costs[1].seconds / costs[0].seconds;
        println!("| `{effort}` | {} | {} | {ratio:.1} | {:.0} MB |", costs[0], costs[1], costs[1].peak_megabytes);
        targets.hold(ratio <= 12.0, format!("`{effort}` on ten times the sprites"));
    }
    Ok(())
}

fn publish(source: &Path, game: &Path, scratch: &Path, targets: &mut Targets) -> Result<()> {
    println!("\n| cold `publish` of `game` | time | memory |\n|---|---|---|");
    copy(source, game)?;
    for format in ["pct", "egret"] {
        let chain = [&format!("use = 'atlas', format = '{format}'"), "use = 'groups'", "use = 'version'"].join("}, {");
        fs::write(game.join("aigrette.toml"), format!("publish.commands = [{{{chain}}}]"))?;
        let mut publish = aigrette("publish", game, &scratch.join("out"));
        publish.arg("--cache").arg(scratch.join("cache"));
        let cost = measure(&mut [publish], TURNS, scratch)?[0];
        println!("| `{format}` | {cost} | {:.0} MB |", cost.peak_megabytes);
        targets.hold(cost.seconds < 2.0 && cost.peak_megabytes < 400.0, format!("a cold `publish` as `{format}`"));
    }
    Ok(())
}
