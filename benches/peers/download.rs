//! What a player downloads: `auto` beside AssetPack, `audio` beside ffmpeg, and groups and updates beside loose files.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use aigrette::texture::{Effort, Image};
use serde_json::Value;
use wait4::Wait4;

use crate::Targets;
use crate::art::{Result, copy, files_in, prepare};

/// AssetPack's own defaults for a Pixi game, at one scale.
const ASSETPACK: &str = r#"
import { AssetPack } from "@assetpack/core";
import { pixiPipes } from "@assetpack/core/pixi";
const [entry, output] = process.argv.slice(2);
const resolutions = { default: 1 };
const pipes = pixiPipes({ cacheBust: false, resolutions, texturePacker: { resolutionOptions: { resolutions, maximumTextureSize: 2048 } } });
await new AssetPack({ entry, output, cache: false, pipes }).run();
"#;

pub fn run(corpus: &Path, folder: &Path, targets: &mut Targets) -> Result<()> {
    audio(&corpus.join("game"), &folder.join("sounds"), targets)?;
    groups_and_updates(&corpus.join("game"), &folder.join("updates"), targets)?;
    images(corpus, &folder.join("images"), targets)
}

/// The seconds of a process: on the clock, and on all processors.
fn timed(command: &mut Command) -> Result<(f64, f64)> {
    let start = Instant::now();
    let usage = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .map_err(|error| format!("{command:?}: {error}"))?
        .wait4()?;
    let seconds = (start.elapsed().as_secs_f64(), (usage.rusage.utime + usage.rusage.stime).as_secs_f64());
    if usage.status.success() { Ok(seconds) } else { Err(format!("{command:?} failed").into()) }
}

fn bytes_of(folder: &Path, extensions: &[&str]) -> Result<u64> {
    let is_wanted = |file: &PathBuf| file.extension().is_some_and(|own| extensions.iter().any(|wanted| own == *wanted));
    files_in(folder).filter(is_wanted).map(|file| Ok(file.metadata()?.len())).sum()
}

fn publish(game: &Path, commands: &str) -> Result<Command> {
    fs::write(game.join("aigrette.toml"), format!("publish.commands = [{commands}]"))?;
    let mut command = Command::new(env!("CARGO_BIN_EXE_aigrette"));
    command.args(["publish", "--no-cache"]).arg(game);
    Ok(command)
}

fn images(corpus: &Path, folder: &Path, targets: &mut Targets) -> Result<()> {
    let peer = Path::new(env!("CARGO_TARGET_TMPDIR")).join("assetpack-1.7.0");
    if !peer.join("node_modules").exists() {
        fs::create_dir_all(&peer)?;
        prepare(
            Command::new("npm").args(["install", "--no-audit", "--prefix"]).arg(&peer).arg("@assetpack/core@1.7.0"),
        )?;
    }
    fs::write(peer.join("run.mjs"), ASSETPACK)?;
    println!("\n| set | PNG | `auto` | of the PNG | time | AssetPack's WebP | time |\n|---|---|---|---|---|---|---|");
    let mut shares = Vec::new();
    for (set, most) in [
        ("ground", 1.0),
        ("ships", 1.0),
        ("creatures", 1.0),
        ("units", 0.7),
        ("objects", 0.5),
        ("forest", 0.5),
        ("outfits", 0.5),
        ("effects", 0.5),
    ] {
        let pack = |encoding: &str| -> Result<(f64, u64)> {
            let (out, mut command) = (folder.join(encoding), Command::new(env!("CARGO_BIN_EXE_aigrette")));
            command
                .arg("pack")
                .arg(corpus.join(set))
                .args(["--encoding", encoding, "--out"])
                .arg(out.join("atlas.pct"));
            Ok((timed(&mut command)?.0, bytes_of(&out, &["png", "webp", "avif"])?))
        };
        let ((_, png), (seconds, auto)) = (pack("png")?, pack("auto")?);
        copy(&corpus.join(set), &folder.join("source/atlas{tps}"))?;
        let peer_seconds =
            timed(Command::new("node").arg(peer.join("run.mjs")).args(["source", "peer"]).current_dir(folder))?.0;
        let (share, webp) = (auto as f64 / png as f64, bytes_of(&folder.join("peer"), &["webp"])?);
        let [png, auto, webp] = [png, auto, webp].map(aigrette::Bytes);
        println!("| `{set}` | {png} | {auto} | {share:.2} | {seconds:.0} s | {webp} | {peer_seconds:.0} s |");
        targets.hold(share <= most, format!("`auto` bytes on {set}"));
        targets.hold(seconds < 60.0, format!("`auto` time on {set}"));
        shares.push(share);
        fs::remove_dir_all(folder)?;
    }
    let mean = shares[..3].iter().product::<f64>().cbrt();
    println!("| mean of the first three | | | {mean:.2} | | | |");
    targets.hold(mean <= 0.42, "`auto` bytes on ground, ships and creatures".to_owned());
    Ok(())
}

