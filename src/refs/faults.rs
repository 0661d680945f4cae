//! What is wrong with the strong links. Each fault has its file and its line.

use std::collections::HashMap;

use super::References;
use super::graph::Unresolved;
use super::link::{Link, Role, Strength};
use crate::diagnostic::Cursor;
use crate::formats::url;
use crate::{Diagnostic, ProjectPath};

/// The files that have faults, each read once.
type Texts<'a> = HashMap<&'a ProjectPath, Cursor<'a>>;

impl References {
    /// The links that lead to no file: each with its file, its URL and what to say of it.
    pub(crate) fn dangling(&self) -> Vec<(&ProjectPath, &str, Diagnostic)> {
        let (mut faults, mut texts) = (Vec::new(), Texts::new());
        for Unresolved { from, link, elsewhere } in &self.unresolved {
            let link = &self.scanned[from].document.links[*link];
            let fault = if url::is_external(&link.url) || url::is_external(&link.prefix) {
                continue;
            } else if self.is_manifest(from) && self.resolver.escapes(from, link) {
                Diagnostic::error(format!("`{}` leaves the output folder", link.url))
                    .help("move the file into the project, and correct the URL")
            } else if let Some(other) = elsewhere {
                Diagnostic::warning(format!("`{}` is not where this file says, so {other} is left as it is", link.url))
                    .help("if that file is meant, write the URL from this file's folder")
            } else {
                Diagnostic::warning(format!("`{}` is missing", link.url))
                    .help("restore the file, add it to `input`, or remove the reference")
            };
            faults.push((from, link.url.as_str(), self.locate(fault, from, link, &mut texts)));
        }
        faults
    }

    /// A warning for each link that finds its file only where letter case is ignored, and for each resource that
    /// is listed as an atlas but is none.
    pub(crate) fn mistakes(&self) -> Vec<Diagnostic> {
        let (mut faults, mut texts) = (Vec::new(), Texts::new());
        for reference in self.all.iter().filter(|reference| !reference.found.exact) {
            let link = self.link(reference);
            if link.strength == Strength::Strong {
                let cause = format!("`{}` differs in letter case from the file {}", link.url, reference.to());
                let fault = Diagnostic::warning(cause).help("make them agree, since most servers tell them apart");
                faults.push(self.locate(fault, reference.from(), link, &mut texts).file(reference.from()));
            }
        }
        for (path, manifest) in self.manifests() {
            for resource in manifest.resources.iter().filter(|resource| ["sheet", "pct"].contains(&resource.kind())) {
                if let Some(file) =
                    self.resource_file(path, resource).filter(|file| !matches!(self.role(file), Some(Role::Sheet)))
                {
                    let cause = format!(
                        "`{}` has the type `{}`, but {file} is broken or of another format",
                        resource.name(),
                        resource.kind()
                    );
                    faults
                        .push(resource.locate(
                            Diagnostic::warning(cause).file(path).help("export it again, or correct the type"),
                        ));
                }
            }
        }
        faults
    }

    fn locate<'a>(
        &'a self,
        fault: Diagnostic,
        file: &'a ProjectPath,
        link: &Link,
        texts: &mut Texts<'a>,
    ) -> Diagnostic {
        let text =
            texts.entry(file).or_insert_with(|| Cursor::new(self.scanned[file].contents.bytes().unwrap_or_default()));
        fault.position(Some(text.seek(link.span.start)))
    }
}
