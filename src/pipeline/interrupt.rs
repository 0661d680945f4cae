//! Ctrl-C asks a run to stop. Work that has not begun then fails at once, so the run ends as any failed run does: finished
//! work goes into the cache, temporary folders are removed, and the output stays as it was.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Diagnostic, Result};

/// The exit status after Ctrl-C, as shells have it.
pub const STATUS: u8 = 130;

static IS_REQUESTED: AtomicBool = AtomicBool::new(false);

/// What a handler of the signal does. A second Ctrl-C ends the process at once.
pub fn request() {
    if IS_REQUESTED.swap(true, Ordering::SeqCst) {
        std::process::exit(STATUS.into());
    }
}

pub fn is_requested() -> bool {
    IS_REQUESTED.load(Ordering::SeqCst)
}

/// An error once the run has been asked to stop.
pub fn check() -> Result<()> {
    if is_requested() { Err(Diagnostic::error("interrupted")) } else { Ok(()) }
}
