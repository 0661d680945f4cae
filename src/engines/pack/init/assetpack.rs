//! What a project's AssetPack config says of names and scales. It is a script, so it is searched and not run.

use std::path::Path;

use crate::plugins::scales::RANGE;

pub struct AssetPack(String);

impl AssetPack {
    pub fn read(folder: &Path) -> Self {
        let names =
            [".assetpack.js", ".assetpack.mjs", "scripts/assetpack-vite-plugin.ts", "vite.config.js", "vite.config.ts"];
        let texts = names.iter().filter_map(|name| std::fs::read_to_string(folder.join(name)).ok());
        Self(texts.flat_map(|text| text.split_whitespace().map(str::to_owned).collect::<Vec<_>>()).collect())
    }

    fn says(&self, key: &str) -> bool {
        self.0.contains(&format!("{key}:true"))
    }

    /// The `names` of `scan` that give its aliases.
    pub fn names(&self) -> &'static str {
        match (self.says("createShortcuts"), self.says("trimExtensions")) {
            (true, true) => "stem",
            (true, false) => "file-name",
            (false, true) => "path",
            (false, false) => "full-path",
        }
    }

    /// Whether frames lack an extension that aliases have.
    pub fn strips_extensions(&self) -> bool {
        self.says("removeFileExtension") && !self.says("trimExtensions")
    }

    /// From the largest down, which it takes for that of the sources.
    pub fn scales(&self) -> Vec<f64> {
        let table = self.0.split_once("resolutions:{").and_then(|(_, rest)| rest.split('}').next()).unwrap_or_default();
        let mut scales: Vec<f64> = table.split(',').filter_map(|pair| pair.split_once(':')?.1.parse().ok()).collect();
        scales.retain(|scale| RANGE.contains(scale));
        scales.sort_by(|a, b| b.total_cmp(a));
        scales
    }
}
