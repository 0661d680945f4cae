//! The variants of bitmap fonts and Spine atlases, such as `title@0.5x.png.fnt` with `title@0.5x.png`. Each variant keeps the
//! metrics of the source, so text and skeletons have one size at every scale.

use std::collections::BTreeMap;

use aigrette::catalog::{Asset, Catalog};
use aigrette::formats::editable::{self, EditablePage, PageChange};
use aigrette::formats::variant::{Variant, scale_mark, split_scale};
use aigrette::formats::{FileFormat, bmfont, spine};
use aigrette::texture::{Encoding, Header, Image, Rect, Size};
use aigrette::{Contents, Context, Diagnostic, File, ProjectPath, Result, count};
use rayon::prelude::*;

use super::super::exact_pixels;
use super::options::Variants;
use super::regions::{Grid, RegionLayout};

/// A value, or the reason why the font or the atlas gets no variants.
type Outcome<T> = Result<Result<T, &'static str>>;

/// A font or an atlas that can have variants.
struct Sheet {
    descriptor: File,
    text: String,
    pages: Vec<EditablePage>,
    images: Vec<File>,
}

/// One variant, and its files with the descriptor last.
type SheetVariant = (Variant, Vec<(ProjectPath, Contents)>);

/// Whether the asset is a bitmap font or a Spine atlas that has no variants yet.
pub fn is_sheet(asset: &Asset, catalog: &Catalog) -> bool {
    matches!(&asset.variants[..], [only] if catalog.references.format(&only.file).is_some_and(FileFormat::is_font_or_spine_atlas))
}

pub fn add_variants(options: &Variants, cx: &mut Context) -> Result<()> {
    let (catalog, mut listings) = (cx.catalog()?, BTreeMap::<&ProjectPath, Vec<&Asset>>::new());
    for asset in catalog.assets().iter().filter(|asset| is_sheet(asset, &catalog)) {
        let path = &asset.variants[0].file;
        if cx.file(path).is_some_and(|file| cx.selects(file) && !file.is_generated()) {
            listings.entry(path).or_default().push(asset);
        }
    }
    let make = |(path, assets): (&&ProjectPath, &Vec<&Asset>)| match read(path, assets, options, &catalog, cx)? {
        Ok(sheet) => Ok(sheet.variants(options, cx)?.map(|made| (sheet, made))),
        Err(reason) => Ok(Err(reason)),
    };
    let outcomes: Vec<Outcome<_>> = Vec::from_iter(&listings).into_par_iter().map(make).collect();
    let (mut edit, mut unused, mut done) = (catalog.edit(), Vec::new(), 0);
    for ((path, assets), outcome) in listings.iter().zip(outcomes) {
        let (sheet, made) = match outcome.map_err(|error| error.file(path))? {
            Ok((_, made)) if made.len() == 1 && made[0].0.scale == options.source_scale => continue,
            Ok(done) => done,
            Err(reason) => {
                cx.report(Diagnostic::info(format!("has no variants: {reason}")).file(path));
                continue;
            }
        };
        let files: BTreeMap<_, _> = made.iter().flat_map(|(_, files)| files).map(|(path, new)| (path, new)).collect();
        let sources = || sheet.images.iter().chain([&sheet.descriptor]).map(File::path);
        for (&new, &contents) in &files {
            match cx.file(new) {
                None => cx.create_file(new, contents.clone())?,
                Some(_) if sheet.images.iter().any(|image| image.path() == new) => {}
                Some(_) if new == *path => cx.replace(new, contents.clone())?,
                Some(_) => return Err(Variants::name_clash(path, new)),
            }
        }
        unused.extend(sources().filter(|source| !files.contains_key(source)).cloned());
        for &old in assets {
            let mut new = old.clone();
            new.variants = made.iter().map(|(variant, _)| variant.clone()).collect();
            edit.update(old, new);
        }
        done += 1;
    }
    if done == 0 {
        return Ok(());
    }
    cx.report(Diagnostic::info(format!(
        "{} of bitmap fonts or Spine atlases scaled or converted",
        count(done, "descriptor")
    )));
    edit.apply(cx)?;
    unused.iter().try_for_each(|path| cx.remove(path).map(drop))?;
    Catalog::describe_sources(cx)
}

