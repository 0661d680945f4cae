//! What a chain ends with, and where in the output that goes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::files::Files;
use crate::File;
use crate::refs::{References, Site};
use crate::store::index::Scope;
use crate::store::output::Places;
use crate::store::outside::Outside;
use crate::store::real_path;
use crate::{Contents, Part, ProjectPath, Result};

pub(crate) struct Release {
    /// In path order.
    pub files: Vec<File>,
    /// The second outputs that files go to, by their origins.
    pub parts: BTreeMap<ProjectPath, Part>,
    /// The paths of the files whose names stand for their bytes.
    pub hashed: BTreeSet<ProjectPath>,
    /// The graph of those files, if the chain was a game's.
    pub references: Option<Arc<References>>,
    pub scopes: Vec<Scope>,
    /// The images that were made from artists' files, including those that became frames.
    #[cfg_attr(not(feature = "server"), expect(dead_code))]
    pub imported: Vec<File>,
    #[cfg_attr(not(feature = "server"), expect(dead_code))]
    pub outside: Arc<Outside>,
}

/// What a page that is not ours must be told.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Addresses {
    /// Where it finds the output folder.
    pub base_url: Option<String>,
    /// The paths of the manifests in the output, by those that they had before any hash.
    pub manifests: BTreeMap<String, String>,
    /// The sources in the bundler's public folder that need not be deployed.
    pub replaced_sources: Vec<ProjectPath>,
}

/// A second output that a run wrote.
#[derive(Serialize)]
pub(crate) struct PartOutput {
    name: Part,
    path: String,
    files: usize,
    bytes: u64,
}

impl PartOutput {
    pub fn of(part: &Part, files: &[(ProjectPath, &Contents)], main: &Path) -> Self {
        // The part lies beside the real folder, which a link or a `..` in the path would hide.
        let is_plain = main.file_name().is_some() && !main.components().as_path().is_symlink();
        let path = part.beside(&if is_plain { main.components().collect() } else { real_path(main) });
        let bytes = files.iter().filter_map(|(_, contents)| contents.size().ok()).sum();
        Self { name: part.clone(), path: path.to_string_lossy().into_owned(), files: files.len(), bytes }
    }
}

impl Release {
    /// Where each file goes. It is an error if two come to have one path, whatever their parts.
    pub fn places(&self, site: &Site) -> Result<Places<'_>> {
        let (mut taken, mut places) = (Files::default(), Places::default());
        for file in &self.files {
            let mut path = file.path().clone();
            if site.base_url.is_some() {
                path = ProjectPath::new(site.output_path(path.as_str()))?;
                taken.insert(file.clone().with_path(path.clone()))?;
            }
            places.hashed.extend(self.hashed.contains(file.path()).then(|| path.clone()));
            match self.parts.get(file.origin()) {
                Some(part) => places.parts.entry(part.clone()).or_default().push((path, file.contents())),
                None => places.main.push((path, file.contents())),
            }
        }
        places.parts.values_mut().chain([&mut places.main]).for_each(|files| files.sort_by(|a, b| a.0.cmp(&b.0)));
        taken.folder_clashes().into_iter().next().map_or(Ok(places), Err)
    }

    pub fn addresses(&self, site: &Site, replaced_sources: Vec<ProjectPath>) -> Addresses {
        let is_manifest = |file: &&File| self.references.as_ref().is_some_and(|graph| graph.is_manifest(file.path()));
        let placed = |path: &ProjectPath| site.output_path(path.as_str()).to_owned();
        let manifests = self.files.iter().filter(is_manifest).map(|file| (placed(file.origin()), placed(file.path())));
        Addresses { base_url: site.base_url.clone(), manifests: manifests.collect(), replaced_sources }
    }
}
