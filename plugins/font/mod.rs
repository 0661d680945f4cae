//! `font`: TrueType and OpenType fonts become WOFF2, which every browser reads, and can be cut down to the characters in use.
//! A font keeps its format unless every reference to it can follow.

mod characters;
mod hints;
mod tables;

use std::collections::{BTreeMap, BTreeSet};

use aigrette::catalog::{Catalog, Kind};
use aigrette::refs::Reliance;
use aigrette::texture::Effort;
use aigrette::{Bytes, Command, Contents, Context, Diagnostic, Digest, File, Globs, ProjectPath, Result, count};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use super::alternatives::FreeNames;
use super::refusal::refuse;

/// Browsers refuse larger fonts.
const LARGEST: u64 = 128 << 20;

/// Above this size, Brotli's best quality takes several seconds for each font.
const LARGE: usize = 1 << 20;

/// Converts TTF and OTF fonts to WOFF2.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct Font {
    /// Globs for text files of the project. Each font keeps only their characters, the `subset-ranges`, and ASCII.
    subset_files: Option<Globs>,
    /// Characters to keep, such as `"U+3000-303F"`.
    subset_ranges: Vec<String>,
    /// The time to spend on compression.
    effort: Effort,
}

/// The characters to keep, and their digest.
type Subset = (BTreeSet<u32>, Digest);

impl Font {
    pub fn checked(self) -> Result<Self> {
        self.subset_ranges.iter().try_for_each(|text| characters::range(text).map(drop)).map(|()| self)
    }

    fn subset(&self, cx: &Context) -> Result<Option<Subset>> {
        if self.subset_files.is_none() && self.subset_ranges.is_empty() {
            return Ok(None);
        }
        // Scores, names and debug text need these, whatever the files have.
        let mut all: BTreeSet<u32> = (0x20..0x7f).chain([0xa0]).collect();
        self.subset_ranges.iter().try_for_each(|text| characters::range(text).map(|range| all.extend(range)))?;
        if let Some(globs) = &self.subset_files {
            let made = cx.files().filter(|file| globs.matches(file.path()) || globs.matches(file.origin())).cloned();
            let files: Vec<File> =
                cx.outside_files(globs)?.into_iter().chain(made).filter(|file| !file.path().is_media()).collect();
            if files.is_empty() {
                return refuse(
                    "`subset-files` matches no text file",
                    "correct its globs, which start at the project's folder",
                );
            }
            let read = |file: &File| {
                cx.cached_by_key(&("characters", file.contents()), |work| {
                    work.describe(format_args!("the characters of {}", file.path()), [file]);
                    characters::in_file(file)
                })
            };
            files
                .par_iter()
                .map(read)
                .collect::<Vec<_>>()
                .into_iter()
                .try_for_each(|found| found.map(|found| all.extend(found)))?;
        }
        let digest = Digest::of(&all.iter().flat_map(|code| code.to_le_bytes()).collect::<Vec<_>>());
        Ok(Some((all, digest)))
    }

    fn convert(&self, file: &File, subset: Option<&Subset>, compresses: bool, cx: &Context) -> Result<Contents> {
        if file.contents().size()? > LARGEST {
            return Err(Diagnostic::error(format!("the font is larger than {}", Bytes(LARGEST))));
        }
        cx.cached_by_key(
            &(file.path(), file.contents(), subset.map(|(_, digest)| digest), compresses, self.effort),
            |work| {
                work.describe(format_args!("the conversion of {}", file.path()), [file]);
                let mut bytes = file.contents().bytes()?;
                match subset.map(|(characters, _)| tables::subset(&bytes, characters)) {
                    Some(Ok(small)) => bytes = small.into(),
                    Some(Err(error)) => {
                        let warning = Diagnostic::warning(format!("keeps all its characters: {}", error.cause()));
                        work.report(
                            warning.file(file.path()).help("use another build of the font, or list it under `exclude`"),
                        );
                    }
                    None => {}
                }
                let quality = match self.effort {
                    Effort::Fast => 5,
                    Effort::Balanced if bytes.len() > LARGE => 9,
                    _ => 11,
                };
                Ok(Contents::from(if compresses { tables::woff2(&bytes, quality)? } else { bytes.into_owned() }))
            },
        )
    }
}

