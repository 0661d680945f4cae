//! The memo behind `Context::cached`. An entry that cannot be read back is a miss, never an error.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Contents, Diagnostic, Digest, Result};

/// What [`Context::cached`](crate::Context::cached) can keep: [`Contents`], a [`File`](crate::File), or any value that
/// serde can write and read.
pub trait Cacheable: sealed::Stored {}

impl<T: sealed::Stored> Cacheable for T {}

pub(crate) mod sealed {
    use super::{Contents, DeserializeOwned, Result, Serialize};

    /// A small value, and bytes that need not be read to be handed on.
    #[derive(Clone)]
    pub struct Entry {
        pub value: Vec<u8>,
        pub contents: Option<Contents>,
    }

    pub trait Stored: Sized {
        fn store(&self) -> Result<Entry>;
        fn load(entry: Entry) -> Option<Self>;
    }

    impl<T: Serialize + DeserializeOwned> Stored for T {
        fn store(&self) -> Result<Entry> {
            Ok(Entry { value: rmp_serde::to_vec_named(self)?, contents: None })
        }

        fn load(entry: Entry) -> Option<Self> {
            rmp_serde::from_slice(&entry.value).ok()
        }
    }

    impl Stored for Contents {
        fn store(&self) -> Result<Entry> {
            Ok(Entry { value: Vec::new(), contents: Some(self.clone()) })
        }

        fn load(entry: Entry) -> Option<Self> {
            entry.contents
        }
    }
}

/// Results by key, each with the diagnostics of the work that made it. They last as long as the process.
#[derive(Default)]
pub struct Cache(Mutex<HashMap<Digest, (sealed::Entry, Vec<Diagnostic>)>>);

impl Cache {
    /// The one routine that makes a key.
    pub fn key(parts: &impl Serialize) -> Result<Digest> {
        Ok(Digest::of(&rmp_serde::to_vec(parts)?))
    }

    pub fn get<T: Cacheable>(&self, key: Digest) -> Option<(T, Vec<Diagnostic>)> {
        let (stored, diagnostics) = self.0.lock().unwrap_or_else(PoisonError::into_inner).get(&key)?.clone();
        Some((T::load(stored)?, diagnostics))
    }

    pub fn put<T: Cacheable>(&self, key: Digest, value: &T, diagnostics: &[Diagnostic]) -> Result<()> {
        let entry = (value.store()?, diagnostics.to_vec());
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(key, entry);
        Ok(())
    }
}
