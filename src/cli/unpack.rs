//! `aigrette unpack`: its summary.

use std::path::Path;
use std::process::ExitCode;

use serde_json::json;

use super::args::UnpackArguments;
use super::invocation::Invocation;
use super::summary::json_line;
use super::{annotations, print};
use crate::diagnostic::count;
use crate::pipeline::{Outcome, Report, interrupt};
use crate::unpack::{self, UnpackRequest};
use crate::{Diagnostic, Result, Severity};

/// Without `--verbose`, a list ends after this many.
const LISTED: usize = 20;

pub(super) fn run(
    arguments: &UnpackArguments,
    Invocation { common, progress, start, .. }: &Invocation,
) -> Result<ExitCode> {
    let UnpackArguments { inputs, out, overwrite, effort } = arguments;
    let request = UnpackRequest { inputs, out, overwrite: *overwrite, effort: *effort, strict: common.strict };
    let mut summary = unpack::run(&request, &progress.begin("unpack").tally);
    interrupt::check()?;

    let mut diagnostics = std::mem::take(&mut summary.diagnostics);
    let worst = diagnostics.iter().map(Diagnostic::severity).max();
    let is_ok = worst < Some(if common.strict { Severity::Warning } else { Severity::Error });
    for (word, files) in [("restored", &summary.restored), ("skipped", &summary.skipped)] {
        diagnostics.extend(files.iter().map(|file| Diagnostic::note(word).file(out.join(file).display())));
    }
    if let unused @ [_, ..] = &summary.unused_pages[..] {
        let (listed, rest) = unused.split_at(if common.verbose { unused.len() } else { unused.len().min(LISTED) });
        let more = if rest.is_empty() { "" } else { ", and others that `--verbose` names" };
        let line = format!("no descriptor uses {}: {}{more}", count(unused.len(), "page"), listed.join(", "));
        diagnostics.push(Diagnostic::info(line).command("unpack"));
    }
    let shown: Vec<_> = diagnostics.iter().filter(|one| common.verbose || one.severity() > Severity::Note).collect();
    let (restored, took) = (count(summary.restored.len(), "frame"), start.elapsed());
    let (from, megapixels) = (count(summary.descriptors, "descriptor"), summary.pixels as f64 / 1e6);
    let rest =
        format!("{} skipped, {} failed, in {:.2} s", summary.skipped.len(), summary.failed.len(), took.as_secs_f64());
    annotations::tell(&shown, Path::new(""));
    print::say(
        &shown,
        &format!("{}: {restored} restored from {from} ({megapixels:.1} megapixels), {rest}", out.display()),
    );
    if common.json {
        let mut line = json_line("unpack", &Report::new(Outcome::Failed, Vec::new()), &shown, took);
        let files = summary.restored.len();
        line["output"] = json!({ "path": out.to_string_lossy(), "files": files, "bytes": summary.bytes, "written": files, "removed": 0 });
        (line["ok"], line["unpack"]) = (is_ok.into(), json!(summary));
        print::emit(&line)?;
    }
    Ok(ExitCode::from(u8::from(!is_ok)))
}
