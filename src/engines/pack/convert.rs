//! Writes the assets of res manifests into one pack, with a section for each group. If the pack is there already they are
//! added to it, and an atlas takes the place of the one that had its key.

use foldhash::{HashMap, HashSet};

use super::{Entry, Pack, Writer, replace};
use crate::catalog::Asset;
use crate::{Context, Result};

/// The text of the pack with the writer's assets. Each group is a name and the keys of its assets.
pub fn write(mut pack: Pack, groups: &[(&str, Vec<&str>)], writer: &Writer, cx: &mut Context) -> Result<String> {
    let manifests: Vec<_> = writer.references.manifests().map(|(path, _)| path).collect();
    let entries_of = |pack: &Pack, section: usize, asset: &Asset, cx: &mut Context| {
        writer.entries(asset, &pack.sections()[section], cx).unwrap_or_else(|problem| {
            cx.report(problem.file(manifests[asset.listing.manifest]));
            Vec::new()
        })
    };
    let taken: HashSet<String> = pack.entries().flat_map(Entry::keys).map(str::to_owned).collect();
    let mut replaced = HashSet::default();
    for asset in writer.assets.iter().filter(|asset| taken.contains(asset.key())) {
        for (section, index) in replace::namesakes(&pack, asset).map_err(|error| error.file(writer.pack))? {
            let (mut entries, old) = (entries_of(&pack, section, asset, cx), &pack.sections()[section].entries[index]);
            let lost = replace::lost_settings((writer.pack, old), asset, writer.references, cx);
            lost.into_iter().for_each(|warning| cx.report(warning));
            entries.first_mut().into_iter().for_each(|new| *new = replace::successor(old, new));
            pack.sections_mut()[section].entries.splice(index..=index, entries);
            replaced.insert(asset.key());
        }
    }
    for (name, mut members) in sections(groups, writer) {
        // A game may load a group that has nothing, and Phaser would take a missing section for the whole pack.
        let is_kept = name != writer.rules.ungrouped() && members.is_empty();
        members.retain(|asset| !replaced.contains(asset.key()));
        if is_kept || !members.is_empty() {
            let section = pack.section_index(name, writer.references.base_url());
            let entries: Vec<_> = members.into_iter().flat_map(|asset| entries_of(&pack, section, asset, cx)).collect();
            pack.sections_mut()[section].entries.extend(entries);
        }
    }
    let names: Vec<&str> = groups.iter().map(|&(name, _)| name).collect();
    writer.rules.faults(writer.assets, &names).into_iter().for_each(|fault| cx.report(fault.file(writer.pack)));
    Ok(pack.write())
}

/// The assets of each section. Groups of one name share a section, and of assets with one key the last counts.
fn sections<'a>(groups: &[(&'a str, Vec<&'a str>)], writer: &Writer<'a>) -> Vec<(&'a str, Vec<&'a Asset>)> {
    let mut by_key = HashMap::<&str, Vec<&Asset>>::default();
    for &asset in writer.assets {
        let namesakes = by_key.entry(asset.key()).or_default();
        namesakes.retain(|other| writer.rules.has_cache_for_each_type() && other.type_name != asset.type_name);
        namesakes.push(asset);
        namesakes.sort_by_key(|asset| &asset.type_name);
    }
    let grouped: HashSet<&str> = groups.iter().flat_map(|(_, keys)| keys).copied().collect();
    let others = writer.assets.iter().map(|asset| asset.key()).filter(|key| !grouped.contains(key));
    let (mut sections, mut numbers, mut seen) = (Vec::new(), HashMap::default(), HashSet::default());
    for (name, keys) in groups.iter().chain([&(writer.rules.ungrouped(), others.collect())]) {
        let number = *numbers.entry(*name).or_insert(sections.len());
        sections.extend((number == sections.len()).then_some((*name, Vec::new())));
        let new = keys.iter().filter(|key| seen.insert((number, **key)));
        sections[number].1.extend(new.filter_map(|key| by_key.get(key)).flatten().copied());
    }
    sections
}
