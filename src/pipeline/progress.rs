//! How far a run has come, and what each of its stages took. Work only counts; whoever listens does the showing.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

/// Tells of each stage as it begins, and gives `None` as it ends. The default has no listener.
#[derive(Clone, Default)]
pub struct Progress(Option<Sender<Option<Arc<Tally>>>>);

/// The work of one stage so far.
#[derive(Debug, Default)]
pub struct Tally {
    pub stage: String,
    hits: AtomicUsize,
    misses: AtomicUsize,
    expected: AtomicUsize,
    /// The piece that was begun last.
    latest: Mutex<String>,
}

/// A stage under way.
pub struct Stopwatch {
    pub tally: Arc<Tally>,
    start: Instant,
    progress: Progress,
}

/// A stage that has ended.
#[derive(Clone, Debug)]
pub struct Timing {
    pub stage: String,
    pub took: Duration,
    /// The pieces of work that the cache stood in for, and those that were done.
    pub hits: usize,
    pub misses: usize,
}

impl Progress {
    pub fn channel() -> (Self, Receiver<Option<Arc<Tally>>>) {
        let (sender, receiver) = mpsc::channel();
        (Self(Some(sender)), receiver)
    }

    pub fn begin(&self, stage: &str) -> Stopwatch {
        let tally = Arc::new(Tally { stage: stage.to_owned(), ..Tally::default() });
        self.tell(Some(tally.clone()));
        Stopwatch { tally, start: Instant::now(), progress: self.clone() }
    }

    fn tell(&self, news: Option<Arc<Tally>>) {
        // The run goes on without its listener.
        let _ = self.0.as_ref().map(|listener| listener.send(news));
    }
}

impl Tally {
    /// Counts a piece of work that has ended.
    pub fn count(&self, is_hit: bool) {
        if is_hit { &self.hits } else { &self.misses }.fetch_add(1, Ordering::Relaxed);
    }

    /// Says how many more pieces are to come.
    pub fn expect(&self, more: usize) {
        self.expected.store(self.done() + more, Ordering::Relaxed);
    }

    pub fn begin(&self, piece: &str) {
        piece.clone_into(&mut self.latest.lock().unwrap_or_else(PoisonError::into_inner));
    }

    pub fn done(&self) -> usize {
        self.hits.load(Ordering::Relaxed) + self.misses.load(Ordering::Relaxed)
    }

    /// The number of all pieces, while that is known.
    pub fn total(&self) -> Option<usize> {
        Some(self.expected.load(Ordering::Relaxed)).filter(|&total| total > self.done())
    }

    pub fn latest(&self) -> String {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Stopwatch {
    pub fn stop(self) -> Timing {
        let Tally { stage, hits, misses, .. } = &*self.tally;
        let [hits, misses] = [hits, misses].map(|count| count.load(Ordering::Relaxed));
        Timing { stage: stage.clone(), took: self.start.elapsed(), hits, misses }
    }
}

impl Drop for Stopwatch {
    fn drop(&mut self) {
        self.progress.tell(None);
    }
}
