//! The one answer to "what is this file?". The reference graph, `scan`, the catalog and `unpack` all go by it.

use serde::{Deserialize, Serialize};

use super::json::{self, Text};
use super::markup::{self, Node};
use super::{css, godot};
use crate::ProjectPath;
use crate::files::text;

/// The format of a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "most are named as their tools name them")]
pub enum FileFormat {
    Image,
    Sound,
    Video,
    /// TrueType, OpenType or WOFF.
    Font,
    /// An HTML page that can start a game.
    Page,
    /// HTML with no script, such as a form that a game loads.
    HtmlPart,
    Script,
    Stylesheet,
    /// An Egret skin.
    Skin,
    Theme,
    WebAppManifest,
    ResManifest,
    ScriptManifest,
    /// A Phaser asset pack or a Pixi manifest.
    Pack,
    Pct,
    /// An Egret sheet, or a font of the same shape.
    EgretSheet,
    /// A JSON hash or a JSON array.
    JsonAtlas,
    /// A JSON atlas with Aseprite's tags.
    Aseprite,
    Multiatlas,
    StarlingAtlas,
    SpineAtlas,
    Tpsheet,
    CocosPlist,
    /// Any property list in binary form. It may be an atlas of cocos2d.
    BinaryPlist,
    /// A style sheet that Aigrette wrote as an atlas.
    CssAtlas,
    /// Likewise a resource of Godot.
    GodotAtlas,
    Tk2d,
    Utage,
    DragonBonesAtlas,
    Movieclip,
    Particles,
    XmlParticles,
    /// BMFont, as text.
    TextFont,
    /// BMFont, as XML.
    XmlFont,
    TiledMap,
    /// A tileset or a template of Tiled, as JSON.
    TiledPart,
    /// A map, a tileset or a template of Tiled, as XML.
    TiledXml,
    Ldtk,
    Gltf,
    AudioSprite,
    SpineSkeleton,
    SpineBinary,
    PhaserAnimations,
    Json,
    Xml,
    Text,
    #[default]
    Binary,
}

const BY_EXTENSION: [(FileFormat, &[&str]); 10] = [
    (FileFormat::Image, &["png", "jpg", "jpeg", "gif", "webp", "bmp", "avif", "ico", "svg"]),
    (FileFormat::Sound, &["aac", "flac", "m4a", "mp3", "oga", "ogg", "opus", "wav"]),
    (FileFormat::Video, &["mp4", "webm"]),
    (FileFormat::Font, &["otf", "ttf", "woff", "woff2"]),
    (FileFormat::Page, &["htm", "html"]),
    (FileFormat::Script, &["cjs", "js", "mjs"]),
    (FileFormat::Stylesheet, &["css"]),
    (FileFormat::Skin, &["exml"]),
    (FileFormat::SpineBinary, &["skel"]),
    (FileFormat::Binary, &["bin", "dbbin", "ktx", "pvr", "wasm", "zip"]),
];

impl FileFormat {
    /// The format of a file whose extension tells it.
    pub fn of_name(path: &ProjectPath) -> Option<Self> {
        BY_EXTENSION.iter().find(|(_, extensions)| path.has_extension(extensions)).map(|&(format, _)| format)
    }

    /// Whether files of this format have the extension, in any case.
    pub(crate) fn has_extension(self, extension: &str) -> bool {
        let mut own =
            BY_EXTENSION.iter().filter(|&&(format, _)| format == self).flat_map(|(_, extensions)| *extensions);
        own.any(|own| own.eq_ignore_ascii_case(extension))
    }

    /// The format of a file, by its name and its contents.
    pub(crate) fn of(path: &ProjectPath, bytes: &[u8]) -> Self {
        let has_script = || bytes.windows(7).any(|tag| tag.eq_ignore_ascii_case(b"<script"));
        match Self::of_name(path) {
            Some(Self::Page) if path.stem() != "index" && !has_script() => Self::HtmlPart,
            Some(Self::Stylesheet) if css::is_atlas(bytes) => Self::CssAtlas,
            Some(format) => format,
            None => match Self::of_contents(bytes) {
                Self::Text if Self::is_named_as_spine_atlas(path) => Self::SpineAtlas,
                Self::Text | Self::Binary if path.has_extension(&["json"]) => Self::Json,
                Self::Text | Self::Binary if path.has_extension(&["xml"]) => Self::Xml,
                format => format,
            },
        }
    }

    pub(crate) fn is_named_as_spine_atlas(path: &ProjectPath) -> bool {
        path.has_extension(&["atlas"]) || path.name().to_lowercase().ends_with(".atlas.txt")
    }

    pub(crate) fn of_contents(bytes: &[u8]) -> Self {
        if bytes.starts_with(b"bplist") {
            return Self::BinaryPlist;
        } else if !text::may_start(bytes) {
            let is_sound = [&b"OggS"[..], b"ID3", b"fLaC"].iter().any(|mark| bytes.starts_with(mark));
            return match () {
                () if is_sound || bytes.get(8..12) == Some(b"WAVE") => Self::Sound,
                () if matches!(crate::texture::Header::read(bytes), Ok(Some(_))) => Self::Image,
                () => Self::Binary,
            };
        }
        let text = text::lossy(bytes);
        match text.trim_start().as_bytes() {
            start if css::is_atlas(start) => Self::CssAtlas,
            start if godot::is_atlas(start) => Self::GodotAtlas,
            [b'{' | b'[' | b'/', ..] => of_json(&text),
            [b'<', ..] => of_markup(&text),
            _ => of_lines(&text),
        }
    }

    /// Whether it is a bitmap font or a Spine atlas.
    pub fn is_font_or_spine_atlas(self) -> bool {
        matches!(self, Self::TextFont | Self::XmlFont | Self::SpineAtlas)
    }

