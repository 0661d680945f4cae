//! Lists a project's input without reading it. Output never becomes input, wherever it was written.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rayon::prelude::*;
use walkdir::WalkDir;

use super::index::{Found, Stamps};
use super::{bookkeeping, cache, identity, real_path, real_place};
use crate::path::join;
use crate::stamp::Stamp;
use crate::{Contents, Diagnostic, Globs, ProjectPath, Result};

/// How the page of `publish --report` starts. It names every file, and is no part of a game.
pub const REPORT_START: &str = "<!doctype html><!-- A report by Aigrette -->";

/// Which files of a folder to take.
#[derive(Clone, Default)]
pub struct Selection {
    /// `None` takes everything but the folders of tools.
    pub input: Option<Globs>,
    /// What is never taken.
    pub exclude: Globs,
    /// Files that are taken only when a pattern names them outright, as dotfiles and litter are.
    pub shy: &'static [&'static str],
    /// Folders that are never entered, as canonical paths.
    pub outputs: Vec<PathBuf>,
}

/// What a folder held at one moment.
pub struct Listing {
    /// In path order.
    pub files: Vec<Source>,
    /// Each folder that was entered: where it really is, and its path in the project.
    pub folders: Vec<(PathBuf, String)>,
    /// Where the symbolic links among them lead, or would if their targets were there.
    pub targets: Vec<PathBuf>,
    /// What could not be listed.
    pub problems: Vec<Diagnostic>,
    /// The time before the first look at any file.
    pub time: SystemTime,
}

pub struct Source {
    pub path: ProjectPath,
    pub stamp: Stamp,
    pub contents: Contents,
}

/// The selected files of `folder`, with the digests that `known` vouches for.
pub fn list(folder: &Path, selection: &Selection, known: &Stamps) -> Listing {
    let (files, folders, targets, problems) = Default::default();
    let mut listing = Listing { files, folders, targets, problems, time: SystemTime::now() };
    let logs = own_logs();
    let stamp = |(path, place): (ProjectPath, PathBuf)| match place.metadata() {
        Ok(found) if identity(&found).is_some_and(|file| logs.contains(&file)) => None,
        Ok(_) if path.is_page() && is_report(&place) => None,
        Ok(found) => {
            let stamp = Stamp::of(&found);
            let contents = Contents::on_disk(place, stamp, known.digest(path.as_str(), stamp));
            Some(Ok(Source { path, stamp, contents }))
        }
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => Some(Err(Diagnostic::io("read the file", &place, &error))),
    };
    let stamped: Vec<_> = listing.walk(folder, selection).into_par_iter().filter_map(stamp).collect();
    for outcome in stamped {
        match outcome {
            Ok(source) => listing.files.push(source),
            Err(error) => listing.problems.push(error),
        }
    }
    listing.files.par_sort_unstable_by(|a, b| a.path.cmp(&b.path));
    listing.problems.sort();
    listing
}

impl Listing {
    /// Notes the folders, links and problems, and gives the files with their places.
    fn walk(&mut self, folder: &Path, selection: &Selection) -> Vec<(ProjectPath, PathBuf)> {
        let (mut files, mut walk) = (Vec::new(), WalkDir::new(folder).follow_links(true).into_iter());
        // The indices of the folders around the present entry.
        let mut around: Vec<usize> = Vec::new();
        while let Some(entry) = walk.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    if let Some(problem) = selection.problem(&error, folder) {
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
            let link = entry.path_is_symlink().then(|| entry.path().to_owned());
            if entry.file_type().is_dir() {
                let real = match parent.filter(|_| link.is_none()) {
                    Some((parent, _)) => parent.join(entry.file_name()),
                    None => real_path(entry.path()),
                };
                if entry.depth() > 0 && (!selection.enters(&path) || selection.is_output(&real)) {
                    walk.skip_current_dir();
                    continue;
                }
                around.push(self.folders.len());
                self.folders.push((real, path));
            } else if entry.file_type().is_file() && selection.takes_file(&path) {
                match project_path(&path, entry.path(), folder) {
                    Ok(path) => files.push((path, entry.into_path())),
                    Err(error) => self.problems.push(error),
                }
            } else {
                continue;
            }
            self.targets.extend(link.iter().flat_map(|link| targets(link)));
        }
        files
    }

