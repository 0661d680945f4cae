//! What a sync of the output is given, and what it answers.

use std::collections::BTreeMap;

use crate::store::bookkeeping::Paths;
use crate::{Contents, Part, ProjectPath};

/// The files of a release by their paths in the output, in the order of those.
#[derive(Default)]
pub struct Places<'a> {
    pub main: Vec<(ProjectPath, &'a Contents)>,
    pub parts: BTreeMap<Part, Vec<(ProjectPath, &'a Contents)>>,
    /// The files whose names stand for their bytes.
    pub hashed: Paths,
}

impl Places<'_> {
    /// The file at this path, in whichever output.
    pub(super) fn get(&self, path: &ProjectPath) -> Option<&Contents> {
        let mut outputs = self.parts.values().chain([&self.main]);
        outputs.find_map(|files| Some(files[files.binary_search_by(|(own, _)| own.cmp(path)).ok()?].1))
    }
}

/// What a sync did.
#[derive(Debug, Default)]
pub struct Synced {
    pub files: usize,
    pub bytes: u64,
    pub written: Vec<ProjectPath>,
    pub removed: Vec<ProjectPath>,
}
