//! The text of `aigrette.toml` for a Phaser or a Pixi game.

use super::Package;
use super::assetpack::AssetPack;
use super::sources::{GameCode, Sources};
use crate::engines::Engine;
use crate::engines::init_text::{line, list, quote};
use crate::engines::preset::Preset;

pub fn write(
    sources: &Sources,
    engine: Engine,
    package: &Package,
    assetpack: Option<&AssetPack>,
    preset: Preset,
) -> String {
    let format = match engine {
        Engine::Pixi => "pixi",
        _ if package.reads_pct() => "pct",
        _ => "phaser",
    };
    let (input, root) =
        (list(&sources.input), line(!sources.root.is_empty(), format!("root = {}", quote(&sources.root))));
    let [build, publish] = ["build", "publish"].map(|profile| match &sources.public {
        Some(public) => {
            let base = line(*public != sources.root, "base-url = \"packed/\"".to_owned());
            format!("out = {}\n{base}", quote(&format!("{public}/packed")))
        }
        None => format!("out = \"dist/{profile}\"\n"),
    });
    let commands = match (assetpack, &sources.scanned) {
        (Some(assetpack), _) => assetpack.commands(preset),
        (None, Some(scanned)) => of_folder(scanned, engine, format, preset),
        (None, None) => of_packs(engine, format) + &preset.atlas_encoding() + &preset.commands(),
    };
    let name = engine.name();
    let types = line(sources.public.is_some(), format!("\n{TYPES}"));
    let hashed =
        line(package.has("vite"), "hash-manifests = true  # the Vite plugin tells the game their names".to_owned());
    format!(
        r#"engine = "{name}"

# What the game loads. `aigrette check` lists what is missing or unused.
input = {input}
{root}
[build]
{build}inherit = true  # the commands below, so that keys are the same as in a release
skip = ["version"]
override.atlas = {{ effort = "fast" }}

[publish]
{publish}
{commands}{types}
# Files are named by their hash, and references follow.
[[publish.commands]]
use = "version"
{hashed}"#
    )
}

const TYPES: &str = r#"# assets.d.ts in the output has every key, frame, group and animation.
[[publish.commands]]
use = "types""#;

fn of_packs(engine: Engine, format: &str) -> String {
    let need = match engine {
        Engine::Pixi => "the game must then get them with `Assets.get` or `Texture.from`",
        _ => "the game must then call `installPhaser`, of aigrette/phaser.js or its module",
    };
    format!(
        r#"# With `keyed = "merge"` the images of a section share an atlas and keep their keys;
# {need}.
[[publish.commands]]
use = "atlas"
format = "{format}"
keyed = "loose"
trim = "none"  # "tight" makes pages smaller; give what the game tiles or slices `tiled = true` in a rule
"#
    )
}

fn of_folder(
    GameCode { folder, has_namesakes, backgrounds, import }: &GameCode,
    engine: Engine,
    format: &str,
    preset: Preset,
) -> String {
    let (folder, names) = (quote(folder), if *has_namesakes { "full-path" } else { "path" });
    let keys = line(engine == Engine::Pixi, "keys = \"full\"  # Pixi has one cache for all frames".to_owned());
    let strips = line(*has_namesakes, "strip-extensions = true".to_owned());
    let (encoding, smaller) = (preset.atlas_encoding(), preset.commands());
    let rule = format!(
        "\n# These are as large as backgrounds.\n[[publish.commands.rules]]\nmatch = {}\nloose = true",
        list(backgrounds)
    );
    let rule = line(!backgrounds.is_empty(), rule);
    let convert = if engine == Engine::Pixi { "pixi-manifest" } else { "phaser-pack" };
    format!(
        r#"{import}# Each file gets a name, and each first folder becomes a group.
[[publish.commands]]
use = "scan"
folder = {folder}
names = "{names}"

[[publish.commands]]
use = "atlas"
format = "{format}"
by = "folder"
{keys}{strips}{encoding}{rule}{smaller}
[[publish.commands]]
use = "{convert}"
"#
    )
}
