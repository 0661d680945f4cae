//! Which resources become frames of which atlas. Every listed image that does not gets a note with the reason.

use std::collections::BTreeMap;

use aigrette::formats::res::{self, Resource};
use aigrette::refs::References;
use aigrette::texture::Rect;
use aigrette::{Context, Diagnostic, File, ProjectPath};
use foldhash::HashSet;

use super::assign::{Assigner, Home};
use super::bake::natural_key;
use super::judge::{Judge, foreign_fields};
use super::options::{NineSlice, Options};

/// The images of one atlas, all from one manifest.
pub struct Plan<'a> {
    pub name: String,
    /// Whether the user chose its name and its images, by a prefix or a list.
    pub is_chosen: bool,
    pub manifest: &'a ProjectPath,
    pub members: Vec<Member<'a>>,
}

pub struct Member<'a> {
    resource: &'a Resource,
    /// The resource's index in its manifest.
    pub index: usize,
    pub file: File,
    pub nine_slice: Option<Rect>,
    pub is_stretched: bool,
}

impl<'a> Member<'a> {
    pub fn name(&self) -> &'a str {
        self.resource.name()
    }
}

pub fn plans<'a>(options: &'a Options, references: &'a References, cx: &mut Context) -> Vec<Plan<'a>> {
    let (judge, assigner) = (Judge::new(references), Assigner::new(options, references));
    let mut atlases: BTreeMap<(&ProjectPath, Home), Vec<Member>> = BTreeMap::new();
    let mut unused_lists: Vec<&String> = options.atlases.keys().collect();
    for (path, manifest) in references.manifests() {
        let (is_excluded, mut dropped) = (cx.file(path).is_some_and(|file| cx.excludes(file)), HashSet::default());
        let images = manifest.resources.iter().enumerate().filter(|(_, resource)| resource.kind() == "image");
        for (index, resource) in images {
            let Some(file) = references.resource_file(path, resource).and_then(|file| cx.file(file).cloned()) else {
                let reason =
                    if resource.is_external() { "is on another host" } else { "is missing, or lies in several roots" };
                let note = Diagnostic::note(format!("`{}` stays loose: it {reason}", resource.name()));
                cx.report(resource.locate(note.file(path)));
                continue;
            };
            let home = assigner.home(resource, &file).and_then(|home| {
                unused_lists.retain(|name| home != Home::Chosen(name));
                if is_excluded || !cx.selects(&file) {
                    Err("`include` or `exclude` leaves it out".to_owned())
                } else if options.nine_slice == NineSlice::Loose && resource.field("scale9grid").is_some() {
                    Err("it has a `scale9grid`, and `nine-slice` is \"loose\"".to_owned())
                } else {
                    judge.needed_whole(resource, &file).map_or(Ok(home), Err)
                }
            });
            let name = resource.name();
            let mut warn = |cause: String, remedy: &str| {
                cx.report(resource.locate(Diagnostic::warning(cause).file(path).help(remedy)));
            };
            match (home, judge.fault(resource)) {
                (Err(reason), _) => cx.report(loose(&reason, file.path())),
                (Ok(_), Some((fault, remedy))) => warn(format!("`{name}` stays loose: {fault}"), remedy),
                (Ok(home), None) => {
                    for key in foreign_fields(resource).filter(|key| dropped.insert(*key)) {
                        let cause =
                            format!("frames have no place for the field `{key}`, which `{name}` is the first to lose");
                        warn(cause, "if the game reads that field, list the images that have it under `exclude`");
                    }
                    let nine_slice = resource.field("scale9grid").and_then(res::read_grid);
                    let member =
                        Member { resource, index, file, nine_slice, is_stretched: judge.is_stretched(resource) };
                    atlases.entry((path, home)).or_default().push(member);
                }
            }
        }
    }
    for name in unused_lists {
        let warning = Diagnostic::warning(format!("the list of the atlas `{name}` has no image of a res manifest"));
        cx.report(warning.file("aigrette.toml").help("correct its globs, which start at the project's folder"));
    }
    let plans = atlases.into_iter().map(|((manifest, home), mut members)| {
        members.sort_by_cached_key(|member| natural_key(member.name()));
        Plan { name: home.name(manifest), is_chosen: matches!(home, Home::Chosen(_)), manifest, members }
    });
    plans.collect()
}

pub fn loose(reason: &str, file: &ProjectPath) -> Diagnostic {
    Diagnostic::note(format!("stays loose: {reason}")).file(file)
}
