//! Finds a game's assets: by its packs if it has any, and otherwise by the names of its folders.

use std::collections::{BTreeMap, BTreeSet};

use super::Package;
use crate::catalog::Asset;
use crate::engines::init_text::entry_of;
use crate::engines::{Engine, init_art};
use crate::files::path::join;
use crate::formats::FileFormat;
use crate::globs::escape;
use crate::refs::{References, Rules, Site};
use crate::store::private::Private;
use crate::store::source::Listing;
use crate::texture::{Header, Image};
use crate::{Diagnostic, ProjectPath};

const PUBLIC: [&str; 2] = ["public", "static"];

/// An image of this many pixels, or with a side that fits no page, stays loose.
const BACKGROUND: u64 = 1024 * 512;
const LONGEST_SIDE: u32 = 2044;

pub struct Sources {
    /// The folder that URLs resolve against.
    pub root: String,
    /// The folder that a bundler serves as it is. `None` if the page is ours.
    pub public: Option<String>,
    pub input: Vec<String>,
    /// Each with the number of its entries.
    pub packs: Vec<(ProjectPath, usize)>,
    pub scanned: Option<GameCode>,
    pub problems: Vec<Diagnostic>,
}

/// The folder of which a manifest is to be made.
pub struct GameCode {
    pub folder: String,
    /// Whether some files differ only by their extensions.
    pub has_namesakes: bool,
    /// Globs.
    pub backgrounds: Vec<String>,
    /// The text of the command `import`, or nothing.
    pub import: String,
}

impl Sources {
    /// `raw` is the folder of AssetPack's sources.
    pub fn find(listing: &Listing, engine: Engine, package: &Package, raw: Option<&str>) -> Self {
        let has = |folder: &&str| listing.files.iter().any(|file| file.path.lies_under(folder));
        let is_bundled = package.has_bundler() || listing.file("index.html").is_none();
        let graph = |root: &str| {
            let files = listing.files.iter().filter(|file| !file.path.is_script() && !file.path.is_page());
            let site = Site { root: root.to_owned(), base_url: Some(String::new()) };
            References::of(files.map(|file| (&file.path, &file.contents)), Rules { site, ..Rules::default() })
        };
        // A manifest beside raw assets is what AssetPack made of those.
        let first = graph("");
        let packs = first.packs().filter(|(_, pack)| pack.engine() == engine && raw.is_none());
        let packs: Vec<(ProjectPath, usize)> =
            packs.map(|(path, pack)| (path.clone(), pack.entries().count())).collect();

        let usual = PUBLIC.into_iter().find(has).unwrap_or(PUBLIC[0]);
        let is_public = |folder: &str| PUBLIC.contains(&folder.rsplit('/').next().unwrap_or_default());
        let above = packs.iter().flat_map(|(path, _)| path.ancestors());
        let roots: BTreeSet<&str> = above.chain([usual]).filter(|_| is_bundled).chain([""]).collect();
        let rated = roots.into_iter().map(|root| (root, graph(root))).map(|(root, graph)| {
            let found = packs.iter().flat_map(|(path, _)| graph.from(path)).filter(|to| !to.is_computed()).count();
            ((found, is_public(root), std::cmp::Reverse(root.len())), root, graph)
        });
        let (_, root, graph) = rated.max_by_key(|(rating, ..)| *rating).expect("the project's folder is among them");

        let places = ["raw-assets", "public/assets", "assets", "static/assets", "src/assets"];
        let place = raw.into_iter().chain(places).find(has).filter(|_| packs.is_empty());
        let scanned = packs.is_empty().then(|| GameCode::of(place.unwrap_or("assets"), listing, &graph));
        let mut problems = Vec::from_iter((packs.is_empty() && place.is_none()).then(|| {
            Diagnostic::warning("there is no pack, and no folder `assets` with files")
                .help("put the assets there, or correct `input` and `folder` in aigrette.toml")
        }));
        let missing = graph.missing().filter(|(from, _)| packs.iter().any(|(pack, _)| pack == *from));
        if let [(from, url), others @ ..] = &missing.collect::<Vec<_>>()[..] {
            let others = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
            let warning = Diagnostic::warning(format!("it lists files that are not there: {url}{others}")).file(from);
            problems.push(warning.help("restore them, or set `root` to the folder that its URLs start at"));
        }

        let input = match is_bundled {
            true => tops(graph.reach(packs.iter().map(|(path, _)| path), |to| graph.is_direct(to)), root),
            false => tops(listing.files.iter().map(|file| &file.path).filter(|path| is_for_players(path)), ""),
        };
        let runtime = (!is_bundled && engine == Engine::Phaser).then(|| "aigrette/phaser.js".to_owned());
        let input =
            input.into_iter().chain(runtime).chain(scanned.iter().map(|scanned| format!("{}/**", scanned.folder)));
        let public = is_bundled.then(|| if is_public(root) { root } else { usual }.to_owned());
        Self {
            root: root.to_owned(),
            public,
            input: Vec::from_iter(input.collect::<BTreeSet<_>>()),
            packs,
            scanned,
            problems,
        }
    }
}

