//! The digests that a release shows to others, unlike those of the cache.

use aigrette::{File, Result};
use sha2::{Digest, Sha256};

pub fn sha256(file: &File) -> Result<String> {
    let mut hasher = Sha256::new();
    file.contents().stream(|bytes| {
        hasher.update(bytes);
        Ok(())
    })?;
    Ok(hex::encode(hasher.finalize()))
}
