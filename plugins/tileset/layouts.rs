//! Finds every place that says how an image is cut into tiles, and the images that it applies to. Phaser ignores the path in a
//! map and takes the image that the code hands it, so a tileset can have other images than the one that it names.

use std::collections::{BTreeMap, BTreeSet};

use aigrette::catalog::{Catalog, Kind};
use aigrette::formats::tiled::Grid;
use aigrette::refs::Argument;
use aigrette::texture::Size;
use aigrette::{Context, ProjectPath, Result};
use petgraph::unionfind::UnionFind;

use super::code::{GameCode, TilesetUse};
use super::images::{ImageIndex, is_image};
use super::maps::{self, TiledFiles};

#[derive(Clone, Copy)]
pub enum Place {
    /// A tileset of a Tiled file.
    Tiled { index: usize },
    /// A `spritesheet` entry of a Phaser asset pack.
    Entry { section: usize, index: usize },
}

/// A tileset or a sprite sheet.
pub struct Layout {
    pub file: ProjectPath,
    pub place: Place,
    pub grid: Grid,
    pub has_color_key: bool,
    /// The image that it names comes first.
    pub images: Vec<ProjectPath>,
    /// If its path leads nowhere and its images were found by their file name, the size that it states for them.
    pub guessed_size: Option<Size>,
}

#[derive(Default)]
pub struct Layouts {
    pub all: Vec<Layout>,
    /// The indices of the tilesets that Phaser can load, by their names.
    by_name: BTreeMap<String, Vec<usize>>,
    /// The keys of the maps that have no tilesets, as a CSV file has none.
    plain_maps: BTreeSet<String>,
    /// Tilesets of one name. The code may hand the image of one to another.
    namesakes: Vec<Vec<usize>>,
}

impl Layouts {
    pub fn find(
        maps: &TiledFiles,
        catalog: &Catalog,
        code: &GameCode,
        images: &ImageIndex,
        cx: &Context,
    ) -> Result<Self> {
        let mut layouts = Self::default();
        layouts.add_tilesets(maps, images, cx);
        layouts.add_sprite_sheets(catalog, cx)?;
        let is_plain = |kind: &str| ["tilemapCSV", "tilemapImpact"].contains(&kind);
        let listed =
            catalog.assets().iter().filter(|asset| is_plain(&asset.type_name)).flat_map(|asset| asset.keys.clone());
        let loaded = code.loads.iter().filter(|load| is_plain(&load.kind)).filter_map(|load| load.key.clone());
        layouts.plain_maps = listed.chain(loaded).collect();

        for call in &code.tilesets {
            let (Some(key), named) = (&call.key, layouts.named_by(call).to_vec()) else { continue };
            let handed = images.of_key(key);
            let has_one = |index: &usize| handed.iter().any(|image| layouts.all[*index].images.contains(image));
            // Two levels often have different tilesets of one name. The call then means the tileset that names its image.
            let own: Vec<usize> = named.iter().copied().filter(has_one).collect();
            let without_image = named.iter().copied().filter(|index| layouts.all[*index].images.is_empty());
            let meant: Vec<usize> = if own.is_empty() { named.clone() } else { without_image.chain(own).collect() };
            meant.into_iter().for_each(|index| layouts.all[index].add_images(handed.iter().copied()));
            layouts.namesakes.push(named);
        }
        // A normal map is cut like its image.
        let listed =
            catalog.assets().iter().filter(|asset| asset.kind == Kind::Image).map(|asset| asset.files().collect());
        let loaded = code
            .loads
            .iter()
            .filter(|load| load.kind == "image" && load.urls.len() > 1)
            .map(|load| images.of_load(load));
        for pair in listed.chain(loaded).filter(|files: &Vec<_>| files.len() > 1) {
            let of_pair = layouts.all.iter_mut().filter(|layout| layout.images.contains(pair[0]));
            of_pair.for_each(|layout| layout.add_images(pair.iter().copied()));
        }
        Ok(layouts)
    }

