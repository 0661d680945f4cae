//! Which files to list, and in which manifest.

use std::cmp::Reverse;

use aigrette::formats::compressed::Compression;
use aigrette::refs::References;
use aigrette::{Context, Diagnostic, File, ProjectPath, Result};
use foldhash::HashSet;
use rayon::prelude::*;

use super::kind::{self, Kind};
use super::{Scan, home};

pub struct Found<'a> {
    pub file: File,
    pub manifest: &'a ProjectPath,
    /// The folder that the manifest's URLs resolve against.
    pub root: &'a str,
    pub kind: Kind,
    /// Whether the manifest is a draft.
    pub is_draft: bool,
    /// The same sound in other formats.
    pub others: Vec<File>,
}

pub fn lies_under(path: &ProjectPath, folder: &str) -> bool {
    folder.is_empty() || path.as_str().strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}

pub fn unlisted<'a>(options: &Scan, references: &'a References, cx: &mut Context) -> Result<Vec<Found<'a>>> {
    let placed = place(options.manifest.as_ref(), references, cx);
    let is_draft = |manifest: &ProjectPath, cx: &Context| cx.file(manifest).is_some_and(home::is_draft);
    let kind_of =
        |(file, manifest): &(File, &ProjectPath)| kind::of(file, options.kind.as_deref(), is_draft(manifest, cx), cx);
    let kinds: Vec<_> = placed.par_iter().map(kind_of).collect();
    let mut found = Vec::new();
    for ((file, manifest), kind) in placed.into_iter().zip(kinds) {
        match kind.map_err(|error| error.file(file.path()))? {
            Some(kind) => {
                let (root, is_draft) = (references.resource_root(manifest), is_draft(manifest, cx));
                found.push(Found { file, manifest, root, kind, is_draft, others: Vec::new() });
            }
            None => cx.report(left_out("games do not load such files as resources", &file)),
        }
    }
    let holders = with_pages(&found, references);
    found.retain(|Found { file, kind, .. }| {
        let is_page = kind.name == "image" || kind.name == "atlas";
        let holder = references.to(file.path()).find(|to| is_page && holders.contains(to.from()));
        holder.inspect(|holder| cx.report(left_out(&format!("it is a page of {}", holder.from()), file))).is_none()
    });
    Ok(found)
}

fn left_out(reason: &str, file: &File) -> Diagnostic {
    Diagnostic::note(format!("is not listed: {reason}")).file(file.path())
}

/// Each file that no manifest lists, with the nearest manifest above it, or with the `only` one.
fn place<'a>(only: Option<&ProjectPath>, references: &'a References, cx: &Context) -> Vec<(File, &'a ProjectPath)> {
    let mut manifests: Vec<&ProjectPath> = references.manifests().map(|(path, _)| path).collect();
    manifests.sort_by_key(|path| (Reverse(references.resource_root(path).len()), path.name() != "default.res.json"));
    let home = |file: &File| {
        let mut candidates = manifests.iter().copied().filter(|&manifest| only.is_none_or(|only| only == manifest));
        let nearest = candidates.find(|manifest| lies_under(file.path(), references.resource_root(manifest)))?;
        cx.file(nearest).is_some_and(|manifest| !cx.excludes(manifest)).then_some(nearest)
    };
    let is_sibling =
        |file: &File| Compression::of(file.path().as_str()).is_some_and(|(original, _)| cx.file(original).is_some());
    let unlisted =
        cx.files().filter(|file| cx.selects(file) && !is_listed(file.path(), references) && !is_sibling(file));
    unlisted.filter_map(|file| Some((file.clone(), home(file)?))).collect()
}

/// Whether it is a manifest, or one lists it, or it is a page of what a pack lists.
pub fn is_listed(path: &ProjectPath, references: &References) -> bool {
    let is_in_pack = |path| references.to(path).any(|to| references.pack(to.from()).is_some());
    references.is_manifest(path)
        || is_in_pack(path)
        || references.to(path).any(|to| to.is_listing() || to.follows() && is_in_pack(to.from()))
}

/// The atlases and fonts, listed or about to be. They load their pages themselves.
fn with_pages(found: &[Found], references: &References) -> HashSet<ProjectPath> {
    let listed = references.manifests().flat_map(|(path, manifest)| {
        let resources = manifest.resources.iter().filter(|resource| kind::has_pages(resource.kind()));
        resources.filter_map(|resource| references.resource_file(path, resource))
    });
    let found = found.iter().filter(|found| kind::has_pages(&found.kind.name));
    listed.chain(found.map(|found| found.file.path().clone())).collect()
}