fn is_for_players(path: &ProjectPath) -> bool {
    let is_of_tools =
        ["package.json", "package-lock.json", "tsconfig.json", "jsconfig.json", "yarn.lock"].contains(&path.name());
    !(path.folder().is_empty() && (is_of_tools || path.has_extension(&["md", "yaml", "yml", "toml"]))
        || Private::of_name(path).is_some())
}

/// Globs for the first folders below the root that hold these files. A folder of code is never taken whole.
fn tops<'a>(files: impl IntoIterator<Item = &'a ProjectPath>, root: &str) -> BTreeSet<String> {
    let glob = |path: &ProjectPath| {
        let root = if path.lies_under(root) { root } else { "" };
        match join(root, entry_of(path, root)) {
            top if top == path.as_str() || top == "src" && path.has_extension(&["json"]) => escape(path.as_str()),
            top if top == "src" => match path.extension() {
                Some(extension) => format!("{}/*.{}", escape(path.folder()), escape(extension)),
                None => escape(path.as_str()),
            },
            top => format!("{}/**", escape(&top)),
        }
    };
    files.into_iter().map(glob).collect()
}

impl GameCode {
    fn of(place: &str, listing: &Listing, graph: &References) -> Self {
        let files = || listing.files.iter().filter(|file| file.path.lies_under(place));
        // Namesakes need their extensions, unless they are one sound, or a descriptor and its page.
        let is_named = |path: &&ProjectPath| {
            Asset::is_possible(path)
                && !path.has_extension(&["atlas"])
                && !graph
                    .to(path)
                    .any(|to| !to.is_computed() && to.from() != *path && to.from().folder() == path.folder())
        };
        let mut stems = BTreeMap::new();
        let has_namesakes = files().map(|file| &file.path).filter(is_named).any(|path| {
            let is_sound = FileFormat::of_name(path) == Some(FileFormat::Sound);
            stems.insert((path.folder(), path.stem()), is_sound).is_some_and(|other| !(other && is_sound))
        });
        let images = files().filter(|file| file.path.has_extension(Image::EXTENSIONS));
        let backgrounds = images.filter(|file| {
            let header = file.contents.bytes().ok().and_then(|bytes| Header::read(&bytes).ok()?);
            let is_large = header
                .is_some_and(|Header { size, .. }| size.area() >= BACKGROUND || size.w.max(size.h) > LONGEST_SIDE);
            is_large && file.path.folder() != place && !file.path.has_extension(&["jpg", "jpeg"])
        });
        let backgrounds = backgrounds.map(|file| escape(file.path.as_str())).collect();
        Self { folder: place.to_owned(), has_namesakes, backgrounds, import: init_art::import_command(place, listing) }
    }
}
