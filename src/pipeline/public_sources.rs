//! A bundler deploys its whole public folder, and so also the sources that lie there. This finds those that it can leave out:
//! the output has taken their place, and no code loads them by their old paths. Any text that may name a source keeps it.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::Context;
use super::context::BUNDLED_CODE;
use crate::files::text;
use crate::refs::{Rules, Scanner, Site};
use crate::store::source::Listing;
use crate::{File, ProjectPath, Result};

/// The files besides the game's code that can name a source. Data files at the top of a project are the settings of tools.
const STYLES_AND_DATA: [&str; 2] =
    ["**/*.{css,scss,sass,less}", "*/**/*.{atlas,fnt,gltf,json,ldtk,plist,svg,tmj,tmx,tsj,webmanifest,xml,yaml,yml}"];

/// The paths of those sources in the project. It is empty unless a bundler builds the page.
pub(super) fn replaced(listing: &Listing, cx: &Context) -> Result<Vec<ProjectPath>> {
    let graph = cx.graph();
    let root = graph.root();
    let public = Vec::from_iter(listing.files.iter().filter(|file| file.path.lies_under(root)));
    if graph.base_url().is_empty() || root.is_empty() || public.is_empty() {
        return Ok(Vec::new());
    }
    let published: HashMap<_, _> = cx.files().map(|file| (file.origin(), file.path())).collect();
    let has_successor = |source: &&ProjectPath| {
        published.get(source).is_none_or(|path| graph.is_manifest(path) || graph.to(path).next().is_some())
    };
    let candidates = BTreeSet::from_iter(public.iter().map(|file| &file.path).filter(has_successor));

    let mut files = Vec::from_iter(public.iter().map(|file| File::new(file.path.clone(), file.contents.clone())));
    let others = [cx.list_beside_bundler(&[BUNDLED_CODE])?, cx.list_beside_bundler(&STYLES_AND_DATA)?].concat();
    for other in others.into_iter().filter(|file| listing.file(file.path().as_str()).is_none()) {
        files.push(if other.path().lies_under(root) { other } else { as_deployed(other)? });
    }
    files.sort_by(|a, b| a.path().cmp(b.path()));

    let rules = Rules { site: Site { root: root.to_owned(), base_url: None }, ..Rules::default() };
    let site = cx.with_documents(|documents| Scanner::new(Vec::new(), rules).graph(&files, documents));
    let stays = |path: &&ProjectPath| !candidates.contains(path) || site.is_well_known(path);
    let kept = site.reach(files.iter().map(File::path).filter(stays), |_| true);
    Ok(candidates.iter().filter(|path| !kept.contains(**path)).map(|&path| path.clone()).collect())
}

/// A source file of the bundler, with the extension of a format that the graph reads in the same way.
fn as_deployed(file: File) -> Result<File> {
    let extension = match file.path().extension().unwrap_or_default() {
        "js" | "jsx" | "mjs" | "ts" | "tsx" | "mts" => "js",
        "html" | "vue" | "svelte" => "html",
        "scss" | "sass" | "less" => "css",
        // Such text is searched for paths.
        "yaml" | "yml" => "lua",
        _ => return Ok(file),
    };
    let text = without_manifest_keys(&text::lossy(&file.contents().bytes()?));
    Ok(File::new(ProjectPath::new(&format!("{}.{extension}", file.path()))?, text.into()))
}

/// In `manifests["assets/pack.json"]` the path is a key of the Vite plugin, and loads the output.
fn without_manifest_keys(code: &str) -> String {
    let mut pieces = code.split("manifests[");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| {
        let is_literal = |key: &str| key.len() > 1 && key.starts_with(['"', '\'']) && !key.contains('\n');
        let end = piece.find(']').filter(|&end| is_literal(&piece[..end])).unwrap_or(0);
        text + "manifests[" + &piece[end..]
    })
}
