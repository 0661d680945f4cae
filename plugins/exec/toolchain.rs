//! The installed packages that a program may load, and the files that tell which versions they are.

use std::fs;
use std::path::{Path, PathBuf};

use aigrette::{Contents, Context, File, Globs, Result};

use super::paths::is_in_packages;

/// The files at the top of a project in which tools look for their settings, and those that tell the packages' versions.
const SETTINGS: [&str; 4] = [
    "{package,package-lock,npm-shrinkwrap,deno,jsconfig,tsconfig,tsconfig.*}.json",
    "{yarn.lock,pnpm-lock.yaml,bun.lock,bun.lockb,deno.lock,.pnp.cjs,.pnp.loader.mjs}",
    "{*.config.*,.*rc,.*rc.*,.tool-versions,.node-version,.python-version}",
    "!.{npmrc,netrc,envrc}",
];

/// What package managers leave in `node_modules` to say what they have installed.
const RECEIPTS: [&str; 4] = [".package-lock.json", ".pnpm/lock.yaml", ".yarn-state.yml", ".yarn-integrity"];

/// The packages and settings that a tool from the JavaScript world, or any script, finds by itself.
#[derive(Default)]
pub struct Toolchain {
    pub settings: Vec<File>,
    pub receipts: Vec<Contents>,
    /// The `node_modules` folders of the project and above it.
    pub packages: Vec<PathBuf>,
    /// A package that is a link to source code, as in a workspace. It changes with no change to a lock file.
    pub linked: Option<PathBuf>,
}

impl Toolchain {
    pub fn of(project: &Path, cx: &Context) -> Result<Self> {
        let packages: Vec<_> =
            project.ancestors().map(|above| above.join("node_modules")).filter(|at| at.is_dir()).collect();
        let receipts = packages.iter().flat_map(|folder| RECEIPTS.map(|name| folder.join(name)));
        let receipts = receipts.filter_map(|path| cx.outside_file(path).transpose()).collect::<Result<_>>()?;
        let settings = cx.outside_files_with_dotfiles(&Globs::new(SETTINGS)?)?;
        Ok(Self { settings, receipts, linked: linked_package(&packages), packages })
    }
}

fn linked_package(packages: &[PathBuf]) -> Option<PathBuf> {
    let inside = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_scope = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"@"));
    let all = packages.iter().flat_map(|folder| inside(folder));
    let all = all.flat_map(|path| if is_scope(&path) { inside(&path).collect() } else { vec![path] });
    all.filter(|path| path.is_symlink() && path.canonicalize().is_ok_and(|real| !is_in_packages(&real))).min()
}
