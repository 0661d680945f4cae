//! `version`: names each file `name.<hash>.ext` by its final bytes. Leaves go first, so a change to any file
//! renames everything between it and the page.

mod controller;

use std::collections::{BTreeMap, BTreeSet};

use aigrette::catalog::Catalog;
use aigrette::formats::variant::split_ending;
use aigrette::refs::Pin;
use aigrette::{Command, Context, Diagnostic, File, ProjectPath, Result, Seal, count};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::checksum::sha256;

/// Names files by their hashes, and rewrites the references to them.
#[derive(Deserialize, JsonSchema)]
#[serde(default)]
pub struct Version {
    /// What to hash with.
    algorithm: Algorithm,
    /// How many hex digits of the hash go into a name; at least 4.
    length: usize,
    /// Where to write a JSON object from old paths to new ones.
    map: Option<String>,
    /// Where to write a script that has Egret's loader put `?v=` after the URLs of unhashed files.
    controller: Option<ProjectPath>,
    /// Whether to hash the manifests that nothing refers to. Whoever builds the page must then be told their names.
    #[serde(rename = "hash-manifests")]
    hash_manifests: bool,
}

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Algorithm {
    Md5,
    Sha256,
}

impl Default for Version {
    fn default() -> Self {
        Self { algorithm: Algorithm::Md5, length: 8, map: None, controller: None, hash_manifests: false }
    }
}

impl Version {
    pub fn checked(self) -> Result<Self> {
        let most = match self.algorithm {
            Algorithm::Md5 => 32,
            Algorithm::Sha256 => 64,
        };
        if !(4..=most).contains(&self.length) {
            let error = Diagnostic::error(format!("`length` is {}", self.length));
            return Err(error.help(format!("choose from 4 to {most} digits")));
        }
        Ok(self)
    }

    fn hash(&self, file: &File, cx: &Context) -> Result<String> {
        let mut hash: String = cx.cached_by_key(&(self.algorithm, file.contents()), |work| {
            work.describe(format_args!("the hash of {}", file.path()), [file]);
            match self.algorithm {
                Algorithm::Md5 => file.contents().md5(),
                Algorithm::Sha256 => sha256(file),
            }
        })?;
        hash.truncate(self.length);
        Ok(hash)
    }

    /// Each of these files with its hash.
    fn hashes<'a>(&self, paths: &[ProjectPath], cx: &'a Context) -> Result<Vec<(&'a ProjectPath, String)>> {
        let files = paths.par_iter().filter_map(|path| cx.file(path));
        files.map(|file| Ok((file.path(), self.hash(file, cx)?))).collect::<Vec<_>>().into_iter().collect()
    }

    /// Renames these files leaves first, and gives the new paths by the old.
    fn rename(&self, files: Vec<ProjectPath>, cx: &mut Context) -> Result<BTreeMap<ProjectPath, ProjectPath>> {
        let renamed = cx.rename_leaves_first(files, |file, cx| {
            let (start, ending) = split_ending(file.path().name());
            Ok(format!("{start}.{}{ending}", self.hash(file, cx)?))
        })?;
        renamed.values().for_each(|hashed| cx.seal(hashed, Seal::Name));
        Ok(renamed)
    }

    /// Gives the controller the hashes of these files.
    fn fill(&self, script: &ProjectPath, unhashed: &[ProjectPath], cx: &mut Context) -> Result<()> {
        let references = cx.references()?;
        let folder = references.page_folder(script);
        let inside = |path: &ProjectPath| {
            let rest = path.as_str().strip_prefix(folder).and_then(|rest| rest.strip_prefix('/'));
            rest.unwrap_or(path.as_str()).to_owned()
        };
        let versions = self.hashes(unhashed, cx)?.into_iter().map(|(path, hash)| (inside(path), hash)).collect();
        unhashed.iter().for_each(|path| cx.seal(path, Seal::Digest));
        cx.replace(script, controller::write(&versions))
    }
}

