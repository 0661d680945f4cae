//! Some files of a project are derived from others, and would go stale when a command changes those. After each command
//! the runner brings them up to date, so no command has to know of them. Source maps need the edits themselves, and so
//! `Context::edit` sees to those.

mod policy;
mod siblings;
mod worker;

use foldhash::HashMap;

use self::policy::Policies;
use self::siblings::Siblings;
use self::worker::Workers;
use super::Context;
use crate::File;
use crate::{Contents, ProjectPath, Result};

pub(super) struct Derived {
    policies: Policies,
    workers: Workers,
    siblings: Siblings,
}

impl Derived {
    /// Finds them among the files as the project has them.
    pub fn find(cx: &Context) -> Result<Self> {
        Ok(Self { policies: Policies::find(cx)?, workers: Workers::find(cx), siblings: Siblings::find(cx) })
    }

    /// In this order, since a page with a new policy may be precached, and either may have a sibling.
    pub fn update(&mut self, cx: &mut Context) -> Result<()> {
        self.policies.update(cx)?;
        self.workers.update(cx)?;
        self.siblings.update(cx)
    }
}

/// The project's own files that are still in the chain, by their origins.
fn by_origin(cx: &Context) -> HashMap<ProjectPath, File> {
    cx.files().filter(|file| !file.is_generated()).map(|file| (file.origin().clone(), file.clone())).collect()
}

/// Replaces each old digest in the file with the new one of the same length.
fn replace_digests(file: &File, digests: &[(String, String)], cx: &mut Context) -> Result<()> {
    let finder = aho_corasick::AhoCorasick::new(digests.iter().map(|(old, _)| old))?;
    let (old, new) = (file.contents().bytes()?, Vec::from_iter(digests.iter().map(|(_, new)| new)));
    let bytes = finder.replace_all_bytes(&old, &new);
    if bytes == *old { Ok(()) } else { cx.refresh(file.path(), Contents::from(bytes)) }
}
