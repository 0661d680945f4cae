//! The commands and readers that a config can use.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::config::options::{self, OptionError};
use super::config::type_schema;
use super::panics::{self, Caught};
use super::transform::Each;
use super::{Command, Transform};
use crate::formats::atlas::{AtlasFormat, AtlasFormats};
use crate::refs::Reader;
use crate::{Diagnostic, Result};

type Factory = Box<dyn Fn(toml::Table, &Registry) -> Result<Box<dyn Command>, OptionError> + Send + Sync>;

/// Makes commands by name, from their options. [`builtins`](crate::builtins) gives one with ours in it.
///
/// ```
/// # use aigrette::{Chain, on_finish, testing::Test};
/// #[derive(serde::Deserialize)]
/// struct Options {
///     text: String,
/// }
///
/// let mut registry = aigrette::builtins();
/// registry.add("motd", |Options { text }| Ok(on_finish(move |cx| cx.create_file("motd.txt", text.as_str()))));
///
/// let run = Test::new(Chain::new(registry).step("motd").option("txet", "Hello")).run();
/// assert_eq!(run.problems(), ["unknown key `txet`"]);
/// assert_eq!(run.diagnostics()[0].remedy(), Some("did you mean `text`?"));
/// ```
#[derive(Default)]
pub struct Registry {
    factories: BTreeMap<String, Factory>,
    /// The commands whose code is that of this crate, and so the same in any program.
    pub(super) built_in: BTreeSet<String>,
    pub(super) schemas: BTreeMap<String, fn() -> serde_json::Value>,
    pub(crate) readers: Vec<Arc<dyn Reader>>,
    atlas_formats: AtlasFormats,
    has_own_formats: bool,
    /// The options whose placeholders a command fills in itself, by the command's name.
    own_placeholders: BTreeMap<String, &'static [&'static str]>,
    /// The name and the version of the program, if it is not Aigrette itself.
    /// The extensions of the working files that each command takes out of the chain.
    working_files: BTreeMap<String, &'static [&'static str]>,
    pub(crate) program: Option<(&'static str, &'static str)>,
}

impl Registry {
    /// Makes `use = "name"` run this command, instead of any that had the name.
    ///
    /// The options are the other keys of the config's table, but for `include` and `exclude`. An unknown key
    /// is an error that suggests the nearest. For a command that has no options, take `()`.
    pub fn add<O: DeserializeOwned, C: Command + 'static>(
        &mut self,
        name: &str,
        make: impl Fn(O) -> Result<C> + Send + Sync + 'static,
    ) -> &mut Self {
        self.add_with(name, move |options, _| make(options))
    }

    /// Like [`add`](Self::add), for a command whose options name other things in the registry.
    #[doc(hidden)]
    pub fn add_with<O: DeserializeOwned, C: Command + 'static>(
        &mut self,
        name: &str,
        make: impl Fn(O, &Self) -> Result<C> + Send + Sync + 'static,
    ) -> &mut Self {
        let factory = move |table, registry: &Self| {
            let made = panics::catch(|| {
                options::read(table).map_or_else(|fault| Ok(Err(fault)), |read| make(read, registry).map(Ok))
            });
            Ok(Box::new(made.map_err(|error| OptionError { key: None, error })??) as Box<dyn Command>)
        };
        self.factories.insert(name.to_owned(), Box::new(factory));
        self.built_in.remove(name);
        self.schemas.remove(name);
        self.own_placeholders.remove(name);
        self.working_files.remove(name);
        self
    }

    /// Like [`add`](Self::add), for a command that maps one file to one file.
    pub fn add_transform<O: DeserializeOwned, T: Transform + 'static>(
        &mut self,
        name: &str,
        make: impl Fn(O) -> Result<T> + Send + Sync + 'static,
    ) -> &mut Self {
        self.add(name, move |options| make(options).map(Each))
    }

    /// Has `aigrette schema` describe the command of this name by `O`, the type of its options. The comments on that type
    /// and on its fields are the descriptions. Call it after adding the command.
    pub fn describe<O: JsonSchema>(&mut self, name: &str) -> &mut Self {
        self.schemas.insert(name.to_owned(), type_schema::of::<O>);
        self
    }

    /// Adds a file format to the reference graph. It is asked before those that were there.
    pub fn add_reader(&mut self, reader: impl Reader + 'static) -> &mut Self {
        self.readers.push(Arc::new(Caught(reader)));
        self
    }

    /// Makes `format = "name"` write this format, in `atlas` and in `pack`.
    pub fn add_atlas_format(&mut self, name: &str, format: impl AtlasFormat + 'static) -> &mut Self {
        self.atlas_formats.add(name, format);
        self.has_own_formats = true;
        self
    }

    #[doc(hidden)]
    pub fn atlas_formats(&self) -> &AtlasFormats {
        &self.atlas_formats
    }

    /// Sets what `--version` prints: `registry.set_program(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"))`.
    pub fn set_program(&mut self, name: &'static str, version: &'static str) -> &mut Self {
        self.program = Some((name, version));
        self
    }

    /// The names of the commands, in alphabetical order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.factories.keys().map(String::as_str)
    }

    /// Says that a command fills in the placeholders of these options itself, for example to escape the values.
    #[doc(hidden)]
    pub fn leave_placeholders(&mut self, name: &str, options: &'static [&'static str]) -> &mut Self {
        self.own_placeholders.insert(name.to_owned(), options);
        self
    }

    /// Lets the working files with these extensions into a chain in which this command selects them, although `input` does
    /// not name them. The command must remove them.
    #[doc(hidden)]
    pub fn take_working_files(&mut self, name: &str, extensions: &'static [&'static str]) -> &mut Self {
        self.working_files.insert(name.to_owned(), extensions);
        self
    }

    pub(super) fn working_files_of(&self, name: &str) -> &[&str] {
        self.working_files.get(name).copied().unwrap_or_default()
    }

    pub(super) fn fills_itself(&self, name: &str, option: &str) -> bool {
        self.own_placeholders.get(name).is_some_and(|options| options.contains(&option))
    }

    /// Says that the commands so far are built in.
    pub(crate) fn built_in(self) -> Self {
        Self { built_in: self.factories.keys().cloned().collect(), ..self }
    }

    /// Whether the program has added commands or readers.
    pub(super) fn has_own_code(&self) -> bool {
        self.factories.len() > self.built_in.len() || !self.readers.is_empty() || self.has_own_formats
    }

    pub(super) fn make(&self, name: &str, table: toml::Table) -> Result<Box<dyn Command>, OptionError> {
        let unknown = || Diagnostic::unknown("command", name, self.names());
        self.factories.get(name).ok_or_else(|| OptionError { key: Some("use".to_owned()), error: unknown() })?(
            table, self,
        )
    }
}
