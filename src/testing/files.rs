//! The files of a test project.

use std::collections::BTreeMap;

pub(super) type TestFiles = BTreeMap<(TestSide, String), Vec<u8>>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum TestSide {
    Input,
    Outside,
}
