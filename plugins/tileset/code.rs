//! What the game's scripts do with tilesets, with the values of their constants filled in.

use std::collections::{BTreeMap, BTreeSet};

use aigrette::refs::{Argument, TileCode};
use aigrette::{Context, File, ProjectPath, Result};
use rayon::prelude::*;

/// A call of Phaser's loader. `None` is a value that the code computes.
pub struct Load {
    pub script: ProjectPath,
    pub kind: String,
    pub key: Option<String>,
    pub urls: Vec<String>,
}

/// A call of `addTilesetImage`. `None` is a value that the code computes.
pub struct TilesetUse {
    pub script: ProjectPath,
    pub name: Option<String>,
    pub key: Option<String>,
    /// The width and the height of a tile. Each is `Missing`, a `Number` or `Unknown`.
    pub tile_size: [Argument; 2],
    pub has_gaps: bool,
    /// The key of its map: `Missing` for a map that the code makes by itself, a `Text`, or `Unknown`.
    pub map: Argument,
}

#[derive(Default)]
pub struct GameCode {
    pub loads: Vec<Load>,
    pub tilesets: Vec<TilesetUse>,
    /// The keys of the textures that are drawn, and of those that are cut or read as a whole image, each with a script that does so.
    pub drawn: BTreeMap<String, ProjectPath>,
    pub cut: BTreeMap<String, ProjectPath>,
    /// The paths of images that go to something else than Phaser's loader.
    pub other_paths: BTreeMap<String, ProjectPath>,
    /// A script that calls `setSpacing`.
    pub sets_spacing: Option<ProjectPath>,
    /// A script that draws Tiled maps by itself, and knows no spacing.
    pub ignores_spacing: Option<ProjectPath>,
    /// Whether the engine is known to be Phaser 3, from its script in the chain or from the installed package.
    pub is_phaser_3: bool,
}

fn installed_phaser(cx: &Context) -> Result<Option<String>> {
    let Some(package) = cx.outside_file("node_modules/phaser/package.json")? else { return Ok(None) };
    let fields: serde_json::Value = serde_json::from_slice(&package.bytes()?).unwrap_or_default();
    Ok(fields["version"].as_str().map(str::to_owned))
}

impl GameCode {
    pub fn read(cx: &Context) -> Result<Self> {
        let read = |file: &File| {
            let is_page = file.path().has_extension(&["html", "htm", "svelte", "vue"]);
            let code = cx.cached_by_key(&("code", file.contents(), is_page), |work| {
                work.describe(format_args!("the tilesets in {}", file.path()), [file]);
                Ok(TileCode::read(&file.contents().bytes()?, is_page))
            })?;
            Ok((file.path().clone(), code))
        };
        let scripts: Vec<Result<(ProjectPath, TileCode)>> = cx.game_code()?.par_iter().map(read).collect();
        let scripts = scripts.into_iter().collect::<Result<Vec<_>>>()?;
        let mut game = Self::default();
        scripts.iter().for_each(|(path, code)| game.add(path, code, &scripts));

        // A constant that is handed to the loader is no other use of its image.
        let loads = scripts.iter().flat_map(|(_, code)| &code.loads);
        let handed = loads.flat_map(|load| load.urls.iter().chain([&load.key]));
        let handed: BTreeSet<&String> =
            handed.filter_map(|value| if let Argument::Name(name) = value { Some(name) } else { None }).collect();
        for (script, code) in &scripts {
            let others = code.paths.iter().filter(|(_, holder)| !handed.contains(holder));
            game.other_paths.extend(others.map(|(path, _)| (path.clone(), script.clone())));
        }
        if game.tilesets.is_empty() && !scripts.iter().any(|(_, code)| code.reads_spacing) {
            game.ignores_spacing = scripts.iter().find(|(_, code)| code.reads_tilesets).map(|(path, _)| path.clone());
        }
        game.is_phaser_3 = scripts.iter().any(|(_, code)| code.is_phaser_3)
            || !game.tilesets.is_empty() && installed_phaser(cx)?.is_some_and(|version| version.starts_with("3."));
        Ok(game)
    }

    fn add(&mut self, script: &ProjectPath, code: &TileCode, all: &[(ProjectPath, TileCode)]) {
        let value = |argument: &Argument| {
            let Argument::Name(name) = argument else { return argument.clone() };
            // Only a name such as `TILES` or `Keys.tiles` is looked for in other scripts.
            let is_shared = name.starts_with(|first: char| first.is_uppercase() || first == '.');
            let others = all.iter().filter(|_| is_shared).filter_map(|(_, other)| other.constants.get(name));
            let values: BTreeSet<&Argument> =
                code.constants.get(name).map_or_else(|| others.collect(), |own| [own].into());
            values.first().filter(|_| values.len() == 1).map_or(Argument::Unknown, |only| (*only).clone())
        };
        let text = |argument: &Argument| if let Argument::Text(text) = value(argument) { Some(text) } else { None };
        self.loads.extend(code.loads.iter().map(|load| Load {
            script: script.clone(),
            kind: load.kind.clone(),
            key: text(&load.key),
            urls: load.urls.iter().filter_map(text).collect(),
        }));
        self.tilesets.extend(code.tilesets.iter().map(|call| TilesetUse {
            script: script.clone(),
            name: text(&call.name),
            // Without a key, Phaser takes the tileset's name.
            key: text(if call.key == Argument::Missing { &call.name } else { &call.key }),
            tile_size: call.tile_size.each_ref().map(value),
            has_gaps: call.has_gaps,
            map: value(&call.map),
        }));
        self.drawn.extend(code.drawn.iter().filter_map(text).map(|key| (key, script.clone())));
        self.cut.extend(code.cut.iter().filter_map(text).map(|key| (key, script.clone())));
        self.sets_spacing = self.sets_spacing.take().or_else(|| code.sets_spacing.then(|| script.clone()));
    }
}
