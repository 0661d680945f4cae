//! Ctrl-C asks a run to stop. Work that has not begun then fails at once, so the run ends as any failed run does: finished
//! work goes into the cache, temporary folders are removed, and the output stays as it was.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use crate::{Diagnostic, Result};

/// The exit status after Ctrl-C, as shells have it.
pub const STATUS: u8 = 130;

/// One Ctrl-C can arrive several times: from the terminal, and from npm and the npm launcher, which pass it on.
const ECHO: Duration = Duration::from_millis(500);

static REQUESTED_AT: OnceLock<Instant> = OnceLock::new();

/// What a handler of the signal does. A second Ctrl-C ends the process at once.
pub fn request() {
    if REQUESTED_AT.get_or_init(Instant::now).elapsed() > ECHO {
        std::process::exit(STATUS.into());
    }
}

pub fn is_requested() -> bool {
    REQUESTED_AT.get().is_some()
}

/// An error once the run has been asked to stop.
pub fn check() -> Result<()> {
    if is_requested() { Err(Diagnostic::error("interrupted")) } else { Ok(()) }
}
