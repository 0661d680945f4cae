//! What the config says about references.

use std::collections::BTreeMap;

use super::Site;
use crate::engines::EngineHint;
use crate::{Globs, ProjectPath};

#[derive(Clone, Default)]
pub(crate) struct Rules {
    pub site: Site,
    pub engine: EngineHint,
    /// The files that the user allows to be renamed inside strings, as manifests are.
    pub rewrite_strings: Globs,
    /// The files of which the user says that no computed path names them.
    pub never_computed: Globs,
    /// The roots that the user states, by their res manifests.
    pub resource_roots: BTreeMap<ProjectPath, String>,
}
