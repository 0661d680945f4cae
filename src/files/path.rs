//! Paths that cannot leave the folder they are joined to, and that sort the same on every platform.

use std::borrow::{Borrow, Cow};
use std::collections::BTreeSet;
use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::{Diagnostic, Result};

/// Where a file lies in the project and in the output: relative, with `/` between its parts.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct ProjectPath(Arc<str>);

impl ProjectPath {
    /// Checks a path and resolves its `.` and `..` parts. It is an error to leave the project.
    pub fn new(path: &str) -> Result<Self> {
        if is_plain(path) {
            return Ok(Self(path.into()));
        }
        let refuse = |cause: &str| {
            Diagnostic::error(format!("the path `{path}` {cause}"))
                .help("give the path of a file from the project's folder, such as `resource/data.json`")
        };
        let normal = normalize(path).filter(|_| !path.starts_with('/'));
        let normal = normal.ok_or_else(|| refuse("leaves the output folder"))?;
        if normal.is_empty() || path.ends_with('/') {
            return Err(refuse("names no file"));
        }
        if !normal.split('/').all(is_file_name) {
            return Err(refuse("has a character that no file name can hold"));
        }
        Ok(Self(normal.into()))
    }

    /// The whole path.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Everything before the last `/`. It is empty for a file at the top.
    pub fn folder(&self) -> &str {
        split_at_last(&self.0, b'/').map_or("", |(folder, _)| folder)
    }

    /// Everything after the last `/`.
    pub fn name(&self) -> &str {
        split_at_last(&self.0, b'/').map_or(&self.0, |(_, name)| name)
    }

    /// The name without its last extension.
    pub fn stem(&self) -> &str {
        let name = self.name();
        self.extension().map_or(name, |extension| &name[..name.len() - extension.len() - 1])
    }

    /// The last extension as it is written, without its dot.
    pub fn extension(&self) -> Option<&str> {
        let bytes = self.0.as_bytes();
        let dot = bytes.iter().rposition(|&byte| byte == b'.' || byte == b'/')?;
        // The dot that starts `.htaccess` starts no extension.
        (bytes[dot] == b'.' && !matches!(bytes[..dot], [] | [.., b'/'])).then(|| &self.0[dot + 1..])
    }

    /// Whether the last extension is one of these, in any letter case.
    pub fn has_extension(&self, extensions: &[&str]) -> bool {
        self.has_extension_among(&[extensions])
    }

    fn has_extension_among(&self, lists: &[&[&str]]) -> bool {
        let Some(own) = self.extension() else { return false };
        lists.iter().any(|list| list.iter().any(|other| own.eq_ignore_ascii_case(other)))
    }

    /// Whether this is an HTML page.
    pub(crate) fn is_page(&self) -> bool {
        self.has_extension(&["html", "htm"])
    }

    pub(crate) fn is_script(&self) -> bool {
        self.has_extension(&["js", "mjs", "cjs"])
    }

    /// Whether this is an image, a sound, a video, a font or an archive, none of which names other files.
    #[doc(hidden)]
    pub fn is_media(&self) -> bool {
        const IMAGES: &[&str] =
            &["png", "jpg", "jpeg", "gif", "webp", "avif", "bmp", "ico", "ktx", "ktx2", "pvr", "dds", "basis"];
        const SOUNDS: &[&str] = &["mp3", "ogg", "oga", "opus", "wav", "m4a", "aac", "flac"];
        const OTHERS: &[&str] = &["mp4", "m4v", "mov", "ogv", "webm", "otf", "ttf", "woff", "woff2", "zip", "gz", "br"];
        self.has_extension_among(&[IMAGES, SOUNDS, OTHERS])
    }

    pub(crate) fn is_named_as_res_manifest(&self) -> bool {
        self.name().to_lowercase().ends_with(".res.json")
    }

    /// The path that a host would serve this file for, if it is named as a compressed sibling.
    pub(crate) fn uncompressed(&self) -> Option<Self> {
        Self::new([".gz", ".br"].iter().find_map(|ending| self.as_str().strip_suffix(ending))?).ok()
    }

    /// Whether this is a backup, or the working file of an art or sound program, such as a PSD. Games do not load those.
    #[doc(hidden)]
    pub fn is_working_file(&self) -> bool {
        const BACKUPS: &[&str] = &["bak", "blend1", "import", "orig"];
        const PAINTINGS: &[&str] =
            &["afphoto", "clip", "kra", "mdp", "ora", "pdn", "procreate", "psb", "psd", "sai", "sai2", "xcf"];
        const PIXEL_ART: &[&str] = &["ase", "aseprite", "piskel", "pxo", "pyxel"];
        const DRAWINGS: &[&str] = &["afdesign", "ai", "cdr", "fig", "fla", "sketch", "xd"];
        const SOUNDS: &[&str] = &["als", "aup", "aup3", "flp", "mmpz", "rpp"];
        const OTHERS: &[&str] = &["blend", "dbproj", "spine", "tiled-session", "tps"];
        self.has_extension_among(&[BACKUPS, PAINTINGS, PIXEL_ART, DRAWINGS, SOUNDS, OTHERS])
    }

    /// The path of `name` in this file's folder.
    pub fn sibling(&self, name: &str) -> Result<Self> {
        Self::new(&join(self.folder(), name))
    }

    /// Whether the file is in this folder, or deeper. The empty folder is the top of the project.
    pub fn lies_under(&self, folder: &str) -> bool {
        folder.is_empty() || self.0.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
    }

    /// The relative path to this file from `folder`, with `..` where that is needed.
    pub(crate) fn relative_to(&self, folder: &str) -> String {
        relative_path(&self.0, folder)
    }

