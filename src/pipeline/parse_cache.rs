//! Spares the reference graph from reading a file that an earlier run has read: a game's engine alone is megabytes of
//! script. Watch mode keeps every document in memory, and where their links lead. The documents of large files also go into the cache.

use std::sync::Arc;

use serde::Serialize;
use serde_bytes::ByteBuf;

use super::Work;
use super::environment::Environment;
use super::memo::{CommandCache, KeyScope};
use crate::refs::{Connections, Document, ParseCache};
use crate::store::cache;
use crate::{File, Result};

/// A smaller file is read sooner than looked up.
const SMALLEST_CACHED: u64 = 32 << 10;

/// About what a file takes in the connections of a graph, with its asset in the catalog.
const BYTES_PER_FILE: usize = 1500;

pub(super) struct Documents<'a> {
    pub environment: &'a Environment,
    pub shelf: &'a CommandCache,
    /// Takes the reasons for reading a file again.
    pub report: &'a (dyn Fn(Work) + Sync),
}

impl ParseCache for Documents<'_> {
    fn document(
        &self,
        file: &File,
        key: &impl Serialize,
        read: &dyn Fn() -> Result<Document>,
    ) -> Result<Arc<Document>> {
        let (Self { environment, shelf, report }, memo) = (self, &self.environment.memo);
        let size = file.contents().size()?;
        let is_cached = size >= SMALLEST_CACHED && memo.cache.is_some() && !file.origin.is_named_as_res_manifest();

        let through_cache = || {
            let (mut view, mut fresh) = (environment.work(), None);
            let packed = memo.cached(shelf, (&(key, file.contents()), KeyScope::Complete), &mut view, |work| {
                work.describe_origins(format_args!("the references in {}", file.path()), [file.origin()]);
                Ok(fresh.insert(read()?).to_bytes().map(ByteBuf::from))
            });
            report(view);
            let packed = packed?;
            fresh.or_else(|| rmp_serde::from_slice(&packed?).ok()).map_or_else(read, Ok)
        };
        memo.kept(shelf, file.contents(), key, || {
            // A larger file is only searched, and what is found takes little memory.
            Ok((if is_cached { through_cache()? } else { read()? }, 4 * size.min(16 << 20) as usize))
        })
    }

    fn connections(
        &self,
        key: &impl Serialize,
        files: usize,
        connect: impl FnOnce() -> Arc<Connections>,
    ) -> Arc<Connections> {
        // A single run never has the same files twice.
        let Some(key) = self.environment.is_preview.then(|| cache::key(key).ok()).flatten() else { return connect() };
        let memory = &self.environment.memo.memory;
        memory.get((key, key)).unwrap_or_else(|| {
            let connections = connect();
            memory.put((key, key), connections.clone(), files * BYTES_PER_FILE);
            connections
        })
    }
}
