//! The type of a resource: by the file's extension where that tells, and otherwise by what is in it.

use aigrette::formats::{pct, source_map};
use aigrette::texture::Image;
use aigrette::{Context, File, ProjectPath, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::super::descriptor::frames_of;

#[derive(Serialize, Deserialize)]
pub struct Kind {
    /// The manifest's `type`.
    pub name: String,
    /// The names of an atlas's frames.
    pub frames: Vec<String>,
}

pub const SOUNDS: &[&str] = &["aac", "flac", "m4a", "mp3", "oga", "ogg", "opus", "wav"];

const BY_EXTENSION: [(&str, &[&str]); 7] = [
    ("image", Image::EXTENSIONS),
    ("image", &["avif", "ico", "svg"]),
    ("sound", SOUNDS),
    ("font", &["fnt"]),
    ("ttf", &["otf", "ttf", "woff", "woff2"]),
    ("xml", &["xml"]),
    ("bin", &["bin", "dbbin", "ktx", "mp4", "pvr", "skel", "wasm", "webm", "zip"]),
];

/// These come first in a draft.
const IN_DRAFTS: [(&str, &[&str]); 3] =
    [("video", &["mp4", "webm"]), ("spineAtlas", &["atlas"]), ("spineBinary", &["skel"])];

/// What pages and engines load by other ways.
const NO_RESOURCES: &[&str] = &["cjs", "css", "exml", "htm", "html", "js", "md", "mjs", "ts", "webmanifest"];

/// A file of an unknown kind that is larger than this is taken for data, unread.
const LARGEST_READ: u64 = 16 << 20;

impl Kind {
    fn plain(name: &str) -> Self {
        Self { name: name.to_owned(), frames: Vec::new() }
    }
}

/// Whether resources of this type name images that they load themselves.
pub fn has_pages(kind: &str) -> bool {
    ["atlas", "font", "multiatlas", "pct", "pixi", "sheet", "spineAtlas"].contains(&kind)
}

/// Whether games load such files as resources.
pub fn is_resource(path: &ProjectPath) -> bool {
    let is_code =
        path.has_extension(NO_RESOURCES) || path.name().ends_with(".thm.json") || source_map::is_named_so(path);
    !is_code && !path.is_working_file()
}

/// `None` for a file that is no resource, unless its type is `given`. A draft can have types that Egret lacks.
pub fn of(file: &File, given: Option<&str>, is_draft: bool, cx: &Context) -> Result<Option<Kind>> {
    let path = file.path();
    let by_extension =
        || BY_EXTENSION.iter().find(|(_, extensions)| path.has_extension(extensions)).map(|&(name, _)| name);
    if given.is_none() && !is_resource(path) {
        return Ok(None);
    }
    let in_draft =
        || IN_DRAFTS.iter().find(|(_, extensions)| is_draft && path.has_extension(extensions)).map(|&(name, _)| name);
    let by_name = given.or_else(in_draft);
    let by_name = by_name.or_else(|| by_extension().filter(|&name| !is_draft || name != "xml"));
    if let Some(name) = by_name.filter(|name| ["font", "spineAtlas"].contains(name) || !has_pages(name)) {
        return Ok(Some(Kind::plain(name)));
    }
    let is_json = path.has_extension(&["json"]);
    if file.contents().size()? > LARGEST_READ {
        return Ok(Some(Kind::plain(given.unwrap_or(if is_json { "json" } else { "bin" }))));
    }
    let kind: Kind = cx.cached(&(file.contents(), path.extension(), is_draft), |work| {
        work.describe(format_args!("the type of {path}"), [file]);
        let mut kind = by_content(file, is_json, is_draft)?;
        kind.frames.retain(|frame| !frame.is_empty() && !frame.contains(','));
        Ok(kind)
    })?;
    Ok(Some(Kind { name: given.map_or(kind.name, str::to_owned), frames: kind.frames }))
}

fn by_content(file: &File, is_json: bool, is_draft: bool) -> Result<Kind> {
    let bytes = file.contents().bytes()?;
    let Some(text) = file.contents().text().ok().filter(|text| !text.contains('\0')) else {
        let is_sound = [&b"OggS"[..], b"ID3", b"fLaC"].iter().any(|mark| bytes.starts_with(mark))
            || bytes.get(8..12) == Some(b"WAVE");
        return Ok(Kind::plain(match () {
            () if is_json => "json",
            () if is_sound => "sound",
            () if Image::decode(&bytes).is_ok() => "image",
            () => "bin",
        }));
    };
    if pct::is_atlas(text.as_bytes()) {
        let frames = pct::read(&text)?.pages.into_iter().flat_map(|page| page.frames);
        return Ok(Kind { name: "pct".to_owned(), frames: frames.map(|frame| frame.name).collect() });
    }
    Ok(match serde_json::from_str::<Value>(&text) {
        Ok(value) if value.is_object() || value.is_array() => {
            let frames = value["frames"].as_object().map(|frames| frames.keys().cloned().collect());
            match frames {
                Some(frames) if value["file"].is_string() => Kind { name: "sheet".to_owned(), frames },
                Some(frames) if value["meta"]["image"].is_string() => Kind { name: "atlas".to_owned(), frames },
                _ if is_draft => of_other_engines(&value),
                _ => Kind::plain("json"),
            }
        }
        _ if is_json => Kind::plain("json"),
        _ if is_draft && text.contains("<font>") && text.contains("<page ") => Kind::plain("font"),
        _ => Kind::plain(if text.starts_with("<?xml") || file.path().has_extension(&["xml"]) { "xml" } else { "text" }),
    })
}

fn of_other_engines(top: &Value) -> Kind {
    match frames_of(top) {
        Some(frames) => {
            Kind { name: if top["textures"].is_array() { "multiatlas" } else { "atlas" }.to_owned(), frames }
        }
        None if top["tilewidth"].is_number() && top["layers"].is_array() => Kind::plain("tilemap"),
        None if top["skeleton"]["spine"].is_string() => Kind::plain("spineJson"),
        None if top["anims"].is_array() => Kind::plain("animation"),
        None => Kind::plain("json"),
    }
}
