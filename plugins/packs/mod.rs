//! `phaser-pack` and `pixi-manifest`: write the res manifests as one pack, with a section for each group. A pack that is
//! there already gets them added, and an atlas of its own takes the place of the one that had its key.

mod phaser;
mod pixi;
mod replace;
mod writer;

pub use writer::Writer;

use aigrette::formats::pack::{Engine, Entry, Pack};
use aigrette::formats::res::{Manifest, Resource};
use aigrette::refs::References;
use aigrette::{Command, Context, Diagnostic, ProjectPath, Result};
use foldhash::{HashMap, HashSet};
use schemars::JsonSchema;
use serde::Deserialize;

use super::nine_patch::is_nine_patch;
use super::scan::is_draft;

/// Writes the res manifests in the engine's own format.
#[derive(Deserialize, JsonSchema)]
pub struct Options {
    /// Where to write, or the pack to add to [default: Phaser's `pack.json` or Pixi's `manifest.json`, beside the first
    /// res manifest]
    file: Option<String>,
}

pub struct Convert(pub Engine, pub Options);

/// A resource, with the path of its manifest.
type Listed<'a> = (&'a ProjectPath, &'a Resource);

impl Command for Convert {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let (engine, references) = (self.0, cx.references()?);
        let selected = |path: &ProjectPath| cx.file(path).is_some_and(|file| cx.selects(file));
        let manifests: Vec<_> = references.manifests().filter(|(path, _)| selected(path)).collect();
        let Some((first, _)) = manifests.first() else {
            return Err(Diagnostic::error("there is no res manifest to make a pack from")
                .help("put `scan` before this command, add a `*.res.json` to `input`, or remove the command"));
        };
        let name = if engine == Engine::Pixi { "manifest.json" } else { "pack.json" };
        let path = self.1.file.as_deref().map_or_else(|| first.sibling(name), ProjectPath::new)?;
        let existing = references.pack(&path).filter(|pack| pack.engine() == engine);
        let mut pack = existing.cloned().unwrap_or_else(|| Pack::new(engine));

        for (manifest, resource) in resources(&manifests).filter(|(_, resource)| resource.kind() == "image") {
            let is_marked = |file: &ProjectPath| is_nine_patch(file, |other| cx.file(other).is_some());
            if let Some(file) = references.file_at(manifest, resource.url()).filter(|file| is_marked(file))
                && resource.field("scale9grid").is_none()
                && cx.file(manifest).is_some_and(is_draft)
            {
                cx.report(Diagnostic::info("is loose, so its marks show: only `atlas` reads them").file(file));
            }
        }

        let entries_of = |pack: &Pack, section: usize, (manifest, resource): Listed, cx: &mut Context| {
            let writer = Writer { references: &references, pack: (&path, engine), section: &pack.sections()[section] };
            writer.entries(resource, &|url| references.file_at(manifest, url), cx).unwrap_or_else(|problem| {
                cx.report(problem.file(manifest));
                Vec::new()
            })
        };
        let entries = existing.into_iter().flat_map(Pack::entries);
        let (taken, mut replaced): (HashSet<&str>, _) = (entries.flat_map(Entry::keys).collect(), HashSet::default());
        for listed @ (_, resource) in resources(&manifests).filter(|(_, resource)| taken.contains(resource.name())) {
            for (section, index) in replace::namesakes(&pack, resource).map_err(|error| error.file(&path))? {
                let (mut entries, old) =
                    (entries_of(&pack, section, listed, cx), &pack.sections()[section].entries[index]);
                replace::lost_settings((&path, old), resource, &references, cx)
                    .into_iter()
                    .for_each(|lost| cx.report(lost));
                entries.first_mut().into_iter().for_each(|new| *new = replace::successor(old, new));
                pack.sections_mut()[section].entries.splice(index..=index, entries);
                replaced.insert(resource.name());
            }
        }
        for (name, mut members) in sections(engine, &manifests, &references)? {
            // A game may load a group that has nothing, and Phaser would take that for the whole pack.
            let is_kept = name != ungrouped(engine) && members.is_empty();
            members.retain(|(_, resource)| !replaced.contains(resource.name()));
            if is_kept || !members.is_empty() {
                let section = pack.section_index(name, references.base_url());
                let entries: Vec<_> =
                    members.into_iter().flat_map(|listed| entries_of(&pack, section, listed, cx)).collect();
                pack.sections_mut()[section].entries.extend(entries);
            }
        }
        if engine == Engine::Pixi {
            pixi::hidden_names(&manifests).into_iter().for_each(|warning| cx.report(warning.file(&path)));
        }

        for (manifest, _) in manifests {
            if cx.file(manifest).is_some_and(is_draft) && references.to(manifest).next().is_none() {
                cx.remove(manifest)?;
            }
        }
        if existing.is_some() { cx.replace(&path, pack.write()) } else { cx.create_file(path, pack.write()) }
    }
}

fn resources<'a>(manifests: &[(&'a ProjectPath, &'a Manifest)]) -> impl Iterator<Item = Listed<'a>> {
    manifests.iter().flat_map(|&(path, all)| all.resources.iter().map(move |one| (path, one)))
}

/// The section of the resources that no group has.
fn ungrouped(engine: Engine) -> &'static str {
    if engine == Engine::Pixi { "default" } else { "ungrouped" }
}

/// The resources of each section. Groups of one name share it.
fn sections<'a>(
    engine: Engine,
    manifests: &[(&'a ProjectPath, &'a Manifest)],
    references: &'a References,
) -> Result<Vec<(&'a str, Vec<Listed<'a>>)>> {
    // Phaser has a cache for each type, so a sound and an image can share a name.
    let (mut by_name, mut order) = (HashMap::<&str, Vec<Listed>>::default(), Vec::new());
    for (path, resource) in resources(manifests) {
        let namesakes = by_name.entry(resource.name()).or_default();
        namesakes.retain(|(_, other)| engine == Engine::Phaser && other.kind() != resource.kind());
        namesakes.push((path, resource));
        namesakes.sort_by_key(|(_, resource)| resource.kind());
        order.push(resource.name());
    }
    let (names, mut sections) = (references.names(), Vec::<(&str, Vec<&str>)>::new());
    let mut add = |name: &'a str, members: Vec<&'a str>| match sections.iter_mut().find(|(other, _)| *other == name) {
        Some((_, known)) => known.extend(members),
        None => sections.push((name, members)),
    };
    let mut grouped = HashSet::default();
    for (path, group) in manifests.iter().flat_map(|&(path, all)| all.groups().iter().map(move |one| (path, one))) {
        if engine == Engine::Phaser && group.name() == "files" {
            let error = Diagnostic::error("Phaser cannot load a pack that has a section named `files`");
            return Err(group.locate(error).file(path).help("rename the group"));
        }
        let members = group.keys().filter_map(|key| names.lookup(key).or_else(|| names.lookup(key.trim())));
        add(group.name(), members.map(Resource::name).inspect(|&name| _ = grouped.insert(name)).collect());
    }
    add(ungrouped(engine), order.into_iter().filter(|name| !grouped.contains(name)).collect());
    let listed = |(name, members): (&'a str, Vec<&str>)| {
        let mut seen = HashSet::default();
        let members = members.into_iter().filter(|name| seen.insert(*name)).filter_map(|name| by_name.get(name));
        (name, members.flatten().copied().collect())
    };
    Ok(sections.into_iter().map(listed).collect())
}
