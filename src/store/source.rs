//! Lists a project's input without reading it. Output never becomes input, wherever it was written.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::SystemTime;

use rayon::prelude::*;
use walkdir::WalkDir;

use super::index::{IndexEntry, Stamps};
use super::private::Private;
use super::selection::Selection;
use super::{bookkeeping, identity, real_path, real_place};
use crate::files::path::join;
use crate::files::stamp::Stamp;
use crate::globs::escape;
use crate::{Contents, Diagnostic, Part, ProjectPath, Result};

/// How the page of `publish --report` starts. It names every file, and is no part of a game.
pub const REPORT_START: &str = "<!doctype html><!-- A report by Aigrette -->";

/// A few symbolic links can make a small folder endless.
const MOST_ENTRIES: usize = 250_000;

/// How many files one thread looks at in one go.
const BATCH: usize = 48;

/// A file's path in the project and its place on disk. For a symbolic link, also why its target is private.
type WalkedFile = (ProjectPath, PathBuf, Option<Private>);

/// What a folder held at one moment.
pub struct Listing {
    /// In path order.
    pub files: Vec<Source>,
    /// Each folder that was entered: where it really is, and its path in the project.
    pub folders: Vec<(PathBuf, String)>,
    /// Where the symbolic links among them lead, or would if their targets were there.
    pub targets: Vec<PathBuf>,
    /// The private folders and dotfiles that a wildcard passed over, in path order.
    pub left_out: Vec<(String, Private)>,
    /// What could not be listed.
    pub problems: Vec<Diagnostic>,
    /// The time before the first look at any file.
    pub time: SystemTime,
}

pub struct Source {
    pub path: ProjectPath,
    pub stamp: Stamp,
    pub contents: Contents,
    /// Why it is not published, unless the game refers to it.
    pub private: Option<Private>,
}

/// The selected files of `folder`, with the digests that `known` vouches for.
pub fn list(folder: &Path, selection: &Selection, known: &Stamps) -> Listing {
    let (files, folders, targets, left_out, problems) = Default::default();
    let mut listing = Listing { files, folders, targets, left_out, problems, time: SystemTime::now() };
    let logs = own_logs();
    let stamp = |(path, place, of_target): WalkedFile| match place.metadata() {
        Ok(found) if identity(&found).is_some_and(|file| logs.contains(&file)) => None,
        Ok(_) if path.is_page() && is_report(&place) => None,
        Ok(found) => {
            let stamp = Stamp::of(&found);
            let private =
                selection.is_published().then(|| of_target.or_else(|| Private::of_file(&path, &place, stamp.size)));
            let private = private.flatten().filter(|&kind| !selection.asks_for(&path, kind));
            let contents = Contents::on_disk(place, stamp, known.digest(path.as_str(), stamp));
            Some(Ok(Source { path, stamp, contents, private }))
        }
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => Some(Err(Diagnostic::io("read the file", &place, &error))),
    };
    // The walk takes one thread. The others look at the files that it has found so far.
    let (sender, stamped) = mpsc::channel();
    let is_whole = rayon::scope(|scope| {
        let (mut batch, stamp) = (Vec::new(), &stamp);
        let hand_over = |batch: Vec<WalkedFile>| {
            let sender = sender.clone();
            scope.spawn(move |_| _ = sender.send(Vec::from_iter(batch.into_iter().filter_map(stamp))));
        };
        let is_whole = listing.walk(folder, selection, |file| {
            batch.push(file);
            (batch.len() == BATCH).then(|| hand_over(std::mem::take(&mut batch)));
        });
        hand_over(batch);
        is_whole
    });
    for outcome in stamped.try_iter().flatten().filter(|_| is_whole) {
        match outcome {
            Ok(source) => listing.files.push(source),
            Err(error) => listing.problems.push(error),
        }
    }
    listing.files.par_sort_unstable_by(|a, b| a.path.cmp(&b.path));
    listing.problems.sort();
    listing.left_out.sort();
    listing
}

