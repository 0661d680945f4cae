//! A running `aigrette watch`. Tests wait for what must come; a deadline only ends one that has failed.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::thread::{JoinHandle, sleep, spawn};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::project::{Project, tree};

const DEADLINE: Duration = Duration::from_secs(40);

pub struct Watching<'a> {
    project: &'a Project,
    child: Child,
    lines: Receiver<Value>,
    said: Option<JoinHandle<String>>,
    /// The line of the first build.
    pub first: Value,
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < DEADLINE, "it never came about that {what}");
        sleep(Duration::from_millis(10));
    }
}

impl<'a> Watching<'a> {
    pub fn start(project: &'a Project, flags: &[&str]) -> Self {
        let mut command = project.command(&["watch", "--json"]);
        let mut child =
            command.args(flags).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (stdout, mut stderr, (sender, lines)) =
            (child.stdout.take().unwrap(), child.stderr.take().unwrap(), channel());
        spawn(move || {
            BufReader::new(stdout)
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(serde_json::from_str(&line).unwrap()))
        });
        let said = spawn(move || {
            let mut said = String::new();
            stderr.read_to_string(&mut said).unwrap();
            said
        });
        let mut watching = Self { project, child, lines, said: Some(said), first: Value::Null };
        watching.first = watching.next();
        watching
    }

    /// The line of the next rebuild.
    #[track_caller]
    pub fn next(&self) -> Value {
        self.lines.recv_timeout(DEADLINE).expect("a rebuild")
    }

    /// The line of the next rebuild that succeeds, or of the next that fails.
    #[track_caller]
    pub fn until(&self, ok: bool) -> Value {
        std::iter::repeat_with(|| self.next()).find(|line| line["ok"] == ok).unwrap()
    }

    /// Waits until the output is that of a clean build.
    #[track_caller]
    pub fn catches_up(&self, profile: &str) {
        let clean = self.project.clean_output(profile).expect("a clean build");
        eventually("the output equals a clean build", || tree(&self.project.path("dist").join(profile)) == clean);
    }

    #[cfg(unix)]
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Presses Ctrl-C, and gives what it said.
    #[cfg(unix)]
    #[track_caller]
    pub fn stop(self) -> String {
        self.signal("INT");
        self.ends()
    }

    #[cfg(unix)]
    pub fn close_stdin(&mut self) {
        self.child.stdin = None;
    }

    /// Waits until it has exited with 0, and gives what it said.
    #[cfg(unix)]
    #[track_caller]
    pub fn ends(mut self) -> String {
        eventually("it exits", || self.child.try_wait().unwrap().is_some());
        assert_eq!(self.child.wait().unwrap().code(), Some(0));
        self.said.take().unwrap().join().unwrap()
    }
}

impl Drop for Watching<'_> {
    fn drop(&mut self) {
        drop(self.child.kill().and_then(|()| self.child.wait()));
        if std::thread::panicking() {
            eprintln!("{}", self.said.take().and_then(|said| said.join().ok()).unwrap_or_default());
        }
    }
}
