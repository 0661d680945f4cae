//! The GPU textures of an atlas. Each sprite is compressed and cached alone, before the layout. So it is known which sprites need an
//! ordinary page, and a repaint compresses one sprite again.

use aigrette::catalog::GpuEngine;
use aigrette::texture::{
    EncodeOptions, GpuFormat, GpuImage, GpuOptions, GpuPage, Item, LayoutOptions, LossyFile, Rect, Shape,
};
use aigrette::{Contents, Context, Diagnostic, Digest, Result, count};
use foldhash::HashMap;
use rayon::prelude::*;

use super::super::gpu_textures::{self, Obstacle};
use super::canvas::{Canvas, Drawn};
use super::measure::MeasuredImage;

/// All that decides the blocks of a sprite within one atlas.
#[derive(Clone, Copy, PartialEq, Eq, Hash, serde::Serialize)]
struct CellKey {
    shape: Shape,
    pixels: Digest,
    kept: Rect,
    is_rotated: bool,
    format: GpuFormat,
}

impl CellKey {
    fn new(source: &MeasuredImage, kept: Rect, is_rotated: bool, format: GpuFormat) -> Self {
        Self { shape: source.measured.shape, pixels: source.measured.pixels, kept, is_rotated, format }
    }
}

/// The compressed sprites of one atlas.
pub struct GpuSprites {
    pub engine: GpuEngine,
    formats: Vec<GpuOptions>,
    /// The limits of the pages that are GPU textures.
    pub limits: LayoutOptions,
    cells: HashMap<CellKey, GpuImage>,
    /// For each source, why it needs an ordinary page.
    pub obstacles: Vec<Option<Obstacle>>,
}

impl GpuSprites {
    /// A sprite has to pass in every format and at each of `scales`, so that all variants have the same frames on GPU pages.
    /// The sources of each of `units` must share a page.
    pub fn new(
        (encode, engine, limits): (&EncodeOptions, GpuEngine, &LayoutOptions),
        scales: &[(&[MeasuredImage], &[Item])],
        units: &[Vec<usize>],
        cx: &Context,
    ) -> Result<Self> {
        let (formats, limits) = (gpu_textures::options(encode, engine), limits.aligned_to_blocks());
        let mut all = Self { engine, formats, limits, cells: HashMap::default(), obstacles: Vec::new() };
        let at_each_scale =
            |source: usize| scales.iter().map(move |(sources, items)| (&sources[source], &items[source]));
        let sources = 0..scales[0].0.len();
        let mut obstacles = Vec::from_iter(
            sources.clone().map(|source| at_each_scale(source).find_map(|(one, item)| all.known_obstacle(one, item))),
        );

        // Duplicates are compressed once.
        let (mut seen, mut due) = (foldhash::HashSet::default(), Vec::new());
        for (source, item) in sources.clone().filter(|&source| obstacles[source].is_none()).flat_map(at_each_scale) {
            due.extend(all.cells_of(source, item).filter(|(key, _)| seen.insert(*key)).map(|cell| (source, cell)));
        }
        cx.expect_work(due.len());
        let compress = |(source, (key, options))| Ok((key, compressed(source, key, all.limits.padding, &options, cx)?));
        let cells: Vec<Result<_>> = due.into_par_iter().with_max_len(1).map(compress).collect();
        all.cells = cells.into_iter().collect::<Result<_>>()?;

        for (source, obstacle) in obstacles.iter_mut().enumerate().filter(|(_, obstacle)| obstacle.is_none()) {
            let mut cells = at_each_scale(source).flat_map(|(one, item)| all.cells_of(one, item));
            *obstacle = cells.find_map(|(key, options)| Obstacle::of_loss(&all.cells[&key], &options));
        }
        let follower = Obstacle::new("in the same animation", "another frame of its animation needs an ordinary page");
        for unit in units {
            if unit.iter().any(|&source| obstacles[source].is_some()) {
                unit.iter().for_each(|&source| _ = obstacles[source].get_or_insert_with(|| follower.clone()));
            }
        }
        Ok(Self { obstacles, ..all })
    }

