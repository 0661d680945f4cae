//! "Did you mean": finds the known word that a user tried to write.

use super::Diagnostic;

impl Diagnostic {
    /// The error for a word that is none of the `known` ones.
    pub(crate) fn unknown<'a>(kind: &str, given: &str, known: impl Iterator<Item = &'a str>) -> Diagnostic {
        let known: Vec<&str> = known.collect();
        let all = known.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
        let remedy = match nearest(given, known.iter().copied(), 750) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None if known.is_empty() => "remove it".to_owned(),
            None => format!("choose from {all}"),
        };
        Diagnostic::error(format!("unknown {kind} `{given}`")).help(remedy)
    }
}

/// The first of the words that are most like the given one, if they are this many permille alike.
pub(crate) fn nearest<'a>(given: &str, known: impl Iterator<Item = &'a str>, permille: u32) -> Option<&'a str> {
    let likeness = |word: &str| (strsim::jaro_winkler(&given.to_lowercase(), &word.to_lowercase()) * 1000.0) as u32;
    known.filter(|word| likeness(word) >= permille).min_by_key(|word| std::cmp::Reverse(likeness(word)))
}
