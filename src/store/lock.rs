//! One run at a time works on an output folder. The system frees the lock however the process ends, so none is
//! ever stale.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::identity;
use crate::pipeline::interrupt;
use crate::{Diagnostic, Digest, Result};

const RETRY: Duration = Duration::from_millis(10);

pub struct Lock {
    _held: File,
    /// The folders that were made for the lock, innermost first. They go again if they stay empty.
    made: Vec<PathBuf>,
}

impl Lock {
    /// Makes the folder if need be, and waits for any run that has it.
    pub fn take(folder: &Path, on_wait: impl FnOnce()) -> Result<Self> {
        let mut on_wait = Some(on_wait);
        // It asks again and again, since a call that blocks would not end on Ctrl-C.
        let mut wait_for = |file: File| loop {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) if interrupt::is_requested() => return Err(ErrorKind::Interrupted.into()),
                Err(TryLockError::WouldBlock) => {
                    on_wait.take().map_or_else(|| std::thread::sleep(RETRY), |tell| tell())
                }
            }
        };
        loop {
            interrupt::check()?;
            let made = folder.ancestors().take_while(|above| !above.exists()).map(Path::to_owned).collect();
            fs::create_dir_all(folder).map_err(|error| Diagnostic::io("write to the output folder", folder, &error))?;
            let held = match File::open(folder).and_then(&mut wait_for) {
                Ok(file) if is_at(&file, folder) => file,
                // The run before us removed the folder.
                Ok(_) => continue,
                Err(_) if interrupt::is_requested() => continue,
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                Err(_) => stand_in(folder)
                    .and_then(&mut wait_for)
                    .map_err(|error| Diagnostic::io("lock the output folder", folder, &error))?,
            };
            return Ok(Self { _held: held, made });
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        self.made.iter().map_while(|folder| fs::remove_dir(folder).ok()).for_each(drop);
    }
}

/// A file to lock where a folder cannot be, as on Windows and NFS. It holds for this machine only.
fn stand_in(folder: &Path) -> io::Result<File> {
    let name = format!("aigrette-{}.lock", Digest::of(folder.as_os_str().as_encoded_bytes()));
    File::options().create(true).append(true).read(true).open(std::env::temp_dir().join(name))
}

fn is_at(file: &File, path: &Path) -> bool {
    file.metadata().ok().zip(path.metadata().ok()).is_some_and(|(open, there)| identity(&open) == identity(&there))
}
