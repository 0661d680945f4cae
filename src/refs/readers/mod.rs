//! The built-in readers. Text of a format that has none is still searched for paths, which pin their
//! targets: a reference that we cannot rewrite must not be one that we miss.

mod html;
mod json;
mod mention;
mod script;

use super::Source;
use super::link::{Document, Link, Role, Syntax};
use crate::formats::{pct, text};
use crate::{ProjectPath, Result};

const PAGES: &[&str] = &["html", "htm"];
const SCRIPTS: &[&str] = &["js", "mjs", "cjs"];
/// A `.fnt` is JSON, XML or BMFont text.
const JSON: &[&str] = &["json", "fnt", "sheet", "tmj", "tsj", "webmanifest"];
const TEXTS: &[&str] = &[
    "atlas", "css", "csv", "exml", "ini", "pex", "plist", "svg", "tmx", "toml", "tsv", "tsx", "tx", "txt", "xml",
    "yaml", "yml",
];

pub(super) fn accepts(path: &ProjectPath) -> bool {
    [PAGES, SCRIPTS, JSON, TEXTS, &["pct"]].iter().any(|extensions| path.has_extension(extensions))
}

pub(super) fn read(file: &Source, root: &str, bytes: &[u8]) -> Result<Document> {
    if let Some(text) = text::is_utf16(bytes).then(|| text::decode(bytes).ok()).flatten() {
        // The spans are those of the decoded text, so these links cannot be rewritten.
        let mut document = read(file, root, text.as_bytes())?;
        document.links = document.links.into_iter().map(|link| Link { span: 0..0, ..link.fixed() }).collect();
        return Ok(document);
    }
    let start = if bytes.starts_with(text::UTF8_BOM) { text::UTF8_BOM.len() } else { 0 };
    let mut document = read_plain(file, root, &bytes[start..])?;
    document.links = document.links.into_iter().map(|link| link.shifted(start)).collect();
    Ok(document)
}

fn read_plain(file: &Source, root: &str, bytes: &[u8]) -> Result<Document> {
    let is = |extensions| file.path.has_extension(extensions);
    Ok(match () {
        () if is(PAGES) => html::read(bytes),
        () if is(SCRIPTS) => script::read(bytes).into(),
        () if is(JSON) => json::read(file, root, bytes)?.unwrap_or_else(|| mention::read(bytes).into()),
        () if is(&["pct"]) && bytes.starts_with(b"PCT:") => {
            let text = text::decode(bytes)?;
            let pages = pct::page_names(&text)?.into_iter();
            pages.map(|span| Link::new(span.clone(), &text[span], Syntax::Plain)).collect::<Vec<_>>().into()
        }
        // Spine's atlases and BMFont's fonts are often saved as `.txt`.
        () if is(&["txt"]) && !file.origin.stem().ends_with(".atlas") && !bytes.starts_with(b"info ") => {
            Document { role: Role::Prose, links: mention::read(bytes) }
        }
        () if is(TEXTS) => mention::read(bytes).into(),
        () => Document::default(),
    })
}
