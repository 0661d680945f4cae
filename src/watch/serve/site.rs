//! What the server knows of the builds, and tells the pages that ask.
//!
//! A page asks what is new since the version that it runs, and the answer waits until something is. So a page that
//! was hidden or busy misses nothing, and one whose version is forgotten reloads.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};
use tokio::sync::watch::Sender;

use super::version::Build;
use crate::pipeline::input::InputSnapshot;
use crate::pipeline::{Outcome, Release, Report};
use crate::store::real_path;
use crate::{Diagnostic, ProjectPath, Severity};

/// How many versions to remember for open pages.
const HELD: usize = 16;
/// Proxies give up on an answer that takes much longer.
const LONGEST_WAIT: Duration = Duration::from_secs(50);
/// The overlay has no room for more.
const MOST_ERRORS: usize = 20;

pub struct Server {
    url: String,
    status: Sender<Status>,
    /// Held while the output may be ahead of `status`.
    writing: tokio::sync::Mutex<()>,
    /// The versions that pages run, the last asked about first, each with whether a page may live on beyond it.
    held: Mutex<VecDeque<(Arc<Build>, bool)>>,
}

struct Status {
    /// It rises with every change, from a start that no earlier server had.
    number: u64,
    /// What is served as `/`, in the main output and in each part.
    folders: Vec<PathBuf>,
    version: Option<Arc<Build>>,
    /// Why the last build failed.
    errors: Vec<Value>,
}

impl Server {
    /// The folder `root` of the output, served at `url`.
    pub(super) fn new(url: String, out: &Path, root: &str) -> Self {
        let number = SystemTime::now().duration_since(UNIX_EPOCH).map_or(1, |since| since.as_millis() as u64);
        let status =
            Sender::new(Status { number, folders: vec![real_path(out).join(root)], version: None, errors: Vec::new() });
        Self { url, status, writing: Default::default(), held: Mutex::default() }
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn version(&self) -> Option<u64> {
        self.present().1.map(|version| version.number)
    }

    /// Holds back the answers that depend on the output and the status being in step.
    pub fn pause(&self) -> impl Drop {
        self.writing.blocking_lock()
    }

    /// Tells the pages of new output.
    pub fn publish(&self, out: &Path, input: &InputSnapshot, release: &Release) {
        let number = self.status.borrow().number + 1;
        let (out, version) = (real_path(out), Build::new(number, input, release));
        let parts =
            release.parts.values().collect::<BTreeSet<_>>().into_iter().map(|part| real_path(&part.beside(&out)));
        let folders =
            [out.clone()].into_iter().chain(parts).map(|out| out.join(input.rules.site.served_folder())).collect();
        self.status.send_replace(Status { number, folders, version: Some(Arc::new(version)), errors: Vec::new() });
    }

    /// Tells the pages why the build failed, if it did.
    pub fn show(&self, report: &Report) {
        if matches!(report.outcome, Outcome::Done { .. }) {
            return;
        }
        // Under `--strict` it may have failed with warnings alone.
        let worst = report.diagnostics.iter().map(Diagnostic::severity).max().unwrap_or(Severity::Error);
        let errors = report.diagnostics.iter().filter(|diagnostic| diagnostic.severity() == worst);
        let errors = errors.take(MOST_ERRORS).map(Diagnostic::to_json).collect();
        self.status.send_modify(|status| (status.number, status.errors) = (status.number + 1, errors));
    }

    pub(super) fn present(&self) -> (Vec<PathBuf>, Option<Arc<Build>>) {
        let status = self.status.borrow();
        (status.folders.clone(), status.version.clone())
    }

    fn held(&self) -> MutexGuard<'_, VecDeque<(Arc<Build>, bool)>> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Remembers a version that a page is getting, and gives its number: 0 for none.
    pub(super) fn hold(&self, version: Option<&Arc<Build>>) -> u64 {
        let Some(version) = version else { return 0 };
        if self.recall(version.number, false).is_none() {
            let mut held = self.held();
            held.push_front((version.clone(), false));
            held.truncate(HELD);
        }
        version.number
    }

    fn recall(&self, number: u64, outlived: bool) -> Option<Arc<Build>> {
        let mut held = self.held();
        let place = held.iter().position(|(version, _)| version.number == number)?;
        let (version, was_outlived) = held.remove(place)?;
        held.push_front((version.clone(), was_outlived || outlived));
        Some(version)
    }

    /// A page that had its images swapped still has the hashed names of its own version in its scripts and manifests.
    pub(super) async fn successor(&self, path: &ProjectPath) -> Option<String> {
        drop(self.writing.lock().await);
        let present = self.present().1?;
        self.held().iter().filter(|(_, outlived)| *outlived).find_map(|(earlier, _)| present.successor(path, earlier))
    }

    /// The query has three numbers: the version that the page loaded, the one it runs, and the last status it saw.
    pub(super) async fn news(&self, query: &str) -> Value {
        let mut numbers = query.split(',').map(|number| number.parse::<u64>().unwrap_or(0));
        let [loaded, running, seen] = [(); 3].map(|()| numbers.next().unwrap_or(0));
        let mut statuses = self.status.subscribe();
        drop(tokio::time::timeout(LONGEST_WAIT, statuses.wait_for(|status| status.number != seen)).await);

        let status = statuses.borrow();
        let changes = match &status.version {
            Some(present) => self.recall(running, false).and_then(|running| present.since(&running)),
            None => Some(Vec::new()),
        };
        let swaps = changes.as_ref().is_some_and(|changes| !changes.is_empty());
        let version = status.version.as_ref().map_or(running, |version| self.hold(Some(version)));
        // The next build may be there before the page has fetched the files of this one.
        for number in [loaded, running, version] {
            self.recall(number, swaps);
        }
        json!({ "status": status.number, "version": version, "errors": status.errors, "changes": changes })
    }
}
