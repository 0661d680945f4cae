//! What only `check` reports: waste, and faults that take the reading of every file to find.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::Trace;
use crate::File;
use crate::formats::truncation;
use crate::{Diagnostic, ProjectPath, Severity};

/// `known` is what the run has reported. A file that has an error there gets no second.
pub(super) fn faults(
    trace: &Trace,
    known: &[Diagnostic],
    stand_ins: &BTreeMap<ProjectPath, ProjectPath>,
) -> Vec<Diagnostic> {
    let errors = known.iter().filter(|fault| fault.severity() == Severity::Error);
    let failed: BTreeSet<&str> = errors.filter_map(Diagnostic::file_path).collect();
    let sound: Vec<&File> = trace.sources.iter().filter(|file| !failed.contains(file.path().as_str())).collect();

    let mut faults = trace.start.graph.shared_subkeys();
    faults.extend(trace.unused(&sound).into_iter().map(|file| {
        Diagnostic::warning("the file is unused: nothing that the game loads refers to it")
            .file(file.path())
            .help("delete it or list it under `exclude`, unless code finds it in a way that cannot be seen")
    }));
    let used = trace.used();
    faults.par_extend(
        sound.par_iter().filter(|file| used.contains(stand_ins.get(file.path()).unwrap_or(file.path()))).filter_map(
            |file| {
                let fault = truncation::check(file.path(), file.contents()).err()?;
                Some(fault.file(file.path()).with_severity(Severity::Warning))
            },
        ),
    );
    // Two languages may have the same picture.
    let plain = |path: &ProjectPath| stand_ins.get(path).unwrap_or(path).clone();
    faults.extend(trace.copies(&sound).into_iter().filter(|(file, first)| plain(file.path()) != plain(first)).map(
        |(file, first)| {
            let warning = Diagnostic::warning(format!("the file is identical to {first}")).file(file.path());
            warning.help("delete one file, and use the other in both places")
        },
    ));
    if trace.is_complete() {
        faults.extend(trace.end().graph.unknown_sources());
        faults.extend(trace.end().graph.unknown_resources());
    }
    faults
}
