//! Times the cache and watch mode on the `game` set, and fails when a target is missed. An argument runs only the
//! parts whose names contain it. `docs/performance.md` has the method and the figures.

#[path = "../art/mod.rs"]
mod art;
mod game;
mod growth;
mod watching;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};
use std::{env, fs};

use self::art::{Result, copy, corpus, files_in};
use self::game::{Game, repainted, resized};
use self::watching::Watching;

const RUNS: usize = 21;

/// Takes the `game` set and a folder to work in, and gives whether its targets are met.
type Part = fn(&Path, &Path) -> Result<bool>;

fn main() -> Result<ExitCode> {
    if !env::args().any(|argument| argument == "--bench") {
        println!("this is a benchmark: run it with `cargo bench`");
        return Ok(ExitCode::SUCCESS);
    }
    let filter = env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let parts: [(&str, Part); 6] = [
        ("publish", publish),
        ("watch", watch),
        ("memory", memory),
        ("scale", scale),
        ("growth", growth::growth),
        ("targets", targets),
    ];
    let (source, mut met) = (corpus()?.join("game"), true);
    println!("| work | measured | target |\n|---|---|---|");
    for (_, part) in parts.into_iter().filter(|(name, _)| name.contains(&filter)) {
        met &= part(&source, tempfile::tempdir()?.path())?;
    }
    println!("\n{}", if met { "Every target is met." } else { "A target is missed." });
    Ok(if met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn row(work: &str, measured: String, target: &str, met: bool) -> bool {
    println!("| {work} | {measured} | {target}{} |", if met { "" } else { ": MISSED" });
    met
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The milliseconds that `find` takes to look at each file of the set. No run that notices every change can do less work.
fn floor(source: &Path) -> Result<f64> {
    let start = Instant::now();
    let status = Command::new("find").arg(source).args(["-type", "f", "-size", "+0"]).stdout(Stdio::null()).status()?;
    status.success().then(|| start.elapsed().as_secs_f64() * 1e3).ok_or_else(|| "find failed".into())
}

fn over_floor(time: f64, floor: f64) -> String {
    format!("{time:.1} ms, {:.2} times `find` ({floor:.1} ms)", time / floor)
}

/// Every file with its time of modification.
fn times(folder: &Path) -> Result<Vec<(SystemTime, PathBuf)>> {
    files_in(folder).map(|file| Ok((file.metadata()?.modified()?, file))).collect()
}

fn publish(source: &Path, scratch: &Path) -> Result<bool> {
    let game = Game::new(source, scratch.join("game"), "balanced")?;
    let [mut cold, mut idle, mut floors, mut restored] = [const { Vec::new() }; 4];
    let mut wrote = false;
    for turn in 0..RUNS {
        game.remove(&["dist", ".aigrette"])?;
        sleep(Duration::from_millis(50));
        cold.push(game.publish(&[])?.0);
        let before = times(&game.0)?;
        idle.push(game.publish(&[])?.0);
        floors.push(floor(source)?);
        wrote |= times(&game.0)? != before;

        let checkout = Game::new(source, scratch.join(format!("checkout-{turn}")), "balanced")?;
        copy(&game.0.join(".aigrette"), &checkout.0.join(".aigrette"))?;
        restored.push(checkout.publish(&[])?.0);
        checkout.remove(&[""])?;
    }
    let [cold, idle, floor, restored] = [cold, idle, floors, restored].map(median);

    let (mut repaint, mut pages, mut twins) = (Vec::new(), Vec::new(), Vec::new());
    let duplicates = game.duplicates()?;
    for sprite in game.sprites(RUNS)?.into_iter().map(|sprite| game.0.join(sprite)) {
        let shares_pixels = duplicates.contains(&sprite);
        fs::write(&sprite, repainted(&sprite, 0)?)?;
        let (milliseconds, line) = game.publish(&["--verbose"])?;
        let redone = |work: &str| {
            let causes = line["diagnostics"].as_array().into_iter().flatten().filter_map(|note| note["cause"].as_str());
            causes.filter(|cause| cause.starts_with(work)).count()
        };
        // A sprite that shared its place with an identical one now needs its own, so the layout changes.
        if redone("redid the layout") > 0 && shares_pixels {
            twins.push(redone("redid page"))
        } else {
            pages.push(redone("redid page"))
        }
        repaint.push(milliseconds);
    }
    let ones = pages.iter().filter(|&&pages| pages == 1).count();
    let written = if wrote { "files written" } else { "no file written" };
    row("`publish`, cold", format!("{cold:.0} ms"), "", true);
    Ok([
        row(
            "`publish`, nothing changed",
            format!("{}, {written}", over_floor(idle, floor)),
            "3 times, no file written",
            idle <= 3.0 * floor && !wrote,
        ),
        row(
            "`publish`, one sprite repainted",
            format!(
                "{:.0} ms; one page for {ones} of {RUNS} sprites, and {twins:?} for those that were duplicates",
                median(repaint)
            ),
            "one page re-encoded",
            ones == pages.len(),
        ),
        row(
            "`publish`, fresh checkout, restored cache",
            format!("{restored:.0} ms, {:.2} of cold", restored / cold),
            "0.25 of cold",
            restored <= cold / 4.0,
        ),
    ] == [true; 3])
}

fn watch(source: &Path, scratch: &Path) -> Result<bool> {
    type Edit = fn(&Path) -> Result<Vec<u8>>;
    let repaint: Edit = |path| repainted(path, 0);
    let cases: [(&str, &str, Edit, f64); 3] = [
        ("`watch`, loose files", "build", repaint, 2.0),
        ("`watch --profile publish`, `fast`, a repaint", "publish", repaint, 4.0),
        ("the same, when the sprite's size changes", "publish", resized, 12.0),
    ];
    let mut met = true;
    for (work, profile, edit, target) in cases {
        let game = Game::new(source, scratch.join("game"), "fast")?;
        // As on any day but the first, the cache is full and no pixels are in memory.
        game.publish(&[])?;
        let save = |watching: &mut Watching, sprite: &str| {
            let last = game.0.join("dist").join(profile).join(if profile == "build" { sprite } else { "index.html" });
            watching.save(&game.0.join(sprite), &edit(&game.0.join(sprite))?, &last)
        };
        let [mut firsts, mut laters, mut floors] = [const { Vec::new() }; 3];
        for sprite in game.sprites(RUNS)? {
            firsts.push(save(&mut Watching::start(&game, profile)?, &sprite)?);
        }
        let mut watching = Watching::start(&game, profile)?;
        for sprite in game.sprites(RUNS)? {
            laters.push(save(&mut watching, &sprite)?);
            floors.push(floor(source)?);
        }
        let slowest = laters.iter().copied().fold(0.0, f64::max);
        let [first, later, floor] = [firsts, laters, floors].map(median);
        let measured = format!("{}; the slowest {slowest:.0} ms", over_floor(later, floor));
        met &= row(work, measured, &format!("{target} times"), later <= target * floor);
        let measured = format!("{first:.1} ms, {:.2} times a later one", first / later);
        met &= row("the first such save after `watch` starts", measured, "2 times", first <= 2.0 * later);
        drop(watching);
        game.remove(&[""])?;
    }
    Ok(met)
}

fn memory(source: &Path, scratch: &Path) -> Result<bool> {
    let game = Game::new(source, scratch.join("game"), "fast")?;
    let (mut watching, mut sizes) = (Watching::start(&game, "publish")?, Vec::new());
    for sprite in game.sprites(RUNS)?.iter().cycle().take(1000).map(|sprite| game.0.join(sprite)) {
        fs::write(&sprite, repainted(&sprite, 0)?)?;
        watching.rebuilt()?;
        sizes.push(watching.megabytes()?);
    }
    let [early, late] = [&sizes[..100], &sizes[900..]].map(|sizes| median(sizes.to_vec()));
    sleep(Duration::from_secs(1));
    let before = watching.busy_milliseconds()?;
    sleep(Duration::from_secs(5));
    let busy = watching.busy_milliseconds()? - before;
    Ok([
        row(
            "`watch`, memory in the first and last 100 of 1,000 repaints",
            format!("{early:.0} MB, {late:.0} MB"),
            "no growth, within 5%",
            late <= early * 1.05,
        ),
        row("`watch`, processor time in 5 idle seconds", format!("{busy:.1} ms"), "none", busy < 0.05),
    ] == [true; 2])
}

fn scale(source: &Path, scratch: &Path) -> Result<bool> {
    let game = |name: &str, copies, own| Game::new(source, scratch.join(name), "balanced")?.multiplied(copies, own);
    let games = [game("once", 1, true)?, game("more", 10, true)?, game("larger", 10, false)?];
    let (mut cold, mut idle) = ([const { Vec::new() }; 3], [const { Vec::new() }; 3]);
    for (index, game) in (0..5).flat_map(|_| games.iter().enumerate()) {
        game.remove(&["dist", ".aigrette"])?;
        cold[index].push(game.publish(&[])?.0);
    }
    for (index, game) in (0..RUNS).flat_map(|_| games.iter().enumerate()) {
        idle[index].push(game.publish(&[])?.0);
    }
    let (cold, idle, mut met) = (cold.map(median), idle.map(median), true);
    for (index, atlases) in [(1, "ten times the atlases"), (2, "the same atlases")] {
        let (cold, idle) = (cold[index] / cold[0], idle[index] / idle[0]);
        let measured = format!("{idle:.1} times the no-op, {cold:.1} times the cold time");
        met &= row(&format!("ten times the files, in {atlases}"), measured, "12 times", cold.max(idle) <= 12.0);
    }
    Ok(met)
}

/// Three languages, each with its own version of one sprite, so that they differ in one atlas.
fn targets(source: &Path, scratch: &Path) -> Result<bool> {
    let game = Game::new(source, scratch.join("game"), "balanced")?;
    let sprite = game.0.join(game.sprites(3)?.remove(1));
    let mut config =
        "publish.commands = [{ use = 'localize', language = '{set:lang}', languages = ['en', 'fr', 'de'] }, \
    { use = 'atlas' }, { use = 'groups' }, { use = 'version' }]\n"
            .to_owned();
    for (language, stroke) in ["en", "fr", "de"].into_iter().zip(0..) {
        config += &format!("targets.{language}.set.lang = '{language}'\n");
        fs::write(sprite.with_extension(format!("{language}.png")), repainted(&sprite, stroke)?)?;
    }
    fs::write(game.0.join("aigrette.toml"), config)?;
    let mut times = [Vec::new(), Vec::new()];
    for (index, flag) in (0..RUNS).flat_map(|_| ["--target=en", "--all-targets"].into_iter().enumerate()) {
        game.remove(&["dist", ".aigrette"])?;
        let start = Instant::now();
        game.command(&["publish", flag]).status()?.success().then_some(()).ok_or("publish failed")?;
        times[index].push(start.elapsed().as_secs_f64() * 1e3);
    }
    let [one, three] = times.map(median);
    let measured = format!("{three:.0} ms, {:.2} times one target", three / one);
    Ok(row("`publish`, cold, three targets that differ in one atlas", measured, "1.5 times", three <= one * 1.5))
}
