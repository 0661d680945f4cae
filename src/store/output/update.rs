//! The steps that bring one folder up to date. After each it is loadable, and its bookkeeping has every file of ours.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::places::{Places, Synced};
use super::plan::Need;
use super::{Keep, Output};
use crate::store::bookkeeping::Record;
use crate::store::index::{Seen, Stamps};
use crate::store::staging::Staging;
use crate::{Contents, Part, ProjectPath, Result};

pub(super) struct Update<'a> {
    output: &'a Output,
    files: &'a [(ProjectPath, &'a Contents)],
    /// The files that are right already, and the others in the order in which they move.
    seen: Vec<(&'a str, Seen)>,
    changes: Vec<(&'a ProjectPath, &'a Contents)>,
    /// The files that go, each with whether it must do so before the new ones come.
    stale: Vec<(ProjectPath, bool)>,
    /// With the bookkeeping to write before anything moves. `None` if there is nothing to do.
    staging: Option<(Staging<'a>, Record)>,
    after: Record,
}

impl Output {
    /// Makes these the files of ours in the folder and in its parts, beside those to `keep`. One that is already right is
    /// not touched, and not read if `stamps` vouches for it.
    pub fn sync(&mut self, places: &Places, keep: Keep, stamps: &mut BTreeMap<String, Stamps>) -> Result<Synced> {
        // Players of an earlier release still ask for the hashed files of a part that is no more.
        let gone = self.record.parts.iter().filter(|part| !places.parts.contains_key(part)).cloned();
        let (kept, gone): (BTreeSet<Part>, _) = gone.partition(|part| keep.releases > 0 && self.has_part(part));
        let all =
            places.parts.iter().map(|(part, files)| (part, &files[..])).chain(kept.iter().map(|part| (part, &[][..])));
        let all: Vec<_> = all.collect();
        let parts =
            all.iter().map(|(part, _)| self.open_part(part, stamps.get(part.as_str()))).collect::<Result<Vec<_>>>()?;
        let names = all.iter().map(|&(part, _)| part.clone()).collect();

        // The main output names the files of its parts, so theirs come first, and go last.
        let others = parts.iter().zip(&all).map(|(output, &(part, files))| (output, part.as_str(), files));
        let mut updates = Vec::new();
        for (output, name, files) in others {
            updates.push((
                name,
                Update::stage(output, files, places, BTreeSet::new(), keep, stamps.entry(name.into()).or_default())?,
            ));
        }
        updates.push((
            "",
            Update::stage(self, &places.main, places, names, keep, stamps.entry(String::new()).or_default())?,
        ));
        updates.iter().rev().try_for_each(|(_, update)| update.claim())?;
        updates.iter().try_for_each(|(_, update)| update.put_in_place())?;
        let mut synced = Synced { removed: self.clear_parts(&gone)?.removed, ..Synced::default() };
        let mut records = Vec::new();
        for (name, update) in updates.into_iter().rev() {
            records.push(update.finish(stamps.entry(name.into()).or_default(), &mut synced)?);
        }
        self.record = records.swap_remove(0);
        Ok(synced)
    }
}

impl<'a> Update<'a> {
    /// Writes the new files in full, under temporary names.
    pub fn stage(
        output: &'a Output,
        files: &'a [(ProjectPath, &'a Contents)],
        all: &Places,
        parts: BTreeSet<Part>,
        keep: Keep,
        stamps: &Stamps,
    ) -> Result<Self> {
        let (before, wanted) = (&output.record, files.iter().map(|(path, _)| path.clone()).collect());
        let plan = output.plan(&before.files, &wanted, stamps);
        let mut after = before.after((&wanted, &all.hashed), parts, keep, |path| {
            !plan.leaving.contains(path) && !output.hides(path, all)
        });
        let stale =
            before.files.difference(&after.files).map(|path| (path.clone(), plan.leaving.contains(path))).collect();

        let needs: Vec<_> = files.par_iter().map(|(path, contents)| output.need(path, contents, &plan)).collect();
        let (mut seen, mut turns) = (Vec::with_capacity(files.len()), Vec::new());
        for ((path, contents), need) in files.iter().zip(needs) {
            match need? {
                Need::Nothing(found) => seen.push((path.as_str(), found)),
                Need::Writing(turn) => turns.push((turn, path, *contents)),
            }
        }
        turns.sort_by_key(|&(turn, path, _)| (turn, path));
        let changes: Vec<_> = turns.into_iter().map(|(_, path, contents)| (path, contents)).collect();

        output.remove_leftovers()?;
        // Staging reads the files, and so their digests are known afterwards.
        let stage = || Staging::new(&output.folder, changes.clone());
        let mut staging = (!changes.is_empty()).then(stage).transpose()?;
        let digests = files.iter().map(|(path, contents)| Ok((path.clone(), contents.digest()?)));
        after.set_digests(digests.collect::<Result<Vec<_>>>()?);
        if staging.is_none() && output.saved_record() != Some(&after) {
            staging = Some(stage()?);
        }
        let staging = staging.map(|staging| (staging, before.claiming(&after)));
        Ok(Self { output, files, seen, changes, stale, staging, after })
    }

    /// Adds the files that are to come to the bookkeeping.
    pub fn claim(&self) -> Result<()> {
        match &self.staging {
            Some((staging, journal)) if self.output.saved_record() != Some(journal) => staging.record(journal),
            _ => Ok(()),
        }
    }

    pub fn put_in_place(&self) -> Result<()> {
        self.remove_stale(true)?;
        self.staging.as_ref().map_or(Ok(()), |(staging, _)| staging.commit())
    }

    fn remove_stale(&self, in_the_way: bool) -> Result<()> {
        self.stale.iter().filter(|stale| stale.1 == in_the_way).try_for_each(|(path, _)| self.output.remove(path))
    }

    /// Deletes what is stale, adds what was done to `synced`, and gives the bookkeeping as it is now.
    pub fn finish(mut self, stamps: &mut Stamps, synced: &mut Synced) -> Result<Record> {
        self.remove_stale(false)?;
        if let Some((staging, journal)) = &self.staging {
            if self.after != *journal {
                staging.record(&self.after)?;
            }
            self.seen.par_extend(self.changes.par_iter().filter_map(|(path, contents)| {
                let seen = Seen { stamp: staging.stamp(path)?, settled: true, digest: contents.digest().ok() };
                Some((path.as_str(), seen))
            }));
        }
        let kept =
            self.after.files.iter().filter(|path| self.files.binary_search_by(|(own, _)| own.cmp(path)).is_err());
        let kept: Vec<_> = kept.filter_map(|path| Some((path.as_str(), stamps.get(path.as_str())?))).collect();
        stamps.replace([self.seen, kept].concat());
        synced.files += self.files.len();
        synced.bytes += self.files.iter().map(|(_, contents)| contents.size()).sum::<Result<u64>>()?;
        synced.written.extend(self.changes.into_iter().map(|(path, _)| path.clone()));
        synced.removed.extend(self.stale.into_iter().map(|(path, _)| path));
        Ok(self.after)
    }
}
