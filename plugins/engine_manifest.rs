//! `phaser-pack` and `pixi-manifest`: write the res manifests in the engine's own format, with a section for each group.

use aigrette::catalog::Engine;
use aigrette::{Command, Context, Result};
use schemars::JsonSchema;
use serde::Deserialize;

/// Writes the res manifests in the engine's own format.
#[derive(Deserialize, JsonSchema)]
pub struct EngineManifestOptions {
    /// Where to write, or the pack to add to [default: Phaser's `pack.json` or Pixi's `manifest.json`, beside the first
    /// res manifest]
    file: Option<String>,
}

pub struct Write(pub Engine, pub EngineManifestOptions);

impl Command for Write {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        cx.catalog()?.write_pack(self.0, self.1.file.as_deref(), cx)
    }
}