impl Listing {
    /// Notes the folders, links and problems, and hands each file to `take`. It gives false if there are too many.
    fn walk(&mut self, folder: &Path, selection: &Selection, mut take: impl FnMut(WalkedFile)) -> bool {
        let (mut files, mut walk) = (0, WalkDir::new(folder).follow_links(true).into_iter());
        // The indices of the folders around the present entry.
        let mut around: Vec<usize> = Vec::new();
        while let Some(entry) = walk.next() {
            if files + self.folders.len() > MOST_ENTRIES {
                let error = Diagnostic::error(format!("the globs match over {MOST_ENTRIES} files and folders"));
                self.problems.push(
                    error
                        .file(folder.display())
                        .help("narrow the globs, or remove symbolic links that repeat a folder"),
                );
                return false;
            }
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    if let Some(problem) = problem(selection, &error, folder) {
                        self.problems.push(problem);
                        self.targets.extend(error.path().into_iter().flat_map(targets));
                    }
                    continue;
                }
            };
            around.truncate(entry.depth());
            let parent = around.last().map(|&index| &self.folders[index]);
            let path =
                parent.map_or_else(String::new, |(_, parent)| join(parent, &entry.file_name().to_string_lossy()));
            let (is_folder, is_link) = (entry.file_type().is_dir(), entry.path_is_symlink());
            let real = match parent {
                Some((parent, _)) if !is_link => is_folder.then(|| parent.join(entry.file_name())),
                _ => Some(real_path(entry.path())),
            };
            let is_wanted = match &real {
                _ if entry.depth() == 0 => is_folder,
                Some(real) if is_folder => self.enters(&path, real, selection),
                _ => entry.file_type().is_file() && self.takes_file(&path, selection),
            };
            let target = real.as_deref().filter(|_| is_link && entry.depth() > 0);
            if !is_wanted || target.is_some_and(|target| !self.follows(&path, target, &around, selection)) {
                is_folder.then(|| walk.skip_current_dir());
                continue;
            }

            self.targets.extend(is_link.then(|| targets(entry.path())).into_iter().flatten());
            let of_target =
                target.and_then(|target| Private::of_name(&ProjectPath::new(target.file_name()?.to_str()?).ok()?));
            if let Some(real) = real.filter(|_| is_folder) {
                around.push(self.folders.len());
                self.folders.push((real, path));
            } else {
                files += 1;
                match project_path(&path, entry.path(), folder) {
                    Ok(path) => take((path, entry.into_path(), of_target)),
                    Err(error) => self.problems.push(error),
                }
            }
        }
        true
    }

    fn takes_file(&mut self, path: &str, selection: &Selection) -> bool {
        let is_taken = selection.takes_file(path);
        if !is_taken && selection.matches(path) {
            let kind = ProjectPath::new(path).ok().as_ref().and_then(Private::of_name);
            self.left_out.extend(kind.map(|kind| (path.to_owned(), kind)));
        }
        is_taken
    }

    /// Whether to enter a folder. Unless it is an output of this config, the user is told of a folder that is left out.
    fn enters(&mut self, path: &str, real: &Path, selection: &Selection) -> bool {
        if !selection.may_match_inside(path) {
            return false;
        }
        let mut warn = |cause: &str, remedy: String| {
            self.problems.extend(selection.is_published().then(|| Diagnostic::warning(cause).file(path).help(remedy)));
        };
        if selection.is_output(real) {
            if selection.names(path) {
                warn(
                    "`input` names this folder, but it is an output folder",
                    "choose another `out`, or take it out of `input`".into(),
                );
            }
            return false;
        }
        let kind = if selection.is_build_folder(path) {
            Some(Private::BuildFolder)
        } else if !selection.enters(path) {
            Private::of_folder(path.rsplit('/').next().unwrap_or(path))
        } else if selection.names(path) || !real.join(bookkeeping::NAME).exists() {
            return true;
        } else if selection.outputs.iter().any(|out| Part::is_folder_beside(real, out)) {
            None
        } else if selection.names_top_of(path) {
            let remedy = format!("add \"{path}/**\" to `input` to publish it, or to `exclude` to leave it out");
            warn("the folder is left out, because it is the output of another Aigrette run", remedy);
            None
        } else {
            Some(Private::OtherOutput)
        };
        self.left_out.extend(kind.map(|kind| (path.to_owned(), kind)));
        false
    }

    /// Whether to follow a symbolic link. `around` are the folders that hold it, which may be the targets of allowed links.
    fn follows(&mut self, link: &str, target: &Path, around: &[usize], selection: &Selection) -> bool {
        let is_inside = around.iter().any(|&index| target.starts_with(&self.folders[index].0));
        let is_allowed = is_inside || !selection.is_published() || selection.names(link);
        if !is_allowed {
            let error = Diagnostic::error(format!(
                "this symbolic link leads out of the project, to {}",
                dunce::simplified(target).display()
            ));
            let remedy =
                format!("add \"{}\" to `input` to publish what it leads to, or else to `exclude`", escape(link));
            self.problems.push(error.file(link).help(remedy));
        }
        is_allowed
    }

    pub fn file(&self, path: &str) -> Option<&Source> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(|index| &self.files[index])
    }

    pub fn found(&self) -> Vec<IndexEntry<'_>> {
        self.files.iter().map(|file| (file.path.as_str(), file.stamp, &file.contents)).collect()
    }

    pub fn contents(&self) -> Vec<(ProjectPath, Contents)> {
        self.files.iter().map(|file| (file.path.clone(), file.contents.clone())).collect()
    }
}

