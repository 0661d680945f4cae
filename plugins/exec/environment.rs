//! The environment variables of a program. It gets only those that are in the cache key, so a result that was made for
//! staging is never reused for production.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use aigrette::{Context, Result};

use super::Exec;

/// What programs need in order to start, and to find their libraries and their own settings.
const SYSTEM: &str = "PATH HOME LANG LC_ALL TZ SOURCE_DATE_EPOCH LD_LIBRARY_PATH DYLD_* \
    JAVA_HOME VIRTUAL_ENV CONDA_PREFIX CARGO_HOME RUSTUP_HOME VOLTA_HOME ASDF_* PYENV_* DOTNET_ROOT \
    SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT USERPROFILE APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES*";

pub struct Environment {
    pub variables: BTreeMap<OsString, OsString>,
    /// What stands for the variables in a cache key.
    pub key: Vec<(OsString, Vec<OsString>)>,
}

impl Environment {
    pub fn of(options: &Exec, project: &Path, cx: &Context) -> Result<Self> {
        let is_passed = |name: &OsString| {
            // Windows ignores letter case in these names.
            let fold = |name: &str| if cfg!(windows) { name.to_uppercase() } else { name.to_owned() };
            let name = fold(&name.to_string_lossy());
            let mut patterns = SYSTEM.split(' ').chain(options.pass_env.iter().map(String::as_str)).map(fold);
            patterns.any(|pattern| pattern.strip_suffix('*').map_or(pattern == name, |start| name.starts_with(start)))
        };
        let mut variables: BTreeMap<_, _> =
            std::env::vars_os().filter(|(name, _)| !options.cache || is_passed(name)).collect();
        for (name, value) in &options.env {
            variables.insert(name.into(), value.fill(&[], cx)?.into());
        }
        Ok(Self { key: key(&variables, project), variables })
    }
}

/// Version managers give each terminal a `PATH` with its own link to the same folder, and each checkout of a project has
/// its own path. Neither is a reason to run again.
fn key(variables: &BTreeMap<OsString, OsString>, project: &Path) -> Vec<(OsString, Vec<OsString>)> {
    let project = project.canonicalize().unwrap_or_default();
    let folders = |value: &OsString| {
        let mut seen = foldhash::HashSet::default();
        let real = std::env::split_paths(value).filter_map(|folder| folder.canonicalize().ok());
        let real = real.map(|folder| folder.strip_prefix(&project).unwrap_or(&folder).as_os_str().to_owned());
        real.filter(|folder| seen.insert(folder.clone())).collect()
    };
    let key = |(name, value): (&OsString, &OsString)| {
        (name.clone(), if name.eq_ignore_ascii_case("PATH") { folders(value) } else { vec![value.clone()] })
    };
    variables.iter().map(key).collect()
}
