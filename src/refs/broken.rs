//! The identity of a broken reference, by which the graphs before and after a command are compared.

use super::References;
use super::graph::{Scanned, UnknownKey};
use super::link::Link;
use crate::ProjectPath;
use crate::formats::url;

/// A reference that leads nowhere, told by what stays the same when its file is renamed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct BrokenReference {
    pub(super) origin: ProjectPath,
    pub(super) kind: Referent,
    pub(super) text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Referent {
    /// The path of a URL.
    Path,
    /// A pattern, and a file that it matched.
    Computed(ProjectPath),
    GroupKey,
    /// The name of a resource or a frame, in a script.
    Resource,
    /// The name of a group, in a script.
    Group,
}

impl BrokenReference {
    pub(crate) fn of_link(file: &Scanned, link: &Link) -> Self {
        Self {
            origin: file.origin.clone(),
            kind: Referent::Path,
            text: [&link.prefix, url::split(&link.url).0].concat(),
        }
    }

    pub(crate) fn of_key(graph: &References, unknown: &UnknownKey) -> Self {
        Self {
            origin: graph.scanned[&unknown.manifest].origin.clone(),
            kind: Referent::GroupKey,
            text: unknown.key.clone(),
        }
    }
}
