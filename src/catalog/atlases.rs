//! The atlases among the files of the chain, whoever made them and in whatever format.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::Asset;
use crate::formats::atlas::read::read;
use crate::formats::atlas::regions::{Region, Regions};
use crate::formats::sheet::read_grid;
use crate::formats::{Atlas, FileFormat, Frame, animation};
use crate::texture::{Header, Image};
use crate::{Contents, Context, Diagnostic, File, ProjectPath, Result};

/// An atlas with its frames. [`Context::atlases`] lists them.
#[non_exhaustive]
pub struct AtlasFile {
    /// The descriptor.
    pub path: ProjectPath,
    /// The key by which the game loads it, if a manifest lists it.
    pub key: Option<String>,
    /// The frames of all pages. Their sizes are in the pixels of the pages.
    pub frames: Vec<Frame>,
    pages: Vec<PageFile>,
}

struct PageFile {
    file: File,
    is_premultiplied: bool,
    image: OnceLock<Result<Image>>,
}

impl AtlasFile {
    /// The image files of its pages, by [`Frame::page`].
    pub fn pages(&self) -> impl Iterator<Item = &File> {
        self.pages.iter().map(|page| &page.file)
    }

    /// The picture of one of its frames, as it was before it was trimmed, rotated or cut into a mesh. Each page is decoded once.
    pub fn pixels(&self, frame: &Frame) -> Result<Image> {
        let foreign = || Diagnostic::error(format!("`{}` is no frame of this atlas", frame.name)).file(&self.path);
        let PageFile { file, is_premultiplied, image } = self.pages.get(frame.page).ok_or_else(foreign)?;
        let decode = || Image::decode(&file.contents().bytes()?).map_err(|error| error.file(file.path()));
        let page = image.get_or_init(decode).as_ref().map_err(Diagnostic::clone)?;
        let mut picture =
            frame.geometry().restore(page).map_err(|error| in_frame(error, &frame.name).file(&self.path))?;
        is_premultiplied.then(|| picture.unpremultiply());
        Ok(picture)
    }

    /// Adds the pages and the frames of one descriptor. `images` are the pages' files.
    fn add(&mut self, regions: Regions, images: &[&File]) -> Result<()> {
        let (first, mut sizes) = (self.pages.len(), Vec::new());
        for (index, hint) in regions.pages.iter().enumerate() {
            let missing =
                || Diagnostic::error("a page of the atlas is missing").help("restore it, or add it to `input`");
            let file = (*images.get(index).ok_or_else(missing)?).clone();
            let read_size = || Ok::<_, Diagnostic>(Header::size_of(&file.contents().bytes()?));
            sizes.push(hint.size.map_or_else(read_size, |size| Ok(Some(size)))?.unwrap_or_default());
            self.pages.push(PageFile { file, is_premultiplied: hint.is_premultiplied, image: OnceLock::new() });
        }
        for Region { name, cut, pivot, nine_slice } in regions.frames {
            let placed = cut.and_then(|(page, cut)| Ok((page, cut(sizes.get(page).copied().unwrap_or_default())?)));
            let (page, geometry) = placed.map_err(|error| in_frame(error, &name))?;
            self.frames.push(Frame { page: first + page, pivot, nine_slice, ..Frame::from_geometry(&name, &geometry) });
        }
        Ok(())
    }
}

fn in_frame(error: Diagnostic, name: &str) -> Diagnostic {
    error.introduced(&format!("the frame `{name}`:"))
}

/// The names in a descriptor.
#[derive(Default, Serialize, Deserialize)]
#[doc(hidden)]
pub struct AtlasSummary {
    /// `None` if it is no atlas that we can read.
    pub frames: Option<Vec<String>>,
    pub animations: Vec<String>,
    /// The descriptors of the atlas's other pages.
    pub linked: Vec<String>,
    pub has_rotated_frames: bool,
}

impl AtlasSummary {
    fn of(bytes: &[u8]) -> Result<Self> {
        let Some(Regions { frames, animations, linked, .. }) = read(bytes)? else {
            return Ok(Self { animations: animation::keys(&crate::files::text::lossy(bytes)), ..Self::default() });
        };
        let is_rotated = |region: &Region| {
            let geometry = region.cut.as_ref().ok().and_then(|(_, cut)| cut(Default::default()).ok());
            geometry.is_some_and(|geometry| Frame::from_geometry("", &geometry).rotated)
        };
        let has_rotated_frames = frames.iter().any(is_rotated);
        Ok(Self {
            frames: Some(frames.into_iter().map(|region| region.name).collect()),
            animations,
            linked,
            has_rotated_frames,
        })
    }
}

