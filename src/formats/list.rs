//! A JSON list whose entries can be replaced, with its layout and all around it kept.

use std::ops::Range;

/// Where a list stands in the text, and how it is laid out.
#[derive(Clone, Debug)]
pub(crate) struct List {
    /// From the first entry to the last.
    span: Range<usize>,
    /// What stands between the entries. The last also goes before any further ones.
    separators: Vec<String>,
    was_empty: bool,
}

impl List {
    /// `whole` has the brackets.
    pub fn new(text: &str, whole: Range<usize>, entries: impl IntoIterator<Item = Range<usize>>) -> Self {
        let (inside, entries) = (whole.start + 1..whole.end - 1, Vec::from_iter(entries));
        let (Some(first), Some(last)) = (entries.first(), entries.last()) else {
            return Self { span: inside, separators: vec![",\n    ".to_owned()], was_empty: true };
        };
        let separators = match entries.len() {
            1 => vec![format!(",{}", &text[inside.start..first.start])],
            _ => entries.windows(2).map(|pair| text[pair[0].end..pair[1].start].to_owned()).collect(),
        };
        Self { span: first.start..last.end, separators, was_empty: false }
    }

    fn separator(&self, after: usize) -> &str {
        &self.separators[after.min(self.separators.len() - 1)]
    }

    /// The edit that makes these the entries.
    pub fn fill(&self, entries: &[&str]) -> Option<(Range<usize>, String)> {
        let parts = entries.iter().enumerate().flat_map(|(index, entry)| [entry, self.separator(index)]);
        let joined: String = parts.take((2 * entries.len()).saturating_sub(1)).collect();
        match (self.was_empty, entries) {
            (true, []) => None,
            (true, _) => Some((self.span.clone(), format!("\n    {joined}\n  "))),
            (false, _) => Some((self.span.clone(), joined)),
        }
    }

    /// The edit that puts these after the entries.
    pub fn append(&self, entries: &[&str]) -> Option<(Range<usize>, String)> {
        let (Self { span, was_empty, .. }, separator) = (self, self.separator(usize::MAX));
        match entries {
            [] => None,
            _ if *was_empty => self.fill(entries),
            _ => Some((span.end..span.end, format!("{separator}{}", entries.join(separator)))),
        }
    }
}
