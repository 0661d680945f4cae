//! Pixi 8, which loads a manifest of bundles. It picks a parser, a scale and an encoding by the names of the files.

mod links;
mod sounds;

use foldhash::HashMap;
use serde_json::{Value, json};

use super::gpu::GpuEngine;
use super::pack::{Entry, PackRules, Section, Writer};
use super::rules::EngineRules;
use crate::catalog::{Asset, Kind};
use crate::formats::FileFormat;
use crate::formats::variant::{Variant, split_ending, split_scale};
use crate::refs::References;
use crate::texture::Header;
use crate::{Context, Diagnostic, ProjectPath, Result};

pub struct Pixi;

impl EngineRules for Pixi {
    fn atlas_format(&self) -> &'static str {
        "pixi"
    }

    fn loads_linked_sheets(&self) -> bool {
        true
    }

    fn gpu_engines(&self) -> &'static [GpuEngine] {
        GpuEngine::PIXIS
    }

    fn find_gpu_engine(&self, _: &Context) -> Result<GpuEngine> {
        Ok(GpuEngine::Pixi)
    }

    fn pack(&self) -> Option<&dyn PackRules> {
        Some(self)
    }
}

impl PackRules for Pixi {
    fn file_name(&self) -> &'static str {
        "manifest.json"
    }

    fn ungrouped(&self) -> &'static str {
        "default"
    }

    fn keyed_formats(&self) -> &'static [&'static str] {
        &["pixi"]
    }

    fn has_cache_for_each_type(&self) -> bool {
        false
    }

    fn asset(&self, _: &Entry, files: Vec<ProjectPath>, references: &References) -> Asset {
        let type_name =
            files.first().map_or("", |file| match FileFormat::of_name(file).or_else(|| references.format(file)) {
                // Only these are plain textures. An SVG or a GIF has a parser of its own.
                Some(FileFormat::Image) if !file.has_extension(&["png", "jpg", "jpeg", "webp", "avif"]) => "svg",
                Some(FileFormat::JsonAtlas | FileFormat::Aseprite) => "atlas",
                Some(
                    format @ (FileFormat::Image
                    | FileFormat::Sound
                    | FileFormat::Video
                    | FileFormat::Font
                    | FileFormat::XmlFont
                    | FileFormat::TextFont),
                ) => self.resource_type(format).unwrap_or_default(),
                _ => file.extension().unwrap_or_default(),
            });
        let variant = |file: &ProjectPath| {
            let ending = split_ending(file.name()).1;
            let (marks, extension) = ending.rsplit_once('.').unwrap_or_default();
            let (scale, format) =
                marks.rsplit_once('.').filter(|(_, format)| !format.ends_with('x')).unwrap_or((marks, extension));
            Variant::new(file.clone(), split_scale(scale).1.unwrap_or(1.0), format)
        };
        let mut asset = Asset { variants: files.iter().map(variant).collect(), ..Asset::of_type(type_name) };
        asset.listing.makes_animations = asset.kind == Kind::Atlas;
        asset
    }

    fn entries(&self, asset: &Asset, section: &Section, writer: &Writer, cx: &mut Context) -> Result<Vec<Value>> {
        let (key, kind) = (asset.key(), asset.type_name.as_str());
        let urls = writer.variants(asset, section).into_iter().map(|variant| variant.file);
        let mut entry = json!({ "alias": Writer::one_or_list(asset.keys.clone()), "src": Writer::one_or_list(urls) });
        if ["pct", "sheet", "multiatlas", "tpsheet", "atlasXML"].contains(&kind) {
            let cause = format!("Pixi cannot load the atlas `{key}`, which has the type `{kind}`");
            return Err(Diagnostic::error(cause).help("give `atlas` the format `pixi`"));
        }
        if asset.kind == Kind::Sound {
            sounds::complete(&mut entry, asset, section, writer, cx)?;
        }
        if kind == "ttf" {
            // Pixi would otherwise name the font after its file, with the hash.
            entry["data"] = json!({ "family": asset.font_family() });
        }
        if let Some((parser, old_name)) = parser(asset, cx) {
            // Early versions of Pixi 8 know only the second field.
            (entry["parser"], entry["loadParser"]) = (json!(parser), json!(old_name));
        }
        if let Some(file) = asset.file().filter(|_| asset.nine_slice.is_some()) {
            let cause = format!("Pixi has no borders for the loose image `{key}`, so its `scale9grid` is lost");
            cx.report(Diagnostic::warning(cause).file(file).help("have `atlas` merge it"));
        }
        if asset.listing.frames_are_keys {
            entry["aigrette"] = json!({ "images": true });
        }
        Ok([vec![entry], later_pages(asset, section, writer, cx)?].concat())
    }

    /// Pixi has one cache for all frames and assets.
    fn faults(&self, assets: &[&Asset], _: &[&str]) -> Vec<Diagnostic> {
        let mut owners: HashMap<&str, Option<&str>> = assets.iter().map(|asset| (asset.key(), None)).collect();
        let warnings = assets.iter().filter_map(|atlas| {
            let shared = atlas.frames.iter().filter_map(|key| Some((key, owners.insert(key, Some(atlas.key()))?)));
            let (key, other) = *shared.collect::<Vec<_>>().first()?;
            let other = other.map_or("an asset".to_owned(), |other| format!("a frame of `{other}`"));
            let cause = format!("the frame `{key}` of `{}` and {other} have one name in Pixi's cache", atlas.key());
            Some(Diagnostic::warning(cause).help("give `atlas` the option `keys = \"full\"`, or rename one"))
        });
        warnings.collect()
    }
}

