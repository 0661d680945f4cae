//! Times whole processes, and weighs the pages that they write.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{fmt, fs};

use aigrette::texture::Header;
use wait4::Wait4;

use crate::art::{Result, files_in};

#[derive(Clone, Copy)]
pub struct Cost {
    /// The median.
    pub seconds: f64,
    /// The greatest of any run.
    pub peak_megabytes: f64,
    /// Those of the PNG files in the output.
    pub area: u64,
    pub bytes: u64,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.2} s", self.seconds)
    }
}

pub fn aigrette(action: &str, input: &Path, out: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_aigrette"));
    command.arg(action).arg(input).arg("--out").arg(out);
    // The peers keep no margin and ignore colour profiles, so this makes the pages comparable.
    command.args((action == "pack").then_some(["--color", "stored", "--trim-margin", "0"]).into_iter().flatten());
    command
}

/// Runs the commands in turns, so that a busy moment hits all alike. They write into `scratch`, which each run finds empty.
pub fn measure(commands: &mut [Command], turns: usize, scratch: &Path) -> Result<Vec<Cost>> {
    let mut runs: Vec<Vec<Cost>> = vec![Vec::new(); commands.len()];
    for _ in 0..turns {
        for (command, runs) in commands.iter_mut().zip(&mut runs) {
            let start = Instant::now();
            let usage = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?.wait4()?;
            let (seconds, peak_megabytes) = (start.elapsed().as_secs_f64(), usage.rusage.maxrss as f64 / 1e6);
            if !usage.status.success() {
                return Err(format!("{command:?} failed").into());
            }
            let mut cost = Cost { seconds, peak_megabytes, area: 0, bytes: 0 };
            for page in files_in(scratch).filter(|file| file.extension().is_some_and(|extension| extension == "png")) {
                let bytes = fs::read(page)?;
                cost.area += Header::read(&bytes).ok().flatten().ok_or("a page is broken")?.size.area();
                cost.bytes += bytes.len() as u64;
            }
            fs::remove_dir_all(scratch)?;
            runs.push(cost);
        }
    }
    let summary = |mut runs: Vec<Cost>| {
        runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        Cost { peak_megabytes: runs.iter().map(|run| run.peak_megabytes).fold(0.0, f64::max), ..runs[turns / 2] }
    };
    Ok(runs.into_iter().map(summary).collect())
}
