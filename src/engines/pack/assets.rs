//! Between the entries of packs and the catalog's assets.

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::{Entry, Pack, PackRules, Section, Writer, replace};
use crate::catalog::{Asset, Change, Changes, Group, Kind, Listing};
use crate::formats::url;
use crate::refs::References;
use crate::{Context, ProjectPath, Result};

/// Adds the assets of a pack, and a group for each section. `manifest` is the pack's number among all manifests.
pub fn read(
    (manifest, path, pack): (usize, &ProjectPath, &Pack),
    rules: &dyn PackRules,
    references: &References,
    (assets, groups): (&mut Vec<Asset>, &mut Vec<Group>),
) {
    const PLAIN: [&str; 7] = ["type", "key", "url", "extension", "alias", "src", "progressSize"];
    for (number, section) in pack.sections().iter().enumerate() {
        let first = assets.len();
        for (index, entry) in section.entries.iter().enumerate() {
            let mut seen = HashSet::default();
            let files = references.of_entry(path, entry).iter().map(|to| to.to()).filter(|file| seen.insert(*file));
            let mut asset = rules.asset(entry, files.cloned().collect(), references);
            let named = asset.file().map(|file| references.companions(file)).unwrap_or_default();
            asset.companions.extend(named.into_iter().filter(|file| !seen.contains(file)));
            asset.keys = entry.keys().map(|key| [section.key_prefix(), key].concat()).collect();
            let fields = entry.fields().as_object().into_iter().flatten();
            let others =
                fields.filter(|(key, value)| !PLAIN.contains(&key.as_str()) && !value.is_null() && *value != "");
            asset.listing = Listing {
                id: assets.len(),
                manifest,
                section: number,
                index,
                position: entry.position,
                key_prefix: section.key_prefix().len(),
                other_fields: others.map(|(key, _)| key.clone()).collect(),
                frames_are_keys: entry.fields()["aigrette"]["images"] == true,
                is_later_page: !entry.fields()["aigrette"]["page"].is_null(),
                ..asset.listing
            };
            assets.push(asset);
        }
        groups.push(Group { name: section.name().to_owned(), manifest, assets: (first..assets.len()).collect() });
    }
}

/// The text of a pack after these changes. `old` gives the asset that an entry was.
pub fn edit<'a>(
    pack: &Pack,
    changes: &Changes,
    old: impl Fn(&Asset) -> &'a Asset,
    writer: &Writer,
    cx: &mut Context,
) -> Result<String> {
    let mut edited = pack.clone();
    for (number, section) in pack.sections().iter().enumerate() {
        let mut entries = Vec::new();
        for (index, entry) in section.entries.iter().enumerate() {
            match changes.entries.get(&(number, index)) {
                None => entries.push(entry.clone()),
                Some(Change::Update(asset)) => entries.extend(update(entry, (old(asset), asset), section, writer, cx)?),
                Some(Change::Replace(assets)) => {
                    for asset in assets {
                        entries.extend(writer.entries(asset, section, cx)?);
                    }
                }
            }
        }
        edited.sections_mut()[number].entries = entries;
    }
    for asset in &changes.added {
        let ungrouped = asset.groups.is_empty().then_some(writer.rules.ungrouped());
        for group in asset.groups.iter().map(String::as_str).chain(ungrouped) {
            let number = edited.section_index(group, writer.references.base_url());
            let entries = writer.entries(asset, &edited.sections()[number], cx)?;
            edited.sections_mut()[number].entries.extend(entries);
        }
    }
    Ok(edited.write())
}

/// The entry with the asset's new keys and files, and with all its other fields.
fn update(
    entry: &Entry,
    (old, new): (&Asset, &Asset),
    section: &Section,
    writer: &Writer,
    cx: &mut Context,
) -> Result<Vec<Entry>> {
    let mut entry = entry.clone();
    if new.keys != old.keys {
        let keys = new.keys.iter().map(|key| key.strip_prefix(section.key_prefix()).unwrap_or(key));
        entry.set(if entry.fields()["key"].is_null() { "alias" } else { "key" }, Writer::one_or_list(keys));
    }
    let kept: HashSet<_> = new.files().collect();
    let (left, lost): (Vec<_>, Vec<_>) = old.files().partition(|file| kept.contains(file));
    // Pixi reads `a.{ogg,mp3}` as two sources, of which neither can be dropped alone.
    let sources = entry.fields()["src"].as_array().map_or(std::slice::from_ref(&entry.fields()["src"]), Vec::as_slice);
    let has_braces = sources.iter().filter_map(Value::as_str).any(|url| url.contains('{'));
    if left.len() == kept.len()
        && (lost.is_empty() || !has_braces)
        && entry.fields()["aigrette"].is_null()
        && new.variants.iter().all(|one| old.variants.contains(one))
    {
        drop_alternatives(&mut entry, &lost, &left);
        return Ok(vec![entry]);
    }
    let mut entries = writer.entries(new, section, cx)?;
    if let Some(first) = entries.first_mut() {
        // A sprite sheet, for example, gets another image and stays a sprite sheet.
        if new.kind == old.kind && !matches!(new.kind, Kind::Atlas | Kind::Font) {
            // An image that gets GPU textures needs another of Phaser's loaders.
            let kind = (first.kind() == "texture").then_some("type");
            for key in ["url", "src", "aigrette"]
                .into_iter()
                .chain(kind)
                .filter(|key| first.fields()[key] != entry.fields()[key])
                .collect::<Vec<_>>()
            {
                entry.set(key, first.fields()[key].clone());
            }
            *first = entry;
        } else {
            *first = replace::successor(&entry, first);
        }
    }
    Ok(entries)
}

/// Takes the `lost` files out of a list from which the engine chooses one.
fn drop_alternatives(entry: &mut Entry, lost: &[&ProjectPath], left: &[&ProjectPath]) {
    let is_lost = |item: &Value| {
        let written = [item, &item["url"], &item["src"]].into_iter().find_map(Value::as_str).unwrap_or_default();
        let path = url::decode(url::split(written).0);
        // Each URL leads to one of the entry's files: the one whose path has the longest end in common with it.
        let shared_end = |file: &&ProjectPath| {
            path.rsplit('/').zip(file.as_str().rsplit('/')).take_while(|(written, own)| written == own).count()
        };
        lost.iter().map(shared_end).max() > left.iter().map(shared_end).max().max(Some(0))
    };
    let key = match entry.kind() {
        "" => "src",
        "audio" | "video" => "url",
        "audioSprite" => "audioURL",
        _ => return,
    };
    if let Some(list) = entry.fields()[key].as_array().filter(|list| list.iter().any(is_lost)) {
        entry.set(key, list.iter().filter(|item| !is_lost(item)).cloned().collect());
    }
}

/// The images among these assets of packs that must stay textures of their own, each with the reason.
pub fn whole_images(assets: &[&Asset]) -> HashMap<usize, String> {
    let (images, mut listings) = (|| assets.iter().filter(|asset| asset.kind == Kind::Image), HashMap::default());
    images().flat_map(|image| &image.keys).for_each(|key| *listings.entry(key).or_insert(0) += 1);
    let reason = |image: &Asset| {
        if image.keys.iter().any(|key| listings[key] > 1) {
            Some("several entries have its key".to_owned())
        } else if image.files().count() > 1 {
            Some("its entry has a normal map, or other files to choose from".to_owned())
        } else {
            image.listing.other_fields.first().map(|key| format!("frames have no place for its field `{key}`"))
        }
    };
    images().filter_map(|image| Some((image.listing.id, reason(image)?))).collect()
}
