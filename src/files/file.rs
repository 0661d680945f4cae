//! The handle that moves along the chain.

use super::Imported;
use crate::formats::Atlas;
use crate::{Contents, ProjectPath};
use std::sync::Arc;

/// A path and lazy contents. Cloning one is cheap and reads nothing.
///
/// ```
/// # use aigrette::{File, Result};
/// fn as_markdown(file: File) -> Result<File> {
///     let text = format!("# {}\n\n{}", file.path().stem(), file.contents().text()?);
///     let path = file.path().sibling(&format!("{}.md", file.path().stem()))?;
///     Ok(file.with_contents(text).with_path(path))
/// }
/// ```
#[derive(Clone, Debug)]
pub struct File {
    path: ProjectPath,
    pub(crate) origin: ProjectPath,
    contents: Contents,
    pub(crate) is_generated: bool,
    /// See [`Context::create_index`](crate::Context::create_index).
    pub(crate) is_index: bool,
    /// What it holds, if it is a descriptor from [`Context::create_descriptor`](crate::Context::create_descriptor).
    pub(crate) atlas: Option<Arc<Atlas>>,
    /// For the report, as JSON: the sprite that lost most, if the file is a lossy page.
    pub(crate) worst_sprite: Option<Contents>,
    pub(crate) offers: Vec<File>,
    imported: Option<Arc<Imported>>,
}

impl File {
    pub(crate) fn new(path: ProjectPath, contents: Contents) -> Self {
        Self {
            origin: path.clone(),
            path,
            contents,
            is_generated: false,
            is_index: false,
            atlas: None,
            worst_sprite: None,
            offers: Vec::new(),
            imported: None,
        }
    }

    /// An image that is made from an artist's file, and counts as a file of the project.
    #[doc(hidden)]
    pub fn of_import(path: ProjectPath, contents: Contents, imported: Imported) -> Self {
        Self { imported: Some(Arc::new(imported)), ..Self::new(path, contents) }
    }

    pub(crate) fn generated(path: ProjectPath, contents: Contents) -> Self {
        Self { is_generated: true, ..Self::new(path, contents) }
    }

    /// Where the file would be published now.
    pub fn path(&self) -> &ProjectPath {
        &self.path
    }

    /// The path under which it entered the chain, from the project or from a command. It never changes.
    pub fn origin(&self) -> &ProjectPath {
        &self.origin
    }

    /// Whether a command created it. Otherwise it comes from the project.
    pub fn is_generated(&self) -> bool {
        self.is_generated
    }

    /// The handle on its bytes.
    pub fn contents(&self) -> &Contents {
        &self.contents
    }

    /// What the artist's file says of this image, if `import` made it.
    #[doc(hidden)]
    pub fn imported(&self) -> Option<&Imported> {
        self.imported.as_deref()
    }

    /// The paths by which a glob of the config matches it: its path, its origin, and the file that it was imported from.
    #[doc(hidden)]
    pub fn known_paths(&self) -> impl Iterator<Item = &ProjectPath> {
        [&self.path, &self.origin].into_iter().chain(self.imported().map(|imported| &imported.source))
    }

    /// See [`Context::offer`](crate::Context::offer).
    #[doc(hidden)]
    pub fn offers(&self) -> &[Self] {
        &self.offers
    }

    /// The same file at another path. References do not follow: [`Context::rename`](crate::Context::rename) sees to those.
    #[must_use]
    pub fn with_path(self, path: ProjectPath) -> Self {
        Self { path, ..self }
    }

    /// The same file with other bytes.
    #[must_use]
    pub fn with_contents(mut self, contents: impl Into<Contents>) -> Self {
        if let Some(imported) = self.imported.as_mut().filter(|imported| imported.drawing.is_some()) {
            // Drawing the SVG again would undo the change.
            Arc::make_mut(imported).drawing = None;
        }
        Self { contents: contents.into(), offers: Vec::new(), ..self }
    }
}
