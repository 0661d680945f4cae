//! The built-in commands. They have no privileges: a test compiles this folder outside the crate.

mod archive;
pub mod atlas;
mod budget;
mod checksum;
mod compress;
pub mod costs;
mod deploy;
mod descriptor;
mod exact_pixels;
mod exec;
mod groups;
mod manifest;
pub mod media;
mod minify_json;
mod nine_patch;
#[cfg(feature = "encoders")]
mod optimize;
mod packs;
mod pattern;
mod remove;
mod rename;
mod replace;
pub mod scales;
pub mod scan;
mod split;
mod types;
mod variants;
mod version;

use aigrette::formats::pack::Engine;
use aigrette::{Command, Diagnostic, Registry, Result};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

/// A registry with all of them.
pub fn builtins() -> Registry {
    let mut all = Registry::default();
    add(&mut all, "atlas", atlas::Atlas::new);
    add(&mut all, "budget", budget::Budget::checked);
    add(&mut all, "compress", compress::Compress::checked);
    add(&mut all, "deploy-manifest", deploy::Deploy::checked);
    add(&mut all, "exec", exec::Exec::checked);
    add(&mut all, "groups", Ok::<groups::Groups, _>);
    add(&mut all, "manifest", manifest::Manifest::new);
    all.add_transform("minify-json", Ok::<minify_json::MinifyJson, _>)
        .describe::<minify_json::MinifyJson>("minify-json");
    #[cfg(feature = "encoders")]
    add(&mut all, "optimize", optimize::Optimize::new);
    #[cfg(not(feature = "encoders"))]
    all.add("optimize", |serde::de::IgnoredAny| no_encoders::<groups::Groups>("it"));
    add(&mut all, "phaser-pack", |options| Ok(packs::Convert(Engine::Phaser, options)));
    add(&mut all, "pixi-manifest", |options| Ok(packs::Convert(Engine::Pixi, options)));
    add(&mut all, "remove", Ok::<remove::Remove, _>);
    add(&mut all, "rename", rename::Rename::new);
    add(&mut all, "replace", replace::Replace::checked);
    add(&mut all, "scan", scan::Scan::checked);
    add(&mut all, "split", Ok::<split::Split, _>);
    add(&mut all, "types", Ok::<types::Types, _>);
    add(&mut all, "variants", variants::Variants::checked);
    add(&mut all, "version", version::Version::checked);
    add(&mut all, "zip", archive::Zip::checked);
    all
}

fn add<O: DeserializeOwned + JsonSchema + 'static, C: Command + 'static>(
    all: &mut Registry,
    name: &str,
    make: fn(O) -> Result<C>,
) {
    all.add(name, make).describe::<O>(name);
}

/// The error for options that cannot be honoured.
fn refuse<T>(cause: &str, remedy: &str) -> Result<T> {
    Err(Diagnostic::error(cause).help(remedy))
}

fn no_encoders<T>(what: &str) -> Result<T> {
    let cause = format!("{what} needs the Cargo feature `encoders`, and this program was built without it");
    refuse(&cause, "build it with the default features of `aigrette`")
}

/// A count with its noun, such as `1 page` or `2 pages`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
