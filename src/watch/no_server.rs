//! Stands for the server in a program that was built without it.

use std::path::Path;
use std::sync::Arc;

use crate::pipeline::input::InputSnapshot;
use crate::pipeline::{Release, Report};
use crate::{Diagnostic, Result};

pub fn start(_: Option<u16>, _: &Path, _: &str) -> Result<Arc<Server>> {
    Err(Diagnostic::missing_feature("`--serve`", "server"))
}

/// There never is one.
pub enum Server {}

impl Server {
    pub fn url(&self) -> &str {
        match *self {}
    }

    pub fn version(&self) -> Option<u64> {
        match *self {}
    }

    pub fn pause(&self) -> &Self {
        match *self {}
    }

    pub fn publish(&self, _: &Path, _: &InputSnapshot, _: &Release) {
        match *self {}
    }

    pub fn show(&self, _: &Report) {
        match *self {}
    }
}
