//! `audio`: gives each sound of a manifest or of `url-map` a smaller variant, and joins short sounds into sprites. A sound's own file stays
//! as the fallback, so a browser that lacks Opus plays what it played before.

mod convert;
mod decode;
mod edit_list;
mod encode;
mod options;
mod resample;
mod sprite;

use std::collections::{BTreeMap, BTreeSet};

use aigrette::catalog::{Asset, Catalog, Edit, Kind, Variant};
use aigrette::formats::FileFormat;
use aigrette::{Bytes, Command, Contents, Context, Diagnostic, File, ProjectPath, Result, count};
use rayon::prelude::*;
use serde_json::json;

pub use self::options::AudioOptions;
use self::options::SoundSettings;
use super::alternatives::{self, FreeNames};
use super::format_chooser;
use super::refusal::refuse;
use super::rule_globs::GlobIndex;

pub struct Audio(AudioOptions);

/// A sound, with all assets that list it. It has none if `url-map` is to serve it.
struct ListedSound<'a> {
    /// The best of its files.
    source: File,
    /// The bytes of the smallest.
    least: u64,
    assets: Vec<&'a Asset>,
}

impl Audio {
    pub fn new(options: AudioOptions) -> Result<Self> {
        options.check().map(|()| Self(options))
    }
}

/// The sounds that the command may work on, by the paths of their sources.
fn listed<'a>(catalog: &'a Catalog, cx: &mut Context) -> Result<BTreeMap<ProjectPath, ListedSound<'a>>> {
    let mut sounds = BTreeMap::new();
    for asset in catalog.assets().iter().filter(|asset| asset.kind == Kind::Sound && asset.companions.is_empty()) {
        let files = asset.variants.iter().filter_map(|variant| cx.file(&variant.file));
        let files: Vec<(&File, u64)> = files.map(|file| Ok((file, file.contents().size()?))).collect::<Result<_>>()?;
        let is_done = files.iter().any(|(file, _)| file.path().has_extension(&["opus", "webm"]) || !cx.selects(file));
        // A lossless file is also the largest.
        let (best, least) = (files.iter().max_by_key(|(_, size)| size), files.iter().map(|&(_, size)| size).min());
        if let Some(((source, _), least)) = best.zip(least).filter(|_| !is_done) {
            let new = || ListedSound { source: (*source).clone(), least, assets: Vec::new() };
            sounds.entry(source.path().clone()).or_insert_with(new).assets.push(asset);
        }
    }
    let known: BTreeSet<&ProjectPath> = catalog.assets().iter().flat_map(Asset::files).collect();
    let is_unlisted =
        |file: &&File| FileFormat::of_name(file.path()) == Some(FileFormat::Sound) && !known.contains(file.path());
    for source in Vec::from_iter(cx.files().filter(is_unlisted).filter(|file| cx.selects(file)).cloned()) {
        if !cx.is_followed_by("url-map") {
            let note = Diagnostic::note("stays as it is: no manifest lists it, and no `url-map` follows");
            cx.report(note.file(source.path()));
        } else if !source.path().has_extension(&["opus", "webm"]) {
            let least = source.contents().size()?;
            sounds.insert(source.path().clone(), ListedSound { source, least, assets: Vec::new() });
        }
    }
    Ok(sounds)
}

impl Command for Audio {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let catalog = cx.catalog()?;
        let (mut sounds, rules) = (listed(&catalog, cx)?, GlobIndex::new(self.0.rules.iter().map(|rule| &rule.globs))?);
        let (mut names, mut edit, mut unused) = (FreeNames::new(cx), catalog.edit(), rules.patterns());
        let mut settings = |file: &File, sprite: &str| {
            let globs = rules.matching(file, sprite);
            globs.iter().for_each(|glob| _ = unused.remove(glob));
            self.0.settings(globs.into_iter().map(|(rule, _)| rule))
        };
        let (total, mut converted) = (sounds.len(), 0);
        let (before, mut after) = (sounds.values().map(|sound| sound.least).sum(), 0);
        for (name, globs) in &self.0.sprites {
            let is_member = |_: &ProjectPath, sound: &mut ListedSound| {
                !sound.assets.is_empty() && (globs.matches(sound.source.path()) || globs.matches(sound.source.origin()))
            };
            let members: Vec<ListedSound> = sounds.extract_if(.., is_member).map(|(_, sound)| sound).collect();
            let Some(first) = members.first() else {
                let warning = Diagnostic::warning(format!("the sprite `{name}` has no sound of a manifest"));
                cx.report(warning.file("aigrette.toml").help("correct its globs, which start at the project's folder"));
                continue;
            };
            let own = settings(&first.source, name);
            after += add_sprite((name, own), &members, &catalog, (&mut names, &mut edit), cx)?;
            converted += members.len();
        }