/// Names these files `name.<hash>.ext`, as the command `version` does, and rewrites the references to them. Leaves go first, so
/// a descriptor's hash covers the new names of its pages. It gives the new paths by the old. For `on_finish` only.
///
/// A file that must keep its name does, and so do files that refer to each other in a cycle. A file that nothing refers to is renamed.
pub fn hash_names(
    files: impl IntoIterator<Item = ProjectPath>,
    cx: &mut Context,
) -> Result<BTreeMap<ProjectPath, ProjectPath>> {
    let references = cx.references()?;
    let movable = files.into_iter().filter(|path| references.pin(path).is_none_or(|pin| pin == Pin::Unreferenced));
    Version::default().rename(movable.collect(), cx)
}

/// The hash that [`hash_names`] would put into this file's name.
pub(super) fn hash_of(file: &File, cx: &Context) -> Result<String> {
    Version::default().hash(file, cx)
}

impl Command for Version {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let listed = cx.files().map(File::path).find(|path| cx.sealed(path) == Some(Seal::Digest)).cloned();
        if let Some(listed) = listed {
            let warning =
                Diagnostic::warning("it was listed or copied under its name before this command could rename it");
            cx.report(warning.file(listed).help("put `version` before `compress`, `zip` and `deploy-manifest`"));
        }
        let mut late = BTreeSet::new();
        if let Some(script) = &self.controller {
            controller::add(script, cx)?;
            late = controller::dependents(script, cx)?;
        }
        let references = cx.references()?;
        let (mut free, mut kept) = (Vec::new(), Vec::new());
        for (file, path) in cx.files().map(|file| (file, file.path().clone())) {
            match references.pin(&path) {
                _ if cx.sealed(&path) == Some(Seal::Name) => {}
                _ if !file.offers().is_empty() && !cx.is_followed_by("url-map") => {}
                _ if !cx.selects(file) => kept.push((path, "`include` or `exclude` leaves it out".to_owned())),
                Some(Pin::Unreferenced) if self.hash_manifests && references.is_manifest(&path) => free.push(path),
                Some(reason) => kept.push((path, reason.to_string())),
                None => free.push(path),
            }
        }
        let order = references.leaves_first(free);
        kept.extend(order.cyclic.into_iter().map(|path| (path, "it is in a cycle of references".to_owned())));

        let (mut first, last): (Vec<_>, _) = order.waves.into_iter().flatten().partition(|path| !late.contains(path));
        // The new names of pages make a descriptor longer, so a manifest gets its sizes after those and before its own hash.
        let sized = Vec::from_iter(
            cx.files().map(File::path).filter(|path| Catalog::states_sizes(path, &references, cx)).cloned(),
        );
        let from_manifest = first.split_off(first.iter().position(|path| sized.contains(path)).unwrap_or(first.len()));
        let mut renamed = self.rename(first, cx)?;
        if !sized.is_empty() {
            Catalog::describe_sources(cx)?;
            renamed.extend(self.rename(from_manifest, cx)?);
        }
        if let Some(script) = &self.controller {
            let is_final = |path: &&ProjectPath| {
                !late.contains(*path) && !matches!(references.pin(path), Some(Pin::EntryPage | Pin::ServiceWorker))
            };
            let unhashed: Vec<_> = kept.iter().map(|(path, _)| path).filter(is_final).cloned().collect();
            self.fill(script, &unhashed, cx)?;
        }
        renamed.extend(self.rename(last, cx)?);

        cx.report(Diagnostic::info(format!("{} hashed, {} unhashed", count(renamed.len(), "file"), kept.len())));
        for (path, reason) in kept {
            cx.report(Diagnostic::note(format!("keeps its name: {reason}")).file(path));
        }
        match &self.map {
            Some(map) => {
                let placed = |path| references.output_path(ProjectPath::as_str(path));
                let renamed: BTreeMap<_, _> = renamed.iter().map(|(old, new)| (placed(old), placed(new))).collect();
                cx.create_index(map, serde_json::to_string_pretty(&renamed)? + "\n")
            }
            None => Ok(()),
        }
    }
}
