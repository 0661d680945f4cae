//! The built-in readers. Text of a format that has none is still searched for paths, which pin their
//! targets: a reference that we cannot rewrite must not be one that we miss.

mod css;
mod html;
mod json;
mod lines;
mod markup;
mod mention;
mod pattern;
mod script;
mod skin;
mod xml;

use super::Source;
use super::link::{Document, Link, Role, Syntax};
use crate::formats::pct;
use crate::{ProjectPath, Result, text};

/// Other formats that games load, and that hold paths.
const DATA: &[&str] = &[
    "atlas",
    "css",
    "exml",
    "fnt",
    "json",
    "ldtk",
    "pct",
    "pex",
    "plist",
    "svg",
    "tmj",
    "tmx",
    "tpsheet",
    "tsj",
    "tsx",
    "tx",
    "webmanifest",
    "xml",
];
const MEDIA: &[&str] = &[
    "aac", "avif", "bmp", "flac", "gif", "ico", "jpeg", "jpg", "ktx", "m4a", "mp3", "mp4", "ogg", "opus", "otf", "png",
    "pvr", "ttf", "wasm", "wav", "webm", "webp", "woff", "woff2", "zip",
];

/// A file of an unknown format is searched up to this size.
const LARGEST_UNKNOWN: u64 = 16 << 20;

/// Whether the file's name says that it can hold references.
pub(super) fn is_known(file: &Source) -> bool {
    // Most files are images.
    !file.path.as_str().ends_with(".png")
        && (file.path.is_page()
            || file.path.is_script()
            || file.path.has_extension(DATA)
            || is_spine_atlas(file.origin))
}

/// Whether to read a file of an unknown format, once something refers to it. Until then it may be prose, such
/// as credits, which name many files that they do not load.
pub(super) fn may_be_text(path: &ProjectPath) -> bool {
    !path.has_extension(MEDIA)
}

/// Whether a file of an unknown format is text of a size to search, told without reading all of it.
pub(super) fn is_searchable(file: &Source) -> Result<bool> {
    let start = file.contents.start(1024)?;
    Ok(text::may_start(&start) && file.contents.size()? <= LARGEST_UNKNOWN)
}

pub(super) fn read(file: &Source, root: &str, bytes: &[u8]) -> Result<Document> {
    if text::is_utf16(bytes) {
        // The spans are those of the decoded text, so these links cannot be rewritten.
        let mut document = read_plain(file, root, text::decode(bytes).as_ref().map_or(bytes, |text| text.as_bytes()))?;
        document.links = document.links.into_iter().map(Link::displaced).collect();
        return Ok(document);
    }
    let start = if bytes.starts_with(text::UTF8_BOM) { text::UTF8_BOM.len() } else { 0 };
    let mut document = read_plain(file, root, &bytes[start..])?;
    document.links = document.links.into_iter().map(|link| link.shifted(start)).collect();
    Ok(document)
}

fn read_plain(file: &Source, root: &str, bytes: &[u8]) -> Result<Document> {
    if file.path.is_page() {
        Ok(html::read(bytes))
    } else if file.path.is_script() {
        let mut document = script::read(bytes);
        document.links.retain(|link| !link.url.starts_with("resource/*") || !is_egrets_loader(file.origin, bytes));
        Ok(document)
    } else if file.path.has_extension(&["css"]) {
        Ok(css::read(bytes).into())
    } else if file.path.has_extension(&["exml"]) {
        Ok(skin::read(bytes))
    } else if pct::is_atlas(bytes) {
        let text = text::decode(bytes)?;
        let pages = pct::page_names(&text)?.into_iter().map(|span| Link::new(span.clone(), &text[span], Syntax::Plain));
        Ok(Document::new(Role::Sheet, pages.collect()))
    } else {
        let other = || match bytes.trim_ascii_start().first() {
            Some(b'<') => xml::read(bytes),
            Some(b'{') => None,
            _ if is_spine_atlas(file.origin) => lines::spine_atlas(bytes),
            _ if file.origin.has_extension(&["tpsheet"]) => lines::tpsheet(bytes),
            _ => lines::font(bytes),
        };
        Ok(json::read(file, root, bytes)?.or_else(other).unwrap_or_else(|| mention::read(bytes).into()))
    }
}

/// Those put `resource/` before the URLs in manifests and sheets, which are known.
fn is_egrets_loader(path: &ProjectPath, bytes: &[u8]) -> bool {
    let module = path.name().split(['.', '_']).next().unwrap_or_default();
    ["assetsmanager", "res", "resourcemanager"].contains(&module)
        && String::from_utf8_lossy(bytes).contains("ResourceConfig")
}

fn is_spine_atlas(path: &ProjectPath) -> bool {
    path.has_extension(&["atlas"]) || path.name().to_lowercase().ends_with(".atlas.txt")
}

/// The links of a string in a script or in JSON: itself, and the paths inside it if it is a list, markup or a style.
fn string_links(span: std::ops::Range<usize>, text: &str, syntax: Syntax) -> impl Iterator<Item = Link> {
    let compound = text.contains(['"', '\'', '(', '<', ',', ';', '|', '\n']) && !text.starts_with("data:");
    let inner = if compound { mention::read(text.as_bytes()) } else { Vec::new() };
    Link::weak(span, text, syntax)
        .into_iter()
        .chain(inner.into_iter().filter(move |link| link.url != text && !link.strength.is_pattern()))
}
