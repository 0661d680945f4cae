//! `aigrette watch`: one short line for each rebuild, and a warning only when it is new.

use std::collections::BTreeSet;
use std::ops::ControlFlow::{Break, Continue};

use serde_json::json;

use super::args::{CommonFlags, WatchArguments};
use super::{print, summary};
use crate::pipeline::{Outcome, Report, Request};
use crate::store::index::{FileChange, FileChanges};
use crate::watch::{self, News, Options, Rebuild};
use crate::{Diagnostic, Result, Severity};

pub fn run(request: Request, arguments: &WatchArguments, common: &CommonFlags) -> Result<(), Box<Report>> {
    let request = Request { is_preview: true, ..request };
    let mut warned = BTreeSet::new();
    let &WatchArguments { poll, serve, end_with_stdin, .. } = arguments;
    let mut failure = None;
    watch::run(&request, &Options { poll, serve, end_with_stdin }, &mut |news| {
        match news {
            News::Warning(warning) => print::say(&[&warning], ""),
            News::Rebuild(rebuild) => failure = tell(&rebuild, request.target, common, &mut warned).err(),
        }
        if failure.is_some() { Break(()) } else { Continue(()) }
    })?;
    failure.map_or(Ok(()), |error| Err(Report::new(Outcome::Failed, vec![error]).into()))
}

fn tell(
    &Rebuild { report, changes, took, url, version }: &Rebuild,
    target: Option<&str>,
    common: &CommonFlags,
    warned: &mut BTreeSet<Diagnostic>,
) -> Result<()> {
    let synced = match &report.outcome {
        Outcome::Done { synced, .. } => Some(synced),
        _ => None,
    };
    let shown = print::shown(report, common.verbose, changes.is_none());
    let is_warning = |diagnostic: &Diagnostic| diagnostic.severity() == Severity::Warning;
    let is_old = |diagnostic: &Diagnostic| warned.contains(diagnostic) && !common.strict;
    let new: Vec<&Diagnostic> = shown.iter().copied().filter(|diagnostic| !is_old(diagnostic)).collect();
    // A run that fails may not get as far as the old ones.
    warned.retain(|_| synced.is_none());
    warned.extend(report.diagnostics.iter().filter(|diagnostic| is_warning(diagnostic)).cloned());

    let result = match (&report.outcome, changes) {
        (Outcome::Checked { .. } | Outcome::Failed | Outcome::Refused, _) => {
            format!("failed with {}; the output stays as it was", summary::failure(report))
        }
        (Outcome::Done { out, synced }, None) => summary::of_chain(out, synced, report, took),
        (Outcome::Done { synced, .. }, Some(_)) => {
            let (written, removed) = (synced.written.len(), synced.removed.len());
            format!("{written} written, {removed} removed in {} ms{}", took.as_millis(), summary::warned(report))
        }
    };
    match changes {
        Some(changes) => print::say(&new, &format!("{}: {result}", cause(changes))),
        None => {
            print::say(&new, &result);
            let serving = url.map_or_else(String::new, |url| format!("serving {url} and "));
            print::say(&[], &format!("{serving}watching for changes; Ctrl-C stops"));
        }
    }
    if common.json {
        let mut line = summary::json_line("watch", report, &shown, took);
        let changes = changes.into_iter().flatten().map(|(path, change)| json!({ "path": path, "change": change }));
        line["target"] = json!(target);
        line["changes"] = changes.collect();
        line["written"] = json!(synced.map_or(&[][..], |synced| &synced.written));
        line["removed"] = json!(synced.map_or(&[][..], |synced| &synced.removed));
        (line["url"], line["version"]) = (json!(url), json!(version));
        print::emit(&line)?;
    }
    Ok(())
}

fn cause(changes: &FileChanges) -> String {
    let altered = || changes.iter().filter(|(_, change)| **change != FileChange::Touched);
    let Some((path, change)) = altered().chain(changes).next() else { return "the input changed".to_owned() };
    match (altered().count().saturating_sub(1), change) {
        (0, FileChange::Added) => format!("{path} added"),
        (0, FileChange::Removed) => format!("{path} removed"),
        (0, FileChange::Touched) => format!("{path} saved"),
        (0, FileChange::Changed) => format!("{path} changed"),
        (others, _) => format!("{path} and {others} more changed"),
    }
}
