//! Finds a program, and all on disk that its results depend on.

use std::path::{Path, PathBuf};

use aigrette::{Contents, Context, Diagnostic, File, ProjectPath, Result};

use super::Exec;
use super::environment::Variables;
use super::paths::is_in_packages;
use super::toolchain::Toolchain;

/// Programs that run JavaScript, and so may load the project's packages.
const LAUNCHERS: [&str; 9] = ["bun", "bunx", "deno", "node", "npm", "npx", "pnpm", "pnpx", "yarn"];

/// The path in an argument, and the file there. It is `None` if the path looks like that of a file yet to be saved.
pub type NamedFile = (String, Option<Contents>);

pub struct Program {
    /// As the config has it.
    pub name: String,
    pub path: PathBuf,
    /// The project's, as an absolute path.
    pub folder: PathBuf,
    pub environment: Variables,
    /// The program's own file.
    pub file: Option<Contents>,
    is_script: bool,
    pub inputs: Vec<File>,
    pub toolchain: Toolchain,
}

impl Program {
    pub fn find(options: &Exec, cx: &Context) -> Result<Self> {
        let (name, folder) = (options.run[0].fill(&[], cx)?, std::path::absolute(cx.project_dir().join("."))?);
        let system = std::env::var_os("PATH").unwrap_or_default();
        let places = [folder.join("node_modules").join(".bin")].into_iter().chain(std::env::split_paths(&system));
        let Ok(path) = which::which_in(&name, std::env::join_paths(places).ok().or(Some(system)), &folder) else {
            // Watch mode is to see it appear.
            let is_there = cx.outside_file(&name).is_ok_and(|found| found.is_some());
            return Err(Diagnostic::error(format!("there is no program `{name}`")).help(match name.contains(' ') {
                _ if is_there => "make the file executable and give it as `./name`, or put its interpreter before it",
                true => "no shell reads `run`, so list each argument by itself",
                false => "install it, or give its path from the project's folder",
            }));
        };
        let (file, mut inputs) = (cx.outside_file(&path)?, Vec::new());
        if let Some(globs) = options.inputs.as_ref().filter(|globs| !globs.patterns().is_empty()) {
            inputs = cx.outside_files_with_dotfiles(globs)?;
            let is_idle = |&(glob, pattern): &(usize, &String)| {
                !pattern.starts_with('!') && !inputs.iter().any(|file| globs.matching(file.path()).contains(&glob))
            };
            if let Some((_, pattern)) = globs.patterns().iter().enumerate().find(is_idle) {
                let error = Diagnostic::error(format!("`{pattern}` under `inputs` matches no file"));
                return Err(error.help("correct the glob, which starts at the project's folder, or remove it"));
            }
            inputs.retain(|file| !options.writes.matches(file.path()));
        }
        let is_script = file.as_ref().is_some_and(|file| file.start(2).is_ok_and(|start| start == b"#!"))
            || path.extension().is_some_and(|end| end.eq_ignore_ascii_case("cmd") || end.eq_ignore_ascii_case("bat"));
        let is_launcher = path.file_stem().is_some_and(|stem| LAUNCHERS.iter().any(|launcher| stem == *launcher));
        // A converter such as ffmpeg need not run again on every sound when a package is updated.
        let has_toolchain = is_script || is_launcher || is_in_packages(&path) || options.inputs.is_some();
        let toolchain = if has_toolchain { Toolchain::of(&folder, cx)? } else { Toolchain::default() };
        Ok(Self {
            environment: Variables::of(options, &path, &folder, cx)?,
            name,
            path,
            folder,
            file,
            is_script,
            inputs,
            toolchain,
        })
    }

    /// The program's path in the project, if it is a script of the project's own.
    pub fn script(&self) -> Option<&Path> {
        self.path.strip_prefix(&self.folder).ok().filter(|path| self.is_script && !is_in_packages(path))
    }

    /// The files that every run may read, with their paths.
    pub fn reads(&self) -> Vec<(&str, &Contents)> {
        let listed =
            self.inputs.iter().chain(&self.toolchain.settings).map(|file| (file.path().as_str(), file.contents()));
        listed.chain(self.file.iter().chain(&self.toolchain.receipts).map(|file| ("", file))).collect()
    }

    /// The file that an argument names, such as a script.
    pub fn named(&self, argument: &str, options: &Exec, cx: &Context) -> Option<NamedFile> {
        let value = value_of(argument)?;
        let is_like_one = || Path::new(value).extension().is_some() && !value.contains(char::is_whitespace);
        let may_be_one = self.folder.join(value).metadata().map_or_else(|_| is_like_one(), |found| found.is_file());
        let is_written = || ProjectPath::new(value).is_ok_and(|path| options.writes.matches(&path));
        (may_be_one && !is_written()).then(|| Some((value.to_owned(), cx.outside_file(value).ok()?)))?
    }

    /// An error if a file that it may have read is no longer the one in the cache's key.
    pub fn check_unchanged(&self, named: &[NamedFile]) -> Result<()> {
        let has_changed = |(path, file): &&NamedFile| {
            file.as_ref().map_or_else(|| self.folder.join(path).is_file(), |file| file.check_unchanged().is_err())
        };
        if let Some((path, _)) = named.iter().find(has_changed) {
            let error = Diagnostic::error(format!("{path}, which `run` names, changed while `{}` ran", self.name));
            return Err(error.help("run again; or if the program writes that file, list it under `writes`"));
        }
        self.reads()
            .iter()
            .try_for_each(|(_, file)| file.check_unchanged())
            .map_err(|error| error.help("run again; or if the program writes that file, leave it out of `inputs`"))
    }
}

/// The part of an argument that may be a path: all of it, or what follows the `=` of a flag.
pub fn value_of(argument: &str) -> Option<&str> {
    if argument.starts_with('-') { Some(argument.split_once('=')?.1) } else { Some(argument) }
}
