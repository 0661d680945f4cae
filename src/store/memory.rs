//! Values that are too large or too cheap for the disk, such as decoded pixels. In watch mode they outlast a run.
//!
//! Each is made from one file's bytes, and goes when no file has those any more, so repainting does not fill it.

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::{HashMap, HashSet};

use crate::Digest;

/// 100 million pixels. Sprites past it are decoded twice: once to be measured, and once to be drawn.
const LIMIT: usize = 384 << 20;

pub struct Memory(Mutex<State>);

struct State {
    /// By the digests of the file and of the rest of the key.
    kept: HashMap<(Digest, Digest), Kept>,
    /// The bytes that are left.
    room: usize,
    run: u64,
    /// Whether everything in it is in use by this run.
    crowded: bool,
}

struct Kept {
    value: Arc<dyn Any + Send + Sync>,
    bytes: usize,
    /// The last run that asked for it.
    run: u64,
}

impl Default for Memory {
    fn default() -> Self {
        Self::with_limit(LIMIT)
    }
}

impl Memory {
    fn with_limit(room: usize) -> Self {
        Self(Mutex::new(State { kept: HashMap::default(), room, run: 0, crowded: false }))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get<T: Any + Send + Sync>(&self, key: (Digest, Digest)) -> Option<Arc<T>> {
        let state = &mut *self.state();
        let kept = state.kept.get_mut(&key)?;
        kept.run = state.run;
        kept.value.clone().downcast().ok()
    }

    /// Keeps the value if there is room, or can be made by dropping what only earlier runs used. What this run has
    /// used stays: it tends to be asked for again in the same order, where the least recently used would always miss.
    pub fn put(&self, key: (Digest, Digest), value: Arc<dyn Any + Send + Sync>, bytes: usize) {
        let state = &mut *self.state();
        while state.room < bytes && !state.crowded {
            let oldest = state.kept.values().map(|kept| kept.run).min().filter(|&run| run < state.run);
            state.crowded = oldest.is_none();
            state.drop_if(|_, kept| Some(kept.run) == oldest);
        }
        if state.room >= bytes && !state.kept.contains_key(&key) {
            state.room -= bytes;
            state.kept.insert(key, Kept { value, bytes, run: state.run });
        }
    }

    /// Ends a run: drops what it did not use, unless that was made from one of these files.
    pub fn end_run(&self, files: impl Iterator<Item = Digest>) {
        let (state, files) = (&mut *self.state(), files.collect::<HashSet<_>>());
        let run = state.run;
        state.drop_if(|file, kept| kept.run < run && !files.contains(file));
        (state.run, state.crowded) = (run + 1, false);
    }
}

impl State {
    fn drop_if(&mut self, goes: impl Fn(&Digest, &Kept) -> bool) {
        self.room +=
            self.kept.extract_if(|(file, _), kept| goes(file, kept)).map(|(_, kept)| kept.bytes).sum::<usize>();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(file: u8) -> (Digest, Digest) {
        (Digest::of(&[file]), Digest::of(b""))
    }

    /// A run that asks for these of the files 0 to 9, of 10 bytes each. Gives the files that are kept afterwards.
    fn run(memory: &Memory, asked: &[u8], present: std::ops::Range<u8>) -> Vec<u8> {
        for &file in asked {
            if memory.get::<u8>(key(file)).is_none() {
                memory.put(key(file), Arc::new(file), 10);
            }
        }
        memory.end_run(present.map(|file| key(file).0));
        (0..10).filter(|&file| memory.state().kept.contains_key(&key(file))).collect()
    }

    #[test]
    fn it_stays_within_its_limit_and_the_longest_unused_go_first() {
        let memory = Memory::with_limit(30);
        assert_eq!(run(&memory, &[0, 1, 2, 3, 4], 0..10), [0, 1, 2]);
        assert_eq!(run(&memory, &[0, 2], 0..10), [0, 1, 2]);
        assert_eq!(run(&memory, &[5], 0..10), [0, 2, 5]);
    }

    #[test]
    fn what_was_made_from_a_file_goes_with_it() {
        let memory = Memory::with_limit(100);
        assert_eq!(run(&memory, &[0, 1, 9], 0..2), [0, 1, 9]);
        assert_eq!(run(&memory, &[2], 1..3), [1, 2]);
        assert_eq!(memory.state().room, 80);
    }
}
