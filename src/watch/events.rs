//! Says when to look at the input: once something there has happened, and has come to rest.

use std::io;
use std::path::{Path, PathBuf};

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use foldhash::HashSet;
use notify::event::{AccessKind, CreateKind, ModifyKind, RenameMode};
use notify::{Event, EventKind, EventKindMask, RecommendedWatcher, Watcher};

use super::places::{INOTIFY, WatchedPaths};
use crate::Diagnostic;
use crate::pipeline::input::InputSnapshot;
use crate::store::outside::Outside;

/// How long nothing must have happened: as a rule, while a file is gone that a save may bring back, and while one is
/// open for writing.
const QUIET: Duration = Duration::from_millis(5);
const QUIET_GONE: Duration = Duration::from_millis(120);
const QUIET_OPEN: Duration = Duration::from_secs(1);
/// Enough to read the events that have come already.
const GLANCE: Duration = Duration::from_micros(100);
/// The longest that a stream of events puts a look off.
const PATIENCE: Duration = Duration::from_secs(3);
/// Without events: the time between looks, and between the two that must agree.
const POLL: Duration = Duration::from_millis(300);
const POLL_QUIET: Duration = Duration::from_millis(60);

/// The user pressed Ctrl-C, or the program that started us has gone.
pub struct Stopped;

enum Message {
    Event(notify::Result<Event>),
    Stop,
}

pub struct Events {
    project: PathBuf,
    sender: Sender<Message>,
    inbox: Receiver<Message>,
    poll: bool,
    /// `None` while polling, and while the project's folder is gone.
    watcher: Option<RecommendedWatcher>,
    places: WatchedPaths,
    /// Whether the watches may have been lost.
    stale: bool,
    gone: HashSet<PathBuf>,
    open: HashSet<PathBuf>,
    /// Files that outlasted a wait without being closed, as logs do. They hold up no other save.
    held: HashSet<PathBuf>,
    /// When to look though no event asks for it.
    due: Option<Instant>,
    /// Until when nothing must happen for the look that follows a wait to count.
    quiet_at: Option<Instant>,
}

impl Events {
    /// Takes over Ctrl-C, which ends a rebuild and the watching.
    pub fn new(project: &Path, poll: bool) -> Self {
        let (sender, inbox) = mpsc::channel();
        let stop = sender.clone();
        // It fails if the program has a handler of its own, which then stays.
        let _ = ctrlc::set_handler(move || {
            crate::pipeline::interrupt::request();
            let _ = stop.send(Message::Stop);
        });
        let (places, gone, open, held) = Default::default();
        Self {
            project: project.to_owned(),
            sender,
            inbox,
            poll,
            watcher: None,
            places,
            stale: true,
            gone,
            open,
            held,
            due: None,
            quiet_at: None,
        }
    }

    /// Takes the end of standard input for a Ctrl-C. The system closes a pipe however its owner has ended.
    pub fn stop_with_stdin(&self) {
        let stop = self.sender.clone();
        std::thread::spawn(move || {
            let _ = io::copy(&mut io::stdin(), &mut io::sink());
            let _ = stop.send(Message::Stop);
        });
    }

