//! `import`: puts PNG images in the place of the files that artists save. To later commands an image is a file of the project,
//! as if the artist had exported it. What a PNG cannot hold, such as tags and pivots, stays with the [`File`].

mod convert;
mod listing;
mod options;
mod svg_use;

pub use convert::{ImageOutput, all as convert_all};
pub use listing::describe;
pub use options::{FileSettings, ImportOptions};

use std::collections::BTreeMap;

use aigrette::formats::artwork::ArtFormat;
use aigrette::texture::Effort;
use aigrette::{Command, Context, Diagnostic, File, Profile, Result, count};

use self::convert::Conversion;
use super::rule_globs::GlobIndex;

pub struct Import(ImportOptions);

impl Import {
    pub fn new(options: ImportOptions) -> Result<Self> {
        options.check().map(|()| Self(options))
    }

    /// The artist's files that the command selects, in path order.
    fn sources(&self, cx: &mut Context) -> Result<Vec<(File, FileSettings)>> {
        let rules = GlobIndex::new(self.0.rules.iter().map(|rule| &rule.globs))?;
        let (mut unused, mut sources) = (rules.patterns(), Vec::new());
        for file in cx.files().filter(|file| ArtFormat::of(file.path()).is_some() && cx.selects(file)) {
            let globs = rules.matching(file, "");
            unused.retain(|glob| !globs.contains(glob));
            sources.push((file.clone(), self.0.settings(globs.into_iter().map(|(rule, _)| rule))));
        }
        for glob in unused.into_iter().map(|(rule, index)| &self.0.rules[rule].globs.patterns()[index]) {
            let warning =
                Diagnostic::warning(format!("the rule for `{glob}` matches no Aseprite, Photoshop or SVG file"));
            cx.report(warning.file("aigrette.toml").help("correct its globs, which start at the project's folder"));
        }
        Ok(sources)
    }
}

impl Command for Import {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let mut sources = self.sources(cx)?;
        if sources.is_empty() {
            return Ok(());
        }
        let catalog = cx.catalog()?;
        let svgs = sources.iter().filter(|(file, _)| ArtFormat::of(file.path()) == Some(ArtFormat::Svg));
        let kept = svg_use::kept(&svgs.map(|(file, settings)| (file.path(), settings.svg)).collect(), &catalog, cx)?;
        let kept: BTreeMap<_, _> = kept.into_iter().map(|(path, reason)| (path.clone(), reason)).collect();
        sources.retain(|(file, _)| !kept.contains_key(file.path()));
        for (path, reason) in &kept {
            cx.report(Diagnostic::note(format!("stays an SVG: {reason}")).file(path));
        }

        let usual = if cx.profile() == Profile::Build { Effort::Fast } else { Effort::Balanced };
        let output = ImageOutput { effort: self.0.effort.unwrap_or(usual), keeps_extension: false };
        let Some(conversions) = convert::all(sources, output, cx) else { return Ok(()) };
        let clashes = clashes(&conversions, cx);
        if !clashes.is_empty() {
            clashes.into_iter().for_each(|clash| cx.report(clash));
            return Ok(());
        }
        let images: Vec<File> = conversions.iter().flat_map(|one| one.images.iter().cloned()).collect();
        let stay = if kept.is_empty() { String::new() } else { format!(", {} kept", count(kept.len(), "SVG")) };
        let (made, files) = (count(images.len(), "image"), count(conversions.len(), "file"));
        cx.report(Diagnostic::info(format!("{made} from {files}{stay}")));

        cx.add_imported(images)?;
        listing::update_manifests(&conversions, &catalog, cx)?;
        let redirections = listing::redirections(&conversions, &catalog, cx);
        if !redirections.is_empty() {
            cx.redirect(redirections)?;
        }
        for path in conversions.iter().map(|one| one.source.path()) {
            match catalog.references.to(path).find(|to| to.is_computed() && !path.is_working_file()) {
                Some(user) => {
                    let cause = format!("is imported, and published too, since {} may compute its path", user.from());
                    cx.report(Diagnostic::note(cause).file(path));
                }
                None => drop(cx.remove(path)?),
            }
        }
        Ok(())
    }
}

/// An error for each artist's file that would give an image a path which is taken. Usually that is an old export.
fn clashes(conversions: &[Conversion], cx: &Context) -> Vec<Diagnostic> {
    let mut owners = foldhash::HashMap::default();
    let clash = |Conversion { source, images }: &Conversion| {
        let error = images.iter().map(File::path).find_map(|path| {
            let (cause, remedy) = match owners.insert(path.as_str().to_lowercase(), source.path().clone()) {
                Some(other) => (format!("and so would {other}"), "rename one of the two files"),
                None => {
                    cx.file(path).map(|_| ("which the project already has".to_owned(), "delete the exported image"))?
                }
            };
            let error = Diagnostic::error(format!("it would become {path}, {cause}"));
            Some(error.help(format!("{remedy}, or list this file under the `exclude` of `import`")))
        });
        error.map(|error| error.file(source.path()))
    };
    conversions.iter().filter_map(clash).collect()
}
