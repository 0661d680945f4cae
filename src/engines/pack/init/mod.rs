//! Phaser and Pixi games. Where a bundler builds the page, only the assets are ours, and the sources stay where the
//! game's code finds them today.

mod assetpack;
mod config;
mod package;
mod sources;

pub use package::Package;

use std::path::Path;

use self::assetpack::AssetPack;
use self::sources::{GameCode, Sources};
use crate::diagnostic::count;
use crate::engines::Engine;
use crate::engines::init_text::{entry_of, is_prose};
use crate::engines::preset::Preset;
use crate::store::selection::Selection;
use crate::store::source::{self, Listing};
use crate::{Diagnostic, Globs};

const CODE: [&str; 5] = ["js", "jsx", "mjs", "ts", "tsx"];

/// What builds and other tools leave in a project.
const LEFT_OUT: [&str; 9] = ["aigrette", "android", "build", "coverage", "dist", "docs", "ios", "out", "src-tauri"];

/// The engine that the package depends on, or that a page loads.
pub fn engine_of(folder: &Path, package: &Package) -> Option<Engine> {
    let of_pages = || {
        let listing = list(folder, package)?;
        let pages =
            listing.files.iter().filter(|file| file.path.is_page()).filter_map(|file| file.contents.bytes().ok());
        let pages: String = pages.map(|page| String::from_utf8_lossy(&page).to_lowercase()).collect();
        let scripts = || pages.split("<script").skip(1).filter_map(|rest| rest.split('>').next());
        let engines = [("phaser", Engine::Phaser), ("pixi", Engine::Pixi)];
        engines.into_iter().find(|(name, _)| scripts().any(|tag| tag.contains(name))).map(|(_, engine)| engine)
    };
    package.engine().or_else(of_pages)
}

/// Whether the game has no use for a manifest of ours, because its code names each file or its page is finished.
pub fn loads_by_url(folder: &Path, engine: Engine, package: &Package) -> bool {
    const CALLS: [&str; 5] = ["load.image(", "load.atlas(", "load.spritesheet(", "load.audio(", "Assets.load("];
    let Some(listing) = list(folder, package).filter(|_| AssetPack::read(folder).is_none()) else { return false };
    let has_pack = || !Sources::find(&listing, engine, package, None).packs.is_empty();
    let mut code = listing.files.iter().filter(|file| file.path.has_extension(&CODE));
    match package.has_bundler() {
        true => {
            code.any(|file| file.contents.text().is_ok_and(|text| CALLS.iter().any(|call| text.contains(call))))
                && !has_pack()
        }
        false => listing.file("index.html").is_none() || !has_pack(),
    }
}

fn list(folder: &Path, package: &Package) -> Option<Listing> {
    let selection = Selection {
        exclude: Globs::new(LEFT_OUT).ok()?,
        explicit_only: &[crate::pipeline::config::NAME],
        ..Selection::default()
    };
    let mut listing = source::list(folder, &selection, &Default::default());
    // A folder with a package of its own is another game, or a tool.
    let packages =
        listing.files.iter().filter(|file| file.path.name() == "package.json" && !file.path.folder().is_empty());
    let others: Vec<String> = packages.map(|file| file.path.folder().to_owned()).collect();
    listing.files.retain(|file| !package.exists() || !others.iter().any(|other| file.path.lies_under(other)));
    Some(listing)
}

/// The text of `aigrette.toml`, with what was found and what is left to do. `None` if the folder holds no game.
pub fn config(
    folder: &Path,
    engine: Engine,
    (package, uses_npm_package): (&Package, bool),
    preset: Option<Preset>,
    said: &mut Vec<Diagnostic>,
) -> Option<String> {
    let listing = list(folder, package)?;
    let assetpack = AssetPack::read(folder).filter(|_| engine == Engine::Pixi);
    let preset = preset.unwrap_or(if assetpack.is_some() { Preset::Small } else { Preset::Exact });
    listing.files.iter().find(|file| !is_prose(file.path.as_str()))?;

    let sources = Sources::find(&listing, engine, package, assetpack.as_ref().map(AssetPack::entry).as_deref());
    let mut lines = vec![match &sources.scanned {
        None => format!("found a {engine} game with {}", count(sources.packs.len(), "manifest")),
        Some(scanned) => format!("found a {engine} game with no manifest; one is made of {}/", scanned.folder),
    }];
    lines.extend(sources.packs.iter().map(|(path, entries)| format!("{path}: {}", count(*entries, "asset"))));
    let is_renamed = |scanned: &&GameCode| scanned.has_namesakes && assetpack.is_none();
    let kept = "keys keep their extensions, since some files have nothing else to tell them apart";
    lines.extend(sources.scanned.iter().filter(is_renamed).map(|_| kept.to_owned()));
    lines.push(format!("input: {}", sources.input.join(", ")));
    lines.extend(
        steps(&sources, &listing, engine, package, uses_npm_package)
            .into_iter()
            .chain(assetpack.iter().map(|own| own.retirement(package)))
            .zip(1..)
            .map(|(step, number)| format!("to do, {number}: {step}")),
    );
    said.extend(lines.into_iter().map(|line| Diagnostic::info(line).command("init")));
    said.extend(sources.problems.iter().cloned());
    said.extend(assetpack.iter().flat_map(|own| own.lost(&listing, preset)));
    Some(config::write(&sources, engine, package, assetpack.as_ref(), preset))
}

