//! Messages go to standard error, and `--json` to standard output. Names from a project stay text in both.

use std::io::Write;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anstyle::{AnsiColor, Style};
use indicatif::ProgressBar;
use serde_json::Value;

use crate::diagnostic::DiagnosticFields;
use crate::pipeline::Report;
use crate::{Diagnostic, Result, Severity};

pub fn waiting(out: &Path) {
    say(&[], &format!("waiting for another run to finish with {}", out.display()));
}

/// The diagnostics to show. `summary` is whether to show the lines of the summary after a success.
pub fn shown(report: &Report, verbose: bool, summary: bool) -> Vec<&Diagnostic> {
    let is_shown = |diagnostic: &&Diagnostic| match diagnostic.severity() {
        Severity::Note => verbose,
        Severity::Info => summary && report.outcome.is_success(),
        _ => true,
    };
    report.diagnostics.iter().filter(is_shown).collect()
}

/// Prints the diagnostics, and then the line if it is not empty.
pub fn say(diagnostics: &[&Diagnostic], line: &str) {
    let mut text: String = diagnostics.iter().map(|diagnostic| render(diagnostic)).collect();
    if !line.is_empty() {
        text += &(printable(line) + "\n");
    }
    aside(|| to_stderr(&text));
}

pub fn to_stderr(text: &str) {
    // A closed pipe is no reason to fail a build that is already written.
    let _ = anstream::stderr().lock().write_all(text.as_bytes());
}

/// A script depends on what is printed here, so a failed write fails the run.
pub fn to_stdout(text: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()).map_err(|error| {
        Diagnostic::error(format!("cannot write to standard output: {error}"))
            .help("free some disk space, or check the program that reads the output")
    })
}

pub fn emit(line: &Value) -> Result<()> {
    to_stdout(format!("{line}\n"))
}

fn render(diagnostic: &Diagnostic) -> String {
    let DiagnosticFields { severity, command, remedy, quote, .. } = &*diagnostic.0;
    let coloured = |colour: AnsiColor, word| (colour.on_default().bold(), word);
    let (style, word) = match severity {
        Severity::Error => coloured(AnsiColor::Red, "error"),
        Severity::Warning => coloured(AnsiColor::Yellow, "warning"),
        Severity::Note => coloured(AnsiColor::Cyan, "note"),
        Severity::Info => (Style::new().bold(), ""),
    };
    let label = match (word, command) {
        ("", command) => command.clone().unwrap_or_else(|| "info".to_owned()),
        (word, Some(command)) => format!("{word}[{command}]"),
        (word, None) => word.to_owned(),
    };
    let help = remedy.as_ref().map_or_else(String::new, |remedy| format!("  help: {}\n", printable(remedy)));
    let quote: String = quote.iter().map(|line| format!("  | {}\n", printable(&line.replace('\t', "    ")))).collect();
    format!("{style}{}{style:#}: {}\n{quote}{help}", printable(&label), printable(&diagnostic.to_string()))
}

/// Escapes control characters and the marks of CI's own commands, so that a file's name cannot drive the terminal, or
/// forge a line of a log.
pub fn printable(text: &str) -> String {
    let escaped = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    let text = text.chars().map(escaped).collect::<String>().replace("##[", "##\\[").replace("##vso[", "##vso\\[");
    if text.trim_start().starts_with("::") { format!("\\{text}") } else { text }
}

/// The progress line on the terminal, while there is one.
static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

pub(super) fn bar() -> MutexGuard<'static, Option<ProgressBar>> {
    BAR.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Clears the progress line, and prints before it can be drawn again.
pub fn aside(print: impl FnOnce()) {
    let mut bar = bar();
    bar.take().into_iter().for_each(|bar| bar.finish_and_clear());
    print();
}