/// Why the font must stay a TTF or an OTF.
fn why_format_stays(path: &ProjectPath, catalog: &Catalog, names: &mut FreeNames) -> Result<Option<String>> {
    let references = &catalog.references;
    let is_for_browser =
        |from: &ProjectPath| from.has_extension(&["css", "html", "htm"]) || references.is_manifest(from);
    let is_data = catalog.assets().iter().any(|asset| asset.kind != Kind::Font && asset.file() == Some(path));
    Ok(match (references.pin(path), references.to(path).find(|to| !is_for_browser(to.from()))) {
        (Some(pin), _) => Some(pin.to_string()),
        (_, Some(user)) => Some(format!("{} may read it as a TrueType font", user.from())),
        _ if is_data => Some("a manifest lists it as data".to_owned()),
        _ => Some(woff2_path(path)?).filter(|new| !names.take(new)).map(|new| format!("{new} is there already")),
    })
}

fn woff2_path(path: &ProjectPath) -> Result<ProjectPath> {
    path.sibling(&format!("{}.woff2", path.stem()))
}

impl Command for Font {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let (catalog, subset, mut names, mut jobs) = (cx.catalog()?, self.subset(cx)?, FreeNames::new(cx), Vec::new());
        let fonts = cx.files().filter(|file| file.path().has_extension(&["ttf", "otf"]) && cx.selects(file));
        for file in fonts.cloned().collect::<Vec<_>>() {
            // An `integrity` attribute has the digest of these bytes.
            if let Some((Reliance::Bytes, from)) = catalog.references.reliance(file.path()) {
                cx.report(Diagnostic::note(format!("stays as it is: {from} relies on its bytes")).file(file.path()));
                continue;
            }
            let reason = why_format_stays(file.path(), &catalog, &mut names)?;
            reason.iter().for_each(|reason| {
                cx.report(Diagnostic::note(format!("keeps its format: {reason}")).file(file.path()))
            });
            jobs.push((file, reason.is_none()));
        }
        cx.expect_work(jobs.len());
        let convert = |(file, compresses): &(File, bool)| self.convert(file, subset.as_ref(), *compresses, cx);
        let outcomes: Vec<Result<Contents>> = jobs.par_iter().with_max_len(1).map(convert).collect();

        let (mut moves, mut changed, mut before, mut after) = (BTreeMap::new(), 0, 0, 0);
        for ((file, compresses), outcome) in jobs.iter().zip(outcomes) {
            let (path, size) = (file.path(), file.contents().size()?);
            let new = outcome.unwrap_or_else(|error| {
                let warning = Diagnostic::warning(format!("stays as it is: {}", error.cause()));
                cx.report(warning.file(path).help("export the font again, or list it under `exclude`"));
                file.contents().clone()
            });
            (before, after) = (before + size, after + new.size()?.min(size));
            if new.size()? < size {
                cx.replace(path, new)?;
                moves.extend(compresses.then(|| woff2_path(path)).transpose()?.map(|new| (path.clone(), new)));
                changed += 1;
            }
        }
        cx.report(Diagnostic::info(format!(
            "{changed} of {} converted, {} to {}",
            count(jobs.len(), "font"),
            Bytes(before),
            Bytes(after)
        )));
        let users: BTreeSet<ProjectPath> =
            moves.keys().flat_map(|path| catalog.references.to(path)).map(|to| to.from().clone()).collect();
        cx.rename(moves)?;
        for user in users.iter().filter(|user| !catalog.references.is_manifest(user)) {
            let edits =
                cx.file(user).map(|file| file.contents().bytes().map(|bytes| hints::edits(&bytes))).transpose()?;
            cx.edit(user, edits.unwrap_or_default())?;
        }
        if users.is_empty() { Ok(()) } else { Catalog::state_font_formats(&*cx.references()?, cx) }
    }
}
