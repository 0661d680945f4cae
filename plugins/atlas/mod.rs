//! `atlas`: image resources become frames of atlases. An image whose merging might change the game stays loose, and a
//! note says why.
//!
//! The steps are `select`, `measure`, `parts`, `layout`, `pages` and `write`. Measurements, layouts and pages are cached.

mod animations;
mod canvas;
mod cells;
mod checks;
mod choices;
mod gpu;
mod group_split;
mod growth;
mod layout;
mod live;
mod measure;
mod names;
mod normal_maps;
mod options;
mod packed;
mod packer;
mod pages;
mod parts;
mod previous;
mod repaint;
mod rules;
mod select;
mod template;
mod texture_merger;
mod write;

pub use choices::{FormatName, named};
pub use options::AtlasOptions;
pub use packer::{AtlasPacker, PackRequest};
pub use select::prefix;

use aigrette::catalog::{Asset, Catalog};
use aigrette::refs::{Use, Uses};
use aigrette::{Command, Context, Diagnostic, Registry, Result, Severity, count};
use foldhash::HashSet;
use rayon::prelude::*;

use self::live::LiveRelease;
use self::measure::{ImageJob, MeasuredImage, NotMergeable};
use self::names::Namer;
use self::packed::PackedAtlas;
use self::parts::AtlasOrder;
use self::select::{AtlasPlan, Member};
use super::format_chooser;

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
        let options = template::load(&self.0, cx)?;
        let merged = if self.0.texture_merger { texture_merger::take(cx)? } else { Default::default() };
        let (catalog, uses) = rayon::join(|| cx.catalog(), || cx.uses());
        let (catalog, uses) = (catalog?, uses?);
        let mut plans = select::plans(&options, &catalog, &uses, &merged, cx)?;
        for AtlasPlan { options, manifest, .. } in plans.iter_mut().filter(|plan| plan.options.encoding.is_gpu()) {
            options.gpu_engine = Some(catalog.gpu_engine(Some(manifest), options.gpu_engine, cx)?);
        }
        let normal_assets = take_normal_maps(&mut plans, &uses, cx)?;
        group_split::split(&mut plans, &catalog, cx)?;
        let sources = measure_all(&mut plans, cx);

        let clashes = names::clashes(&plans, &catalog);
        let Some(sources) = sources.filter(|_| clashes.is_empty()) else {
            clashes.into_iter().for_each(|clash| cx.report(clash));
            return Ok(());
        };
        let (mut plans, sources): (Vec<AtlasPlan>, Vec<_>) =
            plans.into_iter().zip(sources).filter(|(_, sources)| !sources.is_empty()).unzip();
        names::name_found(&mut plans, &catalog);
        let live = self.0.previous.as_deref().map(|folder| LiveRelease::open(folder, cx)).transpose()?.flatten();
        let pack = |(plan, sources)| order(plan, sources, live.as_ref(), &catalog, cx)?.pack(cx);
        let outcomes: Vec<_> = plans.par_iter().zip(sources).map(pack).collect();
        let mut packed = Vec::new();
        for (plan, outcome) in plans.iter_mut().zip(outcomes) {
            let ((atlas, merged), mut indices) = (outcome?, 0..);
            let is_left = |_: &mut Member| indices.next().is_some_and(|index| merged.binary_search(&index).is_err());
            let left: Vec<Member> = plan.members.extract_if(.., is_left).collect();
            left.iter().for_each(|member| cx.report(member.stays_loose("it would take more bytes on a page")));
            if !left.is_empty() && (atlas.is_some() || !plan.has_own_name) {
                let cause = format!(
                    "`{}` leaves {} loose, which would take more bytes on a page",
                    plan.name,
                    count(left.len(), "image")
                );
                cx.report(Diagnostic::info(cause).help("set `may-grow` if draw calls matter more than the download"));
            }
            packed.push(atlas);
        }
        // The normal map of an image that stays loose stays in the manifest.
        let merged_maps = plans.iter().flat_map(|plan| &plan.members).filter_map(|one| one.image.normal_map.as_ref());
        let merged_maps = HashSet::from_iter(merged_maps.map(|map| map.path()));
        let is_merged = |asset: &&Asset| asset.file().is_some_and(|file| merged_maps.contains(file));
        let normal_assets = Vec::from_iter(normal_assets.into_iter().filter(is_merged));
        cx.report(summary(&plans, &packed, normal_assets.len(), &catalog));

        let (mut namer, mut edit) = (Namer::new(&plans, &catalog, cx), catalog.edit());
        for (plan, packed) in plans.iter().zip(&packed).filter_map(|(plan, packed)| Some((plan, packed.as_ref()?))) {
            edit.merge_checked(plan.members.iter().map(|member| member.asset), namer.publish(plan, packed, cx)?);
        }
        normal_assets.into_iter().for_each(|asset| edit.remove(asset));
        edit.apply(cx)?;
        let has_choice =
            |atlas: &PackedAtlas| atlas.variants.iter().any(|one| one.extension != atlas.variants[0].extension);
        if packed.iter().flatten().any(has_choice) { format_chooser::add(cx) } else { Ok(()) }
    }
}

