//! The results of one scope. The small ones lie together in one file, since opening a file for each of thousands
//! would take longer than all else in a run that has nothing to do. Larger ones are blobs that it names.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::folder::{CacheFileKind, CacheWriter, Folder};
use super::value::sealed::Entry;
use crate::diagnostic::DiagnosticFields;
use crate::{Contents, Diagnostic, Digest, Result};

const LARGEST_INLINE: u64 = 512;
/// Of the rows that a run did not use no more than these stay, so that a table is always quick to read.
const IDLE_ROWS: usize = 1 << 16;
/// How many milliseconds old the note of a row's last use may get before a run writes just for that.
const HOUR: u64 = 3_600_000;

pub struct Table {
    pub(super) scope: Digest,
    folder: Folder,
    wary: bool,
    /// The rows in the order of their keys, each with whether this run used it. `None` without a sound file.
    stored: OnceLock<Option<Vec<(Row, AtomicBool)>>>,
    added: Mutex<HashMap<Digest, (Entry, Vec<Diagnostic>)>>,
    /// The blobs that were handed out unread.
    lent: Mutex<Vec<Contents>>,
}

/// Why there is no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Miss {
    NoTable,
    NoRow,
    /// There was one, but it is evicted or damaged.
    Lost,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Row {
    key: Digest,
    /// When a run last used it, in milliseconds since 1970.
    pub used: u64,
    value: StoredBytes,
    contents: Vec<StoredBytes>,
    diagnostics: Vec<DiagnosticFields>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredBytes {
    #[serde(with = "serde_bytes")]
    Here(Vec<u8>),
    Blob(Digest, u64),
}

impl Row {
    pub fn blobs(&self) -> impl Iterator<Item = Digest> {
        [&self.value].into_iter().chain(&self.contents).filter_map(|piece| match piece {
            StoredBytes::Here(_) => None,
            StoredBytes::Blob(digest, _) => Some(*digest),
        })
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Table {
    pub(super) fn new(folder: Folder, scope: Digest, wary: bool) -> Self {
        Self { scope, folder, wary, stored: OnceLock::new(), added: Mutex::default(), lent: Mutex::default() }
    }

    /// Reads the table, unless that has happened.
    pub fn load(&self) {
        self.stored.get_or_init(|| {
            let rows: Vec<Row> = self.folder.read(self.scope, CacheFileKind::Table)?;
            Some(rows.into_iter().map(|row| (row, AtomicBool::new(false))).collect())
        });
    }

    /// A result, and what its work reported.
    pub fn get(&self, key: Digest) -> Result<(Entry, Vec<Diagnostic>), Miss> {
        self.read(key).or_else(|miss| locked(&self.added).get(&key).cloned().ok_or(miss))
    }

    fn read(&self, key: Digest) -> Result<(Entry, Vec<Diagnostic>), Miss> {
        self.load();
        let rows = self.stored.get().and_then(Option::as_ref).ok_or(Miss::NoTable)?;
        let (row, used) = &rows[rows.binary_search_by(|(row, _)| row.key.cmp(&key)).map_err(|_| Miss::NoRow)?];
        let value = self.bytes(&row.value).ok_or(Miss::Lost)?;
        let contents =
            row.contents.iter().map(|piece| self.contents(piece)).collect::<Option<_>>().ok_or(Miss::Lost)?;
        used.store(true, Ordering::Relaxed);
        let diagnostics = row.diagnostics.iter().map(|fields| Diagnostic(Box::new(fields.clone())));
        Ok((Entry { value, contents }, diagnostics.collect()))
    }

    fn bytes(&self, piece: &StoredBytes) -> Option<Vec<u8>> {
        match piece {
            StoredBytes::Here(bytes) => Some(bytes.clone()),
            StoredBytes::Blob(digest, size) => Some(self.folder.blob(*digest, *size)?.bytes().ok()?.into_owned()),
        }
    }

    fn contents(&self, piece: &StoredBytes) -> Option<Contents> {
        match piece {
            StoredBytes::Blob(digest, size) if !self.wary => {
                self.folder.blob(*digest, *size).inspect(|blob| locked(&self.lent).push(blob.clone()))
            }
            _ => self.bytes(piece).map(Contents::from),
        }
    }

    pub fn put(&self, key: Digest, entry: Entry, diagnostics: Vec<Diagnostic>) {
        locked(&self.added).insert(key, (entry, diagnostics));
    }

    /// Whether a blob that it handed out could not be read.
    pub(super) fn has_unreadable_blob(&self) -> bool {
        locked(&self.lent).iter().any(Contents::has_failed)
    }

    fn used(&self) -> impl Iterator<Item = &Row> {
        let rows = self.stored.get().into_iter().flatten().flatten();
        rows.filter(|(_, used)| used.load(Ordering::Relaxed)).map(|(row, _)| row)
    }

    pub(super) fn needs_saving(&self, now: u64) -> bool {
        !locked(&self.added).is_empty() || self.used().any(|row| row.used.abs_diff(now) > HOUR)
    }

    /// Merges this run's rows into the table as it is on disk now, which others may have added to.
    pub(super) fn save(&self, writer: &mut CacheWriter, now: u64) -> Result<()> {
        let mut rows = Vec::new();
        for (key, (Entry { value, contents }, diagnostics)) in std::mem::take(&mut *locked(&self.added)) {
            let contents = match contents.iter().map(|contents| store(contents, writer)).collect::<Result<_>>() {
                // A source that was passed on as the result has changed since.
                Err(_) if contents.iter().any(Contents::has_failed) => continue,
                outcome => outcome?,
            };
            let diagnostics = diagnostics.into_iter().map(|diagnostic| *diagnostic.0).collect();
            rows.push(Row { key, used: now, value: store(&value.into(), writer)?, contents, diagnostics });
        }
        rows.extend(self.used().map(|row| Row { used: now, ..row.clone() }));
        if rows.is_empty() {
            return Ok(());
        }
        let in_use = rows.len();
        rows.extend(self.folder.read::<Vec<Row>>(self.scope, CacheFileKind::Table).unwrap_or_default());
        rows.sort_by_key(|row| row.key);
        rows.dedup_by_key(|row| row.key);
        if rows.len() > in_use + IDLE_ROWS {
            rows.sort_by_key(|row| Reverse(row.used));
            rows.truncate(in_use + IDLE_ROWS);
            rows.sort_by_key(|row| row.key);
        }
        writer.write(self.scope, CacheFileKind::Table, &rows)
    }
}

fn store(contents: &Contents, writer: &mut CacheWriter) -> Result<StoredBytes> {
    let size = contents.size()?;
    if size <= LARGEST_INLINE {
        return Ok(StoredBytes::Here(contents.bytes()?.into_owned()));
    }
    Ok(StoredBytes::Blob(writer.write_blob(contents)?, size))
}
