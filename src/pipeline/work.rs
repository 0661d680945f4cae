//! What cached work can see and do: only what is in its key, and only what a hit can repeat.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::sync::{Mutex, PoisonError};

use super::Profile;
use crate::File;
use crate::pipeline::progress::Tally;
use crate::{Diagnostic, ProjectPath};

/// The part of a [`Context`](crate::Context) that is safe inside cached work.
pub struct Work<'a> {
    pub(super) profile: Profile,
    pub(super) values: &'a BTreeMap<String, String>,
    pub(super) tally: &'a Tally,
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) is_reusable: bool,
    /// The names of the `--set` values that the work has asked for.
    pub(super) values_read: Mutex<BTreeSet<String>>,
    /// What the work is, and the origins of the files that it is made from.
    pub(super) task: Option<(String, Vec<ProjectPath>)>,
}

impl Work<'_> {
    /// Which chain is running.
    pub fn profile(&self) -> Profile {
        self.profile
    }

    /// The value given with `--set NAME=VALUE`. The result then depends on that value, and on no other.
    pub fn value(&self, name: &str) -> Option<&str> {
        self.values_read.lock().unwrap_or_else(PoisonError::into_inner).insert(name.to_owned());
        self.values.get(name).map(String::as_str)
    }

    /// Names the work and the files that it is made from, for progress, for a panic, and so that `--verbose` can say
    /// why it was redone: "redid page 1 of `ui`: resource/ui/ok.png changed".
    pub fn describe<'f>(&mut self, task: impl Display, files: impl IntoIterator<Item = &'f File>) {
        self.describe_origins(task, files.into_iter().map(File::origin));
    }

    pub(super) fn describe_origins<'f>(
        &mut self,
        task: impl Display,
        origins: impl IntoIterator<Item = &'f ProjectPath>,
    ) {
        let (task, _) = self.task.insert((task.to_string(), origins.into_iter().cloned().collect()));
        self.tally.begin(task);
    }

    /// Whether the user has pressed Ctrl-C. Long work should then stop. Its result is not stored.
    pub fn is_interrupted(&self) -> bool {
        crate::pipeline::interrupt::is_requested()
    }

    /// Keeps the result out of the cache. Call it when the work may have read something that its key does not hold.
    pub fn forbid_reuse(&mut self) {
        self.is_reusable = false;
    }

    /// Reports something now, and again whenever the cache stands in for this work.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }
}
