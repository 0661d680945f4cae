//! Everything that a run has to say is data of one type. Only the command line prints it.

pub(crate) mod spelling;

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

/// The result of anything that can fail. `?` turns any standard error into a [`Diagnostic`].
pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Severity {
    /// The reason for a decision. Shown with `--verbose`.
    Note,
    /// A line of the run's summary.
    Info,
    /// Something to fix. It fails the run under `--strict`.
    Warning,
    /// It fails the run, and the output stays as it was.
    Error,
}

/// A place in a text file. Lines and columns count from 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Position {
    pub line: usize,
    pub column: usize,
}

/// Finds the positions of rising offsets in one pass over a text.
pub(crate) struct Cursor<'a> {
    text: Cow<'a, [u8]>,
    offset: usize,
    position: Position,
}

impl<'a> Cursor<'a> {
    const START: Position = Position { line: 1, column: 1 };

    pub fn new(text: impl Into<Cow<'a, [u8]>>) -> Self {
        Self { text: text.into(), offset: 0, position: Self::START }
    }

    pub fn seek(&mut self, offset: usize) -> Position {
        if offset < self.offset {
            (self.offset, self.position) = (0, Self::START);
        }
        let end = offset.min(self.text.len());
        let mut passed = &self.text[self.offset..end];
        if let Some(last) = passed.iter().rposition(|&byte| byte == b'\n') {
            // A count that fits a byte is vectorised much better.
            let count = |chunk: &[u8]| chunk.iter().map(|&byte| u8::from(byte == b'\n')).sum::<u8>();
            let lines: usize = passed[..=last].chunks(255).map(count).map(usize::from).sum();
            (self.position, passed) = (Position { line: self.position.line + lines, column: 1 }, &passed[last + 1..]);
        }
        // The others continue a character.
        self.position.column += passed.iter().filter(|byte| !(0x80..0xC0).contains(*byte)).count();
        self.offset = end;
        self.position
    }
}

/// A message with a severity, a cause and, where they are known, a command, a file, a position and a remedy.
///
/// ```
/// # use aigrette::Diagnostic;
/// let error = Diagnostic::error("the level has no exit").file("levels/1.json").help("add an `exit` tile");
/// assert_eq!(error.to_string(), "levels/1.json: the level has no exit");
/// ```
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Diagnostic(pub(crate) Box<DiagnosticFields>);

/// The order of these fields is the order in which diagnostics sort.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct DiagnosticFields {
    pub severity: Severity,
    pub command: Option<String>,
    pub file: Option<String>,
    pub position: Option<Position>,
    pub cause: String,
    pub remedy: Option<String>,
    /// What another program said, line by line.
    pub quote: Vec<String>,
}

impl Diagnostic {
    /// Something that fails the run.
    pub fn error(cause: impl Into<String>) -> Self {
        Self::new(Severity::Error, cause.into())
    }

    /// Something to fix.
    pub fn warning(cause: impl Into<String>) -> Self {
        Self::new(Severity::Warning, cause.into())
    }

    /// A line of the summary.
    pub fn info(text: impl Into<String>) -> Self {
        Self::new(Severity::Info, text.into())
    }

    /// The reason for a decision.
    pub fn note(text: impl Into<String>) -> Self {
        Self::new(Severity::Note, text.into())
    }

    fn new(severity: Severity, cause: String) -> Self {
        let (command, file, position, remedy, quote) = Default::default();
        Self(Box::new(DiagnosticFields { severity, command, file, position, cause, remedy, quote }))
    }

    /// Names the file, unless one is named already: the code nearest to a fault knows best.
    #[must_use]
    pub fn file(mut self, path: impl fmt::Display) -> Self {
        self.0.file.get_or_insert_with(|| dunce::simplified(path.to_string().as_ref()).display().to_string());
        self
    }

    /// Points at the byte `offset` of the file's `text`.
    #[must_use]
    pub fn at(self, text: impl AsRef<[u8]>, offset: usize) -> Self {
        self.position(Some(Cursor::new(text.as_ref()).seek(offset)))
    }

    /// Says what to do about it.
    #[must_use]
    pub fn help(mut self, remedy: impl Into<String>) -> Self {
        self.0.remedy = Some(remedy.into());
        self
    }

    /// Shows these lines under the cause, such as what another program said.
    #[doc(hidden)]
    #[must_use]
    pub fn quote(mut self, text: &str) -> Self {
        self.0.quote = text.lines().map(str::to_owned).collect();
        self
    }

    /// The command that it came from.
    pub fn command_name(&self) -> Option<&str> {
        self.0.command.as_deref()
    }