    pub fn file(&self, path: &str) -> Option<&Source> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(|index| &self.files[index])
    }

    pub fn found(&self) -> Vec<Found<'_>> {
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
    if text.contains(char::REPLACEMENT_CHARACTER)
        && place.strip_prefix(folder).is_ok_and(|inside| inside.to_str().is_none())
    {
        return Err(Diagnostic::error("the file's name is not Unicode, so no URL can name it")
            .file(text)
            .help("rename it"));
    }
    ProjectPath::new(text)
}

impl Selection {
    /// Whether Aigrette wrote this folder, or is about to.
    fn is_output(&self, real: &Path) -> bool {
        self.outputs.iter().any(|out| real.starts_with(out))
            || real.file_name().is_some_and(cache::is_folder_name)
            || real.join(bookkeeping::NAME).exists()
    }

    pub fn takes_file(&self, path: &str) -> bool {
        let matches = |globs: &Globs| ProjectPath::new(path).is_ok_and(|path| globs.matches(&path));
        !self.hides(path) && self.input.as_ref().is_none_or(matches) && !self.excludes(path)
    }

    pub fn enters(&self, path: &str) -> bool {
        let of_a_tool = path == "target" || path.rsplit('/').next() == Some("node_modules");
        let is_wanted = self.input.as_ref().map_or(!of_a_tool, |globs| globs.may_match_inside(path));
        !self.hides(path) && is_wanted && !self.excludes(path)
    }

    fn excludes(&self, path: &str) -> bool {
        !self.exclude.patterns().is_empty() && ProjectPath::new(path).is_ok_and(|path| self.exclude.matches(&path))
    }

    /// As in a shell, a wildcard does not match a dotfile; nor does it match litter.
    fn hides(&self, path: &str) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path);
        let named = || {
            let parts = self.input.iter().flat_map(Globs::patterns).flat_map(|pattern| pattern.split('/'));
            parts.into_iter().any(|part| part == name || part.starts_with(".*") && name.starts_with('.'))
        };
        (name.starts_with('.') || is_litter(name) || self.shy.contains(&path)) && !named()
    }

    fn problem(&self, error: &walkdir::Error, folder: &Path) -> Option<Diagnostic> {
        let place = error.path().unwrap_or(folder);
        let path = relative(place, folder);
        if !path.is_empty() && !self.takes_file(&path) && !self.enters(&path) {
            return None;
        }
        Some(match error.io_error() {
            None => Diagnostic::error("this symbolic link leads to a folder that holds it")
                .file(path)
                .help("remove the link, or leave it out of `input`"),
            Some(_) if place.is_symlink() && !place.exists() => Diagnostic::warning("this symbolic link leads nowhere")
                .file(path)
                .help("restore its target, or remove it"),
            // It went away while we looked.
            Some(cause) if cause.kind() == ErrorKind::NotFound && error.depth() > 0 => return None,
            Some(error) => Diagnostic::io("list the folder", place, error),
        })
    }
}

/// What operating systems and editors leave beside the files that people save.
fn is_litter(name: &str) -> bool {
    ["Thumbs.db", "ehthumbs.db", "desktop.ini", "__MACOSX"].iter().any(|litter| name.eq_ignore_ascii_case(litter))
        || ["~", ".swp", ".swo", ".swx", ".tmp", ".crdownload", ".crswap", "___jb_tmp___", "___jb_old___"]
            .iter()
            .any(|ending| name.ends_with(ending))
        || name.starts_with("~$")
        || name.starts_with('#') && name.ends_with('#')
}
