//! The engines that load GPU textures. Each needs a file of its own, because it uploads the blocks as they are.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Diagnostic;
use crate::texture::GpuStorage;

/// An engine that loads GPU textures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum GpuEngine {
    /// Phaser 3.60 or a later Phaser 3: the top row first, with premultiplied alpha.
    Phaser3,
    /// Phaser 4: the bottom row first, with premultiplied alpha.
    Phaser4,
    /// Pixi 8: the top row first, with straight alpha.
    Pixi,
    /// Pixi 8 with the runtime's `installPixi`: the top row first, with premultiplied alpha, so that sprites can fade.
    PixiPremultiplied,
}

impl GpuEngine {
    /// The versions of Phaser.
    pub const PHASERS: &[Self] = &[Self::Phaser3, Self::Phaser4];

    /// Pixi without and with our runtime.
    pub const PIXIS: &[Self] = &[Self::Pixi, Self::PixiPremultiplied];

    /// Whether it is right only with our runtime. Aigrette never chooses such an engine by itself.
    pub fn needs_runtime(self) -> bool {
        self == Self::PixiPremultiplied
    }

    /// What the summary has to tell of it.
    pub fn notice(self) -> Option<Diagnostic> {
        match self {
            Self::Phaser3 | Self::Phaser4 => None,
            Self::Pixi => Some(
                Diagnostic::info("Pixi draws a GPU texture too dark while the `alpha` of its sprite is below 1")
                    .help("if sprites fade, choose the `gpu-engine` `pixi-premultiplied`, and call `installPixi`"),
            ),
            Self::PixiPremultiplied => {
                Some(Diagnostic::info("the game needs the runtime's `installPixi` for its GPU textures"))
            }
        }
    }

    /// The rows and the alpha that it expects.
    pub fn storage(self) -> GpuStorage {
        GpuStorage { is_bottom_first: self == Self::Phaser4, is_premultiplied: self != Self::Pixi }
    }

    /// Whether it can repeat a GPU texture. Phaser 3 copies the picture of a `TileSprite` to a canvas, which takes only images.
    pub fn can_tile(self) -> bool {
        self != Self::Phaser3
    }

    /// Whether it loads an atlas that has both GPU textures and ordinary pages without our runtime.
    pub fn loads_mixed_atlases(self) -> bool {
        Self::PIXIS.contains(&self)
    }

    /// Lists engines as the config spells them: "`phaser3` or `phaser4`".
    pub fn choices(engines: &[Self]) -> String {
        Vec::from_iter(engines.iter().map(|engine| serde_json::json!(engine).to_string().replace('"', "`")))
            .join(" or ")
    }
}
