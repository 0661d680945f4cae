//! Names an atlas's files, resources and frames so that they hide nothing in the game's one namespace.

use aigrette::formats::res::{Names, Resource};
use aigrette::refs::References;
use aigrette::{Context, Diagnostic, ProjectPath, Result};
use foldhash::{HashMap, HashSet};
use serde_json::{Map, Value, json};

use super::super::count;
use super::bake::Baked;
use super::format::{self, Naming, numbered};
use super::keys;
use super::options::{Format, Keys};
use super::select::{Member, Plan};

/// An error for each atlas whose name is taken.
pub fn clashes(plans: &[Plan], references: &References) -> Vec<Diagnostic> {
    let (names, mut spellings, mut errors) = (references.names(), HashMap::default(), Vec::new());
    // No game asks for an atlas in a pack by its name.
    let named = plans.iter().filter(|plan| plan.is_chosen && plan.section.is_none());
    for (plan, example) in named.filter_map(|plan| Some((plan, plan.members.first()?.name))) {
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
    /// The keys of all packs.
    keys: HashSet<&'a str>,
    /// The lower-case names of all files, in whatever folder.
    files: HashSet<String>,
}

impl<'a> Namer<'a> {
    pub fn new(plans: &[Plan], references: &'a References, cx: &Context) -> Self {
        let entries = references.packs().flat_map(|(_, pack)| pack.entries());
        Self {
            references,
            keys: entries.flat_map(|entry| entry.keys()).collect(),
            names: references.names(),
            reserved: plans.iter().map(|plan| plan.name.clone()).collect(),
            given: HashSet::default(),
            // Commands that follow may want these.
            files: cx
                .files()
                .map(|file| file.path().name())
                .chain(["pack.json", "manifest.json"])
                .map(str::to_lowercase)
                .collect(),
        }
    }

    /// Adds the atlas's files to the chain, and gives the resources that stand for it. Their URLs start at the
    /// resource root, or at the folder of a pack.
    pub fn publish(&mut self, plan: &Plan<'a>, baked: &Baked, cx: &mut Context) -> Result<Vec<Resource>> {
        let (format, first) = (baked.format, &baked.variants[0]);
        let (ending, marks_first) = (&format!(".{}", format.extension()), format == Format::Pixi);
        let stem = self.stem(&plan.name, baked, &Naming { stem: "", ending, marks_first, is_listed: true });
        let naming = Naming { stem: &stem, ending, marks_first, is_listed: true };
        let holder_of = |frame: usize| if format.is_one_resource() { 0 } else { first.page_of(frame) };
        let holders = if format.is_one_resource() { 1 } else { first.pages.len() };
        let holders: Vec<String> = (0..holders).map(|index| self.resource_name(plan, index)).collect();
        let key = |(frame, member): (usize, &Member<'a>)| self.key(plan, member, &holders[holder_of(frame)]);
        let keys: Vec<&str> = plan.members.iter().enumerate().map(key).collect();
        let full = plan.members.iter().zip(&keys).filter(|(member, key)| member.name == **key).count();
        if plan.options.keys == Some(Keys::Short)
            && full > 0
            && plan.is_chosen
            && !plan.is_draft
            && plan.section.is_none()
        {
            let cause = format!(
                "the atlas `{}` keeps the full name of {}: a short one would hide another name, or lie on a later page",
                plan.name,
                count(full, "frame")
            );
            let remedy = "ask for them by full name, or use `keys = \"full\"`";
            cx.report(Diagnostic::warning(cause).file(plan.manifest).help(remedy));
        }
        let keys = keys::settle(keys, &baked.sources, &plan.options)?;
        cx.report(Diagnostic::info(format!("{}: {}", holders[0], baked.summary())));
        baked.rotation_notice().into_iter().for_each(|notice| cx.report(notice));

        let mut variants = Vec::new();
        for index in 0..baked.variants.len() {
            let written = format::write(baked, index, &naming, &keys, self.references.texture_scale().unwrap_or(1.0))?;
            written.warnings.into_iter().for_each(|warning| cx.report(warning));
            for (name, contents) in written.files {
                cx.create_file(
                    ProjectPath::new(&format!("./{}/{name}", self.references.resource_root(plan.manifest)))?,
                    contents,
                )?;
            }
            variants.push(written.variant);
        }
        let descriptors = naming.files(baked, 0).0;
        let resources = holders.iter().zip(descriptors).enumerate().map(|(index, (name, url))| {
            let held = || (0..keys.len()).filter(|&frame| holder_of(frame) == index).map(|frame| keys[frame]);
            let table = |field: &dyn Fn(&str) -> Option<Value>| {
                held().filter_map(|key| Some((key.to_owned(), field(key)?))).collect::<Map<_, _>>()
            };
            let animations = baked.animations.iter().filter(|one| one.frames.iter().all(|&at| holder_of(at) == index));
            let fields = [
                ("scale9grids", json!(table(&|key| variants[0].scale9grids.get(key).map(|grid| json!(grid))))),
                ("pivots", json!(table(&|key| variants[0].pivots.get(key).map(|pivot| json!(pivot))))),
                ("animations", animations.map(|one| json!(one.global(&keys, &baked.sources))).collect()),
                ("variants", json!(if variants.len() > 1 || first.scale != 1.0 { &variants[..] } else { &[] })),
            ];
            let resource = Resource::new(name, format.resource_kind(), &url);
            let resource = resource.with("subkeys", held().collect::<Vec<_>>().join(","));
            let stated = fields.into_iter().filter(|(_, value)| *value != json!({}) && *value != json!([]));
            stated.fold(resource, |resource, (key, value)| resource.with(key, value))
        });
        Ok(resources.collect())
    }

    fn is_free(&self, name: &str) -> bool {
        self.names.lookup(name).is_none() && !self.reserved.contains(name) && !self.given.contains(name)
    }

    /// Egret looks for a sheet's page `ui.png` first among all resources, as `ui_png`. So a page's name must be
    /// unique in the whole project, and so must that form of it.
    fn stem(&mut self, atlas: &str, baked: &Baked, naming: &Naming) -> String {
        let plain = |c: char| if c.is_alphanumeric() || c == '-' { c } else { '_' };
        let files_of = |stem: &str| {
            let of_variant = |variant| <[_; 2]>::from(Naming { stem, ..*naming }.files(baked, variant)).concat();
            (0..baked.variants.len()).flat_map(of_variant).map(|name| name.to_lowercase()).collect::<Vec<_>>()
        };
        let stem = first_free(&atlas.chars().take(48).map(plain).collect::<String>(), |stem| {
            let pages = Naming { stem, ..*naming }.files(baked, 0).1;
            files_of(stem).iter().all(|name| !self.files.contains(name))
                && pages.iter().all(|page| self.is_free(&page.replace('.', "_")))
        });
        self.files.extend(files_of(&stem));
        stem
    }

    /// The atlas's own name for its first descriptor, unless another manifest's atlas has taken it.
    fn resource_name(&mut self, plan: &Plan, descriptor: usize) -> String {
        let is_own = |name: &str| name == plan.name && !self.given.contains(name);
        let is_key = |name: &str| plan.section.is_some() && self.keys.contains(name);
        let name =
            first_free(&numbered(&plan.name, descriptor), |name| (is_own(name) || self.is_free(name)) && !is_key(name));
        self.given.insert(name.clone());
        name
    }

    /// Loaders find `ui.ok` as the key `ok` of the resource `ui`, so a short key works only in that resource.
    fn key(&self, plan: &Plan, member: &Member<'a>, holder: &str) -> &'a str {
        let rest = member.name.strip_prefix(holder);
        let short = match plan.options.keys {
            _ if plan.section.is_some() => None,
            None | Some(Keys::Short) if plan.is_draft => rest.and_then(|rest| rest.strip_prefix(['.', '/'])),
            Some(Keys::Short) => rest.and_then(|rest| rest.strip_prefix('.')).filter(|rest| self.is_free(rest)),
            _ => None,
        };
        short.filter(|short| plan.options.format.check_name(short).is_ok()).unwrap_or(member.name)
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
