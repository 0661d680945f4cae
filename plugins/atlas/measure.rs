//! The first stage of an atlas: what each image is like, cached by its digest.

use aigrette::formats::Pivot;
use aigrette::formats::variant::split_scale;
use aigrette::texture::{Beyond, Rect, Shape, Size};
use aigrette::{Context, Diagnostic, File, Result};
use rayon::prelude::*;

use super::cut::{Measured, Pixels, Recipe, Unfit, cut};
use super::meshes::Arrangement;
use super::options::{Format, Options, Trim};
use super::rules::Treatment;
use super::select::Member;

/// An image, and how to make a frame of it.
#[derive(Clone)]
pub struct Order {
    pub file: File,
    pub recipe: Recipe,
    pub treatment: Treatment,
    /// The `scale9grid` that its manifest has.
    grid: Option<Rect>,
    /// Whether its name, or what refers to it, says that lossy encoding would spoil it.
    needs_exact_pixels: bool,
}

/// A measured image.
#[derive(Clone)]
pub struct Source {
    order: Order,
    pub measured: Measured,
}

impl std::ops::Deref for Source {
    type Target = Order;

    fn deref(&self) -> &Order {
        &self.order
    }
}

impl Order {
    /// At the largest scale of its atlas, by which it is judged.
    pub fn new(member: &Member, options: &Options, is_choosy: bool) -> Self {
        let Member { treatment, grid, is_nine_patch, needs_exact_pixels, .. } = *member;
        let is_sliced = member.is_stretched || treatment.borders.is_some();
        let stretch = if treatment.is_tiled { Some(Beyond::Repeat) } else { is_sliced.then_some(Beyond::Edge) };
        let Treatment { color, resample, .. } = treatment;
        // Nobody asked for this image in particular, and code that we cannot see may rely on its transparent border.
        let is_unasked = is_choosy && !treatment.asks_for_trim() && options.layout == Arrangement::Rect;
        let is_trimmed = treatment.trim != Some(Trim::None) && stretch.is_none() && !is_unasked;
        let factor = options.largest_factor();
        // One that has a setting of its own is wanted as a frame.
        let is_choosy = is_choosy && treatment.needs_frame.is_none();
        let recipe = Recipe { stretch, is_trimmed, is_nine_patch, color, is_choosy, factor, resample };
        Self { file: member.file.clone(), recipe, treatment, grid, needs_exact_pixels }
    }

    pub fn at(&self, factor: f64) -> Self {
        Self { recipe: Recipe { factor, is_choosy: false, ..self.recipe }, ..self.clone() }
    }
}

impl Source {
    pub fn is_stretched(&self) -> bool {
        self.recipe.stretch.is_some() || self.measured.marked.is_some()
    }

    /// Whether transparent pixels may be left out.
    pub fn is_trimmed(&self) -> bool {
        self.recipe.is_trimmed && !self.is_stretched()
    }

    /// Whether a lossy page would spoil it.
    pub fn needs_exact_pixels(&self) -> bool {
        self.order.needs_exact_pixels || self.measured.has_exact_values
    }

    pub fn pixels(&self, cx: &Context) -> Result<Pixels> {
        Pixels::of(&self.file, self.recipe, cx)
    }

    /// The part that a page holds, unless its animation has one box.
    pub fn shape(&self) -> Shape {
        self.measured.shape.widened(if self.is_trimmed() { self.treatment.trim_margin() } else { u32::MAX })
    }

    pub fn may_rotate(&self) -> bool {
        self.treatment.rotate && !self.is_stretched()
    }

    /// The centre that stretches, at its scale.
    pub fn nine_slice(&self) -> Option<Rect> {
        let (Size { w, h }, scaled) = (self.measured.unscaled, self.measured.shape.source);
        let stated = self.treatment.borders.map(|borders| borders.map(u32::from)).map(|[x, y, right, bottom]| Rect {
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
        let (Pivot { x, y }, Measured { unscaled, shape, is_fitted, .. }) = (self.treatment.pivot?, self.measured);
        let moved = |part: f64, old: u32, new: u32| match is_fitted {
            true => part,
            false => (part * f64::from(old) * self.recipe.factor / f64::from(new) * 1e6).round() / 1e6,
        };
        Some(Pivot { x: moved(x, unscaled.w, shape.source.w), y: moved(y, unscaled.h, shape.source.h) })
    }

    /// An error if it is too large for a page.
    pub fn check_size(&self, options: &Options) -> Result<()> {
        options.limits().check(&self.shape(), self.may_rotate())
    }

    /// Itself, unless the format cannot hold its name or its settings, or it is too large for a page, for which `remedy` is.
    pub fn checked(self, name: &str, options: &Options, remedy: &str) -> Result<Self> {
        // Of dice it is enough that their cells fit.
        if options.layout != Arrangement::Dice || !self.is_trimmed() {
            self.check_size(options).map_err(|error| error.help(remedy))?;
        }
        options.format.check_name(name)?;
        self.treatment.check(options)?;
        let size = self.measured.unscaled;
        match self.treatment.borders.map(|borders| borders.map(u32::from)) {
            Some([left, top, right, bottom]) if left + right >= size.w || top + bottom >= size.h => {
                Err(Diagnostic::error(format!("the borders of `nine-slice` leave no centre in an image of {size}"))
                    .help("give the left, top, right and bottom borders, in the pixels of the file"))
            }
            _ => Ok(self),
        }
    }

    /// A warning for each thing that its name promises and its frame will not have.
    pub fn doubts(&self, options: &Options) -> impl Iterator<Item = Diagnostic> {
        let unmarked = (self.recipe.is_nine_patch && self.measured.marked.is_none()).then(|| {
            Diagnostic::warning("the image is named as a nine-patch, but has no border with marks")
                .help("give it a clear border with pure black marks, or drop the `.9`")
        });
        let scale = split_scale(self.file.path().stem()).1.filter(|&scale| scale != options.source_scale);
        let resized = scale.filter(|_| options.format == Format::Pixi).map(|scale| {
            Diagnostic::warning(format!(
                "Pixi takes the loose image for one at the scale {scale}, and its frame will have another size"
            ))
            .help(format!("give its atlas a `source-scale` of {scale}, or leave the image out"))
        });
        unmarked.into_iter().chain(resized).map(|warning| warning.file(self.file.path()))
    }
}

pub fn measure(orders: Vec<Order>, cx: &Context) -> Vec<Result<Result<Source, Unfit>>> {
    let measure_one = |order: Order| {
        let Order { file, recipe, .. } = &order;
        let measured: Result<Measured, Unfit> = cx.cached(&("measure", file.contents(), recipe), |work| {
            work.describe(format_args!("the measurements of {}", file.path()), [file]);
            Ok((*cut(file, *recipe, cx)?).as_ref().map(|(_, measured)| *measured).map_err(|unfit| *unfit))
        })?;
        Ok(measured.map(|measured| Source { order, measured }))
    };
    cx.expect_work(orders.len());
    // Images differ so much in size that long runs of them would leave a core idle.
    orders.into_par_iter().with_max_len(8).map(measure_one).collect()
}
