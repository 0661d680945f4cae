//! `exec`: runs a program with no shell. A result is reused only if its key covers all that the program could read.

mod environment;
mod job;
mod options;
mod paths;
mod process;
mod program;
mod results;
mod toolchain;
mod workplace;

use std::sync::OnceLock;

use aigrette::{Batch, Command, Context, Diagnostic, File, ProjectPath, Result, count};
use rayon::prelude::*;

use self::job::Job;
use self::options::Delivery;
pub use self::options::Exec;
use self::paths::is_folder;
use self::program::Program;

impl Command for Exec {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let is_given = |file: &&File| cx.selects(file) && (!self.once || self.is_given_files());
        let files: Vec<File> = cx.files().filter(is_given).cloned().collect();
        if files.is_empty() && (!self.once || self.is_given_files()) {
            cx.report(Diagnostic::info("no file to run it on"));
            return Ok(());
        }
        let program = Program::find(self, cx)?;
        if self.once {
            let job = Job { options: self, program: &program, files: &files, snapshot: &OnceLock::new() };
            job.prepare(cx);
            let Batch(results) = job.results(cx)?;
            cx.report(Diagnostic::info(format!("`{}` made {}", program.name, count(results.len(), "file"))));
            files.iter().filter(|_| !self.keep() && self.delivery() != Delivery::None).try_for_each(|file| {
                let is_renewed = results.iter().any(|(path, _)| path == file.path());
                if is_renewed { Ok(()) } else { cx.remove(file.path()).map(drop) }
            })?;
            return results.into_iter().try_for_each(|(path, contents)| match cx.file(&path) {
                Some(_) => cx.replace(&path, contents),
                None => cx.create_file(path, contents),
            });
        }
        cx.report(Diagnostic::info(format!("`{}` on {}", program.name, count(files.len(), "file"))));
        self.run_on_each(&program, &files, cx)
    }
}

impl Exec {
    fn run_on_each(&self, program: &Program, files: &[File], cx: &mut Context) -> Result<()> {
        cx.expect_work(files.len());
        let snapshot = &OnceLock::new();
        let jobs: Vec<Job> = files.chunks(1).map(|files| Job { options: self, program, files, snapshot }).collect();
        jobs.iter().for_each(|job| job.prepare(cx));
        let outcomes = jobs.par_iter().with_max_len(1).map(|job| {
            job.target(cx).and_then(|target| Ok((target, job.results(cx)?))).map_err(|error| job.about(error))
        });
        let (mut moves, mut others) = (Vec::new(), Vec::new());
        for (file, outcome) in files.iter().zip(outcomes.collect::<Vec<_>>()) {
            let Ok((target, Batch(results))) = outcome.map_err(|error| cx.report(error)) else { continue };
            let is_replaced = !self.keep() && self.delivery() != Delivery::None;
            if is_replaced && is_folder(&target) {
                cx.remove(file.path())?;
            }
            for (path, contents) in results {
                if is_replaced && path.as_str() == target {
                    cx.replace(file.path(), contents)?;
                    moves.push((file.path().clone(), ProjectPath::new(&target)?));
                } else {
                    others.push((path, contents));
                }
            }
        }
        cx.rename(moves)?;
        others.into_iter().try_for_each(|(path, contents)| cx.create_file(path, contents))
    }
}
