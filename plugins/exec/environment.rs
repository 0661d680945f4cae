//! The environment variables of a program. It gets only those that are in the cache key, so a result that was made for
//! staging is never reused for production.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use aigrette::{Context, Result};

use super::Exec;

/// What programs need in order to start, and to find their libraries and their own settings.
const SYSTEM: &str = "PATH HOME LANG LC_ALL TZ SOURCE_DATE_EPOCH LD_LIBRARY_PATH DYLD_* \
    JAVA_HOME VIRTUAL_ENV CONDA_PREFIX CARGO_HOME RUSTUP_HOME VOLTA_HOME ASDF_* DOTNET_ROOT \
    SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT USERPROFILE APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES*";

/// A larger file is a program or a bundle, and is not searched for the programs that it starts.
const LARGEST_SCRIPT: u64 = 32 << 10;

pub struct Variables {
    pub variables: BTreeMap<OsString, OsString>,
    /// What stands for the variables in a cache key.
    pub key: Vec<(OsString, Vec<OsString>)>,
}

impl Variables {
    /// `program` is the path of the program's own file.
    pub fn of(options: &Exec, program: &Path, project: &Path, cx: &Context) -> Result<Self> {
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
        let words = words(options, program, project, cx);
        let key = |(name, value): (&OsString, &OsString)| {
            (
                name.clone(),
                if name.eq_ignore_ascii_case("PATH") { programs(&words, value, project) } else { vec![value.clone()] },
            )
        };
        Ok(Self { key: variables.iter().map(key).collect(), variables })
    }
}

/// The words in `run`, and in the scripts that it names. Any of them may be a program that is started by its name.
fn words(options: &Exec, program: &Path, project: &Path, cx: &Context) -> BTreeSet<String> {
    let arguments: Vec<String> = options.run.iter().filter_map(|argument| argument.fill(&[], cx).ok()).collect();
    let files = arguments.iter().map(|argument| project.join(argument)).chain([program.to_owned()]);
    let is_small = |path: &PathBuf| path.metadata().is_ok_and(|found| found.is_file() && found.len() <= LARGEST_SCRIPT);
    let scripts: Vec<String> = files.filter(is_small).filter_map(|path| std::fs::read_to_string(path).ok()).collect();
    let words = arguments
        .iter()
        .chain(&scripts)
        .flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && !"-_.+".contains(c)));
    words.filter(|word| word.starts_with(char::is_alphanumeric)).map(str::to_owned).collect()
}

/// What stands for the `PATH` in a key: the programs that it gives for these words. `npm run` and version managers add
/// folders to the `PATH`, and that is no reason to run again unless another program is found there.
fn programs(words: &BTreeSet<String>, search_path: &OsString, project: &Path) -> Vec<OsString> {
    let project = project.canonicalize().unwrap_or_default();
    let found =
        words.iter().filter_map(|word| which::which_in(word, Some(search_path), &project).ok()?.canonicalize().ok());
    found.map(|path| path.strip_prefix(&project).unwrap_or(&path).as_os_str().to_owned()).collect()
}
