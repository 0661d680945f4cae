//! What is asked of a run, and what it answers.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::config::{ChainChoice, Config, Setup};
use super::download::Download;
use super::release::{Addresses, PartOutput};
use super::{Profile, Release, Trace};
use crate::Diagnostic;
use crate::pipeline::progress::{Progress, Timing};
use crate::store::output::Synced;

/// The place of the cache, in the project's folder.
pub const CACHE: &str = ".aigrette";

/// What to run, and how.
#[derive(Clone)]
pub struct Request<'a> {
    pub setup: Setup<'a>,
    pub project: &'a Path,
    pub profile: Profile,
    pub target: Option<&'a str>,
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
    /// Whether the report is to have a trace.
    pub is_traced: bool,
    /// Whether the chain may be skipped if nothing has changed since the last run. The report then has no `release`.
    pub may_skip: bool,
    pub progress: Progress,
    /// Called with the output folder when another run has it.
    pub on_wait: fn(&Path),
}

impl<'a> Request<'a> {
    /// As with no flags, and telling nobody.
    pub fn new(setup: Setup<'a>, project: &'a Path, profile: Profile) -> Self {
        Self {
            setup,
            project,
            profile,
            target: None,
            out: None,
            root_url: None,
            values: setup.values.clone(),
            cache: Some(project.join(CACHE)),
            strict: false,
            explain: false,
            is_preview: false,
            is_traced: false,
            may_skip: false,
            progress: Progress::default(),
            on_wait: |_| {},
        }
    }

    pub fn out(&self, config: &Config) -> PathBuf {
        self.out.unwrap_or(config.out()).to_owned()
    }

    pub fn config(&self) -> Result<Config, Vec<Diagnostic>> {
        Config::load(
            self.project,
            self.setup,
            ChainChoice { profile: self.profile, target: self.target, values: &self.values },
        )
    }

    /// The names of all targets.
    pub fn targets(&self) -> Result<Vec<String>, Vec<Diagnostic>> {
        Ok(Config::load_all(self.project, self.setup, &self.values)?.targets().map(str::to_owned).collect())
    }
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
    pub timings: Vec<Timing>,
    pub addresses: Addresses,
    pub parts: Vec<PartOutput>,
    pub target: Option<String>,
    /// After a `publish` that succeeded.
    pub download: Option<Download>,
    /// What the output has now, after a success.
    pub release: Option<Release>,
    /// Also after a failure, if the chain began.
    pub trace: Option<Trace>,
}

impl Report {
    pub fn new(outcome: Outcome, diagnostics: Vec<Diagnostic>) -> Self {
        Self {
            outcome,
            diagnostics,
            timings: Vec::new(),
            addresses: Addresses::default(),
            parts: Vec::new(),
            target: None,
            download: None,
            release: None,
            trace: None,
        }
    }

    /// The pieces of work that the cache stood in for, and those that were done.
    pub fn hits_and_misses(&self) -> (usize, usize) {
        self.timings.iter().fold((0, 0), |(hits, misses), stage| (hits + stage.hits, misses + stage.misses))
    }
}
