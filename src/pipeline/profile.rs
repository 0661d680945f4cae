//! The two chains of a project.

use serde::Serialize;

/// Which of a project's chains is running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Profile {
    /// The development chain.
    Build,
    /// The release chain.
    Publish,
}

impl Profile {
    /// `build` or `publish`, as in the config.
    pub fn name(self) -> &'static str {
        match self {
            Self::Build => "build",
            Self::Publish => "publish",
        }
    }
}
