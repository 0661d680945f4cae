//! Runs of one project, from its folder to its output. Nothing is written there unless everything before succeeded.
//!
//! A run is `config`, `open`, `snapshot_input`, `run` and `finish`. Watch mode lists the input before it opens the output, and
//! may stop there.

use std::sync::Arc;
use std::time::SystemTime;

use super::config::{self, Config};
use super::download::Download;
use super::input::InputSnapshot;
use super::last_run::{self, LastRun};
use super::memo::{History, Memo};
use super::release::PartOutput;
use super::{Environment, Outcome, Profile, Report, Request, Runner};
use crate::diagnostic::fails;
use crate::files::stamp::Stamp;
use crate::refs::{Rules, Scanner, within};
use crate::store::cache::{self, Cache};
use crate::store::index::{FileChange, FileChanges, Index, Seen, Stamps};
use crate::store::memory::Memory;
use crate::store::output::{Keep, Output};
use crate::store::outside::Outside;
use crate::store::real_path;
use crate::store::selection::{Purpose, Selection};
use crate::store::source;
use crate::{Contents, Diagnostic, Digest, Part, Result, Severity};

/// A run whose output is in place, or that failed. It has the lock until it is finished.
pub struct Attempt {
    pub report: Report,
    cache: Option<Arc<Cache>>,
    /// `None` under `check`.
    output: Option<Output>,
}

/// What one run hands to the next.
pub struct Session<'a> {
    request: &'a Request<'a>,
    index: Index,
    /// The name of the index in the cache.
    index_name: Digest,
    program: Option<Digest>,
    memory: Arc<Memory>,
    /// The changes to the input that were noted since the last run.
    noted: FileChanges,
    /// What the commands of the last run read besides the input.
    outside: Option<Arc<Outside>>,
}

/// What the run of one target leaves for the next, so that no file is read or decoded twice.
#[derive(Default)]
pub struct Handover {
    sources: Stamps,
    memory: Arc<Memory>,
}

/// Runs the chain once.
pub fn run(request: &Request, handover: &mut Handover) -> Report {
    Session::new(request).once(handover, |session, config| session.open(config).map(Some))
}

/// Runs the chain past any error, and writes no output.
pub fn check(request: &Request, handover: &mut Handover) -> Report {
    Session::new(request).once(handover, |_, _| Ok(None))
}

impl<'a> Session<'a> {
    pub fn new(request: &'a Request) -> Self {
        let checkout =
            real_path(request.project).join(format!("{:?}", request.profile)).join(request.target.unwrap_or_default());
        let index_name = Digest::of(checkout.as_os_str().as_encoded_bytes());
        let mut index =
            request.cache.as_ref().map_or_else(Index::default, |place| Cache::open(place).index(index_name));
        let program = request.setup.registry.has_own_code().then(|| program(&mut index.program)).flatten();
        Self { request, index, index_name, program, memory: Arc::default(), noted: FileChanges::new(), outside: None }
    }

    fn once(mut self, handover: &mut Handover, open: impl FnOnce(&Self, &Config) -> Result<Option<Output>>) -> Report {
        if self.index.sources.is_empty() {
            self.index.sources = std::mem::take(&mut handover.sources).marked_unsaved();
        }
        self.memory = handover.memory.clone();
        match self.config().and_then(|config| Ok((open(&self, &config).map_err(|error| vec![error])?, config))) {
            Ok((output, config)) => {
                let input = self.snapshot_input(config);
                let run = self.run_unless_unchanged(&input, output);
                let report = self.finish(&input, run);
                *handover = Handover { sources: self.index.sources, memory: self.memory };
                report
            }
            Err(errors) => Report::new(Outcome::Refused, errors),
        }
    }

    pub fn config(&self) -> Result<Config, Vec<Diagnostic>> {
        self.request.config()
    }

    pub fn rules(&self, config: &Config) -> Rules {
        let mut rules = config.rules(&self.request.out(config));
        if let (Some(root), Some(base)) = (self.request.root_url, &mut rules.site.base_url) {
            *base = within(root, base);
        }
        rules
    }

    /// Accepts the output folder, and waits for its lock.
    pub fn open(&self, config: &Config) -> Result<Output> {
        let out = self.request.out(config);
        if let Some(cache) = self.request.cache.as_ref().filter(|cache| real_path(cache).starts_with(real_path(&out)))
            && !real_path(self.request.project).starts_with(real_path(&out))
        {
            let error = Diagnostic::error("the cache lies in the output folder, and would be published");
            return Err(error.file(cache.display()).help("choose another place with `--cache`"));
        }
        let output = Output::open(&out, self.request.project, self.index.outputs.get(""), self.request.on_wait)?;
        output.check_is_no_project(config::NAME).map(|()| output)
    }

