//! Replaces spans of a file's text, and keeps its source map true.

use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::files::text;
use crate::formats::{source_map, url};
use crate::refs::Edited;
use crate::{Contents, Context, File, ProjectPath, Result};

impl Context {
    /// Replaces these spans of a file's bytes. The source map of a script or a style sheet is changed to match. For
    /// `on_finish` only.
    #[doc(hidden)]
    pub fn edit(&mut self, path: &ProjectPath, edits: Vec<(Range<usize>, String)>) -> Result<()> {
        let bytes = self.files.require(path)?.contents().bytes()?.into_owned();
        self.apply(vec![Edited { path: path.clone(), bytes, edits }])
    }

    pub(in crate::pipeline) fn apply(&mut self, files: Vec<Edited>) -> Result<()> {
        self.edited(files)?.into_iter().try_for_each(|(path, contents)| self.replace(&path, contents))
    }

    /// The new contents of these files and of their source maps.
    pub(in crate::pipeline) fn edited(&self, files: Vec<Edited>) -> Result<Vec<(ProjectPath, Contents)>> {
        let mut changed = Vec::new();
        for Edited { path, bytes, mut edits } in files {
            let file = self.files.require(&path)?;
            if path.is_script() || path.has_extension(&["css"]) {
                let stated = source_map::url_span(&bytes);
                if let Some(span) = stated.clone().filter(|span| bytes[span.clone()].starts_with(b"data:")) {
                    edits.extend(shifted_inline(&bytes[span.clone()], &bytes, &edits).map(|url| (span, url)));
                } else if let Some(map) = self.map_of(file, stated.map(|span| &bytes[span])) {
                    changed.push((map.path().clone(), self.shifted(map, file, &bytes, &edits)?));
                }
            }
            changed.push((path, text::splice(&bytes, edits).into()));
        }
        Ok(changed)
    }

    /// The map that the file's comment names, or else the one that has its name.
    #[doc(hidden)]
    pub fn map_of(&self, file: &File, stated: Option<&[u8]>) -> Option<&File> {
        let stated =
            stated.and_then(|url| file.path().sibling(&url::decode(url::split(str::from_utf8(url).ok()?).0)).ok());
        let by_name = [file.path(), file.origin()].map(|path| format!("{path}.map"));
        stated.and_then(|path| self.file(path)).or_else(|| by_name.iter().find_map(|path| self.file(path)))
    }

    /// A map that cannot be read was of no use before, and stays as it is.
    fn shifted(&self, map: &File, file: &File, bytes: &[u8], edits: &[(Range<usize>, String)]) -> Result<Contents> {
        self.cached_by_key(&("source map", map.contents(), file.contents(), edits), |work| {
            work.describe(map.path(), [map, file]);
            let shifted = map.contents().text().ok().and_then(|text| source_map::shift(&text, bytes, edits));
            Ok(shifted.map_or_else(|| map.contents().clone(), Contents::from))
        })
    }
}

fn shifted_inline(data_url: &[u8], bytes: &[u8], edits: &[(Range<usize>, String)]) -> Option<String> {
    let (head, data) = str::from_utf8(data_url).ok()?.split_once(";base64,")?;
    let map = String::from_utf8(BASE64_STANDARD.decode(data).ok()?).ok()?;
    Some(format!("{head};base64,{}", BASE64_STANDARD.encode(source_map::shift(&map, bytes, edits)?)))
}
