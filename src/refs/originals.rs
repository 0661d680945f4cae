//! Finds files by patterns. Only the project's own files match, under their first paths: code that was written before
//! the chain ran cannot compute the path of an atlas.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::{HashMap, HashSet};

use crate::files::path::fold;
use crate::formats::url;
use crate::{Digest, ProjectPath};

pub(crate) struct Originals {
    paths: Vec<ProjectPath>,
    digest: Digest,
    /// The files by their folded paths, in the order of those.
    files: OnceLock<Vec<(String, ProjectPath)>>,
    folders: OnceLock<Folders>,
    /// The graph is built several times in a run, and asks the same each time.
    answers: Mutex<HashMap<String, Arc<[ProjectPath]>>>,
}

struct Folders {
    /// Each as its folded path and a `/`, and as it is.
    paths: Vec<(String, String)>,
    /// Folded.
    names: HashSet<String>,
}

impl Originals {
    pub fn new(mut paths: Vec<ProjectPath>) -> Self {
        paths.sort();
        let digest = Digest::of(Vec::from_iter(paths.iter().map(ProjectPath::as_str)).join("\0").as_bytes());
        Self { paths, digest, files: OnceLock::new(), folders: OnceLock::new(), answers: Mutex::default() }
    }

    pub fn with(self, more: Vec<ProjectPath>) -> Self {
        Self::new([self.paths, more].concat())
    }

    /// The digest of all paths.
    pub fn digest(&self) -> Digest {
        self.digest
    }

    pub fn has(&self, path: &ProjectPath) -> bool {
        self.paths.binary_search(path).is_ok()
    }

    fn files(&self) -> &[(String, ProjectPath)] {
        self.files.get_or_init(|| {
            let mut files: Vec<_> = self.paths.iter().map(|path| (fold(path.as_str()), path.clone())).collect();
            files.sort();
            files
        })
    }

    fn range<'a>(&'a self, folded: &str) -> &'a [(String, ProjectPath)] {
        let files = self.files();
        let from = &files[files.partition_point(|(path, _)| path.as_str() < folded)..];
        &from[..from.partition_point(|(path, _)| path.starts_with(folded))]
    }

    pub fn starting_with<'a>(&'a self, start: &str) -> impl Iterator<Item = &'a ProjectPath> + use<'a> {
        self.range(&fold(start)).iter().map(|(_, path)| path)
    }

    /// The folders whose paths end in this pattern.
    pub fn folders(&self, pattern: &str) -> Vec<&str> {
        let pattern = fold(without_lead(pattern).0.trim_end_matches('/')) + "/";
        let Folders { paths, names } = self.folders.get_or_init(|| {
            let all = ProjectPath::folders_of(&self.paths);
            let paths = all.iter().map(|&folder| (fold(folder) + "/", folder.to_owned())).collect();
            Folders { paths, names: all.iter().filter_map(|folder| folder.rsplit('/').next()).map(fold).collect() }
        });
        let name = pattern.rsplit('/').nth(1).unwrap_or_default();
        let folders = if name.contains('*') || names.contains(name) { &paths[..] } else { &[] };
        let found = folders.iter().filter(|(folded, _)| ends_in(folded, &pattern));
        found.map(|(_, folder)| folder.as_str()).collect()
    }

    /// The files whose paths may end in this pattern, in which `*` stands for any text.
    pub fn matching(&self, pattern: &str) -> Arc<[ProjectPath]> {
        let mut answers = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(answer) = answers.get(pattern) {
            return answer.clone();
        }
        answers.entry(pattern.to_owned()).or_insert(self.search(&fold(&url::decode(pattern))).into()).clone()
    }

    /// The files that a URL with unreadable bytes may mean: each file with its extension whose path is not ASCII.
    pub fn not_ascii_like(&self, text: &str) -> Vec<ProjectPath> {
        let extension = url::split(text).0.rsplit_once('.').map(|(_, end)| end).filter(|end| end.is_ascii());
        let files = extension.map(|extension| self.matching(&format!("*.{extension}"))).unwrap_or_default();
        files.iter().filter(|path| !path.as_str().is_ascii()).cloned().collect()
    }

    fn search(&self, whole: &str) -> Vec<ProjectPath> {
        let (pattern, is_open) = without_lead(whole);
        let Some((folders, _)) = pattern.split('*').next().and_then(|head| head.rsplit_once('/')) else {
            let anywhere = format!("*{pattern}");
            let is_match = |path: &str| match (is_open, pattern.contains('*')) {
                // As a whole name, the string is a link of its own.
                (true, false) => {
                    path.strip_suffix(pattern).is_some_and(|rest| !rest.is_empty() && !rest.ends_with('/'))
                }
                (true, true) => is_like(path, &anywhere),
                (false, _) => ends_in(path, pattern),
            };
            return self.files().iter().filter(|(path, _)| is_match(path)).map(|(_, path)| path.clone()).collect();
        };
        // The first folders may be those under which the game is hosted.
        let tails = [0].into_iter().chain(folders.match_indices('/').map(|(slash, _)| slash + 1));
        let mut places = tails.map(|start| self.folders(&folders[start..]));
        let (rest, mut found) = (&pattern[folders.len() + 1..], Vec::new());
        for folder in places.find(|places| !places.is_empty()).unwrap_or_default() {
            let folder = fold(folder) + "/";
            let inside = self.range(&folder).iter().filter(|(path, _)| is_like(&path[folder.len()..], rest));
            found.extend(inside.map(|(_, path)| path.clone()));
        }
        found
    }
}

/// A pattern from its first name on, and whether a broken comes right before that.
pub(crate) fn without_lead(mut pattern: &str) -> (&str, bool) {
    let mut is_open = false;
    while let Some(lead) = ["*", "/", "./", "../"].into_iter().find(|lead| pattern.starts_with(lead)) {
        (pattern, is_open) = (&pattern[lead.len()..], lead == "*");
    }
    (pattern, is_open)
}

/// Whether the pattern matches the path from the start of any of its names.
fn ends_in(path: &str, pattern: &str) -> bool {
    let mut starts = [0].into_iter().chain(path.bytes().zip(1..).filter(|&(byte, _)| byte == b'/').map(|(_, at)| at));
    starts.any(|start| is_like(&path[start..], pattern))
}

fn is_like(text: &str, pattern: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return text == pattern };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(head).and_then(|text| text.strip_suffix(tail));
    between.and_then(|text| middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1))).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_from_any_folder_on() {
        let paths = ["r/art/Hero_1.png", "r/art/hero_1.json", "r/art/big/hero_2.png", "r/start/a_tex.png", "r/鹭.png"];
        let originals = Originals::new(paths.map(|path| ProjectPath::new(path).unwrap()).into());
        let cases: [(&str, &[usize]); 8] = [
            ("./r/art/hero_*.png", &[0]),
            ("*/art/*.png", &[2, 0]),
            ("/games/one/r/art/*", &[2, 1, 0]),
            ("hero_*.png", &[2, 0]),
            ("ero_*.png", &[]),
            ("*_tex.png", &[3]),
            ("*a_tex.png", &[]),
            ("art/*/*_2.png", &[2]),
        ];
        for (pattern, wanted) in cases {
            let found = originals.matching(pattern);
            let wanted: Vec<_> = wanted.iter().map(|&index| paths[index]).collect();
            assert_eq!(found.iter().map(ProjectPath::as_str).collect::<Vec<_>>(), wanted, "{pattern}");
        }
        assert_eq!(originals.not_ascii_like("r/\u{FFFD}Y.png"), [ProjectPath::new(paths[4]).unwrap()]);
    }
}
