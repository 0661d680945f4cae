//! Spares `build` and `publish` the whole chain when nothing has changed since their last run.
//!
//! The built-in commands see only the config, the input and what they ask of [`Outside`]. If all of that is the same, and the
//! output still has the files of the last run, the chain would give those files and the same messages again. Any doubt means a
//! real run: a command of the user's own, a command that starts another program, or a file that is too new to trust its stamp.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, SystemTime};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::download::Download;
use super::input::InputSnapshot;
use super::progress::Timing;
use super::release::{Addresses, PartOutput};
use super::{Outcome, Report, Request, config};
use crate::diagnostic::DiagnosticFields;
use crate::files::stamp::Stamp;
use crate::store::cache;
use crate::store::index::Stamps;
use crate::store::output::{Keep, Output, Places};
use crate::store::outside::{Outside, Questions};
use crate::store::real_path;
use crate::{Contents, Diagnostic, Digest, Part, ProjectPath};

/// Only a real run tells the cache which of its results are still in use, so there is one at least this often.
const LIFETIME: Duration = Duration::from_secs(3600);

/// What a successful run read outside its input, wrote and said.
#[derive(Serialize, Deserialize)]
pub(super) struct LastRun {
    time: SystemTime,
    questions: Questions,
    answers: Digest,
    files: Vec<OutputFile>,
    diagnostics: Vec<DiagnosticFields>,
    /// Each stage, with the number of its pieces of cached work.
    stages: Vec<(String, usize)>,
    addresses: Addresses,
    download: Option<Download>,
}

#[derive(Serialize, Deserialize)]
struct OutputFile {
    part: Option<Part>,
    path: ProjectPath,
    digest: Digest,
    is_hashed: bool,
}

/// The digest of all that a run starts from. `None` if the run can neither be skipped nor stand for a later one.
pub(super) fn key(request: &Request, input: &InputSnapshot) -> Option<Digest> {
    let InputSnapshot { config, rules, selection, listing } = input;
    let &Request { project, profile, target, out, root_url, strict, .. } = request;
    let is_plain = request.may_skip && request.cache.is_some() && !request.explain && !request.is_traced;
    let is_settled = || listing.files.iter().all(|file| file.stamp.is_settled(listing.time));
    if !is_plain || request.setup.registry.has_own_code() || !is_settled() {
        return None;
    }
    let flags = (project, format!("{profile:?}"), target, out, root_url, strict, &request.values);
    let settings = (&config.text, &rules.site.base_url, &selection.outputs);
    let files = Vec::from_iter(listing.files.iter().map(|file| (&file.path, file.stamp, file.private)));
    let misspelt = config.chain().input.iter().flat_map(|input| config::misspelt_input(input, project));
    let problems = Vec::from_iter(listing.problems.iter().cloned().chain(misspelt).map(|problem| *problem.0));
    cache::key(&(env!("AIGRETTE_SOURCE"), flags, settings, files, &listing.left_out, problems)).ok()
}

impl LastRun {
    /// `None` if the run failed, or may have read something that we cannot ask again.
    pub fn of(report: &Report, input: &InputSnapshot, outside: &Outside) -> Option<Self> {
        let places = report.release.as_ref()?.places(&input.rules.site).ok()?;
        let outputs = places.parts.iter().map(|(part, files)| (Some(part), files)).chain([(None, &places.main)]);
        let files = outputs.flat_map(|(part, files)| files.iter().map(move |file| (part, file)));
        let files = files.map(|(part, (path, contents))| {
            let (digest, is_hashed) = (contents.known_digest()?, places.hashed.contains(path));
            Some(OutputFile { part: part.cloned(), path: path.clone(), digest, is_hashed })
        });
        Some(Self {
            time: input.listing.time,
            questions: outside.questions()?,
            answers: outside.digest_of_answers()?,
            files: files.collect::<Option<_>>()?,
            diagnostics: report.diagnostics.iter().map(|diagnostic| (*diagnostic.0).clone()).collect(),
            stages: report.timings.iter().map(|one| (one.stage.clone(), one.hits + one.misses)).collect(),
            addresses: report.addresses.clone(),
            download: report.download.clone(),
        })
    }

    /// The report of a run that has the same key, or `None` if the chain has to run after all.
    pub fn repeat(
        self,
        (request, input): (&Request, &InputSnapshot),
        outside: &Outside,
        output: &mut Output,
        stamps: &mut BTreeMap<String, Stamps>,
    ) -> Option<Report> {
        input.listing.time.duration_since(self.time).ok().filter(|&age| age < LIFETIME)?;
        outside.ask(&self.questions);
        outside.digest_of_answers().filter(|&answers| answers == self.answers)?;
        let out = request.out(&input.config);
        let main = real_path(&out);
        let contents: Vec<_> =
            self.files.par_iter().map(|file| file.in_output(&main, stamps)).collect::<Option<_>>()?;
        let mut places = Places::default();
        for (OutputFile { part, path, is_hashed, .. }, contents) in self.files.into_iter().zip(&contents) {
            places.hashed.extend(is_hashed.then(|| path.clone()));
            part.map_or(&mut places.main, |part| places.parts.entry(part).or_default()).push((path, contents));
        }
        // No file needs writing, but the bookkeeping may, and another run may have left files to delete.
        let keep = Keep { releases: input.config.chain().keep, is_preview: false };
        let synced = output.sync(&places, keep, stamps).ok()?;

        let timing = |(stage, hits)| Timing { stage, took: Duration::ZERO, hits, misses: 0 };
        let diagnostics = self.diagnostics.into_iter().map(|fields| Diagnostic(Box::new(fields))).collect();
        Some(Report {
            timings: self.stages.into_iter().map(timing).collect(),
            addresses: self.addresses,
            parts: places.parts.iter().map(|(part, files)| PartOutput::of(part, files, &out)).collect(),
            download: self.download,
            ..Report::new(Outcome::Done { out, synced }, diagnostics)
        })
    }
}

impl OutputFile {
    /// The file in the output, if its stamp vouches that it is still this one.
    fn in_output(&self, main: &Path, stamps: &BTreeMap<String, Stamps>) -> Option<Contents> {
        let place = self.path.under(&self.part.as_ref().map_or_else(|| main.to_owned(), |part| part.beside(main)));
        let stamp = Stamp::of(&place.symlink_metadata().ok()?);
        let known = stamps.get(self.part.as_ref().map_or("", Part::as_str))?.digest(self.path.as_str(), stamp);
        (known == Some(self.digest)).then(|| Contents::on_disk(place, stamp, known))
    }
}
