//! All that a run starts from.

use super::config::Config;
use crate::refs::Rules;
use crate::store::selection::Selection;
use crate::store::source::Listing;

/// The config and the input at one moment.
pub struct InputSnapshot {
    pub config: Config,
    pub rules: Rules,
    pub selection: Selection,
    pub listing: Listing,
}
