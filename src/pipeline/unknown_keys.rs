//! For `check`: the keys and the URLs that a Phaser or a Pixi game's code uses, and that no asset has. Where the code makes
//! keys that cannot be read from it, nothing is said of keys.

use std::collections::BTreeSet;

use crate::formats::{json, url};
use crate::refs::{Document, References, Use, uses};
use crate::store::selection::Purpose;
use crate::{Context, Diagnostic, Globs, ProjectPath, Result};

/// `start` is the graph of the input.
pub(super) fn faults(start: &References, cx: &Context) -> Result<Vec<Diagnostic>> {
    let outside = cx.outside_code()?;
    // An engine's own code makes textures under any name.
    let is_engine =
        |path: &ProjectPath| ["phaser", "pixi"].iter().any(|name| path.name().to_lowercase().contains(name));
    let code = start.documents().chain(outside.iter().map(|(path, document)| (path, &**document)));
    let code = Vec::from_iter(code.filter(|(path, _)| !is_engine(path)));
    let (urls, keys) = (lost_urls(&code, start), lost_keys(&code, cx)?);
    if urls.is_empty() && keys.is_empty() {
        return Ok(Vec::new());
    }

    // A bundler may serve a file that is no input, and code may put a folder before a name.
    let on_disk = cx.list_outside(&Globs::new(["**"])?, Purpose::Code)?;
    let names: BTreeSet<&str> = on_disk.iter().map(|file| file.path().name()).collect();
    let is_file = |text: &str| names.contains(url::decode(url::split(text).0).rsplit('/').next().unwrap_or_default());
    let urls = urls.into_iter().filter(|(_, url)| !is_file(url)).map(|(path, url)| {
        let warning = Diagnostic::warning(format!("the script loads `{url}`, which is missing"));
        warning.file(path).help("restore the file, or correct the URL")
    });
    let keys = keys.into_iter().filter(|(_, key)| !is_file(key) && !url::is_external(key)).map(|(path, key)| {
        let warning = Diagnostic::warning(format!("the script uses the key `{key}`, which no asset has"));
        warning.file(path).help("restore its file, load it, or correct the key")
    });
    Ok(urls.chain(keys).collect())
}

fn lost_urls<'a>(code: &[(&'a ProjectPath, &'a Document)], start: &References) -> Vec<(&'a ProjectPath, &'a str)> {
    let links = code.iter().flat_map(|&(path, document)| document.links.iter().map(move |link| (path, link)));
    // A server may answer any other URL with no file behind it.
    let is_asset = |url: &str| {
        let name = ProjectPath::new(url::split(url).0.rsplit('/').next().unwrap_or_default());
        name.is_ok_and(|name| name.is_media() || name.has_extension(&["json", "xml", "svg", "fnt", "atlas"]))
    };
    let lost = links.filter(|(_, link)| link.is_whole && !link.is_external() && is_asset(&link.url));
    lost.map(|(path, link)| (path, &*link.url)).filter(|(_, url)| start.resolver.named_as(url).is_empty()).collect()
}

fn lost_keys<'a>(code: &[(&'a ProjectPath, &'a Document)], cx: &Context) -> Result<Vec<(&'a ProjectPath, &'a str)>> {
    let all = uses::resolved(code.iter().copied(), |how| matches!(how, Use::Shows | Use::Defines));
    let defined: BTreeSet<&str> = all.iter().filter(|(_, how, _)| *how == Use::Defines).map(|&(.., key)| key).collect();
    let shown = all.iter().filter(|(_, how, key)| *how == Use::Shows && !defined.contains(key));
    // Phaser's own textures start with two underscores.
    let mut lost = Vec::from_iter(
        shown.map(|&(path, _, key)| (path, key)).filter(|(_, key)| !key.is_empty() && !key.starts_with("__")),
    );
    if lost.is_empty() || defined.contains("*") {
        return Ok(Vec::new());
    }
    let catalog = cx.catalog()?;
    let listed: BTreeSet<&str> =
        catalog.assets().iter().flat_map(|asset| asset.keys.iter().chain(&asset.frames)).map(String::as_str).collect();
    lost.retain(|(_, key)| !listed.contains(key));
    // Pixi knows each frame of an atlas that code loads by its URL.
    for descriptor in cx.files().filter(|file| catalog.references.is_descriptor(file.path())) {
        let bytes = descriptor.contents().bytes()?;
        let text = String::from_utf8_lossy(&bytes);
        lost.retain(|(_, key)| !text.contains(&json::quote(key)));
    }
    Ok(lost)
}
