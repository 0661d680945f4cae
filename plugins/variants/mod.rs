//! `variants`: gives loose images other scales and a WebP, among which Pixi and the Phaser runtime choose. The image in its
//! own format, at the scale nearest to 1, is what any other loader gets.
//! `sheets` does the same for bitmap fonts and Spine atlases.

mod options;
mod regions;
mod sheets;

pub use options::Variants;

use std::collections::BTreeMap;

use aigrette::catalog::Asset;
use aigrette::formats::variant::{Variant, scale_mark, split_scale};
use aigrette::refs::Use;
use aigrette::texture::{Encoding, Header};
use aigrette::{Command, Contents, Context, Diagnostic, File, ProjectPath, Result, count};
use rayon::prelude::*;

use super::exact_pixels;

/// The files that stand for one image.
type Made = Vec<(Variant, Contents)>;

impl Variants {
    fn make(&self, file: &File, is_exact: bool, cx: &Context) -> Result<Made> {
        let is_still: bool = cx.cached_by_key(file.contents(), |work| {
            work.describe(format_args!("the header of {}", file.path()), [file]);
            Ok(Header::read(&file.contents().bytes()?)?.is_some_and(|header| !header.is_animated))
        })?;
        let path = file.path();
        let own = Self::encoding_of(path);
        let set = |encoding: Encoding, format: &str| {
            let made = self.scales.iter().filter(|_| is_still).map(|&scale| {
                let new = path.sibling(&format!("{}{}.{format}", split_scale(path.stem()).0, scale_mark(scale)))?;
                let is_itself = scale == self.source_scale && encoding == own;
                let contents = if is_itself { file.contents().clone() } else { self.image(file, scale, encoding, cx)? };
                Ok((Variant::new(new, scale, format), contents))
            });
            made.collect::<Result<Made>>()
        };
        let mut made = set(own, path.extension().unwrap_or_default())?;
        let bytes = |set: &Made| set.iter().map(|(_, contents)| contents.size()).sum::<Result<u64>>();
        // Pixi chooses the encoding before the scale, so each encoding has all scales or none.
        if is_still
            && let Some(webp) = self.webp(file, is_exact, cx)?.map(|encoding| set(encoding, "webp")).transpose()?
            && bytes(&webp)? < bytes(&made)?
        {
            made.extend(webp);
        }
        Ok(made)
    }
}

impl Command for Variants {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let catalog = cx.catalog()?;
        let (references, mut listings) = (&catalog.references, BTreeMap::<&ProjectPath, Vec<&Asset>>::new());
        let has_sheets = catalog.assets().iter().any(|asset| sheets::is_sheet(asset, &catalog));
        let is_tileset = |name: &str| references.user(name, Use::Tiles).is_some();
        let is_plain =
            |image: &&Asset| image.is_plain_image() && image.nine_slice.is_none() && image.files().count() == 1;
        for image in
            catalog.assets().iter().filter(is_plain).filter(|image| !image.keys.iter().any(|key| is_tileset(key)))
        {
            listings.entry(&image.variants[0].file).or_default().push(image);
        }
        // Nothing else may lead to the file.
        listings.retain(|path, images| {
            path.has_extension(&["png", "jpg", "jpeg"]) && references.to(path).count() == images.len()
        });
        let files = listings.keys().filter_map(|path| cx.file(path)).filter(|file| !is_tileset(file.origin().stem()));
        let is_of_source_scale =
            |file: &File| split_scale(file.path().stem()).1.is_none_or(|own| own == self.source_scale);
        let (files, marked): (Vec<File>, Vec<File>) =
            files.filter(|file| cx.selects(file)).cloned().partition(is_of_source_scale);
        for file in marked {
            cx.report(
                Diagnostic::note("has no variants: its name has another scale than `source-scale`").file(file.path()),
            );
        }
        let is_lossy = self.encoding == Some(Encoding::WebpLossy);
        let exact = if is_lossy { exact_pixels::loose_images(&catalog, cx)? } else { Default::default() };
        let make = |file: &File| self.make(file, exact.contains_key(file.path()), cx);
        let outcomes: Vec<_> = files.par_iter().with_max_len(1).map(make).collect();

        let (mut edit, mut images, mut written) = (catalog.edit(), 0, 0);
        for (file, outcome) in files.iter().zip(outcomes) {
            let made = outcome.map_err(|error| error.file(file.path()))?;
            if made.len() <= 1 && made.iter().all(|(only, _)| only.scale == 1.0 && self.source_scale == 1.0) {
                continue;
            }
            for (Variant { file: path, .. }, contents) in &made {
                match cx.file(path) {
                    Some(_) if path == file.path() => cx.replace(path, contents.clone())?,
                    Some(_) => return Err(Self::name_clash(file.path(), path)),
                    None => cx.create_file(path, contents.clone())?,
                }
            }
            for &image in &listings[file.path()] {
                let mut new = image.clone();
                new.variants = made.iter().map(|(variant, _)| variant.clone()).collect();
                new.variants.iter_mut().for_each(|variant| variant.pivots.clone_from(&image.variants[0].pivots));
                edit.replace(image, new);
            }
            (images, written) = (images + 1, written + made.len());
        }
        cx.report(Diagnostic::info(format!("{} in {}", count(images, "image"), count(written, "file"))));
        edit.apply(cx)?;
        if has_sheets { sheets::add_variants(self, cx) } else { Ok(()) }
    }
}
