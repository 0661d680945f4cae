//! What `package.json` says of a game.

use std::path::Path;

use serde_json::Value;

use crate::engines::Engine;

const BUNDLERS: [&str; 10] = [
    "vite",
    "webpack",
    "parcel",
    "parcel-bundler",
    "rollup",
    "esbuild",
    "@rspack/core",
    "@rsbuild/core",
    "next",
    "react-scripts",
];

/// Null for a game that has none.
pub struct Package(Value);

impl Package {
    pub fn read(folder: &Path) -> Self {
        let bytes = std::fs::read(folder.join("package.json")).unwrap_or_default();
        Self(
            crate::files::text::decode(&bytes)
                .ok()
                .and_then(|text| serde_json::from_str(&text).ok())
                .unwrap_or_default(),
        )
    }

    pub fn exists(&self) -> bool {
        self.0.is_object()
    }

    fn version(&self, name: &str) -> Option<&str> {
        ["dependencies", "devDependencies"].iter().find_map(|list| self.0[list][name].as_str())
    }

    pub fn has(&self, name: &str) -> bool {
        self.version(name).is_some()
    }

    pub fn script(&self, name: &str) -> Option<&str> {
        self.0["scripts"][name].as_str()
    }

    /// The names of the scripts that have this word.
    pub fn scripts_with(&self, word: &str) -> impl Iterator<Item = &String> {
        let scripts = self.0["scripts"].as_object().into_iter().flatten();
        scripts
            .filter(move |(_, line)| line.as_str().is_some_and(|line| line.split_whitespace().any(|part| part == word)))
            .map(|(name, _)| name)
    }

    pub fn engine(&self) -> Option<Engine> {
        [("phaser", Engine::Phaser), ("pixi.js", Engine::Pixi)]
            .into_iter()
            .find(|(name, _)| self.has(name))
            .map(|(_, engine)| engine)
    }

    pub fn has_bundler(&self) -> bool {
        BUNDLERS.iter().any(|name| self.has(name))
    }

    /// PCT came with Phaser 4. A version that is not plainly that or later may be an earlier one.
    pub fn reads_pct(&self) -> bool {
        let major =
            |version: &str| version.trim_start_matches(['^', '~', '=', '>', 'v']).split('.').next()?.parse().ok();
        self.version("phaser").and_then(major).is_some_and(|major: u32| major >= 4)
    }
}
