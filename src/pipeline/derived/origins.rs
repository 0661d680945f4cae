//! Follows files by their origins, and updates the digests that other files hold of them.

use foldhash::HashMap;

use crate::pipeline::Context;
use crate::{Contents, File, ProjectPath, Result};

/// The project's own files that are still in the chain, by their origins.
pub(super) fn by_origin(cx: &Context) -> HashMap<ProjectPath, File> {
    cx.files().filter(|file| !file.is_generated()).map(|file| (file.origin().clone(), file.clone())).collect()
}

/// Replaces each old digest in the file with the new one of the same length.
pub(super) fn replace_digests(file: &File, digests: &[(String, String)], cx: &mut Context) -> Result<()> {
    let finder = aho_corasick::AhoCorasick::new(digests.iter().map(|(old, _)| old))?;
    let (old, new) = (file.contents().bytes()?, Vec::from_iter(digests.iter().map(|(_, new)| new)));
    let bytes = finder.replace_all_bytes(&old, &new);
    if bytes == *old { Ok(()) } else { cx.refresh(file.path(), Contents::from(bytes)) }
}
