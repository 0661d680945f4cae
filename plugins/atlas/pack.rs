//! The command behind `aigrette pack`: every file that it gets becomes a frame named by its path, and the
//! atlas is all that it passes on.

use std::sync::mpsc::Sender;

use aigrette::formats::animation;
use aigrette::texture::{Capacity, sweep};
use aigrette::{Command, Context, Diagnostic, File, ProjectPath, Result};

use super::bake;
use super::format::{self, Naming};
use super::items::items;
use super::keys::natural_key;
use super::measure::{self, Order, Source};
use super::meshes::Arrangement;
use super::select::Member;
use super::{Format, Options, animations, keys};

pub struct Pack {
    /// The name of the first descriptor. Without one no atlas is made.
    name: Option<ProjectPath>,
    options: Options,
    /// Where to tell what pages of other sizes would hold.
    sweep: Option<Sender<Vec<Capacity>>>,
    orders: Vec<Order>,
}

impl Pack {
    pub fn new(name: Option<ProjectPath>, options: Options, sweep: Option<Sender<Vec<Capacity>>>) -> Result<Self> {
        options.check()?;
        if options.pivot.is_some() && options.format == Format::Pct {
            return Err(Diagnostic::error("PCT has no field for a `pivot`").help("choose the format `phaser`"));
        }
        if sweep.is_some() && options.layout != Arrangement::Rect {
            return Err(Diagnostic::error("`--sweep` tries rectangles alone").help("drop it, or `--layout`"));
        }
        if options.treatment().has_pace() && options.format == Format::Json {
            let error = Diagnostic::error("a JSON hash has no `frame-rate` or `repeat`");
            return Err(error.help("drop those, or choose the format `phaser`"));
        }
        Ok(Self { name, options, sweep, orders: Vec::new() })
    }

    /// `None` when an image has an error.
    fn measure(&self, cx: &mut Context) -> Option<Vec<Source>> {
        let outcomes = measure::measure(self.orders.clone(), cx);
        let mut sources = Vec::with_capacity(outcomes.len());
        for (Order { file, .. }, outcome) in self.orders.iter().zip(outcomes) {
            let remedy = "raise `--max-size`, or move the image out of the folder";
            let outcome = outcome.and_then(|fit| match fit {
                Ok(source) if source.nine_slice().is_some() && self.options.format == Format::Pct => {
                    let error = Diagnostic::error("PCT has no field for the borders of a nine-patch");
                    Err(error.help("choose the format `phaser`, or use `atlas` in a project"))
                }
                Ok(source) if self.name.is_some() => source.checked(file.path().as_str(), &self.options, remedy),
                Ok(source) => Ok(source),
                Err(unfit) => {
                    Err(Diagnostic::error(unfit.reason()).help("save it as a PNG, or move it out of the folder"))
                }
            });
            match outcome {
                Ok(source) => {
                    if source.measured.is_animated {
                        let warning =
                            Diagnostic::warning("the image is animated, and only its first picture is packed");
                        cx.report(warning.file(file.path()).help("save each picture as a file of its own"));
                    }
                    source.doubts(&self.options).for_each(|warning| cx.report(warning));
                    sources.push(source);
                }
                Err(error) => cx.report(error.file(file.path())),
            }
        }
        (sources.len() == self.orders.len()).then_some(sources)
    }

    fn write(&self, name: &ProjectPath, sources: Vec<Source>, cx: &mut Context) -> Result<()> {
        let (stem, format) = (name.stem(), self.options.format);
        let keys: Vec<&str> = self.orders.iter().map(|order| order.file.path().as_str()).collect();
        let keys = keys::settle(keys, &sources, &self.options)?;
        let found = animations::find(&keys, &sources, stem, format == Format::Pixi);
        let baked = bake::bake(stem, sources, found, &self.options, cx)?;
        cx.report(Diagnostic::info(baked.summary()));
        baked.rotation_notice().into_iter().for_each(|notice| cx.report(notice));
        let naming = Naming { stem, ending: &name.name()[stem.len()..], marks_first: false, is_listed: false };
        for variant in 0..baked.variants.len() {
            let written = format::write(&baked, variant, &naming, &keys, 1.0).map_err(|error| error.file(name))?;
            written.warnings.into_iter().for_each(|warning| cx.report(warning));
            written.files.into_iter().try_for_each(|(name, contents)| cx.create_file(name, contents))?;
        }
        if matches!(format, Format::Pct | Format::Phaser) && !baked.animations.is_empty() {
            let all: Vec<_> = baked.animations.iter().map(|one| one.global(&keys, &baked.sources)).collect();
            cx.create_file(format!("{stem}.anims.json"), animation::write(stem, &all))?;
        }
        Ok(())
    }
}

impl Command for Pack {
    fn on_file(&mut self, file: File, cx: &mut Context) -> Result<Option<File>> {
        self.orders.push(Order::new(
            &Member::new("", (0, 0), file, self.options.treatment(), cx),
            &self.options,
            false,
        ));
        Ok(None)
    }

    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        self.orders.sort_by_cached_key(|order| natural_key(order.file.path().as_str()).0);
        let Some(sources) = self.measure(cx) else { return Ok(()) };
        if let Some(listener) = &self.sweep {
            listener.send(sweep(&items(&sources, &[], &self.options), &self.options.limits())?)?;
        }
        self.name.as_ref().map_or(Ok(()), |name| self.write(name, sources, cx))
    }
}
