//! Messages go to standard error, and `--json` to standard output. Names from a project stay text in both.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use serde_json::{Value, json};

use super::args::{Action, Common};
use super::sweep;
use crate::diagnostic::Fields;
use crate::pipeline::config;
use crate::pipeline::project::{Outcome, Report};
use crate::plugins::count;
use crate::store::output::Synced;
use crate::texture::Capacity;
use crate::{Diagnostic, ProjectPath, Severity};

pub fn report(action: &Action, common: &Common, report: &Report, rows: Option<&[Capacity]>, took: Duration) {
    let shown = shown(report, common.verbose, true);
    if let Some(rows) = rows.filter(|_| !common.json) {
        let _ = std::io::stdout().lock().write_all(sweep::table(rows).as_bytes());
    }
    say(&shown, &closing_line(action, report, took));
    if common.json {
        let mut line = json_line(action.name(), report, &shown, took);
        rows.into_iter().for_each(|rows| line["sweep"] = json!(rows));
        emit(&line);
    }
}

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
    // A closed pipe is no reason to fail a build that is already written.
    let _ = anstream::stderr().lock().write_all(text.as_bytes());
}

pub fn emit(line: &Value) {
    let _ = std::io::stdout().lock().write_all(format!("{line}\n").as_bytes());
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

fn number(report: &Report, severity: Severity) -> usize {
    report.diagnostics.iter().filter(|diagnostic| diagnostic.severity() == severity).count()
}

/// What a run failed with.
pub fn failure(report: &Report) -> String {
    match number(report, Severity::Error) {
        0 => count(number(report, Severity::Warning), "warning") + " under --strict",
        errors => count(errors, "error"),
    }
}

/// The number of warnings, to end a line with.
pub fn warned(report: &Report) -> String {
    match number(report, Severity::Warning) {
        0 => String::new(),
        warnings => format!(", {}", count(warnings, "warning")),
    }
}

fn closing_line(action: &Action, report: &Report, took: Duration) -> String {
    let (out, synced) = match &report.outcome {
        Outcome::Done { out, synced } => (out, synced),
        Outcome::Checked { files } if matches!(action, Action::Pack(_)) => {
            return format!("measured {} and wrote nothing{}", count(*files, "image"), warned(report));
        }
        Outcome::Checked { files } => {
            let found = Some(warned(report)).filter(|warnings| !warnings.is_empty());
            return format!("checked {}{}", count(*files, "file"), found.as_deref().unwrap_or(", no problems"));
        }
        Outcome::Failed | Outcome::Refused => return format!("{} failed with {}", action.name(), failure(report)),
    };
    match action {
        Action::Init(_) => initialised(out, &synced.written),
        Action::Clean(_) => format!("removed {} of output", count(synced.removed.len(), "file")),
        Action::Pack(_) => format!("{}, in {:.2} s{}", contents(out, synced), took.as_secs_f64(), warned(report)),
        _ => summary(out, synced, report, took),
    }
}

/// What `init` wrote, and what to do next.
fn initialised(out: &Path, written: &[ProjectPath]) -> String {
    let next = match written {
        [] => return format!("wrote nothing, since {} has its files already", out.display()),
        [only] if only.as_str() == config::NAME => {
            return format!("wrote {}; `aigrette publish` there makes the release", out.join(config::NAME).display());
        }
        _ if written.iter().any(|path| path.as_str() == "package.json") => {
            "`npm install` and `npm run dev` there run the game"
        }
        _ if written.iter().any(|path| path.folder() == "aigrette") => "`aigrette publish` there makes the release",
        _ => "`aigrette watch --serve` there runs the game",
    };
    format!("wrote {} to {}; {next}", count(written.len(), "file"), out.display())
}

/// The line that ends the run of a chain.
pub fn summary(out: &Path, synced: &Synced, report: &Report, took: Duration) -> String {
    let (written, removed, seconds) = (synced.written.len(), synced.removed.len(), took.as_secs_f64());
    format!("{} ({written} written, {removed} removed) in {seconds:.2} s{}", contents(out, synced), warned(report))
}

fn contents(out: &Path, synced: &Synced) -> String {
    let size = match synced.bytes {
        ..1_000_000 => format!("{:.1} kB", synced.bytes as f64 / 1e3),
        _ => format!("{:.1} MB", synced.bytes as f64 / 1e6),
    };
    format!("{}: {}, {size}", out.display(), count(synced.files, "file"))
}

pub fn json_line(command: &str, report: &Report, diagnostics: &[&Diagnostic], took: Duration) -> Value {
    let output = match &report.outcome {
        Outcome::Done { out, synced } => Some(json!({
            "path": out.to_string_lossy(), "files": synced.files, "bytes": synced.bytes,
            "written": synced.written.len(), "removed": synced.removed.len(),
        })),
        Outcome::Checked { .. } | Outcome::Failed | Outcome::Refused => None,
    };
    json!({
        "ok": report.outcome.is_success(),
        "command": command,
        "milliseconds": took.as_millis() as u64,
        "output": output,
        "baseUrl": report.addresses.base_url,
        "manifests": report.addresses.manifests,
        "cache": { "hits": report.tally.hits, "misses": report.tally.misses },
        "diagnostics": diagnostics.iter().map(|diagnostic| diagnostic.to_json()).collect::<Vec<_>>(),
    })
}