/// What the user has to change, since `init` changes no file.
fn steps(
    sources: &Sources,
    listing: &Listing,
    engine: Engine,
    package: &Package,
    uses_npm_package: bool,
) -> Vec<String> {
    let name = if engine == Engine::Pixi { "manifest.json" } else { "pack.json" };
    let made = sources.scanned.iter().map(|scanned| format!("{}/{name}", scanned.folder));
    let manifests: Vec<String> = sources.packs.iter().map(|(path, _)| path.to_string()).chain(made).collect();
    let Some(public) = &sources.public else {
        return sources.scanned.iter().map(|_| format!("have the game load \"{}\"", manifests[0])).collect();
    };
    let mut steps = vec![format!("add {public}/packed/ and .aigrette/ to .gitignore")];
    if package.has("vite") {
        let from = if uses_npm_package { "aigrette/vite" } else { "./aigrette/vite.mjs" };
        let import = format!("import aigrette from \"{from}\"");
        steps.push(match listing.files.iter().any(|file| file.path.as_str().starts_with("vite")) {
            true => format!("add `aigrette()` to Vite's `plugins`, with `{import}`"),
            false => format!("write vite.config.mjs: `{import}; export default {{ plugins: [aigrette()] }};`"),
        });
    }
    if package.has("webpack") {
        let pattern = format!("{{ from: {}, to: \"packed\" }}", serde_json::Value::from(format!("{public}/packed")));
        steps.push(format!("have webpack ship the output: add `{pattern}` to the `patterns` of copy-webpack-plugin"));
    } else if !package.has("vite") {
        steps.push(format!("have the bundler copy {public}/packed/ to packed/, beside the page"));
    }
    if package.has("vite") && listing.file("tsconfig.json").is_some() {
        let (entry, list) =
            if uses_npm_package { ("aigrette/client", "types") } else { ("aigrette/aigrette.d.ts", "include") };
        steps.push(format!("add \"{entry}\" to `{list}` in tsconfig.json"));
    }
    for manifest in &manifests {
        let path = manifest.strip_prefix(&format!("{}/", sources.root)).unwrap_or(manifest);
        let (literal, name) = (serde_json::Value::from(path), path.rsplit('/').next().unwrap_or(path));
        let code = listing.files.iter().filter(|file| file.path.has_extension(&CODE));
        let code = code.filter(|file| !file.path.lies_under(public) && !entry_of(&file.path, "").contains("config"));
        let mut places = code.filter_map(|file| {
            let is_naming =
                |line: &str| ['/', '-', '"', '\'', '`'].iter().any(|before| line.contains(&format!("{before}{name}")));
            let text = file.contents.text().ok()?;
            let (line, number) = text.lines().zip(1..).find(|(line, _)| is_naming(line))?;
            // Code that imports the manifest has its contents, and not its URL.
            let verb = if line.starts_with("import ") { "replace the import: fetch" } else { "load" };
            Some((verb, format!(" at {}:{number}", file.path)))
        });
        let (verb, place) = places.next().unwrap_or(("load", String::new()));
        let url = match package.has("vite") {
            true => format!("`manifests[{literal}]`, with `import {{ manifests }} from \"virtual:aigrette\"`"),
            false => format!("\"packed/\" + {literal}, and run `aigrette publish` before the bundler"),
        };
        let base = if engine == Engine::Pixi { "; give `Assets.init` no `basePath`" } else { "" };
        steps.push(format!("{verb} the manifest{place} from {url}{base}"));
    }
    // The Vite plugin leaves those out by itself.
    if !package.has("vite") && sources.input.iter().any(|glob| glob.starts_with(&format!("{public}/"))) {
        steps.push(format!(
            "once no code loads them by their paths, move the sources out of {public}/ and correct `input`, so that they are not deployed too"
        ));
    }
    steps
}
