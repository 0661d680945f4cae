//! `split`: sends files to a second output. Paths and references stay as they are, so the two outputs laid over each other
//! are the whole release.

use aigrette::formats::FileFormat;
use aigrette::refs::References;
use aigrette::{Bytes, Command, Context, Diagnostic, File, Part, ProjectPath, Result, count};
use schemars::JsonSchema;
use serde::Deserialize;

/// Sends the files under `include` to a second output.
#[derive(Deserialize, JsonSchema)]
pub struct Split {
    /// The name of that output. The part `remote` of `dist/publish` is the folder `dist/publish-remote`.
    part: Part,
}

impl Command for Split {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let files: Vec<File> = cx.files().filter(|file| cx.selects(file)).cloned().collect();
        if files.len() == cx.files().count() {
            let error = Diagnostic::error("this would leave nothing in the main output");
            return Err(error.help("list the part's files under `include`"));
        }
        if files.is_empty() {
            let warning = Diagnostic::warning(format!("no file goes to the part `{}`", self.part));
            cx.report(warning.help("correct the globs of `include`; a merged image is no file any more"));
        }
        let references = cx.references()?;
        let is_listed =
            |file: &&File| references.to(file.path()).any(|to| references.format(to.from()) == Some(FileFormat::Pack));
        if let Some(file) = files.iter().find(is_listed).filter(|_| !references.base_url().is_empty()) {
            let error =
                Diagnostic::error("its manifest leads to the main output, where a bundler's page finds all assets");
            return Err(error.file(file.path()).help("to host them elsewhere, drop `split` and set `base-url`"));
        }
        files.iter().for_each(|file| cx.set_part(file.path(), Some(self.part.clone())));
        let warnings: Vec<_> = cx.files().flat_map(|file| parted(file, &references, cx)).collect();
        warnings.into_iter().for_each(|warning| cx.report(warning));
        let size = Bytes(files.iter().map(|file| file.contents().size()).sum::<Result<u64>>()?);
        cx.report(Diagnostic::info(format!("{}, {size}, to the part `{}`", count(files.len(), "file"), self.part)));
        Ok(())
    }
}

/// A warning for each file that looks for this one in its own output, by a way that no setting of a loader changes.
fn parted(file: &File, references: &References, cx: &Context) -> Vec<Diagnostic> {
    let is_module = |path: &ProjectPath| path.has_extension(&["js", "mjs"]);
    let by_browser = references.to(file.path()).filter(|to| to.follows() && !references.is_manifest(to.to()));
    let by_browser = by_browser
        .map(|to| to.from())
        .filter(|from| from.has_extension(&["html", "htm", "css"]) || is_module(from) && is_module(file.path()));
    let holders = references.descriptors_of(file.path()).chain(by_browser).filter_map(|path| cx.file(path));
    let apart = holders.filter(|one| cx.part(one) != cx.part(file) && (cx.selects(one) || cx.selects(file)));
    let warn = |holder: &File| {
        Diagnostic::warning(format!("it goes to another output than {}, which looks for it there", holder.path()))
            .file(file.path())
            .help("have `include` and `exclude` take both, or neither")
    };
    apart.map(warn).collect()
}
