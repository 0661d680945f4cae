//! `localize`: the files of one language take the places of the plain files, and other languages are left out. Paths and keys
//! are then the same in every language, so game code needs no change.

mod tags;
mod versions;

use std::collections::{BTreeMap, BTreeSet};

use aigrette::catalog::{Asset, Catalog};
use aigrette::{Command, Context, Diagnostic, ProjectPath, Result, count};
use schemars::JsonSchema;
use serde::Deserialize;

use self::versions::{Versions, family};
use super::refusal::refuse;
use super::remove::without;

/// Puts the files of one language in the places of the plain files, and leaves out the other languages.
#[derive(Deserialize, JsonSchema)]
pub struct Localize {
    /// The language of this release, such as `fr` or `pt-BR`.
    language: String,
    /// All languages of the game. The first is that of the plain files, unless it has files of its own.
    languages: Vec<String>,
}

/// What becomes of the files.
struct Outcome {
    /// The plain path of each version.
    places: BTreeMap<ProjectPath, ProjectPath>,
    chosen: BTreeSet<ProjectPath>,
    /// The plain paths that a chosen file takes.
    taken: BTreeSet<ProjectPath>,
}

impl Outcome {
    /// Whether the file's present bytes are not in the release.
    fn drops(&self, path: &ProjectPath) -> bool {
        self.taken.contains(path) || self.places.contains_key(path) && !self.chosen.contains(path)
    }
}

impl Localize {
    pub fn checked(self) -> Result<Self> {
        let is_tag = |tag: &str| {
            tag.split(['-', '_']).all(|part| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric()))
        };
        if let Some(tag) = self.languages.iter().chain([&self.language]).find(|tag| !is_tag(tag)) {
            return refuse(&format!("`{tag}` is not a language tag"), "write such as `fr` or `pt-BR`");
        }
        let known = self.known();
        if !tags::fallbacks(&self.language).iter().any(|tag| known.contains(tag)) {
            let remedy = format!("add it there, or choose from {}", self.languages.join(", "));
            return refuse(&format!("the language `{}` is not in `languages`", self.language), &remedy);
        }
        Ok(self)
    }

    /// The tags that mark a file as a version.
    fn known(&self) -> Vec<String> {
        self.languages.iter().flat_map(|tag| tags::fallbacks(tag)).collect()
    }

    /// For `check`, a warning for each language that lacks a file which another has. A build only notes it, for its own language.
    fn lacks(&self, versions: &Versions, catalog: &Catalog, cx: &Context) -> Vec<Diagnostic> {
        let has_files =
            |language: &str| versions.files().any(|(.., tag)| tags::fallbacks(language).iter().any(|own| own == tag));
        let of_plain_files = self.languages.first().filter(|first| !has_files(first)).map(|first| tags::folded(first));
        let mut found = Vec::new();
        for language in if cx.is_check() { &self.languages[..] } else { std::slice::from_ref(&self.language) } {
            let wanted = tags::fallbacks(language);
            for (plain, _) in
                versions.by_plain.iter().filter(|(_, all)| !wanted.iter().any(|tag| all.contains_key(tag)))
            {
                let result = match cx.file(plain) {
                    // A translated descriptor chooses its own pages.
                    _ if catalog
                        .references
                        .descriptors_of(plain)
                        .any(|descriptor| versions.by_plain.contains_key(descriptor)) =>
                    {
                        continue;
                    }
                    Some(_) if of_plain_files.as_ref().is_some_and(|tag| wanted.contains(tag)) => continue,
                    Some(_) => "it gets the plain file",
                    None => "its release lacks the file",
                };
                let cause = format!("the language `{language}` has no version of this file, so {result}");
                let lack = if cx.is_check() { Diagnostic::warning(cause) } else { Diagnostic::note(cause) };
                let (start, ending) = aigrette::formats::variant::split_ending(plain.name());
                found.push(lack.file(plain).help(format!("add {start}.{language}{ending}")));
            }
        }
        found
    }
}

impl Command for Localize {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let catalog = cx.catalog()?;
        let is_packed = |file: &aigrette::File| file.is_generated() && catalog.references.is_descriptor(file.path());
        if cx.files().any(|file| is_packed(file) || cx.sealed(file.path()).is_some()) {
            return refuse(
                "the files are already merged or hashed",
                "put `localize` before `scan`, `atlas` and `version`",
            );
        }
        let versions = Versions::find(&self.known(), &catalog, cx)?;
        self.lacks(&versions, &catalog, cx).into_iter().for_each(|lack| cx.report(lack));
        let best = versions.choose(&tags::fallbacks(&self.language)).into_iter();
        let (chosen, taken) = best.map(|(file, plain)| (file.clone(), plain.clone())).unzip();
        let places = versions.files().map(|(file, plain, _)| (file.clone(), plain.clone())).collect();
        let outcome = Outcome { places, chosen, taken };

        let mut gone = unused_pages(&outcome, &catalog);
        let (untranslated, warnings) = untranslated_variants(&outcome, &catalog, cx);
        gone.extend(untranslated);
        warnings.into_iter().for_each(|warning| cx.report(warning));
        let redirected = update_manifests(&outcome, &gone, &catalog, cx)?;
        gone.iter().try_for_each(|path| cx.remove(path).map(drop))?;
        cx.substitute(&outcome.places, &outcome.chosen, &redirected)?;

