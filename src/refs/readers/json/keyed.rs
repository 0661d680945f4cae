//! The JSON formats in which a key means the same at any depth: Tiled's files, web app manifests, Spine's skeletons and
//! compiled skins. They can be large, and are read without building a tree.

use super::shapes::Found;
use crate::formats::json::Text;
use crate::formats::url;
use crate::refs::Use;
use crate::refs::link::{Hold, Link, Role, Syntax};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Tiled,
    WebApp,
    Skeleton,
}

#[derive(Default)]
pub(super) struct Keyed {
    format: Option<Format>,
    /// The values that are paths if the file turns out to be of that format.
    fields: Vec<(Format, Link)>,
    /// The values of `source`, and of the states that set it.
    sources: Vec<String>,
    /// Whether the strings now seen are under the top key `tilesets`, and the names there.
    in_tilesets: bool,
    tilesets: Vec<String>,
    is_skin: bool,
    stretches: bool,
}

impl Keyed {
    pub fn see(&mut self, Text { span, value, depth, is_key, key }: &Text) {
        if *is_key {
            self.in_tilesets = if *depth == 1 { value == "tilesets" } else { self.in_tilesets };
            match (&**value, depth) {
                ("tilewidth" | "tiledversion", 1) => self.format = Some(Format::Tiled),
                ("icons", 1) => self.format = self.format.or(Some(Format::WebApp)),
                ("skeleton", 1) => self.format = self.format.or(Some(Format::Skeleton)),
                ("$path" | "$sC", _) => self.is_skin = true,
                ("scale9Grid" | "fillMode", _) => self.stretches = true,
                _ => {}
            }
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
        let format = match *key {
            "image" | "source" | "template" if url::has_extension(value) => Format::Tiled,
            "src" => Format::WebApp,
            "images" | "audio" if !url::has_extension(value) => Format::Skeleton,
            _ => return,
        };
        let hold = match format {
            Format::WebApp => Hold::Format,
            Format::Tiled if *key == "image" && !is_of_tileset => Hold::Key,
            _ => Hold::Nothing,
        };
        self.fields.push((format, Link { hold, ..Link::new(span.clone(), &**value, Syntax::Json) }));
    }

    /// Whether the file's other strings are paths for certain, even one that is also a resource's name.
    pub fn finish(self, found: &mut Found) -> bool {
        // States set sources far from the grids, so every image of such a file counts.
        let stretched = self.sources.into_iter().filter(|_| self.stretches);
        found.document.uses.extend(stretched.map(|name| (Use::Stretches, name)));
        let Some(format) = self.format.filter(|_| matches!(found.document.role, Role::Other)) else { return false };
        for (_, link) in self.fields.into_iter().filter(|(own, _)| *own == format) {
            found.understood.insert(link.span.start);
            // A skeleton names the folders of the artist's own files.
            found.document.links.extend((format != Format::Skeleton).then_some(link));
        }
        if format == Format::Tiled {
            found.document.role = Role::Descriptor;
            found.document.uses.extend(self.tilesets.into_iter().map(|name| (Use::Tiles, name)));
        }
        format == Format::Tiled
    }
}
