//! Removes a project's output and its cache, and nothing that anyone else put beside them.

use super::config::Config;
use super::{Outcome, Report, Request};
use crate::store::output::{Output, Synced};
use crate::store::{BOOKKEEPING, cache};
use crate::{Diagnostic, Result};

/// Cleans every output and the cache. With the request's `out` or with `targets`, it cleans only those outputs; the
/// targets share the cache, so that then stays.
pub fn run(request: &Request, targets: &[String]) -> Report {
    let &Request { project, out, on_wait, .. } = request;
    let config = match Config::load_all(project, request.setup, &request.values) {
        Ok(config) => config,
        Err(errors) => return Report::new(Outcome::Refused, errors),
    };
    if let Some(name) = targets.iter().find(|name| config.targets().all(|known| known != *name)) {
        return Report::new(Outcome::Refused, vec![Diagnostic::unknown("target", name, config.targets())]);
    }
    let is_chosen = |target: Option<&str>| targets.is_empty() || targets.iter().any(|name| Some(&**name) == target);
    let chosen = || config.outputs().filter(|(target, _)| is_chosen(*target)).map(|(_, out)| out).collect();
    let cache = request.cache.clone().filter(|_| targets.is_empty());
    let (mut synced, mut outcomes) = (Synced::default(), Vec::<Result<Option<String>>>::new());
    for folder in out.map_or_else(chosen, |out| vec![out.to_owned()]) {
        outcomes.push(if folder.join(BOOKKEEPING).exists() {
            // A link to the folder must still lead somewhere.
            let cleared = Output::open(&folder, project, None, on_wait)
                .and_then(|output| output.clear(folder.components().as_path().is_symlink()));
            cleared.map(|cleared| {
                synced.removed.extend(cleared.removed);
                let rest = match &cleared.edited[..] {
                    [] if folder.join(BOOKKEEPING).exists() => {
                        ", and left the files that Aigrette did not write".to_owned()
                    }
                    [] => String::new(),
                    [only] => format!(", and left {only}, which was changed after Aigrette wrote it"),
                    [first, others @ ..] => format!(
                        ", and left {first} and {} more, which were changed after Aigrette wrote them",
                        others.len()
                    ),
                };
                Some(format!("removed the output in {}{rest}", folder.display()))
            })
        } else {
            Ok(folder.exists().then(|| format!("left {} as it is: Aigrette did not write it", folder.display())))
        });
    }
    outcomes.extend(
        cache.map(|place| Ok(cache::clear(&place)?.then(|| format!("removed the cache in {}", place.display())))),
    );

    let failed = outcomes.iter().any(Result::is_err);
    let said = outcomes.into_iter().filter_map(Result::transpose);
    let diagnostics =
        said.map(|outcome| outcome.map_or_else(|error| error, |text| Diagnostic::info(text).command("clean")));
    let outcome = if failed { Outcome::Failed } else { Outcome::Done { out: project.to_owned(), synced } };
    Report::new(outcome, diagnostics.collect())
}
