//! The files of an atlas in each format. Pages are `ui.png`, `ui-1.png` and so on, beside their descriptor.

use aigrette::formats::variant::{Variant, scale_mark};
use aigrette::formats::{Atlas, Frame, Page, json_hash, multiatlas, pct, res, sheet, tpsheet};
use aigrette::{Contents, Diagnostic, Result};

use super::Format;
use super::bake::{Baked, Sheets};
use super::place::Spot;

/// The name of a page, or of its descriptor: `stem` for the first, and numbered after it.
pub fn numbered(stem: &str, page: usize) -> String {
    if page == 0 { stem.to_owned() } else { format!("{stem}-{page}") }
}

impl Format {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Pct => "pct",
            Self::Tpsheet => "tpsheet",
            _ => "json",
        }
    }

    /// The `type` of a descriptor in a res manifest.
    pub fn resource_kind(self) -> &'static str {
        match self {
            Self::Pct => "pct",
            Self::Egret => "sheet",
            Self::Json => "atlas",
            Self::Phaser => "multiatlas",
            Self::Pixi => "pixi",
            Self::Tpsheet => "tpsheet",
        }
    }

    pub fn check_name(self, frame: &str) -> Result<()> {
        match self {
            Self::Pct => pct::check_name(frame),
            Self::Phaser => multiatlas::check_name(frame),
            Self::Tpsheet => tpsheet::check_name(frame),
            Self::Pixi if frame == "__proto__" => {
                Err(Diagnostic::error("Pixi cannot have a frame named \"__proto__\"").help("rename the image"))
            }
            Self::Egret | Self::Json | Self::Pixi => Ok(()),
        }
    }

    /// Whether one descriptor has a loader fetch all pages.
    pub fn is_one_resource(self) -> bool {
        !matches!(self, Self::Egret | Self::Json | Self::Tpsheet)
    }

    /// Whether each page has a descriptor, and can have animations in it.
    fn is_hash(self) -> bool {
        matches!(self, Self::Json | Self::Pixi)
    }
}

/// How the files of an atlas are named.
pub struct Naming<'a> {
    pub stem: &'a str,
    /// What follows the stem of a descriptor, such as `.json`.
    pub ending: &'a str,
    /// Whether even the first variant has its scale and encoding in its names, by which Pixi chooses.
    pub marks_first: bool,
    /// Whether a Pixi manifest may list each page, so that unloading a bundle frees them all.
    pub is_listed: bool,
}

impl Naming<'_> {
    /// The names of one variant's descriptors, and of its pages.
    pub fn files(&self, baked: &Baked, variant: usize) -> (Vec<String>, Vec<String>) {
        let (Self { stem, ending, .. }, sheets) = (self, &baked.variants[variant]);
        let is_marked = variant > 0 || self.marks_first && baked.variants.len() > 1;
        let (scale, encoding) =
            if is_marked { (scale_mark(sheets.scale), format!(".{}", sheets.extension)) } else { Default::default() };
        let count = if matches!(baked.format, Format::Pct | Format::Phaser) { 1 } else { sheets.pages.len() };
        let descriptors = (0..count).map(|page| format!("{}{scale}{encoding}{ending}", numbered(stem, page)));
        let pages = sheets.pages.iter().enumerate();
        let pages = pages.map(|(page, (_, extension))| format!("{}{scale}.{extension}", numbered(stem, page)));
        (descriptors.collect(), pages.collect())
    }
}

/// One variant of an atlas, with names.
pub struct Written {
    /// The descriptors, and then the pages.
    pub files: Vec<(String, Contents)>,
    /// Its `url` is the name of the first descriptor.
    pub variant: Variant,
    pub warnings: Vec<Diagnostic>,
}

/// `keys` has the name of each frame. `texture_scale` is Egret's texture scale factor.
pub fn write(baked: &Baked, variant: usize, naming: &Naming, keys: &[&str], texture_scale: f64) -> Result<Written> {
    let ((descriptors, pages), sheets, format) = (naming.files(baked, variant), &baked.variants[variant], baked.format);
    let mut atlas = with_frames(sheets, &pages, baked.padding, keys);
    let mut warnings = sheets.warnings.clone();
    for sequence in baked.animations.iter().filter(|_| format.is_hash()) {
        let (page, animation) = (sheets.page_of(sequence.frames[0]), sequence.local(keys));
        if sequence.frames.iter().all(|&frame| sheets.page_of(frame) == page) {
            atlas.pages[page].animations.push(animation);
        } else {
            let cause = format!("no page holds all of `{}`, so it is no animation in Pixi", sequence.name);
            let warning = Diagnostic::warning(cause).file(baked.sources[sequence.frames[0]].file.path());
            warnings.push(warning.help("raise `max-size`, or give these images `animations = false`"));
        }
    }
    let texts = match format {
        Format::Pct => vec![pct::write(&atlas)?],
        Format::Phaser => vec![multiatlas::write(&atlas)?],
        Format::Egret => {
            atlas.pages.iter().map(|page| sheet::write_scaled(page, texture_scale)).collect::<Result<_>>()?
        }
        Format::Tpsheet => atlas.pages.iter().map(tpsheet::write).collect::<Result<_>>()?,
        Format::Json | Format::Pixi => {
            // Only the first names the others, since files in a cycle cannot be hashed.
            let others = |page| if page == 0 && format == Format::Pixi { &descriptors[1..] } else { &[] };
            let write = |(index, page): (usize, _)| match index > 0 && format == Format::Pixi && naming.is_listed {
                true => json_hash::write_later_page(page, &descriptors[index], descriptors.len()),
                false => json_hash::write(page, others(index)),
            };
            atlas.pages.iter().enumerate().map(write).collect::<Result<_>>()?
        }
    };

    let mut variant = Variant::new(&descriptors[0], sheets.scale, sheets.extension);
    for frame in atlas.pages.iter().flat_map(|page| &page.frames).filter(|_| format != Format::Egret) {
        variant.pivots.extend(frame.pivot.map(|pivot| (frame.name.clone(), pivot)));
        variant.scale9grids.extend(frame.nine_slice.map(|centre| (frame.name.clone(), res::write_grid(centre))));
    }
    let images = pages.into_iter().zip(sheets.pages.iter().map(|(image, _)| image.clone()));
    let files = descriptors.into_iter().zip(texts.into_iter().map(Contents::from)).chain(images).collect();
    Ok(Written { files, variant, warnings })
}

fn with_frames(sheets: &Sheets, pages: &[String], padding: u32, keys: &[&str]) -> Atlas {
    let mut atlas = Atlas::default();
    for (name, &size) in pages.iter().zip(&sheets.placed.pages) {
        atlas.pages.push_mut(Page::new(name, size, padding)).scale = sheets.scale;
    }
    for ((Spot { shape, slot, mesh }, &(nine_slice, pivot)), &name) in
        sheets.placed.frames.iter().zip(&sheets.frames).zip(keys)
    {
        let mut frame = Frame::new(name, slot.rect.x, slot.rect.y, *shape);
        (frame.nine_slice, frame.pivot, frame.rotated, frame.mesh) = (nine_slice, pivot, slot.rotated, mesh.clone());
        atlas.pages[slot.page].frames.push(frame);
    }
    atlas
}
