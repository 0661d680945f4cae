//! Finds a program, and all on disk that its results depend on.

use std::path::{Path, PathBuf};

use aigrette::{Contents, Context, Diagnostic, ProjectPath, Result};

use super::Exec;

pub struct Program {
    /// As the config has it.
    pub name: String,
    pub path: PathBuf,
    /// The project's, as an absolute path.
    pub folder: PathBuf,
    pub env: Vec<(String, String)>,
    /// The program itself, and its `inputs`.
    pub reads: Vec<(String, Contents)>,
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
        let mut reads = Vec::from_iter(cx.outside_file(&path)?.map(|program| (String::new(), program)));
        if let Some(globs) = options.inputs.as_ref().filter(|globs| !globs.patterns().is_empty()) {
            let files = cx.outside_files(globs)?;
            let is_idle =
                |&(glob, _): &(usize, _)| !files.iter().any(|file| globs.matching(file.path()).contains(&glob));
            if let Some((_, pattern)) = globs.patterns().iter().enumerate().find(is_idle) {
                let error = Diagnostic::error(format!("`{pattern}` under `inputs` matches no file"));
                return Err(error.help("correct the glob, which starts at the project's folder, or remove it"));
            }
            reads.extend(files.iter().map(|file| (file.path().to_string(), file.contents().clone())));
        }
        let env = options.env.iter().map(|(name, value)| Ok((name.clone(), value.fill(&[], cx)?)));
        Ok(Self { env: env.collect::<Result<_>>()?, name, path, folder, reads })
    }

    /// The file that an argument names, such as a script; or `None` in its place if it looks like one yet to be saved.
    pub fn named(&self, argument: &str, options: &Exec, cx: &Context) -> Option<(String, Option<Contents>)> {
        let value = if argument.starts_with('-') { argument.split_once('=')?.1 } else { argument };
        let is_like_one = || Path::new(value).extension().is_some() && !value.contains(char::is_whitespace);
        let may_be_one = self.folder.join(value).metadata().map_or_else(|_| is_like_one(), |found| found.is_file());
        let is_written = || ProjectPath::new(value).is_ok_and(|path| options.writes.matches(&path));
        (may_be_one && !is_written()).then(|| Some((value.to_owned(), cx.outside_file(value).ok()?)))?
    }

    /// An error if a file that it may have read is no longer the one in the cache's key.
    pub fn check_unchanged(&self, named: &[(String, Option<Contents>)]) -> Result<()> {
        let has_changed = |(path, file): &&(String, Option<Contents>)| {
            file.as_ref().map_or_else(|| self.folder.join(path).is_file(), |file| file.check_unchanged().is_err())
        };
        if let Some((path, _)) = named.iter().find(has_changed) {
            let error = Diagnostic::error(format!("{path}, which `run` names, changed while `{}` ran", self.name));
            return Err(error.help("run again; or if the program writes that file, list it under `writes`"));
        }
        self.reads
            .iter()
            .try_for_each(|(_, file)| file.check_unchanged())
            .map_err(|error| error.help("run again; or if the program writes that file, leave it out of `inputs`"))
    }
}