/// The parser for a file whose extension Pixi does not know, by its present and its earlier name.
fn parser(asset: &Asset, cx: &Context) -> Option<(&'static str, &'static str)> {
    let file = asset.file()?;
    // An animated GIF is left to `pixi.js/gif`.
    let is_animated = || {
        let header = || Header::read(&cx.file(file)?.contents().bytes().ok()?).ok()?;
        file.has_extension(&["gif"]) && header().is_some_and(|header| header.is_animated)
    };
    match asset.type_name.as_str() {
        "json" | "tilemap" | "animation" if !file.has_extension(&["json"]) => Some(("json", "loadJson")),
        "text" | "xml" if !file.has_extension(&["txt", "atlas"]) => Some(("text", "loadTxt")),
        "image" if !file.has_extension(&["png", "jpg", "jpeg", "webp", "avif", "svg", "ktx"]) && !is_animated() => {
            Some(("texture", "loadTextures"))
        }
        _ => None,
    }
}

/// An entry for each page of our atlas after the first. Pixi loads those pages with the first, but `unloadBundle` frees only
/// what the bundle lists.
fn later_pages(asset: &Asset, section: &Section, writer: &Writer, cx: &mut Context) -> Result<Vec<Value>> {
    let mut variants = Vec::new();
    for first in asset.variants.iter().filter(|_| asset.type_name == "pixi").filter_map(|one| cx.file(&one.file)) {
        let linked = cx.atlas_summary(first)?.linked;
        variants.push((
            first.path().clone(),
            linked.iter().map(|name| first.path().sibling(name)).collect::<Result<Vec<_>>>()?,
        ));
    }
    let mut entries = Vec::new();
    for index in 0..variants.iter().map(|(_, pages)| pages.len()).max().unwrap_or_default() {
        let (mut urls, number) = (Vec::new(), index + 2);
        for (first, pages) in &variants {
            urls.push(
                writer.url(&pages.get(index).cloned().map_or_else(|| empty_page(first, number, cx), Ok)?, section),
            );
        }
        entries.push(json!({
            "alias": format!("{}#{number}", asset.key()),
            "src": Writer::one_or_list(urls),
            "data": { "ignoreMultiPack": true },
            "aigrette": { "page": number },
        }));
    }
    Ok(entries)
}

/// Stands for a page that a small scale does not need. Without it Pixi would load that page of a larger scale.
fn empty_page(first: &ProjectPath, number: usize, cx: &mut Context) -> Result<ProjectPath> {
    let (stem, ending) = split_ending(first.name());
    let path = first.sibling(&format!("{stem}-empty{number}{ending}"))?;
    if cx.file(&path).is_none() {
        cx.create_file(&path, "{}")?;
    }
    Ok(path)
}
