//! What a game loads, in the same terms for every engine.

use std::collections::BTreeMap;

use crate::diagnostic::Position;
use crate::formats::animation::Animation;
use crate::formats::variant::Variant;
use crate::formats::{FileFormat, url};
use crate::texture::Rect;
use crate::{Diagnostic, ProjectPath};

/// What an asset is to the game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub enum Kind {
    Image,
    /// An image that the engine cuts into cells of one size.
    Spritesheet,
    Atlas,
    /// A sound, or an audio sprite.
    Sound,
    /// A web font or a bitmap font.
    Font,
    Tilemap,
    /// Phaser's animation JSON.
    Animations,
    Json,
    Text,
    Binary,
    Video,
    #[default]
    Other,
}

impl Kind {
    /// The kind of a type in a res manifest or a Phaser pack.
    pub(crate) fn of_type(name: &str) -> Self {
        match name {
            "image" | "svg" | "htmlTexture" => Self::Image,
            "spritesheet" => Self::Spritesheet,
            "atlas" | "atlasPCT" | "atlasXML" | "aseprite" | "multiatlas" | "unityAtlas" | "pct" | "pixi" | "sheet" => {
                Self::Atlas
            }
            "sound" | "audio" | "audioSprite" => Self::Sound,
            "font" | "bitmapFont" | "ttf" => Self::Font,
            "tilemap" | "tilemapCSV" | "tilemapImpact" | "tilemapTiledJSON" => Self::Tilemap,
            "animation" => Self::Animations,
            "json" => Self::Json,
            "text" | "txt" | "xml" | "html" | "glsl" => Self::Text,
            "bin" | "binary" => Self::Binary,
            "video" => Self::Video,
            _ => Self::Other,
        }
    }
}

/// One thing that a game loads by a key: an image, a sound in several formats, or an atlas with its pages.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Asset {
    /// The names by which the game asks for it. Most assets have one.
    pub keys: Vec<String>,
    /// For a new asset, Aigrette detects the kind from the file.
    pub kind: Kind,
    /// Alternative files; the game loads one of them. It is empty if the file is missing, or on another host.
    pub variants: Vec<Variant>,
    /// The files that are loaded with the first variant, such as the pages of an atlas or a font.
    pub companions: Vec<ProjectPath>,
    /// The groups that load it. In Phaser those are sections, and in Pixi bundles.
    pub groups: Vec<String>,
    /// The centre that stretches, if it is a nine-slice image.
    pub nine_slice: Option<Rect>,
    /// The frames and the animations of an atlas, as far as its manifest lists them.
    #[doc(hidden)]
    pub frames: Vec<String>,
    #[doc(hidden)]
    pub animations: Vec<Animation>,
    /// Its type in the words of its manifest. It is empty until that is known.
    #[doc(hidden)]
    pub type_name: String,
    #[doc(hidden)]
    pub listing: Listing,
}

/// Where and how a manifest lists an asset.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct Listing {
    /// The indices of the asset and of its manifest in the catalog.
    pub id: usize,
    pub manifest: usize,
    /// The indices of its section, which is 0 in a res manifest, and of its entry there.
    pub section: usize,
    pub index: usize,
    /// The indices of its groups in the catalog. Two groups may have one name.
    pub groups: Vec<usize>,
    pub(crate) position: Option<Position>,
    /// As a res manifest has it, with any query.
    pub url: String,
    /// The length of what its section puts before each key.
    pub key_prefix: usize,
    /// The fields of its entry for which a frame has no place.
    pub other_fields: Vec<String>,
    /// What keeps it from being a frame, and how to fix that.
    pub fault: Option<(&'static str, &'static str)>,
    /// Whether it is an atlas whose frames were images, and are still asked for by those keys.
    pub frames_are_keys: bool,
    /// Whether it is only a further page of another asset.
    pub is_later_page: bool,
    /// Whether the engine makes animations of those in its descriptor.
    pub makes_animations: bool,
    /// The name of the format, if it is an atlas that a plugin has just packed.
    pub format: String,
    /// A descriptor that stands in the entry itself.
    pub(crate) inline: Option<String>,
}

impl Asset {
    /// An asset for a file of the chain, to [add](crate::catalog::Edit::add) to the catalog.
    pub fn new(key: impl Into<String>, file: &ProjectPath) -> Self {
        let variant = Variant::new(file.clone(), 1.0, file.extension().unwrap_or_default());
        Self { keys: vec![key.into()], variants: vec![variant], ..Self::default() }
    }

    /// An asset of this type, with no key and no file yet.
    #[doc(hidden)]
    pub fn of_type(type_name: &str) -> Self {
        Self { kind: Kind::of_type(type_name), type_name: type_name.to_owned(), ..Self::default() }
    }

    /// The same asset, in this group too.
    #[must_use]
    pub fn in_group(mut self, group: impl Into<String>) -> Self {
        self.groups.push(group.into());
        self
    }

    /// Its first key.
    pub fn key(&self) -> &str {
        self.keys.first().map_or("", String::as_str)
    }

    /// The file of its first variant.
    pub fn file(&self) -> Option<&ProjectPath> {
        self.variants.first().map(|variant| &variant.file)
    }

    /// Each of its keys with its file, as [`AtlasPacker::pack`](crate::atlas::AtlasPacker::pack) takes them.
    pub fn as_frames(&self) -> impl Iterator<Item = (&str, &ProjectPath)> {
        self.keys.iter().filter_map(|key| Some((&key[self.listing.key_prefix.min(key.len())..], self.file()?)))
    }

    /// Its variants and its companions.
    pub fn files(&self) -> impl Iterator<Item = &ProjectPath> {
        self.variants.iter().map(|variant| &variant.file).chain(&self.companions)
    }

    /// Whether its file is on another host.
    #[doc(hidden)]
    pub fn is_external(&self) -> bool {
        url::is_external(&self.listing.url)
    }

    /// Whether it is an image that the engine loads as one plain texture.
    #[doc(hidden)]
    pub fn is_plain_image(&self) -> bool {
        self.type_name == "image"
    }

    /// Points a diagnostic at its entry.
    #[doc(hidden)]
    pub fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.position(self.listing.position)
    }

    /// Its key without folders or an extension.
    pub(crate) fn font_family(&self) -> &str {
        let name = self.key().rsplit('/').next().unwrap_or_default();
        // The key keeps the extension of the source when `font` converts the file.
        name.rsplit_once('.')
            .filter(|(_, extension)| FileFormat::Font.has_extension(extension))
            .map_or(name, |(stem, _)| stem)
    }
}

/// Assets that a game loads together: a group of a res manifest, a section of a Phaser pack, or a Pixi bundle.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Group {
    pub name: String,
    /// The indices of its manifest and of its assets in the catalog.
    pub manifest: usize,
    pub assets: Vec<usize>,
}

/// What an edit does to one manifest.
#[derive(Default)]
pub(crate) struct Changes {
    /// By the indices of the section and of the entry.
    pub entries: BTreeMap<(usize, usize), Change>,
    pub added: Vec<Asset>,
}

pub(crate) enum Change {
    /// The entry stays, with this asset's keys and files.
    Update(Box<Asset>),
    /// These assets take the entry's place.
    Replace(Vec<Asset>),
}
