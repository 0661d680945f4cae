//! The list that `deploy-manifest` writes. Users store it, so a change of its format needs a new version.

use aigrette::{Contents, Diagnostic, Part, ProjectPath, Result};
use serde::{Deserialize, Serialize};

pub(super) const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct ReleaseList<C = ()> {
    pub version: u32,
    pub files: Vec<ListedFile>,
    /// How the release differs from the last. It is written, and never read.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub changes: Option<C>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ListedFile {
    pub path: ProjectPath,
    pub size: u64,
    pub sha256: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub cache_control: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content_encoding: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<Part>,
}

/// The files of a list.
pub(super) fn read(list: &Contents) -> Result<Vec<ListedFile>> {
    #[derive(Deserialize)]
    struct Version {
        version: u32,
    }
    let remedy = "give `previous` the file that `deploy-manifest` wrote for the last release";
    let bytes = list.bytes()?;
    let damaged = |error| Diagnostic::error(format!("this is no list of a release: {error}")).help(remedy);
    if serde_json::from_slice::<Version>(&bytes).map_err(damaged)?.version > VERSION {
        return Err(Diagnostic::error("a newer version of Aigrette wrote this list").help("upgrade Aigrette"));
    }
    Ok(serde_json::from_slice::<ReleaseList>(&bytes).map_err(damaged)?.files)
}