/// ffmpeg gets all sounds in one call, so that it starts only once too.
fn audio(source: &Path, game: &Path, targets: &mut Targets) -> Result<()> {
    copy(&source.join("resource/sound"), &game.join("assets"))?;
    let (sounds, peer) = (Vec::from_iter(files_in(&game.join("assets"))), game.with_file_name("ffmpeg"));
    fs::create_dir_all(&peer)?;
    let mut ffmpeg = Command::new("ffmpeg");
    sounds.iter().for_each(|sound| _ = ffmpeg.arg("-y").arg("-i").arg(sound));
    for index in 0..sounds.len() {
        ffmpeg
            .args(["-map", &index.to_string(), "-c:a", "libopus", "-b:a", "64k"])
            .arg(peer.join(format!("{index}.opus")));
    }
    let mut commands = [publish(game, "{ use = 'scan' }, { use = 'audio', bitrate = 64 }")?, ffmpeg];
    let mut seconds = [Vec::new(), Vec::new()];
    for index in (0..5).flat_map(|_| 0..2) {
        seconds[index].push(timed(&mut commands[index])?.1);
    }
    let [ours, theirs] = seconds.map(|mut all| *all.select_nth_unstable_by(2, f64::total_cmp).1);
    let (made, wav) = (bytes_of(&game.join("dist"), &["opus"])?, bytes_of(&game.join("assets"), &["wav"])?);
    println!("\n| {wav} bytes of WAV, at 64 kbit/s | bytes | processor time |\n|---|---|---|");
    println!("| `audio` | {made} | {ours:.2} s |\n| ffmpeg | {} | {theirs:.2} s |", bytes_of(&peer, &["opus"])?);
    targets.hold(made <= 700_000, "`audio` bytes".to_owned());
    targets.hold(ours <= theirs, "`audio` time".to_owned());
    Ok(())
}

fn groups_and_updates(source: &Path, game: &Path, targets: &mut Targets) -> Result<()> {
    copy(source, game)?;
    let (out, report) = (game.join("dist/publish"), game.with_file_name("report.html"));
    let release = |commands: &str| -> Result<(u64, BTreeMap<PathBuf, Vec<u8>>)> {
        timed(publish(game, commands)?.arg("--report").arg(&report))?;
        let page = fs::read_to_string(&report)?;
        let data =
            page.split("id=\"data\">").nth(1).and_then(|rest| rest.split("</script>").next()).ok_or("no data")?;
        let data: Value = serde_json::from_str(data)?;
        let preload =
            data["release"]["groups"].as_array().into_iter().flatten().find(|group| group["name"] == "preload");
        let files = files_in(&out).filter(|file| !file.ends_with(".aigrette-output.json"));
        let files = files.map(|file| Ok((file.clone(), fs::read(file)?))).collect::<Result<_>>()?;
        Ok((preload.and_then(|group| group["cost"]["download"].as_u64()).ok_or("no group")?, files))
    };
    let chain = "{ use = 'atlas', previous = 'dist/publish' }, { use = 'groups' }, { use = 'version' }";
    let (loose, (merged, mut live)) = (release("")?.0, release(chain)?);
    println!("\n| `game` | bytes | as loose files |\n|---|---|---|\n| the group `preload` | {merged} | {loose} |");
    targets.hold(merged <= 2 * loose + 50_000, "the download of `preload`".to_owned());

    let manifest = game.join("resource/default.res.json");
    let mut listed: Value = serde_json::from_slice(&fs::read(&manifest)?)?;
    let url = listed["resources"][600]["url"].as_str().ok_or("no sprite")?.to_owned();
    for (stroke, edit, url) in [(1, "repainted", url.clone()), (2, "added", format!("{url}.new.png"))] {
        let image = Image::decode(&fs::read(game.join("resource").join(url.trim_end_matches(".new.png")))?)
            .map_err(|error| error.to_string())?;
        let repainted = image.rgba().as_chunks().0.iter().flat_map(|&[r, g, b, a]| [r ^ stroke, g, b, a]).collect();
        let sprite = Image::from_rgba(image.size(), repainted)
            .ok_or("no pixels")?
            .encode_png(Effort::Balanced)
            .map_err(|error| error.to_string())?;
        fs::write(game.join("resource").join(&url), &sprite)?;
        if let Some(resources) = listed["resources"].as_array_mut().filter(|_| edit == "added") {
            resources.push(serde_json::json!({ "name": "creatures.new", "type": "image", "url": url }));
            fs::write(&manifest, format!("{listed:#}"))?;
        }
        let next = release(chain)?.1;
        let new: usize =
            next.iter().filter(|&(path, bytes)| live.get(path) != Some(bytes)).map(|(_, bytes)| bytes.len()).sum();
        println!("| an update with one {edit} sprite | {new} | {} |", sprite.len());
        targets.hold(new <= 200_000, format!("the update with one {edit} sprite"));
        live = next;
    }
    Ok(())
}
