//! What stays the same for a whole run.

use std::path::Path;
use std::sync::Arc;

use super::memo::Memo;
use super::progress::Progress;
use super::values::Values;
use super::{Profile, Work};
use crate::formats::atlas::AtlasFormats;
use crate::refs::Scanner;
use crate::store::outside::Outside;

pub(crate) struct Environment {
    pub profile: Profile,
    pub values: Values,
    pub atlas_formats: AtlasFormats,
    pub memo: Memo,
    pub scanner: Scanner,
    pub outside: Arc<Outside>,
    pub progress: Progress,
    /// Whether to go on after errors, and to look for waste too.
    pub is_check: bool,
    /// Whether to keep a trace, though this is no check.
    pub is_traced: bool,
    /// Whether this is a run of watch mode.
    pub is_preview: bool,
}

impl Environment {
    /// An environment with no cache, no values and no readers but ours.
    pub fn bare(project: &Path, profile: Profile) -> Self {
        Self {
            profile,
            values: Values::default(),
            atlas_formats: AtlasFormats::default(),
            memo: Memo::default(),
            scanner: Scanner::new(Vec::new(), Default::default()),
            outside: Arc::new(Outside::new(project, Vec::new(), Default::default())),
            progress: Progress::default(),
            is_check: false,
            is_traced: false,
            is_preview: false,
        }
    }

    pub(super) fn work(&self) -> Work<'_> {
        Work {
            is_reusable: true,
            profile: self.profile,
            values: &self.values.given,
            tally: &self.memo.tally,
            diagnostics: Vec::new(),
            task: None,
            values_read: Default::default(),
        }
    }
}