    /// The file that it is about.
    pub fn file_path(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// What happened, without the place.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }

    /// What to do about it.
    pub fn remedy(&self) -> Option<&str> {
        self.0.remedy.as_deref()
    }

    pub(crate) fn position(mut self, position: Option<Position>) -> Self {
        self.0.position = position;
        self
    }

    /// The file, with the line and the column where they are known.
    pub(crate) fn place(&self) -> String {
        let file = self.0.file.as_deref().unwrap_or_default();
        self.0.position.map_or_else(|| file.to_owned(), |Position { line, column }| format!("{file}:{line}:{column}"))
    }

    pub(crate) fn command(mut self, name: &str) -> Self {
        self.0.command.get_or_insert_with(|| name.to_owned());
        self
    }

    /// Puts these words before its cause.
    #[doc(hidden)]
    #[must_use]
    pub fn introduced(mut self, words: &str) -> Self {
        self.0.cause = format!("{words} {}", self.0.cause);
        self
    }

    pub(crate) fn with_severity(mut self, severity: Severity) -> Self {
        self.0.severity = severity;
        self
    }

    pub(crate) fn to_json(&self) -> serde_json::Value {
        let DiagnosticFields { severity, command, file, position, cause, remedy, quote } = &*self.0;
        let (line, column) = position.map(|position| (position.line, position.column)).unzip();
        serde_json::json!({
            "severity": severity, "command": command, "file": file, "line": line, "column": column,
            "cause": cause, "remedy": remedy, "quote": quote,
        })
    }

    /// The error for something that needs a Cargo feature which is off.
    pub(crate) fn missing_feature(what: &str, feature: &str) -> Self {
        Self::error(format!("{what} needs the Cargo feature `{feature}`, and this program was built without it"))
            .help("build it with the default features of `aigrette`")
    }

    /// Like [`missing_feature`](Self::missing_feature), for the one feature that is off by default.
    pub(crate) fn missing_gpu_feature(what: &str) -> Self {
        Self::missing_feature(what, "gpu")
            .help("install the npm package, or build with `--features gpu`, which needs a C++ compiler")
    }

    /// For a placeholder that has no value and no default.
    #[doc(hidden)]
    pub fn no_value(name: &str) -> Self {
        Self::error(format!("there is no value called `{name}`"))
            .help(format!("pass `--set {name}=VALUE`, or write a default: `{{set:{name}=VALUE}}`"))
    }

    /// The error for a file that starts so, if Git LFS left it in the place of the real one.
    pub(crate) fn lfs_pointer(start: &[u8]) -> Option<Self> {
        let error = || Self::error("this is a Git LFS pointer, not the file itself").help("run `git lfs pull`");
        start.starts_with(b"version https://git-lfs").then(error)
    }

    /// A failure of the file system, where `action` is such as "read the file".
    pub(crate) fn io(action: &str, path: &std::path::Path, error: &std::io::Error) -> Self {
        use std::io::ErrorKind as Kind;
        let remedy = match error.kind() {
            Kind::NotFound => "check the path, and that nothing else is moving these files",
            Kind::PermissionDenied | Kind::ReadOnlyFilesystem => "check the permissions of the file and its folder",
            Kind::StorageFull | Kind::QuotaExceeded => "free some disk space and run again",
            Kind::InvalidFilename => "give it a shorter or plainer name",
            _ => "check the path and the disk, and run again",
        };
        Self::error(format!("cannot {action}: {error}")).file(path.display()).help(remedy)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.file.is_some() {
            write!(f, "{}: ", self.place())?;
        }
        f.write_str(&self.0.cause)
    }
}

/// For people, since it is what a test or a `main` that returns one prints.
impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.command.iter().try_for_each(|command| write!(f, "[{command}] "))?;
        write!(f, "{self}")?;
        self.0.quote.iter().try_for_each(|line| write!(f, "\n  | {line}"))?;
        self.0.remedy.iter().try_for_each(|remedy| write!(f, "\n  help: {remedy}"))
    }
}

// `Diagnostic` does not implement `Error` itself, since this conversion would then overlap with the identity.
impl<E: std::error::Error> From<E> for Diagnostic {
    fn from(error: E) -> Self {
        Self::error(error.to_string())
    }
}

/// A count with its noun, such as `1 page` or `2 pages`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Whether there is an error, or under `strict` a warning.
pub(crate) fn fails(diagnostics: &[Diagnostic], strict: bool) -> bool {
    let least = if strict { Severity::Warning } else { Severity::Error };
    diagnostics.iter().any(|diagnostic| diagnostic.severity() >= least)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters() {
        let text = "one\n鹭鸶 x";
        let found = Diagnostic::error("odd").file("a.txt").at(text, text.find('x').unwrap());
        assert_eq!(found.to_string(), "a.txt:2:4: odd");
    }
}
