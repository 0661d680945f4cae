//! `init` for any game that has an HTML page and loads its files by URL: a hand-written one, or the finished build of any engine
//! or bundler. The game's code does not change.

mod bundler;
mod game;

use std::path::Path;

use self::game::WebGame;
use super::Engine;
use super::init_text::{line, list, quote};
use super::pack::init::Package;
use super::preset::{AUTO, FONT, MINIFY, OPUS, Preset};
use crate::Diagnostic;
use crate::diagnostic::count;
use crate::formats::FileFormat;
use crate::globs::escape;

const LOSSLESS: &str = r#"
# Images become lossless WebP where that is smaller. No pixel changes; `init --preset small` shows how to save more.
[[publish.commands]]
use = "optimize"
encoding = "webp"
"#;

const URL_MAP: &str = r#"
# Some URLs cannot be rewritten, such as computed ones. A small script sends those to a hashed copy that the browser supports.
[[publish.commands]]
use = "url-map"
"#;

/// The text of `aigrette.toml`, with what was found and what is left to do. `None` if the folder holds no such game.
pub fn config(
    folder: &Path,
    engine: Engine,
    package: &Package,
    preset: Preset,
    said: &mut Vec<Diagnostic>,
) -> Option<String> {
    let game = WebGame::find(folder, package)?;
    let is_free = |name: &&str| game.bundler.as_ref().is_none_or(|own| own.out != *name) && !folder.join(name).exists();
    let out = ["dist", "release"].into_iter().find(is_free).unwrap_or("aigrette-output");

    let kind = if engine == Engine::None { "web".to_owned() } else { engine.to_string() };
    let mut lines = vec![match &game.pages[..] {
        [] => format!("found a {kind} game that a bundler builds into {}/", game.root),
        [page] => format!("found a {kind} game with the page {page}"),
        pages => format!("found a {kind} game with {}", count(pages.len(), "page")),
    }];
    lines
        .extend((game.pinned > 0).then(|| {
            format!("`url-map` serves {}, because not all URLs can be rewritten", count(game.pinned, "file"))
        }));
    lines.extend((!game.exclude.is_empty()).then(|| format!("left out: {}", game.exclude.join(", "))));
    let build = game.bundler.iter().map(|bundler| format!("run `{}` before each `aigrette publish`", bundler.command));
    let steps = build.chain([
        "run `aigrette publish`, and then `aigrette verify`, which plays the release in your browser".to_owned(),
        format!(
            "deploy {}/, and add {out}/ and .aigrette/ to .gitignore",
            format!("{out}/publish/{}", game.root).trim_end_matches('/')
        ),
    ]);
    lines.extend(steps.zip(1..).map(|(step, number)| format!("to do, {number}: {step}")));
    said.extend(lines.into_iter().map(|line| Diagnostic::info(line).command("init")));
    Some(write(&game, engine, preset, out))
}

fn write(game: &WebGame, engine: Engine, preset: Preset, out: &str) -> String {
    let input = match game.root.as_str() {
        "" => line(
            !game.exclude.is_empty(),
            format!(
                "\n# Players need none of these. Keys and working files are never published.\nexclude = {}",
                list(&game.exclude)
            ),
        ),
        root => format!(
            "\n# The bundler's finished build.\ninput = [{}]\nroot = {}\n",
            quote(&format!("{}/**", escape(root))),
            quote(root)
        ),
    };
    let is_small = preset == Preset::Small;
    let (has_images, has_sounds) = (game.may_have_format(FileFormat::Image), game.may_have_format(FileFormat::Sound));
    let commands = [
        (has_images, if is_small { AUTO } else { LOSSLESS }),
        (has_sounds && is_small, OPUS),
        (game.may_have(|path| path.has_extension(&["ttf", "otf"])), FONT),
        (game.may_have(|path| path.has_extension(&["json"])), MINIFY),
        (game.pinned > 0 || game.pages.is_empty() || is_small && (has_images || has_sounds), URL_MAP),
    ];
    let commands: String = commands.into_iter().filter_map(|(is_wanted, text)| is_wanted.then_some(text)).collect();
    format!(
        r#"engine = "{}"
{input}
[build]
out = "{out}/build"

[publish]
out = "{out}/publish"
{commands}
# Files are named by their hash, and references follow.
[[publish.commands]]
use = "version"
"#,
        engine.name()
    )
}
