//! What a command needs in order to put images in the place of an artist's file.

use crate::{Context, File, ProjectPath, Result};

impl Context {
    /// Adds imported images. They count as files of the project, so paths that code computes match them too. For `on_finish` only.
    #[doc(hidden)]
    pub fn add_imported(&mut self, images: Vec<File>) -> Result<()> {
        self.environment.scanner.add_originals(images.iter().map(|image| image.origin().clone()).collect());
        // A path that code computes from a folder's name matched the artist's file only by chance, if it matches the image too.
        self.stand_ins
            .extend(images.iter().filter_map(|image| Some((image.imported()?.source.clone(), image.path().clone()))));
        self.imported.extend(images.iter().cloned());
        images.into_iter().try_for_each(|image| self.insert(image))
    }

    /// Each string that may be a URL in the source files of a game whose page a bundler builds, with its file. A `*` stands
    /// for a part that code computes.
    #[doc(hidden)]
    pub fn outside_urls(&self) -> Result<Vec<(ProjectPath, String)>> {
        let code = self.outside_code()?;
        Ok(code
            .iter()
            .flat_map(|(path, code)| code.links.iter().map(|link| (path.clone(), link.url.clone())))
            .collect())
    }
}