impl Context {
    /// Every atlas in the chain, in path order, whether `atlas` or another tool made it. The command's `include` and `exclude`
    /// apply to the descriptor's path. An atlas in several scales or encodings is listed once, as the variant that its manifest
    /// names first. In a format with a descriptor for each page, such as `egret`, each page is an atlas.
    pub fn atlases(&self) -> Result<Vec<AtlasFile>> {
        let catalog = self.catalog()?;
        let (references, mut assets, mut secondary) = (&catalog.references, HashMap::default(), HashSet::default());
        let is_atlas =
            |file: &&File| file.atlas.is_some() || references.format(file.path()).is_some_and(FileFormat::is_atlas);
        let linked = |path: &ProjectPath| -> Vec<&File> {
            references.companions(path).iter().filter_map(|other| self.file(other)).filter(is_atlas).collect()
        };
        for asset in catalog.assets().iter().filter(|asset| !asset.listing.is_later_page) {
            assets.extend(asset.file().map(|file| (file, asset)));
            secondary.extend(asset.variants.iter().skip(1).map(|variant| &variant.file));
        }
        let descriptors: Vec<&File> = self.files().filter(is_atlas).collect();
        // Of sheets that name each other, the listed one or else the first stands for the atlas.
        let (listed, others): (Vec<&File>, Vec<_>) =
            descriptors.iter().partition(|file| assets.contains_key(file.path()));
        let mut followers = HashSet::default();
        for file in listed.into_iter().chain(others) {
            if !followers.contains(file.path()) {
                followers.extend(linked(file.path()).into_iter().map(File::path));
            }
        }
        let is_first = |file: &&File| !secondary.contains(file.path()) && !followers.contains(file.path());
        let read_one = |first: &File| {
            let asset = assets.get(first.path()).copied();
            let key = asset.map(|asset| asset.key().to_owned());
            let mut atlas = AtlasFile { path: first.path().clone(), key, frames: Vec::new(), pages: Vec::new() };
            for file in [first].into_iter().chain(linked(first.path())) {
                let regions = match &file.atlas {
                    Some(written) => Some((&**written).into()),
                    None => read(&file.contents().bytes()?).map_err(|error| error.file(file.path()))?,
                };
                // Phaser takes the page from the pack, and a stale name in the descriptor does no harm there.
                let named = references.from(file.path()).filter(|to| !to.is_computed()).map(|to| to.to());
                let mut seen = BTreeSet::new();
                let images = named.chain(asset.into_iter().flat_map(|asset| &asset.companions));
                let is_image = |path: &ProjectPath| {
                    FileFormat::of_name(path) == Some(FileFormat::Image) || path.has_extension(&["ktx"])
                };
                let images = images.filter(|path| is_image(path) && seen.insert(*path));
                let images: Vec<&File> = images.filter_map(|path| self.file(path)).collect();
                atlas.add(regions.unwrap_or_default(), &images).map_err(|error| error.file(file.path()))?;
            }
            // PCT has no fields for these, so its manifest has them.
            for (frame, listed) in
                atlas.frames.iter_mut().zip(asset.and_then(|asset| asset.variants.first()).into_iter().cycle())
            {
                frame.pivot = frame.pivot.or(listed.pivots.get(&frame.name).copied());
                frame.nine_slice = frame.nine_slice.or_else(|| read_grid(listed.scale9grids.get(&frame.name)?));
            }
            Ok(atlas)
        };
        descriptors.into_iter().filter(is_first).filter(|file| self.selects(file)).map(read_one).collect()
    }

    /// Adds a descriptor that we may not be able to read back in full, such as one in a plugin's format. The file remembers
    /// what it holds.
    #[doc(hidden)]
    pub fn create_descriptor(&mut self, path: &ProjectPath, text: String, atlas: Atlas) -> Result<()> {
        let mut file = File::generated(path.clone(), Contents::from(text));
        file.atlas = Some(Arc::new(atlas));
        self.insert(file)
    }

    /// Adds a page of an atlas, with what the report shows of its worst sprite.
    #[doc(hidden)]
    pub fn create_page(&mut self, path: ProjectPath, contents: Contents, worst_sprite: Option<Contents>) -> Result<()> {
        let mut file = File::generated(path, contents);
        file.worst_sprite = worst_sprite;
        self.insert(file)
    }

    pub(crate) fn atlas_summary(&self, file: &File) -> Result<AtlasSummary> {
        self.cached_by_key(file.contents(), |work| {
            work.describe(format_args!("the names in {}", file.path()), [file]);
            AtlasSummary::of(&file.contents().bytes()?)
        })
    }

    /// The frames and the animations that the game gets with this asset.
    #[doc(hidden)]
    pub fn names_in(&self, asset: &Asset) -> AtlasSummary {
        let listed = Some(asset.frames.clone()).filter(|frames| !frames.is_empty());
        let animations = asset.animations.iter().map(|animation| animation.name.clone()).collect();
        let mut all = AtlasSummary { frames: listed, animations, ..AtlasSummary::default() };
        let descriptors = asset.file().into_iter().chain(&asset.companions).filter(|file| !file.is_media());
        let descriptors = descriptors.filter(|_| asset.frames.is_empty()).filter_map(|file| self.file(file));
        let inline = asset.listing.inline.iter().map(|text| AtlasSummary::of(text.as_bytes()));
        for one in descriptors.map(|file| self.atlas_summary(file)).chain(inline).flatten() {
            one.frames.into_iter().for_each(|frames| all.frames.get_or_insert_default().extend(frames));
            all.animations.extend(one.animations.into_iter().filter(|_| asset.listing.makes_animations));
        }
        all
    }
}
