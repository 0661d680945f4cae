//! Finds the reasons not to move an image's tiles: something that `tileset` cannot rewrite depends on where they are.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use aigrette::catalog::{Catalog, Kind};
use aigrette::refs::{Argument, Use};
use aigrette::texture::{Header, Size};
use aigrette::{Context, Diagnostic, File, Globs, ProjectPath, Result};
use rayon::prelude::*;

use super::code::{GameCode, TilesetUse};
use super::images::ImageIndex;
use super::layouts::{Layout, Layouts, Place};
use super::maps::{self, TiledFiles};

/// The first reason for each image. It is a note if the config asks to leave the image, and otherwise a warning.
pub type Obstacles = BTreeMap<ProjectPath, Diagnostic>;

/// The reference graph reads no larger file.
const LARGEST_READ: u64 = 64 << 20;
const OWN_COPY: &str = "give that use a copy of the image, or list the image under `exclude`";

pub fn warning(cause: impl Display, remedy: impl Into<String>) -> Diagnostic {
    Diagnostic::warning(format!("the image is not extruded: {cause}")).help(remedy)
}

fn in_code(cause: impl Display, remedy: &str) -> Diagnostic {
    warning(
        cause,
        format!("{remedy}; if the code does not depend on where the tiles are, list the image under `assume-safe`"),
    )
}

fn size_of(image: &ProjectPath, cx: &Context) -> Result<Option<Size>> {
    let Some(file) = cx.file(image) else { return Ok(None) };
    cx.cached_by_key(&("size", file.contents()), |work| {
        work.describe(format_args!("the size of {image}"), [file]);
        Ok(Header::size_of(&file.contents().bytes()?))
    })
}

/// All that is known of the game.
pub struct Game<'a> {
    pub maps: &'a TiledFiles,
    pub catalog: &'a Catalog,
    pub code: &'a GameCode,
    pub images: &'a ImageIndex,
    pub layouts: &'a Layouts,
}

