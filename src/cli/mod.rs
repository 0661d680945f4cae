//! The command line. Nothing outside this module prints or chooses an exit status.

mod args;
mod init;
mod pack;
mod print;

use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;

use self::args::{Action, Arguments, ProjectArguments};
use crate::pipeline::project::{self, Outcome, Request};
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
    let mut diagnostics = Vec::new();
    // JSON may nest 512 deep, and is read recursively.
    let threads = rayon::ThreadPoolBuilder::new().num_threads(common.jobs.map_or(0, usize::from)).stack_size(8 << 20);
    let outcome = match threads.build() {
        Ok(pool) => pool.install(|| act(&action, common.strict, registry, &mut diagnostics)),
        Err(error) => {
            diagnostics.push(Diagnostic::error(format!("cannot start threads: {error}")).help("lower `--jobs`"));
            Outcome::Failed
        }
    };
    print::report(&action, &common, &outcome, &diagnostics, start.elapsed());
    ExitCode::from(match outcome {
        Outcome::Done { .. } => 0,
        Outcome::Failed => 1,
        Outcome::Refused => 2,
    })
}

fn act(action: &Action, strict: bool, registry: &Registry, diagnostics: &mut Vec<Diagnostic>) -> Outcome {
    let mut chain = |profile, arguments: &ProjectArguments| {
        let request = Request {
            project: &arguments.project,
            profile,
            out: arguments.out.as_deref(),
            values: arguments.values.iter().cloned().collect(),
            cache: !arguments.no_cache,
            strict,
        };
        project::run(&request, registry, diagnostics)
    };
    match action {
        Action::Build(arguments) => chain(Profile::Build, arguments),
        Action::Publish(arguments) => chain(Profile::Publish, arguments),
        Action::Pack(arguments) => pack::run(arguments, strict, diagnostics),
        Action::Init { dir } => init::run(dir, strict, diagnostics),
    }
}
