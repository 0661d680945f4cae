//! `aigrette publish`, and the file of `--report`. That is written after a failure too, when it is needed most.

use std::path::{Path, PathBuf};

use crate::pipeline::config::Config;
use crate::pipeline::session::Handover;
use crate::pipeline::{Outcome, Report, Request, session};
use crate::store::source::is_report;
use crate::store::{BOOKKEEPING, real_folder, real_path, staging};
use crate::{Diagnostic, ProjectPath, Result, report};

/// `report.html` becomes `report.fr.html` for the target `fr`.
pub fn report_file(file: &Path, target: Option<&str>) -> PathBuf {
    let extension = file.extension().unwrap_or_default().to_string_lossy();
    target.map_or_else(|| file.to_owned(), |target| file.with_extension(format!("{target}.{extension}")))
}

pub fn run(request: Request, file: Option<&Path>, handover: &mut Handover) -> Report {
    let Some(file) = file else { return session::run(&request, handover) };
    let name = match name_of(file, &request) {
        Ok(name) => name,
        Err(error) => return Report::new(Outcome::Refused, vec![error]),
    };
    let request = Request { is_traced: true, ..request };
    let mut run = session::run(&request, handover);
    if matches!(run.outcome, Outcome::Refused) {
        return run;
    }
    let _stage = request.progress.begin("report");
    let title = real_path(request.project).file_name().unwrap_or_default().to_string_lossy().into_owned();
    let title = request.target.map_or_else(|| title.clone(), |target| format!("{title} ({target})"));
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
    let outs = |config: Config| Vec::from_iter(config.outputs().map(|(_, out)| out).chain([request.out(&config)]));
    let outs = request.config().map(outs).unwrap_or_default();
    let is_output =
        |folder: &Path| folder.join(BOOKKEEPING).exists() || outs.iter().any(|out| real_path(out) == folder);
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
