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
    /// Whether `ui/sky.png` also has the key `sky.png`, unless another asset would have it too.
    #[serde(default)]
    shortcuts: bool,
    /// Whether each key also stands without its extension, unless another asset would have it too.
    #[serde(default, rename = "trim-extensions")]
    trim_extensions: bool,
}

pub struct Write(pub Engine, pub EngineManifestOptions);

impl Command for Write {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let mut catalog = cx.catalog()?;
        if self.1.shortcuts || self.1.trim_extensions {
            catalog.add_aliases(|key| self.1.aliases(key));
        }
        catalog.write_pack(self.0, self.1.file.as_deref(), cx)
    }
}

impl EngineManifestOptions {
    fn aliases(&self, key: &str) -> Vec<String> {
        let name = key.rsplit('/').next().filter(|_| self.shortcuts);
        let whole = || [key].into_iter().chain(name);
        let trimmed = whole()
            .filter_map(|key| key.rsplit_once('.').filter(|(_, end)| self.trim_extensions && !end.contains('/')));
        whole().chain(trimmed.map(|(start, _)| start)).map(str::to_owned).collect()
    }
}
