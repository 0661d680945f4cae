//! Runs of one project, from its folder to its output. Nothing is written there unless everything before succeeded.
//!
//! A run is `config`, `open`, `survey`, `run` and `finish`. Watch mode surveys before it opens, and may stop there.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::chain::{Chain, fails};
use super::config::{self, Config};
use super::memo::{History, Memo, Tally};
use super::release::Addresses;
use super::{Environment, Profile, Registry, Release, settings};
use crate::refs::{Rules, Scanner, within};
use crate::stamp::Stamp;
use crate::store::cache::{self, Cache};
use crate::store::index::{Change, Changes, Index, Seen, Stamps};
use crate::store::memory::Memory;
use crate::store::output::{Keep, Output, Synced};
use crate::store::real_path;
use crate::store::source::{self, Listing, Selection};
use crate::{Contents, Diagnostic, Digest, Result, Severity};

/// The place of the cache, in the project's folder.
pub const CACHE: &str = ".aigrette";

/// What to run, and how.
pub struct Request<'a> {
    pub project: &'a Path,
    pub profile: Profile,
    /// Instead of the config's folder.
    pub out: Option<&'a Path>,
    /// Where `root` is served, if that is known.
    pub root_url: Option<&'a str>,
    pub values: BTreeMap<String, String>,
    /// `None` under `--no-cache`.
    pub cache: Option<PathBuf>,
    /// Whether a warning fails the run.
    pub strict: bool,
    /// Whether to say why work was redone.
    pub explain: bool,
    /// Whether the output is only looked at, and so no release for `keep`.
    pub is_preview: bool,
    /// Called with the output folder when another run has it.
    pub on_wait: fn(&Path),
}

/// How a run ended.
#[derive(Debug)]
pub enum Outcome {
    Done {
        out: PathBuf,
        synced: Synced,
    },
    /// `check` found no error among this many files.
    Checked {
        files: usize,
    },
    Failed,
    /// The command line or the config is wrong, so nothing ran.
    Refused,
}

impl Outcome {
    pub fn is_success(&self) -> bool {
        matches!(self, Self::Done { .. } | Self::Checked { .. })
    }
}

/// All that there is to tell of a run.
pub struct Report {
    pub outcome: Outcome,
    pub diagnostics: Vec<Diagnostic>,
    pub tally: Arc<Tally>,
    pub addresses: Box<Addresses>,
}

impl Report {
    pub fn new(outcome: Outcome, diagnostics: Vec<Diagnostic>) -> Self {
        Self { outcome, diagnostics, tally: Arc::default(), addresses: Box::default() }
    }
}

/// The config and the input at one moment.
pub struct Survey {
    pub config: Config,
    pub rules: Rules,
    pub selection: Selection,
    pub listing: Listing,
}

/// A run whose output is in place, or that failed. It has the lock until it is finished.
pub struct Run {
    pub report: Report,
    pub release: Option<Release>,
    cache: Option<Arc<Cache>>,
    /// `None` under `check`.
    output: Option<Output>,
}

/// What one run hands to the next.
pub struct Session<'a> {
    request: &'a Request<'a>,
    registry: &'a Registry,
    index: Index,
    /// The name of the index in the cache.
    index_name: Digest,
    program: Option<Digest>,
    memory: Arc<Memory>,
    /// The changes to the input that were noted since the last run.
    noted: Changes,
}

/// Runs the chain once.
pub fn run(request: &Request, registry: &Registry) -> Report {
    Session::new(request, registry).once(|session, config| session.open(config).map(Some))
}

/// Runs the chain past any error, and writes no output.
pub fn check(request: &Request, registry: &Registry) -> Report {
    Session::new(request, registry).once(|_, _| Ok(None))
}

impl<'a> Session<'a> {
    pub fn new(request: &'a Request, registry: &'a Registry) -> Self {
        let checkout = real_path(request.project).join(format!("{:?}", request.profile));
        let index_name = Digest::of(checkout.as_os_str().as_encoded_bytes());
        let mut index =
            request.cache.as_ref().map_or_else(Index::default, |place| Cache::open(place).index(index_name));
        let program = registry.has_own_code().then(|| program(&mut index.program)).flatten();
        Self { request, registry, index, index_name, program, memory: Arc::default(), noted: Changes::new() }
    }

    fn once(mut self, open: impl FnOnce(&Self, &Config) -> Result<Option<Output>>) -> Report {
        match self.config().and_then(|config| Ok((open(&self, &config).map_err(|error| vec![error])?, config))) {
            Ok((output, config)) => {
                let survey = self.survey(config);
                let run = self.run(&survey, output);
                self.finish(&survey, run)
            }
            Err(errors) => Report::new(Outcome::Refused, errors),
        }
    }

    pub fn config(&self) -> Result<Config, Vec<Diagnostic>> {
        Config::load(self.request.project, self.registry)
    }

    pub fn out(&self, config: &Config) -> PathBuf {
        self.request.out.map_or_else(|| config.out(self.request.profile), Path::to_owned)
    }

    pub fn rules(&self, config: &Config) -> Rules {
        let mut rules = config.rules(self.request.profile, &self.out(config));
        if let (Some(root), Some(base)) = (self.request.root_url, &mut rules.site.base_url) {
            *base = within(root, base);
        }
        rules
    }

