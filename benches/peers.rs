//! Times the whole process on real game art: `pack` beside tex-packer-cli, and a cold `publish`. It fails when a
//! target is missed. `docs/performance.md` has the method and the figures.

mod art;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;
use std::{env, fs};

use wait4::Wait4;

use self::art::{Result, copy, corpus, files_in, prepare};

const RUNS: usize = 11;
const SETS: [&str; 4] = ["ground", "ships", "creatures", "units"];
const PEER_FLAGS: [&str; 6] = ["--max-width", "2048", "--max-height", "2048", "--trim", "-q"];
const PUBLISH_SECONDS: f64 = 2.0;
const PUBLISH_MEGABYTES: f64 = 400.0;

fn main() -> Result<ExitCode> {
    if !env::args().any(|argument| argument == "--bench") {
        println!("this is a benchmark: run it with `cargo bench`");
        return Ok(ExitCode::SUCCESS);
    }
    let (corpus, peer, scratch) = (corpus()?, peer()?, tempfile::tempdir()?);
    let (out, cache) = (scratch.path().join("out"), scratch.path().join("cache"));
    let aigrette = |action: &str, input: &Path, out: &Path| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_aigrette"));
        command.arg(action).arg(input).arg("--out").arg(out);
        command
    };
    let mut met = true;

    println!("| set | tex-packer-cli | `fast` | ratio | `balanced` | ratio |\n|---|---|---|---|---|---|");
    for set in SETS {
        let images = corpus.join(set);
        let mut commands = vec![Command::new(&peer)];
        commands[0].arg("pack").arg(&images).arg("-o").arg(&out).args(PEER_FLAGS);
        for effort in ["fast", "balanced"] {
            commands.push_mut(aigrette("pack", &images, &out.join("atlas.pct"))).args(["--effort", effort]);
        }
        let costs = measure(&mut commands, &out, &cache)?;
        let ours = costs[1..].iter().map(|cost| format!("{cost} | {:.2} |", cost.seconds / costs[0].seconds));
        println!("| {set} | {} | {}", costs[0], ours.collect::<Vec<_>>().join(" "));
        met &= costs[1].seconds <= costs[0].seconds;
    }

    println!("\n| cold `publish` of `game` | time and output | peak memory |\n|---|---|---|");
    let game = scratch.path().join("game");
    copy(&corpus.join("game"), &game)?;
    for format in ["pct", "egret"] {
        let chain = [&format!("use = 'atlas', format = '{format}'"), "use = 'groups'", "use = 'version'"].join("}, {");
        fs::write(game.join("aigrette.toml"), format!("publish.commands = [{{{chain}}}]"))?;
        let mut publish = aigrette("publish", &game, &out);
        publish.arg("--cache").arg(&cache);
        let cost = measure(&mut [publish], &out, &cache)?.remove(0);
        println!("| `{format}` | {cost} | {:.0} MB |", cost.peak_megabytes);
        met &= cost.seconds < PUBLISH_SECONDS && cost.peak_megabytes < PUBLISH_MEGABYTES;
    }

    println!("\n{}", if met { "Every target is met." } else { "A target is missed." });
    Ok(if met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

struct Cost {
    /// The median.
    seconds: f64,
    /// The greatest of any run.
    peak_megabytes: f64,
    output_megabytes: f64,
}

impl std::fmt::Display for Cost {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:.2} s, {:.1} MB", self.seconds, self.output_megabytes)
    }
}

/// Runs the commands in turns, so that a busy moment hits all alike. Each run starts with no output and no cache.
fn measure(commands: &mut [Command], out: &Path, cache: &Path) -> Result<Vec<Cost>> {
    let mut runs: Vec<Vec<Cost>> = commands.iter().map(|_| Vec::new()).collect();
    for turn in 0..=RUNS {
        for (command, runs) in commands.iter_mut().zip(&mut runs) {
            let start = Instant::now();
            let usage = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?.wait4()?;
            let seconds = start.elapsed().as_secs_f64();
            if !usage.status.success() {
                return Err(format!("{command:?} failed").into());
            }
            let bytes = files_in(out).map(|file| Ok(fs::metadata(file)?.len())).sum::<Result<u64>>()?;
            [out, cache].into_iter().filter(|folder| folder.exists()).try_for_each(fs::remove_dir_all)?;
            // The first turn only warms the file cache.
            if turn > 0 {
                runs.push(Cost {
                    seconds,
                    peak_megabytes: usage.rusage.maxrss as f64 / 1e6,
                    output_megabytes: bytes as f64 / 1e6,
                });
            }
        }
    }
    let summary = |mut runs: Vec<Cost>| {
        runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        Cost { peak_megabytes: runs.iter().map(|run| run.peak_megabytes).fold(0.0, f64::max), ..runs[RUNS / 2] }
    };
    Ok(runs.into_iter().map(summary).collect())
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
