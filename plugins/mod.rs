//! The built-in commands. They have no privileges: a test compiles this folder outside the crate.

#[cfg(any(feature = "audio", feature = "encoders", feature = "font"))]
mod alternatives;
mod archive;
pub mod atlas;
#[cfg(feature = "audio")]
mod audio;
mod budget;
mod checksum;
mod compress;
pub mod costs;
mod deploy;
mod drawing;
mod egret_loader;
mod encodings;
mod engine_manifest;
mod exact_pixels;
mod exec;
#[cfg(feature = "font")]
mod font;
mod format_chooser;
mod generated_script;
mod gpu_textures;
mod groups;
pub mod import;
mod localize;
mod manifest;
pub mod media;
mod mini_game;
mod minify_json;
#[cfg(feature = "encoders")]
mod optimize;
mod palette;
mod pattern;
mod refusal;
mod remove;
mod rename;
mod replace;
mod rule_globs;
pub mod scales;
pub mod scan;
mod scripts;
mod split;
mod tags;
mod tileset;
mod types;
mod url_map;
mod variants;
pub mod version;

use aigrette::catalog::Engine;
use aigrette::formats::artwork::ArtFormat;
use aigrette::{Command, Registry, Result};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

/// A registry with all of them.
pub fn builtins() -> Registry {
    let mut all = Registry::default();
    all.add_with("atlas", atlas::Atlas::new).describe::<atlas::AtlasOptions>("atlas");
    #[cfg(feature = "audio")]
    add(&mut all, "audio", audio::Audio::new);
    #[cfg(not(feature = "audio"))]
    all.add("audio", |serde::de::IgnoredAny| refusal::no_feature::<groups::Groups>("it", "audio"));
    add(&mut all, "budget", budget::Budget::checked);
    add(&mut all, "compress", compress::Compress::checked);
    add(&mut all, "deploy-manifest", deploy::Deploy::checked);
    add(&mut all, "exec", exec::Exec::checked);
    #[cfg(feature = "font")]
    add(&mut all, "font", font::Font::checked);
    #[cfg(not(feature = "font"))]
    all.add("font", |serde::de::IgnoredAny| refusal::no_feature::<groups::Groups>("it", "font"));
    add(&mut all, "groups", Ok::<groups::Groups, _>);
    add(&mut all, "import", import::Import::new);
    all.take_working_files("import", ArtFormat::EXTENSIONS);
    add(&mut all, "localize", localize::Localize::checked);
    add(&mut all, "mini-game", mini_game::MiniGame::checked);
    add(&mut all, "manifest", manifest::Manifest::new);
    all.add_transform("minify-json", Ok::<minify_json::MinifyJson, _>)
        .describe::<minify_json::MinifyJson>("minify-json");
    #[cfg(feature = "encoders")]
    add(&mut all, "optimize", optimize::Optimize::new);
    #[cfg(not(feature = "encoders"))]
    all.add("optimize", |serde::de::IgnoredAny| refusal::no_feature::<groups::Groups>("it", "encoders"));
    for (name, engine) in Engine::MANIFEST_COMMANDS {
        all.add(name, move |options| Ok(engine_manifest::Write(engine, options)))
            .describe::<engine_manifest::EngineManifestOptions>(name);
    }
    add(&mut all, "remove", Ok::<remove::Remove, _>);
    add(&mut all, "rename", rename::Rename::new);
    add(&mut all, "replace", replace::Replace::checked);
    add(&mut all, "scan", scan::Scan::checked);
    add(&mut all, "scripts", Ok::<scripts::Scripts, _>);
    add(&mut all, "split", Ok::<split::Split, _>);
    add(&mut all, "tileset", tileset::Tileset::checked);
    add(&mut all, "types", Ok::<types::Types, _>);
    add(&mut all, "url-map", Ok::<url_map::UrlMap, _>);
    add(&mut all, "variants", variants::Variants::checked);
    add(&mut all, "version", version::Version::checked);
    add(&mut all, "zip", archive::Zip::checked);
    all.leave_placeholders("exec", &["run", "output", "env"]).leave_placeholders("rename", &["to"]);
    all.leave_placeholders("replace", &["with"]).leave_placeholders("zip", &["file"]);
    all
}

fn add<O: DeserializeOwned + JsonSchema + 'static, C: Command + 'static>(
    all: &mut Registry,
    name: &str,
    make: fn(O) -> Result<C>,
) {
    all.add(name, make).describe::<O>(name);
}
