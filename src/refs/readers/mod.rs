//! The built-in readers. Text of a format that has none is still searched for paths, which pin their
//! targets: a reference that we cannot rewrite must not be one that we miss.

mod css;
mod html;
pub(crate) mod json;
mod lines;
pub(crate) mod mention;
pub(crate) mod pattern;
mod plist;
pub(crate) mod script;
mod search;
mod strings;
mod xml;

pub(crate) use self::html::inline_code;
use super::link::{Base, Document, Link, Role, Strength, Syntax};
use crate::engines::egret::skin;
use crate::files::text;
use crate::formats::atlas::signature::is_signed;
use crate::formats::{FileFormat, pct, source_map, url};
use crate::{Bytes, Diagnostic, File, ProjectPath, Result};

/// Other formats that games load, and that hold paths.
const DATA: &[&str] = &[
    "atlas",
    "css",
    "exml",
    "fnt",
    "gltf",
    "json",
    "ldtk",
    "lua",
    "pct",
    "pex",
    "plist",
    "svg",
    "tmj",
    "tmx",
    "tpsheet",
    "tres",
    "tsj",
    "tsx",
    "tx",
    "webmanifest",
    "xml",
];
/// Text of an unknown format is parsed up to this size, and that of a known one up to the other. Larger text is only
/// searched for names.
const LARGEST_UNKNOWN: u64 = 16 << 20;
const LARGEST_KNOWN: u64 = 64 << 20;

/// What a descriptor says if the values in its images must stay exact, without spaces and in lower case.
const EXACT_MARKS: [&str; 7] = [
    "pma:true",
    "premultiplyalpha</key><true",
    "alphahandling=premultiplyalpha",
    "\"premultipliedalpha\":true",
    "\"transparentcolor\"",
    "trans=\"",
    "distancefield",
];

/// Whether the file's name says that it can hold references.
pub(crate) fn is_known(file: &File) -> bool {
    // Most files are images.
    !file.path().as_str().ends_with(".png")
        && (file.path().is_page()
            || file.path().is_script()
            || file.path().has_extension(DATA)
            || FileFormat::is_named_as_spine_atlas(file.origin())
            || file.atlas.is_some())
}

/// Whether to read a file of an unknown format, once something refers to it. Until then it may be prose, such
/// as credits, which name many files that they do not load.
pub(crate) fn may_name_files(path: &ProjectPath) -> bool {
    !path.is_media() && !source_map::is_named_so(path)
}

/// Reads a file of any size and format.
pub(crate) fn read(file: &File, root: &str) -> Result<Document> {
    let (size, is_known) = (file.contents().size()?, is_known(file));
    if size > LARGEST_KNOWN && file.origin.is_named_as_res_manifest() {
        let error = Diagnostic::error(format!("the manifest has {}, and the limit is 64 MiB", Bytes(size)));
        return Err(error.help("split it into several manifests"));
    }
    if size > if is_known { LARGEST_KNOWN } else { LARGEST_UNKNOWN }
        || !is_known && !text::may_start(&file.contents().start(1024)?)
    {
        let role = if file.path().is_page() { Role::Page } else { Role::Other };
        let plain = if file.path().has_extension(&["json"]) { FileFormat::Json } else { FileFormat::Binary };
        let format = FileFormat::of_name(file.path()).unwrap_or(plain);
        return Ok(Document { format, ..Document::new(role, search::read(file.contents())?) });
    }
    let mut document = read_text(file, root, &file.contents().bytes()?)?;
    let hosted: Vec<Link> = document.links.iter().filter_map(hosted).collect();
    document.links.extend(hosted);
    Ok(document)
}

/// A link for a URL that may lead to the game's own host.
fn hosted(link: &Link) -> Option<Link> {
    let is_whole = |url: &str| url::is_external(url) || url.starts_with('/') && link.base != Base::Resources;
    let whole = if is_whole(&link.url) {
        link.url.clone()
    } else {
        is_whole(&link.prefix).then(|| format!("{}/{}", link.prefix, link.url))?
    };
    let path = url::split(&whole).0;
    let may_name_file = !link.strength.is_pattern() && !path.starts_with("data:") && url::has_extension(path);
    may_name_file.then(|| Link::unplaced(path, Strength::Hosted))
}

