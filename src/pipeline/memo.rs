//! Makes the keys of cached work, counts the work, and explains a miss by the same parts that make its key.

use std::any::{Any, type_name};
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use serde::Serialize;

use super::{Work, panics};
use crate::pipeline::interrupt;
use crate::pipeline::progress::Tally;
use crate::store::cache::sealed::Entry;
use crate::store::cache::{self, Cache, Cacheable, Miss, Table};
use crate::store::index::{FileChange, FileChanges, Scope};
use crate::store::memory::Memory;
use crate::{Contents, Diagnostic, Digest, Result};

/// What one run can reuse.
#[derive(Default)]
pub(crate) struct Memo {
    /// `None` under `--no-cache`.
    pub cache: Option<Arc<Cache>>,
    pub memory: Arc<Memory>,
    /// The digest of the running program, which stands for the code of commands that are not built in.
    pub program: Option<Digest>,
    /// There when misses are to be explained.
    pub history: Option<History>,
    /// That of the present stage.
    pub tally: Arc<Tally>,
}

/// How this run differs from the last.
#[derive(Default)]
pub(crate) struct History {
    pub scopes: Vec<Scope>,
    pub changes: FileChanges,
}

/// The part of the memo that belongs to one command with one set of options.
#[derive(Default)]
pub(super) struct CommandCache {
    /// `None` when the command's code cannot be identified, so that nothing may be stored for it.
    pub scope: Option<(Scope, Digest)>,
    table: Option<Arc<Table>>,
    /// The names of the `--set` values that the command has asked for outside its cached work.
    values_read: Mutex<BTreeSet<String>>,
}

/// What a result depends on, besides the code and its key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum KeyScope {
    /// The profile, the command's options, and the `--set` values that the command or the work reads.
    WithOptions,
    /// Only the `--set` values that the work itself reads.
    Complete,
}

impl CommandCache {
    pub fn note_value(&self, name: &str) {
        self.values_read.lock().unwrap_or_else(PoisonError::into_inner).insert(name.to_owned());
    }

    pub fn hint<T: Cacheable>(&self, name: &impl Serialize) -> Option<T> {
        T::load(self.table.as_ref()?.get(hint_key::<T>(name).ok()?).ok()?.0)
    }

    pub fn leave_hint<T: Cacheable>(&self, name: &impl Serialize, value: impl FnOnce() -> Result<T>) -> Result<()> {
        let Some(table) = &self.table else { return Ok(()) };
        table.put(hint_key::<T>(name)?, value()?.store()?, Vec::new());
        Ok(())
    }

    /// Has another thread read the table while the command gets ready.
    pub fn prefetch(&self) {
        if let Some(table) = self.table.clone().filter(|_| rayon::current_num_threads() > 1) {
            rayon::spawn(move || table.load());
        }
    }
}

fn hint_key<T>(name: &impl Serialize) -> Result<Digest> {
    cache::key(&("hint", type_name::<T>(), name))
}

impl Memo {
    /// `options` is the digest of the profile and the command's options. All sets of options share one table.
    pub(super) fn shelf(&self, command: &str, built_in: bool, options: Digest) -> CommandCache {
        let code = if built_in { Some(Digest::of(env!("AIGRETTE_SOURCE").as_bytes())) } else { self.program };
        let scope = code.map(|code| Scope { command: command.to_owned(), code, options });
        let scope = scope.and_then(|scope| cache::key(&scope).ok().map(|digest| (scope, digest)));
        let name = code.and_then(|code| cache::key(&(command, code)).ok());
        CommandCache {
            scope,
            table: self.cache.as_ref().zip(name).map(|(cache, name)| cache.table(name)),
            values_read: Mutex::default(),
        }
    }

