//! What commands read besides the input. Each question is noted with its answer, so that watch mode, or a later
//! run, can ask it again.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cache;
use super::index::{FileChanges, IndexEntry, Stamps};
use super::selection::{Purpose, Selection};
use super::source::{self, Listing};
use super::{real_path, real_place};
use crate::files::stamp::Stamp;
use crate::{Contents, Diagnostic, Digest, Globs, ProjectPath, Result, Severity};

pub struct Outside {
    project: PathBuf,
    /// Our own folders, as canonical paths. What changes there is no reason to run again.
    outputs: Vec<PathBuf>,
    known: Stamps,
    time: SystemTime,
    answers: Mutex<Answers>,
}

#[derive(Default)]
pub struct Answers {
    files: BTreeMap<PathBuf, Result<Option<(Stamp, Contents)>>>,
    pub listings: BTreeMap<Question, (Selection, Arc<Listing>)>,
    /// Whether there is a file at each of these paths. Only messages depend on that, so watch mode does not ask again.
    presence: BTreeMap<String, bool>,
    /// Whether a command may have read the disk by itself.
    is_incomplete: bool,
}

/// All that a run asked, in a form that can be stored.
#[derive(Serialize, Deserialize)]
pub struct Questions {
    files: Vec<PathBuf>,
    listings: Vec<Vec<(bool, String)>>,
    presence: Vec<String>,
}

/// The patterns of a listing, and whether it has dotfiles.
type Question = (Vec<(bool, String)>, bool);

impl Outside {
    pub fn new(project: &Path, outputs: Vec<PathBuf>, known: Stamps) -> Self {
        Self { project: project.to_owned(), outputs, known, time: SystemTime::now(), answers: Mutex::default() }
    }

    /// Nothing may wait for rayon's threads while it has this, since they may be waiting for it.
    pub fn answers(&self) -> MutexGuard<'_, Answers> {
        self.answers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Every call of one run gives the same.
    pub fn file(&self, path: &Path) -> Result<Option<Contents>> {
        let answer = self.answers().files.entry(path.to_owned()).or_insert_with(|| self.look(path)).clone()?;
        answer.map(|(_, contents)| contents.digest().map(|_| contents)).transpose()
    }

    fn look(&self, path: &Path) -> Result<Option<(Stamp, Contents)>> {
        let place = self.project.join(path);
        match place.metadata() {
            Ok(found) if found.is_file() => {
                let stamp = Stamp::of(&found);
                Ok(Some((stamp, Contents::on_disk(place, stamp, self.known.digest(&path.to_string_lossy(), stamp)))))
            }
            Ok(_) => Err(Diagnostic::error("this is no file").file(path.display()).help("name a file, not a folder")),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
            Err(error) => Err(Diagnostic::io("read the file", &place, &error)),
        }
    }

    pub fn files(&self, globs: &Globs, purpose: Purpose) -> Result<Vec<(ProjectPath, Contents)>> {
        let question = (globs.identity(), purpose.takes_dotfiles());
        if !self.answers().listings.contains_key(&question) {
            let selection = Selection {
                input: Some(globs.clone()),
                outputs: self.outputs.clone(),
                purpose,
                ..Selection::default()
            };
            let listing = source::list(&self.project, &selection, &self.known);
            // Whoever reads a file is told that it cannot be.
            listing.files.par_iter().for_each(|file| drop(file.contents.digest()));
            self.answers().listings.entry(question.clone()).or_insert((selection, listing.into()));
        }
        let (selection, listing) = &self.answers().listings[&question];
        // Code is looked for in the whole project, where a folder that cannot be listed is no fault of the assets.
        let error = listing
            .problems
            .iter()
            .find(|problem| problem.severity() == Severity::Error && !matches!(selection.purpose, Purpose::Code));
        error.cloned().map_or_else(|| Ok(listing.contents()), Err)
    }

    pub fn is_file(&self, path: &str) -> bool {
        *self.answers().presence.entry(path.to_owned()).or_insert_with(|| self.project.join(path).is_file())
    }

    /// The project's folder. Whoever has it can read anything, so the questions no longer tell all that the run depends on.
    pub fn project(&self) -> &Path {
        self.answers().is_incomplete = true;
        &self.project
    }

    /// `None` if they do not tell all that the run depends on.
    pub fn questions(&self) -> Option<Questions> {
        let answers = self.answers();
        let listings =
            answers.listings.keys().map(|(patterns, has_dotfiles)| (!has_dotfiles).then(|| patterns.clone()));
        let (files, presence) = (answers.files.keys().cloned().collect(), answers.presence.keys().cloned().collect());
        Some(Questions { files, listings: listings.collect::<Option<_>>()?, presence })
            .filter(|_| !answers.is_incomplete)
    }

