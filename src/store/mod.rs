//! The disk. Sources are only read, and nothing is deleted or overwritten that we did not write.

mod bookkeeping;
pub(crate) mod cache;
pub(crate) mod output;
pub(crate) mod source;
pub(crate) mod staging;
