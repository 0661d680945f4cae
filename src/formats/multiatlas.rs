//! Phaser's multiatlas: all pages in one descriptor, each with a list of its frames.

use serde::Serialize;

use super::atlas::PHASERS_NAMES;
use super::atlas::json_frame::Fields;
use super::atlas::{Atlas, AtlasFormat, Capabilities, Loader};
use super::{Frame, Page, json};
use crate::engines::gpu::GpuEngine;
use crate::texture::Size;
use crate::{Diagnostic, Result};

/// The format `phaser`.
pub(super) struct Multiatlas;

impl AtlasFormat for Multiatlas {
    fn extension(&self) -> &str {
        "json"
    }

    fn write(&self, atlas: &Atlas) -> Result<String> {
        Ok(serde_json::to_string(&MultiatlasFile {
            textures: atlas.pages.iter().map(texture).collect::<Result<_>>()?,
        })?)
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            several_pages: true,
            outlines: true,
            meshes: true,
            pivots: true,
            nine_slices: true,
            normal_maps: true,
            ..Default::default()
        }
    }

    fn check_name(&self, frame: &str) -> Result<()> {
        check_name(frame)
    }

    fn loader(&self) -> Loader {
        Loader {
            description: "Phaser's multiatlas: one descriptor for all pages.",
            engine: "Phaser",
            resource_type: "multiatlas",
            has_animation_file: true,
            animates_by_default: true,
            gpu_engines: GpuEngine::PHASERS,
            ..Loader::PLAIN
        }
    }
}

#[derive(Serialize)]
struct MultiatlasFile<'a> {
    textures: Vec<Texture<'a>>,
}

#[derive(Serialize)]
struct Texture<'a> {
    image: &'a str,
    #[serde(rename = "normalMap", skip_serializing_if = "Option::is_none")]
    normal_map: Option<&'a str>,
    format: &'static str,
    size: Size,
    scale: serde_json::Number,
    frames: Vec<NamedFrame<'a>>,
}

#[derive(Serialize)]
struct NamedFrame<'a> {
    filename: &'a str,
    #[serde(flatten)]
    fields: Fields<'a>,
}

/// An error that names the frame, if Phaser cannot have a frame of this name.
fn check_name(name: &str) -> Result<()> {
    let error = || Diagnostic::error(format!("Phaser cannot have a frame named {name:?}")).help("rename the image");
    if name.is_empty() || PHASERS_NAMES.contains(&name) { Err(error()) } else { Ok(()) }
}

fn texture<'a>(page: &'a Page) -> Result<Texture<'a>> {
    let named = |frame: &'a Frame| {
        check_name(&frame.name)?;
        frame.check_upright("a multiatlas")?;
        let mut fields = Fields::of(frame, page.scale);
        fields.borders = None;
        Ok(NamedFrame { filename: &frame.name, fields })
    };
    let frames = page.frames.iter().map(named).collect::<Result<_>>()?;
    let (image, normal_map) = (&*page.file, page.normal_map.as_deref());
    Ok(Texture { image, normal_map, format: "RGBA8888", size: page.size, scale: json::number(page.scale), frames })
}
