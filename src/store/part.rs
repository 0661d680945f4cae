//! The name of a second output. It can only ever mean a folder beside the main one.
//!
//! A second output is only a mark on a file. The file stays in the chain, so later commands and the check of references
//! see the whole release.

use std::fmt;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Diagnostic, Result};

/// A second output. The part `remote` of `dist/publish` is the folder `dist/publish-remote`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Part(String);

impl Part {
    /// Checks a name: lower-case ASCII letters, digits, `-` and `_`. `main` stands for the main output, and is refused.
    pub fn new(name: &str) -> Result<Self> {
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_".contains(c);
        if name.is_empty() || name == "main" || !name.chars().all(is_plain) {
            let error = Diagnostic::error(format!("`{name}` cannot be the name of a part"));
            return Err(error.help("use small letters, digits, `-` and `_`, and not `main`"));
        }
        Ok(Self(name.to_owned()))
    }

    /// The name.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether this folder is named as a part of that main output.
    pub(crate) fn is_folder_beside(folder: &Path, main: &Path) -> bool {
        let rest = folder.as_os_str().as_encoded_bytes().strip_prefix(main.as_os_str().as_encoded_bytes());
        folder.parent() == main.parent() && rest.is_some_and(|rest| rest.starts_with(b"-"))
    }

    /// Its folder, given the real path of the main output.
    pub(crate) fn beside(&self, main: &Path) -> PathBuf {
        let mut name = main.file_name().unwrap_or_default().to_owned();
        name.push(format!("-{self}"));
        main.with_file_name(name)
    }
}

impl TryFrom<String> for Part {
    type Error = Diagnostic;

    fn try_from(name: String) -> Result<Self> {
        Self::new(&name)
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
