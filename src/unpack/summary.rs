//! What `unpack` did, and which frames failed.

use std::path::Path;

use serde::Serialize;

use crate::Diagnostic;

/// Files are named from the output folder, and the rest as the request names them.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub descriptors: usize,
    pub restored: Vec<String>,
    /// Files that are there already.
    pub skipped: Vec<String>,
    pub failed: Vec<Failure>,
    pub unused_pages: Vec<String>,
    pub pixels: u64,
    pub bytes: u64,
    #[serde(skip)]
    pub diagnostics: Vec<Diagnostic>,
}

/// A frame, or with none a whole descriptor.
#[derive(Serialize)]
pub struct Failure {
    pub descriptor: String,
    pub frame: Option<String>,
}

impl Summary {
    pub(super) fn fail(&mut self, descriptor: &Path, frame: Option<&str>, error: Diagnostic) {
        self.failed.push(Failure { descriptor: descriptor.display().to_string(), frame: frame.map(str::to_owned) });
        let error = match frame {
            Some(frame) => error.introduced(&format!("the frame {frame:?}:")),
            None => error,
        };
        self.diagnostics.push(error.file(descriptor.display()));
    }
}
