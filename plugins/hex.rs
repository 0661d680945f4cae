//! The digests that a release shows to others, unlike those of the cache.

use aigrette::{File, Result};
use sha2::Digest;

pub fn hex<H: Digest>(file: &File) -> Result<String> {
    let mut hasher = H::new();
    file.contents().stream(|bytes| {
        hasher.update(bytes);
        Ok(())
    })?;
    Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}
