//! Finds a program, and all on disk that its results depend on.

use std::path::{Path, PathBuf};

use aigrette::{Contents, Context, Diagnostic, Result};

use super::Exec;

pub struct Program {
    /// As the config has it.
    pub name: String,
    pub path: PathBuf,
    /// The project's, as an absolute path.
    pub folder: PathBuf,
    pub env: Vec<(String, String)>,
    /// The program itself, its `inputs`, and the files that its arguments name, such as a script.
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
        for argument in &options.run[1..] {
            let argument = argument.fill(&[], cx)?;
            let value = if argument.starts_with('-') {
                argument.split_once('=').map_or("", |split| split.1)
            } else {
                &argument
            };
            if may_be_a_file(value, &folder) {
                reads.extend(cx.outside_file(value).ok().flatten().map(|file| (value.to_owned(), file)));
            }
        }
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
}

/// Whether it is one, or looks like one that is yet to be saved.
fn may_be_a_file(text: &str, folder: &Path) -> bool {
    let is_like_one = || Path::new(text).extension().is_some() && !text.contains(char::is_whitespace);
    folder.join(text).metadata().map_or_else(|_| is_like_one(), |found| found.is_file())
}
