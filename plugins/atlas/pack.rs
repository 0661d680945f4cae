//! The command behind `aigrette pack`: every file that it gets becomes a frame named by its path, and the
//! atlas is all that it passes on.

use aigrette::{Command, Context, Diagnostic, File, ProjectPath, Result};

use super::bake::{self, natural_key};
use super::format::numbered;
use super::measure::{self, Recipe};
use super::{Format, Packing};

pub struct Pack {
    /// The name of the first descriptor.
    name: ProjectPath,
    format: Format,
    packing: Packing,
    images: Vec<File>,
}

impl Pack {
    pub fn new(name: ProjectPath, format: Format, packing: Packing) -> Result<Self> {
        packing.check()?;
        Ok(Self { name, format, packing, images: Vec::new() })
    }

    /// The name of a page's image.
    pub fn page_name(first: &ProjectPath, page: usize) -> String {
        format!("{}.png", numbered(first.stem(), page))
    }

    /// The name of a descriptor, in a format that has one for each page.
    pub fn descriptor_name(first: &ProjectPath, page: usize) -> String {
        numbered(first.stem(), page) + &first.name()[first.stem().len()..]
    }
}

impl Command for Pack {
    fn on_file(&mut self, file: File, _: &mut Context) -> Result<Option<File>> {
        self.images.push(file);
        Ok(None)
    }

    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        self.images.sort_by_cached_key(|file| natural_key(file.path().as_str()).0);
        let recipe = Recipe { trim: self.packing.trim, color: self.packing.color, is_choosy: false };
        let outcomes = measure::measure(self.images.iter().map(|file| (file.clone(), recipe)).collect(), cx);
        let mut sources = Vec::with_capacity(outcomes.len());
        for (file, outcome) in self.images.iter().zip(outcomes) {
            let remedy = "raise `--max-size`, or move the image out of the folder";
            let outcome = outcome.and_then(|fit| {
                fit.map_err(|unfit| {
                    Diagnostic::error(unfit.reason()).help("save it as a PNG, or move it out of the folder")
                })
            });
            match outcome.and_then(|source| source.checked(file.path().as_str(), self.format, &self.packing, remedy)) {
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
        if sources.len() < self.images.len() {
            return Ok(());
        }

        let shifts = measure::color_shifts(sources.iter(), |value| format!("--color {value}"));
        shifts.into_iter().for_each(|shift| cx.report(shift));
        let baked = bake::bake(self.name.stem(), &sources, &self.packing, cx)?;
        let frames: Vec<_> = self.images.iter().map(|file| (file.path().as_str(), None)).collect();
        let descriptors =
            self.format.describe(&baked, self.name.stem(), &frames).map_err(|error| error.file(&self.name))?;
        cx.report(Diagnostic::info(baked.summary()));
        for (index, text) in descriptors.into_iter().enumerate() {
            cx.create_file(Self::descriptor_name(&self.name, index), text)?;
        }
        baked
            .pages
            .into_iter()
            .enumerate()
            .try_for_each(|(index, page)| cx.create_file(Self::page_name(&self.name, index), page))
    }
}
