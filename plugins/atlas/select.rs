//! Which images become frames of which atlas. Every listed image that does not gets a note with the reason.

use std::collections::BTreeMap;

use aigrette::formats::res;
use aigrette::refs::{References, Use, Uses};
use aigrette::texture::Rect;
use aigrette::{Context, Diagnostic, File, ProjectPath};
use foldhash::HashSet;

use super::super::nine_patch::is_nine_patch;
use super::super::{exact_pixels, scan};
use super::assign::{Assigner, Home};
use super::judge::{Judge, foreign_fields};
use super::keyed;
use super::keys::natural_key;
use super::options::{Format, NineSlice, Options};
use super::rules::{Rule, Treatment};

/// The images of one atlas, all from one manifest.
pub struct Plan<'a> {
    pub name: String,
    /// Whether its name and its images follow from what the user wrote, whatever the images are like.
    pub is_chosen: bool,
    /// Whether a command made the manifest, so that no game has come to rely on its names.
    pub is_draft: bool,
    pub manifest: &'a ProjectPath,
    /// The index of the section, if the manifest is a pack.
    pub section: Option<usize>,
    pub members: Vec<Member<'a>>,
    /// With what the rules say of it.
    pub options: Options,
}

pub struct Member<'a> {
    pub name: &'a str,
    /// The indices of its section, which is 0 in a res manifest, and of its entry there.
    pub place: (usize, usize),
    pub file: File,
    pub treatment: Treatment,
    pub is_nine_patch: bool,
    /// What the manifest, a skin or a script says of it.
    pub grid: Option<Rect>,
    pub is_stretched: bool,
    pub needs_exact_pixels: bool,
}

impl<'a> Member<'a> {
    pub fn new(name: &'a str, place: (usize, usize), file: File, treatment: Treatment, cx: &Context) -> Self {
        let is_nine_patch = is_nine_patch(file.path(), |other| cx.file(other).is_some());
        let needs_exact_pixels = exact_pixels::in_name(file.origin()).is_some();
        Self { name, place, file, treatment, is_nine_patch, grid: None, is_stretched: false, needs_exact_pixels }
    }

    /// Says why it stays loose. That is a fault if it has a setting that only a frame can have.
    pub fn stays_loose(&self, reason: &str) -> Diagnostic {
        match self.treatment.needs_frame {
            Some(key) => Diagnostic::error(format!(
                "a rule's {key} is for frames, and this image stays loose: {reason}"
            ))
            .help("have it merged, take it out of that rule's `match`, or give it `loose = true` in a later rule"),
            None if self.is_nine_patch && !self.treatment.is_loose => {
                Diagnostic::warning(format!("the marks of a nine-patch will show, since it stays loose: {reason}"))
                    .help("have it merged, or give it `loose = true` in a rule if that is right")
            }
            None => Diagnostic::note(format!("stays loose: {reason}")),
        }
        .file(self.file.path())
    }
}

/// The atlases as they are being found.
pub struct Selection<'a> {
    pub options: &'a Options,
    pub references: &'a References,
    pub uses: &'a Uses,
    atlases: BTreeMap<(&'a ProjectPath, Option<usize>, Home<'a>), Vec<Member<'a>>>,
    unused_lists: Vec<&'a String>,
    /// Each with the index of a glob.
    unused_globs: Vec<(&'a Rule, usize)>,
}

pub fn plans<'a>(options: &'a Options, references: &'a References, uses: &'a Uses, cx: &mut Context) -> Vec<Plan<'a>> {
    let globs = options.rules.iter().flat_map(|rule| (0..rule.globs.patterns().len()).map(move |index| (rule, index)));
    let (unused_lists, unused_globs) = (options.atlases.keys().collect(), globs.collect());
    let mut selection = Selection { options, references, uses, atlases: BTreeMap::new(), unused_lists, unused_globs };
    selection.add_resources(cx);
    keyed::select(&mut selection, cx);
    let lists =
        selection.unused_lists.iter().map(|name| format!("the list of the atlas `{name}` has no image of a manifest"));
    let rules = selection.unused_globs.iter().map(|(rule, index)| {
        format!("the rule for `{}` matches no image of a manifest, and no atlas", rule.globs.patterns()[*index])
    });
    for warning in lists.chain(rules).map(Diagnostic::warning) {
        cx.report(warning.file("aigrette.toml").help("correct its globs, which start at the project's folder"));
    }

    let is_used = |rule: &&Rule| selection.unused_globs.iter().all(|(unused, _)| !std::ptr::eq(*unused, *rule));
    let (mut plans, mut idle): (_, Vec<&Rule>) = (Vec::new(), options.rules.iter().filter(is_used).collect());
    for ((manifest, section, home), mut members) in selection.atlases {
        members.sort_by_cached_key(|member| natural_key(member.name));
        let (name, is_chosen) = (home.name(manifest), matches!(home, Home::Chosen(_)));
        idle.retain(|rule| !members.iter().any(|member| rule.matches(&member.file, &name)));
        let is_draft = section.is_none() && is_draft(manifest, options, cx);
        // As in `tileSprite(0, 0, 64, 64, "ui", frame)`, where code computes the frame.
        if is_draft && uses.user(&name, Use::Stretches).is_some() && !members.iter().any(|member| member.is_stretched) {
            members.iter_mut().for_each(|member| member.is_stretched = true);
        }
        let own = options.for_atlas(&name, members.iter().map(|member| &member.file)).and_then(|own| {
            references.pack(manifest).map_or(Ok(()), |pack| keyed::check_format(pack.engine(), &own))?;
            if own.strip_extensions && !is_draft {
                let error =
                    Diagnostic::error(format!("`strip-extensions` would change the keys that {manifest} gives"));
                return Err(error.help("drop it; it is for `pack`, and for a manifest that `scan` makes"));
            }
            Ok(own)
        });
        match own {
            Ok(options) => plans.push(Plan { name, is_chosen, is_draft, manifest, section, members, options }),
            Err(error) => cx.report(error.file("aigrette.toml")),
        }
    }
    for (rule, key) in idle.into_iter().filter_map(|rule| Some((rule, rule.atlas_key(options)?))) {
        let warning = Diagnostic::warning(format!("{rule} has `{key}`, and matches only images that stay loose"));
        cx.report(warning.file("aigrette.toml").help("use `variants` or `optimize` for those"));
    }
    plans
}

