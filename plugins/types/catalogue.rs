//! Every name by which a game can ask for something, in the same terms for all engines.

use std::collections::{BTreeMap, BTreeSet};

use aigrette::formats::animation::Animation;
use aigrette::formats::pack::{Engine, Entry, Section};
use aigrette::formats::res::Resource;
use aigrette::refs::References;
use aigrette::texture::Image;
use aigrette::{Context, ProjectPath, Result};

use super::super::descriptor::Names;

pub const KINDS: [&str; 11] =
    ["image", "spritesheet", "atlas", "sound", "font", "tilemap", "json", "text", "binary", "video", "other"];

/// The types of res manifests and of Phaser, and the extensions by which Pixi goes.
const WORDS: [(&str, &str); 10] = [
    ("image", "image svg avif htmlTexture"),
    ("spritesheet", "spritesheet"),
    ("atlas", "atlas atlasPCT atlasXML aseprite multiatlas unityAtlas pct pixi sheet"),
    ("sound", "sound audio audioSprite aac flac m4a mp3 oga ogg opus wav"),
    ("font", "font bitmapFont fnt otf ttf woff woff2"),
    ("tilemap", "tilemap tilemapCSV tilemapImpact tilemapTiledJSON"),
    ("json", "json"),
    ("text", "text txt xml html glsl"),
    ("binary", "bin binary"),
    ("video", "video mp4 webm"),
];

fn kind_of(word: &str) -> &'static str {
    let listed = WORDS.iter().find(|(_, words)| words.split(' ').any(|known| known == word)).map(|&(kind, _)| kind);
    listed.unwrap_or(if Image::EXTENSIONS.contains(&word) { "image" } else { "other" })
}

#[derive(Default)]
pub struct Catalogue {
    pub keys: BTreeMap<&'static str, BTreeSet<String>>,
    /// `None` for an atlas whose frames cannot be read.
    pub frames: BTreeMap<String, Option<BTreeSet<String>>>,
    pub groups: BTreeSet<String>,
    pub animations: BTreeSet<String>,
}

impl Catalogue {
    /// A game that has packs loads by those, so the res manifests count only if it has none.
    pub fn of(references: &References, cx: &Context) -> Result<Self> {
        let (mut all, selected) = (Self::default(), |path| cx.file(path).is_some_and(|file| cx.selects(file)));
        let packs: Vec<_> = references.packs().filter(|(path, _)| selected(*path)).collect();
        for &(path, pack) in &packs {
            for section in pack.sections() {
                all.groups.extend(Some(section.name().to_owned()).filter(|name| !name.is_empty()));
                for entry in section.entries.iter().filter(|entry| entry.fields()["aigrette"]["page"].is_null()) {
                    let files: Vec<_> = references.of_entry(path, entry).iter().map(|to| to.to()).collect();
                    all.add_entry((pack.engine(), section, entry), &files, references, cx)?;
                }
            }
        }
        for (_, manifest) in references.manifests().filter(|(path, _)| packs.is_empty() && selected(*path)) {
            all.groups.extend(manifest.groups().iter().map(|group| group.name().to_owned()));
            manifest.resources.iter().for_each(|resource| all.add_resource(resource));
        }
        Ok(all)
    }

    fn add_resource(&mut self, resource: &Resource) {
        self.keys.entry(kind_of(resource.kind())).or_default().insert(resource.name().to_owned());
        let frames: BTreeSet<String> = resource.subkeys().map(str::to_owned).collect();
        if kind_of(resource.kind()) == "atlas" {
            self.keys.entry("image").or_default().extend(frames.clone());
            self.frames.insert(resource.name().to_owned(), Some(frames).filter(|frames| !frames.is_empty()));
        }
        let animations: Vec<Animation> = resource.parsed("animations").unwrap_or_default();
        self.animations.extend(animations.into_iter().map(|animation| animation.name));
    }

    fn add_entry(
        &mut self,
        (engine, section, entry): (Engine, &Section, &Entry),
        files: &[&ProjectPath],
        references: &References,
        cx: &Context,
    ) -> Result<()> {
        let extension = files.first().and_then(|file| file.extension()).unwrap_or_default().to_lowercase();
        let mut kind = kind_of(if engine == Engine::Pixi { &extension } else { entry.kind() });
        let mut names = Names::default();
        if kind == "atlas" || entry.kind() == "animation" || engine == Engine::Pixi && kind == "json" {
            let descriptor = files.iter().find(|file| !file.has_extension(Image::EXTENSIONS));
            let inline =
                ["atlasURL", "url"].map(|key| &entry.fields()[key]).into_iter().find(|value| value.is_object());
            names = inline.map(Names::in_json).unwrap_or_default();
            let linked = descriptor.into_iter().flat_map(|file| references.from(file)).map(|to| to.to());
            let linked = linked.filter(|file| engine == Engine::Pixi && file.has_extension(&["json"]));
            for file in descriptor.copied().into_iter().chain(linked).filter_map(|file| cx.file(file)) {
                names.add(Names::in_file(file, cx)?);
            }
            kind = if names.frames.is_some() { "atlas" } else { kind };
        }
        // Phaser makes no animations of those in an atlas for Pixi.
        if engine == Engine::Pixi || ["animation", "aseprite"].contains(&entry.kind()) {
            self.animations.extend(names.animations);
        }
        let with_prefix = |key: &str| [section.key_prefix(), key].concat();
        if entry.fields()["aigrette"]["images"] == true {
            self.keys.entry("image").or_default().extend(names.frames.iter().flatten().map(|key| with_prefix(key)));
        } else if entry.kind() != "animation" {
            self.keys.entry(kind).or_default().extend(entry.keys().map(with_prefix));
            self.frames
                .extend(entry.keys().filter(|_| kind == "atlas").map(|key| (with_prefix(key), names.frames.clone())));
        }
        Ok(())
    }
}