    /// The folders that hold this file, outermost first.
    pub(crate) fn ancestors(&self) -> impl Iterator<Item = &str> {
        self.0.match_indices('/').map(|(end, _)| &self.0[..end])
    }

    /// Every folder that holds one of these files. It is quickest when they come in order.
    pub(crate) fn folders_of<'a>(files: impl IntoIterator<Item = &'a Self>) -> BTreeSet<&'a str> {
        let (mut folders, mut last) = (BTreeSet::new(), "");
        for file in files {
            if std::mem::replace(&mut last, file.folder()) != last {
                folders.extend(file.ancestors());
            }
        }
        folders
    }

    /// This path on disk, inside `folder`.
    pub(crate) fn under(&self, folder: &Path) -> PathBuf {
        if cfg!(unix) {
            return folder.join(&*self.0);
        }
        let mut path = folder.to_path_buf();
        path.extend(self.0.split('/'));
        path
    }
}

/// `rsplit_once` for an ASCII byte. That one takes several times as long on texts as short as paths.
pub(crate) fn split_at_last(text: &str, byte: u8) -> Option<(&str, &str)> {
    text.as_bytes().iter().rposition(|&other| other == byte).map(|at| (&text[..at], &text[at + 1..]))
}

/// Whether a short text has one of these ASCII bytes. The loop has no early exit, so it is vectorised.
#[inline]
pub(crate) fn has_byte<const N: usize>(text: &str, bytes: [u8; N]) -> bool {
    text.as_bytes().iter().fold(false, |found, own| bytes.iter().fold(found, |found, byte| found | (own == byte)))
}

/// The relative path to a file from `folder`, with `..` where that is needed.
pub(crate) fn relative_path(file: &str, folder: &str) -> String {
    let (home, name) = split_at_last(file, b'/').unwrap_or(("", file));
    let relative = pathdiff::diff_paths(home, folder).unwrap_or_else(|| home.into());
    join(&relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"), name)
}

/// `rest` inside `folder`, where the empty folder is the top of the project.
pub(crate) fn join(folder: &str, rest: &str) -> String {
    if folder.is_empty() { rest.to_owned() } else { [folder, "/", rest].concat() }
}

/// The form in which paths are equal that macOS and Windows do not tell apart: lower case, and composed.
pub(crate) fn fold(path: &str) -> String {
    if path.is_ascii() { path.to_ascii_lowercase() } else { path.to_lowercase().nfc().collect() }
}

/// The text with each letter and its accents as one character. macOS may store them apart in a file's name.
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect::<String>().into() }
}

/// Whether the path is normal and valid at a glance, as nearly all are.
fn is_plain(path: &str) -> bool {
    let bytes = path.as_bytes();
    // Without an early exit this loop is vectorised.
    let odd = bytes.iter().zip(bytes.get(1..).unwrap_or_default()).fold(false, |odd, (&before, &byte)| {
        odd | (before == b'/') & matches!(byte, b'/' | b'.') | matches!(byte, b'\\' | b':' | 0)
    });
    !odd && !matches!(bytes, [] | [b'/' | b'.' | b'\\' | b':' | 0, ..] | [.., b'/'])
}

/// Drops empty and `.` parts and resolves `..`. `None` when the path climbs out of the project.
pub(crate) fn normalize(path: &str) -> Option<String> {
    if is_plain(path) {
        return Some(path.to_owned());
    }
    let mut normal = String::with_capacity(path.len());
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if normal.is_empty() => return None,
            ".." => normal.truncate(normal.rfind('/').unwrap_or(0)),
            _ if normal.is_empty() => normal.push_str(part),
            _ => normal.extend(["/", part]),
        }
    }
    Some(normal)
}

/// [`normalize`] of `rest` inside `folder`.
pub(crate) fn resolve(folder: &str, rest: &str) -> Option<String> {
    let path = join(folder, rest);
    if is_plain(&path) { Some(path) } else { normalize(&path) }
}

/// Whether this platform reads `part` as one plain name: Windows finds more in `C:` and in `a\..\..`.
fn is_file_name(part: &str) -> bool {
    let whole = matches!(Path::new(part).components().next(), Some(Component::Normal(name)) if name == part);
    whole && !part.contains('\0')
}

impl TryFrom<String> for ProjectPath {
    type Error = Diagnostic;

    fn try_from(path: String) -> Result<Self> {
        Self::new(&path)
    }
}

impl AsRef<str> for ProjectPath {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for ProjectPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for ProjectPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for ProjectPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dots_are_resolved() {
        assert_eq!(ProjectPath::new("./a//b/../c.png").unwrap().as_str(), "a/c.png");
    }

    #[test]
    fn nothing_leaves_the_project() {
        for path in ["../a", "a/../../b", "/etc/passwd", "", ".", "a/", "a\0b"] {
            assert!(ProjectPath::new(path).is_err(), "{path:?}");
        }
    }

    #[test]
    fn a_name_splits_at_its_last_dot() {
        let path = ProjectPath::new("a.b/default.res.JSON").unwrap();
        assert_eq!((path.folder(), path.stem(), path.extension()), ("a.b", "default.res", Some("JSON")));
        assert!(path.has_extension(&["json"]));
        for path in [".htaccess", "a/.htaccess", "a.b/c", "a"].map(|path| ProjectPath::new(path).unwrap()) {
            assert_eq!((path.stem(), path.extension()), (path.name(), None));
        }
    }

    #[test]
    fn relative_paths_climb_as_far_as_needed() {
        let path = ProjectPath::new("a/b/c").unwrap();
        let from = ["", "a", "a/b", "a/x/y", "a/b/c"].map(|folder| path.relative_to(folder));
        assert_eq!(from, ["a/b/c", "b/c", "c", "../../b/c", "../c"]);
    }
}
