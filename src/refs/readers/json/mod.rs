//! The links in JSON. A field that its format defines as a path is a strong link, and every other string is a weak one.

mod keyed;
pub(crate) mod shapes;

use self::keyed::KeyedJson;
use self::shapes::JsonLinks;
use super::{mention, pattern, script};
use crate::engines::egret::manifest::Manifest;
use crate::engines::egret::skin;
use crate::files::text;
use crate::formats::FileFormat;
use crate::formats::json::{self, Text, Value};
use crate::refs::link::{Document, Link, Role, Syntax};
use crate::{File, Result};

pub(crate) fn is_named_as_res_manifest(file: &File) -> bool {
    [file.origin(), file.path()].iter().any(|path| path.is_named_as_res_manifest())
}

pub(crate) fn is_named_as_manifest(file: &File, root: &str) -> bool {
    is_named_as_res_manifest(file)
        || file.origin().name() == "manifest.json" && ["", root].contains(&file.origin().folder())
}

/// `None` when the file is no JSON. That is an error for a file that is `named` as a manifest.
pub(crate) fn read(file: &File, format: FileFormat, named: bool, bytes: &[u8]) -> Result<Option<Document>> {
    let text = match text::decode(bytes) {
        Err(error) if named => return Err(error),
        Ok(text) if named || text.trim_start().starts_with(['{', '[', '/']) => text,
        _ => return Ok(None),
    };

    let (mut others, mut keyed) = (Vec::new(), KeyedJson::new(format));
    let mut embedded = Document::default();
    let skim = || {
        json::each_string(&text, |string| {
            keyed.see(&string);
            let Text { span, value, key, .. } = string;
            match key {
                // A published theme holds its skins, as they are or compiled.
                "content" if value.contains("ns.egret.com") => embedded.embed(skin::read(value.as_bytes())),
                "gjs" => embedded.embed(script::read(value.as_bytes())),
                _ => others.extend(Link::may_be_in(&value).then_some((span, value))),
            }
        })
    };
    let (is_json, parsed) = rayon::join(skim, || (named || shapes::needs_tree(format)).then(|| json::parse(&text)));
    let value = match parsed.transpose() {
        Err(error) if named => return Err(error),
        Ok(value) if is_json => value,
        _ if looks_like_manifest(file, &text) => {
            return Ok(Some(Document {
                format: FileFormat::Json,
                ..Document::new(Role::BrokenManifest, mention::read(bytes))
            }));
        }
        _ => return Ok(None),
    };
    let manifest = match &value {
        Some(value) if is_named_as_res_manifest(file) => Some(Manifest::from_json(&text, value)?),
        Some(value) if format == FileFormat::ResManifest => {
            Manifest::from_json(&text, value).ok().filter(|(_, faults)| faults.is_empty())
        }
        _ => None,
    };
    let mut found = JsonLinks::new(embedded);
    found.document.role = match (value.as_ref().and_then(Value::as_object), manifest) {
        (Some(top), Some((manifest, faults))) => found.res_manifest(top, manifest, faults),
        (Some(top), None) => {
            found.other(format, top, file.origin()).or_else(|| found.pack(&text, top)).unwrap_or_default()
        }
        (None, _) => Role::Other,
    };
    let are_paths = keyed.finish(&mut found);
    let JsonLinks { mut document, understood } = found;
    document.format = match (&document.role, format) {
        (Role::Pack(_), _) => FileFormat::Pack,
        (Role::Other, FileFormat::ResManifest | FileFormat::Pack | FileFormat::ScriptManifest) => FileFormat::Json,
        _ => format,
    };
    for (span, string) in others.into_iter().filter(|(span, _)| !understood.contains(&span.start)) {
        let links = super::strings::string_links(span, &string, Syntax::Json);
        document.links.extend(links.map(|link| if are_paths { link.fixed() } else { link }));
        // The other strings of an atlas name its frames, often by the paths of the artist's files.
        if are_paths || !matches!(document.role, Role::Sheet | Role::Descriptor) {
            document.links.extend(pattern::read(&string, false));
        }
    }
    Ok(Some(document))
}

/// Whether a file that is no JSON was meant to be a pack or a manifest.
fn looks_like_manifest(file: &File, text: &str) -> bool {
    const KEYS: [[&str; 2]; 3] =
        [["\"files\"", "\"key\""], ["\"bundles\"", "\"assets\""], ["\"resources\"", "\"groups\""]];
    file.origin.has_extension(&["json"]) && KEYS.iter().any(|keys| keys.iter().all(|key| text.contains(key)))
}
