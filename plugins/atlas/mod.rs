//! `atlas`: image resources become frames of atlases. An image whose merging might change the game stays loose, and a
//! note says why.

mod assign;
mod bake;
mod format;
mod items;
mod judge;
mod listing;
mod max_size;
mod measure;
mod options;
mod pack;
mod select;

pub use assign::{groups_by_key, prefix};
pub use options::{Format, Options};
pub use pack::Pack;

use std::collections::BTreeSet;

use aigrette::formats::res::Resource;
use aigrette::refs::References;
use aigrette::{Command, Context, Diagnostic, ProjectPath, Result, Severity};
use foldhash::HashSet;
use rayon::prelude::*;

use self::bake::Baked;
use self::listing::Namer;
use self::measure::{Recipe, Source, Unfit};
use self::select::{Member, Plan, loose};
use super::count;

/// An atlas takes two requests, so it saves some only from this many files on.
pub const FEWEST_FILES: usize = 3;

pub struct Atlas(Options);

impl Atlas {
    pub fn new(options: Options) -> Result<Self> {
        options.check()?;
        Ok(Self(options))
    }

    /// Measures the members of all plans at once, and drops those that turn out not to be mergeable.
    fn measure(&self, plans: &mut [Plan], cx: &mut Context) -> Option<Vec<Vec<Source>>> {
        let images = plans.iter().flat_map(|plan| {
            plan.members
                .iter()
                .map(|member| (member.file.clone(), Recipe::new(&self.0, member.is_stretched, !plan.is_chosen)))
        });
        let (mut outcomes, mut sound) = (measure::measure(images.collect(), cx).into_iter(), true);
        let mut measure_plan = |plan: &mut Plan| {
            let mut sources = Vec::new();
            for (member, outcome) in std::mem::take(&mut plan.members).into_iter().zip(&mut outcomes) {
                match self.admit(&member, outcome, plan.is_chosen) {
                    Ok(source) => {
                        sources.push(source);
                        plan.members.push(member);
                    }
                    Err(refusal) => {
                        sound &= refusal.severity() < Severity::Error;
                        cx.report(refusal.file(member.file.path()));
                    }
                }
            }
            let files = || sources.iter().map(|source| source.file.path()).collect::<HashSet<_>>();
            if !plan.is_chosen && files().len() < FEWEST_FILES {
                let reason = "too few images are loaded with it for an atlas to save a request";
                plan.members.drain(..).for_each(|member| cx.report(loose(reason, member.file.path())));
                sources.clear();
            }
            sources
        };
        let sources = plans.iter_mut().map(&mut measure_plan).collect();
        sound.then_some(sources)
    }

    /// What the user chose to merge and cannot be is an error. Any other such image stays as the game has it.
    fn admit(&self, member: &Member, outcome: Result<Result<Source, Unfit>>, is_chosen: bool) -> Result<Source> {
        let path = member.file.path();
        let checked = match outcome {
            Ok(Err(unfit)) => return Err(loose(unfit.reason(), path)),
            Ok(Ok(source)) if source.measured.is_animated => return Err(loose("it is animated", path)),
            Ok(Ok(source)) if !is_chosen && source.check_size(&self.0).is_err() => {
                return Err(loose(Unfit::TooLarge.reason(), path));
            }
            Ok(Ok(source)) => {
                let remedy = "raise `max-size`, or list the image under `exclude`";
                source.checked(member.name(), &self.0, remedy)
            }
            Err(error) => Err(error),
        };
        checked.map_err(|error| match is_chosen {
            true => error,
            false => Diagnostic::warning(format!("stays loose: {}", error.cause()))
                .help("mend it, or list it under `exclude`"),
        })
    }
}

