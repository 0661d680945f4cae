//! What every action of the command line gets.

use std::time::Instant;

use super::args::CommonFlags;
use crate::pipeline::Setup;
use crate::pipeline::progress::Progress;

pub(super) struct Invocation<'a> {
    pub setup: Setup<'a>,
    pub common: &'a CommonFlags,
    pub progress: Progress,
    pub start: Instant,
}
