//! `atlas`: image resources become frames of atlases. An image whose merging might change the game stays loose, and a
//! note says why.
//!
//! The steps are `select`, `measure`, `layout`, `pages` and `write`. The three in the middle are cached.

mod animations;
mod checks;
mod choices;
mod layout;
mod measure;
mod names;
mod options;
mod packer;
mod pages;
mod rules;
mod select;
mod texture_merger;
mod write;

pub use choices::{FormatName, named};
pub use options::AtlasOptions;
pub use packer::{AtlasPacker, PackRequest};
pub use select::prefix;

use aigrette::catalog::Catalog;
use aigrette::{Command, Context, Diagnostic, Registry, Result, Severity, count};
use foldhash::HashSet;
use rayon::prelude::*;

use self::measure::{ImageJob, MeasuredImage, NotMergeable};
use self::names::Namer;
use self::pages::PackedAtlas;
use self::select::{AtlasPlan, Member};

/// An atlas takes two requests, so it saves some only from this many files on.
pub const FEWEST_FILES: usize = 3;

pub struct Atlas(AtlasOptions);

impl Atlas {
    pub fn new(mut options: AtlasOptions, registry: &Registry) -> Result<Self> {
        options.formats = registry.atlas_formats().clone();
        options.check()?;
        Ok(Self(options))
    }
}

impl Command for Atlas {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let merged = if self.0.texture_merger { texture_merger::take(cx)? } else { Default::default() };
        let (catalog, uses) = rayon::join(|| cx.catalog(), || cx.uses());
        let (catalog, uses) = (catalog?, uses?);
        let mut plans = select::plans(&self.0, &catalog, &uses, &merged, cx)?;
        let sources = measure_all(&mut plans, cx);

        let clashes = names::clashes(&plans, &catalog);
        let Some(sources) = sources.filter(|_| clashes.is_empty()) else {
            clashes.into_iter().for_each(|clash| cx.report(clash));
            return Ok(());
        };
        let (mut plans, sources): (Vec<AtlasPlan>, Vec<_>) =
            plans.into_iter().zip(sources).filter(|(_, sources)| !sources.is_empty()).unzip();
        names::name_found(&mut plans, &catalog);
        let bake = |(plan, sources): (&AtlasPlan, Vec<MeasuredImage>)| {
            let names: Vec<&str> = plan.members.iter().map(|member| member.name).collect();
            let by_default = plan.conventions.animates.unwrap_or(plan.options.format().loader().animates_by_default);
            let animations = animations::find(&names, &sources, &plan.name, by_default);
            pages::pack(&plan.name, sources, animations, &plan.options, cx)
        };
        let packed: Vec<Result<PackedAtlas>> = plans.par_iter().zip(sources).map(bake).collect();
        cx.report(summary(&plans, &packed, &catalog));

        let (mut namer, mut edit) = (Namer::new(&plans, &catalog, cx), catalog.edit());
        for (plan, packed) in plans.iter().zip(packed) {
            edit.merge_checked(plan.members.iter().map(|member| member.asset), namer.publish(plan, &packed?, cx)?);
        }
        edit.apply(cx)
    }
}

/// Measures the members of all plans at once, and drops those that turn out not to be mergeable.
fn measure_all(plans: &mut [AtlasPlan], cx: &mut Context) -> Option<Vec<Vec<MeasuredImage>>> {
    let jobs = plans
        .iter()
        .flat_map(|plan| plan.members.iter().map(|one| ImageJob::new(&one.image, &plan.options, !plan.is_chosen)));
    let (mut outcomes, mut sound) = (measure::measure(jobs.collect(), cx).into_iter(), true);
    let mut measure_plan = |plan: &mut AtlasPlan| {
        let mut sources = Vec::new();
        for (member, outcome) in std::mem::take(&mut plan.members).into_iter().zip(&mut outcomes) {
            match admit(&member, outcome, plan) {
                Ok(source) => {
                    source.warnings(&plan.options).for_each(|warning| cx.report(warning));
                    sources.push(source);
                    plan.members.push(member);
                }
                Err(refusal) => {
                    sound &= refusal.severity() < Severity::Error;
                    cx.report(refusal.file(member.image.file.path()));
                }
            }
        }
        let files = || sources.iter().map(|source| source.file.path()).collect::<HashSet<_>>();
        let is_needed =
            plan.members.iter().any(|member| member.image.settings.needs_frame.is_some() || member.image.is_nine_patch);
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
fn admit(
    member: &Member,
    outcome: Result<Result<MeasuredImage, NotMergeable>>,
    plan: &AtlasPlan,
) -> Result<MeasuredImage> {
    let is_chosen = plan.is_chosen || member.image.settings.needs_frame.is_some();
    let checked = match outcome {
        Ok(Err(unfit)) => return Err(member.stays_loose(unfit.reason())),
        Ok(Ok(source)) if source.measured.is_animated => return Err(member.stays_loose("it is animated")),
        Ok(Ok(source)) if !is_chosen && source.check_size(&plan.options).is_err() => {
            return Err(member.stays_loose(NotMergeable::TooLarge.reason()));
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

fn summary(plans: &[AtlasPlan], packed: &[Result<PackedAtlas>], catalog: &Catalog) -> Diagnostic {
    let listed: usize =
        catalog.assets().iter().filter(|asset| asset.is_plain_image()).map(|image| image.keys.len()).sum();
    let merged = plans.iter().map(|plan| plan.members.len()).sum();
    let filled = layout::fullness(packed.iter().flatten().map(|packed| &*packed.variants[0].placed));
    let filled = if merged > 0 { format!(", {filled}") } else { String::new() };
    Diagnostic::info(format!("{} merged, {} unmerged{filled}", count(merged, "image"), listed - merged))
}