/// Egret's sheets go by Egret's rules, whoever made the manifest.
fn is_draft(manifest: &ProjectPath, options: &Options, cx: &Context) -> bool {
    cx.file(manifest).is_some_and(scan::is_draft) && options.format != Format::Egret
}

impl<'a> Selection<'a> {
    pub fn treatment(&mut self, file: &File, home: Option<&Home>, manifest: &ProjectPath) -> Treatment {
        self.unused_lists.retain(|name| !matches!(home, Some(Home::Chosen(own)) if own == *name));
        let atlas = home.filter(|_| !self.options.rules.is_empty()).map(|home| home.name(manifest)).unwrap_or_default();
        self.unused_globs.retain(|(rule, index)| !rule.matching(file, &atlas).contains(index));
        self.options.for_image(file, &atlas)
    }

    /// Takes one image under each of its names, with its atlas or the reason for having none.
    pub fn add(
        &mut self,
        manifest: &'a ProjectPath,
        section: Option<usize>,
        home: Result<Home<'a>, String>,
        mut members: Vec<Member<'a>>,
        cx: &mut Context,
    ) {
        // Phaser puts the prefix of a pack's section before each key.
        let pack = self.references.pack(manifest).zip(section);
        let prefix = pack.map_or("", |(pack, section)| pack.sections()[section].key_prefix());
        for member in &mut members {
            let name = [prefix, member.name].concat();
            member.is_stretched |= self.uses.user_of_image(&name, Use::Stretches).is_some();
            member.needs_exact_pixels |=
                exact_pixels::in_use(&member.file, [&*name], self.references, self.uses).is_some();
        }
        match (members.first(), home) {
            (None, _) => {}
            (Some(first), _) if first.treatment.is_loose => cx.report(first.stays_loose("a rule says so")),
            (Some(first), Err(reason)) => cx.report(first.stays_loose(&reason)),
            (Some(_), Ok(home)) => self.atlases.entry((manifest, section, home)).or_default().extend(members),
        }
    }

    fn add_resources(&mut self, cx: &mut Context) {
        let Self { options, references, uses, .. } = *self;
        let (judge, assigner) = (Judge::new(references, uses), Assigner::new(options, references));
        let texture_scale = references.texture_scale();
        for (path, manifest) in references.manifests() {
            let (is_excluded, mut dropped) = (cx.file(path).is_some_and(|file| cx.excludes(file)), HashSet::default());
            let draft_root = is_draft(path, options, cx).then(|| references.resource_root(path));
            let images = manifest.resources.iter().enumerate().filter(|(_, resource)| resource.kind() == "image");
            for (index, resource) in images {
                let (name, grid) = (resource.name(), resource.field("scale9grid"));
                let Some(file) = references.resource_file(path, resource).and_then(|file| cx.file(file).cloned())
                else {
                    let reason = if resource.is_external() {
                        "is on another host"
                    } else {
                        "is missing, or lies in several roots"
                    };
                    cx.report(
                        resource.locate(Diagnostic::note(format!("`{name}` stays loose: it {reason}")).file(path)),
                    );
                    continue;
                };
                let home = assigner.home(resource, &file, draft_root);
                let treatment = self.treatment(&file, home.as_ref().ok(), path);
                let home = home.and_then(|home| {
                    if is_excluded || !cx.selects(&file) {
                        Err("`include` or `exclude` leaves it out".to_owned())
                    } else if options.nine_slice == NineSlice::Loose && (grid.is_some() || treatment.borders.is_some())
                    {
                        Err("it has a `scale9grid`, and `nine-slice` is \"loose\"".to_owned())
                    } else if let (Format::Egret, Err(file)) = (options.format, &texture_scale) {
                        Err(format!("{file} may change Egret's texture scale factor, which a sheet has to know"))
                    } else {
                        judge.needed_whole(resource, &file, draft_root.is_some()).map_or(Ok(home), Err)
                    }
                });
                let mut member = Member::new(name, (0, index), file, treatment, cx);
                (member.grid, member.is_stretched) = (grid.and_then(res::read_grid), grid.is_some());
                // The manifest's own grid is meant for the image as it is, border and all.
                member.is_nine_patch &= grid.is_none();
                let mut warn = |cause: String, remedy: &str| {
                    cx.report(resource.locate(Diagnostic::warning(cause).file(path).help(remedy)));
                };
                let is_merged = home.is_ok() && !treatment.is_loose;
                if let Some((fault, remedy)) = judge.fault(resource).filter(|_| is_merged) {
                    warn(format!("`{name}` stays loose: {fault}"), remedy);
                    continue;
                }
                for key in foreign_fields(resource).filter(|key| is_merged && dropped.insert(*key)) {
                    let cause =
                        format!("frames have no place for the field `{key}`, which `{name}` is the first to lose");
                    warn(cause, "if the game reads that field, list the images that have it under `exclude`");
                }
                self.add(path, None, home, vec![member], cx);
            }
        }
    }
}
