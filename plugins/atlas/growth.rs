//! Merging must not make images larger than they were loose.
//!
//! A page stores all its sprites in the widest form that any of them needs. A hundred images with a palette each, as TinyPNG
//! saves them, grow to three times their size on a page of full colour. So images of one form get pages of their own, and
//! those that still grow stay loose.

use aigrette::Result;
use aigrette::texture::Header;
use foldhash::HashSet;
use rayon::prelude::*;

use super::packed::Part;
use super::pages::{AtlasJob, colors};

/// About what the headers of a request and its answer weigh. A loose image costs them, and a frame does not.
pub const REQUEST_BYTES: u64 = 300;

/// A new palette is compared with this many of the latest pages, so that the time stays linear.
const OPEN_PALETTES: usize = 32;

/// The part as it is if it did not grow, or else smaller parts. Sources that none of those has stay loose.
///
/// The sources of each of `units` must share a page. `may_leave` says of each source whether it can stay loose.
pub fn without_growth<'u>(
    job: &AtlasJob,
    part: Part,
    units: impl FnOnce() -> &'u Vec<Vec<usize>>,
    may_leave: &[bool],
) -> Result<Vec<Part>> {
    let Some(merged) = download(job, &part)?.filter(|&merged| Some(merged) > loose_bytes(job, &part.members).ok())
    else {
        return Ok(vec![part]);
    };
    let units: Vec<&[usize]> =
        units().iter().map(Vec::as_slice).filter(|unit| part.members.binary_search(&unit[0]).is_ok()).collect();
    let pack = |members: Vec<usize>| {
        let (loose, may_leave) = (loose_bytes(job, &members)?, members.iter().all(|&source| may_leave[source]));
        if may_leave && members.len() == 1 {
            return Ok((None, loose));
        }
        let part = job.part(members)?;
        let merged = download(job, &part)?.unwrap_or_default();
        Ok(if may_leave && merged > loose { (None, loose) } else { (Some(part), merged) })
    };
    let outcomes: Vec<Result<(Option<Part>, u64)>> =
        by_form(job, &units, may_leave)?.into_par_iter().map(pack).collect();
    let (parts, bytes): (Vec<_>, Vec<u64>) = outcomes.into_iter().collect::<Result<_>>()?;
    let requests = parts.iter().flatten().map(|part| part.variants[0].pages.len() as u64).sum::<u64>() * REQUEST_BYTES;
    Ok(if bytes.iter().sum::<u64>() + requests < merged { parts.into_iter().flatten().collect() } else { vec![part] })
}

/// The bytes of the smallest variant at the sources' own scale, if there is one.
fn download(job: &AtlasJob, part: &Part) -> Result<Option<u64>> {
    let unscaled = part.variants.iter().filter(|variant| variant.scale == job.options.source_scale);
    Ok(unscaled.map(|variant| variant.bytes()).collect::<Result<Vec<_>>>()?.into_iter().min())
}

fn loose_bytes(job: &AtlasJob, members: &[usize]) -> Result<u64> {
    let (sources, mut seen) = (&job.scales[0].sources, HashSet::default());
    let files = members.iter().map(|&source| &sources[source].file).filter(|file| seen.insert(file.path()));
    files.map(|file| Ok(file.contents().size()? + REQUEST_BYTES)).sum()
}

/// Sorts the sources into sets that one page can store in one form: lossy files, each palette, opaque images, and the rest.
/// Sources that must be frames get sets of their own, so that they do not hold the others in the atlas.
fn by_form(job: &AtlasJob, units: &[&[usize]], may_leave: &[bool]) -> Result<Vec<Vec<usize>>> {
    let all = &job.scales[0].sources;
    let sources: Vec<_> = units.iter().copied().flatten().map(|&source| &all[source]).collect();
    let mut colors = colors(&sources, job.cx)?.into_iter();
    let (mut others, mut palettes) =
        (<[[Vec<usize>; 3]; 2]>::default(), Vec::<(bool, HashSet<u32>, Vec<usize>)>::new());
    for &unit in units {
        let own: Vec<_> = colors.by_ref().take(unit.len()).map(|colors| colors.palette).collect();
        let own = own.into_iter().collect::<Option<Vec<_>>>().map(|all| HashSet::from_iter(all.concat()));
        let (first, is_free) = (&all[unit[0]], unit.iter().all(|&source| may_leave[source]));
        let is_lossy: bool = job.cx.cached_by_key(&("lossy", first.file.contents()), |_| {
            Ok(Header::read(&first.file.contents().bytes()?)?.is_some_and(|header| header.is_lossy))
        })?;
        let Some(own) = own.filter(|own| own.len() <= 256 && !is_lossy) else {
            let form = if is_lossy { 0 } else { 1 + usize::from(first.measured.is_opaque) };
            others[usize::from(is_free)][form].extend(unit);
            continue;
        };
        // One entry of a page's palette is for the space between its sprites.
        let open = palettes.iter_mut().rev().take(OPEN_PALETTES).filter(|(has_free, ..)| *has_free == is_free);
        let open = open.map(|(_, palette, members)| (own.difference(palette).count(), palette, members));
        match open.filter(|(new, palette, _)| palette.len() + new < 256 || *new == 0).min_by_key(|(new, ..)| *new) {
            Some((_, palette, members)) => {
                palette.extend(own);
                members.extend(unit);
            }
            None => palettes.push((is_free, own, unit.to_vec())),
        }
    }
    let sets = others.into_iter().flatten().chain(palettes.into_iter().map(|(.., members)| members));
    let mut sets: Vec<Vec<usize>> = sets.filter(|members| !members.is_empty()).collect();
    sets.iter_mut().for_each(|members| members.sort_unstable());
    Ok(sets)
}
