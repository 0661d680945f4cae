//! Each file that ever was in the chain, and what each command did to it.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Serialize;

use crate::pipeline::{Snapshot, Trace};
use crate::{Diagnostic, File, ProjectPath, Result, Severity};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Story {
    origin: String,
    /// `None` for one that a command made.
    source_size: Option<u64>,
    /// Its path and size at the end, unless it is gone.
    path: Option<ProjectPath>,
    size: Option<u64>,
    is_unused: bool,
    copy_of: Option<ProjectPath>,
    /// Each command, with what it did or said.
    events: Vec<(String, String)>,
}

/// In the order of their origins.
pub fn of(trace: &Trace, said: &[Diagnostic]) -> Result<Vec<Story>> {
    let mut stories = BTreeMap::<&ProjectPath, Story>::new();
    for source in &trace.sources {
        let story = stories.entry(source.origin()).or_default();
        story.source_size = Some(source.contents().size()?);
        if trace.start.file(source.path()).is_some_and(|fixed| fixed.contents().differs(source.contents())) {
            story.events.push(("references".to_owned(), "tidied".to_owned()));
        }
    }
    let mut notes = HashMap::<_, Vec<&str>>::default();
    for one in said.iter().filter(|one| one.severity() != Severity::Info) {
        notes.entry((one.command_name(), one.file_path())).or_default().push(one.cause());
    }
    for (command, before, after) in trace.transitions() {
        let mut both = BTreeMap::<_, [Option<&File>; 2]>::new();
        for (side, snapshot) in [before, after].into_iter().enumerate() {
            snapshot.files.iter().for_each(|file| both.entry(file.origin()).or_default()[side] = Some(file));
        }
        let holders = holders(before, after);
        for (origin, [old, new]) in both {
            let path = old.or(new).map(|file| file.path().as_str());
            let notes = notes.remove(&(Some(command), path)).into_iter().flatten().map(str::to_owned);
            let events = describe_change(old, new, &holders).into_iter().chain(notes);
            stories.entry(origin).or_default().events.extend(events.map(|event| (command.to_owned(), event)));
        }
    }
    for file in &trace.end().files {
        let story = stories.entry(file.origin()).or_default();
        (story.path, story.size) = (Some(file.path().clone()), Some(file.contents().size()?));
    }
    let sources: Vec<&File> = trace.sources.iter().collect();
    trace.unused(&sources).into_iter().for_each(|file| stories.entry(file.origin()).or_default().is_unused = true);
    for (file, first) in trace.copies(&sources) {
        stories.entry(file.origin()).or_default().copy_of = Some(first.clone());
    }
    Ok(stories.into_iter().map(|(origin, story)| Story { origin: origin.to_string(), ..story }).collect())
}

fn describe_change(old: Option<&File>, new: Option<&File>, holders: &HashMap<ProjectPath, String>) -> Option<String> {
    Some(match (old, new) {
        (None, _) => "created".to_owned(),
        (Some(old), None) => holders.get(old.path()).cloned().unwrap_or_else(|| "taken out".to_owned()),
        (Some(old), Some(new)) => match (old.contents().differs(new.contents()), old.path() != new.path()) {
            (true, true) => format!("changed, and renamed to {}", new.path()),
            (false, true) => format!("renamed to {}", new.path()),
            (true, false) => "changed".to_owned(),
            (false, false) => return None,
        },
    })
}

/// What became of each resource's file, if the resource is a frame now.
fn holders(before: &Snapshot, after: &Snapshot) -> HashMap<ProjectPath, String> {
    let names = after.graph.names();
    let resources = before.graph.manifests().flat_map(|(path, all)| all.resources.iter().map(move |one| (path, one)));
    let merged = resources.filter_map(|(manifest, resource)| {
        // For Phaser and Pixi, the frame `walk` of the atlas `hero` was the resource `hero/walk`.
        let by_short_key =
            || resource.name().rsplit_once('/').and_then(|(atlas, frame)| names.holder(&format!("{atlas}.{frame}")));
        let holder = names.holder(resource.name()).or_else(by_short_key)?;
        let story = format!("merged into the atlas `{}`", holder.name());
        Some((before.graph.resource_file(manifest, resource)?, story))
    });
    merged.collect()
}