fn read(path: &ProjectPath, assets: &[&Asset], options: &Variants, catalog: &Catalog, cx: &Context) -> Outcome<Sheet> {
    let references = &catalog.references;
    let is_font = references.format(path) != Some(FileFormat::SpineAtlas);
    let Some(descriptor) = cx.file(path).cloned() else { return Ok(Err("it is missing")) };
    if !assets.iter().all(|asset| catalog.manifest_of(asset).engine.chooses_sheet_variants()) {
        return Ok(Err("only Pixi chooses among the variants of a bitmap font or a Spine atlas"));
    } else if !path.has_extension(if is_font { &["fnt", "xml"][..] } else { &["atlas"] }) {
        return Ok(Err("Pixi loads a font as `.fnt` or `.xml`, and a Spine atlas as `.atlas`"));
    } else if references.to(path).count() != assets.len() {
        return Ok(Err("a file other than a manifest may load it"));
    } else if assets.iter().any(|asset| asset.listing.other_fields.iter().any(|field| field == "data")) {
        return Ok(Err("its entry has `data`, which may name its pages"));
    } else if split_scale(path.stem()).1.is_some_and(|own| own != options.source_scale) {
        return Ok(Err("its name has another scale than `source-scale`"));
    }
    let Ok(text) = String::from_utf8(descriptor.contents().bytes()?.into_owned()) else {
        return Ok(Err("it is not UTF-8"));
    };
    let pages = match if is_font { bmfont::editable(&text) } else { spine::editable(&text) } {
        Ok(pages) if pages.is_empty() || pages.iter().any(|page| page.regions.is_empty()) => {
            return Ok(Err("it has no page, or an empty one"));
        }
        Ok(pages) => pages,
        Err(reason) => return Ok(Err(reason)),
    };
    let mut images = Vec::<File>::new();
    for page in &pages {
        let image = path.sibling(&page.file).ok().and_then(|own| cx.file(own));
        let Some(image) = image.filter(|image| image.path().has_extension(&["png", "jpg", "jpeg"])) else {
            return Ok(Err("a page is missing, or is no PNG or JPEG"));
        };
        let size: Option<Size> = cx.cached_by_key(&("page size", image.contents()), |work| {
            work.describe(format_args!("the size of {}", image.path()), [image]);
            Ok(Header::read(&image.contents().bytes()?).ok().flatten().map(|header| header.size))
        })?;
        let holds = |size: Size, rect: &Rect| {
            rect.x.saturating_add(rect.w) <= size.w && rect.y.saturating_add(rect.h) <= size.h
        };
        let fits = |size| page.size.is_none_or(|own| own == size) && page.regions.iter().all(|one| holds(size, one));
        let is_repeated = images.iter().any(|other| other.path() == image.path());
        if is_repeated || references.to(image.path()).any(|to| to.from() != path) {
            return Ok(Err("something else uses one of its pages"));
        } else if is_font && split_scale(image.path().stem()).1.is_some() {
            return Ok(Err("the name of its page has a scale already"));
        } else if !size.is_some_and(fits) {
            return Ok(Err("a page is broken, or does not have the size that it states"));
        }
        images.push(image.clone());
    }
    Ok(Ok(Sheet { descriptor, text, pages, images }))
}

impl Sheet {
    fn variants(&self, options: &Variants, cx: &Context) -> Outcome<Vec<SheetVariant>> {
        let mut layouts = Vec::new();
        for &scale in &options.scales {
            match self.layouts(scale, options, cx)? {
                Ok(own) => layouts.push((scale, own)),
                Err(reason) => return Ok(Err(reason)),
            }
        }
        let set = |webp: Option<Encoding>| -> Result<Vec<SheetVariant>> {
            layouts.iter().map(|(scale, layouts)| self.variant((*scale, webp), layouts, options, cx)).collect()
        };
        let bytes = |set: &[SheetVariant]| -> Result<u64> {
            set.iter().flat_map(|(_, files)| files).map(|(_, contents)| contents.size()).sum()
        };
        let (mut made, mut webp) = (set(None)?, options.encoding);
        for (page, image) in self.pages.iter().zip(&self.images) {
            let is_exact = page.is_premultiplied || webp == Some(Encoding::Webp);
            webp = options.webp(image, is_exact, cx)?;
        }
        // Pixi chooses the encoding before the scale, so each encoding has all scales or none.
        if let Some(smaller) = webp.map(|_| set(webp)).transpose()?
            && bytes(&smaller)? < bytes(&made)?
        {
            made.extend(smaller);
        }
        Ok(Ok(made))
    }