    /// Whether [`Context::atlases`](crate::Context::atlases) can read its frames.
    pub fn is_atlas(self) -> bool {
        use FileFormat::*;
        matches!(
            self,
            Pct | EgretSheet
                | JsonAtlas
                | Aseprite
                | Multiatlas
                | StarlingAtlas
                | SpineAtlas
                | Tpsheet
                | CocosPlist
                | CssAtlas
                | GodotAtlas
        )
    }
}

fn of_lines(text: &str) -> FileFormat {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let starts = |line: &str, starts: &[&str]| starts.iter().any(|start| line.starts_with(start));
    let is_region = |line: &str| {
        line.split_once(':').is_some_and(|(key, value)| ["bounds", "xy"].contains(&key.trim()) && value.contains(','))
    };
    let mut head = lines.clone().take_while(|line| line.starts_with(['#', ':']));
    match () {
        () if matches!(text.as_bytes(), [b'P', b'C', b'T', b':', b'0'..=b'9', ..]) => FileFormat::Pct,
        () if starts(text.trim_start(), &["info ", "common "]) && text.contains('=') => FileFormat::TextFont,
        () if head.any(|line| starts(line, &[":format=", ":texture=", "# Sprite sheet:"])) => FileFormat::Tpsheet,
        () if lines.by_ref().take(32).any(is_region) => FileFormat::SpineAtlas,
        () => FileFormat::Text,
    }
}

fn of_markup(text: &str) -> FileFormat {
    let mut format = None;
    // The first tag comes early, unless a long comment stands before it.
    for start in [&text.as_bytes()[..text.len().min(4096)], text.as_bytes()] {
        if format.is_none() {
            markup::walk(start, false, |node| {
                let (Node::Tag(tag), None) = (node, format) else { return };
                format = Some(match tag.name.as_str() {
                    _ if tag.attributes.iter().any(|one| one.value.contains("ns.egret.com")) => FileFormat::Skin,
                    "map" | "tileset" | "template" => FileFormat::TiledXml,
                    "font" => FileFormat::XmlFont,
                    "textureatlas" => FileFormat::StarlingAtlas,
                    "particleemitterconfig" => FileFormat::XmlParticles,
                    "plist" if text.contains(">frames<") => FileFormat::CocosPlist,
                    _ if text.starts_with("<?xml") => FileFormat::Xml,
                    _ => FileFormat::Text,
                });
            });
        }
    }
    format.unwrap_or(FileFormat::Text)
}

/// JSON can be large, so its format is told by a few keys, and no tree is built.
fn of_json(text: &str) -> FileFormat {
    const OUTER: &str = "resources groups spritemap file frames meta textures spriteDefinitions textureDataList mc res \
        maxParticles SubTexture tilewidth tiledversion layers defs __header__ asset skeleton anims exmls bundles initial game icons";
    const INNER: [&str; 9] =
        ["frame", "frames", "image", "frameTags", "tilesets", "version", "spine", "images", "hash"];
    let outer_keys: Vec<&str> = OUTER.split(' ').collect();
    // Each key at the top, alone and with each key that is one or two levels inside it.
    let (mut keys, mut outer, mut has_files, mut names_file) = (Vec::new(), None, false, false);
    let is_json = json::each_string(text, |Text { value, depth, is_key, key, .. }| {
        names_file |= depth == 1 && key == "file";
        has_files |= is_key && depth <= 5 && value == "files";
        let inner = match depth {
            1 if is_key => {
                outer = outer_keys.iter().copied().find(|known| *known == value);
                Some("")
            }
            2 | 3 if is_key && outer.is_some() => INNER.into_iter().find(|known| *known == value),
            _ => None,
        };
        keys.extend(outer.zip(inner).filter(|pair| !keys.contains(pair)));
    });
    let (has, within) = (|key| keys.contains(&(key, "")), |outer, inner| keys.contains(&(outer, inner)));
    let has_frames = within("frames", "frame") || has("frames") && within("meta", "image");
    match () {
        () if names_file && has("frames") => FileFormat::EgretSheet,
        () if has_frames && within("meta", "frameTags") => FileFormat::Aseprite,
        () if has_frames => FileFormat::JsonAtlas,
        () if within("textures", "frames") => FileFormat::Multiatlas,
        () if has("spriteDefinitions") => FileFormat::Tk2d,
        () if has("textureDataList") => FileFormat::Utage,
        () if has("spritemap") => FileFormat::AudioSprite,
        () if has("mc") && has("res") => FileFormat::Movieclip,
        () if has("maxParticles") => FileFormat::Particles,
        () if has("SubTexture") => FileFormat::DragonBonesAtlas,
        () if has("tilewidth") && has("layers") => FileFormat::TiledMap,
        () if has("tilewidth") || has("tiledversion") => FileFormat::TiledPart,
        () if has("__header__") || within("defs", "tilesets") => FileFormat::Ldtk,
        () if within("asset", "version") => FileFormat::Gltf,
        () if ["spine", "images", "hash"].into_iter().any(|key| within("skeleton", key)) => FileFormat::SpineSkeleton,
        () if within("anims", "frames") => FileFormat::PhaserAnimations,
        () if has("exmls") => FileFormat::Theme,
        // Other JSON has these keys too. The reader of a manifest checks its shape, and has the last word.
        () if has("resources") && has("groups") => FileFormat::ResManifest,
        () if has("bundles") || has_files => FileFormat::Pack,
        () if has("initial") || has("game") => FileFormat::ScriptManifest,
        () if has("icons") => FileFormat::WebAppManifest,
        () if is_json => FileFormat::Json,
        () => FileFormat::Text,
    }
}
