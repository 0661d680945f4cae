//! What the cache can hold, and how that becomes bytes.
//!
//! Cached bytes are passed on without being read. If they turn out to be damaged, the chain runs once more, and checks
//! each blob first.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Contents, File, ProjectPath, Result};

/// What [`Context::cached`](crate::Context::cached) can keep: [`Contents`], a [`File`], a [`Batch`], or any
/// value that serde can write and read.
pub trait Cacheable: sealed::Stored {}

impl<T: sealed::Stored> Cacheable for T {}

/// Several files, each a path and its bytes, as one result of cached work. A hit reads none of them.
#[derive(Clone, Debug, Default)]
pub struct Batch(pub Vec<(ProjectPath, Contents)>);

/// A value that is stored without the names of its fields, and so is read several times as fast. It must write every field
/// every time: no `skip_serializing_if`, `flatten` or `untagged`.
#[doc(hidden)]
pub struct Compact<T>(pub T);

pub(crate) mod sealed {
    use std::collections::BTreeSet;

    use super::{Batch, Compact, Contents, DeserializeOwned, File, Result, Serialize};

    /// A small value, and bytes that need not be read to be handed on.
    #[derive(Clone)]
    pub struct Entry {
        pub value: Vec<u8>,
        pub contents: Vec<Contents>,
    }

    /// How a value starts that holds the names of `--set` values. MessagePack never uses this byte.
    const VALUES_READ: u8 = 0xC1;

    impl Entry {
        /// A row that only says which `--set` values the work reads.
        pub fn of_values_read(names: &BTreeSet<String>) -> Result<Self> {
            Ok(Self { value: [vec![VALUES_READ], rmp_serde::to_vec(names)?].concat(), contents: Vec::new() })
        }

        pub fn values_read(&self) -> Option<BTreeSet<String>> {
            rmp_serde::from_slice(self.value.strip_prefix(&[VALUES_READ])?).ok()
        }
    }

    pub trait Stored: Sized {
        fn store(&self) -> Result<Entry>;
        fn load(entry: Entry) -> Option<Self>;
    }

    impl<T: Serialize + DeserializeOwned> Stored for T {
        fn store(&self) -> Result<Entry> {
            Ok(Entry { value: rmp_serde::to_vec_named(self)?, contents: Vec::new() })
        }

        fn load(entry: Entry) -> Option<Self> {
            rmp_serde::from_slice(&entry.value).ok()
        }
    }

    impl<T: Serialize + DeserializeOwned> Stored for Compact<T> {
        fn store(&self) -> Result<Entry> {
            Ok(Entry { value: rmp_serde::to_vec(&self.0)?, contents: Vec::new() })
        }

        fn load(entry: Entry) -> Option<Self> {
            T::load(entry).map(Self)
        }
    }

    impl Stored for Contents {
        fn store(&self) -> Result<Entry> {
            Ok(Entry { value: Vec::new(), contents: vec![self.clone()] })
        }

        fn load(entry: Entry) -> Option<Self> {
            entry.contents.into_iter().next()
        }
    }

    impl Stored for File {
        fn store(&self) -> Result<Entry> {
            let fields = (self.path().clone(), self.origin.clone(), self.is_generated, self.is_index);
            Ok(Entry { contents: vec![self.contents().clone()], ..fields.store()? })
        }

        fn load(mut entry: Entry) -> Option<Self> {
            let contents = entry.contents.pop()?;
            let (path, origin, is_generated, is_index) = Stored::load(entry)?;
            let mut file = Self::new(path, contents);
            (file.origin, file.is_generated, file.is_index) = (origin, is_generated, is_index);
            Some(file)
        }
    }

    impl Stored for Batch {
        fn store(&self) -> Result<Entry> {
            let (paths, contents): (Vec<_>, _) = self.0.iter().cloned().unzip();
            Ok(Entry { contents, ..paths.store()? })
        }

        fn load(mut entry: Entry) -> Option<Self> {
            let contents = std::mem::take(&mut entry.contents);
            Vec::load(entry).map(|paths| Self(paths.into_iter().zip(contents).collect()))
        }
    }
}
