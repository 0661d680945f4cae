//! The JSON formats whose paths stand at fixed places.

use foldhash::HashSet;

use crate::engines::egret::manifest::Manifest;
use crate::engines::egret::names;
use crate::formats::FileFormat;
use crate::formats::json::{self, Object, StringLit, Value};
use crate::refs::Use;
use crate::refs::link::{Base, Constraint, Document, Link, Role, Strength, Syntax};
use crate::{Diagnostic, ProjectPath};

/// The resource types whose loaders are known: Egret's, and those of our atlases.
const KNOWN_TYPES: &str = "image json sound sheet font text bin xml ttf movieclip commonjs mergeJson ktx etc1.ktx pvrtc.ktx \
     pct atlas multiatlas pixi tilemap animation video spineAtlas spineBinary spineJson aseprite atlasXML audioSprite";

/// Whether the format is one of those. Other JSON is read without building a tree.
pub(crate) fn needs_tree(format: FileFormat) -> bool {
    use FileFormat::*;
    !matches!(format, Json | Text | TiledMap | TiledPart | Ldtk | Gltf | SpineSkeleton | WebAppManifest)
}

pub(crate) struct JsonLinks {
    pub document: Document,
    /// The offsets of the strings whose meaning is known.
    pub understood: HashSet<usize>,
}

fn objects<'v, 'a>(parent: &'v Object<'a>, key: &str) -> impl Iterator<Item = &'v Object<'a>> {
    json::array(parent, key).into_iter().flat_map(|list| &list.elements).filter_map(Value::as_object)
}

/// A string, or the strings of a list.
pub(crate) fn strings<'v, 'a>(parent: &'v Object<'a>, key: &str) -> impl Iterator<Item = &'v StringLit<'a>> {
    let values = match json::field(parent, key) {
        Some(Value::Array(list)) => &list.elements[..],
        other => other.map_or(&[][..], std::slice::from_ref),
    };
    values.iter().filter_map(Value::as_string_lit)
}

impl JsonLinks {
    pub fn new(document: Document) -> Self {
        Self { document, understood: HashSet::default() }
    }

    pub fn strong(&mut self, string: &StringLit, base: Base) -> &mut Link {
        let link = Link { base, ..Link::new(json::inside(string), string.value.as_ref(), Syntax::Json) };
        self.understood.insert(link.span.start);
        self.document.links.push_mut(link)
    }

    fn companion(&mut self, name: String) {
        self.document.links.push(Link::unplaced(name, Strength::Companion));
    }

    /// Marks fields that hold names, which are no paths even when they look so.
    pub fn names(&mut self, parent: &Object, keys: &[&str]) {
        let names = keys.iter().flat_map(|key| strings(parent, key));
        self.understood.extend(names.map(|string| json::inside(string).start));
    }

    /// Marks every key and string within a value.
    pub fn all_names(&mut self, value: &Value) {
        match value {
            Value::StringLit(string) => self.understood.extend([json::inside(string).start]),
            Value::Array(list) => list.elements.iter().for_each(|item| self.all_names(item)),
            Value::Object(object) => object.properties.iter().for_each(|field| {
                self.understood.insert(field.range.start + 1);
                self.all_names(&field.value);
            }),
            _ => {}
        }
    }

    pub fn res_manifest(&mut self, top: &Object, manifest: Manifest, faults: Vec<Diagnostic>) -> Role {
        for resource in objects(top, "resources") {
            self.names(resource, &["name", "type", "subkeys", "aliases"]);
            let kind = json::string(resource, "type").map_or("", |kind| &kind.value);
            let constraint = match kind {
                "bin" => Constraint::Encoding,
                _ if KNOWN_TYPES.split(' ').any(|known| known == kind) => Constraint::Nothing,
                _ => Constraint::Siblings,
            };
            let ours = ["variants", "scale9grids", "pivots", "animations"];
            ours.into_iter().filter_map(|key| json::field(resource, key)).for_each(|names| self.all_names(names));
            for url in
                [resource].into_iter().chain(objects(resource, "variants")).filter_map(|one| json::string(one, "url"))
            {
                self.strong(url, Base::Resources).constraint = constraint;
            }
        }
        objects(top, "groups").for_each(|group| self.names(group, &["name", "keys"]));
        self.document.errors = faults;
        Role::ResManifest(Box::new(manifest))
    }

    /// `None` if the file turns out not to be of that format.
    pub fn other(&mut self, format: FileFormat, top: &Object, origin: &ProjectPath) -> Option<Role> {
        match format {
            FileFormat::EgretSheet => self.sheet(top),
            FileFormat::JsonAtlas | FileFormat::Aseprite | FileFormat::Multiatlas => self.atlas(top),
            FileFormat::ScriptManifest => self.script_manifest(top, origin),
            FileFormat::Theme => self.theme(top),
            FileFormat::PhaserAnimations => self.animations(top),
            FileFormat::Movieclip => Some(self.with_image(top, "file", origin)),
            FileFormat::Particles => Some(self.with_image(top, "texture", origin)),
            FileFormat::DragonBonesAtlas => Some(self.with_image(top, "imagePath", origin)),
            FileFormat::AudioSprite => {
                for sound in strings(top, "resources").chain(strings(top, "urls")).chain(strings(top, "src")) {
                    self.strong(sound, Base::File).strength = Strength::Advisory;
                }
                Some(Role::Descriptor)
            }
            _ => None,
        }
    }

