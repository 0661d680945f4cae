//! Reads what a program said and what it made, from the temporary folder of its run.

use std::fs;
use std::io::{self, Read, Seek};

use aigrette::{Batch, Contents, Context, Diagnostic, ProjectPath, Result, Work};
use std::path::{MAIN_SEPARATOR, Path};

use super::job::Job;
use super::options::Delivery;
use super::paths::{files_in, is_folder, no_scratch};

/// How many of the last lines to show of what a program said.
const LINES: usize = 20;
/// How many of the last bytes to look for those lines in.
const TAIL: u64 = 1 << 20;

impl Job<'_> {
    /// The end of its messages, with the paths of the project for those of the copies.
    pub fn said(&self, scratch: &Path) -> String {
        let streams = if self.options.delivery() == Delivery::Stdout { &["stderr"][..] } else { &["stdout", "stderr"] };
        let read = |name| String::from_utf8_lossy(&tail(&scratch.join(name)).unwrap_or_default()).into_owned();
        let mut text =
            anstream::adapter::strip_str(&streams.iter().map(read).collect::<Vec<_>>().join("\n")).to_string();
        for side in ["in", "out"] {
            text = text.replace(&format!("{}{MAIN_SEPARATOR}", scratch.join(side).display()), "");
        }
        let lines: Vec<&str> = text.split(['\n', '\r']).map(str::trim_end).filter(|line| !line.is_empty()).collect();
        let shown = lines[lines.len().saturating_sub(LINES)..].iter().map(|line| line.chars().take(400).collect());
        shown.collect::<Vec<String>>().join("\n")
    }

    pub fn collect(&self, scratch: &Path, work: &mut Work, cx: &Context) -> Result<Batch> {
        let (name, target, delivery) = (&self.program.name, self.target(cx)?, self.options.delivery());
        let files = match delivery {
            Delivery::None => return Ok(Batch::default()),
            Delivery::Stdout => vec![(ProjectPath::new(&target)?, scratch.join("stdout"))],
            Delivery::Output => files_in(&scratch.join("out"), true)?,
            Delivery::Input => files_in(&scratch.join("in"), true)?,
        };
        let is_blank =
            self.files.iter().all(|file| file.contents().size().is_ok_and(|size| size == 0)) && !self.options.once;
        if delivery == Delivery::Stdout && files[0].1.metadata()?.len() == 0 && !is_blank {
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
        let marks = scratch.file_name().map(|name| name.as_encoded_bytes()).into_iter().chain([&b".aigrette-run-"[..]]);
        let (marks, mut results) = (aho_corasick::AhoCorasick::new(marks)?, Vec::new());
        for (path, place) in files {
            if marks.stream_find_iter(fs::File::open(&place)?).next().is_some() {
                let warning = Diagnostic::warning(format!(
                    "`{name}` wrote a temporary path into it, so clean builds will differ"
                ));
                work.report(warning.file(&path).help("have it read standard input or `{path}`, or leave the path out"));
            }
            results.push((path, read(&place)?));
        }
        Ok(Batch(results))
    }
}

/// A large result, such as a video, stays on disk.
fn read(place: &Path) -> Result<Contents> {
    if place.metadata()?.len() < 16 << 20 {
        return Ok(fs::read(place)?.into());
    }
    Contents::written_by(|copy| io::copy(&mut fs::File::open(place)?, copy).map(drop).map_err(no_scratch))
}

fn tail(log: &Path) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (fs::File::open(log)?, Vec::new());
    file.seek(io::SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL)))?;
    file.take(TAIL).read_to_end(&mut bytes).map(|_| bytes)
}
