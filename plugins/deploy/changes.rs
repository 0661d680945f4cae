//! How a release differs from the last.

use std::collections::BTreeMap;

use aigrette::catalog::Catalog;
use aigrette::{Bytes, Part, ProjectPath, count};
use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::list::ListedFile;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReleaseChanges {
    /// In the order of the files.
    upload: Vec<ProjectPath>,
    upload_bytes: u64,
    /// In the reverse of their order in the last release.
    delete: Vec<ProjectPath>,
    /// Likewise, in each second output.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    delete_in_parts: BTreeMap<Part, Vec<ProjectPath>>,
    /// What a player who has all of the last release fetches of this one.
    returning_bytes: u64,
}

impl ReleaseChanges {
    /// `paths` has the path in the chain of each of `now`.
    pub(super) fn of(before: &[ListedFile], now: &[ListedFile], paths: &[&ProjectPath], catalog: &Catalog) -> Self {
        let old: HashMap<_, _> = before.iter().map(|item| (&item.path, item)).collect();
        let staying: HashSet<_> = now.iter().map(|item| (&item.path, &item.part)).collect();
        let (mut delete, mut delete_in_parts) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for ListedFile { path, part, .. } in
            before.iter().rev().filter(|item| !staying.contains(&(&item.path, &item.part)))
        {
            part.clone().map_or(&mut delete, |part| delete_in_parts.entry(part).or_default()).push(path.clone());
        }
        let upload = || now.iter().filter(|&item| old.get(&item.path) != Some(&item));
        let is_new = |item: &ListedFile| {
            item.content_encoding.is_none() && old.get(&item.path).is_none_or(|old| old.sha256 != item.sha256)
        };
        let mut sizes: HashMap<_, _> =
            paths.iter().zip(now).filter(|(_, item)| is_new(item)).map(|(&path, item)| (path, item.size)).collect();
        let mut returning_bytes = 0;
        for choices in catalog.alternatives() {
            let mut take = |file| {
                catalog.references.fetched_with([file]).into_iter().filter_map(|file| sizes.remove(file)).sum::<u64>()
            };
            returning_bytes += choices.into_iter().map(&mut take).max().unwrap_or_default();
        }
        Self {
            upload: upload().map(|item| item.path.clone()).collect(),
            upload_bytes: upload().map(|item| item.size).sum(),
            delete,
            delete_in_parts,
            returning_bytes: returning_bytes + sizes.values().sum::<u64>(),
        }
    }
}

impl std::fmt::Display for ReleaseChanges {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (upload, delete) =
            (count(self.upload.len(), "file"), self.delete_in_parts.values().chain([&self.delete]).flatten().count());
        write!(
            f,
            "{upload} to upload, {delete} to delete; a returning player downloads {}",
            Bytes(self.returning_bytes)
        )
    }
}
