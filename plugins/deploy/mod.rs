//! `deploy-manifest`: lists the release for whatever uploads it. In that order a host never has a file that names one
//! which is not there yet.

mod changes;
mod list;

use self::list::{ListedFile, ReleaseList, VERSION};
use aigrette::refs::{Pin, References};
use aigrette::{Bytes, Command, Context, Diagnostic, File, ProjectPath, Result, Seal, count};
use foldhash::HashMap;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use self::changes::ReleaseChanges;
use super::checksum::sha256;
use super::compress;
use super::media::{content_type, is_served};
use super::refusal::refuse;

/// Lists the release for whatever uploads it.
#[derive(Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct Deploy {
    /// Where in the output to write.
    file: String,
    /// The list of the last release, from the project's folder. Keep it out of `input`. If it is not there, this is the
    /// first release.
    previous: Option<std::path::PathBuf>,
    /// The `Cache-Control` of the files that `version` renamed.
    hashed: String,
    /// That of the others.
    unhashed: String,
}

impl Default for Deploy {
    fn default() -> Self {
        let (hashed, unhashed) = ("public, max-age=31536000, immutable".to_owned(), "no-cache".to_owned());
        Self { file: "deploy.json".to_owned(), previous: None, hashed, unhashed }
    }
}

impl Deploy {
    pub fn checked(self) -> Result<Self> {
        // Any other could end the header.
        let is_plain = |value: &str| !value.is_empty() && value.bytes().all(|byte| (b' '..=b'~').contains(&byte));
        match [("hashed", &self.hashed), ("unhashed", &self.unhashed)].iter().find(|(_, value)| !is_plain(value)) {
            Some((key, _)) => {
                refuse(&format!("`{key}` is no value for a header"), "write one line, such as \"no-cache\"")
            }
            None => Ok(self),
        }
    }

    fn item(&self, file: &File, references: &References, cx: &Context) -> Result<ListedFile> {
        let sha256 = cx.cached_by_key(file.contents(), |work| {
            work.describe(format_args!("the digest of {}", file.path()), [file]);
            sha256(file)
        })?;
        let (original, encoding) = compress::original(file, |path| cx.file(path)).unzip();
        Ok(ListedFile {
            path: ProjectPath::new(references.output_path(file.path().as_str()))?,
            size: file.contents().size()?,
            sha256,
            kind: content_type(original.unwrap_or(file).path()).to_owned(),
            cache_control: if cx.sealed(file.path()) == Some(Seal::Name) { &self.hashed } else { &self.unhashed }
                .clone(),
            content_encoding: encoding.map(str::to_owned),
            part: cx.part(file).cloned(),
        })
    }
}

/// Hashed files first, which no player knows of yet. Then the others from the leaves up, and the pages last. A compressed
/// sibling goes with its original.
fn in_order<'a>(references: &References, cx: &'a Context) -> Vec<&'a File> {
    let mut files: Vec<&File> = cx.files().filter(|file| cx.selects(file) && is_served(file)).collect();
    let waves = references.loads_first(files.iter().map(|file| file.path().clone()));
    let wave_of: HashMap<_, _> =
        waves.iter().zip(0..).flat_map(|(paths, wave)| paths.iter().map(move |path| (path, wave))).collect();
    files.sort_by_cached_key(|file| {
        let path = compress::original(file, |path| cx.file(path)).map_or(*file, |(original, _)| original).path();
        (references.pin(path) == Some(Pin::EntryPage), cx.sealed(path) != Some(Seal::Name), wave_of.get(path).copied())
    });
    files
}

impl Command for Deploy {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let references = cx.references()?;
        let files = in_order(&references, cx);
        let items: Vec<_> = files.par_iter().map(|file| self.item(file, &references, cx)).collect();
        let items: Vec<ListedFile> = items.into_iter().collect::<Result<_>>()?;
        let mut lines =
            vec![format!("{}, {}", count(items.len(), "file"), Bytes(items.iter().map(|item| item.size).sum()))];
        let mut changes = None;
        if let Some(path) = &self.previous {
            let previous = cx.outside_file(path)?.as_ref().map(list::read).transpose();
            let previous = previous.map_err(|error| error.file(path.display()))?;
            lines.extend(
                previous.is_none().then(|| format!("there is no {}, so this is the first release", path.display())),
            );
            let paths: Vec<_> = files.iter().map(|file| file.path()).collect();
            lines.push(
                changes
                    .insert(ReleaseChanges::of(&previous.unwrap_or_default(), &items, &paths, &cx.catalog()?))
                    .to_string(),
            );
        }
        let listed: Vec<_> = files.iter().map(|file| file.path().clone()).collect();
        listed.iter().for_each(|path| cx.seal(path, Seal::Digest));
        cx.report(Diagnostic::info(lines.join("; ")));
        cx.create_index(
            &self.file,
            serde_json::to_string_pretty(&ReleaseList { version: VERSION, files: items, changes })? + "\n",
        )
    }
}