    /// Watches the places of this survey, or those of the last if the config is broken. Gives whether to look again
    /// before trusting it, since it may have missed what no event will tell. `changed` is whether it found news.
    pub fn follow(
        &mut self,
        survey: Option<&InputSnapshot>,
        outside: Option<&Outside>,
        changed: bool,
        warn: impl FnOnce(Diagnostic),
    ) -> bool {
        if self.poll {
            return changed;
        }
        // What fixes a config may be no input as yet, such as the folder that `root` names.
        self.due = self.due.or(survey.is_none().then(|| Instant::now() + POLL));
        if let Some(survey) = survey {
            let places = WatchedPaths::of(survey, outside, &self.project);
            self.stale |= !places.are_those_of(&self.places);
            self.places = places;
        }
        if !self.project.is_dir() {
            (self.watcher, self.stale) = (None, true);
            return false;
        }
        if !std::mem::take(&mut self.stale) {
            return false;
        }
        // Starting afresh is right whatever has happened to the folders.
        self.watcher = None;
        let (sender, kinds) = (self.sender.clone(), EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let send = move |event| drop(sender.send(Message::Event(event)));
        let watcher = RecommendedWatcher::new(send, notify::Config::default().with_event_kinds(kinds));
        match watcher.and_then(|mut watcher| self.places.watch(&mut watcher).map(|()| watcher)) {
            Ok(watcher) => self.watcher = Some(watcher),
            Err(error) => {
                self.poll = true;
                let warning = Diagnostic::warning(format!("cannot watch the project, so it is polled: {error}"));
                warn(
                    warning.help(
                        "on Linux, raise `fs.inotify.max_user_watches` and `max_user_instances`; or give `--poll`",
                    ),
                );
            }
        }
        true
    }

    /// Makes the next wait a short one.
    pub fn look_again(&mut self) {
        self.due = Some(Instant::now());
    }

    /// Sleeps until there is reason to look, and no save is known to be unfinished. Another save may follow at once, so
    /// ask [`stayed_quiet`](Self::stayed_quiet) after listing the input.
    pub fn wait(&mut self) -> Result<(), Stopped> {
        if self.watcher.is_none() {
            let due = Instant::now() + POLL;
            return self.next(|_| Some(due)).map(drop);
        }
        self.next(|events| events.due)?;
        self.settle_until(|events| events.quiet() == QUIET)?;
        self.quiet_at = Some(Instant::now() + QUIET);
        Ok(())
    }

    /// Whether nothing has happened for a moment after the last [`wait`](Self::wait). If something has, it sleeps until
    /// that has come to rest. Listing a large project takes longer than this moment, so the artist does not wait for both.
    pub fn stayed_quiet(&mut self) -> Result<bool, Stopped> {
        let Some(quiet_at) = self.quiet_at.take() else { return Ok(true) };
        let deadline = quiet_at.max(Instant::now() + GLANCE);
        if self.next(|_| Some(deadline))? { self.settle().map(|()| false) } else { Ok(true) }
    }

    /// Sleeps until nothing has happened for a moment.
    pub fn settle(&mut self) -> Result<(), Stopped> {
        self.settle_until(|_| false)
    }

    fn settle_until(&mut self, is_enough: impl Fn(&Self) -> bool) -> Result<(), Stopped> {
        let latest = Instant::now() + PATIENCE;
        while !is_enough(self) {
            let deadline = latest.min(Instant::now() + self.quiet());
            if !self.next(|_| Some(deadline))? || Instant::now() >= latest {
                break;
            }
        }
        self.held.extend(self.open.drain());
        (self.gone, self.due) = Default::default();
        Ok(())
    }

    fn quiet(&self) -> Duration {
        match self {
            Self { watcher: None, .. } => POLL_QUIET,
            _ if !self.open.is_empty() => QUIET_OPEN,
            _ if !self.gone.is_empty() => QUIET_GONE,
            _ => QUIET,
        }
    }

    /// Whether an event that concerns the input came before the deadline.
    fn next(&mut self, deadline: impl Fn(&Self) -> Option<Instant>) -> Result<bool, Stopped> {
        loop {
            let left = deadline(self).map_or(Some(Duration::MAX), |time| time.checked_duration_since(Instant::now()));
            let Some(left) = left else { return Ok(false) };
            match self.inbox.recv_timeout(left) {
                Ok(Message::Event(Ok(event))) if !event.need_rescan() => {
                    if self.note(&event) {
                        return Ok(true);
                    }
                }
                // The queue overflowed, or the watcher has failed.
                Ok(Message::Event(_)) => {
                    self.stale = true;
                    return Ok(true);
                }
                Err(RecvTimeoutError::Timeout) => return Ok(false),
                Ok(Message::Stop) | Err(RecvTimeoutError::Disconnected) => return Err(Stopped),
            }
        }
    }

    /// Gives whether the event concerns the input.
    fn note(&mut self, event: &Event) -> bool {
        let mut concerns = false;
        for path in &event.paths {
            let is_folder = self.places.has_folder(path);
            if !is_folder && !self.places.has_file(path) {
                continue;
            }
            if matches!(event.kind, EventKind::Modify(ModifyKind::Data(_))) && self.held.contains(path) {
                self.due.get_or_insert(Instant::now() + QUIET_OPEN);
                continue;
            }
            self.held.remove(path);
            concerns = true;
            match event.kind {
                EventKind::Access(AccessKind::Close(_)) if is_temporary_copy(path) => {}
                EventKind::Access(AccessKind::Close(_)) => drop(self.open.remove(path)),
                EventKind::Modify(ModifyKind::Data(_)) => self.open.extend(INOTIFY.then(|| path.clone())),
                // Its two halves come as events of their own too.
                EventKind::Modify(ModifyKind::Name(RenameMode::Both)) => {}
                EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)) => {
                    self.stale |= is_folder;
                    self.open.remove(path);
                    match path.symlink_metadata() {
                        Ok(found) => {
                            self.gone.remove(path);
                            let is_new = event.kind == EventKind::Create(CreateKind::File) && found.is_file();
                            self.open.extend((INOTIFY && is_new).then(|| path.clone()));
                        }
                        Err(_) if is_temporary_copy(path) => {}
                        Err(_) => drop(self.gone.insert(path.clone())),
                    }
                }
                // A folder that was closed to us may be open now.
                _ => self.stale |= is_folder && INOTIFY,
            }
        }
        concerns
    }
}

/// Whether this looks like a save that is about to be renamed onto a file beside it: `logo.png.aBcDeF`.
fn is_temporary_copy(path: &Path) -> bool {
    let original = path.with_extension("");
    path.extension().is_some_and(|suffix| suffix.len() >= 6) && original.extension().is_some() && original.is_file()
}
