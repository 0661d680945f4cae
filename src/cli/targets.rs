//! Runs the chosen targets one after the other. Each has its own messages and its own line of JSON, and one that fails does not
//! stop the others.

use std::ops::ControlFlow::{self, Break, Continue};
use std::process::ExitCode;
use std::time::Instant;

use super::args::{Action, RunArguments};
use super::invocation::Invocation;
use super::summary;
use crate::pipeline::session::Handover;
use crate::pipeline::{Outcome, Report, Request, interrupt};
use crate::{Diagnostic, Profile, Result};

/// The names of the targets that the flags choose. It is empty for a run with no target.
pub fn chosen(arguments: &RunArguments, request: &Request) -> Result<Vec<String>, Vec<Diagnostic>> {
    let mut names = arguments.targets.clone();
    if names.len() < 2 && !arguments.all_targets {
        return Ok(names);
    }
    let known = request.targets()?;
    let error = match names.iter().find(|name| !known.contains(name)) {
        _ if known.is_empty() => Diagnostic::error("the config has no targets").help("add one, such as `[targets.fr]`"),
        Some(name) => Diagnostic::unknown("target", name, known.iter().map(String::as_str)),
        None if request.out.is_some() => Diagnostic::error("several targets cannot share one `--out`")
            .help("give each target an `out` in the config"),
        None => {
            names = known.into_iter().filter(|name| arguments.all_targets || names.contains(name)).collect();
            return Ok(names);
        }
    };
    Err(vec![error])
}

impl Invocation<'_> {
    /// `run` also gets whether there are several targets.
    pub fn for_targets(
        &self,
        action: &Action,
        arguments: &RunArguments,
        profile: Profile,
        run: impl Fn(Request, bool, &mut Handover) -> Report,
    ) -> ControlFlow<Result<ExitCode>, Report> {
        let request = Request { may_skip: true, ..self.request(&arguments.project, profile) };
        let mut handover = Handover::default();
        let targets = match chosen(arguments, &request) {
            Ok(targets) if targets.is_empty() => return Continue(run(request, false, &mut handover)),
            Ok(targets) => targets,
            Err(errors) => return Continue(Report::new(Outcome::Refused, errors)),
        };
        let (mut worst, mut start) = (0, self.start);
        for target in targets.iter().take_while(|_| !interrupt::is_requested()) {
            let request = Request { target: Some(target), ..request.clone() };
            let report = run(request, arguments.all_targets || targets.len() > 1, &mut handover);
            let report = Report { target: Some(target.clone()), ..report };
            worst = worst.max(summary::conclude(action, self.common, report, None, start.elapsed()));
            start = Instant::now();
        }
        Break(Ok(if interrupt::is_requested() { interrupt::STATUS } else { worst }.into()))
    }
}
