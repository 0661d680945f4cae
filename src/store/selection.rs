//! Which files and folders a list of globs takes. As in a shell, a wildcard does not match a dotfile. Nor does it match
//! litter, `node_modules` or a version-control folder: a glob takes those only by spelling their names.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::cache;
use super::private::Private;
use crate::globs::{GlobReach, is_literal};
use crate::{Globs, ProjectPath};

#[derive(Clone, Default)]
pub struct Selection {
    /// `None` is `**`, without a top-level `target`.
    pub input: Option<Globs>,
    /// What is never taken.
    pub exclude: Globs,
    /// Files that are taken only when a glob spells their names.
    pub explicit_only: &'static [&'static str],
    /// Folders that are never entered, as canonical paths.
    pub outputs: Vec<PathBuf>,
    pub purpose: Purpose,
}

#[derive(Clone, Default)]
pub enum Purpose {
    /// The files are only read.
    #[default]
    Read,
    /// The files are the source code of a game that a bundler serves. A change to one is the bundler's to show.
    Code,
    /// The files are what a program may read, so wildcards match dotfiles too.
    Program,
    /// Like `Program`, but a change starts no rebuild, because the program may have made that change itself.
    Snapshot,
    /// The files are published. So private files are marked, and symbolic links must stay in the project.
    Publish {
        /// The `include` of each command. One that names a kind of working file asks for those files.
        includes: Vec<Globs>,
    },
}

impl Purpose {
    pub fn takes_dotfiles(&self) -> bool {
        matches!(self, Self::Program | Self::Snapshot)
    }

    pub fn is_watched(&self) -> bool {
        !matches!(self, Self::Snapshot)
    }
}

impl Selection {
    pub fn is_published(&self) -> bool {
        matches!(self.purpose, Purpose::Publish { .. })
    }

    /// Whether this run, or the other chain, writes to the folder.
    pub fn is_output(&self, real: &Path) -> bool {
        let is_ours =
            |name: &OsStr| cache::is_folder_name(name) || name.to_string_lossy().starts_with(".aigrette-run-");
        self.outputs.iter().any(|out| real.starts_with(out)) || real.file_name().is_some_and(is_ours)
    }

    /// Whether the globs would take the file if wildcards matched every name.
    pub fn matches(&self, path: &str) -> bool {
        self.input.as_ref().is_none_or(|globs| globs.matches_text(path)) && !self.exclude.matches_text(path)
    }

    /// Likewise, for a folder or something inside it.
    pub fn may_match_inside(&self, folder: &str) -> bool {
        self.reach(folder, |_, _, _| true) != GlobReach::Nothing && !self.exclude.matches_all_in(folder)
    }

    pub fn takes_file(&self, path: &str) -> bool {
        let is_plain = || path.split('/').enumerate().all(|(depth, name)| self.allows(depth, name, "**"));
        self.matches(path)
            && (is_plain() || self.reach(path, |depth, name, part| self.allows(depth, name, part)) == GlobReach::All)
    }

    pub fn enters(&self, folder: &str) -> bool {
        self.reach(folder, |depth, name, part| self.allows(depth, name, part)) != GlobReach::Nothing
            && !self.is_build_folder(folder)
            && !self.exclude.matches_all_in(folder)
    }

    pub fn is_build_folder(&self, folder: &str) -> bool {
        self.input.is_none() && folder == "target"
    }

    /// Whether a glob of `input` spells the last name in this path.
    pub fn names(&self, path: &str) -> bool {
        self.input.iter().any(|globs| spells_last_name(globs, path, is_literal))
    }

    /// Whether a glob of `input` spells the first name in this path, as `games/**` does.
    pub fn names_top_of(&self, path: &str) -> bool {
        self.input.is_some() && self.reach(path, |depth, _, part| depth > 0 || is_literal(part)) != GlobReach::Nothing
    }

    /// Whether the config asks for a private file: a secret by its name, and a working file also by its extension.
    pub fn asks_for(&self, path: &ProjectPath, kind: Private) -> bool {
        let includes = if let Purpose::Publish { includes } = &self.purpose { &includes[..] } else { &[] };
        let is_specific = |part: &str| is_literal(part) || kind == Private::WorkingFile && spells_extension(part);
        self.input.iter().chain(includes).any(|globs| spells_last_name(globs, path.as_str(), is_specific))
    }

    fn reach(&self, path: &str, allows: impl Fn(usize, &str, &str) -> bool) -> GlobReach {
        match &self.input {
            Some(globs) => globs.reach(path, allows),
            None if path.split('/').enumerate().all(|(depth, name)| allows(depth, name, "**")) => GlobReach::All,
            None => GlobReach::Nothing,
        }
    }

    /// Whether this part of a glob may match a name that it fits.
    fn allows(&self, depth: usize, name: &str, part: &str) -> bool {
        if Private::of_folder(name).is_some() || depth == 0 && self.explicit_only.contains(&name) {
            is_literal(part)
        } else if is_litter(name) {
            is_literal(part) || spells_extension(part)
        } else {
            !name.starts_with('.') || part.starts_with('.') || self.purpose.takes_dotfiles()
        }
    }
}

fn spells_last_name(globs: &Globs, path: &str, is_specific: impl Fn(&str) -> bool) -> bool {
    let last = path.matches('/').count();
    globs.reach(path, |depth, _, part| depth < last || is_specific(part)) != GlobReach::Nothing
}

/// Whether a part of a glob ends as `*.psd` does.
fn spells_extension(part: &str) -> bool {
    part.rsplit_once('.').is_some_and(|(_, extension)| is_literal(extension))
}

/// What operating systems and editors leave beside the files that people save.
pub(super) fn is_litter(name: &str) -> bool {
    const NAMES: [&str; 5] = [".DS_Store", "Thumbs.db", "ehthumbs.db", "desktop.ini", "__MACOSX"];
    const ENDINGS: [&str; 9] =
        ["~", ".swp", ".swo", ".swx", ".tmp", ".crdownload", ".crswap", "___jb_tmp___", "___jb_old___"];
    NAMES.iter().any(|litter| name.eq_ignore_ascii_case(litter))
        || ENDINGS.iter().any(|ending| name.ends_with(ending))
        || name.starts_with("~$")
        || name.starts_with('#') && name.ends_with('#')
}
