//! `aigrette publish`, and the file of `--report`. That is written after a failure too, when it is needed most.

use std::path::Path;

use crate::pipeline::config::Config;
use crate::pipeline::{Outcome, Report, Request, session};
use crate::store::source::is_report;
use crate::store::{BOOKKEEPING, real_folder, real_path, staging};
use crate::{Diagnostic, ProjectPath, Result, report};

pub fn run(request: Request, file: Option<&Path>) -> Report {
    let Some(file) = file else { return session::run(&request) };
    let name = match name_of(file, &request) {
        Ok(name) => name,
        Err(error) => return Report::new(Outcome::Refused, vec![error]),
    };
    let request = Request { is_traced: true, ..request };
    let mut run = session::run(&request);
    if matches!(run.outcome, Outcome::Refused) {
        return run;
    }
    let _stage = request.progress.begin("report");
    let title = real_path(request.project).file_name().unwrap_or_default().to_string_lossy().into_owned();
    let page = report::page(&title, &run).into();
    match staging::overwrite(&real_folder(file), vec![(&name, &page)]) {
        Ok(()) => run.diagnostics.push(Diagnostic::info(format!("wrote {}", file.display())).command("report")),
        Err(error) => {
            run.diagnostics.push(error);
            run.outcome = Outcome::Failed;
        }
    }
    run
}

/// It refuses to overwrite anything but an earlier report, a place in an output, and a name under which a run would take it for input.
fn name_of(file: &Path, request: &Request) -> Result<ProjectPath> {
    let refuse = |cause, remedy| Diagnostic::error(cause).file(file.display()).help(remedy);
    let out = Config::load(request.project, request.setup).ok().map(|config| request.out(&config));
    let is_output =
        |folder: &Path| folder.join(BOOKKEEPING).exists() || out.as_ref().is_some_and(|out| real_path(out) == folder);
    if real_folder(file).ancestors().any(is_output) {
        return Err(refuse(
            "the report would lie in an output folder, and be published",
            "write it beside that folder",
        ));
    }
    if file.metadata().is_ok_and(|found| !found.is_file() || found.len() > 0 && !is_report(file)) {
        return Err(refuse("this is there already, and is no report", "give `--report` another name"));
    }
    let name = file.file_name().and_then(|name| ProjectPath::new(name.to_str()?).ok()).filter(ProjectPath::is_page);
    name.ok_or_else(|| refuse("the report is a page, and this is no name of one", "end it in .html"))
}
