//! Finds the game in a folder: where its page is, and which files belong to other copies of it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::engines::egret::manifest::Manifest;
use crate::engines::init_text::entry_of;
use crate::files::path::join;
use crate::pipeline::config;
use crate::refs::{References, Rules, ScriptList, Site};
use crate::store::selection::Selection;
use crate::store::source::{self, Listing};
use crate::{Diagnostic, ProjectPath};
use std::sync::Arc;

const PROPERTIES: &str = "egretProperties.json";

/// The folders in which Egret's tools and their users keep what is no part of the running game.
const TOOL_FOLDERS: &str = "bin-release coverage dist doc docs screenshot screenshots scripts server src template \
    test tests tool tools typings";

pub struct Game {
    pub folder: PathBuf,
    pub listing: Listing,
    /// The folder of the page.
    pub top: String,
    /// Whether it is compiled from sources that lie beside it.
    pub is_source: bool,
    /// Whether it is a mini-game, which starts at `game.js`.
    pub is_mini_game: bool,
    /// The HTML pages, or the first script of a mini-game.
    pub pages: Vec<ProjectPath>,
    /// The files under `top`, without those of other copies of the game.
    pub files: Vec<ProjectPath>,
    /// That of `files`.
    pub graph: Arc<References>,
}

pub fn is_of_a_tool(entry: &str) -> bool {
    TOOL_FOLDERS.split(' ').any(|name| entry.eq_ignore_ascii_case(name)) || entry.ends_with("_wxgame")
}

/// The folders that have a page and a manifest of their own, as releases and ports do.
fn copies<'a>(listing: &'a Listing, top: &str) -> BTreeSet<&'a str> {
    let paths = || listing.files.iter().map(|file| &file.path).filter(|path| path.lies_under(top));
    let manifests: Vec<_> = paths().filter(|path| path.is_named_as_res_manifest()).collect();
    let homes = paths().filter(|path| path.is_page() || [PROPERTIES, "game.js"].contains(&path.name()));
    let homes = homes.filter(|path| path.folder() != top && entry_of(path, top) != "resource").map(ProjectPath::folder);
    let copies: BTreeSet<&str> =
        homes.filter(|home| manifests.iter().any(|manifest| manifest.lies_under(home))).collect();
    let has_its_own = manifests.iter().any(|manifest| !copies.iter().any(|copy| manifest.lies_under(copy)));
    if has_its_own { copies } else { BTreeSet::new() }
}

impl Game {
    pub fn find(folder: &Path, is_egret: bool) -> Option<Self> {
        let selection = Selection { explicit_only: &[config::NAME], ..Selection::default() };
        let listing = source::list(folder, &selection, &Default::default());
        let paths = || listing.files.iter().map(|file| &file.path);
        let signs = paths().filter(|path| path.name() == PROPERTIES || path.is_named_as_res_manifest());
        let sign = signs.min_by_key(|path| (path.ancestors().count(), path.name() != PROPERTIES));
        let page_folders: BTreeSet<&str> = paths().filter(|path| path.is_page()).map(ProjectPath::folder).collect();
        let is_mini_game =
            ["game.js", "game.json"].iter().all(|name| listing.file(name).is_some()) && !page_folders.contains("");
        let top = match sign {
            _ if is_mini_game => "",
            Some(sign) if sign.name() == PROPERTIES => sign.folder(),
            Some(sign) => {
                [""].into_iter().chain(sign.ancestors()).find(|above| page_folders.contains(above)).unwrap_or("")
            }
            None if is_egret => "",
            None => return None,
        };

        let graph_without = |copies: &BTreeSet<&str>| {
            let own = listing.files.iter().filter(|file| file.path.lies_under(top));
            let own: Vec<_> = own.filter(|file| !copies.iter().any(|copy| file.path.lies_under(copy))).collect();
            let rules = Rules { site: Site { root: top.to_owned(), base_url: None }, ..Rules::default() };
            let graph = References::of(own.iter().map(|file| (&file.path, &file.contents)), rules);
            (own.iter().map(|file| file.path.clone()).collect::<Vec<_>>(), graph)
        };
        // A subpackage looks like a copy.
        let mut copies = if is_mini_game { BTreeSet::new() } else { copies(&listing, top) };
        let (mut files, mut graph) = graph_without(&copies);
        // A module that the game loads looks like a copy too.
        let loaded =
            graph.reach(files.iter().filter(|path| path.is_page() && path.folder() == top), |to| graph.is_direct(to));
        let is_module = |copy: &&str| {
            let inside = format!("{}/", copy[top.len()..].trim_start_matches('/'));
            let leads_there = |(head, goes_on): (&str, bool)| {
                head.starts_with(&inside) || goes_on && head.contains('/') && inside.starts_with(head)
            };
            loaded.iter().flat_map(|file| graph.heads(file)).any(leads_there)
        };
        if copies.extract_if(.., is_module).count() > 0 {
            (files, graph) = graph_without(&copies);
        }

        let pages = files.iter().filter(|path| path.is_page() && !is_of_a_tool(entry_of(path, top)));
        let has_own_page = page_folders.contains(top);
        let pages = pages.filter(|page| (page.folder() == top || !has_own_page) && !is_mini_game);
        let pages: Vec<_> =
            pages.chain(files.iter().filter(|path| is_mini_game && path.as_str() == "game.js")).cloned().collect();
        let is_code = |path: &ProjectPath| path.has_extension(&["ts"]) && entry_of(path, top) == "src";
        let is_source =
            !is_mini_game && (sign.is_none_or(|sign| sign.name() == PROPERTIES) || files.iter().any(is_code));
        let top = top.to_owned();
        Some(Self {
            folder: folder.to_owned(),
            listing,
            top,
            is_source,
            is_mini_game,
            pages,
            files,
            graph: Arc::new(graph),
        })
    }

