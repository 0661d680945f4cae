//! One run of a program. It gets copies in a temporary folder, so it cannot change a source through `{input}`.

use std::fs;
use std::io::Write;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::time::Duration;

use aigrette::{Batch, Context, Diagnostic, File, ProjectPath, Result, Work};

use super::super::pattern::{OF_PATH, words_of};
use super::paths::{climbs, is_folder, is_in_packages, no_scratch};
use super::program::value_of;
use super::workplace::{ProjectSnapshot, Sandbox};
use super::{Exec, Program, process};

/// What stands for the temporary folder in a key. No argument can have it.
const COPIES: &str = "\0";

pub struct Job<'a> {
    pub options: &'a Exec,
    pub program: &'a Program,
    /// One, unless it runs `once`.
    pub files: &'a [File],
    /// Taken by the first job that runs in the project's folder.
    pub snapshot: &'a OnceLock<Option<ProjectSnapshot>>,
}

impl Job<'_> {
    fn words(&self) -> Vec<(&str, &str)> {
        if self.options.once { Vec::new() } else { words_of(self.files[0].path()) }
    }

    /// The path of the result, which is a folder's if it is empty or ends in `/`.
    pub fn target(&self, cx: &Context) -> Result<String> {
        let Some(pattern) = &self.options.output else {
            return Ok(if self.options.once { String::new() } else { self.files[0].path().to_string() });
        };
        let path = pattern.fill_path(&self.words(), cx)?;
        Ok(match is_folder(&path) {
            true => ProjectPath::new(&format!("{path}_"))?.as_str().strip_suffix('_').unwrap_or_default().to_owned(),
            false => ProjectPath::new(&path)?.to_string(),
        })
    }

    /// Those for the files in this temporary folder. The paths there are absolute, so none can be taken for a flag.
    fn arguments(&self, scratch: &Path, cx: &Context) -> Result<Vec<String>> {
        let place = |side: &str, path: &str| within(&scratch.join(side), path).to_string_lossy().into_owned();
        let input = place("in", if self.options.once { "" } else { self.files[0].path().as_str() });
        let output = place("out", &self.target(cx)?);
        let mut words = [self.words(), vec![("input", &input), ("output", &output)]].concat();
        // Or else `{dir}/{name}` would start at the disk's root.
        words.iter_mut().filter(|word| **word == ("dir", "")).for_each(|(_, dir)| *dir = ".");
        let mut arguments = Vec::new();
        for pattern in &self.options.run[1..] {
            if pattern.is_only("inputs") {
                arguments.extend(self.files.iter().map(|file| place("in", file.path().as_str())));
                continue;
            }
            let argument = arguments.push_mut(pattern.fill(&words, cx)?);
            if pattern.starts_with_any(&OF_PATH) && argument.starts_with(['-', '@']) {
                let error = Diagnostic::error(format!("the program could take the name `{argument}` for a flag"));
                return Err(error.help("rename the file, or put `./` before the placeholder"));
            }
        }
        Ok(arguments)
    }

    /// The files that the program makes, from the cache if it has made them before.
    pub fn results(&self, cx: &Context) -> Result<Batch> {
        let Program { name, environment, toolchain, .. } = self.program;
        let files: Vec<_> = self.files.iter().map(|file| (file.path(), file.contents())).collect();
        let arguments = self.arguments(Path::new(COPIES), cx)?;
        let on_disk = arguments.iter().filter(|argument| !argument.contains(COPIES));
        let named: Vec<_> = on_disk.filter_map(|argument| self.program.named(argument, self.options, cx)).collect();
        let paths = paths_in(&arguments);
        let is_sandboxed = self.is_sandboxed(&paths);
        let snapshot = self.snapshot.get().filter(|_| !is_sandboxed).and_then(Option::as_ref);
        let Exec { once, cache, writes, .. } = self.options;
        let options = (once, cache, writes.patterns(), self.options.delivery() as u8, self.options.is_given_files());
        let key = (options, self.target(cx)?, files, &environment.key, self.program.reads(), &named);
        cx.cached_by_key(
            &(&arguments, key, is_sandboxed, &toolchain.linked, snapshot.map(|snapshot| snapshot.digest)),
            |work| {
                match self.files {
                    [file] if !self.options.once => work.describe(format_args!("`{name}` on {}", file.path()), [file]),
                    files => work.describe(format_args!("`{name}`"), files),
                }
                let scratch = tempfile::Builder::new().prefix("aigrette-").tempdir().map_err(no_scratch)?;
                let scratch = std::path::absolute(scratch.path())?;
                let sandbox = is_sandboxed.then(|| Sandbox::new(self.program, &named)).transpose()?;
                self.run(&scratch, sandbox.as_ref(), work, cx)?;
                self.program.check_unchanged(&named)?;
                let unseen = match &toolchain.linked {
                    _ if !self.options.cache => Some("`cache` is false".to_owned()),
                    Some(link) => Some(format!("{} is a link to source code", link.display())),
                    None if is_sandboxed => None,
                    None if paths.iter().any(|path| climbs(path)) => Some("an argument leaves the project".to_owned()),
                    None if snapshot.is_some_and(ProjectSnapshot::is_unchanged) => None,
                    None => Some(
                        "it may read files that the cache cannot check; list what it reads under `inputs`".to_owned(),
                    ),
                };
                if let Some(reason) = unseen {
                    work.forbid_reuse();
                    work.report(self.about(Diagnostic::note(format!("`{name}` will run again next time: {reason}"))));
                }
                sandbox
                    .iter()
                    .filter_map(|sandbox| sandbox.leftovers(name))
                    .for_each(|note| work.report(self.about(note)));
                self.collect(&scratch, work, cx)
            },
        )
    }

    /// Whether it runs among copies, and not in the project's folder. `paths` are the arguments that may be paths.
    fn is_sandboxed(&self, paths: &[&str]) -> bool {
        let Exec { cache, inputs, writes, .. } = self.options;
        let is_in_project = |path: &&str| {
            let place = Path::new(path);
            !path.is_empty() && place.is_relative() && !is_in_packages(place) && self.program.folder.join(path).exists()
        };
        let is_declared = inputs.is_some() || self.program.script().is_none() && !paths.iter().any(is_in_project);
        *cache && is_declared && writes.patterns().is_empty() && !paths.iter().any(|path| climbs(path))
    }

    /// Takes the snapshot if this job needs it. That uses all threads, so it is done before the jobs run side by side.
    pub fn prepare(&self, cx: &Context) {
        let arguments = self.arguments(Path::new(COPIES), cx).unwrap_or_default();
        if self.options.cache && !self.is_sandboxed(&paths_in(&arguments)) {
            self.snapshot.get_or_init(|| ProjectSnapshot::of(self.program, self.options, cx));
        }
    }

    fn run(&self, scratch: &Path, sandbox: Option<&Sandbox>, work: &mut Work, cx: &Context) -> Result<()> {
        let (Program { name, path, folder, environment, .. }, timeout) = (self.program, self.options.timeout);
        let create = |path: PathBuf| fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::File::create(path));
        for file in self.files {
            let mut copy = create(within(&scratch.join("in"), file.path().as_str())).map_err(no_scratch)?;
            file.contents().stream(|bytes| copy.write_all(bytes).map_err(no_scratch))?;
        }
        let target = self.target(cx)?;
        let holder = within(&scratch.join("out"), target.rsplit_once('/').map_or("", |(folder, _)| folder));
        [holder, scratch.join("in"), scratch.join("tmp")]
            .iter()
            .try_for_each(fs::create_dir_all)
            .map_err(no_scratch)?;
        let stdin = match self.options.once || self.options.is_given_files() {
            true => Stdio::null(),
            false => fs::File::open(within(&scratch.join("in"), self.files[0].path().as_str()))?.into(),
        };
        // Files never fill up, as pipes do, and no child of the program can hold them open against us.
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| create(scratch.join(name)).map_err(no_scratch));
        let folder = sandbox.map_or_else(|| folder.clone(), Sandbox::folder);
        let mut command =
            Command::new(self.program.script().map_or_else(|| path.clone(), |script| folder.join(script)));
        command
            .env_clear()
            .envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, scratch.join("tmp"))))
            .envs(&environment.variables);
        command.args(self.arguments(scratch, cx)?).current_dir(&folder).stdin(stdin).stdout(stdout?).stderr(stderr?);
        let status = process::run(&mut command, Duration::from_secs(timeout.into()), || work.is_interrupted());

        let said = self.said(scratch).replace(&format!("{}{MAIN_SEPARATOR}", folder.display()), "");
        let (cause, remedy) = match status {
            Ok(Some(status)) if status.success() => {
                let note = Diagnostic::note(format!("`{name}` said:")).quote(&said);
                (!said.is_empty()).then(|| work.report(self.about(note)));
                return Ok(());
            }
            Ok(Some(status)) if sandbox.is_some() => (
                format!("`{name}` failed ({status})"),
                "fix what it names; if it misses a file or a variable, list that under `inputs` or `pass-env`",
            ),
            Ok(Some(status)) => (
                format!("`{name}` failed ({status})"),
                "fix what it names; if it misses a variable, list that under `pass-env`",
            ),
            Ok(None) if work.is_interrupted() => (format!("`{name}` was interrupted"), "run again"),
            Ok(None) => (format!("`{name}` was killed after {timeout} s"), "raise `timeout`, or see what it waits for"),
            Err(error) => (format!("cannot run `{name}`: {error}"), "check the program, and the length of `run`"),
        };
        Err(Diagnostic::error(cause).quote(&said).help(remedy))
    }

    pub fn about(&self, diagnostic: Diagnostic) -> Diagnostic {
        if self.options.once { diagnostic } else { diagnostic.file(self.files[0].path()) }
    }
}

/// The arguments that may be paths from the project's folder.
fn paths_in(arguments: &[String]) -> Vec<&str> {
    arguments.iter().filter(|argument| !argument.contains(COPIES)).filter_map(|argument| value_of(argument)).collect()
}

fn within(folder: &Path, path: &str) -> PathBuf {
    path.split('/').filter(|part| !part.is_empty()).fold(folder.to_owned(), |folder, part| folder.join(part))
}
