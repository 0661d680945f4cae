//! What a chain ends with, and where in the output that goes.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::File;
use super::files::Files;
use crate::refs::{References, Site};
use crate::store::index::Scope;
use crate::{Contents, ProjectPath, Result};

pub(crate) struct Release {
    /// In path order.
    pub files: Vec<File>,
    /// The graph of those files, if the chain was a game's.
    pub references: Option<Arc<References>>,
    pub scopes: Vec<Scope>,
}

/// What a page that is not ours must be told.
#[derive(Default)]
pub(crate) struct Addresses {
    /// Where it finds the output folder.
    pub base_url: Option<String>,
    /// The paths of the manifests in the output, by those that they had before any hash.
    pub manifests: BTreeMap<String, String>,
}

impl Release {
    /// Each file's path in the output, in the order of those. It is an error if two come to have one.
    pub fn places(&self, site: &Site) -> Result<Vec<(ProjectPath, &Contents)>> {
        if site.base_url.is_none() {
            return Ok(self.files.iter().map(|file| (file.path().clone(), file.contents())).collect());
        }
        let (mut taken, mut places) = (Files::default(), Vec::with_capacity(self.files.len()));
        for file in &self.files {
            let path = ProjectPath::new(site.output_path(file.path().as_str()))?;
            taken.insert(file.clone().with_path(path.clone()))?;
            places.push((path, file.contents()));
        }
        places.sort_by(|a, b| a.0.cmp(&b.0));
        taken.folder_clashes().into_iter().next().map_or(Ok(places), Err)
    }

    pub fn addresses(&self, site: &Site) -> Addresses {
        let is_manifest = |file: &&File| self.references.as_ref().is_some_and(|graph| graph.is_manifest(file.path()));
        let placed = |path: &ProjectPath| site.output_path(path.as_str()).to_owned();
        let manifests = self.files.iter().filter(is_manifest).map(|file| (placed(file.origin()), placed(file.path())));
        Addresses { base_url: site.base_url.clone(), manifests: manifests.collect() }
    }
}