    /// Gives the stored result, or does the work and stores that. Either way `view` gets the work's reports.
    pub(super) fn cached<T: Cacheable>(
        &self,
        shelf: &CommandCache,
        (key, scope): (&impl Serialize, KeyScope),
        view: &mut Work,
        work: impl FnOnce(&mut Work) -> Result<T>,
    ) -> Result<T> {
        // A key with an unreadable file in it cannot be made. The work then runs, and names the file.
        let options = shelf.scope.as_ref().map(|(_, digest)| digest).filter(|_| scope == KeyScope::WithOptions);
        let slot =
            shelf.table.as_ref().and_then(|table| Some((table, cache::key(&(type_name::<T>(), options, key)).ok()?)));
        // Which `--set` values the work reads is known only once it has run. If it reads any, the row of its key has their names,
        // and the result is in a second row, whose key has their values too.
        let values = view.values;
        let with_values = |key: Digest, names: &BTreeSet<String>| {
            cache::key(&(key, Vec::from_iter(names.iter().map(|name| (name, values.get(name)))))).unwrap_or(key)
        };
        let mut reads_values = false;
        let find = |(table, key): (&Arc<Table>, Digest)| {
            let row = table.get(key)?;
            let names = row.0.values_read();
            reads_values = names.is_some();
            let (entry, diagnostics) = names.map_or(Ok(row), |names| table.get(with_values(key, &names)))?;
            Ok((T::load(entry).ok_or(Miss::Lost)?, diagnostics))
        };
        let miss = match slot.map(find).transpose() {
            Ok(Some((value, diagnostics))) => {
                self.tally.count(true);
                view.diagnostics = diagnostics;
                return Ok(value);
            }
            outcome => outcome.err(),
        };
        interrupt::check()?;
        let outcome = panics::catch(|| Ok(work(view)));
        self.tally.count(false);
        let (task, inputs) = view.task.take().unwrap_or_else(|| ("work".to_owned(), Vec::new()));
        let value = outcome.map_err(|panic| if let [only] = &inputs[..] { panic.file(only) } else { panic })??;
        // Ctrl-C also reaches the programs that the work runs, which may then leave half a result.
        interrupt::check()?;
        if let Some((table, key)) = slot.filter(|_| view.is_reusable) {
            let mut names = std::mem::take(view.values_read.get_mut().unwrap_or_else(PoisonError::into_inner));
            if scope == KeyScope::WithOptions {
                names.extend(shelf.values_read.lock().unwrap_or_else(PoisonError::into_inner).clone());
            }
            let result_key = if names.is_empty() { key } else { with_values(key, &names) };
            table.put(result_key, value.store()?, view.diagnostics.clone());
            if !names.is_empty() {
                table.put(key, Entry::of_values_read(&names)?, Vec::new());
            }
        }
        if let Some(history) = &self.history {
            let changed = inputs.iter().filter_map(|path| Some((path.as_str(), *history.changes.get(path.as_str())?)));
            view.report(Diagnostic::note(format!(
                "redid {task}: {}",
                history.reason(shelf, miss, reads_values, changed)
            )));
        }
        Ok(value)
    }

    pub(super) fn kept<T: Any + Send + Sync>(
        &self,
        shelf: &CommandCache,
        contents: &Contents,
        key: &impl Serialize,
        make: impl FnOnce() -> Result<(T, usize)>,
    ) -> Result<Arc<T>> {
        let Some((_, scope)) = shelf.scope else { return Ok(Arc::new(make()?.0)) };
        let key = cache::key(&(scope, type_name::<T>(), key))?;
        // In a cached run the digest is needed in any case. In another, a file is not read just to look it up.
        let digest = if self.cache.is_some() { Some(contents.digest()?) } else { contents.known_digest() };
        if let Some(value) = digest.and_then(|digest| self.memory.get((digest, key))) {
            return Ok(value);
        }
        let (value, bytes) = make()?;
        let value = Arc::new(value);
        self.memory.put((contents.digest()?, key), value.clone(), bytes);
        Ok(value)
    }
}

impl History {
    fn reason<'a>(
        &self,
        shelf: &CommandCache,
        miss: Option<Miss>,
        reads_values: bool,
        changed: impl Iterator<Item = (&'a str, FileChange)>,
    ) -> String {
        let (Some(miss), Some((now, _))) = (miss, &shelf.scope) else { return "the cache is off".to_owned() };
        let before =
            self.scopes.iter().find(|scope| scope.command == now.command).filter(|_| !self.scopes.contains(now));
        let changed: Vec<_> = changed.filter(|&(_, change)| change != FileChange::Touched).collect();
        let reason = match (miss, before, &changed[..]) {
            (Miss::Lost, ..) => "the stored result was evicted or damaged",
            (_, Some(before), _) if before.code != now.code => "the command's code changed",
            _ if reads_values => "a `--set` value that it reads changed",
            (_, Some(_), _) => "the command's options changed",
            (Miss::NoTable, ..) => "the cache has nothing from this command",
            (_, _, []) => "its input is new to the cache",
            (_, _, [(path, FileChange::Added)]) => return format!("{path} is new"),
            (_, _, [(path, _)]) => return format!("{path} changed"),
            (_, _, [(path, _), others @ ..]) => return format!("{path} and {} more changed", others.len()),
        };
        reason.to_owned()
    }
}
