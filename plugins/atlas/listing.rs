//! Names an atlas's files, resources and frames so that they hide nothing in the game's one namespace.

use aigrette::formats::res::{self, Names, Resource};
use aigrette::refs::References;
use aigrette::{Context, Diagnostic, ProjectPath, Result};
use foldhash::{HashMap, HashSet};
use serde_json::Map;

use super::super::count;
use super::bake::Baked;
use super::format::{numbered, page_name};
use super::options::{Format, Keys, Options};
use super::select::{Member, Plan};

/// An error for each atlas whose name is taken.
pub fn clashes(plans: &[Plan], references: &References) -> Vec<Diagnostic> {
    let (names, mut spellings, mut errors) = (references.names(), HashMap::default(), Vec::new());
    for (plan, example) in
        plans.iter().filter_map(|plan| Some((plan, plan.members.first().filter(|_| plan.is_chosen)?.name())))
    {
        let name = plan.name.as_str();
        let other = *spellings.entry((references.resource_root(plan.manifest), name.to_lowercase())).or_insert(name);
        let error = if let Some(taken) = names.lookup(name) {
            let (owner, place) = if taken.name() == name { ("resource", "for") } else { ("frame", "in") };
            let cause = format!(
                "`{example}` belongs to the atlas `{name}`, but the {owner} {place} {} has that name",
                taken.url()
            );
            Diagnostic::error(cause)
                .help(format!("rename that {owner} or the atlas, or list the images under `exclude`"))
        } else if other != name {
            Diagnostic::error(format!(
                "the atlases `{other}` and `{name}` claim one path, as they differ only by letter case"
            ))
            .help(format!("spell the prefix of `{example}` as `{other}`, or choose another"))
        } else {
            continue;
        };
        errors.push(error.file(plan.manifest));
    }
    errors
}

/// Gives each atlas that the user did not name a name that nothing has. Egret also knows each frame as `atlas.frame`,
/// so no resource's name may start so.
pub fn name_found(plans: &mut [Plan], references: &References) {
    if plans.iter().all(|plan| plan.is_chosen) {
        return;
    }
    let resources = references.manifests().flat_map(|(_, manifest)| &manifest.resources);
    let names = resources.flat_map(|resource| resource.subkeys().chain([resource.name()]));
    let groups = references.manifests().flat_map(|(_, manifest)| manifest.groups()).map(|group| group.name());
    let chosen = plans.iter().filter(|plan| plan.is_chosen).map(|plan| plan.name.as_str());
    let first_part = |name: &str| name.split('.').next().unwrap_or_default().to_lowercase();
    let mut taken: HashSet<String> = names.chain(groups).chain(chosen).map(first_part).collect();
    for plan in plans.iter_mut().filter(|plan| !plan.is_chosen) {
        plan.name = first_free(&plan.name, |name| !taken.contains(&name.to_lowercase()));
        taken.insert(plan.name.to_lowercase());
    }
}

/// Hands out names that nothing has.
pub struct Namer<'a> {
    references: &'a References,
    names: Names<'a>,
    /// The names that atlases have, or will ask for.
    reserved: HashSet<String>,
    given: HashSet<String>,
    /// The lower-case names of all files, in whatever folder.
    files: HashSet<String>,
}

impl<'a> Namer<'a> {
    pub fn new(plans: &[Plan], references: &'a References, cx: &Context) -> Self {
        Self {
            references,
            names: references.names(),
            reserved: plans.iter().map(|plan| plan.name.clone()).collect(),
            given: HashSet::default(),
            files: cx.files().map(|file| file.path().name().to_lowercase()).collect(),
        }
    }

