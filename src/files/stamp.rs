//! What the file system tells of a file without reading it. A settled stamp that is unchanged means unchanged bytes.

use std::fs::Metadata;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// File systems take their times from a clock that ticks up to this slowly.
pub const TICK: Duration = Duration::from_millis(20);
/// The tick of those that keep whole seconds only, such as FAT.
const SLOW_TICK: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    modified: i64,
    /// The time of the last change of any kind, which no program can set back.
    changed: i64,
    inode: u64,
}

impl Stamp {
    pub fn of(found: &Metadata) -> Self {
        let modified = found.modified().map_or(0, nanoseconds);
        #[cfg(unix)]
        let (changed, inode) = {
            use std::os::unix::fs::MetadataExt;
            (found.ctime().saturating_mul(1_000_000_000).saturating_add(found.ctime_nsec()), found.ino())
        };
        #[cfg(not(unix))]
        let (changed, inode) = (modified, found.created().map_or(0, nanoseconds) as u64);
        Self { size: found.len(), modified, changed, inode }
    }

    /// Whether any write after `now` must give another stamp. One within the same tick of the clock would not.
    pub fn is_settled(&self, now: SystemTime) -> bool {
        let tick = if self.changed % 1_000_000_000 == 0 { SLOW_TICK } else { TICK };
        self.changed.saturating_add(tick.as_nanos() as i64) < nanoseconds(now)
    }

    pub fn was_modified_at(&self, time: SystemTime) -> bool {
        self.modified == nanoseconds(time)
    }
}

fn nanoseconds(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH)
        .map_or_else(|before| (before.duration().as_nanos() as i64).wrapping_neg(), |after| after.as_nanos() as i64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamp_settles_one_tick_of_its_own_clock_later() {
        let settled = |changed: i64, milliseconds| {
            let stamp = Stamp { size: 0, modified: 0, changed: changed * 1_000_000, inode: 0 };
            stamp.is_settled(UNIX_EPOCH + Duration::from_millis(milliseconds))
        };
        assert_eq!([5_000, 5_010, 5_030].map(|now| settled(5_001, now)), [false, false, true]);
        assert_eq!([5_030, 6_999, 7_001].map(|now| settled(5_000, now)), [false, false, true]);
    }
}
