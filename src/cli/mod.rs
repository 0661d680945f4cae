//! The command line. Nothing outside this module prints or chooses an exit status.

mod annotations;
mod args;
mod describe;
mod init;
mod invocation;
mod pack;
mod plugin;
mod print;
mod progress;
mod publish;
mod summary;
mod sweep;
mod targets;
mod unpack;
mod verify;
mod watch;

use std::ops::ControlFlow::{self, Break, Continue};
use std::process::ExitCode;
use std::time::Instant;

use clap::FromArgMatches;

use self::args::{Action, Arguments, PublishArguments};
use self::invocation::Invocation;
use crate::pipeline::{Outcome, Report, Request, Setup, clean, interrupt, panics, session, threads};
use crate::texture::Capacity;
use crate::{Profile, Registry, Result};

/// Runs the `aigrette` command line, on this process's arguments, with the commands of this registry.
///
/// The status is 0 on success, 1 when the build failed, 2 for wrong usage or a wrong config, and 130 after Ctrl-C.
pub fn run(registry: &Registry) -> ExitCode {
    main(Setup { registry, config: None, values: &Default::default() })
}

pub(crate) fn main(setup: Setup) -> ExitCode {
    let start = Instant::now();
    let Arguments { action, common } =
        match Arguments::of(setup.registry).try_get_matches().and_then(|found| Arguments::from_arg_matches(&found)) {
            Ok(arguments) => arguments,
            Err(error) => {
                let is_printed = error.print().is_ok();
                return ExitCode::from(if error.use_stderr() { 2 } else { u8::from(!is_printed) });
            }
        };
    panics::take_over();
    if !matches!(action, Action::Watch(_)) {
        // It fails if a signal is ignored, as under `nohup`, or if the program has a handler of its own.
        let _ = ctrlc::try_set_handler(interrupt::request);
    }
    let (jobs, mut rows) = (common.jobs.map_or(0, usize::from), None);
    let acted = progress::showing(|progress| {
        let invocation = Invocation { setup, common: &common, progress, start };
        threads::with(jobs, || invocation.act(&action, &mut rows))
    });
    let report = match acted {
        Ok(Continue(report)) => report,
        Ok(Break(Ok(status))) => return status,
        Ok(Break(Err(error))) | Err(error) => Report::new(Outcome::Failed, vec![error]),
    };
    summary::conclude(&action, &common, report, rows.as_deref(), start.elapsed()).into()
}

impl Invocation<'_> {
    /// It breaks with a status when the action has said all. `rows` gets those of `pack --sweep`.
    fn act(&self, action: &Action, rows: &mut Option<Vec<Capacity>>) -> ControlFlow<Result<ExitCode>, Report> {
        let (&Self { setup, common, .. }, mut diagnostics) = (self, Vec::new());
        Continue(match action {
            Action::Build(arguments) => {
                return self
                    .for_targets(action, arguments, Profile::Build, |request, _, next| session::run(&request, next));
            }
            Action::Publish(PublishArguments { run, report }) => {
                return self.for_targets(action, run, Profile::Publish, |request, is_one_of_several, next| {
                    let file = report
                        .as_deref()
                        .map(|file| publish::report_file(file, request.target.filter(|_| is_one_of_several)));
                    publish::run(request, file.as_deref(), next)
                });
            }
            Action::Check(arguments) => {
                return self.for_targets(action, arguments, Profile::Publish, |request, _, next| {
                    session::check(&request, next)
                });
            }
            Action::Watch(arguments) => {
                // A target is the release chain with changes.
                let profile = arguments.profile.or(arguments.target.as_ref().map(|_| Profile::Publish));
                let request = self.request(&arguments.run, profile.unwrap_or(Profile::Build));
                match watch::run(Request { target: arguments.target.as_deref(), ..request }, arguments, common) {
                    Ok(()) => return Break(Ok(ExitCode::SUCCESS)),
                    Err(report) => *report,
                }
            }
            Action::Verify(arguments) => return verify::run(arguments, self),
            Action::Clean(arguments) => {
                let request = self.request(&arguments.project, Profile::Publish);
                match targets::chosen(arguments, &request) {
                    Ok(targets) => clean::run(&request, &targets),
                    Err(errors) => Report::new(Outcome::Refused, errors),
                }
            }
            Action::Pack(arguments) => pack::run(arguments, self, rows),
            Action::Unpack(arguments) => return Break(unpack::run(arguments, self)),
            Action::Init(arguments) => Report::new(init::run(arguments, common.strict, &mut diagnostics), diagnostics),
            Action::Schema { markdown } => {
                return Break(describe::schema(setup.registry, *markdown).map(|()| ExitCode::SUCCESS));
            }
            Action::Completions { shell } => {
                return Break(describe::completions(*shell, setup.registry).map(|()| ExitCode::SUCCESS));
            }
        })
    }
}
