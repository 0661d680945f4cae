//! A running `aigrette watch`, seen from outside.

use std::fs;
use std::io::{BufRead, BufReader, Lines};
use std::path::Path;
use std::process::{Child, ChildStdout};
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::art::Result;
use crate::game::Game;

pub struct Watching {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Watching {
    pub fn start(game: &Game, profile: &str) -> Result<Self> {
        let mut child = game.command(&["watch", "--json", "--profile", profile]).spawn()?;
        let lines = BufReader::new(child.stdout.take().ok_or("no pipe")?).lines();
        let mut watching = Self { child, lines };
        watching.rebuilt()?;
        Ok(watching)
    }

    pub fn rebuilt(&mut self) -> Result<()> {
        let line = self.lines.next().ok_or("watch has ended")??;
        if line.starts_with("{\"ok\":true") { Ok(()) } else { Err(line.into()) }
    }

    /// Saves a file, and gives the milliseconds until `last`, the output's last file to move, is replaced.
    pub fn save(&mut self, file: &Path, bytes: &[u8], last: &Path) -> Result<f64> {
        let modified = || last.metadata().and_then(|found| found.modified()).ok();
        // An artist does not save again while the disk is still busy with the last rebuild.
        sleep(Duration::from_millis(150));
        let (before, start) = (modified(), Instant::now());
        fs::write(file, bytes)?;
        while modified() == before {
            if start.elapsed() > Duration::from_secs(20) {
                return Err(format!("saving {} changed nothing", file.display()).into());
            }
            sleep(Duration::from_micros(500));
        }
        let milliseconds = start.elapsed().as_secs_f64() * 1e3;
        self.rebuilt().map(|()| milliseconds)
    }

    /// Resident memory, which only Linux tells so.
    pub fn megabytes(&self) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).ok_or("no VmRSS")?;
        Ok(line.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0 / 1e6)
    }

    /// The processor time of all its threads.
    pub fn busy_milliseconds(&self) -> Result<f64> {
        let threads = fs::read_dir(format!("/proc/{}/task", self.child.id()))?;
        let time = |thread: std::io::Result<fs::DirEntry>| -> Result<f64> {
            Ok(fs::read_to_string(thread?.path().join("schedstat"))?
                .split(' ')
                .next()
                .unwrap_or_default()
                .parse::<f64>()?
                / 1e6)
        };
        threads.map(time).sum()
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        drop(self.child.kill().and_then(|()| self.child.wait()));
    }
}
