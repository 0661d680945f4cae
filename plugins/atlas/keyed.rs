//! Images that a pack lists under keys of their own. They are merged only when asked, and only within their section, so
//! each section still loads the same keys.

use aigrette::formats::pack::{Engine, Entry, Pack, Section};
use aigrette::refs::{Reference, References, Use, Uses};
use aigrette::{Context, Diagnostic, File, ProjectPath, Result};
use foldhash::HashMap;

use super::assign::{Home, list_of, prefix};
use super::meshes::Arrangement;
use super::options::{By, Format, Keyed, Options};
use super::select::{Member, Selection};

/// The file of an entry that is one image and nothing else.
fn image_of<'a>(pack: (&ProjectPath, &Pack), entry: &Entry, references: &'a References) -> Option<&'a Reference> {
    let is_image = |to: &Reference| match pack.1.engine() {
        Engine::Pixi => to.to().has_extension(&["png", "jpg", "jpeg", "webp"]),
        _ => entry.kind() == "image",
    };
    references.of_entry(pack.0, entry).first().filter(|first| is_image(first))
}

/// How many images the packs list.
pub fn count(references: &References) -> usize {
    let of_pack = |pack: (_, &Pack)| {
        pack.1
            .entries()
            .filter(|entry| image_of(pack, entry, references).is_some())
            .map(|entry| entry.keys().count())
            .sum::<usize>()
    };
    references.packs().map(of_pack).sum()
}

pub fn select<'a>(selection: &mut Selection<'a>, cx: &mut Context) {
    let Selection { options, references, uses, .. } = *selection;
    let mut listings = HashMap::<String, usize>::default();
    for section in references.packs().flat_map(|(_, pack)| pack.sections()) {
        let is_texture = |entry: &&Entry| ["", "image"].contains(&entry.kind());
        let keys = section.entries.iter().filter(is_texture).flat_map(Entry::keys);
        keys.for_each(|key| *listings.entry([section.key_prefix(), key].concat()).or_default() += 1);
    }
    for (path, pack) in references.packs() {
        let is_excluded = cx.file(path).is_some_and(|file| cx.excludes(file));
        for (number, section) in pack.sections().iter().enumerate() {
            for (index, entry) in section.entries.iter().enumerate() {
                let Some(file) = image_of((path, pack), entry, references).and_then(|to| cx.file(to.to()).cloned())
                else {
                    continue;
                };
                let is_shared = entry.keys().any(|key| listings[&[section.key_prefix(), key].concat()] > 1);
                let home = home(options, (number, section), entry, &file);
                let treatment = selection.treatment(&file, home.as_ref().ok(), path);
                let home = home.and_then(|home| match () {
                    () if treatment.keyed == Keyed::Loose => {
                        Err(format!("{path} lists it by a key, and `keyed` is \"loose\""))
                    }
                    () if is_excluded || !cx.selects(&file) => Err("`include` or `exclude` leaves it out".to_owned()),
                    () if is_shared => Err("several entries have its key".to_owned()),
                    () => needed_whole((path, section, entry), &file, references, uses).map_or(Ok(home), Err),
                });
                let member = |name| Member::new(name, (number, index), file.clone(), treatment, cx);
                let members = entry.keys().map(member).collect();
                selection.add(path, Some(number), home, members, cx);
            }
        }
    }
}

fn home<'a>(
    options: &Options,
    (number, section): (usize, &'a Section),
    entry: &Entry,
    file: &File,
) -> Result<Home<'a>, String> {
    let groups = vec![(number, section.name())];
    match (list_of(options, file), options.by.unwrap_or(By::Group)) {
        (Some(name), _) => Ok(Home::Chosen(name.to_owned())),
        (None, By::List) => Err("no list under `atlases` has it".to_owned()),
        (None, By::Prefix) => {
            let name = entry.keys().next().and_then(prefix).ok_or("its key has no prefix")?;
            Ok(Home::Chosen(name.to_owned()))
        }
        (None, By::Folder) => Ok(Home::Found { folder: Some(file.origin().folder().to_owned()), groups }),
        (None, By::Group) => Ok(Home::Found { folder: None, groups }),
    }
}

/// Why the game needs this image as a texture of its own.
fn needed_whole(
    (pack, section, entry): (&ProjectPath, &Section, &Entry),
    file: &File,
    references: &References,
    uses: &Uses,
) -> Option<String> {
    const PLAIN: [&str; 7] = ["type", "key", "url", "extension", "alias", "src", "progressSize"];
    let fields = entry.fields().as_object().into_iter().flatten();
    let mut others = fields.filter(|(key, value)| !PLAIN.contains(&key.as_str()) && !value.is_null() && *value != "");
    let mut users = references.to(file.path()).filter(|to| references.pack(to.from()).is_none() && !to.is_listing());
    let names = entry.keys().map(|key| [section.key_prefix(), key].concat()).chain([file.origin().stem().to_owned()]);
    let mut maps = names.filter_map(|name| references.user(&name, Use::Tiles));
    if references.of_entry(pack, entry).len() > 1 {
        Some("its entry has a normal map, or other files to choose from".to_owned())
    } else if let Some((key, _)) = others.next() {
        Some(format!("frames have no place for its field `{key}`"))
    } else if let Some(user) = users.find(|user| !user.is_computed()) {
        Some(format!("{} uses the file", user.from()))
    } else if let Some(script) =
        entry.keys().find_map(|key| uses.user(&[section.key_prefix(), key].concat(), Use::NeedsWhole))
    {
        Some(format!("{script} needs it as an image of its own"))
    } else {
        maps.next().map(|map| format!("{map} has a tileset of its name"))
    }
}

/// An error if the pack's engine cannot load such an atlas as one thing, or draw its frames as it did the images.
pub fn check_format(engine: Engine, &Options { format, layout, .. }: &Options) -> Result<()> {
    if layout != Arrangement::Rect {
        let cause = format!("the images of a {engine} pack are drawn as sprites, which cannot show meshes");
        return Err(Diagnostic::error(cause).help("give their atlas the `layout` `rect`, or leave them loose"));
    }
    let (is_fit, names) = match engine {
        Engine::Pixi => (format == Format::Pixi, "`pixi`"),
        _ => (matches!(format, Format::Pct | Format::Phaser), "`pct` or `phaser`"),
    };
    let error = || Diagnostic::error(format!("the images of a {engine} pack cannot be merged in this `format`"));
    if is_fit { Ok(()) } else { Err(error().help(format!("choose {names}"))) }
}
