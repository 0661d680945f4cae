//! The page of `publish --report`. It needs no other file, and all that comes from a project reaches it as JSON.

mod atlases;
mod files;
mod groups;
mod outline;

use serde_json::{Value, json};

use crate::pipeline::progress::Timing;
use crate::pipeline::{Report, Trace};
use crate::store::source::REPORT_START;
use crate::{Diagnostic, Result, Severity};

/// The parts share one scope.
const SCRIPT: &str = concat!(
    "(() => {\n\"use strict\";\n",
    include_str!("page/elements.js"),
    include_str!("page/atlases.js"),
    include_str!("page/main.js"),
    "})();\n"
);

/// `title` is the name of the project.
pub fn page(title: &str, run: &Report) -> String {
    let stage = |Timing { stage, took, hits, misses }: &Timing| json!({ "name": stage, "milliseconds": took.as_secs_f64() * 1e3, "hits": hits, "misses": misses });
    let mut said = run.diagnostics.clone();
    let release =
        run.trace.as_ref().and_then(|trace| release(trace, &run.diagnostics).map_err(|error| said.push(error)).ok());
    let said = said.iter().filter(|one| one.severity() > Severity::Note).map(Diagnostic::to_json);
    let data = json!({
        "title": title,
        "ok": run.outcome.is_success(),
        "stages": run.timings.iter().map(stage).collect::<Value>(),
        "diagnostics": said.collect::<Value>(),
        "release": release,
        "download": run.download,
    });
    // With no `<` in it, nothing in the JSON can end its element.
    let (data, style) = (data.to_string().replace('<', "\\u003c"), include_str!("page/style.css"));
    format!(
        r#"{REPORT_START}
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>Release report</title>
<link rel="icon" href="data:,">
<style>{style}</style>
<body>
<noscript>This report needs JavaScript.</noscript>
<script type="application/json" id="data">{data}</script>
<script>{SCRIPT}</script>
"#
    )
}

fn release(trace: &Trace, said: &[Diagnostic]) -> Result<Value> {
    let (groups, (pages, files)) =
        rayon::join(|| groups::of(trace), || rayon::join(|| atlases::pages(trace.end()), || files::of(trace, said)));
    let (total, groups) = groups?;
    Ok(json!({ "total": total, "groups": groups, "pages": pages?, "files": files? }))
}
