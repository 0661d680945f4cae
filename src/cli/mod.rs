//! The command line. Nothing outside this module prints or chooses an exit status.

mod args;
mod init;
mod pack;
mod print;
mod sweep;
mod templates;
mod unpack;
mod watch;

use std::ops::ControlFlow::{self, Break, Continue};
use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;

use self::args::{Action, Arguments, Common, ProjectArguments};
use crate::pipeline::clean;
use crate::pipeline::project::{self, Outcome, Report, Request};
use crate::texture::Capacity;
use crate::{Diagnostic, Profile, Registry};

/// Runs the `aigrette` command line, on this process's arguments, with the commands of this registry.
///
/// The status is 0 on success, 1 when the build failed, and 2 for wrong usage or a wrong config.
pub fn run(registry: &Registry) -> ExitCode {
    let start = Instant::now();
    let Arguments { action, common } = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) => {
            // There is nowhere left to report a closed terminal.
            let _ = error.print();
            return ExitCode::from(if error.use_stderr() { 2 } else { 0 });
        }
    };
    // JSON may nest 512 deep, and is read recursively.
    let threads = rayon::ThreadPoolBuilder::new().num_threads(common.jobs.map_or(0, usize::from)).stack_size(8 << 20);
    let mut rows = None;
    let report = match threads.build() {
        Ok(pool) => pool.install(|| act(&action, &common, registry, start, &mut rows)),
        Err(error) => {
            let error = Diagnostic::error(format!("cannot start threads: {error}")).help("lower `--jobs`");
            Continue(Report::new(Outcome::Failed, vec![error]))
        }
    };
    let report = match report {
        Continue(report) => report,
        Break(status) => return status,
    };
    print::report(&action, &common, &report, rows.as_deref(), start.elapsed());
    ExitCode::from(match report.outcome {
        Outcome::Done { .. } | Outcome::Checked { .. } => 0,
        Outcome::Failed => 1,
        Outcome::Refused => 2,
    })
}

/// It breaks with a status when the action has said all. `rows` gets those of `pack --sweep`.
fn act(
    action: &Action,
    common: &Common,
    registry: &Registry,
    start: Instant,
    rows: &mut Option<Vec<Capacity>>,
) -> ControlFlow<ExitCode, Report> {
    let mut diagnostics = Vec::new();
    Continue(match action {
        Action::Build(arguments) => project::run(&request(arguments, Profile::Build, common), registry),
        Action::Publish(arguments) => project::run(&request(arguments, Profile::Publish, common), registry),
        Action::Check(arguments) => project::check(&request(arguments, Profile::Publish, common), registry),
        Action::Watch(arguments) => match watch::run(arguments, common, registry) {
            Ok(()) => return Break(ExitCode::SUCCESS),
            Err(report) => *report,
        },
        Action::Unpack(arguments) => return Break(unpack::run(arguments, common, start)),
        Action::Clean(places) => {
            clean::run(&places.project, places.out.as_deref(), places.cache(), registry, print::waiting)
        }
        Action::Pack(arguments) => pack::run(arguments, common.strict, rows),
        Action::Init(arguments) => Report::new(init::run(arguments, common.strict, &mut diagnostics), diagnostics),
    })
}

fn request<'a>(
    ProjectArguments { places, values, root_url }: &'a ProjectArguments,
    profile: Profile,
    common: &Common,
) -> Request<'a> {
    Request {
        project: &places.project,
        profile,
        out: places.out.as_deref(),
        root_url: root_url.as_deref(),
        values: values.iter().cloned().collect(),
        cache: places.cache(),
        strict: common.strict,
        explain: common.verbose,
        is_preview: false,
        on_wait: print::waiting,
    }
}