/// Where a symbolic link leads, and each other link on the way there.
pub fn targets(link: &Path) -> Vec<PathBuf> {
    let (mut found, mut links) = (Vec::new(), Vec::from_iter(real_place(link)));
    while let Some(link) = links.pop() {
        let Ok(target) = link.read_link().map(|target| link.with_file_name(target)) else { continue };
        for step in target.ancestors().filter(|step| *step == target || step.is_symlink()).filter_map(real_place) {
            // Links can form a loop.
            if !found.contains(&step) {
                links.push(found.push_mut(step).clone());
            }
        }
    }
    found
}

pub fn is_report(path: &Path) -> bool {
    let mut start = [0; REPORT_START.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == REPORT_START.as_bytes()
}

/// The files that take what this process prints. They change as it runs, and are no part of a game.
fn own_logs() -> Vec<(u64, u64)> {
    let streams = ["/dev/stdout", "/dev/stderr"].into_iter().filter_map(|stream| Path::new(stream).metadata().ok());
    streams.filter(|stream| stream.is_file()).filter_map(|stream| identity(&stream)).collect()
}

/// The path from `folder`, with any bytes that are not Unicode replaced.
fn relative(path: &Path, folder: &Path) -> String {
    let inside = path.strip_prefix(folder).unwrap_or(path).to_string_lossy();
    inside.replace(std::path::MAIN_SEPARATOR, "/")
}

fn project_path(text: &str, place: &Path, folder: &Path) -> Result<ProjectPath> {
    if !text.is_ascii()
        && text.contains(char::REPLACEMENT_CHARACTER)
        && place.strip_prefix(folder).is_ok_and(|inside| inside.to_str().is_none())
    {
        return Err(Diagnostic::error("the file's name is not Unicode, so no URL can name it")
            .file(text)
            .help("rename it"));
    }
    ProjectPath::new(text)
}

fn problem(selection: &Selection, error: &walkdir::Error, folder: &Path) -> Option<Diagnostic> {
    let place = error.path().unwrap_or(folder);
    let path = relative(place, folder);
    if !path.is_empty() && !selection.takes_file(&path) && !selection.enters(&path) {
        return None;
    }
    Some(match error.io_error() {
        None => Diagnostic::error("this symbolic link leads to a folder that holds it")
            .file(path)
            .help("remove the link, or leave it out of `input`"),
        Some(_) if place.is_symlink() && !place.exists() => {
            Diagnostic::warning("this symbolic link leads nowhere").file(path).help("restore its target, or remove it")
        }
        // It went away while we looked.
        Some(cause) if cause.kind() == ErrorKind::NotFound && error.depth() > 0 => return None,
        Some(error) => Diagnostic::io("list the folder", place, error),
    })
}