/// Takes the normal maps out of the plans and gives each to its image. It gives their assets.
fn take_normal_maps<'a>(plans: &mut [AtlasPlan<'a>], uses: &Uses, cx: &mut Context) -> Result<Vec<&'a Asset>> {
    let mut assets = Vec::new();
    for AtlasPlan { options, members, .. } in plans {
        if !options.looks_for_normal_maps(true).map_err(|error| error.file("aigrette.toml"))? {
            continue;
        }
        // Code that asks for a normal map by its key needs it as a frame.
        let is_asked_for = |member: &&Member| {
            member.image.file.path().stem().contains("_n")
                && [Use::Gets, Use::Shows].into_iter().any(|how| uses.user_of_image(member.name, how).is_some())
        };
        let files = Vec::from_iter(members.iter().filter(|one| !is_asked_for(one)).map(|one| one.image.file.clone()));
        let pairs = normal_maps::pairs(&files, options.normal_maps == Some(true), cx)?;
        let maps = HashSet::from_iter(pairs.values().map(|map| map.path()));
        assets.extend(
            members.extract_if(.., |member| maps.contains(member.image.file.path())).map(|member| member.asset),
        );
        members.iter_mut().for_each(|one| one.image.normal_map = pairs.get(one.image.file.path()).cloned());
    }
    Ok(assets)
}

fn order<'a>(
    plan: &'a AtlasPlan,
    sources: Vec<MeasuredImage>,
    live: Option<&LiveRelease>,
    catalog: &Catalog,
    cx: &Context,
) -> Result<AtlasOrder<'a>> {
    let AtlasPlan { name, options, members, has_global_frames, .. } = plan;
    let names: Vec<&str> = members.iter().map(|member| member.name).collect();
    let by_default = plan.conventions.animates.unwrap_or(options.format().loader().animates_by_default);
    let animations = animations::find(&names, &sources, name, by_default);

    // An image with several keys is several members, which must all be frames or all be loose.
    let can_be_loose = |Member { image, asset, .. }: &Member| {
        *has_global_frames
            && image.settings.needs_frame.is_none()
            && image.settings.pivot.is_none()
            && !image.is_nine_patch
            && image.normal_map.is_none()
            && asset.keys.len() == 1
    };
    let mut may_leave: Vec<bool> = members.iter().map(can_be_loose).collect();
    animations.iter().flat_map(|animation| &animation.frames).for_each(|&frame| may_leave[frame] = false);

    let folder = catalog
        .references
        .output_path(&format!("{}/.", plan.manifest.folder))
        .trim_end_matches('.')
        .trim_matches('/')
        .to_owned();
    let live = live.map(|live| live.of_atlas(&folder, name, options, cx)).transpose()?;
    let (has_global_frames, may_leave) = (*has_global_frames, (!options.may_grow).then_some(may_leave));
    Ok(AtlasOrder { name, options, sources, animations, is_listed: true, has_global_frames, may_leave, live })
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
        Ok(Ok(source)) if !is_chosen && !source.fits_easily(&plan.options) => {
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

fn summary(plans: &[AtlasPlan], packed: &[Option<PackedAtlas>], normal_maps: usize, catalog: &Catalog) -> Diagnostic {
    let listed: usize =
        catalog.assets().iter().filter(|asset| asset.is_plain_image()).map(|image| image.keys.len()).sum();
    let merged = normal_maps + plans.iter().map(|plan| plan.members.len()).sum::<usize>();
    let filled = layout::fullness(packed.iter().flatten().map(|packed| &*packed.variants[0].placed));
    let filled = if merged > 0 { format!(", {filled}") } else { String::new() };
    let summary = Diagnostic::info(format!("{} merged, {} unmerged{filled}", count(merged, "image"), listed - merged));
    if listed > 0 { summary } else { summary.help("no manifest lists an image; put the command `scan` before `atlas`") }
}
