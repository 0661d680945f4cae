//! The files of a test project.

use std::collections::BTreeMap;

pub(super) type Files = BTreeMap<(Side, String), Vec<u8>>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Side {
    Input,
    Outside,
}
