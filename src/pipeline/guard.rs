//! Holds every command to one promise: what resolved before it still resolves at the end of the chain.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Context;
use crate::Diagnostic;
use crate::File;
use crate::refs::{BrokenReference, References};

pub(super) struct Guard {
    /// That of the files as the last command left them.
    graph: Arc<References>,
    /// With the command after which each was broken.
    suspects: BTreeMap<BrokenReference, String>,
    /// The files whose digests pages state, as the project has them, until a command changes them.
    frozen: Vec<File>,
}

impl Guard {
    pub fn new(cx: &Context) -> Self {
        let graph = cx.graph();
        let frozen = graph.frozen().filter_map(|path| cx.file(path)).cloned().collect();
        Self { graph, suspects: BTreeMap::new(), frozen }
    }

    /// Notes what the command broke. It gives the faults that are told at once.
    pub fn after(&mut self, command: &str, cx: &Context) -> Vec<Diagnostic> {
        let before = std::mem::replace(&mut self.graph, cx.graph());
        if Arc::ptr_eq(&before, &self.graph) {
            return Vec::new();
        }
        let suspects =
            self.graph.suspects(&before).into_iter().filter(|broken| !self.graph.has_stand_in(broken, &cx.stand_ins));
        self.suspects.extend(suspects.map(|broken| (broken, command.to_owned())));
        let known: Vec<_> = before.errors().map(|error| error.0.cause).collect();
        let mut errors: Vec<_> = self.graph.errors().filter(|error| !known.contains(&error.0.cause)).collect();
        // A game may have a loader of its own for what the command made of them, so these are warnings.
        let spoilt =
            self.graph.broken_atlases().filter(|(name, _)| before.broken_atlases().all(|(old, _)| old != *name));
        errors.extend(spoilt.map(|(_, warning)| warning));
        for now in self.graph.frozen().filter_map(|path| cx.file(path)) {
            let is_changed = |old: &mut File| old.origin() == now.origin() && old.contents().differs(now.contents());
            let page = self.graph.frozen_by(now.path()).map(ToString::to_string).unwrap_or_default();
            errors.extend(self.frozen.extract_if(.., is_changed).map(|old| {
                Diagnostic::error(format!("the command changed this file, so its `integrity` in {page} is wrong"))
                    .file(old.origin())
                    .help("list the file under the command's `exclude`, or remove the attribute")
            }));
        }
        // Freeing a large graph takes a millisecond, for which the next command need not wait.
        rayon::spawn(move || drop(before));
        errors
    }

    /// The faults of the `source` that are still there, for a chain that stopped early.
    pub fn unfixed(self, source: Vec<(BrokenReference, Diagnostic)>) -> Vec<Diagnostic> {
        let remaining: BTreeMap<BrokenReference, Diagnostic> = self.graph.dangling().into_iter().collect();
        source.into_iter().filter(|(broken, _)| remaining.contains_key(broken)).map(|(_, fault)| fault).collect()
    }

    /// What leads nowhere at the end. What did so in the `source` already is told as the source has it.
    pub fn finish(self, source: Vec<(BrokenReference, Diagnostic)>) -> Vec<Diagnostic> {
        let mut faults = self.graph.breaches(&self.suspects);
        let mut remaining: BTreeMap<BrokenReference, Vec<Diagnostic>> = BTreeMap::new();
        for (broken, fault) in
            self.graph.dangling().into_iter().filter(|(broken, _)| !self.suspects.contains_key(broken))
        {
            remaining.entry(broken).or_default().push(fault);
        }
        for (broken, fault) in source {
            faults.extend(remaining.get_mut(&broken).map(Vec::clear).map(|()| fault));
        }
        faults.extend(remaining.into_values().flatten());
        faults
    }
}
