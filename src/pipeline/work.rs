//! What cached work can see and do: only what is in its key, and only what a hit can repeat.

use std::collections::BTreeMap;

use super::Profile;
use crate::Diagnostic;

/// The part of a [`Context`](crate::Context) that is safe inside cached work.
pub struct Work<'a> {
    pub(super) profile: Profile,
    pub(super) values: &'a BTreeMap<String, String>,
    pub(super) diagnostics: Vec<Diagnostic>,
}

impl Work<'_> {
    /// Which chain is running.
    pub fn profile(&self) -> Profile {
        self.profile
    }

    /// The value given with `--set NAME=VALUE`.
    pub fn value(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str)
    }

    /// Reports something now, and again whenever the cache stands in for this work.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }
}