    /// Adds the atlas's files to the chain, and gives the resources that stand for it.
    pub fn publish(
        &mut self,
        plan: &Plan<'a>,
        baked: Baked,
        options: &Options,
        cx: &mut Context,
    ) -> Result<Vec<Resource>> {
        let format = options.format;
        let stem = self.stem(&plan.name, &baked.pages.iter().map(|page| page.1).collect::<Vec<_>>(), format);
        let holders: Vec<String> = (0..=format.descriptor_of(baked.pages.len() - 1))
            .map(|index| self.resource_name(&plan.name, index))
            .collect();
        let holder_of: Vec<usize> = baked.layout.slots.iter().map(|slot| format.descriptor_of(slot.page)).collect();
        let key = |(member, &holder): (&Member<'a>, &usize)| self.key(member, &holders[holder], options.keys);
        let keys: Vec<&str> = plan.members.iter().zip(&holder_of).map(key).collect();
        let full = plan.members.iter().zip(&keys).filter(|(member, key)| member.name() == **key).count();
        if options.keys == Keys::Short && full > 0 && plan.is_chosen {
            let cause = format!(
                "the atlas `{}` keeps the full name of {}: a short one would hide another name, or lie on a later page",
                plan.name,
                count(full, "frame")
            );
            cx.report(
                Diagnostic::warning(cause)
                    .file(plan.manifest)
                    .help("ask for them by full name, or use `keys = \"full\"`"),
            );
        }

        cx.report(Diagnostic::info(format!("{}: {}", holders[0], baked.summary())));
        baked.warnings.iter().for_each(|warning| cx.report(warning.clone()));

        let root = self.references.resource_root(plan.manifest);
        let in_root = |name: String| ProjectPath::new(&format!("./{root}/{name}"));
        let frames: Vec<_> = keys.iter().zip(&plan.members).map(|(&key, member)| (key, member.nine_slice)).collect();
        let mut resources = Vec::new();
        for (index, text) in format.describe(&baked, &stem, &frames)?.into_iter().enumerate() {
            let path = in_root(format!("{}.{}", numbered(&stem, index), format.extension()))?;
            let held = || frames.iter().zip(&holder_of).filter(|(_, holder)| **holder == index).map(|(frame, _)| frame);
            let subkeys = held().map(|&(key, _)| key).collect::<Vec<_>>().join(",");
            let resource =
                Resource::new(&holders[index], format.resource_kind(), &path.url_from(root)).with("subkeys", subkeys);
            // Egret's sheets hold their own grids.
            let grids = held().filter(|_| format != Format::Egret);
            let grids: Map<_, _> =
                grids.filter_map(|&(key, grid)| Some((key.to_owned(), res::write_grid(grid?).into()))).collect();
            resources.push(if grids.is_empty() { resource } else { resource.with("scale9grids", grids) });
            cx.create_file(path, text)?;
        }
        for (index, (page, extension)) in baked.pages.into_iter().enumerate() {
            cx.create_file(in_root(page_name(&stem, index, extension))?, page)?;
        }
        Ok(resources)
    }

    fn is_free(&self, name: &str) -> bool {
        self.names.lookup(name).is_none() && !self.reserved.contains(name) && !self.given.contains(name)
    }

    /// Egret looks for a sheet's page `ui.png` first among all resources, as `ui_png`. So a page's name must be
    /// unique in the whole project, and so must that form of it. `pages` has the extension of each.
    fn stem(&mut self, atlas: &str, pages: &[&str], format: Format) -> String {
        let plain = |c: char| if c.is_alphanumeric() || c == '-' { c } else { '_' };
        let files_of = |stem: &str| {
            let names = |(page, image): (usize, &&str)| {
                [*image, format.extension()].map(|extension| page_name(stem, page, extension).to_lowercase())
            };
            pages.iter().enumerate().flat_map(names).collect::<Vec<_>>()
        };
        let stem = first_free(&atlas.chars().take(48).map(plain).collect::<String>(), |stem| {
            files_of(stem).iter().all(|name| !self.files.contains(name))
                && pages
                    .iter()
                    .enumerate()
                    .all(|(page, image)| self.is_free(&format!("{}_{image}", numbered(stem, page))))
        });
        self.files.extend(files_of(&stem));
        stem
    }

    /// The atlas's own name for its first descriptor, unless another manifest's atlas has taken it.
    fn resource_name(&mut self, atlas: &str, descriptor: usize) -> String {
        let is_own = |name: &str| name == atlas && !self.given.contains(name);
        let name = first_free(&numbered(atlas, descriptor), |name| is_own(name) || self.is_free(name));
        self.given.insert(name.clone());
        name
    }

    /// Loaders find `ui.ok` as the key `ok` of the resource `ui`, so a short key works only in that resource.
    fn key(&self, member: &Member<'a>, holder: &str, keys: Keys) -> &'a str {
        match member.name().split_once('.') {
            Some((prefix, rest)) if keys == Keys::Short && prefix == holder && self.is_free(rest) => rest,
            _ => member.name(),
        }
    }
}

/// The first of `name`, `name_2`, `name_3` and so on that is free.
fn first_free(name: &str, is_free: impl Fn(&str) -> bool) -> String {
    let (mut candidate, mut number) = (name.to_owned(), 1);
    while !is_free(&candidate) {
        number += 1;
        candidate = format!("{name}_{number}");
    }
    candidate
}