    fn add_tilesets(&mut self, maps: &TiledFiles, images: &ImageIndex, cx: &Context) {
        for (path, file) in maps {
            for (index, tileset) in file.tilesets.iter().enumerate() {
                let exact =
                    maps::resolve(path, &tileset.image, cx).map(|image| image.path()).filter(|image| is_image(image));
                // The path is often one on the artist's disk.
                let mut found = exact.map_or_else(|| images.at(&tileset.image), |image| vec![image]);
                if found.is_empty() {
                    found = images.of_key(&tileset.name);
                }
                if file.is_json || !file.is_map {
                    self.by_name.entry(tileset.name.clone()).or_default().push(self.all.len());
                }
                self.all.push(Layout {
                    file: path.clone(),
                    place: Place::Tiled { index },
                    grid: tileset.grid,
                    has_color_key: tileset.has_color_key,
                    images: found.into_iter().cloned().collect(),
                    guessed_size: tileset.image_size.filter(|_| exact.is_none()),
                });
            }
        }
    }

    fn add_sprite_sheets(&mut self, catalog: &Catalog, cx: &Context) -> Result<()> {
        for asset in catalog.assets().iter().filter(|asset| asset.kind == Kind::Spritesheet) {
            let (path, section, index) = (&catalog.manifest_of(asset).path, asset.listing.section, asset.listing.index);
            let Some(pack) = catalog.references.pack(path) else { continue };
            let config = &pack.sections()[section].entries[index].fields()["frameConfig"];
            let field = |key| {
                (
                    key,
                    Some(&config[key]).filter(|value| !value.is_null()).map(|value| value.as_f64().unwrap_or(f64::NAN)),
                )
            };
            let height = if config["frameHeight"].is_null() { "frameWidth" } else { "frameHeight" };
            let grid = match Grid::checked(["frameWidth", height, "margin", "spacing"].map(field)) {
                Ok(grid) => grid,
                Err(_)
                    if asset.files().chain([path]).filter_map(|path| cx.file(path)).any(|file| cx.excludes(file)) =>
                {
                    continue;
                }
                Err(error) => return Err(asset.locate(error.file(path))),
            };
            let (place, images) = (Place::Entry { section, index }, asset.files().cloned().collect());
            self.all.push(Layout { file: path.clone(), place, grid, has_color_key: false, images, guessed_size: None });
        }
        Ok(())
    }

    /// Whether this call is on a map that has no tilesets, so that the call alone says how the image is cut.
    pub fn is_on_plain_map(&self, call: &TilesetUse) -> bool {
        match &call.map {
            Argument::Missing => true,
            Argument::Text(key) if self.plain_maps.contains(key) => true,
            _ => call.name.as_ref().is_some_and(|name| !self.by_name.contains_key(name)),
        }
    }

    /// The indices of the tilesets whose name this call states.
    pub fn named_by(&self, call: &TilesetUse) -> &[usize] {
        let name = call.name.as_ref().filter(|_| !self.is_on_plain_map(call));
        name.and_then(|name| self.by_name.get(name)).map_or(&[], Vec::as_slice)
    }

    pub fn by_image(&self) -> BTreeMap<&ProjectPath, Vec<&Layout>> {
        let mut all = BTreeMap::<_, Vec<_>>::new();
        for layout in &self.all {
            layout.images.iter().for_each(|image| all.entry(image).or_default().push(layout));
        }
        all
    }

    /// All images, in groups that must be extruded together or not at all.
    pub fn groups(&self) -> Vec<Vec<&ProjectPath>> {
        let images: Vec<&ProjectPath> = self.by_image().into_keys().collect();
        let mut sets = UnionFind::<usize>::new(images.len());
        let alone: Vec<Vec<usize>> = (0..self.all.len()).map(|index| vec![index]).collect();
        for layouts in alone.iter().chain(&self.namesakes) {
            let tied = layouts.iter().flat_map(|&index| &self.all[index].images);
            let tied: Vec<usize> = tied.filter_map(|image| images.binary_search(&image).ok()).collect();
            tied.windows(2).for_each(|pair| _ = sets.union(pair[0], pair[1]));
        }
        let mut groups = BTreeMap::<usize, Vec<_>>::new();
        images.iter().enumerate().for_each(|(index, image)| groups.entry(sets.find(index)).or_default().push(*image));
        groups.into_values().collect()
    }
}

impl Layout {
    fn add_images<'a>(&mut self, images: impl Iterator<Item = &'a ProjectPath>) {
        for image in images {
            if !self.images.contains(image) {
                self.images.push(image.clone());
            }
        }
    }
}
