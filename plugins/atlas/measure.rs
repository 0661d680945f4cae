//! The first stage of an atlas: from each file to the pixels that a page holds of it. What is measured is cached by the
//! file's digest.

use std::sync::Arc;

use aigrette::catalog::Asset;
use aigrette::formats::Pivot;
use aigrette::formats::nine_patch::is_nine_patch;
use aigrette::formats::variant::split_scale;
use aigrette::refs::{References, Use, Uses};
use aigrette::texture::{Color, EdgeMode, Header, Image, Rect, Resampling, Shape, Size, Sprite};
use aigrette::{Compact, Context, Diagnostic, Digest, Drawing, File, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::super::{drawing, exact_pixels};
use super::choices::{FrameLayout, Trim};
use super::options::AtlasOptions;
use super::rules::SpriteSettings;

/// An image to merge, with what is known of it before it is read.
#[derive(Clone)]
pub struct InputImage {
    pub file: File,
    pub settings: SpriteSettings,
    pub is_nine_patch: bool,
    /// The `scale9grid` that its manifest has, or else the centre that the artist's file has.
    pub grid: Option<Rect>,
    /// Whether the game tiles, slices or bends it.
    pub is_stretched: bool,
    /// Whether its name, or what refers to it, says that lossy encoding would spoil it.
    pub needs_exact_pixels: bool,
    pub normal_map: Option<Arc<File>>,
}

impl InputImage {
    pub fn new(file: File, settings: SpriteSettings, cx: &Context) -> Self {
        let is_nine_patch = is_nine_patch(file.path(), |other| cx.file(other).is_some());
        let needs_exact_pixels = exact_pixels::in_name(file.origin()).is_some();
        let grid = file.imported().and_then(|imported| imported.picture.nine_slice);
        Self { file, settings, is_nine_patch, grid, is_stretched: grid.is_some(), needs_exact_pixels, normal_map: None }
    }

    /// Takes in what the image's manifest and the game's code say of it.
    pub fn learn(&mut self, asset: &Asset, references: &References, uses: &Uses) {
        let keys = || asset.keys.iter().map(String::as_str);
        self.grid = asset.nine_slice.or(self.grid);
        // The manifest's own grid is meant for the image as it is, border and all.
        self.is_nine_patch &= self.grid.is_none();
        self.is_stretched = self.grid.is_some() || keys().any(|key| uses.user_of_image(key, Use::Stretches).is_some());
        self.needs_exact_pixels |= exact_pixels::in_use(&self.file, keys(), references, uses).is_some();
    }
}

/// An image, and how to make a frame of it.
#[derive(Clone)]
pub struct ImageJob {
    pub file: File,
    pub recipe: Recipe,
    pub settings: SpriteSettings,
    /// The `scale9grid` that its manifest has.
    grid: Option<Rect>,
    /// Whether its name, or what refers to it, says that lossy encoding would spoil it.
    needs_exact_pixels: bool,
    pub normal_map: Option<Arc<File>>,
}

/// A measured image.
#[derive(Clone)]
pub struct MeasuredImage {
    job: ImageJob,
    pub measured: Measured,
}

impl std::ops::Deref for MeasuredImage {
    type Target = ImageJob;

    fn deref(&self) -> &ImageJob {
        &self.job
    }
}

impl ImageJob {
    /// At the largest scale of its atlas, by which it is judged.
    pub fn new(image: &InputImage, options: &AtlasOptions, skips_unprofitable: bool) -> Self {
        let InputImage { settings, grid, is_nine_patch, needs_exact_pixels, .. } = *image;
        let is_sliced = image.is_stretched || settings.borders.is_some();
        let stretch = if settings.is_tiled { Some(EdgeMode::Repeat) } else { is_sliced.then_some(EdgeMode::Edge) };
        let SpriteSettings { color, resample, .. } = settings;
        // Nobody asked for this image in particular, and code that we cannot see may rely on its transparent border.
        let is_unasked = skips_unprofitable && !settings.asks_for_trim() && options.layout == FrameLayout::Rect;
        let is_trimmed = settings.trim != Some(Trim::None) && stretch.is_none() && !is_unasked;
        let factor = options.largest_factor();
        // One that has a setting of its own is wanted as a frame.
        let skips_unprofitable = skips_unprofitable && settings.needs_frame.is_none();
        let trim_threshold = settings.trim_threshold.filter(|_| is_trimmed).unwrap_or(1);
        let recipe =
            Recipe { stretch, is_trimmed, trim_threshold, is_nine_patch, color, skips_unprofitable, factor, resample };
        Self {
            file: image.file.clone(),
            recipe,
            settings,
            grid,
            needs_exact_pixels,
            normal_map: image.normal_map.clone(),
        }
    }

    pub fn at(&self, factor: f64) -> Self {
        Self { recipe: Recipe { factor, skips_unprofitable: false, ..self.recipe }, ..self.clone() }
    }
}

impl MeasuredImage {
    pub fn is_stretched(&self) -> bool {
        self.recipe.stretch.is_some() || self.measured.marked.is_some()
    }

    /// Whether transparent pixels may be left out.
    pub fn is_trimmed(&self) -> bool {
        self.recipe.is_trimmed && !self.is_stretched()
    }

    /// Whether a lossy page would spoil it.
    pub fn needs_exact_pixels(&self) -> bool {
        self.job.needs_exact_pixels || self.measured.has_exact_values
    }

    pub fn pixels(&self, cx: &Context) -> Result<Pixels> {
        Pixels::of(&self.file, self.recipe, cx)
    }

    /// The part that a page holds, unless its animation has one box.
    pub fn shape(&self) -> Shape {
        self.measured.shape.widened(if self.is_trimmed() { self.settings.trim_margin() } else { u32::MAX })
    }

    pub fn may_rotate(&self) -> bool {
        self.settings.rotate && !self.is_stretched() && self.normal_map.is_none()
    }

    /// The centre that stretches, at its scale.
    pub fn nine_slice(&self) -> Option<Rect> {
        let (Size { w, h }, scaled) = (self.measured.unscaled, self.measured.shape.source);
        let stated = self.settings.borders.map(|borders| borders.map(u32::from)).map(|[x, y, right, bottom]| Rect {
            x,
            y,
            w: w.saturating_sub(x + right),
            h: h.saturating_sub(y + bottom),
        });
        let centre = stated.or(self.grid).or(self.measured.marked)?;
        if scaled == self.measured.unscaled {
            return Some(centre);
        }
        let span = |start: u32, length: u32, old: u32, new: u32| {
            let at = |edge: u32| ((u64::from(edge) * u64::from(new) + u64::from(old / 2)) / u64::from(old)) as u32;
            let first = at(start).min(new - 1);
            (first, at(start + length).clamp(first + 1, new) - first)
        };
        let ((x, w), (y, h)) = (span(centre.x, centre.w, w, scaled.w), span(centre.y, centre.h, h, scaled.h));
        Some(Rect { x, y, w, h })
    }

    /// The pivot, on the same spot of the picture even where scaling has rounded a side up.
    pub fn pivot(&self) -> Option<Pivot> {
        let pivot = self.settings.pivot.or_else(|| self.file.imported()?.picture.pivot)?;
        let (Pivot { x, y }, Measured { unscaled, shape, is_fitted, .. }) = (pivot, self.measured);
        let moved = |part: f64, old: u32, new: u32| match is_fitted {
            true => part,
            false => (part * f64::from(old) * self.recipe.factor / f64::from(new) * 1e6).round() / 1e6,
        };
        Some(Pivot { x: moved(x, unscaled.w, shape.source.w), y: moved(y, unscaled.h, shape.source.h) })
    }

    /// An error if it is too large for a page.
    pub fn check_size(&self, options: &AtlasOptions) -> Result<()> {
        options.limits().check(&self.shape(), self.may_rotate())
    }

    /// Whether it fits a page with the padding that the atlas would have without it.
    pub fn fits_easily(&self, options: &AtlasOptions) -> bool {
        options.limits_for(std::iter::empty()).check(&self.shape(), self.may_rotate()).is_ok()
    }

    /// Itself, unless the format cannot hold its name or its settings, or it is too large for a page, for which `remedy` is.
    pub fn checked(self, name: &str, options: &AtlasOptions, remedy: &str) -> Result<Self> {
        // Of dice it is enough that their cells fit.
        if options.layout != FrameLayout::Dice || !self.is_trimmed() {
            self.check_size(options).map_err(|error| error.help(remedy))?;
        }
        options.format().check_name(name)?;
        self.settings.check(options)?;
        let size = self.measured.unscaled;
        match self.settings.borders.map(|borders| borders.map(u32::from)) {
            Some([left, top, right, bottom]) if left + right >= size.w || top + bottom >= size.h => {
                Err(Diagnostic::error(format!("the borders of `nine-slice` leave no centre in an image of {size}"))
                    .help("give the left, top, right and bottom borders, in the pixels of the file"))
            }
            _ => Ok(self),
        }
    }

    /// A warning for each thing that its name promises and its frame will not have.
    pub fn warnings(&self, options: &AtlasOptions) -> impl Iterator<Item = Diagnostic> {
        let unmarked = (self.recipe.is_nine_patch && self.measured.marked.is_none()).then(|| {
            Diagnostic::warning("the image is named as a nine-patch, but has no border with marks")
                .help("give it a clear border with pure black marks, or drop the `.9`")
        });
        let scale = split_scale(self.file.path().stem()).1.filter(|&scale| scale != options.source_scale);
        let resized = scale.filter(|_| options.format().loader().reads_file_names).map(|scale| {
            Diagnostic::warning(format!(
                "{} takes the loose image for one at the scale {scale}, and its frame will have another size",
                options.format().loader().engine
            ))
            .help(format!("give its atlas a `source-scale` of {scale}, or leave the image out"))
        });
        unmarked.into_iter().chain(resized).map(|warning| warning.file(self.file.path()))
    }
}

pub fn measure(jobs: Vec<ImageJob>, cx: &Context) -> Vec<Result<Result<MeasuredImage, NotMergeable>>> {
    let measure_one = |job: ImageJob| {
        let ImageJob { file, recipe, .. } = &job;
        let Compact::<Result<Measured, NotMergeable>>(measured) =
            cx.cached_by_key(&("measure", file.contents(), drawing::of(file), recipe), |work| {
                work.describe(format_args!("the measurements of {}", file.path()), [file]);
                Ok(Compact((*cut(file, *recipe, cx)?).as_ref().map(|(_, measured)| *measured).map_err(|unfit| *unfit)))
            })?;
        Ok(measured.map(|measured| MeasuredImage { job, measured }))
    };
    cx.expect_work(jobs.len());
    // Images differ so much in size that long runs of them would leave a core idle.
    jobs.into_par_iter().with_max_len(8).map(measure_one).collect()
}

/// From this many pixels on an image is taken for a background, and an opaque one from half as many.
const BACKGROUND: u64 = 512 * 512;

/// How to make a sprite of an image.
#[derive(Clone, Copy, Serialize)]
pub struct Recipe {
    /// What lies beyond it, if it is drawn in nine slices or repeated. Trimming or rotating would spoil that.
    pub stretch: Option<EdgeMode>,
    pub is_trimmed: bool,
    /// The least alpha that trimming keeps.
    pub trim_threshold: u8,
    /// Whether its name says that it has a border with marks.
    pub is_nine_patch: bool,
    pub color: Color,
    /// Whether to turn down an image that gains nothing from an atlas.
    pub skips_unprofitable: bool,
    pub factor: f64,
    pub resample: Resampling,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Measured {
    /// The box around what shows, and the digest of that.
    pub shape: Shape,
    pub pixels: Digest,
    pub is_blank: bool,
    pub is_opaque: bool,
    pub is_animated: bool,
    /// Whether it has a colour key or premultiplied colours.
    pub has_exact_values: bool,
    /// Its size before it was scaled, and whether it was then stretched to whole pixels.
    pub unscaled: Size,
    pub is_fitted: bool,
    /// The centre that its border marked, before it was scaled.
    pub marked: Option<Rect>,
}

/// Why an image is no frame.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum NotMergeable {
    Format,
    Lossy,
    TooLarge,
    Background,
}

impl NotMergeable {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Format => "only PNG, JPEG, GIF, WebP and BMP can be merged",
            Self::Lossy => "a JPEG or a lossy WebP grows several times on a lossless page",
            Self::TooLarge => "it is too large for a page",
            Self::Background => "it is as large as a background",
        }
    }
}

