//! Finds the images that a URL or a texture key may stand for. In doubt it gives several, since each one that is missed could
//! be a broken picture.

use std::collections::{BTreeMap, BTreeSet};

use aigrette::catalog::{Catalog, Kind};
use aigrette::texture::Image;
use aigrette::{Context, ProjectPath};

use super::code::{GameCode, Load};

pub struct ImageIndex {
    /// By their names without an extension, in lower case.
    by_stem: BTreeMap<String, Vec<ProjectPath>>,
    /// By the keys that manifests and calls of the loader give them.
    by_key: BTreeMap<String, BTreeSet<ProjectPath>>,
}

pub fn is_image(path: &ProjectPath) -> bool {
    path.has_extension(Image::EXTENSIONS) || path.has_extension(&["avif", "svg"])
}

/// The folders and the name in a URL or a path, the last first and in lower case.
fn parts(url: &str) -> Vec<String> {
    let path =
        percent_encoding::percent_decode_str(url.split(['?', '#']).next().unwrap_or_default()).decode_utf8_lossy();
    path.rsplit(['/', '\\']).take_while(|part| !["", ".", ".."].contains(part)).map(str::to_lowercase).collect()
}

impl ImageIndex {
    pub fn new(catalog: &Catalog, code: &GameCode, cx: &Context) -> Self {
        let mut index = Self { by_stem: BTreeMap::new(), by_key: BTreeMap::new() };
        for path in cx.files().map(|file| file.path()).filter(|path| is_image(path)) {
            index.by_stem.entry(path.stem().to_lowercase()).or_default().push(path.clone());
        }
        let mut by_key = BTreeMap::<String, BTreeSet<ProjectPath>>::new();
        for asset in catalog.assets().iter().filter(|asset| matches!(asset.kind, Kind::Image | Kind::Spritesheet)) {
            asset.keys.iter().for_each(|key| by_key.entry(key.clone()).or_default().extend(asset.files().cloned()));
        }
        for load in code.loads.iter().filter(|load| ["image", "spritesheet"].contains(&&*load.kind)) {
            if let Some(key) = &load.key {
                by_key.entry(key.clone()).or_default().extend(index.of_load(load).into_iter().cloned());
            }
        }
        by_key.retain(|_, images| !images.is_empty());
        Self { by_key, ..index }
    }

    pub fn all(&self) -> impl Iterator<Item = &ProjectPath> {
        self.by_stem.values().flatten()
    }

    /// The images that have the file name of this URL. The folder that the URL starts from is not known, so of several images
    /// those count whose folders agree the longest.
    pub fn at(&self, url: &str) -> Vec<&ProjectPath> {
        let wanted = parts(url);
        let stem = wanted.first().and_then(|name| name.rsplit_once('.')).map_or("", |(stem, _)| stem);
        let shared = |path: &ProjectPath| {
            parts(path.as_str()).iter().zip(&wanted).take_while(|(own, other)| own == other).count()
        };
        let named = self.by_stem.get(stem).map_or(&[][..], Vec::as_slice);
        let most = named.iter().map(shared).max().unwrap_or(0).max(1);
        named.iter().filter(|path| shared(path) == most).collect()
    }

    /// The images that have this key for a name, as with `load.image(name, name + ".png")` or a later `scan`.
    fn named(&self, key: &str) -> Vec<&ProjectPath> {
        let extensions = Image::EXTENSIONS.iter().map(|extension| format!("{key}.{extension}"));
        [key.to_owned()].into_iter().chain(extensions).flat_map(|url| self.at(&url)).collect()
    }

    pub fn of_load(&self, load: &Load) -> Vec<&ProjectPath> {
        let found: Vec<_> = load.urls.iter().flat_map(|url| self.at(url)).collect();
        let takes_image =
            ["image", "spritesheet", "atlas", "aseprite", "atlasXML", "unityAtlas"].contains(&&*load.kind);
        match &load.key {
            Some(key) if found.is_empty() && takes_image => self.named(key),
            _ => found,
        }
    }

    pub fn of_key(&self, key: &str) -> Vec<&ProjectPath> {
        self.by_key.get(key).map_or_else(|| self.named(key), |images| images.iter().collect())
    }

    /// The keys under which the game may know this image.
    pub fn keys_of<'a>(&'a self, image: &'a ProjectPath) -> Vec<&'a str> {
        let given = self.by_key.iter().filter(|(_, images)| images.contains(image)).map(|(key, _)| key.as_str());
        given.chain(Some(image.stem()).filter(|stem| !self.by_key.contains_key(*stem))).collect()
    }
}
