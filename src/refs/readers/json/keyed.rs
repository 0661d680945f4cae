//! The JSON formats in which a key means the same at any depth: Tiled, LDtk, glTF, web app manifests, Spine's skeletons and
//! compiled skins. They can be large, and are read without building a tree.

use super::shapes::JsonLinks;
use crate::formats::json::Text;
use crate::formats::{FileFormat, url};
use crate::refs::Use;
use crate::refs::link::{Constraint, Link, Role, Strength, Syntax};

#[derive(Default)]
pub(crate) struct KeyedJson {
    format: FileFormat,
    /// The values that the format defines as paths.
    fields: Vec<Link>,
    /// The values of `source`, and of the states that set it.
    sources: Vec<String>,
    /// Whether the strings now seen are under the top key `tilesets`, and the names there.
    in_tilesets: bool,
    tilesets: Vec<String>,
    is_skin: bool,
    stretches: bool,
}

impl KeyedJson {
    pub fn new(format: FileFormat) -> Self {
        Self { format, ..Self::default() }
    }

    fn is_tiled(&self) -> bool {
        matches!(self.format, FileFormat::TiledMap | FileFormat::TiledPart)
    }

    pub fn see(&mut self, Text { span, value, depth, is_key, key }: &Text) {
        if *is_key {
            self.in_tilesets = if *depth == 1 { self.is_tiled() && value == "tilesets" } else { self.in_tilesets };
            self.is_skin |= value == "$path" || value == "$sC";
            self.stretches |= value == "scale9Grid" || value == "fillMode";
            return;
        }
        if self.is_skin && ["source", "value"].contains(key) {
            self.sources.push(value.to_string());
        }
        let is_of_tileset = self.in_tilesets && *depth == 3;
        self.tilesets.extend((is_of_tileset && *key == "name").then(|| value.to_string()));
        // Its path is often that on the artist's disk.
        let file = (is_of_tileset && *key == "image").then(|| value.rsplit(['/', '\\']).next()?.rsplit_once('.'));
        self.tilesets.extend(file.flatten().map(|(stem, _)| stem.to_owned()));
        let (strength, constraint) = match (self.format, *key) {
            (_, "image" | "source" | "template") if self.is_tiled() && url::has_extension(value) => (
                Strength::Strong,
                if *key == "image" && !is_of_tileset { Constraint::Key } else { Constraint::Nothing },
            ),
            (FileFormat::Ldtk, "relPath" | "bgRelPath" | "externalRelPath") => (Strength::Advisory, Constraint::Key),
            (FileFormat::Gltf, "uri") if !value.starts_with("data:") => (Strength::Strong, Constraint::Format),
            (FileFormat::WebAppManifest, "src") => (Strength::Strong, Constraint::Format),
            (FileFormat::SpineSkeleton, "images" | "audio") if !url::has_extension(value) => {
                (Strength::Strong, Constraint::Nothing)
            }
            _ => return,
        };
        self.fields.push(Link { strength, constraint, ..Link::new(span.clone(), &**value, Syntax::Json) });
    }

    /// Whether the file's other strings are paths for certain, even one that is also a resource's name.
    pub fn finish(self, found: &mut JsonLinks) -> bool {
        let is_tiled = self.is_tiled();
        // States set sources far from the grids, so every image of such a file counts.
        let stretched = self.sources.into_iter().filter(|_| self.stretches);
        found.document.uses.extend(stretched.map(|name| (Use::Stretches, name)));
        found.document.uses.extend(self.tilesets.into_iter().map(|name| (Use::Tiles, name)));
        found.understood.extend(self.fields.iter().map(|link| link.span.start));
        // A skeleton names the folders of the artist's own files.
        found.document.links.extend(self.fields.into_iter().filter(|_| self.format != FileFormat::SpineSkeleton));
        let is_map = is_tiled || self.format == FileFormat::Ldtk;
        if is_map || self.format == FileFormat::Gltf {
            found.document.role = Role::Descriptor;
        }
        is_map
    }
}