    /// Asks what an earlier run asked.
    pub fn ask(&self, Questions { files, listings, presence }: &Questions) {
        files.iter().for_each(|path| drop(self.file(path)));
        presence.iter().for_each(|path| _ = self.is_file(path));
        for patterns in listings {
            let written =
                patterns.iter().map(|(is_negated, text)| format!("{}./{text}", if *is_negated { "!" } else { "" }));
            drop(Globs::new(written).and_then(|globs| self.files(&globs, Purpose::Read)));
        }
    }

    /// The digest of all questions and their answers. `None` if something could not be read.
    pub fn digest_of_answers(&self) -> Option<Digest> {
        let answers = self.answers();
        let file = |(path, found): (_, &Result<Option<(Stamp, Contents)>>)| match found.as_ref().ok()? {
            Some((_, contents)) => Some((path, Some(contents.known_digest()?))),
            None => Some((path, None)),
        };
        let listings = answers.listings.iter().map(|(question, (_, listing))| {
            let files = listing.files.iter().map(|file| Some((&file.path, file.contents.known_digest()?)));
            let problems = Vec::from_iter(listing.problems.iter().map(|problem| &*problem.0));
            Some((question, files.collect::<Option<Vec<_>>>()?, problems))
        });
        let files = answers.files.iter().map(file).collect::<Option<Vec<_>>>()?;
        cache::key(&(files, listings.collect::<Option<Vec<_>>>()?, &answers.presence)).ok()
    }

    /// The same questions, asked now.
    pub fn again(&self, known: Stamps) -> Self {
        let now = Self::new(&self.project, self.outputs.clone(), known);
        let paths: Vec<PathBuf> = self.answers().files.keys().cloned().collect();
        let mut globs = Vec::new();
        for (question, (selection, listing)) in &self.answers().listings {
            match selection.purpose.is_watched() {
                true => globs.extend(selection.input.clone().map(|globs| (globs, selection.purpose.clone()))),
                false => drop(now.answers().listings.insert(question.clone(), (selection.clone(), listing.clone()))),
            }
        }
        // The next run tells of what is wrong.
        paths.iter().for_each(|path| drop(now.file(path)));
        globs.into_iter().for_each(|(globs, purpose)| drop(now.files(&globs, purpose)));
        now
    }

    pub fn is_empty(&self) -> bool {
        let answers = self.answers();
        answers.files.is_empty() && answers.listings.is_empty()
    }

    pub fn asks_as(&self, other: &Self) -> bool {
        let (own, other) = (self.answers(), other.answers());
        own.files.keys().eq(other.files.keys()) && own.listings.keys().eq(other.listings.keys())
    }

    /// Where the single files are or would be, and where symbolic links there lead.
    pub fn places(&self) -> Vec<PathBuf> {
        let asked: Vec<PathBuf> = self.answers().files.keys().map(|path| self.project.join(path)).collect();
        let places = asked.iter().flat_map(|path| source::targets(path).into_iter().chain(real_place(path)));
        places.filter(|place| !self.is_ours(place)).collect()
    }

    fn is_ours(&self, real: &Path) -> bool {
        self.outputs.iter().any(|out| real.starts_with(out))
    }

    /// Hands over the files that were there, in path order.
    fn with_found<T>(&self, take: impl FnOnce(&[IndexEntry]) -> T) -> T {
        self.with_some(|_| true, take)
    }

    fn with_some<T>(&self, counts: fn(&Purpose) -> bool, take: impl FnOnce(&[IndexEntry]) -> T) -> T {
        let mut all = BTreeMap::new();
        let answers = self.answers();
        for (path, found) in answers.files.iter().filter_map(|(path, found)| Some((path, found.clone().ok()??))) {
            all.extend(
                (!self.is_ours(&real_path(&self.project.join(path)))).then(|| (path.display().to_string(), found)),
            );
        }
        let listed = answers
            .listings
            .values()
            .filter(|(selection, _)| counts(&selection.purpose))
            .flat_map(|(_, listing)| &listing.files);
        all.extend(listed.map(|file| (file.path.to_string(), (file.stamp, file.contents.clone()))));
        drop(answers);
        take(&all.iter().map(|(path, (stamp, contents))| (path.as_str(), *stamp, contents)).collect::<Vec<_>>())
    }

    pub fn has_moved(&self) -> bool {
        self.with_some(Purpose::is_watched, |files| files.iter().any(|(.., file)| file.has_moved()))
    }

    /// How the files differ from those that `stamps` has.
    pub fn changes(&self, stamps: &Stamps) -> FileChanges {
        self.with_found(|files| stamps.changes(files))
    }

    /// Makes them those that `stamps` has.
    pub fn teach(&self, stamps: &mut Stamps) {
        self.with_found(|files| stamps.learn(files, self.time));
    }

    #[cfg_attr(not(feature = "server"), expect(dead_code))]
    pub fn digests(&self) -> Vec<(String, Option<Digest>)> {
        self.with_some(
            |purpose| !matches!(purpose, Purpose::Code | Purpose::Snapshot),
            |files| files.iter().map(|(path, _, file)| (path.to_string(), file.known_digest())).collect(),
        )
    }
}
