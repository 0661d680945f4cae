//! The threads of a run. Parallel code in commands uses them too.

use crate::{Diagnostic, Result};

/// Does the work on this many threads, or on one for each core if that is 0.
pub fn with<T: Send>(jobs: usize, work: impl FnOnce() -> T + Send) -> Result<T> {
    // JSON may nest 512 deep, and is read recursively.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs).stack_size(8 << 20).build();
    let pool =
        pool.map_err(|error| Diagnostic::error(format!("cannot start threads: {error}")).help("lower `--jobs`"))?;
    Ok(pool.install(work))
}
