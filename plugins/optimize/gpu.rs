//! Gives the loose images of manifests GPU textures as variants. An image gets them in every format and at every scale, or not at all.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use aigrette::catalog::{Asset, Catalog, GpuEngine, Variant};
use aigrette::refs::{Use, Uses};
use aigrette::texture::{BLOCK_SIDE, EncodeOptions, GpuOptions, Header, Image};
use aigrette::{Batch, Contents, Context, Diagnostic, File, ProjectPath, Result, count};
use rayon::prelude::*;

use super::super::alternatives::FreeNames;
use super::super::exact_pixels;
use super::super::gpu_textures::{self, Obstacle};

/// The options of `optimize` for GPU textures.
pub struct GpuTextures {
    pub encode: EncodeOptions,
    pub engine: Option<GpuEngine>,
    pub has_fallback: bool,
}

/// An asset, and its image at each scale.
struct Candidate<'a> {
    asset: &'a Asset,
    images: Vec<(&'a Variant, File)>,
    engine: GpuEngine,
}

/// A texture, with the variant of which it was made.
type Texture<'a> = (&'a Variant, GpuOptions, Contents);

impl GpuTextures {
    /// `selected` has the origins of the files that the command may change.
    pub fn add(&self, selected: &BTreeSet<ProjectPath>, cx: &mut Context) -> Result<()> {
        let (catalog, uses) = (cx.catalog()?, cx.uses()?);
        let (candidates, exact) = (self.candidates(&catalog, selected, cx)?, exact_pixels::loose_images(&catalog, cx)?);
        let textures = |candidate| {
            let needs_exact = Candidate::files(candidate).find_map(|file| exact.get(file.path()).map(Obstacle::exact));
            match needs_exact.or_else(|| candidate.obstacle_in_use(&catalog, &uses)) {
                Some(obstacle) => Ok(Err(obstacle)),
                None => candidate.textures(&self.encode, cx),
            }
        };
        let outcomes: Vec<_> = candidates.par_iter().with_max_len(1).map(textures).collect();

        let (mut names, mut edit, mut obstacles) = (FreeNames::new(cx), catalog.edit(), Vec::new());
        // Several assets may list one file.
        let (mut written, mut used_engines) = (BTreeMap::<_, ProjectPath>::new(), BTreeSet::new());
        for (Candidate { asset, images, engine }, outcome) in candidates.iter().zip(outcomes) {
            let textures = match outcome? {
                Ok(textures) => textures,
                Err(obstacle) => {
                    cx.report(obstacle.note(images[0].1.path()));
                    obstacles.push(obstacle);
                    continue;
                }
            };
            used_engines.insert(*engine);
            let mut new = (*asset).clone();
            new.variants.retain(|_| self.has_fallback);
            for variant in new.variants.iter_mut().filter(|variant| variant.format.is_empty()) {
                variant.format = variant.file.extension().unwrap_or_default().to_lowercase();
            }
            for (source, GpuOptions { format, .. }, contents) in textures {
                let path = match written.entry((&source.file, format.name(), *engine)) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(place) => {
                        let path = names.beside(&source.file, format.extension())?;
                        cx.create_file(&path, contents)?;
                        place.insert(path)
                    }
                };
                let variant = new.variants.push_mut(source.clone());
                (variant.file, variant.format) = (path.clone(), format.name().to_owned());
            }
            edit.replace(asset, new);
        }
        let (made, images) = (candidates.len() - obstacles.len(), count(candidates.len(), "listed image"));
        let summary = format!("GPU textures for {made} of {images}");
        cx.report(match gpu_textures::tally(obstacles.iter()) {
            kinds if kinds.is_empty() => Diagnostic::info(summary),
            kinds => Diagnostic::info(format!("{summary}; the others: {kinds}")).help("`--verbose` names each image"),
        });
        used_engines.into_iter().filter_map(GpuEngine::notice).for_each(|notice| cx.report(notice));
        edit.apply(cx)
    }

    fn candidates<'a>(
        &self,
        catalog: &'a Catalog,
        selected: &BTreeSet<ProjectPath>,
        cx: &Context,
    ) -> Result<Vec<Candidate<'a>>> {
        let (mut candidates, mut engines) = (Vec::new(), BTreeMap::new());
        let has_textures = |asset: &Asset| asset.files().any(|file| file.has_extension(&["ktx"]));
        for asset in catalog.assets().iter().filter(|asset| asset.is_plain_image() && !has_textures(asset)) {
            let scales = asset.variants.iter().filter(|variant| variant.format == asset.variants[0].format);
            let with_file = |variant: &'a Variant| {
                let is_due =
                    |file: &&File| selected.contains(file.origin()) && file.path().has_extension(Image::EXTENSIONS);
                Some((variant, cx.file(&variant.file).filter(is_due)?.clone()))
            };
            let images: Option<Vec<_>> = scales.map(with_file).collect();
            let Some(images) = images.filter(|images| !images.is_empty()) else { continue };
            let engine = match engines.get(&asset.listing.manifest) {
                Some(&engine) => engine,
                None => catalog.gpu_engine(Some(catalog.manifest_of(asset)), self.engine, cx)?,
            };
            engines.insert(asset.listing.manifest, engine);
            candidates.push(Candidate { asset, images, engine });
        }
        if candidates.is_empty() && catalog.manifests.is_empty() {
            let error =
                Diagnostic::error("only the images of a manifest can become GPU textures, and there is no manifest");
            return Err(error.help("put `scan` before this command, or choose another `encoding`"));
        }
        Ok(candidates)
    }
}

