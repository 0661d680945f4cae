//! Shows how far long work has come: on a terminal as one line that is redrawn, and elsewhere as a plain line now and
//! then. Short work shows nothing.

use std::io::IsTerminal;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, thread};

use indicatif::{ProgressBar, ProgressStyle};

use super::print::{self, aside, bar, printable};
use crate::pipeline::progress::{Progress, Tally};

const TICK: Duration = Duration::from_millis(100);
/// How long work must last to be shown, on a terminal and elsewhere; and the time between plain lines.
const BAR_AFTER: Duration = Duration::from_millis(400);
const LINE_AFTER: Duration = Duration::from_secs(2);
const LINE_EVERY: Duration = Duration::from_secs(10);

/// Shows the progress of `work`, and nothing once that has returned.
pub fn showing<T>(work: impl FnOnce(Progress) -> T) -> T {
    let (progress, news) = Progress::channel();
    thread::scope(|scope| {
        // Without a thread the work is done all the same.
        let _ = thread::Builder::new().spawn_scoped(scope, || follow(news));
        work(progress)
    })
}

fn follow(news: Receiver<Option<Arc<Tally>>>) {
    let is_set = |name, to: fn(&str) -> bool| env::var(name).is_ok_and(|value| to(&value));
    let is_terminal = std::io::stderr().is_terminal()
        && !is_set("CI", |value| !["", "false", "0"].contains(&value))
        && !is_set("TERM", |value| value == "dumb");
    // Between runs it sleeps. A run ends when no stage follows the last.
    while let Ok(mut stage) = news.recv() {
        let (start, mut due) = (Instant::now(), if is_terminal { BAR_AFTER } else { LINE_AFTER });
        loop {
            match news.recv_timeout(TICK) {
                Ok(next) => stage = next,
                Err(RecvTimeoutError::Timeout) if stage.is_some() => {}
                Err(_) => break,
            }
            match stage.as_deref().filter(|_| start.elapsed() >= due) {
                Some(tally) if is_terminal => draw(tally, start.elapsed()),
                Some(tally) => {
                    due = start.elapsed() + LINE_EVERY;
                    print::say(&[], &format!("progress[{}]: {}", tally.stage, state(tally, start.elapsed())));
                }
                None => {}
            }
        }
        aside(|| {});
    }
}

fn state(tally: &Tally, elapsed: Duration) -> String {
    let total = tally.total().map_or_else(String::new, |total| format!(" of {total}"));
    let latest = Some(tally.latest()).filter(|piece| !piece.is_empty()).map(|piece| format!("; {piece}"));
    let has_counted = tally.done() > 0 || tally.total().is_some();
    let work = if has_counted { format!("{}{total} done", tally.done()) } else { "still working".to_owned() };
    format!("{work} at {} s{}", elapsed.as_secs(), latest.unwrap_or_default())
}

fn draw(tally: &Tally, elapsed: Duration) {
    let template =
        if tally.total().is_some() { "{prefix} [{bar:24}] {wide_msg}" } else { "{prefix} {spinner} {wide_msg}" };
    let Ok(style) = ProgressStyle::with_template(template) else { return };
    let mut bar = bar();
    let bar = bar.get_or_insert_with(ProgressBar::no_length);
    bar.set_style(style.progress_chars("=> ").tick_chars("|/-\\ "));
    bar.set_prefix(printable(&tally.stage));
    bar.set_message(printable(&state(tally, elapsed)));
    bar.update(|state| {
        state.set_len(tally.total().unwrap_or_default() as u64);
        state.set_pos(tally.done() as u64);
    });
    bar.tick();
}
