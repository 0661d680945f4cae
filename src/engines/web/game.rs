//! Finds the pages of a game, and which of its files are for players.

use std::collections::BTreeSet;
use std::path::Path;

use super::bundler::Bundler;
use crate::catalog::Asset;
use crate::engines::init_text::{entry_of, is_prose};
use crate::engines::pack::init::Package;
use crate::formats::FileFormat;
use crate::globs::escape;
use crate::refs::{References, Rules, Site};
use crate::store::selection::Selection;
use crate::store::source::{self, Listing};
use crate::{Globs, ProjectPath};

/// Folders that hold no part of a game, unless a page leads into them.
const TOOL_FOLDERS: [&str; 14] = [
    "android",
    "coverage",
    "doc",
    "docs",
    "grunt",
    "ios",
    "screenshots",
    "scripts",
    "src",
    "src-tauri",
    "target",
    "test",
    "tests",
    "tools",
];

pub struct WebGame {
    /// The folder that a server gives. It is empty unless a bundler builds the whole game into one.
    pub root: String,
    pub bundler: Option<Bundler>,
    /// There are none while the bundler has not run.
    pub pages: Vec<ProjectPath>,
    /// Globs.
    pub exclude: Vec<String>,
    /// The files for players.
    files: Vec<ProjectPath>,
    /// How many of those have a URL that cannot be rewritten.
    pub pinned: usize,
}

fn list(folder: &Path, input: Option<String>) -> Option<Listing> {
    let input = input.map(|glob| Globs::new([glob])).transpose().ok()?;
    let selection = Selection { input, explicit_only: &[crate::pipeline::config::NAME], ..Selection::default() };
    Some(source::list(folder, &selection, &Default::default()))
}

fn graph(listing: &Listing, root: &str) -> References {
    let rules = Rules { site: Site { root: root.to_owned(), base_url: None }, ..Rules::default() };
    References::of(listing.files.iter().map(|file| (&file.path, &file.contents)), rules)
}

/// Whether a file at the top of a project is for its developers.
fn is_of_tools(name: &str) -> bool {
    const STARTS: [&str; 9] =
        ["package", "bower.", "tsconfig", "jsconfig", "gruntfile", "gulpfile", "makefile", "rakefile", "procfile"];
    const ENDS: [&str; 7] = [".lock", ".yml", ".yaml", ".toml", ".sh", ".py", ".log"];
    let name = name.to_lowercase();
    STARTS.iter().any(|start| name.starts_with(start))
        || ENDS.iter().any(|end| name.ends_with(end))
        || name.contains(".config.")
}

impl WebGame {
    /// `None` if the folder has no page, and no bundler that would make one.
    pub fn find(folder: &Path, package: &Package) -> Option<Self> {
        let (mut listing, mut root) = (list(folder, None)?, String::new());
        let (bundler, mut references) = (Bundler::find(folder, package, &listing), graph(&listing, ""));
        if let Some(out) = bundler.as_ref().map(|bundler| &bundler.out) {
            // A page of the project's own may load what the bundler makes.
            let loads_bundle =
                |page: &ProjectPath| references.heads(page).any(|(head, _)| head.starts_with(&format!("{out}/")));
            if !listing
                .files
                .iter()
                .any(|file| file.path.is_page() && file.path.folder().is_empty() && loads_bundle(&file.path))
            {
                (listing, root) = (list(folder, Some(format!("{}/**", escape(out))))?, out.clone());
                references = graph(&listing, &root);
            }
        }
        let paths = || listing.files.iter().map(|file| &file.path);
        let is_in_tools = |path: &ProjectPath| root.is_empty() && TOOL_FOLDERS.contains(&entry_of(path, ""));
        let (mut pages, others): (Vec<_>, Vec<_>) =
            paths().filter(|path| path.is_page()).cloned().partition(|page| !is_in_tools(page));
        if pages.is_empty() {
            pages = others;
        }
        if pages.is_empty() && root.is_empty() {
            return None;
        }

        let reached = references.reach(&pages, |_| true);
        let named = references.reach(&pages, |to| !to.is_computed() && references.is_direct(to));
        let needed: BTreeSet<&str> = reached.iter().map(|path| entry_of(path, "")).collect();
        let glob_against = |path: &ProjectPath| match entry_of(path, "") {
            _ if !root.is_empty() => None,
            top if top == path.as_str() => {
                ((is_prose(top) || is_of_tools(top)) && !named.contains(path)).then(|| escape(top))
            }
            top => (is_in_tools(path) && !needed.contains(top)).then(|| format!("{}/**", escape(top))),
        };
        let exclude = Vec::from_iter(paths().filter_map(glob_against).collect::<BTreeSet<_>>());
        let files: Vec<ProjectPath> = paths().filter(|path| glob_against(path).is_none()).cloned().collect();
        let is_pinned = |path: &&ProjectPath| {
            Asset::is_possible(path) && references.pin(path).is_some_and(|pin| pin.needs_url_map(path))
        };
        let pinned = files.iter().filter(is_pinned).count();
        Some(Self { root, bundler, pages, exclude, files, pinned })
    }

    /// Whether it has such a file. A game that is not built yet may have any.
    pub fn may_have(&self, is_such: impl Fn(&ProjectPath) -> bool) -> bool {
        self.pages.is_empty() || self.files.iter().any(is_such)
    }

    pub fn may_have_format(&self, format: FileFormat) -> bool {
        self.may_have(|path| FileFormat::of_name(path) == Some(format))
    }
}
