//! The type of a resource: by the file's extension where that tells, and otherwise by what is in it.

use aigrette::formats::pct;
use aigrette::texture::Image;
use aigrette::{Context, File, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Serialize, Deserialize)]
pub struct Kind {
    /// The manifest's `type`.
    pub name: String,
    /// The names of an atlas's frames.
    pub frames: Vec<String>,
}

const BY_EXTENSION: [(&str, &[&str]); 7] = [
    ("image", Image::EXTENSIONS),
    ("image", &["avif", "ico", "svg"]),
    ("sound", &["aac", "flac", "m4a", "mp3", "oga", "ogg", "opus", "wav"]),
    ("font", &["fnt"]),
    ("ttf", &["otf", "ttf", "woff", "woff2"]),
    ("xml", &["xml"]),
    ("bin", &["bin", "dbbin", "ktx", "mp4", "pvr", "skel", "wasm", "webm", "zip"]),
];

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
    ["atlas", "font", "pct", "sheet"].contains(&kind)
}

/// `None` for a file that is no resource, unless its type is `given`.
pub fn of(file: &File, given: Option<&str>, cx: &Context) -> Result<Option<Kind>> {
    let path = file.path();
    let by_extension =
        || BY_EXTENSION.iter().find(|(_, extensions)| path.has_extension(extensions)).map(|&(name, _)| name);
    let is_code =
        path.has_extension(NO_RESOURCES) || [".thm.json", ".js.map"].iter().any(|end| path.name().ends_with(end));
    if given.is_none() && (is_code || path.is_working_file()) {
        return Ok(None);
    }
    if let Some(name) = given.or_else(by_extension).filter(|name| !["atlas", "pct", "sheet"].contains(name)) {
        return Ok(Some(Kind::plain(name)));
    }
    let is_json = path.has_extension(&["json"]);
    if file.contents().size()? > LARGEST_READ {
        return Ok(Some(Kind::plain(given.unwrap_or(if is_json { "json" } else { "bin" }))));
    }
    let kind: Kind = cx.cached(&(file.contents(), is_json), |work| {
        work.describe(format_args!("the type of {path}"), [file]);
        let mut kind = by_content(file, is_json)?;
        kind.frames.retain(|frame| !frame.is_empty() && !frame.contains(','));
        Ok(kind)
    })?;
    Ok(Some(Kind { name: given.map_or(kind.name, str::to_owned), frames: kind.frames }))
}

fn by_content(file: &File, is_json: bool) -> Result<Kind> {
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
                _ => Kind::plain("json"),
            }
        }
        _ if is_json => Kind::plain("json"),
        _ => Kind::plain(if text.starts_with("<?xml") { "xml" } else { "text" }),
    })
}
