//! What a reader finds in one file, before anything is known of the others.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::symbols::{Symbols, Use};
use crate::engines::egret::manifest::Manifest;
use crate::engines::pack::Pack;
use crate::formats::markup::Attribute;
use crate::formats::{FileFormat, url};
use crate::{Diagnostic, ProjectPath, Result};

/// Finds the references in the files of one format. Add one with [`Registry::add_reader`](crate::Registry::add_reader).
pub trait Reader: Send + Sync {
    /// Whether the file at this path may be of this format. Only such files are read.
    fn accepts(&self, path: &ProjectPath) -> bool;

    /// The links in the file, or `None` if it is not of this format after all.
    fn read(&self, path: &ProjectPath, bytes: &[u8]) -> Result<Option<Vec<Link>>>;
}

/// What surrounds a link, and so how a new URL is escaped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Syntax {
    /// Text with no escapes. Commas and quotes in a new URL are percent-encoded.
    Plain,
    /// A JSON string.
    Json,
    /// A JavaScript string or template.
    Script,
    /// An attribute of HTML or XML.
    Markup,
    /// A URL that nothing need enclose, as in CSS and `srcset`. Whatever could end it is percent-encoded.
    Bare,
}

/// A URL in a file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Link {
    pub(crate) span: Range<usize>,
    pub(crate) url: String,
    pub(crate) syntax: Syntax,
    pub(crate) strength: Strength,
    pub(crate) base: Base,
    /// What the format puts before the URL, such as a `<base href>`.
    pub(crate) prefix: String,
    pub(crate) constraint: Constraint,
    /// Whether it is a string that code hands straight to a loader.
    pub(crate) is_whole: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Strength {
    /// The format defines the field as a path.
    Strong,
    /// Likewise, but loaders pass over it and take the image from the game's code. So it is often stale.
    Advisory,
    /// The `source` of a skin: a resource's name, or else a path.
    NameOrPath,
    /// A string in a script or in unknown JSON, which may be a path.
    Weak,
    /// A path in text that we cannot rewrite. It pins its target.
    Mention,
    /// No text at all: by convention the file works on this image, which must therefore stay whole.
    Companion,
    /// A path that code puts together, with `*` for each part that is not known. It pins all that match.
    Computed,
    /// A string that may be the start of paths, such as a folder. It pins all that start so.
    Start,
    /// The path of a script in a `require` call. In a mini-game it leads from the file's folder, and is rewritten. Elsewhere it
    /// may be only a key in a bundle's table of modules, and pins its target.
    Required,
    /// An extension, such as the `.png` that code puts after a name. It pins the files whose names the script spells.
    Extension,
    /// An ending that a script may put in the place of its own. If there is such a file, it pins both.
    OwnName,
    /// A URL on some host, or from the top of one. The game may be hosted there, so it pins the files that it ends with.
    Hosted,
    /// Text in a binary or a very large file. It pins the files whose names it ends with.
    Tail,
}

impl Strength {
    /// Whether the format defines the text as a path, which therefore names one file at most.
    pub fn is_field(self) -> bool {
        matches!(self, Self::Strong | Self::Advisory | Self::NameOrPath)
    }

    /// Whether it only may name its targets.
    pub fn is_pattern(self) -> bool {
        matches!(self, Self::Computed | Self::Start | Self::Extension | Self::OwnName | Self::Hosted | Self::Tail)
    }
}

/// The folder against which a strong link resolves. The others try every folder that may be meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Base {
    /// The file's own.
    File,
    /// The manifest's resource root, to which even a URL that starts with `/` is appended.
    Resources,
    /// That of the page which loads the file.
    Page,
}

/// What a link forbids its target, short of a new name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Constraint {
    Nothing,
    /// To leave its folder, which is also stated elsewhere.
    Folder,
    /// To take another format, since the link states it or is an icon's.
    Format,
    /// To lose any exact value of its pixels, as a normal map would in a lossy encoding.
    Pixels,
    /// To be encoded anew, since code gets its bytes and no picture.
    Encoding,
    /// To change, since the link comes with its digest.
    Contents,
    /// To take a new name, if Phaser loads the file, since code then uses the text as a key.
    Key,
    /// To part from the files of its own name beside it, which an unknown loader may derive from the URL.
    Siblings,
}

impl Link {
    /// A field that its format defines as a path from the file's own folder. `span` is the bytes that a
    /// rewrite replaces, without any quotes, and `url` is what they say once their escapes are undone.
    pub fn new(span: Range<usize>, url: impl Into<String>, syntax: Syntax) -> Self {
        let (strength, base, constraint) = (Strength::Strong, Base::File, Constraint::Nothing);
        Self { span, url: url.into(), syntax, strength, base, prefix: String::new(), constraint, is_whole: false }
    }

    /// Makes the URL resolve against the folder of the game's page instead.
    #[must_use]
    pub fn against_page(self) -> Self {
        Self { base: Base::Page, ..self }
    }

    /// Says that the URL cannot be rewritten, so its target must keep its name.
    #[must_use]
    pub fn fixed(self) -> Self {
        Self { strength: Strength::Mention, ..self }
    }