impl<'a> Candidate<'a> {
    fn files(&self) -> impl Iterator<Item = &File> {
        self.images.iter().map(|(_, file)| file)
    }

    /// What the manifest or the game's code has against a GPU texture.
    fn obstacle_in_use(&self, catalog: &Catalog, uses: &Uses) -> Option<Obstacle> {
        let Self { asset, engine, .. } = self;
        let is_used = |how: Use| asset.keys.iter().any(|key| uses.user_of_image(key, how).is_some());
        let is_page = self.files().any(|file| catalog.references.descriptors_of(file.path()).next().is_some());
        let field = asset.listing.other_fields.iter().find(|field| *field != "aigrette");
        if is_page || is_used(Use::Tiles) {
            Some(Obstacle::new("cut into frames", "the game cuts it into frames or tiles, which would share blocks"))
        } else if !asset.companions.is_empty() {
            Some(Obstacle::new("with other settings", "its entry has a normal map"))
        } else if let Some(field) = field.filter(|_| catalog.manifest_of(asset).is_pack) {
            Some(Obstacle::new(
                "with other settings",
                format!("a GPU texture would lose the field `{field}` of its entry"),
            ))
        } else {
            (!engine.can_tile() && is_used(Use::Stretches)).then(Obstacle::tiled)
        }
    }

    fn textures(&self, encode: &EncodeOptions, cx: &Context) -> Result<Result<Vec<Texture<'a>>, Obstacle>> {
        let mut textures = Vec::new();
        for options in gpu_textures::options(encode, self.engine) {
            for (variant, file) in &self.images {
                match cached_texture(file, &options, cx)? {
                    Ok(contents) => textures.push((*variant, options, contents)),
                    Err(obstacle) => return Ok(Err(obstacle)),
                }
            }
        }
        Ok(Ok(textures))
    }
}

fn cached_texture(file: &File, options: &GpuOptions, cx: &Context) -> Result<Result<Contents, Obstacle>> {
    let Batch(mut files) = cx.cached_by_key(&("gpu texture", file.contents(), options), |work| {
        work.describe(format_args!("the {} blocks of {}", options.format.name(), file.path()), [file]);
        let (name, bytes) = match texture(&file.contents().bytes()?, options)? {
            Ok(ktx) => ("texture", ktx),
            Err(obstacle) => ("obstacle", rmp_serde::to_vec(&obstacle)?),
        };
        Ok(Batch(vec![(ProjectPath::new(name)?, bytes.into())]))
    })?;
    let (name, contents) = files.remove(0);
    Ok(if name.as_str() == "texture" { Ok(contents) } else { Err(rmp_serde::from_slice(&contents.bytes()?)?) })
}

/// The KTX file of an image file.
fn texture(bytes: &[u8], options: &GpuOptions) -> Result<Result<Vec<u8>, Obstacle>> {
    let stored = match Image::decode(bytes) {
        Ok(image) => image,
        Err(error) => return Ok(Err(Obstacle::new("unreadable", error.cause()))),
    };
    let size = stored.size();
    if Header::read(bytes)?.is_some_and(|header| header.is_animated) {
        return Ok(Err(Obstacle::new("animated", "it is animated")));
    }
    if !size.w.is_multiple_of(BLOCK_SIDE) || !size.h.is_multiple_of(BLOCK_SIDE) {
        let reason =
            format!("it is {size}, and each side must be a multiple of 4; resize it, or have `atlas` merge it");
        return Ok(Err(Obstacle::new("with a side that is no multiple of 4", reason)));
    }
    if let Some(reason) = exact_pixels::in_pixels(&stored) {
        return Ok(Err(Obstacle::exact(reason)));
    }
    // A GPU texture has no gamma or profile, so its samples have to be those that a browser shows.
    let image = stored.to_srgb(bytes).unwrap_or(stored).compress(0, options)?;
    Ok(Obstacle::of_loss(&image, options).map_or_else(|| Ok(image.to_ktx(options)), Err))
}