impl Game<'_> {
    pub fn obstacles(&self, assume_safe: &Globs, cx: &Context) -> Result<Obstacles> {
        let (by_image, mut found) = (self.layouts.by_image(), Vec::new());
        let files = || by_image.iter().filter_map(|(path, layouts)| Some((cx.file(path)?, layouts)));
        for (file, layouts) in files() {
            let own = match left_out(file, layouts, cx) {
                None => in_layouts(file.path(), layouts, cx)?.or_else(|| self.in_other_files(file.path(), cx)),
                note => note,
            };
            found.extend(own.map(|why| (file.path(), why)));
        }
        found.extend(self.in_maps(cx).into_iter().chain(self.in_manifests()));

        let mut in_scripts = self.in_loading();
        self.code.tilesets.iter().for_each(|call| in_scripts.extend(self.in_tileset_call(call)));
        in_scripts.extend(self.in_drawing(&by_image, cx)?.into_iter().chain(self.look_alikes(&by_image, cx)?));
        let is_assumed = |path: &ProjectPath| {
            cx.file(path).is_some_and(|file| assume_safe.matches(path) || assume_safe.matches(file.origin()))
        };
        found.extend(in_scripts.into_iter().filter(|(path, _)| !is_assumed(path)));
        Ok(found.into_iter().rev().map(|(path, why)| (path.clone(), why)).collect())
    }

    /// A page, a style sheet, an atlas or any other file that names the image, apart from Tiled files, manifests and scripts.
    fn in_other_files(&self, image: &ProjectPath, cx: &Context) -> Option<Diagnostic> {
        let references = &self.catalog.references;
        let is_unread = |path: &ProjectPath| {
            cx.file(path).is_some_and(|file| file.contents().size().is_ok_and(|size| size > LARGEST_READ))
        };
        let is_understood = |from: &ProjectPath| {
            self.maps.contains_key(from)
                || references.is_manifest(from)
                || from.has_extension(&["js", "mjs", "cjs", "html", "htm"])
        };
        let mut users =
            references.to(image).filter(|to| is_unread(to.from()) || !to.is_computed() && !is_understood(to.from()));
        let user = references.reliance(image).map(|(_, from)| from).or_else(|| Some(users.next()?.from()))?;
        Some(warning(format!("{user} uses the image too"), OWN_COPY))
    }

    fn in_maps<'s>(&'s self, cx: &'s Context) -> Vec<(&'s ProjectPath, Diagnostic)> {
        let mut found = Vec::new();
        for (map, path) in self.maps.iter().flat_map(|(map, file)| file.other_paths.iter().map(move |path| (map, path)))
        {
            let images = maps::resolve(map, path, cx).map_or_else(|| self.images.at(path), |image| vec![image.path()]);
            let cause =
                format!("{map} also uses the whole image, in an image layer, a collection of images or a property");
            found.extend(images.into_iter().map(|image| (image, warning(&cause, OWN_COPY))));
        }
        found
    }

    fn in_manifests(&self) -> Vec<(&ProjectPath, Diagnostic)> {
        let mut found = Vec::new();
        for asset in self.catalog.assets() {
            let (manifest, key) = (&self.catalog.manifest_of(asset).path, asset.key());
            let is_its_layout = |layout: &Layout| {
                let listing = &asset.listing;
                layout.file == *manifest
                    && matches!(layout.place, Place::Entry { section, index } if (section, index) == (listing.section, listing.index))
            };
            let cause = match asset.kind {
                Kind::Image | Kind::Spritesheet if asset.variants.iter().any(|variant| variant.scale != 1.0) => {
                    let why = warning(
                        format!("{manifest} lists `{key}` at several scales"),
                        "put `tileset` before `variants`",
                    );
                    found.extend(asset.files().map(|file| (file, why.clone())));
                    continue;
                }
                Kind::Image if asset.nine_slice.is_some() => format!("{manifest} gives `{key}` nine-slice borders"),
                Kind::Spritesheet if !self.layouts.all.iter().any(is_its_layout) => {
                    format!("{manifest} lists it as the sprite sheet `{key}`, with no frame size that can be updated")
                }
                Kind::Atlas | Kind::Font => format!("{manifest} also loads it as a part of `{key}`"),
                _ => continue,
            };
            found.extend(asset.files().map(|file| (file, warning(&cause, OWN_COPY))));
        }
        // A map can stand in the place of its URL.
        for (path, pack) in self.catalog.references.packs() {
            let tilesets = pack.entries().filter_map(|entry| entry.fields()["url"]["tilesets"].as_array()).flatten();
            let images = tilesets.filter_map(|set| set["image"].as_str()).flat_map(|url| self.images.at(url));
            let why = warning(format!("{path} holds a map that uses it"), "move that map into a file of its own");
            found.extend(images.map(|image| (image, why.clone())));
        }
        found
    }

    fn in_loading(&self) -> Vec<(&ProjectPath, Diagnostic)> {
        let mut found = Vec::new();
        for load in self.code.loads.iter().filter(|load| load.kind != "image") {
            let remedy = if load.kind == "spritesheet" {
                "move that sprite sheet into an asset pack"
            } else {
                "load a copy of the image there"
            };
            let why = in_code(format!("{} loads it with `load.{}`", load.script, load.kind), remedy);
            found.extend(self.images.of_load(load).into_iter().map(|image| (image, why.clone())));
        }
        for (path, script) in &self.code.other_paths {
            let why = in_code(
                format!("{script} has \"{path}\", and may use the whole image"),
                "load a copy of the image there",
            );
            found.extend(self.images.at(path).into_iter().map(|image| (image, why.clone())));
        }
        let of_maps = || {
            self.layouts
                .all
                .iter()
                .filter(|layout| matches!(layout.place, Place::Tiled { .. }))
                .flat_map(|layout| &layout.images)
        };
        if let Some(script) = &self.code.sets_spacing {
            found.extend(
                of_maps().map(|image| (image, in_code(format!("{script} calls `setSpacing`"), "remove that call"))),
            );
        }
        if let Some(script) = &self.code.ignores_spacing {
            let why = in_code(
                format!("{script} reads Tiled's tilesets, but not their `spacing`"),
                "have the code use `margin` and `spacing`",
            );
            found.extend(of_maps().map(|image| (image, why.clone())));
        }
        found
    }

    fn in_tileset_call(&self, call: &TilesetUse) -> Vec<(&ProjectPath, Diagnostic)> {
        let (script, handed) = (&call.script, call.key.as_ref().map(|key| self.images.of_key(key)).unwrap_or_default());
        let is_plain = self.layouts.is_on_plain_map(call);
        let named = self.layouts.named_by(call);
        // A call that computes its arguments may mean any tileset.
        let is_meant = |(index, layout): &(usize, &Layout)| match () {
            () if !handed.is_empty() => layout.images.iter().any(|image| handed.contains(&image)),
            () if !named.is_empty() => named.contains(index),
            () => is_plain && call.key.is_none() || call.name.is_none() && matches!(layout.place, Place::Tiled { .. }),
        };
        let obstacle = |layout: &Layout| {
            let mut sides = call.tile_size.iter().zip([layout.grid.tile.w, layout.grid.tile.h]);
            if is_plain {
                let cause =
                    format!("{script} calls `addTilesetImage` for a map that is no Tiled JSON file in the chain");
                Some(in_code(cause, "export that map as JSON, and add it to `input`"))
            } else if call.has_gaps {
                let cause = format!("{script} passes its own margin or spacing to `addTilesetImage`");
                Some(in_code(cause, "pass only the name and the key, and Phaser takes the rest from the map"))
            } else if sides.any(|(given, own)| *given != Argument::Missing && *given != Argument::Number(own)) {
                let cause = format!("{script} passes its own tile size to `addTilesetImage`");
                Some(in_code(cause, "pass only the name and the key, and Phaser takes the rest from the map"))
            } else if !self.code.is_phaser_3 && self.may_hand_sprite_sheet(call, layout) {
                let cause = format!(
                    "{script} may hand a sprite sheet to `addTilesetImage`, and Phaser 4 then counts its margin twice"
                );
                Some(in_code(cause, "for the map, list the same file as an `image` under a second key"))
            } else {
                None
            }
        };
        let meant = self
            .layouts
            .all
            .iter()
            .enumerate()
            .filter(is_meant)
            .filter_map(|(_, layout)| Some((layout, obstacle(layout)?)));
        meant.flat_map(|(layout, why)| layout.images.iter().map(move |image| (image, why.clone()))).collect()
    }

    fn may_hand_sprite_sheet(&self, call: &TilesetUse, layout: &Layout) -> bool {
        let mut sheets = self.catalog.assets().iter().filter(|asset| asset.kind == Kind::Spritesheet);
        sheets.any(|sheet| match &call.key {
            Some(key) => sheet.keys.contains(key),
            None => sheet.files().any(|file| layout.images.contains(file)),
        })
    }

    /// The frames of a sprite sheet follow its entry. An image under any other key is drawn whole, with its new borders.
    fn in_drawing<'i>(
        &self,
        by_image: &BTreeMap<&'i ProjectPath, Vec<&Layout>>,
        cx: &Context,
    ) -> Result<Vec<(&'i ProjectPath, Diagnostic)>> {
        let sheets = self.catalog.assets().iter().filter(|asset| asset.kind == Kind::Spritesheet);
        let (sheets, uses): (BTreeSet<&str>, _) =
            (sheets.flat_map(|asset| &asset.keys).map(String::as_str).collect(), cx.uses()?);
        let obstacle = |key: &str| {
            let traced = || {
                [Use::Shows, Use::Gets, Use::Stretches, Use::ReadsPixels]
                    .into_iter()
                    .find_map(|how| uses.user(key, how))
            };
            let drawn = || self.code.drawn.get(key).or_else(traced).filter(|_| !sheets.contains(key));
            let script = self.code.cut.get(key).or_else(drawn)?;
            Some(in_code(
                format!("{script} uses the texture `{key}` as a whole image"),
                "load a copy of the image for that",
            ))
        };
        Ok(by_image
            .keys()
            .filter_map(|image| Some((*image, self.images.keys_of(image).into_iter().find_map(obstacle)?)))
            .collect())
    }

    /// Code such as `addTilesetImage("ground", season)` can hand a tileset an image that no map names. Such an image has the same
    /// size as the tileset's own.
    fn look_alikes<'i>(
        &self,
        by_image: &BTreeMap<&'i ProjectPath, Vec<&Layout>>,
        cx: &Context,
    ) -> Result<Vec<(&'i ProjectPath, Diagnostic)>> {
        let is_open = |call: &&TilesetUse| call.key.as_ref().is_none_or(|key| self.images.of_key(key).is_empty());
        let calls: Vec<&TilesetUse> = self.code.tilesets.iter().filter(is_open).collect();
        let is_source =
            |path: &&ProjectPath| !calls.is_empty() && cx.file(path).is_some_and(|file| !file.is_generated());
        let others: Vec<&ProjectPath> =
            self.images.all().filter(is_source).filter(|path| !by_image.contains_key(path)).collect();
        let sizes: Vec<Result<_>> = others.par_iter().map(|path| Ok((size_of(path, cx)?, *path))).collect();
        let sizes = sizes.into_iter().rev().collect::<Result<BTreeMap<_, _>>>()?;
        let mut found = Vec::new();
        for (image, layouts) in by_image.iter().filter(|_| !sizes.is_empty()) {
            let may_mean = |call: &&&TilesetUse| match call.name {
                Some(_) => {
                    self.layouts.named_by(call).iter().any(|&index| self.layouts.all[index].images.contains(image))
                }
                None => layouts.iter().any(|layout| matches!(layout.place, Place::Tiled { .. })),
            };
            if let (Some(call), Some(other)) = (calls.iter().find(may_mean), sizes.get(&size_of(image, cx)?)) {
                let cause = format!(
                    "{} computes the key for `addTilesetImage`, and may pass {other}, which has the same size",
                    call.script
                );
                found.push((*image, in_code(cause, "write the key as a string, or use that image in a tileset too")));
            }
        }
        Ok(found)
    }
}

