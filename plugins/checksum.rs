//! The digests that a release shows to others, unlike those of the cache.

use aigrette::{File, Result};
use sha2::Digest;

pub fn checksum<H: Digest>(file: &File) -> Result<String> {
    let mut hasher = H::new();
    file.contents().stream(|bytes| {
        hasher.update(bytes);
        Ok(())
    })?;
    Ok(hex::encode(hasher.finalize()))
}