impl Command for Atlas {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let references = cx.references()?;
        let mut plans = select::plans(&self.0, &references, cx);
        let sources = self.measure(&mut plans, cx);
        let shifts = measure::color_shifts(sources.iter().flatten().flatten(), |value| format!("color = \"{value}\""));
        shifts.into_iter().for_each(|shift| cx.report(shift));
        let clashes = listing::clashes(&plans, &references);
        let Some(sources) = sources.filter(|_| clashes.is_empty()) else {
            clashes.into_iter().for_each(|clash| cx.report(clash));
            return Ok(());
        };
        let (mut plans, sources): (Vec<Plan>, Vec<_>) =
            plans.into_iter().zip(sources).filter(|(_, sources)| !sources.is_empty()).unzip();
        listing::name_found(&mut plans, &references);
        let bake = |(plan, sources): (&Plan, Vec<Source>)| bake::bake(&plan.name, &sources, &self.0, cx);
        let (baked, merged): (Vec<Result<Baked>>, _) =
            rayon::join(|| plans.par_iter().zip(sources).map(bake).collect(), || merged_files(&plans, &references));
        cx.report(summary(&plans, &baked, &references));

        for path in merged {
            match references.to(&path).find(|reference| reference.is_computed()) {
                Some(user) => {
                    let note = format!("is merged, and published too, since {} may compute its path", user.from());
                    cx.report(Diagnostic::note(note).file(&path));
                }
                None => drop(cx.remove(&path)?),
            }
        }
        let mut namer = Namer::new(&plans, &references, cx);
        let entries = plans.iter().zip(baked).map(|(plan, baked)| namer.publish(plan, baked?, &self.0, cx));
        let entries = entries.collect::<Result<Vec<_>>>()?;
        relist(&plans, &entries, &references, cx)
    }
}

fn summary(plans: &[Plan], baked: &[Result<Baked>], references: &References) -> Diagnostic {
    let resources = references.manifests().flat_map(|(_, manifest)| &manifest.resources);
    let listed = resources.filter(|resource| resource.kind() == "image").count();
    let merged = plans.iter().map(|plan| plan.members.len()).sum();
    let filled = bake::permille(baked.iter().flatten().map(|baked| &baked.layout));
    let filled = if merged > 0 { format!(", {filled} permille filled") } else { String::new() };
    Diagnostic::info(format!("{} merged, {} unmerged{filled}", count(merged, "image"), listed - merged))
}

/// The files that no resource lists once these are merged.
fn merged_files(plans: &[Plan], references: &References) -> BTreeSet<ProjectPath> {
    let members = || plans.iter().flat_map(|plan| plan.members.iter().map(|member| (plan.manifest, member)));
    let merged: HashSet<_> = members().map(|(manifest, member)| (manifest, member.index)).collect();
    let mut files: BTreeSet<_> = members().map(|(_, member)| member.file.path().clone()).collect();
    for (path, manifest) in references.manifests() {
        let staying = manifest.resources.iter().enumerate().filter(|(index, _)| !merged.contains(&(path, *index)));
        for file in staying.filter_map(|(_, resource)| references.resource_file(path, resource)) {
            files.remove(&file);
        }
    }
    files
}

/// Puts each atlas's entries into its manifest, in the place of its first image.
fn relist(plans: &[Plan], entries: &[Vec<Resource>], references: &References, cx: &mut Context) -> Result<()> {
    for (path, manifest) in references.manifests().filter(|(path, _)| plans.iter().any(|plan| plan.manifest == *path)) {
        let mut manifest = manifest.clone();
        let mut places: Vec<Vec<_>> = manifest.resources.drain(..).map(|resource| vec![resource]).collect();
        for (plan, entries) in plans.iter().zip(entries).filter(|(plan, _)| plan.manifest == path) {
            plan.members.iter().for_each(|member| places[member.index].clear());
            places[plan.members.iter().map(|member| member.index).min().unwrap_or_default()].clone_from(entries);
        }
        manifest.resources.extend(places.into_iter().flatten());
        cx.replace(path, manifest.write())?;
    }
    Ok(())
}
