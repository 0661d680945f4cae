//! A config that is built in Rust. It becomes the text that `aigrette.toml` would have, so both are read by one routine.

mod run;

pub use run::Run;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};

use serde::Serialize;
use toml::{Table, Value};

use crate::pipeline::{Request, Setup, session, threads};
use crate::{Command, Diagnostic, Profile, Registry, Result, cli};

/// Commands and their options, in order: what `aigrette.toml` says, with no such file. Options and settings have the
/// names that they have there, and a mistake is an error of the run.
///
/// ```no_run
/// use aigrette::{Chain, Profile, on_file};
///
/// fn main() -> std::process::ExitCode {
///     Chain::new(aigrette::builtins())
///         .setting("input", ["index.html", "js/**", "resource/**"])
///         .command("no-drafts", on_file(|file, _| Ok((!file.path().stem().ends_with("draft")).then_some(file))))
///         .step("atlas").option("format", "phaser").option("exclude", ["resource/sky.png"])
///         .step("version").only(Profile::Publish)
///         .main()
/// }
/// ```
#[must_use]
pub struct Chain {
    pub(crate) registry: Registry,
    settings: Table,
    steps: Vec<(Table, Option<Profile>)>,
    pub(crate) values: BTreeMap<String, String>,
    /// The first in building it.
    mistake: Option<Diagnostic>,
}

impl Chain {
    /// One with no steps, which can use the commands and the readers of this registry.
    pub fn new(registry: Registry) -> Self {
        Self { registry, settings: Table::new(), steps: Vec::new(), values: BTreeMap::new(), mistake: None }
    }

    /// Adds the registry's command of this name.
    pub fn step(mut self, name: &str) -> Self {
        self.steps.push((Table::from_iter([("use".to_owned(), name.into())]), None));
        self
    }

    /// Adds a command that needs no options, under a name for its messages. Each run gets a clone of it. It takes the
    /// place of one of that name in the registry, so a later built-in command cannot break this program.
    ///
    /// What the command holds is no part of the cache's keys, unless it puts that there.
    pub fn command(mut self, name: &str, command: impl Command + Clone + 'static) -> Self {
        if self.steps.iter().any(|(table, _)| table["use"].as_str() == Some(name)) {
            let error = Diagnostic::error(format!("two commands are called `{name}`"));
            return self.mistaken(error.help("give each a name of its own, by which the cache tells them apart"));
        }
        let command = Mutex::new(command);
        self.registry.add(name, move |()| Ok(command.lock().unwrap_or_else(PoisonError::into_inner).clone()));
        self.step(name)
    }

    /// Gives the last step an option, which may be `include` or `exclude`.
    pub fn option(mut self, key: &str, value: impl Serialize) -> Self {
        match (self.steps.last_mut(), Value::try_from(value)) {
            (Some((options, _)), Ok(value)) => drop(options.insert(key.to_owned(), value)),
            (None, _) => return self.mistaken(no_step(key)),
            (_, Err(error)) => return self.mistaken(no_value(key, &error)),
        }
        self
    }

    /// Has the last step run in this profile alone. Otherwise it runs in both.
    pub fn only(mut self, profile: Profile) -> Self {
        let Some((_, only)) = self.steps.last_mut() else { return self.mistaken(no_step("only")) };
        *only = Some(profile);
        self
    }

    /// Sets a key of the config that is no command's, such as `input`, `root` or `publish.out`. Each dot leads into a
    /// table, so give one whose keys have dots as a map.
    pub fn setting(mut self, key: &str, value: impl Serialize) -> Self {
        match Value::try_from(value) {
            Ok(value) => set_in(&mut self.settings, key, value),
            Err(error) => return self.mistaken(no_value(key, &error)),
        }
        self
    }

    /// Gives commands a value, as `--set NAME=VALUE` does. That flag overrides it.
    pub fn set(mut self, name: &str, value: &str) -> Self {
        self.values.insert(name.to_owned(), value.to_owned());
        self
    }

    /// Runs the whole `aigrette` command line, `watch` too, with this in the place of `aigrette.toml`.
    pub fn main(&self) -> ExitCode {
        cli::main(Setup { registry: &self.registry, config: Some(&self.config()), values: &self.values })
    }

    /// Runs once on the project in this folder, with its cache, and brings its output up to date. It prints nothing.
    pub fn run(&self, project: impl AsRef<Path>, profile: Profile) -> Run {
        let (config, project) = (self.config(), project.as_ref());
        let setup = Setup { registry: &self.registry, config: Some(&config), values: &self.values };
        threads::with(0, || Run::of(session::run(&Request::new(setup, project, profile), &mut Default::default())))
            .unwrap_or_else(Run::failed)
    }

    pub(crate) fn config(&self) -> Result<String> {
        let mut config = self.settings.clone();
        for profile in [Profile::Build, Profile::Publish] {
            let steps = self.steps.iter().filter(|(_, only)| only.is_none_or(|only| only == profile));
            let tables: Vec<_> = steps.map(|(table, _)| table.clone()).collect();
            set_in(&mut config, &format!("{}.commands", profile.name()), tables.into());
        }
        self.mistake.clone().map_or_else(|| Ok(config.to_string()), Err)
    }

    fn mistaken(self, mistake: Diagnostic) -> Self {
        Self { mistake: self.mistake.or(Some(mistake)), ..self }
    }
}

/// A section that is no table is left for the reader of the config to refuse.
fn set_in(table: &mut Table, key: &str, value: Value) {
    let Some((section, key)) = key.split_once('.') else { return drop(table.insert(key.to_owned(), value)) };
    if let Value::Table(section) = table.entry(section).or_insert_with(|| Table::new().into()) {
        set_in(section, key, value);
    }
}

fn no_step(key: &str) -> Diagnostic {
    Diagnostic::error(format!("`{key}` comes before any step")).help("call `step` or `command` first, or use `setting`")
}

fn no_value(key: &str, error: &toml::ser::Error) -> Diagnostic {
    Diagnostic::error(format!("`{key}`: {error}")).help("give text, a number, a boolean, a list or a table")
}