pub type CutSprite = Result<(Sprite, Measured), NotMergeable>;

/// The pixels of an image that is known to be fit.
pub struct Pixels(Arc<CutSprite>);

impl Pixels {
    pub fn of(file: &File, recipe: Recipe, cx: &Context) -> Result<Self> {
        let cut = cut(file, recipe, cx).map_err(|error| error.file(file.path()))?;
        match *cut {
            Ok(_) => Ok(Self(cut)),
            Err(unfit) => Err(Diagnostic::error(unfit.reason()).file(file.path())),
        }
    }

    pub fn sprite(&self) -> &Sprite {
        self.0.as_ref().as_ref().map(|(sprite, _)| sprite).ok().expect("an unfit image has no `Pixels`")
    }
}

/// The trimmed pixels. They wait in memory for the page, and for the next repaint.
pub fn cut(file: &File, recipe: Recipe, cx: &Context) -> Result<Arc<CutSprite>> {
    let svg = drawing::of(file);
    cx.kept(file.contents(), &(recipe, svg), |bytes| {
        let cut = decode(bytes, svg, recipe)?;
        let size = cut.as_ref().map_or(0, |(sprite, _)| sprite.shape().kept.size().area() as usize * 4);
        Ok((cut, size))
    })
}

fn decode(bytes: &[u8], svg: Option<&Drawing>, recipe: Recipe) -> Result<CutSprite> {
    let Recipe { is_trimmed, color, skips_unprofitable, factor, .. } = recipe;
    let header = match Header::read(bytes)? {
        None => return Ok(Err(NotMergeable::Format)),
        Some(header) if skips_unprofitable && header.is_lossy => return Ok(Err(NotMergeable::Lossy)),
        Some(header) if skips_unprofitable && header.check_size().is_err() => return Ok(Err(NotMergeable::TooLarge)),
        Some(header) => header,
    };
    let stored = Image::decode(bytes)?;
    let patch = if recipe.is_nine_patch { stored.nine_patch()? } else { None };
    let (stored, marked) = patch.map_or((stored, None), |(inside, centre)| (inside, Some(centre)));
    let shown = if color == Color::Stored { None } else { stored.to_srgb(bytes) };
    let mut image = shown.unwrap_or(stored);
    let has_exact_values = exact_pixels::in_pixels(&image).is_some();
    let (unscaled, mut beyond) = (image.size(), EdgeMode::Edge);
    if factor != 1.0 {
        let is_sprite = marked.is_none() && !image.is_opaque();
        beyond = recipe.stretch.unwrap_or(if is_sprite { EdgeMode::Nothing } else { EdgeMode::Edge });
        image = match svg.filter(|_| marked.is_none()) {
            Some(svg) => drawing::draw(svg, factor, beyond)?,
            None => image.resized(factor, exact_pixels::resampling(&image, recipe.resample), beyond)?,
        };
    }
    let sprite = Sprite::cut_below(&image, if marked.is_some() { 1 } else { recipe.trim_threshold });
    let (shape, is_blank, is_opaque) = (sprite.shape(), sprite.is_blank(), sprite.is_opaque());
    let area = if is_trimmed { shape.kept.size() } else { shape.source }.area();
    if skips_unprofitable && (area >= BACKGROUND || area >= BACKGROUND / 2 && is_opaque) {
        return Ok(Err(NotMergeable::Background));
    }
    let (pixels, is_animated, is_fitted) = (sprite.digest(), header.is_animated, beyond != EdgeMode::Nothing);
    let measured =
        Measured { shape, pixels, is_blank, is_opaque, is_animated, has_exact_values, unscaled, is_fitted, marked };
    Ok(Ok((sprite, measured)))
}