/// `include` can name the image, or a file that describes it.
fn left_out(image: &File, layouts: &[&Layout], cx: &Context) -> Option<Diagnostic> {
    let files = || [image].into_iter().chain(layouts.iter().filter_map(|layout| cx.file(&layout.file)));
    match files().find(|file| cx.excludes(file)) {
        Some(file) => Some(format!("`exclude` names {}", file.path())),
        None => (!files().any(|file| cx.selects(file))).then(|| "`include` leaves it out".to_owned()),
    }
    .map(|cause| Diagnostic::note(format!("the image is not extruded: {cause}")))
}

fn in_layouts(image: &ProjectPath, layouts: &[&Layout], cx: &Context) -> Result<Option<Diagnostic>> {
    let first = layouts[0];
    if let Some(other) = layouts.iter().find(|other| other.grid != first.grid) {
        let cause = format!("{} cuts it into {}, and {} into {}", first.file, first.grid, other.file, other.grid);
        return Ok(Some(warning(cause, "give each grid its own copy of the image")));
    }
    for layout in layouts {
        if let Some(stated) = layout.guessed_size
            && size_of(image, cx)? != Some(stated)
        {
            let cause =
                format!("{} may mean this image, but has a path that leads nowhere and the size {stated}", layout.file);
            return Ok(Some(warning(cause, "choose the tileset's image again in Tiled")));
        }
    }
    Ok(None)
}
