//! One run of a program. It gets copies in a temporary folder, so it cannot change a source through `{input}`.

use std::fs;
use std::io::Write;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use aigrette::{Batch, Context, Diagnostic, File, ProjectPath, Result, Work};

use super::super::pattern::{OF_PATH, words_of};
use super::options::Delivery;
use super::{Exec, Program, process};

/// How many of the last lines to show of what a program said.
const LINES: usize = 20;
/// What stands for the temporary folder in a key. No argument can have it.
const COPIES: &str = "\0";

pub struct Job<'a> {
    pub options: &'a Exec,
    pub program: &'a Program,
    /// One, unless it runs `once`.
    pub files: &'a [File],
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
        let Program { name, env, reads, .. } = self.program;
        let files: Vec<_> = self.files.iter().map(|file| (file.path(), file.contents())).collect();
        let arguments = self.arguments(Path::new(COPIES), cx)?;
        let on_disk = arguments.iter().filter(|argument| !argument.contains(COPIES));
        let named: Vec<_> = on_disk.filter_map(|argument| self.program.named(argument, self.options, cx)).collect();
        cx.cached(&(&arguments, self.target(cx)?, files, env, reads, &named), |work| {
            match self.files {
                [file] if !self.options.once => work.describe(format_args!("`{name}` on {}", file.path()), [file]),
                files => work.describe(format_args!("`{name}`"), files),
            }
            let scratch = tempfile::Builder::new().prefix("aigrette-").tempdir().map_err(no_scratch)?;
            let scratch = std::path::absolute(scratch.path())?;
            self.run(&scratch, work, cx)?;
            self.program.check_unchanged(&named)?;
            self.collect(&scratch, work, cx)
        })
    }

    fn run(&self, scratch: &Path, work: &mut Work, cx: &Context) -> Result<()> {
        let (Program { name, path, folder, env, .. }, timeout) = (self.program, self.options.timeout);
        let create = |path: PathBuf| fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::File::create(path));
        for file in self.files {
            let mut copy = create(within(&scratch.join("in"), file.path().as_str())).map_err(no_scratch)?;
            file.contents().stream(|bytes| copy.write_all(bytes).map_err(no_scratch))?;
        }
        let target = self.target(cx)?;
        let holder = within(&scratch.join("out"), target.rsplit_once('/').map_or("", |(folder, _)| folder));
        [holder, scratch.join("in")].iter().try_for_each(fs::create_dir_all).map_err(no_scratch)?;
        let stdin = match self.options.once || self.options.is_given_files() {
            true => Stdio::null(),
            false => fs::File::open(within(&scratch.join("in"), self.files[0].path().as_str()))?.into(),
        };
        // Files never fill up, as pipes do, and no child of the program can hold them open against us.
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| create(scratch.join(name)).map_err(no_scratch));
        let mut command = Command::new(path);
        command.args(self.arguments(scratch, cx)?).envs(env.iter().cloned()).current_dir(folder);
        let status =
            process::run(command.stdin(stdin).stdout(stdout?).stderr(stderr?), Duration::from_secs(timeout.into()));

        let said = self.said(scratch);
        let (cause, remedy) = match status {
            Ok(Some(status)) if status.success() => {
                let note = Diagnostic::note(format!("`{name}` said:")).quote(&said);
                (!said.is_empty()).then(|| work.report(self.about(note)));
                return Ok(());
            }
            Ok(Some(status)) => (format!("`{name}` failed ({status})"), "mend what it names, or correct `run`"),
            Ok(None) => (format!("`{name}` was killed after {timeout} s"), "raise `timeout`, or see what it waits for"),
            Err(error) => (format!("cannot run `{name}`: {error}"), "check the program, and the length of `run`"),
        };
        Err(Diagnostic::error(cause).quote(&said).help(remedy))
    }

    /// The end of its messages, with the paths of the project for those of the copies.
    fn said(&self, scratch: &Path) -> String {
        let streams = if self.options.delivery() == Delivery::Stdout { &["stderr"][..] } else { &["stdout", "stderr"] };
        let read = |name| String::from_utf8_lossy(&fs::read(scratch.join(name)).unwrap_or_default()).into_owned();
        let mut text =
            anstream::adapter::strip_str(&streams.iter().map(read).collect::<Vec<_>>().join("\n")).to_string();
        for side in ["in", "out"] {
            text = text.replace(&format!("{}{MAIN_SEPARATOR}", scratch.join(side).display()), "");
        }
        let lines: Vec<&str> = text.split(['\n', '\r']).map(str::trim_end).filter(|line| !line.is_empty()).collect();
        let shown = lines[lines.len().saturating_sub(LINES)..].iter().map(|line| line.chars().take(400).collect());
        shown.collect::<Vec<String>>().join("\n")
    }

    fn collect(&self, scratch: &Path, work: &mut Work, cx: &Context) -> Result<Batch> {
        let (name, target, delivery) = (&self.program.name, self.target(cx)?, self.options.delivery());
        let files = match delivery {
            Delivery::None => return Ok(Batch::default()),
            Delivery::Stdout => vec![(ProjectPath::new(&target)?, fs::read(scratch.join("stdout"))?)],
            Delivery::Output => files_in(&scratch.join("out"))?,
            Delivery::Input => files_in(&scratch.join("in"))?,
        };
        let is_blank =
            self.files.iter().all(|file| file.contents().size().is_ok_and(|size| size == 0)) && !self.options.once;
        if delivery == Delivery::Stdout && files[0].1.is_empty() && !is_blank {
            return Err(Diagnostic::error(format!("`{name}` printed nothing")).quote(&self.said(scratch)).help(
                "give it `{output}` to write; or set `result` to `input` if it works in place, or to `none` if it only checks",
            ));
        }
        let is_wanted = |path: &ProjectPath| is_folder(&target) || path.as_str() == target;
        if !files.iter().any(|(path, _)| is_wanted(path)) && (delivery == Delivery::Output || !self.options.once) {
            let error = Diagnostic::error(format!("`{name}` left no result for `{target}`")).quote(&self.said(scratch));
            return Err(error
                .help("check where `run` has `{output}`; if the program names its files itself, end `output` in `/`"));
        }
        let mark = aho_corasick::AhoCorasick::new(scratch.file_name().map(|name| name.as_encoded_bytes()))?;
        for (path, _) in files.iter().filter(|(_, bytes)| mark.is_match(bytes)) {
            let warning =
                Diagnostic::warning(format!("`{name}` wrote a temporary path into it, so clean builds will differ"));
            work.report(warning.file(path).help("have it read standard input or `{path}`, or leave the path out"));
        }
        Ok(Batch(files.into_iter().map(|(path, bytes)| (path, bytes.into())).collect()))
    }

    pub fn about(&self, diagnostic: Diagnostic) -> Diagnostic {
        if self.options.once { diagnostic } else { diagnostic.file(self.files[0].path()) }
    }
}

pub fn is_folder(target: &str) -> bool {
    target.is_empty() || target.ends_with('/')
}

fn within(folder: &Path, path: &str) -> PathBuf {
    path.split('/').filter(|part| !part.is_empty()).fold(folder.to_owned(), |folder, part| folder.join(part))
}

fn files_in(folder: &Path) -> Result<Vec<(ProjectPath, Vec<u8>)>> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            let path = entry.path().strip_prefix(folder)?.to_string_lossy().replace(MAIN_SEPARATOR, "/");
            files.push((ProjectPath::new(&path)?, fs::read(entry.path())?));
        }
    }
    Ok(files)
}

fn no_scratch(error: std::io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot write a temporary file: {error}"))
        .help("free some space in the system's temporary folder, or name another in TMPDIR or TMP")
}