        let jobs: Vec<(&ListedSound, SoundSettings)> =
            sounds.values().map(|sound| (sound, settings(&sound.source, ""))).collect();
        cx.expect_work(jobs.len());
        let convert =
            |(sound, settings): &(&ListedSound, _)| convert::smaller(&sound.source, *settings, sound.least, cx);
        let outcomes: Vec<Result<Option<Contents>>> = jobs.par_iter().with_max_len(1).map(convert).collect();
        for ((sound, settings), outcome) in jobs.into_iter().zip(outcomes) {
            let made = outcome?;
            after += made.as_ref().map_or(Ok(sound.least), Contents::size)?;
            converted += usize::from(made.is_some());
            let files = Vec::from_iter(made.map(|contents| (settings.encoding.extension().to_owned(), contents)));
            alternatives::add((sound.source.path(), &sound.assets), files, (&mut names, &mut edit), cx)?;
        }
        for (rule, index) in unused {
            let warning = Diagnostic::warning(format!(
                "the rule for `{}` matches no sound of a manifest",
                self.0.rules[rule].globs.patterns()[index]
            ));
            cx.report(warning.file("aigrette.toml").help("correct its globs, which start at the project's folder"));
        }
        cx.report(Diagnostic::info(format!(
            "{converted} of {} converted, {} to {}",
            count(total, "sound"),
            Bytes(before),
            Bytes(after)
        )));
        if converted == 0 { Ok(()) } else { edit.apply(cx).and_then(|()| format_chooser::add(cx)) }
    }
}

/// Puts a sprite in the place of its sounds, in all their groups. It gives the bytes of its smallest file.
fn add_sprite<'a>(
    (name, settings): (&str, SoundSettings),
    members: &[ListedSound<'a>],
    catalog: &'a Catalog,
    (names, edit): (&mut FreeNames, &mut Edit<'a>),
    cx: &mut Context,
) -> Result<u64> {
    let assets = || members.iter().flat_map(|sound| sound.assets.iter().copied());
    let manifest = catalog.manifest_of(members[0].assets[0]);
    if !manifest.has_audio_sprites() {
        return refuse(
            &format!("{} has no audio sprites", manifest.path),
            "drop `sprites`: they are for Phaser and Pixi",
        );
    } else if catalog.assets().iter().any(|asset| asset.keys.iter().any(|key| key == name)) {
        return refuse(&format!("the sprite `{name}` has the key of another asset"), "give the sprite another key");
    }
    let sounds = Vec::from_iter(
        members.iter().flat_map(|sound| sound.assets.iter().map(|asset| (&asset.keys[..], sound.source.clone()))),
    );
    let (wav, spritemap) = sprite::join(name, &sounds, cx)?;
    let stem: String = name.chars().map(|c| if c.is_alphanumeric() || c == '-' { c } else { '_' }).collect();
    let fallback = names.beside(&ProjectPath::new(&format!("./{}/{stem}.wav", manifest.folder))?, "wav")?;
    let (mut files, mut least) = (vec![fallback.clone()], wav.size()?);
    cx.create_file(&fallback, wav)?;
    if let Some(smaller) =
        cx.file(&fallback).map(|file| convert::smaller(file, settings, least, cx)).transpose()?.flatten()
    {
        least = smaller.size()?;
        files.insert(0, names.beside(&fallback, settings.encoding.extension())?);
        cx.create_file(&files[0], smaller)?;
    }
    let (descriptor, resources) =
        (names.beside(&fallback, "json")?, Vec::from_iter(files.iter().map(ProjectPath::name)));
    cx.create_file(&descriptor, json!({ "resources": resources, "spritemap": spritemap }).to_string())?;

    let mut sprite = Asset::of_type("audioSprite");
    (sprite.keys, sprite.variants, sprite.companions) =
        (vec![name.to_owned()], vec![Variant::new(descriptor, 1.0, "json")], files);
    sprite.groups = Vec::from_iter(assets().flat_map(|asset| asset.groups.iter().cloned()).collect::<BTreeSet<_>>());
    assets().for_each(|asset| edit.remove(asset));
    edit.add_to(members[0].assets[0].listing.manifest, sprite);
    Ok(least)
}
