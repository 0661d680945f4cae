//! What `atlas` and `pack` know of a descriptor's format. They ask for a capability, and never for the format's name.

use super::Atlas;
use crate::Result;
use crate::catalog::Conventions;
use crate::engines::gpu::GpuEngine;

/// Writes the descriptors of atlases. Add one with [`Registry::add_atlas_format`](crate::Registry::add_atlas_format).
///
/// Write each page's [`file`](super::Page::file) as it is. Aigrette finds that name in the text, so the page is hashed and
/// renamed like the page of any other format.
pub trait AtlasFormat: Send + Sync {
    /// The extension of a descriptor, without its dot.
    fn extension(&self) -> &str;

    /// The text of one descriptor. The atlas has one page, unless the format has [`several_pages`](Capabilities::several_pages).
    fn write(&self, atlas: &Atlas) -> Result<String>;

    /// What a descriptor can hold. An option that needs more is an error in the config.
    fn capabilities(&self) -> Capabilities {
        Capabilities::default()
    }

    /// An error if the format cannot hold a frame of this name.
    fn check_name(&self, _frame: &str) -> Result<()> {
        Ok(())
    }

    #[doc(hidden)]
    fn loader(&self) -> Loader {
        Loader::PLAIN
    }
}

/// What a descriptor can hold, besides upright rectangles that may be trimmed. Write it as
/// `Capabilities { pivots: true, ..Default::default() }`, because later versions add fields.
#[derive(Clone, Copy, Debug, Default)]
pub struct Capabilities {
    /// All pages of an atlas. Otherwise each page gets a descriptor.
    pub several_pages: bool,
    /// Frames that are turned a quarter clockwise.
    pub rotation: bool,
    /// With `rotation`: frames are turned counter-clockwise instead, as libGDX expects.
    pub counter_clockwise: bool,
    /// Polygons that lie on the page as they do in their images.
    pub outlines: bool,
    /// Any mesh: mirrored polygons and dice too.
    pub meshes: bool,
    /// Pivots.
    pub pivots: bool,
    /// Nine-slice borders.
    pub nine_slices: bool,
    /// The animations of a page. Each animation is then kept on one page.
    pub animations: bool,
    /// The frame rate and the repeat count of an animation.
    pub frame_rates: bool,
    /// The name of each page's [`normal_map`](super::Page::normal_map).
    pub normal_maps: bool,
}

/// How the engine of a built-in format loads it.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Loader {
    /// For the reference.
    pub description: &'static str,
    /// Who draws the frames, for messages.
    pub engine: &'static str,
    /// The `type` of a descriptor in a res manifest.
    pub resource_type: &'static str,
    /// Whether the descriptor of the first page makes the engine load the others.
    pub links_pages: bool,
    /// Whether the engine reads a file's scale and encoding from its name.
    pub reads_file_names: bool,
    /// Whether our runtime chooses among the encodings of each page, though each page is an asset.
    pub chooses_encoding: bool,
    /// Whether frames of one size take less text when they lie in a grid.
    pub has_blocks: bool,
    /// Whether our runtime gets the pivots and the borders from the manifest, because the descriptor has no place for them.
    pub has_runtime_settings: bool,
    /// Whether animations can go into a separate file in Phaser's format.
    pub has_animation_file: bool,
    pub animates_by_default: bool,
    /// Whether the numbers of a frame depend on Egret's texture scale factor.
    pub has_texture_scale: bool,
    /// The engines that load this format with GPU textures as pages.
    pub gpu_engines: &'static [GpuEngine],
    /// Whether the user's template describes the format.
    pub is_template: bool,
    /// The rules for keys that hold in this format, whoever made the manifest.
    pub conventions: Option<Conventions>,
}

impl Loader {
    pub const PLAIN: Self = Self {
        description: "A format of this program's own.",
        engine: "the engine",
        resource_type: "text",
        links_pages: false,
        reads_file_names: false,
        chooses_encoding: false,
        has_blocks: false,
        has_runtime_settings: false,
        has_animation_file: false,
        animates_by_default: false,
        has_texture_scale: false,
        gpu_engines: &[],
        is_template: false,
        conventions: None,
    };

    /// Whether a descriptor has to remember its atlas, because its text may not tell all: we may be unable to parse it, a
    /// tpsheet does not record what was trimmed away, and the page in another tool's Starling XML is often stale.
    pub fn needs_model(&self) -> bool {
        [Self::PLAIN.resource_type, "tpsheet", "atlasXML"].contains(&self.resource_type)
    }
}
