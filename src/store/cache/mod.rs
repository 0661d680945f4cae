//! The disk behind `Context::cached`. It is keyed by content alone, so it serves any checkout at any path.
//!
//! Reading takes no lock: every file appears whole by a rename and is checked when it is read, and whatever cannot
//! be read is a miss. Writing happens once, at the end of a run, under the lock of the folder.

mod evict;
mod folder;
mod table;
mod value;

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use serde::Serialize;

use self::evict::milliseconds;
use self::folder::{CacheFileKind, Folder};
pub(crate) use self::folder::{clear, is_folder_name};
pub(crate) use self::table::{Miss, Table};
pub(crate) use self::value::sealed;
pub use self::value::{Batch, Cacheable, Compact};
use super::index::Index;
use crate::{Digest, Result};

/// The default limit of a cache, in bytes.
pub const LIMIT: u64 = 1 << 30;

/// One run's view of a cache folder.
pub struct Cache {
    folder: Folder,
    /// Whether to read and check stored bytes at once, instead of when they are needed.
    wary: bool,
    tables: Mutex<Vec<Arc<Table>>>,
}

/// The one routine that makes a key.
pub fn key(parts: &impl Serialize) -> Result<Digest> {
    let mut bytes = Vec::with_capacity(256);
    rmp_serde::encode::write(&mut bytes, parts)?;
    Ok(Digest::of(&bytes))
}

impl Cache {
    /// Reads and writes nothing yet.
    pub fn open(place: &Path) -> Self {
        Self { folder: Folder::new(place), wary: false, tables: Mutex::default() }
    }

    /// A view for a second attempt, if the run was handed bytes that turned out to be damaged or gone.
    pub fn after_damage(&self) -> Option<Self> {
        let damaged = self.tables().iter().any(|table| table.has_unreadable_blob());
        damaged.then(|| Self { folder: self.folder.clone(), wary: true, tables: Mutex::default() })
    }

    fn tables(&self) -> MutexGuard<'_, Vec<Arc<Table>>> {
        self.tables.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The results of all work that has this scope.
    pub fn table(&self, scope: Digest) -> Arc<Table> {
        let mut tables = self.tables();
        match tables.iter().find(|table| table.scope == scope) {
            Some(table) => table.clone(),
            None => tables.push_mut(Arc::new(Table::new(self.folder.clone(), scope, self.wary))).clone(),
        }
    }

    pub fn index(&self, name: Digest) -> Index {
        self.folder.read(name, CacheFileKind::Index).unwrap_or_default()
    }

    /// Stores the run's new results and notes its use of the old ones, within `limit` bytes. A run that changed
    /// nothing writes nothing, but for a note of its use once an hour.
    pub fn save(&self, index: Option<(Digest, &Index)>, limit: u64) -> Result<()> {
        let now = milliseconds(SystemTime::now());
        let tables = self.tables().clone();
        if index.is_none() && !tables.iter().any(|table| table.needs_saving(now)) {
            return Ok(());
        }
        let mut writer = self.folder.lock()?;
        let stored = tables.iter().try_for_each(|table| table.save(&mut writer, now));
        let stored =
            stored.and_then(|()| index.map_or(Ok(()), |(name, index)| writer.write(name, CacheFileKind::Index, index)));
        // Also after a failure: a full disk is a reason to make room.
        stored.and(evict::keep_within(limit, &mut writer))
    }
}
