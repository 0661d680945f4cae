//! `aigrette verify`: its summary. It plays the output as it is, and publishes first only if there is none.

use std::ops::ControlFlow::{self, Break, Continue};
use std::process::ExitCode;

use super::args::VerifyArguments;
use super::invocation::Invocation;
use super::summary::{failure, json_line, warned};
use super::{annotations, print};
use crate::diagnostic::fails;
use crate::pipeline::{Outcome, Report, Request, session};
use crate::{Profile, Result, Severity, verify};

/// It goes on with a report if there was nothing to compare.
pub(super) fn run(arguments: &VerifyArguments, invocation: &Invocation) -> ControlFlow<Result<ExitCode>, Report> {
    let request =
        Request { target: arguments.target.as_deref(), ..invocation.request(&arguments.run, Profile::Publish) };
    let config = match request.config() {
        Ok(config) => config,
        Err(errors) => return Continue(Report::new(Outcome::Refused, errors)),
    };
    if !request.out(&config).exists() {
        let published = session::run(&request, &mut Default::default());
        if !published.outcome.is_success() {
            return Continue(published);
        }
    }
    let mut report = Report::new(Outcome::Failed, Vec::new());
    let found = match verify::run(&request, &config, &arguments.options, &mut report.diagnostics) {
        Ok(found) => found,
        Err(error) => return Continue(Report::new(Outcome::Refused, vec![error])),
    };
    let is_ok = !fails(&report.diagnostics, request.strict);
    let shown = Vec::from_iter(report.diagnostics.iter().filter(|one| one.severity() > Severity::Note));
    let end = match is_ok {
        true => format!("the release works as the source does{}", warned(&report)),
        false => format!("verify failed with {}", failure(&report)),
    };
    annotations::tell(&shown, request.project);
    print::say(&shown, &end);
    let mut line = json_line("verify", &report, &shown, invocation.start.elapsed());
    (line["ok"], line["verify"]) = (is_ok.into(), found);
    let emitted = if invocation.common.json { print::emit(&line) } else { Ok(()) };
    Break(emitted.map(|()| ExitCode::from(u8::from(!is_ok))))
}
