//! Phaser 3 and 4, which load asset packs.

mod entries;
mod links;
mod textures;
mod version;

use serde_json::Value;

use super::gpu::GpuEngine;
use super::pack::{Entry, PackRules, Section, Writer};
use super::rules::{EngineRules, common_type};
use crate::catalog::{Asset, Kind};
use crate::formats::FileFormat;
use crate::formats::variant::Variant;
use crate::refs::References;
use crate::{Context, Diagnostic, ProjectPath, Result};

pub struct Phaser;

impl EngineRules for Phaser {
    fn atlas_format(&self) -> &'static str {
        "phaser"
    }

    fn resource_type(&self, format: FileFormat) -> Option<&'static str> {
        match format {
            // Phaser makes animations of the tags only under this type.
            FileFormat::Aseprite => Some("aseprite"),
            FileFormat::StarlingAtlas => Some("atlasXML"),
            FileFormat::AudioSprite => Some("audioSprite"),
            _ => common_type(format),
        }
    }

    fn gpu_engines(&self) -> &'static [GpuEngine] {
        GpuEngine::PHASERS
    }

    fn find_gpu_engine(&self, cx: &Context) -> Result<GpuEngine> {
        version::gpu_engine(cx)
    }

    fn pack(&self) -> Option<&dyn PackRules> {
        Some(self)
    }
}

impl PackRules for Phaser {
    fn file_name(&self) -> &'static str {
        "pack.json"
    }

    fn ungrouped(&self) -> &'static str {
        "ungrouped"
    }

    fn keyed_formats(&self) -> &'static [&'static str] {
        &["pct", "phaser"]
    }

    fn has_cache_for_each_type(&self) -> bool {
        true
    }

    fn asset(&self, entry: &Entry, mut files: Vec<ProjectPath>, _: &References) -> Asset {
        let (type_name, fields) = (entry.kind(), entry.fields());
        let kind = Kind::of_type(type_name);
        let ours: Vec<Variant<String>> =
            serde_json::from_value(fields["aigrette"]["variants"].clone()).unwrap_or_default();
        let plain = |file: ProjectPath| Variant::new(file.clone(), 1.0, file.extension().unwrap_or_default());
        let variants = if ["audio", "video", "texture"].contains(&type_name) {
            files.drain(..).map(plain).collect()
        } else if !ours.is_empty() && ours.len() == files.len() {
            ours.iter().zip(files.drain(..)).map(|(variant, file)| variant.at(file)).collect()
        } else {
            // An atlas, a font or an audio sprite is its descriptor. The images and the sounds are its companions.
            let has_descriptor = matches!(kind, Kind::Atlas | Kind::Sound) || type_name == "bitmapFont";
            let main = files.iter().position(|file| !has_descriptor || !file.is_media());
            Vec::from_iter(main.map(|main| plain(files.remove(main))))
        };
        let mut asset = Asset { variants, companions: files, ..Asset::of_type(type_name) };
        if type_name == "texture"
            && asset.variants.len() == fields["url"].as_object().map_or(0, |formats| formats.len())
        {
            asset.kind = if entry.multi_atlases().next().is_some() { Kind::Atlas } else { Kind::Image };
            // The ordinary image is last in the entry, and first among variants.
            asset.variants.rotate_right(usize::from(!fields["url"]["IMG"].is_null()));
            return asset;
        }
        // A descriptor may stand in the place of its URL.
        let inline = ["atlasURL", "url"].map(|key| &fields[key]).into_iter().find(|value| value.is_object());
        asset.listing.inline = inline.map(Value::to_string);
        asset.listing.makes_animations = ["animation", "aseprite"].contains(&type_name);
        asset
    }

    fn entries(&self, asset: &Asset, section: &Section, writer: &Writer, cx: &mut Context) -> Result<Vec<Value>> {
        entries::of(asset, section, writer, cx)
    }

    fn faults(&self, _: &[&Asset], groups: &[&str]) -> Vec<Diagnostic> {
        let error =
            || Diagnostic::error("Phaser cannot load a pack that has a section named `files`").help("rename the group");
        Vec::from_iter(groups.contains(&"files").then(error))
    }
}
