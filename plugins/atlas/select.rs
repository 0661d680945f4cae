//! Which resources become frames of which atlas. When unsure whether a merge is safe, it is not made.

use std::collections::BTreeMap;

use aigrette::formats::res::{self, Names, Resource};
use aigrette::refs::References;
use aigrette::texture::{Image, Rect};
use aigrette::{Context, Diagnostic, File, ProjectPath};
use foldhash::HashSet;

use super::bake::natural_key;

/// The images of one atlas, all from one manifest.
pub struct Plan<'a> {
    pub name: &'a str,
    pub manifest: &'a ProjectPath,
    pub members: Vec<Member<'a>>,
}

pub struct Member<'a> {
    resource: &'a Resource,
    /// The resource's index in its manifest.
    pub index: usize,
    pub file: File,
    pub nine_slice: Option<Rect>,
}

impl<'a> Member<'a> {
    pub fn name(&self) -> &'a str {
        self.resource.name()
    }
}

pub fn by_prefix<'a>(references: &'a References, cx: &mut Context) -> Vec<Plan<'a>> {
    let judge = Judge::new(references);
    let mut atlases: BTreeMap<(&ProjectPath, &str), Vec<Member>> = BTreeMap::new();
    for (path, manifest) in references.manifests() {
        if cx.file(path).is_some_and(|file| cx.excludes(file)) {
            continue;
        }
        let mut dropped = HashSet::default();
        for (index, resource) in
            manifest.resources.iter().enumerate().filter(|(_, resource)| resource.kind() == "image")
        {
            let Some(prefix) = prefix(resource.name()) else { continue };
            let file = references.resource_file(path, resource).and_then(|file| cx.file(file).cloned());
            let Some(file) = file.filter(|file| cx.selects(file)) else { continue };
            let mut warn = |cause: String, remedy: &str| {
                cx.report(resource.locate(Diagnostic::warning(cause).file(path).help(remedy)));
            };
            if let Some((fault, remedy)) = judge.fault(resource) {
                warn(format!("`{}` stays loose: {fault}", resource.name()), remedy);
            } else if let Some(reason) = judge.needed_whole(resource, &file) {
                cx.report(loose(&reason, file.path()));
            } else {
                let foreign = resource.keys().filter(|key| !["name", "type", "url", "scale9grid"].contains(key));
                for key in foreign.filter(|key| dropped.insert(*key)) {
                    let cause = format!(
                        "frames have no place for the field `{key}`, which `{}` is the first to lose",
                        resource.name()
                    );
                    warn(cause, "if the game reads that field, list the images that have it under `exclude`");
                }
                let nine_slice = resource.field("scale9grid").and_then(res::read_grid);
                atlases.entry((path, prefix)).or_default().push(Member { resource, index, file, nine_slice });
            }
        }
    }
    let plans = atlases.into_iter().map(|((manifest, name), mut members)| {
        members.sort_by_cached_key(|member| natural_key(member.name()));
        Plan { name, manifest, members }
    });
    plans.collect()
}

pub fn loose(reason: &str, file: &ProjectPath) -> Diagnostic {
    Diagnostic::note(format!("stays loose: {reason}")).file(file)
}

/// What stands before a name's first dot, unless only an image's extension follows.
fn prefix(name: &str) -> Option<&str> {
    let (prefix, rest) = name.split_once('.')?;
    let is_extension = Image::EXTENSIONS.iter().chain(&["svg", "avif"]).any(|known| rest.eq_ignore_ascii_case(known));
    (!prefix.is_empty() && !rest.is_empty() && !is_extension).then_some(prefix)
}

struct Judge<'a> {
    references: &'a References,
    names: Names<'a>,
    /// The names by which resources of the type `movieclip` look for their images.
    movieclip_images: HashSet<String>,
}

impl<'a> Judge<'a> {
    fn new(references: &'a References) -> Self {
        let resources = references.manifests().flat_map(|(_, manifest)| &manifest.resources);
        let clips =
            resources.filter(|resource| resource.kind() == "movieclip").filter_map(|clip| clip.name().rsplit_once('.'));
        Self {
            references,
            names: references.names(),
            movieclip_images: clips.map(|(stem, _)| format!("{stem}.png")).collect(),
        }
    }

    /// Something in the manifest that the user should mend, and how.
    fn fault(&self, resource: &Resource) -> Option<(&'static str, &'static str)> {
        let name = resource.name();
        if self.names.resources(name).len() > 1 {
            Some((
                "several resources have this name, and loaders differ on which counts",
                "rename or remove all but one",
            ))
        } else if self.names.holder(name).is_some() {
            Some(("a frame of a sheet has this name too", "rename one of them"))
        } else if name.contains([',', '#']) {
            Some(("a name with `,` or `#` cannot stand in `subkeys`", "rename the resource"))
        } else if resource.field("scale9grid").is_some_and(|grid| res::read_grid(grid).is_none()) {
            Some(("its `scale9grid` is not four whole numbers", "write it as \"x,y,width,height\""))
        } else {
            None
        }
    }

    /// Why the game needs this image as a file of its own.
    fn needed_whole(&self, resource: &Resource, file: &File) -> Option<String> {
        let unnumbered = file.origin().stem().trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches('_');
        if let Some(user) = self.references.to(file.path()).find(|reference| !reference.is_listing()) {
            Some(format!("{} uses the file", user.from()))
        } else if unnumbered.ends_with("_tex") {
            Some("DragonBones and movieclips name their textures so".to_owned())
        } else if self.movieclip_images.contains(resource.name()) {
            Some("it is a movieclip's image".to_owned())
        } else if file.path().has_extension(&["svg", "avif", "ico", "ktx", "pvr"]) {
            Some("only PNG, JPEG, GIF, WebP and BMP can be merged".to_owned())
        } else {
            None
        }
    }
}
