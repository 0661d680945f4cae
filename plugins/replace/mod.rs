//! `replace`: puts other text in the place of marks, in one pass. A `--set` value is escaped for where it comes to stand.

mod escape;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};
use aigrette::formats::source_map;
use aigrette::{Command, Context, Diagnostic, File, Result, count};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use self::escape::{Escape, Surroundings};
use super::media::is_compressed;
use super::pattern::Pattern;

/// Replaces marks in text files.
#[derive(Deserialize, JsonSchema)]
pub struct Replace {
    /// What replaces each mark, such as `{ __VERSION__ = "{set:version=dev}" }`.
    with: BTreeMap<String, Pattern>,
    /// How to escape the `--set` values in them [default: by the file's format]
    escape: Option<Escape>,
}

impl Replace {
    pub fn checked(self) -> Result<Self> {
        if self.with.is_empty() || self.with.contains_key("") {
            let error = Diagnostic::error("`with` has nothing to look for");
            return Err(error.help("write such as { __VERSION__ = \"{set:version}\" }"));
        }
        self.with.values().try_for_each(|text| text.check("with", &[])).map(|()| self)
    }

    /// The indices of the marks that the file has, if it is text. They are cached apart from the values, which often change.
    fn marks_in(&self, file: &File, finder: &AhoCorasick, cx: &Context) -> Result<BTreeSet<usize>> {
        cx.cached_by_key(&(Vec::from_iter(self.with.keys()), file.contents()), |work| {
            work.describe(format_args!("the search of {}", file.path()), [file]);
            // A large file is mostly binary, and its start tells so.
            if file.contents().start(4096)?.contains(&0) {
                return Ok(BTreeSet::new());
            }
            let bytes = file.contents().bytes()?;
            let text = if bytes.contains(&0) { &[] } else { &*bytes };
            Ok(finder.find_iter(text).map(|found| found.pattern().as_usize()).collect())
        })
    }

    fn edits(
        &self,
        file: &File,
        finder: &AhoCorasick,
        texts: &[&Pattern],
        cx: &Context,
    ) -> Result<Vec<(Range<usize>, String)>> {
        let bytes = file.contents().bytes()?;
        let surroundings = Surroundings::of(file.path(), &bytes);
        let edits = finder.find_iter(&*bytes).map(|found| {
            let escape = self.escape.unwrap_or_else(|| surroundings.at(found.start()));
            Ok((found.range(), texts[found.pattern().as_usize()].fill_with(&[], |value| escape.apply(value), cx)?))
        });
        edits.collect()
    }
}

impl Command for Replace {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let finder = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(self.with.keys())?;
        let texts: Vec<&Pattern> = self.with.values().collect();
        texts.iter().try_for_each(|text| text.fill(&[], cx).map(drop))?;
        let files: Vec<&File> = cx
            .files()
            .filter(|file| cx.selects(file) && !is_compressed(file.path()) && !source_map::is_named_so(file.path()))
            .collect();
        let outcomes = files.into_par_iter().map(|file| {
            let marks = self.marks_in(file, &finder, cx)?;
            let new = (!marks.is_empty()).then(|| self.edits(file, &finder, &texts, cx)).transpose()?;
            Ok(new.map(|new| (file.path().clone(), new, marks)))
        });
        let changed = outcomes.collect::<Vec<Result<_>>>().into_iter().filter_map(Result::transpose);
        let changed = changed.collect::<Result<Vec<_>>>()?;
        for (index, mark) in self.with.keys().enumerate() {
            if !changed.iter().any(|(.., marks)| marks.contains(&index)) {
                let warning = Diagnostic::warning(format!("no file has `{mark}`"));
                cx.report(warning.help("correct the mark or `include`; a file in UTF-16 is not searched"));
            }
        }
        cx.report(Diagnostic::info(format!("{} changed", count(changed.len(), "file"))));
        changed.into_iter().try_for_each(|(path, new, _)| cx.edit(&path, new))
    }
}
