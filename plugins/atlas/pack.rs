//! The command behind `aigrette pack`: every file that it gets becomes a frame named by its path, and the
//! atlas is all that it passes on.

use std::sync::mpsc::Sender;

use aigrette::texture::{Capacity, sweep};
use aigrette::{Command, Context, Diagnostic, File, ProjectPath, Result};

use super::Options;
use super::bake::{self, natural_key};
use super::format::{numbered, page_name};
use super::items::items;
use super::measure::{self, Recipe, Source};

pub struct Pack {
    /// The name of the first descriptor. Without one no atlas is made.
    name: Option<ProjectPath>,
    options: Options,
    /// Where to tell what pages of other sizes would hold.
    sweep: Option<Sender<Vec<Capacity>>>,
    images: Vec<File>,
}

impl Pack {
    pub fn new(name: Option<ProjectPath>, options: Options, sweep: Option<Sender<Vec<Capacity>>>) -> Result<Self> {
        options.check()?;
        Ok(Self { name, options, sweep, images: Vec::new() })
    }

    /// The name of a page's image.
    pub fn page_name(first: &ProjectPath, page: usize, extension: &str) -> String {
        page_name(first.stem(), page, extension)
    }

    /// The name of a descriptor, in a format that has one for each page.
    pub fn descriptor_name(first: &ProjectPath, page: usize) -> String {
        numbered(first.stem(), page) + &first.name()[first.stem().len()..]
    }

    /// `None` when an image has an error.
    fn measure(&self, cx: &mut Context) -> Option<Vec<Source>> {
        let recipe = Recipe::new(&self.options, false, false);
        let outcomes = measure::measure(self.images.iter().map(|file| (file.clone(), recipe)).collect(), cx);
        let mut sources = Vec::with_capacity(outcomes.len());
        for (file, outcome) in self.images.iter().zip(outcomes) {
            let remedy = "raise `--max-size`, or move the image out of the folder";
            let outcome = outcome.and_then(|fit| match fit {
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
                    sources.push(source);
                }
                Err(error) => cx.report(error.file(file.path())),
            }
        }
        (sources.len() == self.images.len()).then_some(sources)
    }

    fn write(&self, name: &ProjectPath, sources: &[Source], cx: &mut Context) -> Result<()> {
        let baked = bake::bake(name.stem(), sources, &self.options, cx)?;
        let frames: Vec<_> = self.images.iter().map(|file| (file.path().as_str(), None)).collect();
        let descriptors =
            self.options.format.describe(&baked, name.stem(), &frames).map_err(|error| error.file(name))?;
        cx.report(Diagnostic::info(baked.summary()));
        let shifts = measure::color_shifts(sources.iter(), |value| format!("--color {value}"));
        shifts.into_iter().chain(baked.warnings).for_each(|warning| cx.report(warning));
        for (index, text) in descriptors.into_iter().enumerate() {
            cx.create_file(Self::descriptor_name(name, index), text)?;
        }
        for (index, (page, extension)) in baked.pages.into_iter().enumerate() {
            cx.create_file(Self::page_name(name, index, extension), page)?;
        }
        Ok(())
    }
}

impl Command for Pack {
    fn on_file(&mut self, file: File, _: &mut Context) -> Result<Option<File>> {
        self.images.push(file);
        Ok(None)
    }

    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        self.images.sort_by_cached_key(|file| natural_key(file.path().as_str()).0);
        let Some(sources) = self.measure(cx) else { return Ok(()) };
        if let Some(listener) = &self.sweep {
            listener.send(sweep(&items(&sources, &self.options), &self.options.layout())?)?;
        }
        self.name.as_ref().map_or(Ok(()), |name| self.write(name, &sources, cx))
    }
}
