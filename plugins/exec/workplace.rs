//! Where a program runs. Its result is reused only if the cache key covers every project file that it can see there.
//!
//! The usual place is a temporary folder with copies of the files that the config declares. A script of the project that
//! declares nothing may import anything, so it runs in the project's folder, and the whole project is in its key.

use std::fs;
use std::path::{Path, PathBuf};

use aigrette::{Context, Diagnostic, Digest, File, Globs, Result};
use foldhash::HashSet;
use tempfile::TempDir;

use super::Exec;
use super::paths::{files_in, is_in_packages, no_scratch};
use super::program::{NamedFile, Program};

/// What tools write as they run, and do not read for their results.
const BY_PRODUCTS: [&str; 2] =
    ["!**/{*.log,*.tsbuildinfo,__pycache__}", "!{.aigrette,target,.venv,venv,.idea,.vscode}"];

/// What can be reached from the project's folder, as far as the cache key covers it.
pub struct ProjectSnapshot {
    pub digest: Digest,
    /// The files that a program is likely to read. Images and sounds are too many to check after each run.
    sources: Vec<File>,
}

impl ProjectSnapshot {
    /// `None` if the project is a part of a larger one, from which a script may import, or if it cannot be listed.
    pub fn of(program: &Program, options: &Exec, cx: &Context) -> Option<Self> {
        let is_top = |folder: &Path| folder.join(".git").exists();
        if !is_top(&program.folder) && program.folder.ancestors().any(is_top) {
            return None;
        }
        let mut files = cx.unwatched_files(&Globs::new(["**"].into_iter().chain(BY_PRODUCTS)).ok()?).ok()?;
        // Empty files are locks and stamps, which come and go.
        files
            .retain(|file| !options.writes.matches(file.path()) && !file.contents().size().is_ok_and(|size| size == 0));
        // A script may ask Git for the commit.
        let commits = cx.unwatched_files(&Globs::new([".git/{HEAD,packed-refs}", ".git/refs/{heads,tags}/**"]).ok()?);
        files.extend(commits.ok()?);
        let mut listed = Vec::new();
        for file in &files {
            listed.extend(format!("{}\0{}\0", file.path(), file.contents().digest().ok()?).bytes());
        }
        files.retain(|file| !super::super::media::is_compressed(file.path()));
        Some(Self { digest: Digest::of(&listed), sources: files })
    }

    pub fn is_unchanged(&self) -> bool {
        self.sources.iter().all(|file| file.contents().check_unchanged().is_ok())
    }
}

/// A temporary working folder with copies of what the program may read, at the paths that those have in the project.
pub struct Sandbox {
    top: TempDir,
    copies: HashSet<PathBuf>,
}

impl Sandbox {
    pub fn new(program: &Program, named: &[NamedFile]) -> Result<Self> {
        let Program { folder: project, toolchain, .. } = program;
        // Bundlers write the way to each package into comments and source maps. From inside the project that way is the
        // same on every machine.
        let parent = if toolchain.packages.is_empty() { std::env::temp_dir() } else { project.clone() };
        let top = tempfile::Builder::new().prefix(".aigrette-run-").tempdir_in(parent).map_err(no_scratch)?;
        let mut sandbox = Self { top, copies: HashSet::default() };
        let folder = sandbox.folder();
        fs::create_dir(&folder).map_err(no_scratch)?;
        let declared = program.inputs.iter().chain(&toolchain.settings).map(|file| Path::new(file.path().as_str()));
        let named = named.iter().filter(|(_, file)| file.is_some()).map(|(path, _)| Path::new(path));
        for path in
            declared.chain(named).chain(program.script()).filter(|path| path.is_relative() && !is_in_packages(path))
        {
            let copy = folder.join(path);
            if sandbox.copies.insert(copy.clone()) {
                let made =
                    fs::create_dir_all(copy.with_file_name("")).and_then(|()| fs::copy(project.join(path), &copy));
                made.map_err(|error| no_scratch(error).file(path.display()))?;
            }
        }
        if toolchain.packages.contains(&project.join("node_modules")) {
            // Where links are not allowed, Node finds the same folder by looking upwards.
            #[cfg(unix)]
            std::os::unix::fs::symlink(project.join("node_modules"), folder.join("node_modules"))
                .map_err(no_scratch)?;
        }
        Ok(sandbox)
    }

    pub fn folder(&self) -> PathBuf {
        self.top.path().join("project")
    }

    /// A note if the program has made files here, which go with the folder.
    pub fn leftovers(&self, name: &str) -> Option<Diagnostic> {
        let made = files_in(&self.folder(), false).ok()?.into_iter().find(|(_, place)| !self.copies.contains(place))?;
        let note = Diagnostic::info(format!("`{name}` wrote {} into its temporary working folder", made.0));
        Some(note.help("to have such files in the project, list them under `writes`"))
    }
}
