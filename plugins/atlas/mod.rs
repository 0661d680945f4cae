//! `atlas`: image resources named `prefix.rest` become frames of the atlas `prefix`. An image whose merging
//! might change the game stays loose, and a note says why.

mod bake;
mod format;
mod listing;
mod options;
mod pack;
mod select;

pub use options::{Format, Packing};
pub use pack::Pack;

use std::collections::BTreeSet;

use aigrette::formats::res::Resource;
use aigrette::refs::References;
use aigrette::texture::Trim;
use aigrette::{Command, Context, ProjectPath, Result};
use foldhash::HashSet;
use rayon::prelude::*;

use self::bake::{Baked, Source};
use self::listing::Namer;
use self::options::{By, Options};
use self::select::{Member, Plan};

pub struct Atlas(Options);

impl Atlas {
    pub fn new(options: Options) -> Result<Self> {
        options.packing().check()?;
        Ok(Self(options))
    }

    /// Measures the members of all plans at once, and drops those that turn out not to be mergeable.
    fn measure(&self, plans: &mut [Plan], cx: &mut Context) -> Option<Vec<Vec<Source>>> {
        let packing = self.0.packing();
        let trim_of = |member: &Member| if member.nine_slice.is_some() { Trim::None } else { packing.trim };
        let images = plans.iter().flat_map(|plan| &plan.members).map(|member| (member.file.clone(), trim_of(member)));
        let mut outcomes = bake::measure(images.collect(), cx).into_iter();
        let mut sound = true;
        let mut measure_plan = |plan: &mut Plan| {
            let mut sources = Vec::new();
            for (member, outcome) in std::mem::take(&mut plan.members).into_iter().zip(&mut outcomes) {
                if outcome.as_ref().is_ok_and(Source::is_animated) {
                    cx.report(select::loose("it is animated", member.file.path()));
                    continue;
                }
                let remedy = "raise `max-size`, or list the image under `exclude`";
                match outcome.and_then(|source| source.checked(member.name(), self.0.format, &packing, remedy)) {
                    Ok(source) => {
                        sources.push(source);
                        plan.members.push(member);
                    }
                    Err(error) => {
                        cx.report(error.file(member.file.path()));
                        sound = false;
                    }
                }
            }
            sources
        };
        let sources = plans.iter_mut().map(&mut measure_plan).collect();
        sound.then_some(sources)
    }
}

impl Command for Atlas {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let references = cx.references()?;
        let mut plans = match self.0.by {
            By::Prefix => select::by_prefix(&references, cx),
        };
        let sources = self.measure(&mut plans, cx);
        let clashes = listing::clashes(&plans, &references);
        let Some(sources) = sources.filter(|_| clashes.is_empty()) else {
            clashes.into_iter().for_each(|clash| cx.report(clash));
            return Ok(());
        };
        let (plans, sources): (Vec<Plan>, Vec<_>) =
            plans.into_iter().zip(sources).filter(|(_, sources)| !sources.is_empty()).unzip();
        let baked: Vec<Result<Baked>> = plans
            .par_iter()
            .zip(sources)
            .map(|(plan, sources)| bake::bake(plan.name, &sources, &self.0.packing(), cx))
            .collect();

        merged_files(&plans, &references).iter().try_for_each(|path| cx.remove(path).map(drop))?;
        let mut namer = Namer::new(&plans, &references, cx);
        let entries = plans.iter().zip(baked).map(|(plan, baked)| namer.publish(plan, baked?, &self.0, cx));
        let entries = entries.collect::<Result<Vec<_>>>()?;
        relist(&plans, &entries, &references, cx)
    }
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
