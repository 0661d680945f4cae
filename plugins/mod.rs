//! The built-in commands. They have no privileges: a test compiles this folder outside the crate.

pub mod atlas;
mod deploy;
mod descriptor;
mod groups;
mod manifest;
mod nine_patch;
mod optimize;
mod packs;
pub mod scales;
pub mod scan;
mod types;
mod variants;
mod version;

use aigrette::Registry;
use aigrette::formats::pack::Engine;

/// A registry with all of them.
pub fn builtins() -> Registry {
    let mut registry = Registry::default();
    registry
        .add("atlas", atlas::Atlas::new)
        .add("deploy-manifest", deploy::Deploy::new)
        .add("groups", |()| Ok(groups::Groups))
        .add("manifest", manifest::Manifest::new)
        .add("optimize", optimize::Optimize::new)
        .add("phaser-pack", |options| Ok(packs::Convert(Engine::Phaser, options)))
        .add("pixi-manifest", |options| Ok(packs::Convert(Engine::Pixi, options)))
        .add("scan", scan::Scan::new)
        .add("types", |options: types::Types| Ok(options))
        .add("variants", variants::Variants::new)
        .add("version", version::Version::new);
    registry
}

/// A count with its noun, such as `1 page` or `2 pages`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
