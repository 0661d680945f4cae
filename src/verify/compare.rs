//! Plays the source and the release, and reports what only the release does wrong.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use walkdir::WalkDir;

use super::browser;
use super::options::VerifyOptions;
use super::pictures::{is_blank, side_by_side, tile_differences};
use super::remedies::Remedies;
use super::server::FolderServer;
use super::visit::Visit;
use crate::formats::url;
use crate::pipeline::config::Config;
use crate::pipeline::{CACHE, Request, session};
use crate::texture::{Effort, EncodeOptions, Encoding};
use crate::{Diagnostic, Profile, ProjectPath, Result, Severity};

/// The default tolerances, without and with a lossy encoding.
const TOLERANCES: [u8; 2] = [2, 16];

/// It gives what `--json` shows, and adds what it finds to `said`. An error means that it could not compare.
pub fn run(request: &Request, config: &Config, options: &VerifyOptions, said: &mut Vec<Diagnostic>) -> Result<Value> {
    let (program, out) = (browser::find(options)?, request.out(config));
    let site = config.rules(&out).site;
    if site.base_url.is_some() && (options.source.is_none() || request.out.is_none()) {
        return Err(Diagnostic::error("a bundler builds the page of this game, so the output alone cannot be played")
            .help("name two finished builds: `--source DIR` from before Aigrette, and `--out DIR` with Aigrette"));
    }
    let source = match &options.source {
        Some(folder) if !folder.is_dir() => {
            let error = Diagnostic::error("the folder does not exist").file(folder.display());
            return Err(error.help("give `--source` the folder of a finished build"));
        }
        Some(folder) => folder.clone(),
        None => development_build(request)?.unwrap_or_else(|| request.project.join(&site.root)),
    };
    let release = out.join(site.served_folder());
    let page = options
        .page
        .as_ref()
        .map_or_else(|| first_page(&release), |page| Ok(page.trim_start_matches('/').to_owned()))?;
    let server = FolderServer::start()?;
    let visit = |folder: &Path, stage: &str| {
        let _stage = request.progress.begin(stage);
        server.serve(folder);
        browser::visit(&program, &server, &page, options)
    };
    let (before, after) = (visit(&source, "source")?, visit(&release, "release")?);
    said.extend(
        [("source", &before), ("release", &after)].map(|(name, one)| Diagnostic::info(one.summary()).command(name)),
    );
    said.extend(doubts(&before));

    let tolerance = options.tolerance.unwrap_or(TOLERANCES[usize::from(config.has_lossy_encoding())]);
    let (mut screen, mut difference) = worst(&before, &after, None);
    if difference > tolerance.into() {
        // A video or a GIF runs on the real clock.
        (screen, difference) = worst(&before, &after, Some(&visit(&source, "source")?));
    }
    let picture = options.picture.clone().unwrap_or_else(|| request.project.join(CACHE).join("verify.png"));
    write_picture(&picture, (&before, &after), screen)?;

    let remedies = Remedies { config, source: &source, release: &release, root: &site.root };
    said.extend(after.traffic.failed.difference(&before.traffic.failed).map(|file| remedies.missing(file)));
    said.extend(after.errors.difference(&before.errors).map(|error| {
        Diagnostic::error(format!("only the release has this error: {error}"))
            .help("fix any missing file first; if the error stays, take out one command at a time")
    }));
    if difference > tolerance.into() {
        let when = screen
            .checked_sub(1)
            .map_or("the first screen".to_owned(), |step| format!("the screen after \"{}\"", options.steps[step]));
        let cause = format!("{when} differs by {difference:.0} of 255, as {} shows", picture.display());
        said.push(remedies.different(cause, &before, &after));
    }
    Ok(json!({
        "page": page, "source": before.to_json(), "release": after.to_json(),
        "difference": difference, "tolerance": tolerance, "picture": picture,
    }))
}

/// Runs `build` and gives its folder, if the game cannot start without that chain.
fn development_build(request: &Request) -> Result<Option<PathBuf>> {
    let request = Request { profile: Profile::Build, out: None, ..request.clone() };
    let is_needed =
        |config: &Config| ["import", "scan", "manifest"].iter().any(|name| config.offset_of(name).is_some());
    let Some(config) = request.config().ok().filter(is_needed) else { return Ok(None) };
    let report = session::run(&Request { strict: false, ..request.clone() }, &mut Default::default());
    match report.diagnostics.into_iter().find(|one| one.severity() == Severity::Error) {
        Some(error) => Err(error),
        None => Ok(Some(config.out().join(config.rules(config.out()).site.served_folder()))),
    }
}

/// The URL of the `index.html` nearest to the top, or else of any page.
fn first_page(release: &Path) -> Result<String> {
    let files = WalkDir::new(release).sort_by_file_name().into_iter().flatten();
    let paths = files.filter_map(|file| {
        ProjectPath::new(&file.path().strip_prefix(release).ok()?.to_str()?.replace('\\', "/")).ok()
    });
    let page = paths
        .filter(ProjectPath::is_page)
        .min_by_key(|page| (page.stem() != "index", page.as_str().matches('/').count()));
    page.map(|page| url::encode_fully(page.as_str())).ok_or_else(|| {
        Diagnostic::error("the release has no HTML page").file(release.display()).help("add the game's page to `input`")
    })
}

/// The reasons for which the source may not have started, so that a match would prove little.
fn doubts(source: &Visit) -> Vec<Diagnostic> {
    let hosts = Vec::from_iter(source.traffic.blocked.iter().map(String::as_str)).join(", ");
    let blocked = Diagnostic::info(format!("{hosts}; `--allow-host` lets the game reach one")).command("blocked");
    let blank = Diagnostic::warning("the source shows only one colour, so the pictures prove nothing")
        .help("try `--page`, `--step` or `--allow-host`; `--json` lists the errors of the source");
    let doubts = [(!hosts.is_empty(), blocked), (source.screens.iter().all(is_blank), blank)];
    doubts.into_iter().filter_map(|(applies, doubt)| applies.then_some(doubt)).collect()
}

/// The screen that differs most, and by how much. Tiles that differ between two visits of the source do not count.
fn worst(source: &Visit, release: &Visit, again: Option<&Visit>) -> (usize, f64) {
    let of_screen = |(index, screen)| {
        let unsteady = again.map(|again: &Visit| tile_differences(screen, &again.screens[index])).unwrap_or_default();
        let tiles = tile_differences(screen, &release.screens[index]).into_iter().enumerate();
        let steady = tiles.filter(|&(tile, _)| unsteady.get(tile).is_none_or(|&noise| noise == 0.0));
        (index, steady.map(|(_, difference)| difference).fold(0.0, f64::max))
    };
    source.screens.iter().enumerate().map(of_screen).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
}

fn write_picture(file: &Path, (source, release): (&Visit, &Visit), screen: usize) -> Result<()> {
    let Some(picture) = side_by_side(&source.screens[screen], &release.screens[screen]) else { return Ok(()) };
    let bytes = picture.encode(&EncodeOptions::new(Encoding::Png, Effort::Fast))?;
    let written = file.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(file, bytes));
    written.map_err(|error| Diagnostic::io("write the file", file, &error))
}
