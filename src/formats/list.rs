//! A JSON list whose entries can be replaced, with its layout and all around it kept.

use std::ops::Range;

/// Where a list stands in the text, and how it is laid out.
#[derive(Clone, Debug)]
pub(super) struct List {
    /// From the first entry to the last.
    span: Range<usize>,
    separator: String,
    was_empty: bool,
}

impl List {
    /// `whole` has the brackets.
    pub fn new(text: &str, whole: Range<usize>, entries: impl IntoIterator<Item = Range<usize>>) -> Self {
        let (inside, entries) = (whole.start + 1..whole.end - 1, Vec::from_iter(entries));
        let (Some(first), Some(last)) = (entries.first(), entries.last()) else {
            return Self { span: inside, separator: ",\n    ".to_owned(), was_empty: true };
        };
        let separator = match entries.get(1) {
            Some(second) => text[first.end..second.start].to_owned(),
            None => format!(",{}", &text[inside.start..first.start]),
        };
        Self { span: first.start..last.end, separator, was_empty: false }
    }

    /// The edit that makes these the entries.
    pub fn fill(&self, entries: &[&str]) -> Option<(Range<usize>, String)> {
        let joined = entries.join(&self.separator);
        match (self.was_empty, entries) {
            (true, []) => None,
            (true, _) => Some((self.span.clone(), format!("\n    {joined}\n  "))),
            (false, _) => Some((self.span.clone(), joined)),
        }
    }

    /// The edit that puts these after the entries.
    pub fn append(&self, entries: &[&str]) -> Option<(Range<usize>, String)> {
        let Self { span, separator, was_empty } = self;
        match entries {
            [] => None,
            _ if *was_empty => self.fill(entries),
            _ => Some((span.end..span.end, format!("{separator}{}", entries.join(separator)))),
        }
    }
}
