//! Watch mode. Events only say when to look: what changed is always found by listing the input again, so an event
//! that is lost, doubled or misleading cannot make the output wrong.
//!
//! `--poll` is the same code with a timer.

mod events;
mod gate;
mod places;
#[cfg_attr(not(feature = "server"), path = "no_server.rs")]
mod serve;

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use self::events::{Events, Stopped};
use self::gate::Gate;
use self::serve::Server;
use crate::Diagnostic;
use crate::pipeline::input::InputSnapshot;
use crate::pipeline::session::Session;
use crate::pipeline::{Outcome, Report, Request, config};
use crate::store::index::{FileChange, FileChanges};

/// How often to look again at input that is still moving, before building what is there.
const LOOKS: usize = 10;
/// How long to go on repeating a rebuild that failed because a file was saved during it, after the first `LOOKS`.
const RETRY_TIME: Duration = Duration::from_secs(3);

pub struct Options {
    pub poll: bool,
    /// Whether to serve, and on which port.
    pub serve: Option<Option<u16>>,
    pub end_with_stdin: bool,
}

/// What there is to tell.
pub enum News<'a> {
    Rebuild(Rebuild<'a>),
    Warning(Diagnostic),
}

/// Takes the news, and says whether to go on watching.
pub type Listener<'a> = dyn FnMut(News) -> ControlFlow<()> + 'a;

pub struct Rebuild<'a> {
    pub report: &'a Report,
    /// What changed since the last one. `None` for the first.
    pub changes: Option<&'a FileChanges>,
    pub took: Duration,
    /// Where the output is served.
    pub url: Option<&'a str>,
    /// The number by which that server knows the output.
    pub version: Option<u64>,
}

/// The config's text and the problems of the listing, or the errors in the config.
type Setting = Result<(String, Vec<Diagnostic>), Vec<Diagnostic>>;

struct Watch<'a> {
    session: Session<'a>,
    events: Events,
    site: Option<Arc<Server>>,
    /// That of the last look.
    setting: Option<Setting>,
    /// The changes that no rebuild has told of yet. `None` until the first.
    untold: Option<FileChanges>,
    gate: Gate,
}

/// Rebuilds until it is stopped. It gives a report only if it cannot start.
pub fn run(request: &Request, options: &Options, tell: &mut Listener) -> Result<(), Box<Report>> {
    let refuse = |error| Report::new(Outcome::Refused, vec![error]);
    let session = Session::new(request);
    let config = session.config().map_err(|errors| Report::new(Outcome::Refused, errors))?;
    session.open(&config).map_err(refuse)?;
    let site = options
        .serve
        .map(|port| serve::start(port, &request.out(&config), session.rules(&config).site.served_folder()))
        .transpose()
        .map_err(refuse)?;
    let events = Events::new(request.project, options.poll);
    if options.end_with_stdin {
        events.stop_with_stdin();
    }
    let mut watch = Watch { session, events, site, setting: None, untold: None, gate: Gate::default() };
    while watch.look(tell).and_then(|()| watch.events.wait()).is_ok() {}
    Ok(())
}

impl Watch<'_> {
    /// Rebuilds if anything has changed.
    fn look(&mut self, tell: &mut Listener) -> Result<(), Stopped> {
        let (mut changed, first_look) = (false, Instant::now());
        for looks in 1.. {
            let start = Instant::now();
            let survey = self.session.config().map(|config| self.session.snapshot_input(config));
            if !self.events.stayed_quiet()? {
                continue;
            }
            let (outside, changes) = self.session.note_outside().unzip();
            let news = self.compare(&survey, changes.unwrap_or_default());
            changed |= news;
            let warn = |warning| _ = tell(News::Warning(warning));
            let unsure = self.events.follow(survey.as_ref().ok(), outside.as_ref(), news, warn);
            if unsure && looks < LOOKS {
                self.events.settle()?;
                continue;
            }
            if unsure {
                self.events.look_again();
            }
            if !changed {
                break;
            }
            let report = match survey {
                Ok(survey) => self.rebuild(&survey, looks < LOOKS || first_look.elapsed() < RETRY_TIME),
                Err(errors) => Some(Report::new(Outcome::Refused, errors)),
            };
            if crate::pipeline::interrupt::is_requested() {
                return Err(Stopped);
            }
            let Some(report) = report else {
                self.events.settle()?;
                continue;
            };
            // What it has newly read is not watched yet, and may have changed since.
            if self.session.reads_other_than(outside.as_ref()) {
                self.events.look_again();
            }
            self.site.iter().for_each(|site| site.show(&report));
            let (changes, url) = (self.untold.replace(FileChanges::new()), self.site.as_ref().map(|site| site.url()));
            let (version, took) = (self.site.as_ref().and_then(|site| site.version()), start.elapsed());
            let rebuild = Rebuild { report: &report, changes: changes.as_ref(), took, url, version };
            return tell(News::Rebuild(rebuild)).continue_value().ok_or(Stopped);
        }
        Ok(())
    }

    /// Notes how this differs from the last look, and gives whether it does. `changes` are those outside the input.
    fn compare(&mut self, survey: &Result<InputSnapshot, Vec<Diagnostic>>, mut changes: FileChanges) -> bool {
        changes.extend(survey.as_ref().map(|survey| self.session.note_changes(survey)).unwrap_or_default());
        let now = survey.as_ref().map(|survey| (survey.config.text.clone(), survey.listing.problems.clone()));
        let now: Setting = now.map_err(Vec::clone);
        let config_of = |setting: &Setting| setting.clone().map(|(text, _)| text);
        if self.setting.as_ref().is_some_and(|before| config_of(before) != config_of(&now)) {
            changes.insert(config::NAME.to_owned(), FileChange::Changed);
            self.session.forget();
        }
        let differs = !changes.is_empty() || self.setting.as_ref() != Some(&now);
        self.setting = Some(now);
        self.untold.iter_mut().for_each(|untold| FileChange::add_up(untold, &changes));
        differs
    }

    /// `None` when a file changed under the run, so that its errors mean nothing, and it `may_retry`.
    fn rebuild(&mut self, survey: &InputSnapshot, may_retry: bool) -> Option<Report> {
        let errors = self.gate.check(&survey.listing);
        let report = match errors.is_empty().then(|| self.session.open(&survey.config)) {
            None => Report::new(Outcome::Failed, errors),
            Some(Err(error)) => Report::new(Outcome::Refused, vec![error]),
            Some(Ok(output)) => {
                // Requests wait while the output is written, but not while the cache is saved.
                let run = {
                    let _writing = self.site.as_ref().map(|site| site.pause());
                    let run = self.session.run(survey, Some(output));
                    if let (Outcome::Done { out, .. }, Some(release)) = (&run.report.outcome, &run.report.release) {
                        self.site.iter().for_each(|site| site.publish(out, survey, release));
                        self.gate.accept(&survey.listing);
                    }
                    run
                };
                self.session.finish(survey, run)
            }
        };
        if !may_retry && self.session.outside_has_moved() {
            // A command writes it, and would have us rebuild for ever.
            self.session.note_outside();
        }
        let has_moved =
            || survey.listing.files.iter().any(|file| file.contents.has_moved()) || self.session.outside_has_moved();
        (matches!(report.outcome, Outcome::Done { .. }) || !may_retry || !has_moved()).then_some(report)
    }
}
