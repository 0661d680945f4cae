//! The runner. It stops after the first stage that has an error, having let that stage report all it can.

use std::collections::HashMap;
use std::sync::Arc;

use super::context::Environment;
use super::files::{Files, Passing};
use super::settings::Settings;
use super::{Command, Context, File};
use crate::formats::{json, text};
use crate::refs::References;
use crate::store::index::Scope;
use crate::{Contents, Diagnostic, ProjectPath, Result, Severity};

/// A command, with what the config says about it.
pub(crate) struct Step {
    pub name: String,
    pub settings: Settings,
    pub command: Box<dyn Command>,
}

pub(crate) struct Chain {
    cx: Context,
    diagnostics: Vec<Diagnostic>,
    scopes: Vec<Scope>,
}

/// What a chain ends with.
pub(crate) struct Release {
    /// In path order.
    pub files: Vec<File>,
    /// The graph of those files, if the chain was a game's.
    pub references: Option<Arc<References>>,
    pub scopes: Vec<Scope>,
}

/// Faults of references, by the origin of the file that has them and their URL.
type Faults = HashMap<(ProjectPath, String), Vec<Diagnostic>>;

impl Chain {
    pub fn new(mut sources: Vec<(ProjectPath, Contents)>, environment: Environment) -> Self {
        let (mut cx, mut files) = (Context::new(environment), Files::default());
        sources.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        cx.record(sources.into_iter().filter_map(|(path, contents)| files.insert(File::new(path, contents)).err()));
        cx.adopt(files);
        Self { diagnostics: cx.drain(), scopes: Vec::from_iter(cx.own_scope()), cx }
    }

    /// Runs the steps over a game, and reports the references that lead nowhere at the end.
    pub fn run_game(&mut self, steps: Vec<Step>) {
        let Some(mut before) = self.stage(None, |cx| {
            make_manifests_strict(cx)?;
            cx.record(cx.references()?.mistakes());
            faults(cx)
        }) else {
            return;
        };
        if before.values().flatten().all(|fault| fault.severity() < Severity::Error) {
            self.run(steps);
        }
        // A command may make a file that was missing. What it did not is reported as the source has it.
        let faults = match self.stage(None, |cx| faults(cx)) {
            Some(after) => after.into_iter().flat_map(|(key, faults)| before.remove(&key).unwrap_or(faults)).collect(),
            None => before.into_values().flatten().collect::<Vec<_>>(),
        };
        self.cx.record(faults);
        self.diagnostics.splice(..0, self.cx.drain());
    }

    pub fn run(&mut self, steps: Vec<Step>) {
        for Step { name, settings, mut command } in steps {
            self.scopes.extend(self.cx.enter(&name, settings));
            self.stage(Some(&name), |cx| {
                cx.record(cx.settings.shallow_globs(cx));
                pass_files(command.as_mut(), cx);
                if cx.failed() { Ok(()) } else { command.on_finish(cx) }
            });
        }
    }

    /// Adds what was reported to `diagnostics`, and gives the files unless those fail the run.
    pub fn finish(self, diagnostics: &mut Vec<Diagnostic>, strict: bool) -> Option<Release> {
        diagnostics.extend(self.diagnostics);
        (!fails(diagnostics, strict)).then(|| Release {
            files: self.cx.files().cloned().collect(),
            references: self.cx.graph.get().cloned(),
            scopes: self.scopes,
        })
    }

    fn stage<T>(&mut self, command: Option<&str>, work: impl FnOnce(&mut Context) -> Result<T>) -> Option<T> {
        if fails(&self.diagnostics, false) {
            return None;
        }
        let outcome = work(&mut self.cx).map_err(|error| self.cx.report(error.with_severity(Severity::Error)));
        self.cx.audit();
        let reported = self.cx.drain().into_iter();
        self.diagnostics.extend(reported.map(|diagnostic| match command {
            Some(name) => diagnostic.command(name),
            None => diagnostic,
        }));
        outcome.ok()
    }
}

/// Whether there is an error, or under `strict` a warning.
pub(crate) fn fails(diagnostics: &[Diagnostic], strict: bool) -> bool {
    let least = if strict { Severity::Warning } else { Severity::Error };
    diagnostics.iter().any(|diagnostic| diagnostic.severity() >= least)
}

fn pass_files(command: &mut dyn Command, cx: &mut Context) {
    cx.passing = Some(Passing::default());
    for file in cx.files().cloned().collect::<Vec<_>>() {
        let outcome = if cx.selects(&file) { command.on_file(file.clone(), cx) } else { Ok(Some(file.clone())) };
        if let Err(error) = outcome.and_then(|kept| cx.pass(&file, kept)) {
            cx.report(error.with_severity(Severity::Error).file(file.path()));
            // It cannot fail to leave.
            let _ = cx.pass(&file, None);
        }
    }
    if let Some(files) = cx.passing.take().and_then(Passing::finish) {
        cx.adopt(files);
    }
}

/// Turns each manifest into UTF-8 JSON with no byte order mark, comment or trailing comma.
fn make_manifests_strict(cx: &mut Context) -> Result<()> {
    let references = cx.references()?;
    let manifests: Vec<File> = cx.files().filter(|file| references.is_manifest(file.path())).cloned().collect();
    for file in manifests {
        let bytes = file.contents().bytes()?;
        let mut strict = text::decode(&bytes)?;
        if !json::is_strict(&strict) {
            strict = json::make_strict(&strict).map_err(|error| error.file(file.path()))?.into();
            let warning = Diagnostic::warning("the manifest has comments or trailing commas, which browsers reject");
            cx.report(warning.file(file.path()).help("remove them; the output has none"));
        }
        if strict.as_bytes() != &*bytes {
            cx.replace(file.path(), strict.into_owned())?;
        }
    }
    Ok(())
}

fn faults(cx: &Context) -> Result<Faults> {
    let mut faults = Faults::new();
    for (path, url, fault) in cx.references()?.dangling() {
        let origin = cx.file(path).map_or(path, File::origin);
        faults.entry((origin.clone(), url.to_owned())).or_default().push(fault.file(origin));
    }
    Ok(faults)
}