    /// Accepts the output folder, and waits for its lock.
    pub fn open(&self, config: &Config) -> Result<Output> {
        let out = self.out(config);
        if let Some(cache) = self.request.cache.as_ref().filter(|cache| real_path(cache).starts_with(real_path(&out)))
            && !real_path(self.request.project).starts_with(real_path(&out))
        {
            let error = Diagnostic::error("the cache lies in the output folder, and would be published");
            return Err(error.file(cache.display()).help("choose another place with `--cache`"));
        }
        Output::open(&out, self.request.project, &self.request.on_wait)
    }

    pub fn survey(&self, config: Config) -> Survey {
        let project = real_path(self.request.project);
        let outputs = [config.out(Profile::Build), config.out(Profile::Publish), self.out(&config)];
        // An `out` that holds the project is refused when it is used. Until then it must not hide the input.
        let outputs = outputs.iter().map(|out| real_path(out)).filter(|out| !project.starts_with(out)).collect();
        let (input, exclude) = (config.input.clone(), config.exclude.clone());
        let selection = Selection { input, exclude, shy: &[config::NAME], outputs };
        let listing = source::list(self.request.project, &selection, &self.index.sources);
        Survey { rules: self.rules(&config), config, selection, listing }
    }

    /// How the input differs from that of the last call, or of the last run.
    pub fn note_changes(&mut self, survey: &Survey) -> Changes {
        let known = &mut self.index.sources;
        let changes = known.changes(&survey.listing);
        if !known.is_empty() {
            Change::add_up(&mut self.noted, &changes);
        }
        known.learn(&survey.listing);
        changes
    }

    /// Drops what is kept in memory for commands whose options may have changed.
    pub fn forget(&mut self) {
        self.memory = Arc::default();
    }

    pub fn run(&mut self, survey: &Survey, output: Option<Output>) -> Run {
        let cache = self.request.cache.as_ref().map(|place| Arc::new(Cache::open(place)));
        let run = self.attempt(survey, output, cache);
        match run.cache.as_ref().and_then(|cache| cache.after_damage()) {
            Some(wary) => self.attempt(survey, run.output, Some(Arc::new(wary))),
            None => run,
        }
    }

    fn attempt(&mut self, survey: &Survey, output: Option<Output>, cache: Option<Arc<Cache>>) -> Run {
        let (Survey { config, rules, listing, .. }, request) = (survey, self.request);
        let mut run =
            Run { report: Report::new(Outcome::Failed, listing.problems.clone()), release: None, cache, output };
        let diagnostics = &mut run.report.diagnostics;
        diagnostics.extend(config.input.iter().flat_map(|input| settings::misspelt_input(input, request.project)));
        if listing.files.is_empty() {
            let error = Diagnostic::error("the project has no input files").help("check the globs of `input`");
            diagnostics.push(error.file(request.project.join(config::NAME).display()));
        }
        let steps = config.steps(request.profile, self.registry).map_err(|errors| diagnostics.extend(errors));
        diagnostics.sort();
        let Some(steps) = steps.ok().filter(|_| run.output.is_none() || !fails(diagnostics, false)) else { return run };

        let history = request.explain.then(|| {
            self.note_changes(survey);
            History { scopes: self.index.scopes.clone(), changes: self.noted.clone() }
        });
        let (memory, tally) = (self.memory.clone(), run.report.tally.clone());
        let environment = Environment {
            profile: request.profile,
            project: request.project.to_owned(),
            values: request.values.clone(),
            memo: Memo { cache: run.cache.clone(), memory, program: self.program, history, tally },
            scanner: Scanner::new(self.registry.readers.clone(), rules.clone()),
            is_check: run.output.is_none(),
        };
        let mut chain = Chain::new(listing.contents(), environment);
        chain.run_game(steps);
        let Some(release) = chain.finish(diagnostics, request.strict) else { return run };
        let Ok(places) = release.places(&rules.site).map_err(|error| diagnostics.push(error)) else { return run };
        let Some(output) = &mut run.output else {
            run.report.outcome = Outcome::Checked { files: listing.files.len() };
            return run;
        };
        let files: Vec<_> = places.iter().map(|(path, contents)| (path, *contents)).collect();
        let keep = Keep { releases: config.keep(request.profile), is_preview: request.is_preview };
        match output.sync(&files, keep, &mut self.index.outputs) {
            Ok(synced) => {
                self.index.set_scopes(&release.scopes);
                *run.report.addresses = release.addresses(&rules.site);
                (run.report.outcome, run.release) = (Outcome::Done { out: self.out(config), synced }, Some(release));
            }
            Err(error) => diagnostics.push(error),
        }
        run
    }

    /// Stores what the run has learnt, also after a failure, and frees the output.
    pub fn finish(&mut self, survey: &Survey, Run { mut report, cache, output, .. }: Run) -> Report {
        self.index.sources.learn(&survey.listing);
        self.noted.clear();
        match cache {
            Some(cache) => {
                let index = self.index.take_dirty().then_some((self.index_name, &self.index));
                if let Err(error) = cache.save(index, survey.config.cache_size.unwrap_or(cache::LIMIT)) {
                    report.diagnostics.push(error.with_severity(Severity::Warning));
                }
                self.memory.end_run(survey.listing.files.iter().filter_map(|file| file.contents.known_digest()));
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
