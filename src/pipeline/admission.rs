//! A private file that only a wildcard took is published if the game refers to it, and otherwise left out and counted.

use std::collections::BTreeMap;

use super::Context;
use crate::File;
use crate::globs::escape;
use crate::store::private::Private;
use crate::store::selection::Selection;
use crate::store::source::Listing;
use crate::{Diagnostic, Globs, ProjectPath, Result};

/// `is_taken` tells the working files that a command will take out of the chain, as `import` does.
pub(super) fn run(
    selection: &Selection,
    listing: &Listing,
    is_taken: impl Fn(&File) -> bool,
    cx: &mut Context,
) -> Result<()> {
    let packages = listing.left_out.iter().filter(|(_, kind)| *kind == Private::Packages);
    let packages: Vec<String> = packages.map(|(folder, _)| format!("{folder}/")).collect();
    while !packages.is_empty() && add_package_files(&packages, selection, cx)? {}

    let mut private: BTreeMap<_, _> =
        listing.files.iter().filter_map(|file| Some((&file.path, file.private?))).collect();
    private.retain(|path, kind| *kind != Private::WorkingFile || !cx.file(path).is_some_and(&is_taken));
    let mut left_out: Vec<(&str, Private)> = listing.left_out.iter().map(|(path, kind)| (&**path, *kind)).collect();
    if !private.is_empty() {
        let graph = cx.graph();
        let asked_for = graph.asked_for(|path| private.get(path).map(|&kind| kind != Private::WorkingFile));
        for (&path, &kind) in private.iter().filter(|(path, _)| !asked_for.contains(**path)) {
            cx.remove(path)?;
            left_out.push((path.as_str(), kind));
        }
    }

    let mut counts = BTreeMap::new();
    for (path, kind) in left_out {
        *counts.entry(kind).or_insert(0) += 1;
        let note = Diagnostic::note(format!("this {} is left out", kind.noun())).file(path);
        cx.report(note.help("name it in `input` to publish it"));
    }
    let count =
        |(kind, number): (Private, usize)| format!("{number} {}{}", kind.noun(), if number == 1 { "" } else { "s" });
    if !counts.is_empty() {
        let counts = Vec::from_iter(counts.into_iter().map(count)).join(", ");
        cx.report(Diagnostic::info(format!("left out {counts}; `--verbose` lists them")));
    }
    Ok(())
}

/// Adds what the game loads from these `node_modules` folders, which are too large to list. Tells whether it added any.
fn add_package_files(folders: &[String], selection: &Selection, cx: &mut Context) -> Result<bool> {
    let mut found = Vec::new();
    for wanted in cx.graph().wanted_in(folders) {
        if wanted.ends_with('/') {
            found.extend(cx.outside_files(&Globs::new([escape(&wanted)])?)?);
        } else if let Ok(Some(contents)) = cx.outside_file(&wanted) {
            found.push(File::new(ProjectPath::new(&wanted)?, contents));
        }
    }
    let mut has_added = false;
    for file in found.into_iter().filter(|file| selection.matches(file.path().as_str())) {
        if cx.file(file.path()).is_none() {
            cx.files_mut()?.insert(file)?;
            has_added = true;
        }
    }
    Ok(has_added)
}
