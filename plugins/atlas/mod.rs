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

use std::collections::{BTreeSet, HashSet};

use aigrette::texture::Trim;
use aigrette::{Command, Context, Diagnostic, Result};
use rayon::prelude::*;

use self::bake::{Baked, Source};
use self::listing::Namer;
use self::options::Options;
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
                let outcome = outcome.and_then(|source| {
                    if !source.is_animated() {
                        source
                            .check(&packing)
                            .map_err(|error| error.help("raise `max-size`, or list the image under `exclude`"))?;
                        self.0.format.check_name(member.name())?;
                    }
                    Ok(source)
                });
                match outcome {
                    Ok(source) if source.is_animated() => {
                        cx.report(select::loose("it is animated", member.file.path()))
                    }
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
        let mut plans = select::by_prefix(&references, cx);
        let sources = self.measure(&mut plans, cx);
        let clashes = listing::clashes(&plans, &references);
        let Some(sources) = sources.filter(|_| clashes.is_empty()) else {
            clashes.into_iter().for_each(|clash| cx.report(clash));
            return Ok(());
        };
        let (plans, sources): (Vec<Plan>, Vec<_>) =
            plans.into_iter().zip(sources).filter(|(_, sources)| !sources.is_empty()).unzip();
        let baked: Vec<Result<Baked>> =
            sources.into_par_iter().map(|sources| bake::bake(&sources, &self.0.packing(), cx)).collect();

        // A file goes once every resource that lists it is merged.
        let merged: HashSet<_> =
            plans.iter().flat_map(|plan| plan.members.iter().map(|member| (plan.manifest, member.index))).collect();
        let mut leaving: BTreeSet<_> =
            plans.iter().flat_map(|plan| &plan.members).map(|member| member.file.path().clone()).collect();
        for (path, manifest) in references.manifests() {
            let staying = manifest.resources.iter().enumerate().filter(|(index, _)| !merged.contains(&(path, *index)));
            for file in staying.filter_map(|(_, resource)| references.resource_file(path, resource)) {
                leaving.remove(&file);
            }
        }
        leaving.iter().try_for_each(|path| cx.remove(path).map(drop))?;

        let mut namer = Namer::new(&plans, &references, cx);
        let mut entries = Vec::new();
        for (plan, baked) in plans.iter().zip(baked) {
            let baked = baked?;
            cx.report(Diagnostic::info(format!("{}: {}", plan.name, baked.summary())));
            entries.push(namer.publish(plan, baked, &self.0, cx)?);
        }

        // An atlas's entries take the place of its first image.
        for (path, manifest) in
            references.manifests().filter(|(path, _)| plans.iter().any(|plan| plan.manifest == *path))
        {
            let mut places: Vec<Vec<_>> = manifest.resources.iter().map(|resource| vec![resource.clone()]).collect();
            for (plan, entries) in plans.iter().zip(&entries).filter(|(plan, _)| plan.manifest == path) {
                plan.members.iter().for_each(|member| places[member.index].clear());
                places[plan.members.iter().map(|member| member.index).min().unwrap_or_default()].clone_from(entries);
            }
            let mut manifest = manifest.clone();
            manifest.resources = places.concat();
            cx.replace(path, manifest.write())?;
        }
        Ok(())
    }
}
