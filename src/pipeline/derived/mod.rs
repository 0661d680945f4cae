//! Some files of a project are derived from others, and would go stale when a command changes those. After each command
//! the runner brings them up to date, so no command has to know of them. Source maps need the edits themselves, and so
//! `Context::edit` sees to those.

mod origins;
mod policy;
mod siblings;
mod worker;

use self::policy::Policies;
use self::siblings::Siblings;
use self::worker::Workers;
use super::Context;
use crate::Result;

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