    /// An Egret sheet, or a font of the same shape.
    fn sheet(&mut self, top: &Object) -> Option<Role> {
        let (page, frames) = (json::string(top, "file")?, json::field(top, "frames")?);
        self.strong(page, Base::File);
        self.companion(names::derived(&page.value));
        self.frame_names(frames);
        let held = frames.as_object().into_iter().flat_map(|frames| &frames.properties);
        self.document.uses.extend(held.map(|frame| (Use::Holds, frame.name.as_str().to_owned())));
        Some(Role::Sheet)
    }

    /// A JSON hash or array, or a multiatlas.
    fn atlas(&mut self, top: &Object) -> Option<Role> {
        let meta = json::object(top, "meta");
        let holders = meta.map(|meta| (meta, top)).into_iter().chain(objects(top, "textures").map(|page| (page, page)));
        let pages = holders.filter_map(|(a, b)| Some((json::string(a, "image")?, json::field(b, "frames")?)));
        let mut role = None;
        for (page, frames) in pages {
            self.strong(page, Base::File);
            self.frame_names(frames);
            role = Some(Role::Descriptor);
        }
        for other in meta.filter(|_| role.is_some()).into_iter().flat_map(|meta| strings(meta, "related_multi_packs")) {
            self.strong(other, Base::File);
        }
        // Our later pages list the others in inner lists, which Pixi does not load.
        meta.and_then(|meta| json::field(meta, "related_multi_packs"))
            .into_iter()
            .for_each(|names| self.all_names(names));
        role.as_ref().and(json::field(top, "animations")).into_iter().for_each(|names| self.all_names(names));
        for normals in objects(top, "textures").filter_map(|page| json::string(page, "normalMap")) {
            role.as_ref().inspect(|_| self.strong(normals, Base::File).constraint = Constraint::Pixels);
        }
        role
    }

    fn frame_names(&mut self, frames: &Value) {
        match frames {
            Value::Object(frames) => {
                self.understood.extend(frames.properties.iter().map(|frame| frame.range.start + 1));
            }
            Value::Array(frames) => {
                frames.elements.iter().filter_map(Value::as_object).for_each(|f| self.names(f, &["filename"]))
            }
            _ => {}
        }
    }

    fn script_manifest(&mut self, top: &Object, origin: &ProjectPath) -> Option<Role> {
        let [initial, game] = ["initial", "game"].map(|key| json::field(top, key).is_some());
        let scripts = || strings(top, "initial").chain(strings(top, "game"));
        let is_one = (initial || game) && origin.stem().starts_with("manifest")
            || initial && game && scripts().any(|script| script.value.contains(".js"));
        for script in is_one.then(scripts)? {
            self.strong(script, Base::Page);
        }
        Some(Role::ScriptManifest)
    }

    /// Phaser's animations, which name textures and frames.
    fn animations(&mut self, top: &Object) -> Option<Role> {
        objects(top, "anims")
            .filter_map(|animation| json::field(animation, "frames"))
            .for_each(|all| self.all_names(all));
        objects(top, "anims").for_each(|animation| self.names(animation, &["key", "defaultTextureKey"]));
        json::array(top, "anims").map(|_| Role::Other)
    }

    fn theme(&mut self, top: &Object) -> Option<Role> {
        json::array(top, "exmls")?;
        // A skin that the theme holds is not loaded, and its path is only a key.
        let held: Vec<_> = objects(top, "exmls").collect();
        held.iter().for_each(|skin| self.names(skin, &["path"]));
        let defaults = json::object(top, "skins").into_iter().flat_map(|skins| &skins.properties);
        let skins = strings(top, "exmls").chain(defaults.filter_map(|skin| skin.value.as_string_lit()));
        for skin in skins.filter(|skin| held.is_empty() && skin.value.to_lowercase().contains(".exml")) {
            self.strong(skin, Base::Page);
        }
        Some(Role::Theme)
    }

    /// A movieclip, a particle system or a DragonBones atlas. Code hands each its image, mostly one of its own name.
    fn with_image(&mut self, top: &Object, field: &str, origin: &ProjectPath) -> Role {
        let beside = ["png", "jpg", "webp"].map(|extension| format!("{}.{extension}", origin.stem()));
        let named = json::string(top, field).filter(|image| !image.value.is_empty());
        for image in beside.into_iter().chain(named.map(|image| image.value.to_string())) {
            self.companion(names::derived(&image));
            self.companion(image);
        }
        if let Some(image) = named {
            self.strong(image, Base::File).strength = Strength::Advisory;
        }
        Role::Descriptor
    }
}
