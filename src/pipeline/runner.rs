//! The runner. It stops after the first stage that has an error, having let that stage report all it can.
//! Under `check` it goes on to the end.

use super::config::Step;
use super::derived::Derived;
use super::environment::Environment;
use super::files::{Files, Passing};
use super::guard::Guard;
use super::{
    Command, Context, Registry, Release, Trace, admission, inspection, normalize, panics, public_sources, unknown_keys,
};
use crate::diagnostic::fails;
use crate::pipeline::interrupt;
use crate::pipeline::progress::Timing;
use crate::store::index::Scope;
use crate::store::selection::Selection;
use crate::store::source::Listing;
use crate::{Contents, Diagnostic, File, ProjectPath, Result, Severity};

pub(crate) struct Runner {
    cx: Context,
    diagnostics: Vec<Diagnostic>,
    scopes: Vec<Scope>,
    pub timings: Vec<Timing>,
    /// That of a game, if the environment asks for one.
    pub trace: Option<Trace>,
}

impl Runner {
    pub fn new(mut sources: Vec<(ProjectPath, Contents)>, environment: Environment) -> Self {
        let (mut cx, mut files) = (Context::new(environment), Files::with_capacity(sources.len()));
        sources.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        cx.record(sources.into_iter().filter_map(|(path, contents)| files.insert(File::new(path, contents)).err()));
        cx.adopt(files);
        cx.audit();
        Self { diagnostics: cx.drain(), scopes: Vec::from_iter(cx.own_scope()), cx, timings: Vec::new(), trace: None }
    }

    /// Takes out the private files that the game does not refer to, and that none of the steps takes.
    pub fn admit(&mut self, selection: &Selection, listing: &Listing, steps: &[Step], registry: &Registry) {
        let is_taken = |file: &File| {
            let takes = |step: &Step| file.path().has_extension(registry.working_files_of(&step.name));
            steps.iter().any(|step| takes(step) && step.settings.selects(file))
        };
        if !listing.left_out.is_empty() || listing.files.iter().any(|file| file.private.is_some()) {
            self.timed("input", |runner| {
                runner.stage(Some("input"), |cx| admission::run(selection, listing, is_taken, cx))
            });
        }
    }

    /// The files of the chain as they are now.
    pub fn files(&self) -> Vec<File> {
        self.cx.files().cloned().collect()
    }

    /// Runs the steps over a game, and verifies its references at the end.
    pub fn run_game(&mut self, steps: Vec<Step>) {
        let sources = self.cx.is_traced().then(|| self.files());
        let prepare = |cx: &mut Context| {
            let (mut derived, dangling) = (Derived::find(cx)?, normalize::prepare(cx)?);
            derived.update(cx).map(|()| (derived, dangling))
        };
        let Some((mut derived, dangling)) = self.timed("references", |runner| runner.stage(None, prepare)) else {
            return;
        };
        let is_hopeless = !self.cx.is_check() && dangling.iter().any(|(_, fault)| fault.severity() == Severity::Error);
        let mut guard = Guard::new(&self.cx);
        self.trace = sources.map(|sources| Trace { sources, start: self.cx.snapshot(), steps: Vec::new() });
        self.cx.later = steps.iter().rev().map(|step| step.name.clone()).collect();
        for step in steps {
            self.cx.later.pop();
            if is_hopeless || self.has_stopped() {
                break;
            }
            let name = step.name.clone();
            self.timed(&name, |runner| {
                runner.drive(step);
                runner.stage(Some(&name), |cx| {
                    derived.update(cx)?;
                    cx.record(guard.after(&name, cx));
                    Ok(())
                });
            });
            if let Some(trace) = &mut self.trace {
                trace.steps.push((name, self.cx.snapshot()));
            }
        }
        match self.has_stopped() {
            true => {
                // A command that did not get to run may well have made what a warning misses.
                let faults = guard.unfixed(dangling).into_iter();
                self.cx.record(faults.filter(|fault| is_hopeless || fault.severity() == Severity::Error));
            }
            false => {
                self.cx.record(guard.finish(dangling));
                let exists = |path: &str| self.cx.is_on_disk(path);
                self.cx.record(self.cx.graph().left_behind(exists));
                self.cx.record(self.cx.graph().left_out(exists));
                self.cx.record(self.cx.values().misspelt());
            }
        }
        self.diagnostics.splice(..0, self.cx.drain());
        // A manifest and its translation have the same keys, and only one of them is published.
        let manifests = Vec::from_iter(
            self.cx.stand_ins.iter().filter(|(_, plain)| plain.is_named_as_res_manifest()).map(|(path, _)| path),
        );
        let is_about = |fault: &Diagnostic, path: &str| fault.file_path() == Some(path) || fault.cause().contains(path);
        self.diagnostics.retain(|fault| {
            !fault.cause().contains("is also the name of")
                || !manifests.iter().any(|path| is_about(fault, path.as_str()))
        });
        if let Some(trace) = self.trace.as_ref().filter(|_| self.cx.is_check() && !self.has_stopped()) {
            self.cx.record(inspection::faults(trace, &self.diagnostics, &self.cx.stand_ins));
            if trace.is_complete() {
                self.cx.record(unknown_keys::faults(&trace.start.graph, &self.cx).unwrap_or_else(|error| vec![error]));
            }
            self.diagnostics.extend(self.cx.drain());
        }
    }

