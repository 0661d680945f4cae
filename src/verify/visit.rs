//! What one run of a game in the browser showed.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::texture::Image;
use crate::{Bytes, ProjectPath, count};

#[derive(Clone, Default)]
pub struct Traffic {
    /// Each file that was served, with its bytes.
    pub files: BTreeMap<ProjectPath, u64>,
    pub failed: BTreeSet<ProjectPath>,
    /// The other hosts that the browser asked for.
    pub blocked: BTreeSet<String>,
}

pub struct Visit {
    pub traffic: Traffic,
    pub errors: BTreeSet<String>,
    /// The first screen, and the one after each step.
    pub screens: Vec<Image>,
}

impl Visit {
    /// The bytes of all files, and of those that are no page, script or style sheet.
    fn bytes(&self) -> (u64, u64) {
        let is_code = |path: &ProjectPath| path.is_page() || path.is_script() || path.has_extension(&["css"]);
        let assets = self.traffic.files.iter().filter(|(path, _)| !is_code(path));
        (self.traffic.files.values().sum(), assets.map(|(_, bytes)| bytes).sum())
    }

    pub fn summary(&self) -> String {
        let (Traffic { files, failed, .. }, (all, assets)) = (&self.traffic, self.bytes());
        let (requests, errors) = (count(files.len() + failed.len(), "request"), count(self.errors.len(), "error"));
        format!("{requests}, {} ({} of assets), {} failed, {errors}", Bytes(all), Bytes(assets), failed.len())
    }

    pub fn to_json(&self) -> Value {
        let (Traffic { files, failed, blocked }, (bytes, assets)) = (&self.traffic, self.bytes());
        json!({
            "requests": files.len() + failed.len(), "bytes": bytes, "assetBytes": assets,
            "files": files, "failed": failed, "blocked": blocked, "errors": self.errors,
        })
    }
}
