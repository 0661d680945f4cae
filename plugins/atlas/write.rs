//! The files of an atlas, and the assets that stand for it. Pages are `ui.png`, `ui-1.png` and so on, beside their descriptor.

use aigrette::catalog::{Asset, Kind, Variant};
use aigrette::formats::atlas::{Capabilities, Placement};
use aigrette::formats::sheet::write_grid;
use aigrette::formats::variant::scale_mark;
use aigrette::formats::{Atlas, Frame, Page, normal_page};
use aigrette::texture::Resampling;
use aigrette::{Context, Diagnostic, Imported, ProjectPath, Result};
use foldhash::{HashMap, HashSet};

use super::animations::{tagged, without_extension};
use super::checks::is_one_asset;
use super::layout::Spot;
use super::measure::MeasuredImage;
use super::options::AtlasOptions;
use super::packed::{PackedAtlas, PageImage, VariantPages};

/// The name of a page, or of its descriptor: `stem` for the first, and numbered after it.
pub fn numbered(stem: &str, page: usize) -> String {
    if page == 0 { stem.to_owned() } else { format!("{stem}-{page}") }
}

/// The keys as the options want them. It is an error if two frames then have one.
pub fn final_keys<'a>(
    mut keys: Vec<&'a str>,
    sources: &[MeasuredImage],
    options: &AtlasOptions,
) -> Result<Vec<&'a str>> {
    let mut owners = HashMap::default();
    for (key, source) in keys.iter_mut().zip(sources) {
        if options.strip_extensions {
            let is_marked = source.measured.marked.is_some();
            *key = without_extension(key).strip_suffix(".9").filter(|_| is_marked).unwrap_or(without_extension(key));
            options.format().check_name(key).map_err(|error| error.file(source.file.path()))?;
        }
        if let Some(other) = owners.insert(*key, source.file.path()) {
            let error = Diagnostic::error(format!("its frame would be `{key}`, and so would that of {other}"));
            return Err(error
                .file(source.file.path())
                .help("rename one, or choose other `keys`, or no `strip-extensions`"));
        }
    }
    Ok(keys)
}

/// The start of the file names of the atlas of this name.
pub fn file_stem(atlas: &str) -> String {
    atlas.chars().take(48).map(|c| if c.is_alphanumeric() || c == '-' { c } else { '_' }).collect()
}

/// Where the files of an atlas go.
#[derive(Clone, Copy)]
pub struct Destination<'a> {
    pub folder: &'a str,
    pub stem: &'a str,
    /// What follows the stem of a descriptor, such as `.json`.
    pub ending: &'a str,
    /// Whether a manifest will list it. Otherwise the user has named the first descriptor.
    pub is_listed: bool,
    /// Egret's texture scale factor.
    pub texture_scale: Option<f64>,
}

impl PackedAtlas {
    /// How many assets stand for the atlas.
    pub fn asset_count(&self) -> usize {
        if is_one_asset(self.options.format()) { 1 } else { self.variants[0].pages.len() }
    }

    /// The index of the asset that holds this frame.
    pub fn asset_of(&self, frame: usize) -> usize {
        self.variants[0].page_of(frame).min(self.asset_count() - 1)
    }

    /// The names of one variant's descriptors, and of its pages.
    pub fn file_names(&self, variant: usize, to: Destination) -> (Vec<String>, Vec<String>) {
        let (Destination { stem, ending, .. }, sheets, format) = (to, &self.variants[variant], self.options.format());
        let is_marked = variant > 0 || to.is_listed && format.loader().reads_file_names && self.variants.len() > 1;
        let (scale, encoding) =
            if is_marked { (scale_mark(sheets.scale), format!(".{}", sheets.extension)) } else { Default::default() };
        let count = if format.capabilities().several_pages { 1 } else { sheets.pages.len() };
        let descriptors = (0..count).map(|page| format!("{}{scale}{encoding}{ending}", numbered(stem, page)));
        let name =
            |page: &PageImage| format!("{}{scale}.{}", numbered(stem, page.number.unwrap_or_default()), page.extension);
        let pages = sheets.pages.iter().map(name);
        (descriptors.collect(), pages.collect())
    }

