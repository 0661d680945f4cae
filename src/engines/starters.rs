//! The files that `init` writes, which are part of the binary.
//!
//! Each runtime module only wraps the script of its name, so neither needs a build step. `project-template/libs/` has
//! copies of the scripts, which a test keeps equal.

use crate::engines::Engine;

/// Each file of `project-template/`, `runtime/` and `starters/`, by its path in the repository.
const EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

/// The art that the starters take from the template: how the paths start there, and in a starter.
const ART: [(&str, &str); 9] = [
    ("icon.png", "public/icon.png"),
    ("sky.png", "assets/sky.png"),
    ("marsh/egret.aseprite", "assets/egret/fly.aseprite"),
    ("marsh/fish_", "assets/fish/swim_"),
    ("marsh/hills.png", "assets/marsh/hills.png"),
    ("marsh/sun.svg", "assets/marsh/sun.svg"),
    ("marsh/water.png", "assets/marsh/water.png"),
    ("ui/fish.png", "assets/ui/fish.png"),
    ("ui/panel.png", "assets/ui/panel.png"),
];

pub type StarterFiles = Vec<(String, Vec<u8>)>;

/// The files whose paths start with `from`, with `to` in its place.
fn moved(from: &str, to: &str) -> StarterFiles {
    let files =
        EMBEDDED.iter().filter_map(|(path, bytes)| Some((format!("{to}{}", path.strip_prefix(from)?), bytes.to_vec())));
    files.collect()
}

/// The crate of `init --plugin`. A package cannot hold a second `Cargo.toml`, so here that has another name.
pub fn plugin() -> StarterFiles {
    moved("starters/plugin/", "").into_iter().map(|(path, bytes)| (path.replace(".toml.in", ".toml"), bytes)).collect()
}

/// The game for a canvas.
pub fn template() -> StarterFiles {
    moved("project-template/", "")
}

/// What a game of this engine may import.
pub fn runtime(engine: Engine, has_vite: bool) -> StarterFiles {
    let own = format!("{}.", engine.name());
    let starts = ["aigrette.", "mesh.", &own].into_iter().chain(has_vite.then_some("vite"));
    starts.flat_map(|start| moved(&format!("runtime/{start}"), &format!("aigrette/{start}"))).collect()
}

pub fn starter(engine: Engine) -> StarterFiles {
    // Pixi plays no sound without a package of another's.
    let sound = (engine == Engine::Phaser).then_some(("sfx/catch.wav", "assets/sfx/catch.wav"));
    let art =
        ART.into_iter().chain(sound).flat_map(|(from, to)| moved(&format!("project-template/resource/{from}"), to));
    let code =
        [moved("starters/common/", ""), moved(&format!("starters/{}/", engine.name()), ""), runtime(engine, true)];
    art.chain(code.concat()).collect()
}