    /// See [`public_sources`].
    pub fn replaced_sources(&mut self, listing: &Listing) -> Vec<ProjectPath> {
        self.stage(None, |cx| public_sources::replaced(listing, cx)).unwrap_or_default()
    }

    /// Runs one step over files that are no game.
    pub fn run(&mut self, step: Step) {
        self.timed(&step.name.clone(), |runner| runner.drive(step));
    }

    fn drive(&mut self, Step { name, settings, mut command }: Step) {
        self.scopes.extend(self.cx.enter(&name, settings));
        self.stage(Some(&name), |cx| {
            cx.record(cx.shallow_globs());
            pass_files(command.as_mut(), cx);
            // Dropping it runs its code too, so that happens inside.
            let outcome = panics::catch(|| {
                let mut command = command;
                if cx.failed() { Ok(()) } else { interrupt::check().and_then(|()| command.on_finish(cx)) }
            });
            cx.audit();
            outcome
        });
    }

    fn timed<T>(&mut self, stage: &str, work: impl FnOnce(&mut Self) -> T) -> T {
        let stopwatch = self.cx.begin(stage);
        let result = work(self);
        self.timings.push(stopwatch.stop());
        result
    }

    fn has_stopped(&self) -> bool {
        interrupt::is_requested() || !self.cx.is_check() && fails(&self.diagnostics, false)
    }

    /// Adds what was reported to `diagnostics`, and gives the files unless those fail the run.
    pub fn finish(self, diagnostics: &mut Vec<Diagnostic>, strict: bool) -> Option<Release> {
        diagnostics.extend(self.diagnostics.into_iter().chain(interrupt::check().err()));
        (!fails(diagnostics, strict)).then(|| self.cx.release(self.scopes))
    }

    fn stage<T>(&mut self, command: Option<&str>, work: impl FnOnce(&mut Context) -> Result<T>) -> Option<T> {
        if self.has_stopped() {
            return None;
        }
        let outcome = work(&mut self.cx).map_err(|error| self.cx.report(error.with_severity(Severity::Error)));
        let reported = self.cx.drain().into_iter();
        self.diagnostics.extend(reported.map(|diagnostic| match command {
            Some(name) => diagnostic.command(name),
            None => diagnostic,
        }));
        outcome.ok()
    }
}

fn pass_files(command: &mut dyn Command, cx: &mut Context) {
    cx.passing = Some(Passing::default());
    for file in cx.files().cloned().collect::<Vec<_>>().into_iter().take_while(|_| !interrupt::is_requested()) {
        let outcome = match cx.selects(&file) {
            true => panics::catch(|| command.on_file(file.clone(), cx)),
            false => Ok(Some(file.clone())),
        };
        if let Err(error) = outcome.and_then(|kept| cx.pass(&file, kept)) {
            cx.report(error.with_severity(Severity::Error).file(file.path()));
            // It stays for `check`, unless another file has taken its path.
            let _ = cx.pass(&file, Some(file.clone()));
        }
    }
    if let Some(files) = cx.passing.take().and_then(Passing::finish) {
        cx.adopt(files);
    }
}