    pub fn snapshot_input(&self, config: Config) -> InputSnapshot {
        let project = real_path(self.request.project);
        let outputs = config.outputs().map(|(_, out)| out).chain([self.request.out(&config)]);
        // An `out` that holds the project is refused when it is used. Until then it must not hide the input.
        let outputs = outputs.map(|out| real_path(&out)).filter(|out| !project.starts_with(out)).collect();
        let (input, exclude) = (config.chain().input.clone(), config.chain().exclude.clone());
        let purpose = Purpose::Publish { includes: config.includes() };
        let selection = Selection { input, exclude, explicit_only: &[config::NAME], outputs, purpose };
        let listing = source::list(self.request.project, &selection, &self.index.sources);
        InputSnapshot { rules: self.rules(&config), config, selection, listing }
    }

    /// How the input differs from that of the last call, or of the last run.
    pub fn note_changes(&mut self, input: &InputSnapshot) -> FileChanges {
        let known = &mut self.index.sources;
        let found = input.listing.found();
        let changes = known.changes(&found);
        if !known.is_empty() {
            FileChange::add_up(&mut self.noted, &changes);
        }
        known.learn(&found, input.listing.time);
        changes
    }

    /// What the last run read besides the input, as it is now, and how that differs from the last call or from that run.
    pub fn note_outside(&mut self) -> Option<(Outside, FileChanges)> {
        let now = self.outside.as_ref()?.again(self.index.outside.clone());
        let changes = now.changes(&self.index.outside);
        now.teach(&mut self.index.outside);
        Some((now, changes))
    }

    /// Whether something that the last run read besides the input changed under it.
    pub fn outside_has_moved(&self) -> bool {
        self.outside.as_ref().is_some_and(|outside| outside.has_moved())
    }

    /// Whether the last run read other things than these.
    pub fn reads_other_than(&self, outside: Option<&Outside>) -> bool {
        self.outside.as_ref().is_some_and(|own| outside.map_or(!own.is_empty(), |other| !own.asks_as(other)))
    }

    /// Drops what is kept in memory for commands whose options may have changed.
    pub fn forget(&mut self) {
        self.memory = Arc::default();
    }

    fn run_unless_unchanged(&mut self, input: &InputSnapshot, mut output: Option<Output>) -> Attempt {
        let Some(key) = output.as_ref().and_then(|_| last_run::key(self.request, input)) else {
            return self.run(input, output);
        };
        let outside = Arc::new(self.new_outside(input));
        let repeated =
            self.index.last_run::<LastRun>(key).zip(output.as_mut()).and_then(|(last, output)| {
                last.repeat((self.request, input), &outside, output, &mut self.index.outputs)
            });
        if let Some(report) = repeated {
            self.outside = Some(outside);
            return Attempt { report, cache: self.open_cache(), output };
        }
        let run = self.run(input, output);
        let last = self.outside.as_ref().and_then(|outside| LastRun::of(&run.report, input, outside));
        last.into_iter().for_each(|last| self.index.set_last_run(key, &last));
        run
    }

    fn open_cache(&self) -> Option<Arc<Cache>> {
        self.request.cache.as_ref().map(|place| Arc::new(Cache::open(place)))
    }

    fn new_outside(&self, input: &InputSnapshot) -> Outside {
        Outside::new(self.request.project, input.selection.outputs.clone(), self.index.outside.clone())
    }

    pub fn run(&mut self, input: &InputSnapshot, output: Option<Output>) -> Attempt {
        let run = self.attempt(input, output, self.open_cache());
        match run.cache.as_ref().and_then(|cache| cache.after_damage()) {
            Some(wary) => self.attempt(input, run.output, Some(Arc::new(wary))),
            None => run,
        }
    }

