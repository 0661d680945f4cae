//! Runs a process to its end, to its deadline, or until Ctrl-C.

use std::io;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

const LONGEST_NAP: Duration = Duration::from_millis(20);

/// `None` if it was killed. It stays in our process group, so that Ctrl-C reaches it.
pub fn run(
    command: &mut Command,
    timeout: Duration,
    is_interrupted: impl Fn() -> bool,
) -> io::Result<Option<ExitStatus>> {
    let (mut child, start) = (command.spawn()?, Instant::now());
    while start.elapsed() < timeout && !is_interrupted() {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        std::thread::sleep((start.elapsed() / 10).clamp(LONGEST_NAP / 100, LONGEST_NAP));
    }
    // Once it is dead its children have another parent.
    let mut system = System::new().ok();
    if let Some(system) = &mut system {
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, ProcessRefreshKind::nothing().without_tasks());
    }
    child.kill()?;
    system.iter().for_each(|system| kill_descendants(Pid::from_u32(child.id()), system));
    child.wait().map(|_| None)
}

fn kill_descendants(root: Pid, system: &System) {
    let mut parents = Vec::from_iter(system.process(root));
    // A number may have been given out again, and a child is never older than its parent.
    let mut others: Vec<_> = system.processes().values().filter(|process| process.pid() != root).collect();
    while let Some(parent) = parents.pop() {
        let is_child =
            |one: &mut &sysinfo::Process| one.parent() == Some(parent.pid()) && one.start_time() >= parent.start_time();
        parents.extend(others.extract_if(.., is_child).inspect(|child| _ = child.kill()));
    }
}