fn read_text(file: &File, root: &str, bytes: &[u8]) -> Result<Document> {
    let Some(start) = text::editable_from(bytes) else {
        // The spans are offsets in the decoded text, so these links cannot be rewritten.
        let mut document = read_plain(file, root, text::lossy(bytes).as_bytes())?;
        document.links = document.links.into_iter().map(Link::displaced).collect();
        return Ok(document);
    };
    let mut document = read_plain(file, root, &bytes[start..])?;
    document.links = document.links.into_iter().map(|link| link.shifted(start)).collect();
    if file.path().is_script() || file.path().has_extension(&["css"]) {
        let map = source_map::url_span(bytes).map(|span| String::from_utf8_lossy(&bytes[span]));
        document
            .links
            .extend(map.filter(|url| !url::is_external(url)).map(|url| Link::unplaced(url, Strength::Companion)));
    } else if matches!(document.role, Role::Descriptor | Role::SpineAtlas) || file.path().has_extension(&["plist"]) {
        let plain: Vec<u8> =
            bytes.iter().filter(|byte| !byte.is_ascii_whitespace()).map(u8::to_ascii_lowercase).collect();
        let plain = String::from_utf8_lossy(&plain);
        document.needs_exact_pixels = EXACT_MARKS.iter().any(|mark| plain.contains(mark));
    }
    Ok(document)
}

/// Reads a source file of the game that a bundler compiles, for what it does with the resources.
pub(crate) fn read_code(path: &ProjectPath, bytes: &[u8]) -> Document {
    let code = if path.has_extension(&["html", "svelte", "vue"]) { html::read(bytes) } else { script::read(bytes) };
    let links = code.links.into_iter().filter(|link| link.is_whole).collect();
    Document { links, uses: code.uses, symbols: code.symbols, ..Document::default() }
}

fn read_plain(file: &File, root: &str, bytes: &[u8]) -> Result<Document> {
    // The first name tells the format after a hash was put into the name, as in `boy.atlas.1f5079c3.txt`.
    let name = if file.path().extension() == file.origin().extension() { file.origin() } else { file.path() };
    let is_manifest = json::is_named_as_manifest(file, root);
    let format =
        if json::is_named_as_res_manifest(file) { FileFormat::ResManifest } else { FileFormat::of(name, bytes) };
    let document = match format {
        _ if is_manifest => return Ok(json::read(file, format, true, bytes)?.unwrap_or_default()),
        FileFormat::CssAtlas => {
            let urls = css::read(bytes).into_iter().filter(|link| link.strength == Strength::Strong);
            Some(Document::new(Role::Descriptor, urls.collect()))
        }
        FileFormat::GodotAtlas => Some(lines::godot(bytes)),
        FileFormat::CocosPlist if is_signed(bytes) => Some(plist::read(bytes)),
        FileFormat::StarlingAtlas if file.atlas.is_some() && is_signed(bytes) => {
            // The chain has made this atlas, so no code of the game can know its page by another way.
            xml::read(format, bytes).map(|Document { role, links, .. }| {
                let pages = links.into_iter().filter(|link| link.strength == Strength::Advisory);
                Document::new(role, pages.map(|link| Link { strength: Strength::Strong, ..link }).collect())
            })
        }
        _ if format != FileFormat::Tpsheet
            && let Some(atlas) = &file.atlas =>
        {
            Some(lines::pages_of(atlas, bytes))
        }
        FileFormat::Page | FileFormat::HtmlPart => Some(html::read(bytes)),
        FileFormat::Script => {
            let (mut document, is_loader) = (script::read(bytes), is_egrets_loader(file.origin(), bytes));
            let is_known = |link: &Link| link.url.starts_with("resource/*") || link.strength == Strength::Extension;
            document.links.retain(|link| !is_loader || !is_known(link));
            Some(document)
        }
        FileFormat::Stylesheet => Some(css::read(bytes).into()),
        FileFormat::Skin => Some(skin::read(bytes)),
        FileFormat::Pct => {
            let text = text::decode(bytes)?;
            let pages =
                pct::page_names(&text)?.into_iter().map(|span| Link::new(span.clone(), &text[span], Syntax::Plain));
            Some(Document::new(Role::Sheet, pages.collect()))
        }
        FileFormat::SpineAtlas => lines::spine_atlas(bytes),
        FileFormat::Tpsheet => lines::tpsheet(bytes),
        FileFormat::TextFont => Some(lines::font(bytes)),
        _ if bytes.trim_ascii_start().starts_with(b"<") => xml::read(format, bytes),
        _ => match json::read(file, format, false, bytes)? {
            Some(document) => return Ok(document),
            None => None,
        },
    };
    Ok(Document { format, ..document.unwrap_or_else(|| mention::read(bytes).into()) })
}

/// Egret's loaders put `resource/` before the URLs in manifests and sheets, which are known.
fn is_egrets_loader(path: &ProjectPath, bytes: &[u8]) -> bool {
    let module = path.name().split(['.', '_']).next().unwrap_or_default();
    // `scripts` joins the libraries as `initial.js`, `initial-2.js` and so on.
    (["assetsmanager", "res", "resourcemanager"].contains(&module) || module.split('-').next() == Some("initial"))
        && String::from_utf8_lossy(bytes).contains("ResourceConfig")
}
