//! How a source project is built, and into which folder. A bundler's config is a script, so it is searched and not run.

use std::path::Path;

use crate::ProjectPath;
use crate::engines::pack::init::Package;
use crate::store::source::Listing;

pub struct Bundler {
    /// The command line that builds the game.
    pub command: &'static str,
    pub out: String,
}

impl Bundler {
    pub fn find(folder: &Path, package: &Package, listing: &Listing) -> Option<Self> {
        package.has_bundler().then_some(())?;
        let is_config = |path: &ProjectPath| ["vite", "webpack"].iter().any(|start| path.as_str().starts_with(start));
        let configs = listing.files.iter().filter(|file| is_config(&file.path));
        let stated = { configs }.find_map(|file| stated_out(&file.contents.text().ok()?));
        let built = ["dist", "build", "out"].into_iter().find(|name| folder.join(name).join("index.html").is_file());
        let usual = if package.has("react-scripts") { "build" } else { "dist" };
        let command = match () {
            () if package.script("build").is_none() && package.has("vite") => "npx vite build",
            () if package.script("build").is_none() && package.has("webpack") => "npx webpack --mode production",
            () => "npm run build",
        };
        Some(Self { command, out: stated.unwrap_or_else(|| built.unwrap_or(usual).to_owned()) })
    }
}

/// The folder in Vite's `outDir: "www"`, or in webpack's `path: resolve(__dirname, "www")`.
fn stated_out(config: &str) -> Option<String> {
    let after_output = || config.split_once("output:")?.1.split_once("path:");
    let line = config.split_once("outDir:").or_else(after_output)?.1.lines().next()?;
    let name = line.split(['"', '\'', '`']).nth(1)?;
    ProjectPath::new(name.trim_start_matches("../").trim_matches('/')).ok().map(|path| path.to_string())
}
