//! Egret, and its res manifest. Our own runtime reads that format too, and `scan` keeps its list in it for every engine.

pub mod assets;
pub mod init;
mod lints;
pub mod manifest;
pub mod names;
pub mod roots;
pub mod skin;

use foldhash::{HashMap, HashSet};

use super::gpu::GpuEngine;
use super::rules::{EngineRules, basic_type};
use crate::catalog::{Asset, Conventions};
use crate::formats::FileFormat;
use crate::{Context, Diagnostic, Result};

pub struct Egret;

impl EngineRules for Egret {
    fn find_gpu_engine(&self, _: &Context) -> Result<GpuEngine> {
        Err(Diagnostic::error("Egret cannot load GPU textures in ASTC or BC7")
            .help("choose another `encoding`, such as `auto`"))
    }

    fn atlas_format(&self) -> &'static str {
        "egret"
    }

    fn scanned_manifest(&self) -> (&'static str, Conventions) {
        ("default.res.json", Conventions::NAMED_BY_GAME)
    }

    fn resource_type(&self, format: FileFormat) -> Option<&'static str> {
        basic_type(format)
    }

    fn whole_images(&self, assets: &[&Asset]) -> HashMap<usize, String> {
        let clips = assets.iter().filter(|asset| asset.type_name == "movieclip");
        let clip_images: HashSet<String> =
            clips.filter_map(|clip| Some(format!("{}.png", clip.key().rsplit_once('.')?.0))).collect();
        let reason = |image: &Asset| {
            let stem = image.file()?.stem().trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches('_');
            let by_name = stem.ends_with("_tex").then_some("DragonBones and movieclips name their textures so");
            by_name.or(clip_images.contains(image.key()).then_some("it is a movieclip's image"))
        };
        assets.iter().filter_map(|image| Some((image.listing.id, reason(image)?.to_owned()))).collect()
    }
}