    /// The res manifests that the game may load. Egret's editor keeps one of its own.
    #[doc(hidden)]
    pub fn manifests(&self) -> impl Iterator<Item = (&ProjectPath, &Manifest)> {
        self.graph.manifests().filter(|(path, _)| {
            let is_aside = path.name() == "wing.res.json" || is_of_a_tool(entry_of(path, &self.top));
            !is_aside || self.graph.to(path).any(|reference| reference.follows())
        })
    }

    /// The res manifests that nothing refers to and that the game cannot use: the editor's, and broken ones beside sound ones.
    pub fn idle_manifests(&self) -> BTreeSet<&ProjectPath> {
        let broken: Vec<String> = self.graph.errors().filter_map(|error| error.0.file).collect();
        let is_broken = |path: &ProjectPath| broken.iter().any(|file| file == path.as_str());
        let has_sound_one = self.manifests().any(|(path, _)| !is_broken(path));
        let is_idle = |path: &&ProjectPath| match is_broken(path) {
            true => has_sound_one && self.graph.to(path).next().is_none(),
            false => self.manifests().all(|(own, _)| own != *path),
        };
        self.files.iter().filter(|path| path.is_named_as_res_manifest()).filter(is_idle).collect()
    }

    /// Whether the command `scripts` has anything to do: libraries with twins, or several scripts in one list.
    pub fn has_scripts_to_shrink(&self) -> bool {
        let manifests = self.graph.script_manifests().unwrap_or_default();
        let loaded = self.graph.reach(&self.pages, |to| self.graph.is_direct(to));
        let has_twin = |path: &ProjectPath| {
            path.lies_under(&join(&self.top, "libs"))
                && path
                    .sibling(&format!("{}.min.js", path.stem()))
                    .is_ok_and(|twin| self.listing.file(twin.as_str()).is_some())
        };
        let mut lists =
            manifests.iter().filter(|manifest| loaded.contains(&manifest.path)).flat_map(|manifest| &manifest.lists);
        let is_work = |list: &ScriptList| list.len() > 1 || list.iter().flat_map(|(_, file)| file).any(has_twin);
        !self.is_mini_game && (lists.any(is_work) || self.graph.scripts_of_pages().any(has_twin))
    }

    /// The scripts that the page or the script manifest names, and that are not there.
    pub fn missing_scripts(&self) -> Vec<&str> {
        let loaders = self.graph.reach(&self.pages, |to| self.graph.is_direct(to));
        let missing = self.graph.missing().filter(|(from, _)| loaders.contains(from)).map(|(_, url)| url);
        missing.filter(|url| crate::formats::url::split(url).0.ends_with(".js")).collect()
    }

    pub fn problems(&self) -> Vec<Diagnostic> {
        let idle = self.idle_manifests();
        let unreadable = self.graph.errors().filter(|error| {
            let file = error.0.file.as_deref().and_then(|file| ProjectPath::new(file).ok());
            file.is_some_and(|file| !is_of_a_tool(entry_of(&file, &self.top)) && !idle.contains(&file))
        });
        let mut problems: Vec<_> = unreadable.map(|error| error.with_severity(crate::Severity::Warning)).collect();
        if problems.is_empty() && self.manifests().next().is_none() && !self.is_mini_game {
            let warning = Diagnostic::warning("the folder has no res manifest, so there are no images to merge");
            problems.push(
                warning.help("if the game has one elsewhere, run `init` in a folder that holds both it and the page"),
            );
        }
        if let [first, others @ ..] = &self.missing_scripts()[..] {
            let others = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
            let warning = Diagnostic::warning(format!("the game loads scripts that are not there: {first}{others}"));
            problems
                .push(warning.help("compile it with `egret build`; then delete aigrette.toml, and run `init` again"));
        }
        problems
    }
}
