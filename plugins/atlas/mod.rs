//! `atlas`: image resources become frames of atlases. An image whose merging might change the game stays loose, and a
//! note says why.

mod animations;
mod assign;
mod bake;
mod choices;
mod cut;
mod format;
mod items;
mod judge;
mod keyed;
mod keys;
mod listing;
mod max_size;
mod measure;
mod meshes;
mod options;
mod pack;
mod place;
mod relist;
mod rules;
mod select;

pub use assign::{groups_by_key, prefix};
pub use choices::named;
pub use options::{Format, Options};
pub use pack::Pack;

use aigrette::refs::References;
use aigrette::{Command, Context, Diagnostic, Result, Severity};
use foldhash::HashSet;
use rayon::prelude::*;

use self::bake::Baked;
use self::cut::Unfit;
use self::listing::Namer;
use self::measure::{Order, Source};
use self::select::{Member, Plan};
use super::count;

/// An atlas takes two requests, so it saves some only from this many files on.
pub const FEWEST_FILES: usize = 3;

pub struct Atlas(Options);

impl Atlas {
    pub fn new(options: Options) -> Result<Self> {
        options.check()?;
        Ok(Self(options))
    }
}

impl Command for Atlas {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let references = cx.references()?;
        let uses = cx.uses()?;
        let mut plans = select::plans(&self.0, &references, &uses, cx);
        let sources = measure_all(&mut plans, cx);

        let clashes = listing::clashes(&plans, &references);
        let Some(sources) = sources.filter(|_| clashes.is_empty()) else {
            clashes.into_iter().for_each(|clash| cx.report(clash));
            return Ok(());
        };
        let (mut plans, sources): (Vec<Plan>, Vec<_>) =
            plans.into_iter().zip(sources).filter(|(_, sources)| !sources.is_empty()).unzip();
        listing::name_found(&mut plans, &references);
        let bake = |(plan, sources): (&Plan, Vec<Source>)| {
            let names: Vec<&str> = plan.members.iter().map(|member| member.name).collect();
            // The keys of a pack are textures to their game, which has made its own animations of them.
            let is_for_them = plan.is_draft || matches!(plan.options.format, Format::Phaser | Format::Pixi);
            let animations = animations::find(&names, &sources, &plan.name, is_for_them && plan.section.is_none());
            bake::bake(&plan.name, sources, animations, &plan.options, cx)
        };
        let (baked, merged): (Vec<Result<Baked>>, _) = rayon::join(
            || plans.par_iter().zip(sources).map(bake).collect(),
            || relist::merged_files(&plans, &references),
        );
        cx.report(summary(&plans, &baked, &references));

        for path in merged {
            match references.to(&path).find(|to| !to.is_listing() && references.pack(to.from()).is_none()) {
                Some(user) => {
                    let how = if user.is_computed() { "may compute its path" } else { "may use the file" };
                    let note = format!("is merged, and published too, since {} {how}", user.from());
                    cx.report(Diagnostic::note(note).file(&path));
                }
                None if references.is_well_known(&path) => {
                    cx.report(
                        Diagnostic::note("is merged, and published too, since browsers ask for it by name").file(&path),
                    );
                }
                None => drop(cx.remove(&path)?),
            }
        }
        let mut namer = Namer::new(&plans, &references, cx);
        let entries = plans.iter().zip(baked).map(|(plan, baked)| namer.publish(plan, &baked?, cx));
        let entries = entries.collect::<Result<Vec<_>>>()?;
        relist::relist(&plans, &entries, &references, cx)
    }
}

/// Measures the members of all plans at once, and drops those that turn out not to be mergeable.
fn measure_all(plans: &mut [Plan], cx: &mut Context) -> Option<Vec<Vec<Source>>> {
    let orders =
        plans.iter().flat_map(|plan| plan.members.iter().map(|one| Order::new(one, &plan.options, !plan.is_chosen)));
    let (mut outcomes, mut sound) = (measure::measure(orders.collect(), cx).into_iter(), true);
    let mut measure_plan = |plan: &mut Plan| {
        let mut sources = Vec::new();
        for (member, outcome) in std::mem::take(&mut plan.members).into_iter().zip(&mut outcomes) {
            match admit(&member, outcome, plan) {
                Ok(source) => {
                    source.doubts(&plan.options).for_each(|warning| cx.report(warning));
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
        let is_needed =
            plan.members.iter().any(|member| member.treatment.needs_frame.is_some() || member.is_nine_patch);
        if !plan.is_chosen && !is_needed && files().len() < FEWEST_FILES {
            let reason = "too few images are loaded with it for an atlas to save a request";
            plan.members.drain(..).for_each(|member| cx.report(member.stays_loose(reason)));
            sources.clear();
        }
        sources
    };
    let sources = plans.iter_mut().map(&mut measure_plan).collect();
    sound.then_some(sources)
}

/// What the user chose to merge and cannot be is an error. Any other such image stays as the game has it.
fn admit(member: &Member, outcome: Result<Result<Source, Unfit>>, plan: &Plan) -> Result<Source> {
    let is_chosen = plan.is_chosen || member.treatment.needs_frame.is_some();
    let checked = match outcome {
        Ok(Err(unfit)) => return Err(member.stays_loose(unfit.reason())),
        Ok(Ok(source)) if source.measured.is_animated => return Err(member.stays_loose("it is animated")),
        Ok(Ok(source)) if !is_chosen && source.check_size(&plan.options).is_err() => {
            return Err(member.stays_loose(Unfit::TooLarge.reason()));
        }
        Ok(Ok(source)) => {
            source.checked(member.name, &plan.options, "raise `max-size`, or list the image under `exclude`")
        }
        Err(error) => Err(error),
    };
    checked.map_err(|error| match is_chosen {
        true => error,
        false => {
            Diagnostic::warning(format!("stays loose: {}", error.cause())).help("fix it, or list it under `exclude`")
        }
    })
}

fn summary(plans: &[Plan], baked: &[Result<Baked>], references: &References) -> Diagnostic {
    let resources = references.manifests().flat_map(|(_, manifest)| &manifest.resources);
    let listed = resources.filter(|resource| resource.kind() == "image").count() + keyed::count(references);
    let merged = plans.iter().map(|plan| plan.members.len()).sum();
    let filled = place::permille(baked.iter().flatten().map(|baked| &*baked.variants[0].placed));
    let filled = if merged > 0 { format!(", {filled} permille filled") } else { String::new() };
    Diagnostic::info(format!("{} merged, {} unmerged{filled}", count(merged, "image"), listed - merged))
}
