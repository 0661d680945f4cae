//! Errors for options that a command cannot work with.

use aigrette::{Diagnostic, Result};

/// The error for options that cannot be honoured.
pub(super) fn refuse<T>(cause: &str, remedy: &str) -> Result<T> {
    Err(Diagnostic::error(cause).help(remedy))
}

pub(super) fn no_feature<T>(what: &str, feature: &str) -> Result<T> {
    let cause = format!("{what} needs the Cargo feature `{feature}`, and this program was built without it");
    refuse(&cause, "build it with the default features of `aigrette`")
}
