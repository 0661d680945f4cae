//! Egret games, whose page, scripts and resources are all ours to publish.

mod atlas;
mod game;
mod input;

use std::path::Path;

use self::atlas::Choice;
use self::game::Game;
use self::input::Input;
use crate::Diagnostic;
use crate::diagnostic::count;
use crate::engines::init_text::{line, list, quote};
use crate::engines::preset::Preset;

/// The text of `aigrette.toml`, with what was found. `None` if the folder has no sign of Egret, unless it `is_egret`.
pub fn config(folder: &Path, is_egret: bool, preset: Preset, said: &mut Vec<Diagnostic>) -> Option<String> {
    let game = Game::find(folder, is_egret)?;
    let input = Input::of(&game);
    let choice = Choice::of(&game, &input);

    let manifests: Vec<_> = game.manifests().collect();
    let kind = match game.is_source {
        _ if game.is_mini_game => "a mini-game",
        true => "an Egret source tree",
        false => "an Egret release",
    };
    let mut lines = vec![format!("found {kind} with {}", count(manifests.len(), "res manifest"))];
    let entry = if game.is_mini_game { "the first script" } else { "an entry page" };
    lines.extend(game.pages.iter().map(|page| format!("{page}: {entry}")));
    lines.extend(manifests.iter().map(|&(path, manifest)| {
        let (resources, groups) =
            (count(manifest.resources.len(), "resource"), count(manifest.groups().len(), "group"));
        format!(
            "{path}: {resources} in {}/, {groups}",
            Some(game.graph.resource_root(path)).filter(|root| !root.is_empty()).unwrap_or(".")
        )
    }));
    lines.push(format!("input: {}", input.globs.join(", ")));
    let left_out = [&input.left_out[..], &input.exclude].concat();
    lines.extend((!left_out.is_empty()).then(|| format!("left out: {}", left_out.join(", "))));
    let rest = if choice.merges_ungrouped { ", and those that no group has by folder" } else { "" };
    lines.extend((!manifests.is_empty()).then(|| format!("images are merged by {}{rest}", choice.by)));
    said.extend(lines.into_iter().map(|line| Diagnostic::info(line).command("init")));
    said.extend(game.problems());
    Some(write(&game, &input, &choice, preset))
}

fn write(game: &Game, input: &Input, choice: &Choice, preset: Preset) -> String {
    // A mini-game gets only the files that every browser can load.
    let preset = if game.is_mini_game { Preset::Exact } else { preset };
    let (encoding, smaller) = (preset.atlas_encoding(), preset.commands());
    let (input, exclude) =
        (list(&input.globs), line(!input.exclude.is_empty(), format!("exclude = {}", list(&input.exclude))));
    let root = line(!game.top.is_empty(), format!("root = {}", quote(&game.top)));
    let nine_slice = "nine-slice = \"loose\"  # this version of Egret drops the grids of a sheet's frames";
    let nine_slice = line(choice.drops_grids, nine_slice.to_owned());
    let ungrouped = "ungrouped = \"folder\"  # \"loose\" has the game load each such image only when it needs it";
    let ungrouped = line(choice.merges_ungrouped, ungrouped.to_owned());
    let (by, meaning) = (choice.by, choice.meaning());
    let has_manifest = !game.is_mini_game || game.manifests().next().is_some();
    let atlas = format!(
        r#"
# {meaning}
[[publish.commands]]
use = "atlas"
format = "egret"  # sheets, which Egret's own loader reads
by = "{by}"
{ungrouped}trim = "none"  # "tight" makes pages smaller; it is safe unless code slices, meshes or cuts up images
{nine_slice}{encoding}
# Groups load the sheets instead of the images, so that Egret can free them.
[[publish.commands]]
use = "groups"
"#
    );
    let (engine, atlas) = if has_manifest { ("egret", atlas.as_str()) } else { ("none", "") };
    let scripts = if game.has_scripts_to_shrink() { SCRIPTS } else { "" };
    let end = if game.is_mini_game { BUDGET } else { VERSION };
    format!(
        r#"engine = "{engine}"

# What the game loads. `aigrette check` lists what is missing or unused.
input = {input}
{exclude}{root}
[build]
out = "dist/build"

[publish]
out = "dist/publish"
{atlas}{smaller}{scripts}{end}"#
    )
}

const SCRIPTS: &str = r#"
# Libraries are replaced by their `.min.js` twins, and the scripts of manifest.json are joined.
[[publish.commands]]
use = "scripts"
"#;

const VERSION: &str = r#"
# Files are named by their hash, and references follow.
[[publish.commands]]
use = "version"
# controller = "version.js"  # adds a script that gives a `?v=` to the files that must keep their names
"#;

/// The platform versions a package as a whole, so a mini-game needs no hashes.
const BUDGET: &str = r#"
# WeChat's limits. Remove a line if you do not upload every file.
[[publish.commands]]
use = "budget"
packages.main = { size = "4 MiB" }
release = { size = "30 MiB" }
"#;
