//! The two properties that a command must have, each shown by runs that have to agree.

use super::rig::Rig;
use super::{Test, edits};
use crate::{Diagnostic, File, Result, Run};

/// The threads of each run. A hash map of two entries keeps its order over all of them once in 128 checks.
const JOBS: [usize; 8] = [1, 4, 2, 4, 1, 3, 4, 2];

impl Test {
    /// An error unless clean runs give the same files and messages, in other folders and on other numbers of threads.
    ///
    /// It finds the order of a hash map, a race, a fine clock, an absolute path, and state that outlasts a run.
    pub fn check_deterministic(&self) -> Result<()> {
        let first = Rig::new(false)?.run(&self.chain, self.profile, &self.files, JOBS[0])?;
        JOBS[1..].iter().try_for_each(|&jobs| {
            compare(&first, &Rig::new(false)?.run(&self.chain, self.profile, &self.files, jobs)?).map_err(|error| {
                error.introduced("the chain is not deterministic: in two clean runs,").help(
                    "sort what comes from hash maps and threads, and keep times and absolute paths out of the result",
                )
            })
        })
    }

    /// An error unless a run with a warm cache equals a clean one, also after each of several edits to each file.
    ///
    /// It finds a key that lacks something, such as a path or another file, and work that does more than its result
    /// says. Each file is changed in several ways, renamed, copied, swapped with the next of its kind, and removed.
    pub fn check_incremental(&self) -> Result<()> {
        let mut warm = Rig::new(true)?;
        warm.run(&self.chain, self.profile, &self.files, 0).map(drop)?;
        edits::of(&self.files).try_for_each(|(edit, files)| {
            let (clean, cached) = (
                Rig::new(false)?.run(&self.chain, self.profile, &files, 0)?,
                warm.run(&self.chain, self.profile, &files, 0)?,
            );
            compare(&clean, &cached).map_err(|error| {
                error
                    .introduced(&format!("after {edit}, a clean run and a cached one disagree:"))
                    .help("put all that cached work reads into its key, and have it only return and `work.report`")
            })
        })
    }
}

fn compare(one: &Run, other: &Run) -> Result<()> {
    let differ = |what: String, sides: [String; 2]| Err(Diagnostic::error(what).quote(&sides.join("\n")));
    let both = [one, other];
    if one.is_success() != other.is_success() {
        return differ("only one fails".to_owned(), both.map(|run| format!("{:?}", run.problems())));
    }
    if one.paths() != other.paths() {
        return differ("the paths differ".to_owned(), both.map(|run| format!("{:?}", run.paths())));
    }
    if let Some((a, b)) = one.files().iter().zip(other.files()).find(|(a, b)| a.contents().differs(b.contents())) {
        return differ(format!("{} differs", a.path()), excerpts([a, b])?);
    }
    if one.diagnostics != other.diagnostics {
        let own = |run: &Run, rest: &Run| {
            let own = run.diagnostics.iter().filter(|said| !rest.diagnostics.contains(said));
            format!("{:?}", own.map(ToString::to_string).collect::<Vec<_>>())
        };
        return differ("the messages differ".to_owned(), [own(one, other), own(other, one)]);
    }
    Ok(())
}

/// What each has around the first byte in which they differ.
fn excerpts([a, b]: [&File; 2]) -> Result<[String; 2]> {
    let both = [a.contents().bytes()?, b.contents().bytes()?];
    let start = both[0].iter().zip(&*both[1]).take_while(|(a, b)| a == b).count().saturating_sub(20);
    Ok(both.map(|bytes| bytes[start..bytes.len().min(start + 60)].escape_ascii().to_string()))
}
