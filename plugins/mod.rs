//! The built-in commands. They have no privileges: a test compiles this folder outside the crate.

pub mod atlas;
mod groups;
mod manifest;
mod optimize;
mod phaser_pack;
mod scan;
mod version;

use aigrette::Registry;

/// A registry with the commands `atlas`, `groups`, `manifest`, `optimize`, `phaser-pack`, `scan` and `version`.
pub fn builtins() -> Registry {
    let mut registry = Registry::default();
    registry
        .add("atlas", atlas::Atlas::new)
        .add("groups", |()| Ok(groups::Groups))
        .add("manifest", manifest::Manifest::new)
        .add("optimize", optimize::Optimize::new)
        .add("phaser-pack", |options: phaser_pack::PhaserPack| Ok(options))
        .add("scan", |options: scan::Scan| Ok(options))
        .add("version", version::Version::new);
    registry
}

/// A count with its noun, such as `1 page` or `2 pages`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
