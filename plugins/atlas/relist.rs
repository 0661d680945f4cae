//! Puts each atlas into its manifest, in the place of its first image.

use std::collections::{BTreeMap, BTreeSet};

use aigrette::formats::res::Resource;
use aigrette::refs::References;
use aigrette::{Context, ProjectPath, Result};
use foldhash::{HashMap, HashSet};

use super::super::packs::Writer;
use super::select::Plan;

/// The files that nothing lists once these are merged.
pub fn merged_files(plans: &[Plan], references: &References) -> BTreeSet<ProjectPath> {
    let members = || plans.iter().flat_map(|plan| plan.members.iter().map(|member| (plan.manifest, member)));
    let merged: HashSet<_> = members().map(|(manifest, member)| (manifest, member.place)).collect();
    let mut files: BTreeSet<_> = members().map(|(_, member)| member.file.path().clone()).collect();
    for (path, manifest) in references.manifests() {
        let staying = manifest.resources.iter().enumerate().filter(|(index, _)| !merged.contains(&(path, (0, *index))));
        for file in staying.filter_map(|(_, resource)| references.resource_file(path, resource)) {
            files.remove(&file);
        }
    }
    for (path, pack) in references.packs() {
        for (number, section) in pack.sections().iter().enumerate() {
            let staying =
                section.entries.iter().enumerate().filter(|(index, _)| !merged.contains(&(path, (number, *index))));
            staying.flat_map(|(_, entry)| references.of_entry(path, entry)).for_each(|to| _ = files.remove(to.to()));
        }
    }
    files
}

/// `resources` has those that stand for each plan.
pub fn relist(plans: &[Plan], resources: &[Vec<Resource>], references: &References, cx: &mut Context) -> Result<()> {
    let of = |path| plans.iter().zip(resources).filter(move |(plan, _)| plan.manifest == path);
    for (path, manifest) in references.manifests().filter(|(path, _)| of(*path).next().is_some()) {
        let mut manifest = manifest.clone();
        // In a draft a frame need not have its image's name, so its groups come to name the atlas at once.
        let drafts = of(path).filter(|(plan, _)| plan.is_draft);
        let holders: HashMap<&str, &[Resource]> =
            drafts.flat_map(|(plan, holders)| plan.members.iter().map(|member| (member.name, &holders[..]))).collect();
        for group in manifest.groups_mut().iter_mut().filter(|_| !holders.is_empty()) {
            let named =
                |key| holders.get(key).map_or_else(|| vec![key], |all| all.iter().map(Resource::name).collect());
            let mut seen = HashSet::default();
            let keys: Vec<String> =
                group.keys().flat_map(named).filter(|key| seen.insert(*key)).map(str::to_owned).collect();
            group.set_keys(&keys);
        }
        replace(&mut manifest.resources, of(path).map(|(plan, resources)| (plan, resources.clone())).collect());
        cx.replace(path, manifest.write())?;
    }
    for (path, original) in references.packs().filter(|(path, _)| of(*path).next().is_some()) {
        let mut pack = original.clone();
        for (number, section) in original.sections().iter().enumerate() {
            let (writer, mut changes) = (Writer { references, pack: (path, original.engine()), section }, Vec::new());
            for (plan, resources) in of(path).filter(|(plan, _)| plan.section == Some(number)) {
                let entries = resources.iter().map(|resource| writer.keyed_atlas(resource, path.folder(), cx));
                changes.push((plan, entries.collect::<Result<Vec<_>>>()?.concat()));
            }
            replace(&mut pack.sections_mut()[number].entries, changes);
        }
        cx.replace(path, pack.write())?;
    }
    Ok(())
}

fn replace<T>(entries: &mut Vec<T>, changes: Vec<(&Plan, Vec<T>)>) {
    let mut places = BTreeMap::new();
    for (plan, new) in changes {
        let indices = || plan.members.iter().map(|member| member.place.1);
        places.extend(indices().map(|index| (index, Vec::new())));
        places.extend(indices().min().map(|first| (first, new)));
    }
    let old = std::mem::take(entries).into_iter().enumerate();
    entries.extend(old.flat_map(|(index, entry)| places.remove(&index).unwrap_or_else(|| vec![entry])));
}
