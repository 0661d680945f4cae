//! `tileset`: surrounds each tile with copies of its edge pixels, so that a GPU which samples beside the tile finds the tile's own
//! colour and draws no seam. An image changes only together with everything that says where its tiles are.

mod code;
mod images;
mod layouts;
mod maps;
mod obstacles;
mod pixels;

use std::collections::BTreeMap;

use aigrette::formats::tiled::{self, Regrid};
use aigrette::refs::References;
use aigrette::texture::{Effort, Size};
use aigrette::{Command, Contents, Context, Diagnostic, Globs, ProjectPath, Result, Severity, count};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use self::code::GameCode;
use self::layouts::{Layouts, Place};
use self::maps::TiledFiles;
use self::pixels::{ExtrudeJob, Verdict};
use super::refusal::refuse;

/// Extrudes the tiles of Tiled tilesets and Phaser sprite sheets against seams, and updates their margin and spacing.
#[derive(Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct TilesetOptions {
    /// How many pixels to add on each side of a tile, from 0 to 64. With 0 the images stay as they are.
    extrude: u32,
    /// Whether to copy external tilesets into the maps that use them [default: true for the JSON maps of a Phaser game]
    embed: Option<bool>,
    /// An image is not extruded if a side would grow past this many pixels.
    max_size: u32,
    /// Images to extrude even if the game's code seems to depend on where their tiles are.
    assume_safe: Globs,
    /// The time to spend on compression.
    effort: Effort,
}

impl Default for TilesetOptions {
    fn default() -> Self {
        Self { extrude: 1, embed: None, max_size: 4096, assume_safe: Globs::default(), effort: Effort::default() }
    }
}

pub struct Tileset(TilesetOptions);

impl Tileset {
    pub fn checked(options: TilesetOptions) -> Result<Self> {
        if options.extrude > 64 {
            return refuse(
                "`extrude` must be from 0 to 64",
                "1 is enough, unless the map is drawn at less than half its size",
            );
        }
        if !(1..=16384).contains(&options.max_size) {
            return refuse("`max-size` must be from 1 to 16384", "use 4096, which nearly every GPU supports");
        }
        Ok(Self(options))
    }

    /// The jobs that are safe and needed, each with the new size of its image. It reports why other images stay as they are.
    fn plan(
        &self,
        layouts: &Layouts,
        mut obstacles: obstacles::Obstacles,
        cx: &mut Context,
    ) -> Result<Vec<(ExtrudeJob, Size)>> {
        let jobs = layouts.by_image().into_iter().filter_map(|(path, layouts)| {
            Some(ExtrudeJob {
                file: cx.file(path)?.clone(),
                grid: layouts[0].grid,
                is_of_map: layouts.iter().any(|layout| matches!(layout.place, Place::Tiled { .. })),
                has_color_key: layouts.iter().any(|layout| layout.has_color_key),
                extrude: self.0.extrude,
                max_size: self.0.max_size,
            })
        });
        let is_excluded =
            |job: &ExtrudeJob| obstacles.get(job.file.path()).is_some_and(|why| why.severity() == Severity::Note);
        let jobs: Vec<ExtrudeJob> = jobs.filter(|job| !is_excluded(job)).collect();
        let verdicts: Vec<Result<Verdict>> = jobs.par_iter().with_max_len(1).map(|job| job.inspect(cx)).collect();
        let mut possible = BTreeMap::new();
        for (job, verdict) in jobs.into_iter().zip(verdicts) {
            let path = job.file.path().clone();
            match verdict? {
                Verdict::Possible { size, is_done } => drop(possible.insert(path, (job, size, is_done))),
                Verdict::Unsafe { cause, remedy } => {
                    obstacles.entry(path).or_insert(obstacles::warning(cause, remedy));
                }
            }
        }

        let mut plan = Vec::new();
        for group in layouts.groups() {
            let is_done = |path: &&ProjectPath| possible.get(*path).is_some_and(|(.., is_done)| *is_done);
            let (all_done, blocked) =
                (group.iter().all(is_done), group.iter().find(|path| obstacles.contains_key(**path)));
            for &path in &group {
                let why = match (obstacles.get(path), blocked) {
                    _ if all_done => Diagnostic::note("is extruded already"),
                    (Some(own), _) => own.clone(),
                    (None, Some(other)) => obstacles::warning(
                        format!("it shares a tileset with {other}, which is not extruded"),
                        "extrude both images, or list both under `exclude`",
                    ),
                    (None, None) => {
                        plan.extend(possible.remove(path).map(|(job, size, _)| (job, size)));
                        continue;
                    }
                };
                cx.report(why.file(path));
            }
        }
        Ok(plan)
    }

