//! Files that lie among a game's files but are not meant for players. A wildcard does not publish them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::Serialize;

use crate::ProjectPath;

/// A file that is searched for a private key is at most this large. The largest usual key, of RSA 4096, takes 3.3 kB.
const LARGEST_KEY_FILE: u64 = 32 << 10;

/// Why a file or a folder is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Private {
    Key,
    Environment,
    WorkingFile,
    Packages,
    VersionControl,
    /// A top-level `target`, in a project with no `input`.
    BuildFolder,
    /// A folder that has the bookkeeping of an output, and is no output of this config.
    OtherOutput,
}

impl Private {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Key => "key file",
            Self::Environment => "environment file",
            Self::WorkingFile => "working file",
            Self::Packages => "node_modules folder",
            Self::VersionControl => "version-control folder",
            Self::BuildFolder => "build folder",
            Self::OtherOutput => "earlier output folder",
        }
    }

    pub fn of_folder(name: &str) -> Option<Self> {
        match name {
            "node_modules" => Some(Self::Packages),
            ".git" | ".svn" | ".hg" | ".bzr" | ".jj" | ".pijul" | ".plastic" | "CVS" | "_darcs" => {
                Some(Self::VersionControl)
            }
            _ => None,
        }
    }

    /// What the name alone tells.
    pub fn of_name(path: &ProjectPath) -> Option<Self> {
        const KEYS: &[&str] = &[
            "bks", "jks", "kdbx", "key", "keystore", "p12", "p8", "pem", "pepk", "pfx", "pk8", "ppk", "tfstate",
            "tfvars",
        ];
        const LOGINS: &[&str] = &[
            ".git-credentials",
            ".htpasswd",
            ".netrc",
            ".npmrc",
            "key.properties",
            "keystore.properties",
            "terraform.tfstate.backup",
        ];
        const ENVIRONMENTS: &[&str] = &[".dev.vars", ".env", ".envrc", "env.local"];
        let name = path.name();
        if path.has_extension(KEYS) || LOGINS.contains(&name) {
            Some(Self::Key)
        } else if path.has_extension(&["env"]) || name.starts_with(".env.") || ENVIRONMENTS.contains(&name) {
            Some(Self::Environment)
        } else {
            path.is_working_file().then_some(Self::WorkingFile)
        }
    }

    /// What the name tells, or else the contents: a key may have any name, such as `deploy_key` or `firebase.json`.
    pub fn of_file(path: &ProjectPath, place: &Path, size: u64) -> Option<Self> {
        // A game has thousands of these, and nobody saves a key under such a name.
        const ASSETS: &[&str] = &["atlas", "css", "exml", "fnt", "svg", "tmx"];
        let is_asset = || path.is_media() || path.is_script() || path.is_page() || path.has_extension(ASSETS);
        Self::of_name(path)
            .or_else(|| (size <= LARGEST_KEY_FILE && !is_asset() && holds_key(place)).then_some(Self::Key))
    }
}

fn holds_key(place: &Path) -> bool {
    let mut bytes = Vec::new();
    // The run tells of a file that cannot be read.
    let _ = File::open(place).and_then(|file| file.take(LARGEST_KEY_FILE).read_to_end(&mut bytes));
    let text = String::from_utf8_lossy(&bytes);
    let is_keystore = [b"\xFE\xED\xFE\xED", b"\xCE\xCE\xCE\xCE"].iter().any(|mark| bytes.starts_with(*mark));
    is_keystore
        || ["PuTTY-User-Key-File", "AGE-SECRET-KEY-1", "PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"]
            .iter()
            .any(|mark| text.contains(mark))
}
