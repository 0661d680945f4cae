//! Chooses how to merge a game's images: by its prefixes if they can do no harm, and otherwise by its groups or folders.

use std::collections::{BTreeMap, BTreeSet};

use super::game::Game;
use super::input::Input;
use crate::ProjectPath;
use crate::catalog::Catalog;
use crate::plugins::atlas::{FEWEST_FILES, prefix};
use crate::texture::Header;

/// The longest side that fits a page of the default size.
const LONGEST_SIDE: u32 = 2046;

pub struct Choice {
    pub by: &'static str,
    /// Whether the images that no group has are merged by folder, where the others are by group.
    pub merges_ungrouped: bool,
    /// Whether the game's loader ignores the `scale9grid` of a sheet's frame.
    pub drops_grids: bool,
}

/// An image that only its manifest refers to.
struct Candidate<'a> {
    name: &'a str,
    manifest: &'a ProjectPath,
    file: ProjectPath,
    groups: &'a [usize],
}

impl Choice {
    pub fn of(game: &Game, input: &Input) -> Self {
        let catalog = Catalog::of(game.graph.clone());
        let loaded: BTreeSet<&ProjectPath> = game.manifests().map(|(path, _)| path).collect();
        let is_free = |file: &&ProjectPath| game.graph.to(file).all(|to| to.is_listing() || to.is_computed());
        let images = catalog.assets().iter().filter(|asset| asset.is_plain_image()).filter_map(|image| {
            let (manifest, file) =
                (*loaded.get(&catalog.manifest_of(image).path)?, image.file().filter(is_free)?.clone());
            Some(Candidate { name: image.key(), manifest, file, groups: &image.listing.groups })
        });
        let images: Vec<_> = images.collect();

        let read = |path: &ProjectPath| {
            Some(String::from_utf8_lossy(&game.listing.file(path.as_str())?.contents.bytes().ok()?).into_owned())
        };
        let (loaders, code): (Vec<_>, Vec<_>) =
            input.scripts.iter().filter_map(read).partition(|text| text.contains("ResourceConfig"));
        // A group that code makes and frees would take the other frames of its sheets with it.
        let frees_at_will =
            ["createGroup", "destroyRes"].iter().all(|call| code.iter().any(|text| text.contains(call)));
        let drops_grids = loaders.iter().any(|text| {
            let sheets = text.split(".SheetProcessor").find(|rest| rest.trim_start().starts_with('='));
            sheets.is_some_and(|rest| !rest.split(".FontProcessor").next().unwrap_or(rest).contains("scale9grid"))
        });

        let lossless = images.iter().filter(|image| !image.file.has_extension(&["jpg", "jpeg"]));
        let (ungrouped, grouped): (Vec<_>, Vec<_>) = lossless.partition(|image| image.groups.is_empty());
        let merges_ungrouped = !frees_at_will && fill_a_folder(&ungrouped);
        match () {
            () if prefixes_are_harmless(&images, game) => Self { by: "prefix", merges_ungrouped: false, drops_grids },
            () if merges_ungrouped && grouped.is_empty() => Self { by: "folder", merges_ungrouped: false, drops_grids },
            () => Self { by: "group", merges_ungrouped, drops_grids },
        }
    }

    pub fn meaning(&self) -> &'static str {
        match self.by {
            "prefix" => "`ui.ok` and `ui.close` become frames of the sheet `ui`.",
            "folder" => {
                "The images of a folder share a sheet, if the same groups load them. Large ones and JPEGs stay loose."
            }
            _ => "Images share a sheet if the same groups load them. Large ones and JPEGs stay loose.",
        }
    }
}

/// Whether a folder has enough of these images for an atlas.
fn fill_a_folder(images: &[&Candidate]) -> bool {
    let mut folders = BTreeMap::<_, BTreeSet<&ProjectPath>>::new();
    for image in images {
        folders.entry((image.manifest, image.file.folder())).or_default().insert(&image.file);
    }
    folders.values().any(|files| files.len() >= FEWEST_FILES)
}

/// Prefixes are followed whatever comes of it. So most images must have one, and each must make a sound atlas.
fn prefixes_are_harmless(images: &[Candidate], game: &Game) -> bool {
    let mut atlases = BTreeMap::<String, Vec<&Candidate>>::new();
    for (image, prefix) in images.iter().filter_map(|image| Some((image, prefix(image.name)?))) {
        atlases.entry(prefix.to_lowercase()).or_default().push(image);
    }
    let fits = |image: &Candidate| {
        let header = || Header::read(&game.listing.file(image.file.as_str())?.contents.bytes().ok()?).ok()?;
        header().is_some_and(|header| !header.is_lossy && header.size.w.max(header.size.h) <= LONGEST_SIDE)
    };
    let (names, merged) = (game.graph.names(), atlases.values().map(Vec::len).sum::<usize>());
    let is_group = |name: &str| game.manifests().flat_map(|(_, all)| all.groups()).any(|group| group.name() == name);
    let is_sound = |members: &Vec<&Candidate>| {
        let (name, groups) = (prefix(members[0].name), members[0].groups);
        name.is_some_and(|name| names.lookup(name).is_none() && !is_group(name))
            && members.iter().all(|image| prefix(image.name) == name && image.groups == groups && fits(image))
    };
    merged * 2 > images.len() && merged >= atlases.len() * FEWEST_FILES && atlases.values().all(is_sound)
}
