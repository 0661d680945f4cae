//! The checks of names that several atlas formats share.

use foldhash::HashSet;

use super::Atlas;
use crate::{Diagnostic, Result};

/// The error for a name that `format` cannot hold. `reason` is a clause, such as "it has a colon".
pub(crate) fn unfit(format: &str, name: &str, reason: &str) -> Diagnostic {
    Diagnostic::error(format!("{format} cannot hold the name {name:?}: {reason}"))
        .help("rename it, or choose the format `json`")
}

/// An error for a name that the readers of text formats would change or lose.
pub(crate) fn check_printable(format: &str, name: &str) -> Result<()> {
    if name.is_empty() || name.trim() != name {
        Err(unfit(format, name, "it is empty, or starts or ends with a space"))
    } else if name.chars().any(|c| c.is_control() || ['\u{FEFF}', '\u{FFFE}', '\u{FFFF}'].contains(&c)) {
        Err(unfit(format, name, "it has a control character"))
    } else {
        Ok(())
    }
}

/// An error if an animation has the name of a frame, in a format that finds both in one table.
pub(crate) fn check_animations(format: &str, atlas: &Atlas) -> Result<()> {
    let mut taken: HashSet<&str> = atlas.pages.iter().flat_map(|page| &page.frames).map(|one| &*one.name).collect();
    match atlas.pages.iter().flat_map(|page| &page.animations).find(|animation| !taken.insert(&animation.name)) {
        None => Ok(()),
        Some(animation) => {
            let cause = format!("in {format}, the animation `{}` needs a name that no frame has", animation.name);
            Err(Diagnostic::error(cause).help("rename the image of that name, or set `animations = false`"))
        }
    }
}
