//! Which engine a game runs on. The top-level key `engine` says so. Without it, the chain's manifest command tells, or else
//! the manifests among the input.

use std::fmt;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::ProjectPath;

/// A game engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Engine {
    /// Egret, with res manifests.
    Egret,
    /// Phaser 3 or 4, with asset packs.
    Phaser,
    /// Pixi 8, with a manifest of bundles.
    Pixi,
    /// No engine. Aigrette's own runtime loads a res manifest.
    None,
}

impl Engine {
    /// Whether its loader chooses among the variants of a bitmap font or a Spine atlas.
    #[doc(hidden)]
    pub fn chooses_sheet_variants(self) -> bool {
        self == Self::Pixi
    }

    /// Whether its manifest can state the format, the scale and the size of each file.
    pub(crate) fn describes_sources(self) -> bool {
        self == Self::Pixi
    }

    /// The commands that write an engine's own manifest.
    #[doc(hidden)]
    pub const MANIFEST_COMMANDS: [(&str, Self); 2] = [("phaser-pack", Self::Phaser), ("pixi-manifest", Self::Pixi)];

    /// Whether the game's code registers a TrueType font under the path of its file.
    pub(crate) fn finds_fonts_by_path(self) -> bool {
        self == Self::Egret
    }

    /// As the config spells it.
    pub(crate) fn name(self) -> String {
        self.to_string().to_lowercase()
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// What the config says of the engine.
#[derive(Clone, Copy, Default)]
pub struct EngineHint {
    /// By the key `engine`.
    stated: Option<Engine>,
    /// By a manifest command.
    implied: Option<Engine>,
}

impl EngineHint {
    pub(crate) fn new<'a>(stated: Option<Engine>, mut commands: impl Iterator<Item = &'a str>) -> Self {
        let engine_of = |command| Engine::MANIFEST_COMMANDS.into_iter().find(|&(name, _)| name == command);
        Self { stated, implied: commands.find_map(engine_of).map(|(_, engine)| engine) }
    }

    pub(crate) fn known(self) -> Option<Engine> {
        self.stated.or(self.implied)
    }

    /// The engine that loads a res manifest. A game's own is Egret's, unless the config names another.
    pub(crate) fn of_manifest(self, is_generated: bool, origin: &ProjectPath) -> Engine {
        if is_generated { self.for_folder(origin.folder()) } else { self.known().unwrap_or(Engine::Egret) }
    }

    /// The engine for which `scan` makes a manifest in this folder. `resource/` is Egret's folder.
    pub(crate) fn for_folder(self, folder: &str) -> Engine {
        let by_folder = (folder.split('/').next() == Some("resource")).then_some(Engine::Egret);
        self.stated.or(by_folder).or(self.implied).unwrap_or(Engine::None)
    }
}
