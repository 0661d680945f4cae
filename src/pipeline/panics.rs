//! A panic in a command is an error of that run, like any other. The process goes on, and so does watch mode.

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use crate::refs::{Link, Reader};
use crate::{Diagnostic, ProjectPath, Result};

/// How many calls of `catch` are under way. A panic may start on another thread than the one that catches it.
static CATCHING: AtomicUsize = AtomicUsize::new(0);
/// Where each message was last raised, which only a hook can learn.
static PLACES: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());

const NO_MESSAGE: &str = "it gave no message";

/// Nothing that `work` leaves half done is used again: the run fails, and the next one starts afresh.
pub(super) fn catch<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    CATCHING.fetch_add(1, Ordering::SeqCst);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    CATCHING.fetch_sub(1, Ordering::SeqCst);
    outcome.unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        let text = text.unwrap_or(NO_MESSAGE);
        let place = PLACES.lock().unwrap_or_else(PoisonError::into_inner).get(text).cloned();
        Err(Diagnostic::error(format!("the command panicked{}: {text}", place.unwrap_or_default()))
            .help("this is a fault in its code, which RUST_BACKTRACE=1 shows; `exclude` keeps a file from it"))
    })
}

/// Has the panics that are caught say where they were, and print nothing unless a backtrace is asked for.
pub(crate) fn take_over() {
    let (usual, is_wanted) = (panic::take_hook(), std::env::var_os("RUST_BACKTRACE").is_some_and(|value| value != "0"));
    panic::set_hook(Box::new(move |panic| {
        let text = panic.payload_as_str().unwrap_or(NO_MESSAGE).to_owned();
        let place = panic.location().map(|place| format!(" at {}:{}", place.file(), place.line()));
        PLACES.lock().unwrap_or_else(PoisonError::into_inner).insert(text, place.unwrap_or_default());
        if is_wanted || CATCHING.load(Ordering::SeqCst) == 0 {
            usual(panic);
        }
    }));
}

/// A reader whose panics are errors of the file that it was asked about.
pub(super) struct Caught<R>(pub R);

impl<R: Reader> Reader for Caught<R> {
    fn accepts(&self, path: &ProjectPath) -> bool {
        // `read` can tell of it.
        catch(|| Ok(self.0.accepts(path))).unwrap_or(true)
    }

    fn read(&self, path: &ProjectPath, bytes: &[u8]) -> Result<Option<Vec<Link>>> {
        catch(|| {
            self.0.accepts(path);
            self.0.read(path, bytes)
        })
    }
}
