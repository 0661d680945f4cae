//! A browser fetches a service worker's precached files again only when the worker's bytes change. A precached script
//! that we rewrite names other hashed files in each release, so the worker gets a last line that changes with it. Workbox
//! also lists each file's MD5 as its `revision`, and that is updated.

use super::origins::{by_origin, replace_digests};
use crate::store::cache;
use crate::{Context, File, ProjectPath, Result};

const STAMP: &str = "\n// Precached files: ";

pub struct Workers(Vec<Worker>);

struct Worker {
    /// The origins of the worker, and of the scripts that it names, which may hold its list.
    scripts: Vec<ProjectPath>,
    /// What it may precache: as the project has each file, and as it was after the last command.
    files: Vec<(File, File)>,
}

impl Workers {
    pub fn find(cx: &Context) -> Self {
        let graph = cx.graph();
        let worker = |path: &ProjectPath| {
            let imports =
                graph.from(path).map(|to| to.to()).filter(|other| graph.is_service_worker(other) && *other != path);
            let scripts: Vec<_> = [path].into_iter().chain(imports).cloned().collect();
            // A list names a page as `./`, which is no reference.
            let is_named =
                |file: &&File| file.path().is_page() || graph.to(file.path()).any(|to| scripts.contains(to.from()));
            let files = cx.files().filter(is_named).filter(|file| !graph.is_service_worker(file.path()));
            Worker { files: files.map(|file| (file.clone(), file.clone())).collect(), scripts }
        };
        // A script that another imports is a part of that one.
        let is_top = |path: &&ProjectPath| {
            graph.to(path).all(|to| to.from() == *path || to.is_computed() || !graph.is_service_worker(to.from()))
        };
        Self(
            graph
                .documents()
                .map(|(path, _)| path)
                .filter(|path| graph.is_service_worker(path))
                .filter(is_top)
                .map(worker)
                .collect(),
        )
    }

    pub fn update(&mut self, cx: &mut Context) -> Result<()> {
        self.0.iter_mut().try_for_each(|worker| worker.update(cx))
    }
}

impl Worker {
    fn update(&mut self, cx: &mut Context) -> Result<()> {
        let (files, mut revisions) = (by_origin(cx), Vec::new());
        for (_, before) in &mut self.files {
            if let Some(now) = files.get(before.origin()).filter(|now| now.contents().differs(before.contents())) {
                revisions.push((md5(before, cx)?, md5(now, cx)?));
                *before = now.clone();
            }
        }
        let Some(worker) = files.get(&self.scripts[0]).filter(|_| !revisions.is_empty()) else { return Ok(()) };
        for script in self.scripts.iter().filter_map(|origin| files.get(origin)) {
            replace_digests(script, &revisions, cx)?;
        }

        let changed = self.files.iter().filter(|(source, now)| source.contents().differs(now.contents()));
        let stamp = cache::key(&Vec::from_iter(changed.map(|(_, now)| now.contents())))?.to_string();
        let stamp = format!("{STAMP}{}\n", &stamp[..16]);
        let mut bytes = cx.file(worker.path()).unwrap_or(worker).contents().bytes()?.into_owned();
        let last_line = bytes.len().saturating_sub(stamp.len());
        if bytes[last_line..].starts_with(STAMP.as_bytes()) {
            bytes.truncate(last_line);
        }
        cx.refresh(worker.path(), [bytes, stamp.into_bytes()].concat().into())
    }
}

fn md5(file: &File, cx: &Context) -> Result<String> {
    cx.cached_by_key(&("revision", file.contents()), |work| {
        work.describe(format_args!("the revision of {}", file.path()), [file]);
        file.contents().md5()
    })
}
