//! What is wrong with the strong links. Each fault has its file and its line.

use std::borrow::Cow;
use std::collections::HashMap;

use super::References;
use super::link::{Link, Strength};
use crate::formats::url;
use crate::{Diagnostic, ProjectPath};

/// The bytes of the files that have faults, each read once.
type Texts<'a> = HashMap<&'a ProjectPath, Cow<'a, [u8]>>;

impl References {
    /// The links that lead to no file: each with its file, its URL and what to say of it.
    pub(crate) fn dangling(&self) -> Vec<(&ProjectPath, &str, Diagnostic)> {
        let (mut faults, mut texts) = (Vec::new(), Texts::new());
        for (from, index) in &self.unresolved {
            let link = &self.scanned[from].document.links[*index];
            let fault = if url::is_external(&link.url) || url::is_external(&link.prefix) {
                continue;
            } else if self.is_manifest(from) && self.resolver.escapes(from, link) {
                Diagnostic::error(format!("`{}` leaves the output folder", link.url))
                    .help("move the file into the project, and correct the URL")
            } else {
                Diagnostic::warning(format!("`{}` is missing", link.url))
                    .help("restore the file, add it to `input`, or remove the reference")
            };
            faults.push((from, link.url.as_str(), self.locate(fault, from, link, &mut texts)));
        }
        faults
    }

    /// A warning for each link that finds its file only where letter case is ignored.
    pub(crate) fn misspelt(&self) -> Vec<Diagnostic> {
        let (mut faults, mut texts) = (Vec::new(), Texts::new());
        for reference in self.all.iter().filter(|reference| !reference.found.exact) {
            let link = self.link(reference);
            if link.strength == Strength::Strong {
                let cause = format!("`{}` differs in letter case from the file {}", link.url, reference.to());
                let fault = Diagnostic::warning(cause).help("make them agree, since most servers tell them apart");
                faults.push(self.locate(fault, reference.from(), link, &mut texts));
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
        let text = texts.entry(file).or_insert_with(|| self.scanned[file].contents.bytes().unwrap_or_default());
        fault.file(file).at(text, link.span.start)
    }
}