    /// Writes the new margin and spacing into every file that describes one of the extruded images.
    fn describe(
        &self,
        sizes: &BTreeMap<&ProjectPath, Size>,
        layouts: &Layouts,
        (maps, references): (&TiledFiles, &References),
        cx: &mut Context,
    ) -> Result<()> {
        let (margin, spacing) = (self.0.extrude, 2 * self.0.extrude);
        let (mut changes, mut packs) = (BTreeMap::new(), BTreeMap::new());
        for layout in &layouts.all {
            let Some(&image_size) = layout.images.first().and_then(|image| sizes.get(image)) else { continue };
            match layout.place {
                Place::Tiled { index } => {
                    let all =
                        changes.entry(&layout.file).or_insert_with(|| vec![None; maps[&layout.file].tilesets.len()]);
                    all[index] = Some(Regrid { margin, spacing, image_size });
                }
                Place::Entry { section, index } => {
                    let Some(pack) = references.pack(&layout.file) else { continue };
                    let pack = packs.entry(&layout.file).or_insert_with(|| pack.clone());
                    let entry = &mut pack.sections_mut()[section].entries[index];
                    entry.set_within("frameConfig", "margin", margin.into());
                    entry.set_within("frameConfig", "spacing", spacing.into());
                }
            }
        }
        for (path, changes) in changes {
            let Some(file) = cx.file(path) else { continue };
            let contents: Contents = cx.cached_by_key(&("regrid", file.contents(), &changes), |work| {
                work.describe(format_args!("the tilesets of {path}"), [file]);
                Ok(Contents::from(
                    tiled::regrid(&file.contents().bytes()?, &changes).map_err(|error| error.file(path))?,
                ))
            })?;
            cx.replace(path, contents)?;
        }
        packs.into_iter().try_for_each(|(path, pack)| cx.replace(path, pack.write()))
    }
}

impl Command for Tileset {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let (code, mut maps) = (GameCode::read(cx)?, maps::read(cx)?);
        let embedded = maps::embed(&maps, self.0.embed, &code, cx)?;
        if embedded > 0 {
            cx.report(Diagnostic::info(format!("{} embedded", count(embedded, "external tileset"))));
            maps = maps::read(cx)?;
        }
        if self.0.extrude == 0 {
            return Ok(());
        }
        let catalog = cx.catalog()?;
        let images = images::ImageIndex::new(&catalog, &code, cx);
        let layouts = Layouts::find(&maps, &catalog, &code, &images, cx)?;
        let game = obstacles::Game { maps: &maps, catalog: &catalog, code: &code, images: &images, layouts: &layouts };
        let plan = self.plan(&layouts, game.obstacles(&self.0.assume_safe, cx)?, cx)?;

        cx.expect_work(plan.len());
        let effort = self.0.effort;
        let extruded: Vec<Result<Contents>> =
            plan.par_iter().with_max_len(1).map(|(job, _)| job.run(effort, cx)).collect();
        for ((job, _), contents) in plan.iter().zip(extruded) {
            cx.replace(job.file.path(), contents?)?;
        }
        let sizes = plan.iter().map(|(job, size)| (job.file.path(), *size)).collect();
        self.describe(&sizes, &layouts, (&maps, &catalog.references), cx)?;
        cx.report(Diagnostic::info(format!("{} of {} extruded", plan.len(), count(layouts.by_image().len(), "image"))));
        Ok(())
    }
}
