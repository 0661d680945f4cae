//! `url-map`: gives a hashed name and a smaller format to files whose URLs cannot be rewritten, such as computed ones. A script
//! redirects each request. Every file also stays under its old name, so a request that the script misses still succeeds.

use std::collections::BTreeMap;

use aigrette::catalog::Asset;
use aigrette::refs::{Pin, References};
use aigrette::{Command, Context, Diagnostic, File, ProjectPath, Result, Seal, count};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{format_chooser, generated_script, version};

/// Redirects computed URLs to hashed copies, in the format that the browser supports.
#[derive(Deserialize, JsonSchema)]
pub struct UrlMap {}

/// Whether the file needs the map, and can have a hashed copy.
fn is_wanted(file: &File, references: &References, cx: &Context) -> bool {
    let (path, root) = (file.path(), references.root());
    let is_served =
        Asset::is_possible(path) && path.extension().is_some() && (root.is_empty() || path.lies_under(root));
    if !is_served || !cx.selects(file) {
        return false;
    } else if cx.sealed(path) == Some(Seal::Name) {
        return !file.offers().is_empty();
    }
    let is_needed = match references.pin(path) {
        Some(Pin::Unreferenced) if file.is_generated() => false,
        Some(pin) => pin.needs_url_map(path),
        None => !file.offers().is_empty(),
    };
    // A file that names others changes when those get their hashes, and a hashed file must not change.
    let is_final = !references.from(path).any(|to| to.follows());
    is_needed && is_final && !references.to(path).any(|to| to.follows() && cx.sealed(to.from()).is_some())
}

/// The file under its hashed name, and then in each newer format.
fn copies(file: &File, cx: &Context) -> Result<Vec<File>> {
    let named = |copy: &File| {
        let (hash, extension) = (version::hash_of(copy, cx)?, copy.path().extension().unwrap_or_default());
        let path = file.path().sibling(&format!("{}.{hash}.{extension}", file.path().stem()))?;
        // New contents have no offers.
        Ok(copy.clone().with_contents(copy.contents().clone()).with_path(path))
    };
    let own = if cx.sealed(file.path()) == Some(Seal::Name) { Ok(file.clone()) } else { named(file) };
    [own].into_iter().chain(file.offers().iter().map(named)).collect()
}

/// The copy for references that are rewritten. CSS cannot choose, but every browser shows WebP.
fn for_any_browser(copies: &[File]) -> &File {
    copies.iter().rfind(|copy| copy.path().has_extension(&["png", "webp"])).unwrap_or(&copies[0])
}

impl Command for UrlMap {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let references = cx.references()?;
        if !references.base_url().is_empty() || !cx.files().any(|file| file.path().has_extension(&["html", "htm"])) {
            return Err(Diagnostic::error("there is no page that could load the map")
                .help("add the game's page to `input`; if a bundler builds it, take the finished build as the input"));
        }
        let files = Vec::from_iter(cx.files().filter(|file| is_wanted(file, &references, cx)).cloned());
        let made: Vec<Result<Vec<File>>> = files.par_iter().map(|file| copies(file, cx)).collect();
        let made = made.into_iter().collect::<Result<Vec<_>>>()?;
        let is_free = |(file, _): &(&File, _)| cx.sealed(file.path()).is_none();
        let targets = files.iter().zip(&made).filter(is_free);
        let targets =
            Vec::from_iter(targets.map(|(file, copies)| (file.path().clone(), for_any_browser(copies).path().clone())));
        cx.redirect(targets)?;

        let (mut table, mut newer) = (BTreeMap::new(), 0);
        for (file, copies) in files.iter().zip(made) {
            for copy in &copies {
                if cx.file(copy.path()).is_none() {
                    cx.insert(copy.clone())?;
                    cx.set_part(copy.path(), cx.part(file).cloned());
                }
                cx.seal(copy.path(), Seal::Name);
            }
            let ending = |copy: &File| copy.path().name()[file.path().stem().len() + 1..].to_owned();
            let path = file.path().as_str()[references.root().len()..].trim_start_matches('/');
            table.insert(path, Vec::from_iter(copies.iter().map(ending)));
            newer += usize::from(copies.len() > 1);
            cx.offer(file.path(), copies)?;
        }
        cx.report(Diagnostic::info(format!("{} mapped, {newer} with a smaller format", count(table.len(), "file"))));
        if table.is_empty() { Ok(()) } else { add_script(&json!(table), references.root(), cx) }
    }
}

fn add_script(table: &serde_json::Value, root: &str, cx: &mut Context) -> Result<()> {
    // WebAssembly games bring their own decoders.
    let decodes_itself = cx.files().any(|file| file.path().has_extension(&["wasm"]));
    let (mut probes, text) = (format_chooser::probes(), table.to_string());
    probes.retain(|format, _| text.contains(&format!(".{format}\"")));
    let arguments = format!("{}, {decodes_itself}", json!(probes));
    let path = ProjectPath::new(&format!("./{root}/url-map.js"))?;
    cx.create_file(&path, generated_script::call_with_data(include_str!("map.js"), &arguments, table))?;
    for (page, contents) in cx.references()?.load_first(&path)? {
        cx.replace(&page, contents)?;
    }
    version::hash_names([path], cx).map(drop)
}
