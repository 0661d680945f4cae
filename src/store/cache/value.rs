//! What the cache can hold, and how that becomes bytes.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Contents, Result};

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
