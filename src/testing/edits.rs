//! What people do to a project between two runs. Most edits leave a file valid, so that commands get as far as their work.

use super::files::TestFiles;
use crate::ProjectPath;
use crate::texture::{Effort, Image};

/// The files after each edit, and a name for it. Each edit starts from the same files.
pub(super) fn of(files: &TestFiles) -> impl Iterator<Item = (String, TestFiles)> {
    let edits = files.iter().flat_map(move |(key @ (side, path), bytes)| {
        let with = |edit: &dyn Fn(&mut TestFiles)| {
            let mut files = files.clone();
            edit(&mut files);
            files
        };
        let (beside, mut edits) = ((*side, renamed(path)), Vec::new());
        for (how, changed) in changes(bytes) {
            edits.push((format!("{how} {path}"), with(&|files| drop(files.insert(key.clone(), changed.clone())))));
        }
        let copied = with(&|files| drop(files.insert(beside.clone(), bytes.clone())));
        let mut moved = copied.clone();
        moved.remove(key);
        edits.extend([(format!("copying {path} to {}", beside.1), copied), (format!("renaming {path}"), moved)]);
        let is_alike = |other: &str| other.rsplit('.').next() == path.rsplit('.').next();
        if let Some((next, theirs)) = files.range(key..).skip(1).find(|((_, other), _)| is_alike(other)) {
            let swap =
                |files: &mut TestFiles| files.extend([(key.clone(), theirs.clone()), (next.clone(), bytes.clone())]);
            edits.push((format!("swapping {path} and {}", next.1), with(&swap)));
        }
        edits.push((format!("removing {path}"), with(&|files| drop(files.remove(key)))));
        edits
    });
    [("no change".to_owned(), files.clone())].into_iter().chain(edits)
}

fn renamed(path: &str) -> String {
    let Ok(path) = ProjectPath::new(path) else { return path.to_owned() };
    let (start, ending) = path.as_str().split_at(path.as_str().len() - path.name().len() + path.stem().len());
    format!("{start}_2{ending}")
}

fn changes(bytes: &[u8]) -> Vec<(&'static str, Vec<u8>)> {
    if let Some(repainted) = repainted(bytes) {
        return vec![("repainting", repainted)];
    }
    let next = |at: usize| {
        let byte = bytes[at] + 1;
        [&bytes[..at], &[if byte.is_ascii_alphanumeric() { byte } else { byte - 2 }], &bytes[at + 1..]].concat()
    };
    let changes = [
        ("changing the first letter of", bytes.iter().position(u8::is_ascii_alphabetic).map(next)),
        ("changing the last letter of", bytes.iter().rposition(u8::is_ascii_alphabetic).map(next)),
        ("changing the first digit of", bytes.iter().position(u8::is_ascii_digit).map(next)),
        ("changing the last digit of", bytes.iter().rposition(u8::is_ascii_digit).map(next)),
        ("adding a line to", Some([bytes, b"\n"].concat())),
        ("emptying", Some(Vec::new())),
    ];
    changes.into_iter().filter_map(|(how, changed)| Some((how, changed?))).collect()
}

fn repainted(bytes: &[u8]) -> Option<Vec<u8>> {
    let image = Image::decode(bytes).ok()?;
    let negative = image.rgba().as_chunks().0.iter().flat_map(|&[r, g, b, a]| [!r, !g, !b, a]);
    Image::from_rgba(image.size(), negative.collect())?.encode_png(Effort::Fast).ok()
}
