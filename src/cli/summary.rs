//! What is said when a run ends: one line for people, and one of JSON for programs.

use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

use super::args::{Action, CommonFlags};
use super::{annotations, print, sweep};
use crate::diagnostic::count;
use crate::pipeline::progress::Timing;
use crate::pipeline::{Outcome, Report, config, interrupt};
use crate::store::output::Synced;
use crate::texture::Capacity;
use crate::{Bytes, Diagnostic, ProjectPath, Result, Severity};

/// Says how a run ended, and gives its exit status.
pub fn conclude(
    action: &Action,
    common: &CommonFlags,
    mut report: Report,
    rows: Option<&[Capacity]>,
    took: Duration,
) -> u8 {
    let status = match (&report.outcome, interrupt::check()) {
        (Outcome::Done { .. } | Outcome::Checked { .. }, _) => 0,
        // The other messages are only about work that was cut short.
        (_, Err(interrupted)) => {
            report.diagnostics = vec![interrupted];
            interrupt::STATUS
        }
        (Outcome::Failed, _) => 1,
        (Outcome::Refused, _) => 2,
    };
    let unsaid = tell(action, common, &report, rows, took).inspect_err(|error| print::say(&[error], "")).is_err();
    status.max(unsaid.into())
}

fn tell(
    action: &Action,
    common: &CommonFlags,
    report: &Report,
    rows: Option<&[Capacity]>,
    took: Duration,
) -> Result<()> {
    let shown = print::shown(report, common.verbose, true);
    if let Some(rows) = rows.filter(|_| !common.json) {
        print::to_stdout(sweep::table(rows))?;
    }
    annotations::tell(&shown, action.folder());
    print::say(&shown, &closing_line(action, report, took));
    if common.json {
        let mut line = json_line(action.name(), report, &shown, took);
        rows.into_iter().for_each(|rows| line["sweep"] = json!(rows));
        print::emit(&line)?;
    }
    Ok(())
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
    let target = report.target.as_ref().map_or_else(String::new, |name| format!(" for the target `{name}`"));
    let (out, synced) = match &report.outcome {
        Outcome::Done { out, synced } => (out, synced),
        Outcome::Checked { files } if matches!(action, Action::Pack(_)) => {
            return format!("measured {} and wrote nothing{}", count(*files, "image"), warned(report));
        }
        Outcome::Checked { files } => {
            let found = Some(warned(report)).filter(|warnings| !warnings.is_empty());
            return format!("checked {}{target}{}", count(*files, "file"), found.as_deref().unwrap_or(", no problems"));
        }
        Outcome::Failed | Outcome::Refused => {
            return format!("{} failed{target} with {}", action.name(), failure(report));
        }
    };
    match action {
        Action::Init(_) => initialised(out, &synced.written),
        Action::Clean(_) => format!("removed {} of output", count(synced.removed.len(), "file")),
        Action::Pack(_) => format!("{}, in {:.2} s{}", contents(out, synced), took.as_secs_f64(), warned(report)),
        _ => of_chain(out, synced, report, took),
    }
}

/// What `init` wrote, and what to do next.
fn initialised(out: &Path, written: &[ProjectPath]) -> String {
    let next = match written {
        [] => return format!("wrote nothing: the files already exist in {}", out.display()),
        [only] if only.as_str() == config::NAME => {
            return format!(
                "wrote {}; to make the release, run `aigrette publish` there",
                out.join(config::NAME).display()
            );
        }
        _ if written.iter().any(|path| path.as_str() == "Cargo.toml") => "to test the command, run `cargo test`",
        _ if written.iter().any(|path| path.as_str() == "package.json") => {
            "to play the game, run `npm install` and `npm run dev`"
        }
        _ if written.iter().any(|path| path.folder() == "aigrette") => "to make the release, run `aigrette publish`",
        _ => "to play the game, run `aigrette watch --serve`",
    };
    format!("wrote {} to {}; {next} there", count(written.len(), "file"), out.display())
}

/// The line that ends the run of a chain.
pub fn of_chain(out: &Path, synced: &Synced, report: &Report, took: Duration) -> String {
    let (written, removed, seconds) = (synced.written.len(), synced.removed.len(), took.as_secs_f64());
    format!("{} ({written} written, {removed} removed) in {seconds:.2} s{}", contents(out, synced), warned(report))
}

fn contents(out: &Path, synced: &Synced) -> String {
    format!("{}: {}, {}", out.display(), count(synced.files, "file"), Bytes(synced.bytes))
}

pub fn json_line(command: &str, report: &Report, diagnostics: &[&Diagnostic], took: Duration) -> Value {
    let output = match &report.outcome {
        Outcome::Done { out, synced } => Some(json!({
            "path": out.to_string_lossy(), "files": synced.files, "bytes": synced.bytes,
            "written": synced.written.len(), "removed": synced.removed.len(), "parts": report.parts,
        })),
        Outcome::Checked { .. } | Outcome::Failed | Outcome::Refused => None,
    };
    let (hits, misses) = report.hits_and_misses();
    let stage = |Timing { stage, took, hits, misses }: &Timing| {
        let milliseconds = took.as_millis() as u64;
        json!({ "name": stage, "milliseconds": milliseconds, "hits": hits, "misses": misses })
    };
    json!({
        "ok": report.outcome.is_success(),
        "command": command,
        "target": report.target,
        "milliseconds": took.as_millis() as u64,
        "output": output,
        "download": report.download,
        "baseUrl": report.addresses.base_url,
        "manifests": report.addresses.manifests,
        "replacedSources": report.addresses.replaced_sources,
        "cache": { "hits": hits, "misses": misses },
        "stages": report.timings.iter().map(stage).collect::<Vec<_>>(),
        "diagnostics": diagnostics.iter().map(|diagnostic| diagnostic.to_json()).collect::<Vec<_>>(),
    })
}