    /// Adds the files to the chain. `keys` has the key of each frame, and `names` that of each asset.
    pub fn write(&self, to: Destination, keys: &[&str], names: &[String], cx: &mut Context) -> Result<Vec<Asset>> {
        let format = self.options.format();
        let path = |name: &String| ProjectPath::new(&format!("./{}/{name}", to.folder));
        let mut assets = vec![Asset::of_type(format.loader().resource_type); names.len()];
        assets
            .iter_mut()
            .zip(names)
            .for_each(|(asset, name)| (asset.keys, asset.kind) = (vec![name.clone()], Kind::Atlas));
        keys.iter().enumerate().for_each(|(frame, &key)| assets[self.asset_of(frame)].frames.push(key.to_owned()));
        for animation in &self.animations {
            let holder = self.asset_of(animation.frames[0]);
            let is_whole = animation.frames.iter().all(|&frame| self.asset_of(frame) == holder);
            assets[holder].animations.extend(is_whole.then(|| animation.global(keys, &self.sources)));
        }
        self.rotation_notice().into_iter().chain(self.remarks.clone()).for_each(|notice| cx.report(notice));
        tagged(&self.sources).1.into_iter().chain(self.lost_settings(to)).for_each(|warning| cx.report(warning));

        let mut written = HashSet::default();
        for (variant, sheets) in self.variants.iter().enumerate() {
            let (descriptors, images) = self.file_names(variant, to);
            sheets.warnings.iter().for_each(|warning| cx.report(warning.clone()));
            let pages = self.pages(sheets, &images, keys, cx);
            for (index, pages) in pages.chunks(pages.len() / descriptors.len()).enumerate() {
                let (file, mut atlas) = (path(&descriptors[index])?, Atlas::default());
                let texture_scale = to.texture_scale.filter(|_| format.loader().has_texture_scale);
                atlas.placement =
                    Placement { descriptors: descriptors.clone(), index, is_listed: to.is_listed, texture_scale };
                (atlas.name, atlas.pages) = (names[0].clone(), pages.to_vec());
                let asset = &mut assets[index.min(names.len() - 1)];
                if index < names.len() {
                    asset.variants.push(Variant::new(file.clone(), sheets.scale, sheets.extension));
                }
                let listed = &mut asset.variants[variant];
                for frame in pages.iter().flat_map(|page| &page.frames) {
                    listed.pivots.extend(frame.pivot.map(|pivot| (frame.name.clone(), pivot)));
                    listed.scale9grids.extend(frame.nine_slice.map(|centre| (frame.name.clone(), write_grid(centre))));
                }
                for page in pages.iter().filter(|_| variant == 0) {
                    for name in [&page.file].into_iter().chain(&page.normal_map) {
                        asset.companions.push(path(name)?);
                    }
                }
                let text = format.write(&atlas).map_err(|error| error.file(&file))?;
                if format.loader().needs_model() {
                    cx.create_descriptor(&file, text, atlas)?;
                } else {
                    cx.create_file(&file, text)?;
                }
            }
            // Two variants share a page that is smallest in the older format.
            for (name, page) in images.iter().zip(&sheets.pages).filter(|(name, _)| written.insert((*name).clone())) {
                cx.create_page(path(name)?, page.contents.clone(), page.worst.clone())?;
            }
            for (name, normals) in
                images.iter().zip(&sheets.pages).filter_map(|(name, page)| Some((name, page.normals.clone()?)))
            {
                let name = normal_page::name_for(name);
                written.insert(name.clone()).then(|| cx.create_file(path(&name)?, normals)).transpose()?;
            }
        }
        Ok(assets)
    }

    /// A warning for each thing in an artist's file for which neither the descriptor nor a manifest has a place.
    fn lost_settings(&self, to: Destination) -> Vec<Diagnostic> {
        let (can, loader) = (self.options.format().capabilities(), self.options.format().loader());
        let is_in_manifest = to.is_listed && loader.has_runtime_settings;
        let lost = |Imported { source, picture, .. }: &Imported| {
            let (what, has): (_, fn(Capabilities) -> bool) = match () {
                () if picture.nine_slice.is_some() && !can.nine_slices => ("nine-slice", |can| can.nine_slices),
                () if picture.pivot.is_some() && !can.pivots => ("pivot", |can| can.pivots),
                () => return None,
            };
            let cause = format!("the format `{}` has no field for the {what} of its slice", self.options.format.0);
            Some(
                Diagnostic::warning(cause)
                    .file(source)
                    .help(format!("set it in the game, or {}", self.options.advice(has))),
            )
        };
        self.sources.iter().filter(|_| !is_in_manifest).filter_map(|source| lost(source.file.imported()?)).collect()
    }

    /// The pages of one variant, with their frames and animations.
    fn pages(&self, sheets: &VariantPages, images: &[String], keys: &[&str], cx: &mut Context) -> Vec<Page> {
        let (mut pages, can) = (Vec::new(), self.options.format().capabilities());
        for ((name, &size), image) in images.iter().zip(&sheets.placed.pages).zip(&sheets.pages) {
            let page = pages.push_mut(Page::new(name, size, self.options.padding));
            (page.scale, page.normal_map) = (sheets.scale, image.normals.as_ref().map(|_| normal_page::name_for(name)));
            page.is_premultiplied = self.options.premultiply;
            page.is_pixel_art = self.sources.iter().all(|source| source.settings.resample == Resampling::Nearest);
        }
        for ((Spot { shape, slot, mesh }, &(nine_slice, pivot)), (&name, source)) in
            sheets.placed.frames.iter().zip(&sheets.frames).zip(keys.iter().zip(&self.sources))
        {
            let mut frame = Frame::new(name, slot.rect.x, slot.rect.y, *shape);
            (frame.nine_slice, frame.pivot, frame.rotated, frame.mesh) =
                (nine_slice, pivot, slot.rotated, mesh.clone());
            frame.duration = source.file.imported().and_then(|imported| imported.picture.duration);
            frame.is_counter_clockwise = can.counter_clockwise;
            frame.page = if can.several_pages { slot.page } else { 0 };
            pages[slot.page].frames.push(frame);
        }
        for sequence in self.animations.iter().filter(|_| can.animations) {
            let page = sheets.page_of(sequence.frames[0]);
            if sequence.frames.iter().all(|&frame| sheets.page_of(frame) == page) {
                pages[page].animations.push(sequence.local(keys, &self.sources));
            } else {
                let cause =
                    format!("no page holds all of `{}`, so it is no animation in the descriptor", sequence.name);
                let warning = Diagnostic::warning(cause).file(self.sources[sequence.frames[0]].file.path());
                cx.report(warning.help("raise `max-size`, or give these images `animations = false`"));
            }
        }
        pages
    }
}
