//! Keeps a cache within its limit by deleting what was used least recently. The time of a blob's last use stands in
//! the tables, so it survives an archive that drops the times of files.

use std::fs;
use std::time::{SystemTime, UNIX_EPOCH};

use foldhash::HashMap;

use super::folder::{CacheFileKind, CacheWriter, Folder, on_disk};
use super::table::Row;
use crate::{Diagnostic, Digest, Result};

/// In the order in which files go.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Stored {
    used: u64,
    kind: CacheFileKind,
    name: Digest,
    size: u64,
}

/// Lists the files only when the running total is unknown or too high, and then makes room for many more runs.
pub(super) fn keep_within(limit: u64, writer: &mut CacheWriter) -> Result<()> {
    if let Some(size) = writer.size.filter(|&size| size <= limit) {
        return writer.finish(size);
    }
    let folder = writer.folder;
    let mut files = list(folder);
    let mut size: u64 = files.iter().map(|file| file.size).sum();
    let wanted = limit / 10 * 9;
    if size > limit || size > wanted && writer.size.is_some() {
        date(&mut files, folder);
        files.sort();
        for file in files {
            if size > wanted {
                let path = folder.file(file.name, file.kind);
                fs::remove_file(&path).map_err(|error| Diagnostic::io("make room in the cache", &path, &error))?;
                size -= file.size;
            }
        }
    }
    writer.finish(size)
}

fn list(folder: &Folder) -> Vec<Stored> {
    let stored = |entry: fs::DirEntry| {
        let (name, found) = (entry.file_name().into_string().ok()?, entry.metadata().ok()?);
        let (name, extension) = name.split_once('.').filter(|_| found.is_file())?;
        Some(Stored {
            used: milliseconds(found.modified().ok()?),
            kind: CacheFileKind::ALL.into_iter().find(|kind| kind.extension() == extension)?,
            name: name.to_owned().try_into().ok()?,
            size: on_disk(found.len()),
        })
    };
    fs::read_dir(folder.path()).into_iter().flatten().flatten().filter_map(stored).collect()
}

/// Gives tables and blobs the times of their newest rows. A blob that no row names goes first.
fn date(files: &mut [Stored], folder: &Folder) {
    let mut blobs: HashMap<Digest, u64> = HashMap::default();
    for table in files.iter_mut().filter(|file| file.kind == CacheFileKind::Table) {
        let rows: Vec<Row> = folder.read(table.name, CacheFileKind::Table).unwrap_or_default();
        table.used = rows.iter().map(|row| row.used).max().unwrap_or(0);
        for (row, blob) in rows.iter().flat_map(|row| row.blobs().map(move |blob| (row, blob))) {
            let used = blobs.entry(blob).or_default();
            *used = row.used.max(*used);
        }
    }
    for blob in files.iter_mut().filter(|file| file.kind == CacheFileKind::Blob) {
        blob.used = blobs.get(&blob.name).copied().unwrap_or(0);
    }
}

pub(super) fn milliseconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}