    fn attempt(&mut self, input: &InputSnapshot, output: Option<Output>, cache: Option<Arc<Cache>>) -> Attempt {
        let (InputSnapshot { config, rules, listing, selection }, request) = (input, self.request);
        let mut run = Attempt { report: Report::new(Outcome::Failed, listing.problems.clone()), cache, output };
        let diagnostics = &mut run.report.diagnostics;
        diagnostics
            .extend(config.chain().input.iter().flat_map(|input| config::misspelt_input(input, request.project)));
        if listing.files.is_empty() {
            let error = Diagnostic::error("the project has no input files").help("check the globs of `input`");
            diagnostics.push(config.blame(error, None));
        }
        let steps = config.steps(request.setup.registry).map_err(|errors| diagnostics.extend(errors));
        diagnostics.sort();
        let Some((steps, values)) = steps.ok().filter(|_| run.output.is_none() || !fails(diagnostics, false)) else {
            return run;
        };

        let history = request.explain.then(|| {
            self.note_changes(input);
            History { scopes: self.index.scopes.clone(), changes: self.noted.clone() }
        });
        let outside = self.new_outside(input);
        let (cache, memory) = (run.cache.clone(), self.memory.clone());
        let environment = Environment {
            profile: request.profile,
            values,
            atlas_formats: request.setup.registry.atlas_formats().clone(),
            memo: Memo { cache, memory, program: self.program, history, tally: Arc::default() },
            scanner: Scanner::new(request.setup.registry.readers.clone(), rules.clone()),
            outside: self.outside.insert(Arc::new(outside)).clone(),
            progress: request.progress.clone(),
            is_check: run.output.is_none(),
            is_traced: request.is_traced,
            is_preview: request.is_preview,
        };
        let mut runner = Runner::new(listing.contents(), environment);
        runner.admit(selection, listing, &steps, request.setup.registry);
        let is_release = request.profile == Profile::Publish && !request.is_preview && run.output.is_some();
        let sources = is_release.then(|| runner.files());
        runner.run_game(steps);
        let is_deployed = request.profile == Profile::Publish && run.output.is_some();
        let replaced_sources = if is_deployed { runner.replaced_sources(listing) } else { Vec::new() };
        (run.report.timings, run.report.trace) = (std::mem::take(&mut runner.timings), runner.trace.take());
        let Some(release) = runner.finish(diagnostics, request.strict) else { return run };
        let Ok(places) = release.places(&rules.site).map_err(|error| diagnostics.push(error)) else { return run };
        let main = real_path(&self.request.out(config));
        let is_taken = |part: &&Part| selection.outputs.iter().any(|out| out.starts_with(part.beside(&main)));
        if let Some(part) = places.parts.keys().find(is_taken) {
            let error = Diagnostic::error(format!("the folder of the part `{part}` is that of another chain"));
            diagnostics.push(config.blame(error.help("rename the part, or choose another `out`"), None));
            return run;
        }
        let Some(output) = &mut run.output else {
            run.report.outcome = Outcome::Checked { files: listing.files.len() };
            return run;
        };
        let keep = Keep { releases: config.chain().keep, is_preview: request.is_preview };
        let stopwatch = request.progress.begin("output");
        let commands = Vec::from_iter(run.report.timings.iter().map(|timing| timing.stage.as_str()));
        let weigh = || Some(Download::new(&sources?, (&release.files, release.references.clone()?), &commands));
        let (outcome, download) = rayon::join(|| output.sync(&places, keep, &mut self.index.outputs), weigh);
        run.report.timings.push(stopwatch.stop());
        match outcome {
            Ok(synced) => {
                self.index.set_scopes(&release.scopes);
                diagnostics.extend(download.iter().map(Download::summary));
                run.report.download = download;
                run.report.parts = places
                    .parts
                    .iter()
                    .map(|(part, files)| PartOutput::of(part, files, &self.request.out(config)))
                    .collect();
                run.report.addresses = release.addresses(&rules.site, replaced_sources);
                run.report.outcome = Outcome::Done { out: self.request.out(config), synced };
                run.report.release = Some(release);
            }
            Err(error) => diagnostics.push(error),
        }
        run
    }

    /// Stores what the run has learnt, also after a failure, and frees the output.
    pub fn finish(&mut self, input: &InputSnapshot, Attempt { mut report, cache, output }: Attempt) -> Report {
        self.index.sources.learn(&input.listing.found(), input.listing.time);
        self.outside.iter().for_each(|outside| outside.teach(&mut self.index.outside));
        self.noted.clear();
        match cache {
            Some(cache) => {
                let index = self.index.take_dirty().then_some((self.index_name, &self.index));
                if let Err(error) = cache.save(index, input.config.cache_size.unwrap_or(cache::LIMIT)) {
                    report.diagnostics.push(error.with_severity(Severity::Warning));
                }
                self.memory.end_run(input.listing.files.iter().filter_map(|file| file.contents.known_digest()));
            }
            None => self.forget(),
        }
        drop(output);
        report
    }
}

/// The digest of the running program.
fn program(known: &mut Stamps) -> Option<Digest> {
    // On Linux this is the program that runs, even when a newer one has taken its path.
    let path = if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe().ok()? };
    let (time, stamp) = (SystemTime::now(), Stamp::of(&path.metadata().ok()?));
    let digest = Contents::on_disk(path, stamp, known.digest("", stamp)).digest().ok();
    known.replace(vec![("", Seen { stamp, settled: stamp.is_settled(time), digest })]);
    digest
}
