//! The last step from the names of images to those of frames.

use aigrette::texture::Image;
use aigrette::{Diagnostic, Result};
use foldhash::HashMap;

use super::Options;
use super::measure::Source;

pub fn without_extension(name: &str) -> &str {
    let is_extension = |(_, end): &(&str, &str)| Image::EXTENSIONS.iter().any(|known| end.eq_ignore_ascii_case(known));
    name.rsplit_once('.').filter(is_extension).map_or(name, |(stem, _)| stem)
}

/// The keys as the options want them. It is an error if two frames then have one.
pub fn settle<'a>(mut keys: Vec<&'a str>, sources: &[Source], options: &Options) -> Result<Vec<&'a str>> {
    let mut owners = HashMap::default();
    for (key, source) in keys.iter_mut().zip(sources) {
        if options.strip_extensions {
            let is_marked = source.measured.marked.is_some();
            *key = without_extension(key).strip_suffix(".9").filter(|_| is_marked).unwrap_or(without_extension(key));
            options.format.check_name(key).map_err(|error| error.file(source.file.path()))?;
        }
        if let Some(other) = owners.insert(*key, source.file.path()) {
            let error = Diagnostic::error(format!("its frame would be `{key}`, and so would that of {other}"));
            return Err(error
                .file(source.file.path())
                .help("rename one, or choose other `keys`, or no `strip-extensions`"));
        }
    }
    Ok(keys)
}

/// Sorts `walk_2` before `walk_10`, so that the frames of an animation lie in their order.
pub fn natural_key(name: &str) -> (Vec<u8>, &str) {
    let mut key = Vec::with_capacity(name.len() + 4);
    for run in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            key.extend([b'0', run.len().min(255) as u8]);
        }
        key.extend(run);
    }
    (key, name)
}