    pub(crate) fn of_attribute(attribute: &Attribute) -> Self {
        Self::new(attribute.span.clone(), attribute.value.trim(), Syntax::Markup)
    }

    /// A link that nothing rewrites, and that so needs no span.
    pub(crate) fn unplaced(url: impl Into<String>, strength: Strength) -> Self {
        Self { strength, ..Self::new(0..0, url, Syntax::Plain) }
    }

    /// Whether it has a scheme or a host, and so names nothing in the project.
    pub(crate) fn is_external(&self) -> bool {
        url::is_external(&self.url) || url::is_external(&self.prefix)
    }

    /// Whether it has bytes of a legacy encoding, which we cannot read and must not rewrite.
    pub(crate) fn has_invalid_bytes(&self) -> bool {
        self.url.contains(char::REPLACEMENT_CHARACTER)
    }

    /// Whether it is the `source` of a skin, and cannot be a path.
    pub(crate) fn is_bare_name(&self) -> bool {
        self.strength == Strength::NameOrPath && !self.url.contains(['/', '\\']) && !url::has_extension(&self.url)
    }

    /// A string that names a file if it happens to resolve to one.
    pub(crate) fn weak(span: Range<usize>, text: &str, syntax: Syntax) -> Option<Self> {
        let possible = url::split(text).0.len() <= 2048 && Self::may_be_in(text) && !text.contains('\n');
        possible.then(|| Self {
            strength: Strength::Weak,
            constraint: Constraint::Folder,
            ..Self::new(span, text, syntax)
        })
    }

    /// False for most strings, at a glance: a path has a dot or a slash.
    pub(crate) fn may_be_in(text: &str) -> bool {
        text.bytes().any(|byte| byte == b'.' || byte == b'/')
    }

    /// The same link, found in a text whose offsets are not the file's. It can only pin.
    pub(crate) fn displaced(self) -> Self {
        let has_text = self.strength.is_field() || matches!(self.strength, Strength::Weak | Strength::Required);
        Self { span: 0..0, ..if has_text { self.fixed() } else { self } }
    }

    /// The same link, in a text that starts `offset` bytes into the file.
    pub(crate) fn shifted(self, offset: usize) -> Self {
        Self { span: self.span.start + offset..self.span.end + offset, ..self }
    }
}

/// What a file is, as far as that matters to the files around it.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) enum Role {
    /// An HTML page. Players reach it by its name.
    Page,
    #[serde(skip)]
    ResManifest(Box<Manifest>),
    /// `{initial, game}`.
    ScriptManifest,
    #[serde(skip)]
    Pack(Box<Pack>),
    /// An Egret sheet or a PCT atlas, whose loaders read the pages' names from it.
    Sheet,
    /// Any other atlas, a font, a map or a particle system. Code that loads it may name its images too.
    Descriptor,
    /// A Spine atlas, whose pages' names are also the keys under which code hands over their textures.
    SpineAtlas,
    Theme,
    /// Browsers know a service worker by its URL, and install it again only when its bytes change.
    ServiceWorker,
    /// It looks like a manifest, and is no JSON.
    BrokenManifest,
    #[default]
    Other,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Document {
    pub(crate) format: FileFormat,
    pub(crate) role: Role,
    pub(crate) links: Vec<Link>,
    /// Texts that may be the names of resources or groups.
    pub(crate) uses: Vec<(Use, String)>,
    pub(crate) symbols: Symbols,
    /// Every short string of a script that has a link of `Strength::Extension`.
    pub(crate) words: BTreeSet<String>,
    /// Whether it says that the values in its images must stay exact: they are premultiplied, or have a colour key.
    pub(crate) needs_exact_pixels: bool,
    /// Why the file, or a part of it, cannot be read.
    #[serde(skip)]
    pub(crate) errors: Vec<Diagnostic>,
}

impl Document {
    pub(crate) fn new(role: Role, links: Vec<Link>) -> Self {
        Self { role, links, ..Self::default() }
    }

    /// Takes in a document that this one holds as a string, where nothing can be rewritten.
    pub(crate) fn embed(&mut self, inner: Self) {
        self.include(inner, |link| (!link.is_bare_name()).then(|| link.displaced()));
    }

    /// Takes in a document that is a part of this one, with what `place` makes of each link.
    pub(crate) fn include(&mut self, inner: Self, place: impl FnMut(Link) -> Option<Link>) {
        self.links.extend(inner.links.into_iter().filter_map(place));
        self.uses.extend(inner.uses);
        self.symbols.wanted.extend(inner.symbols.wanted);
        self.symbols.held.extend(inner.symbols.held);
        self.words.extend(inner.words);
    }

    /// Itself as bytes. A res manifest or a pack has none, since it is read as quickly as those would be.
    pub fn to_bytes(&self) -> Option<Vec<u8>> {
        rmp_serde::to_vec(self).ok()
    }

    #[doc(hidden)]
    pub fn is_manifest(&self) -> bool {
        matches!(self.role, Role::ResManifest(_) | Role::ScriptManifest | Role::Pack(_))
    }
}

impl From<Vec<Link>> for Document {
    fn from(links: Vec<Link>) -> Self {
        Self::new(Role::Other, links)
    }
}