    /// The layout of each page. There are none at the scale of the source.
    fn layouts(&self, scale: f64, options: &Variants, cx: &Context) -> Outcome<Vec<(Grid, RegionLayout)>> {
        let Some(grid) = Grid::of(scale / options.source_scale) else {
            return Ok(Err("each scale must be a simple fraction of `source-scale`, such as 1/2 or 3/4"));
        };
        let mut layouts = Vec::new();
        for (page, image) in self.pages.iter().zip(&self.images).filter(|_| scale != options.source_scale) {
            let layout: Option<RegionLayout> =
                cx.cached_by_key(&("regions", &page.regions, grid, options.effort), |work| {
                    work.describe(format_args!("the layout of {} at {scale}", image.path()), [&self.descriptor]);
                    Ok(grid.lay_out(&page.regions, options.effort))
                })?;
            let Some(layout) = layout else { return Ok(Err("a scaled page would be over 16,384 pixels a side")) };
            layouts.push((grid, layout));
        }
        Ok(Ok(layouts))
    }

    fn variant(
        &self,
        (scale, webp): (f64, Option<Encoding>),
        layouts: &[(Grid, RegionLayout)],
        options: &Variants,
        cx: &Context,
    ) -> Result<SheetVariant> {
        let extension =
            |image: &File| webp.map_or(image.path().extension(), |_| Some("webp")).unwrap_or_default().to_owned();
        let (mut files, mut changes) = (Vec::new(), Vec::new());
        for (index, (page, image)) in self.pages.iter().zip(&self.images).enumerate() {
            let encoding = webp.unwrap_or_else(|| Variants::encoding_of(image.path()));
            let contents = match layouts.get(index) {
                Some(layout) => scaled_page((page, image), layout, encoding, options, cx),
                None if webp.is_some() => options.image(image, scale, encoding, cx),
                None => Ok(image.contents().clone()),
            };
            // Pixi divides the pixels of a page by the scale in its name, which gives the units of the descriptor.
            let ending = format!("{}.{}", scale_mark(scale / options.source_scale), extension(image));
            let path = image.path().sibling(&format!("{}{ending}", image.path().stem()))?;
            files.push((path, contents.map_err(|error| error.file(image.path()))?));
            changes.push(PageChange { ending, layout: layouts.get(index).map(|(_, layout)| layout.clone()) });
        }
        let (old, format) = (self.descriptor.path(), extension(&self.images[0]).to_lowercase());
        let (stem, own) = (split_scale(old.stem()).0, old.extension().unwrap_or_default().to_lowercase());
        let path = old.sibling(&format!("{stem}{}.{format}.{own}", scale_mark(scale)))?;
        files.push((path.clone(), editable::rewrite(&self.text, &self.pages, &changes).into()));
        Ok((Variant::new(path, scale, &format), files))
    }
}

fn scaled_page(
    (page, file): (&EditablePage, &File),
    (grid, layout): &(Grid, RegionLayout),
    encoding: Encoding,
    options: &Variants,
    cx: &Context,
) -> Result<Contents> {
    let mut encode = options.encode(encoding);
    encode.premultiply = page.is_premultiplied;
    cx.cached_by_key(&("scaled page", file.contents(), &page.regions, grid, layout, encode, options.resample), |work| {
        work.describe(format_args!("the scaled regions of {}", file.path()), [file]);
        let bytes = file.contents().bytes()?;
        let stored = Image::decode(&bytes)?;
        let mut image = stored.to_srgb(&bytes).unwrap_or(stored);
        page.is_premultiplied.then(|| image.unpremultiply());
        let resample = exact_pixels::resampling(&image, options.resample);
        Ok(Contents::from(grid.draw(&image, &page.regions, layout, resample)?.encode(&encode)?))
    })
}
