//! Messages go to standard error, and `--json` to standard output. Names from a project stay text in both.

use std::io::Write;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use serde_json::json;

use super::args::{Action, Common};
use crate::diagnostic::Fields;
use crate::pipeline::project::Outcome;
use crate::plugins::count;
use crate::{Diagnostic, Severity};

pub fn report(action: &Action, common: &Common, outcome: &Outcome, diagnostics: &[Diagnostic], took: Duration) {
    let done = matches!(outcome, Outcome::Done { .. });
    let mut shown: Vec<&Diagnostic> = diagnostics.iter().collect();
    shown.retain(|diagnostic| match diagnostic.severity() {
        Severity::Note => common.verbose,
        Severity::Info => done,
        _ => true,
    });
    let mut text: String = shown.iter().map(|diagnostic| render(diagnostic)).collect();
    text += &printable(&closing_line(action, outcome, diagnostics, took));
    // A closed pipe is no reason to fail a build that is already written.
    let _ = writeln!(anstream::stderr().lock(), "{text}");
    if common.json {
        let _ = writeln!(std::io::stdout().lock(), "{}", json_line(action, outcome, &shown, took));
    }
}

fn render(diagnostic: &Diagnostic) -> String {
    let Fields { severity, command, remedy, .. } = &*diagnostic.0;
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
    format!("{style}{}{style:#}: {}\n{help}", printable(&label), printable(&diagnostic.to_string()))
}

/// Escapes control characters, so that a file's name cannot drive the terminal or forge a line of a log.
fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() }).collect()
}

fn closing_line(action: &Action, outcome: &Outcome, diagnostics: &[Diagnostic], took: Duration) -> String {
    let number = |severity| diagnostics.iter().filter(|diagnostic| diagnostic.severity() == severity).count();
    let (errors, warnings) = (number(Severity::Error), number(Severity::Warning));
    let Outcome::Done { out, synced } = outcome else {
        let cause = if errors > 0 { count(errors, "error") } else { count(warnings, "warning") + " under --strict" };
        return format!("{} failed with {cause}", action.name());
    };
    let (out, files) = (out.display(), count(synced.files, "file"));
    let size = match synced.bytes {
        ..1_000_000 => format!("{:.1} kB", synced.bytes as f64 / 1e3),
        _ => format!("{:.1} MB", synced.bytes as f64 / 1e6),
    };
    let warned = if warnings > 0 { format!(", {}", count(warnings, "warning")) } else { String::new() };
    let seconds = took.as_secs_f64();
    match action {
        Action::Init { .. } => {
            format!("wrote {} to {out}; `aigrette publish` there makes a release", count(synced.written, "file"))
        }
        Action::Pack(_) => format!("{out}: {files}, {size}, in {seconds:.2} s{warned}"),
        _ => format!(
            "{out}: {files}, {size} ({} written, {} removed) in {seconds:.2} s{warned}",
            synced.written, synced.removed
        ),
    }
}

fn json_line(action: &Action, outcome: &Outcome, diagnostics: &[&Diagnostic], took: Duration) -> serde_json::Value {
    let diagnostics = diagnostics.iter().map(|diagnostic| {
        let Fields { severity, command, file, position, cause, remedy } = &*diagnostic.0;
        let (line, column) = position.map(|position| (position.line, position.column)).unzip();
        json!({
            "severity": severity, "command": command, "file": file, "line": line, "column": column,
            "cause": cause, "remedy": remedy,
        })
    });
    let output = match outcome {
        Outcome::Done { out, synced } => Some(json!({
            "path": out.to_string_lossy(), "files": synced.files, "bytes": synced.bytes,
            "written": synced.written, "removed": synced.removed,
        })),
        Outcome::Failed | Outcome::Refused => None,
    };
    json!({
        "ok": output.is_some(),
        "command": action.name(),
        "milliseconds": took.as_millis() as u64,
        "output": output,
        "diagnostics": diagnostics.collect::<Vec<_>>(),
    })
}
