//! Phaser's entry of the type `texture`, with which it chooses a GPU format by itself. That entry has one scale, and Phaser reads
//! every page of its atlases as a GPU texture. Any other asset with GPU textures is left to our runtime.

use serde_json::{Map, Value, json};

use crate::ProjectPath;
use crate::catalog::{Asset, Kind};
use crate::formats::variant::Variant;
use crate::refs::References;
use crate::texture::GpuFormat;

/// For each variant, the GPU format of each of its images.
pub struct GpuVariants(Vec<Vec<Option<GpuFormat>>>);

impl GpuVariants {
    /// `None` if the asset has no GPU texture.
    pub fn of(asset: &Asset, references: &References) -> Option<Self> {
        let format = |image: &ProjectPath| GpuFormat::of_file(image.name());
        let formats = |variant: &Variant| match asset.type_name.as_str() {
            "image" => vec![format(&variant.file)],
            "multiatlas" => references.companions(&variant.file).iter().map(format).collect(),
            _ => Vec::new(),
        };
        let all = Vec::from_iter(asset.variants.iter().map(formats));
        all.iter().flatten().any(Option::is_some).then_some(Self(all))
    }

    /// The entry that Phaser loads with no help, if there is one. `ordinary` is the entry of the first variant.
    pub fn entry(&self, asset: &Asset, variants: &[Variant<String>], ordinary: &Value) -> Option<Value> {
        let is_atlas = asset.kind == Kind::Atlas;
        let has_settings = |one: &Variant<String>| !one.pivots.is_empty() || !one.scale9grids.is_empty();
        let needs_runtime = |one: &Variant<String>| one.scale != 1.0 || !is_atlas && has_settings(one);
        let is_mixed = |images: &Vec<Option<GpuFormat>>| images.iter().any(|format| *format != images[0]);
        let in_format = |format: Option<GpuFormat>| {
            variants.iter().zip(&self.0).filter(move |(_, images)| images.first() == Some(&format)).map(|(one, _)| one)
        };
        if asset.listing.frames_are_keys
            || asset.nine_slice.is_some()
            || variants.iter().any(needs_runtime)
            || self.0.iter().any(is_mixed)
            || in_format(None).count() > 1
        {
            return None;
        }
        // Phaser takes the first format that the device has, so the ordinary image comes last.
        let mut urls = Map::new();
        for format in GpuFormat::ALL.map(Some).into_iter().chain([None]) {
            let Some(Variant { file, .. }) = in_format(format).next() else { continue };
            let mut fields = match is_atlas {
                true => json!({ "multiAtlasURL": file, "multiPath": ordinary["path"] }),
                false => json!({ "textureURL": file }),
            };
            if format.is_some() {
                fields["type"] = json!("KTX");
            }
            urls.insert(name(format).to_owned(), fields);
        }
        Some(json!({ "type": "texture", "key": asset.key(), "url": urls }))
    }
}

fn name(format: Option<GpuFormat>) -> &'static str {
    match format {
        Some(GpuFormat::Astc) => "ASTC",
        Some(GpuFormat::Bc7) => "BPTC",
        None => "IMG",
    }
}
