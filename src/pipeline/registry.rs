//! The commands and readers that a config can use.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::options::{self, Fault};
use super::transform::Each;
use super::{Command, Transform};
use crate::Result;
use crate::refs::Reader;

type Factory = Box<dyn Fn(toml::Table) -> Result<Box<dyn Command>, Fault> + Send + Sync>;

/// Makes commands by name, from their options. [`builtins`](crate::builtins) gives one with ours in it.
#[derive(Default)]
pub struct Registry {
    factories: BTreeMap<String, Factory>,
    /// The commands whose code is that of this crate, and so the same in any program.
    pub(super) built_in: BTreeSet<String>,
    pub(super) readers: Vec<Arc<dyn Reader>>,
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
        let factory = move |table| match make(options::read(table)?) {
            Ok(command) => Ok(Box::new(command) as Box<dyn Command>),
            Err(error) => Err(Fault { key: None, error }),
        };
        self.factories.insert(name.to_owned(), Box::new(factory));
        self.built_in.remove(name);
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

    /// Adds a file format to the reference graph. It is asked before those that were there.
    pub fn add_reader(&mut self, reader: impl Reader + 'static) -> &mut Self {
        self.readers.push(Arc::new(reader));
        self
    }

    /// The names of the commands, in alphabetical order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.factories.keys().map(String::as_str)
    }

    /// Says that the commands so far are built in.
    pub(crate) fn built_in(self) -> Self {
        Self { built_in: self.factories.keys().cloned().collect(), ..self }
    }

    /// Whether the program has added commands or readers.
    pub(super) fn has_own_code(&self) -> bool {
        self.factories.len() > self.built_in.len() || !self.readers.is_empty()
    }

    pub(super) fn make(&self, name: &str, table: toml::Table) -> Result<Box<dyn Command>, Fault> {
        let unknown = || options::unknown("command", name, self.names());
        self.factories.get(name).ok_or_else(|| Fault { key: Some("use".to_owned()), error: unknown() })?(table)
    }
}