    /// What rules a sprite out before it is compressed.
    fn known_obstacle(&self, source: &MeasuredImage, item: &Item) -> Option<Obstacle> {
        if source.needs_exact_pixels() {
            Some(Obstacle::exact("it needs its exact pixels"))
        } else if source.is_stretched() && !self.engine.can_tile() {
            Some(Obstacle::tiled())
        } else {
            let error = self.limits.check(&item.shape, item.may_rotate).err()?;
            Some(Obstacle::new("too large", format!("{}; raise `max-size`, or set `padding = 0`", error.cause())))
        }
    }

    /// The sprite in each format, and in each way that the layout may turn it.
    fn cells_of(&self, source: &MeasuredImage, item: &Item) -> impl Iterator<Item = (CellKey, GpuOptions)> + use<> {
        let turns = if item.may_rotate { &[false, true][..] } else { &[false] };
        let cell = |is_rotated, options: GpuOptions| {
            (CellKey::new(source, item.shape.kept, is_rotated, options.format), options)
        };
        let cells =
            self.formats.iter().flat_map(|&options| turns.iter().map(move |&is_rotated| cell(is_rotated, options)));
        Vec::from_iter(cells).into_iter()
    }

    /// A page whose sprites have no obstacle, as a KTX file.
    pub fn page(&self, canvas: &Canvas, format: GpuFormat) -> Result<LossyFile> {
        let options = self.formats.iter().find(|options| options.format == format).expect("each tier has its options");
        let cell =
            |(source, paste): &Drawn| &self.cells[&CellKey::new(source, paste.shape.kept, paste.slot.rotated, format)];
        let (mut page, padding) = (GpuPage::new(canvas.size, options), self.limits.padding);
        for drawn @ (_, paste) in canvas.drawn {
            page.paste(cell(drawn), paste.slot.rect.x - padding, paste.slot.rect.y - padding);
        }
        let shown = canvas.drawn.iter().filter(|(source, _)| !source.measured.is_blank);
        let with_source = |drawn @ (source, paste): &Drawn| -> Result<_> {
            let picture = source.pixels(canvas.cx)?.sprite().cell(paste.shape.kept, 0, paste.slot.rotated);
            Ok((cell(drawn).loss(paste.slot.rect), picture))
        };
        let worst = shown.min_by(|a, b| cell(a).psnr().total_cmp(&cell(b).psnr())).map(with_source).transpose()?;
        Ok(LossyFile { bytes: page.to_ktx(), worst })
    }

    /// What the summary says of the sprites that are on ordinary pages, and of the engine.
    pub fn remarks(&self, atlas: &str, sources: &[MeasuredImage]) -> Vec<Diagnostic> {
        let ordinary =
            || self.obstacles.iter().zip(sources).filter_map(|(obstacle, source)| Some((obstacle.as_ref()?, source)));
        let mut remarks = Vec::from_iter(ordinary().map(|(obstacle, source)| obstacle.note(source.file.path())));
        if !remarks.is_empty() {
            let (frames, kinds) = (count(sources.len(), "frame"), gpu_textures::tally(ordinary().map(|(one, _)| one)));
            let cause = format!("`{atlas}` has {} of {frames} on ordinary pages: {kinds}", remarks.len());
            remarks.push(Diagnostic::info(cause).help("`--verbose` names each frame"));
        }
        remarks.extend(self.engine.notice().filter(|_| self.obstacles.iter().any(Option::is_none)));
        remarks
    }
}

fn compressed(
    source: &MeasuredImage,
    key: CellKey,
    padding: u32,
    options: &GpuOptions,
    cx: &Context,
) -> Result<GpuImage> {
    let stored: Contents = cx.cached_by_key(&("gpu cell", key, padding, options), |work| {
        work.describe(format_args!("the {} blocks of {}", key.format.name(), source.file.path()), [&source.file]);
        let cell = source.pixels(cx)?.sprite().cell(key.kept, padding, key.is_rotated);
        let image = cell.compress(padding, options).map_err(|error| error.file(source.file.path()))?;
        Ok(Contents::from(rmp_serde::to_vec(&image)?))
    })?;
    Ok(rmp_serde::from_slice(&stored.bytes()?)?)
}