        let (own, others) = (count(outcome.chosen.len(), "file"), outcome.places.len() - outcome.chosen.len());
        cx.report(Diagnostic::info(format!("{own} in `{}`, {others} of other languages left out", self.language)));
        Ok(())
    }
}

/// The pages that only descriptors of other languages have. A page of a plain file stays if a manifest lists it.
fn unused_pages(outcome: &Outcome, catalog: &Catalog) -> BTreeSet<ProjectPath> {
    let (references, mut pages) = (&catalog.references, BTreeSet::new());
    for descriptor in outcome.places.keys().chain(&outcome.taken).filter(|path| outcome.drops(path)) {
        let is_unused = |page: &ProjectPath| {
            let is_void = |to: &aigrette::refs::Reference| {
                outcome.drops(to.from()) || references.is_manifest(to.from()) && !outcome.taken.contains(descriptor)
            };
            !outcome.places.contains_key(page) && !outcome.taken.contains(page) && references.to(page).all(is_void)
        };
        pages.extend(references.companions(descriptor).into_iter().filter(is_unused));
    }
    pages
}

/// With `hit.fr.ogg` and no `hit.fr.mp3`, some browsers would play the plain `hit.mp3`. Such a file is left out if the game can
/// do without it, and otherwise gets a warning.
fn untranslated_variants(outcome: &Outcome, catalog: &Catalog, cx: &Context) -> (Vec<ProjectPath>, Vec<Diagnostic>) {
    let translated: BTreeMap<String, &ProjectPath> =
        outcome.taken.iter().filter_map(|path| Some((family(path)?, path))).collect();
    let has_translation = |asset: &&Asset| asset.variants.iter().any(|variant| outcome.taken.contains(&variant.file));
    let alternatives: BTreeSet<&ProjectPath> = catalog
        .assets()
        .iter()
        .filter(has_translation)
        .flat_map(|asset| &asset.variants)
        .map(|variant| &variant.file)
        .collect();
    let (mut gone, mut warnings) = (Vec::new(), Vec::new());
    let plain = cx.files().filter(|file| cx.selects(file)).map(|file| file.path());
    for path in plain.filter(|path| !outcome.taken.contains(*path) && !outcome.places.contains_key(*path)) {
        let sibling = family(path).and_then(|family| translated.get(&family));
        let mut users = catalog.references.to(path).map(|to| to.from());
        if (sibling.is_some() || alternatives.contains(path))
            && users.all(|user| catalog.references.is_manifest(user) && alternatives.contains(path))
        {
            let is_own = |page: &ProjectPath| {
                catalog.references.descriptors_of(page).all(|descriptor| descriptor == path)
                    && !outcome.taken.contains(page)
            };
            gone.extend(catalog.references.companions(path).into_iter().filter(is_own).chain([path.clone()]));
        } else if let Some(sibling) = sibling {
            let warning = Diagnostic::warning(format!("this file is not translated, although {sibling} is"));
            warnings.push(warning.file(path).help("add its translation, or list it under `exclude` if it needs none"));
        }
    }
    warnings.retain(|warning| gone.iter().all(|path| warning.file_path() != Some(path.as_str())));
    (gone, warnings)
}

/// Leaves one entry for each plain path. It gives the files of other languages whose entries now stand for the plain path.
fn update_manifests(
    outcome: &Outcome,
    gone: &BTreeSet<ProjectPath>,
    catalog: &Catalog,
    cx: &mut Context,
) -> Result<BTreeSet<ProjectPath>> {
    let mut listings = BTreeMap::<&ProjectPath, Vec<(&ProjectPath, &Asset)>>::new();
    let (mut edit, mut redirected) = (catalog.edit(), BTreeSet::new());
    let lost = gone.iter().cloned().collect();
    for asset in catalog.assets().iter().filter(|asset| !outcome.drops(&catalog.manifest_of(asset).path)) {
        if asset.variants.iter().any(|variant| gone.contains(&variant.file)) {
            match without(asset, &lost) {
                Some(rest) => edit.update(asset, rest),
                None => edit.unlist(asset),
            }
        } else if let Some(file) = asset.file() {
            listings.entry(outcome.places.get(file).unwrap_or(file)).or_default().push((file, asset));
        }
    }
    for (plain, entries) in listings {
        let files: BTreeSet<&ProjectPath> = entries.iter().map(|&(file, _)| file).collect();
        let exists = outcome.taken.contains(plain) || cx.file(plain).is_some();
        let only = files.first().filter(|_| files.len() == 1 && exists);
        let kept = files.get(plain).or(only).or(files.iter().find(|file| outcome.chosen.contains(**file)));
        for (file, asset) in entries {
            let manifest = &catalog.manifest_of(asset).path;
            if Some(&file) != kept {
                edit.unlist(asset);
            } else if file != plain && cx.file(manifest).is_some_and(|manifest| manifest.is_generated()) {
                let error = Diagnostic::error(format!(
                    "`scan` has given this file the key `{}`, which has its language",
                    asset.key()
                ));
                return Err(error.file(file).help("put `localize` before `scan`"));
            } else {
                redirected.extend(asset.files().filter(|file| outcome.places.contains_key(*file)).cloned());
            }
        }
    }
    edit.apply(cx).map(|()| redirected)
}
