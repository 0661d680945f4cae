//! What `init` does about Aseprite and Photoshop files. Such a file is often a sketch, or the source of an image that the artist
//! exports by hand. So `init` imports only what is surely missing from the game, and mentions the rest.

use std::path::Path;

use super::init_text::{line, list, quote};
use crate::diagnostic::count;
use crate::formats::artwork::ArtFormat;
use crate::globs::escape;
use crate::store::selection::Selection;
use crate::store::source::{self, Listing, Source};
use crate::texture::Image;
use crate::{Diagnostic, Globs};

/// The command `import` for the Aseprite files in the folder that `scan` lists, unless each has been exported already.
pub fn import_command(folder: &str, listing: &Listing) -> String {
    let images = listing.files.iter().filter(|file| file.path.has_extension(Image::EXTENSIONS));
    // `hero.png`, `hero-sheet.png` and `hero1.png` may all be exports of `hero.aseprite`.
    let is_exported = |art: &Source| images.clone().any(|image| image.path.stem().starts_with(art.path.stem()));
    // Adobe's palettes have the extension `.ase` too.
    let is_palette = |art: &Source| art.contents.start(4).is_ok_and(|start| start == b"ASEF");
    let art = listing.files.iter().filter(|file| ArtFormat::of(&file.path) == Some(ArtFormat::Aseprite));
    let (skipped, wanted): (Vec<_>, Vec<_>) =
        art.filter(|art| art.path.lies_under(folder)).partition(|art| is_exported(art) || is_palette(art));
    if wanted.is_empty() {
        return String::new();
    }
    let include = quote(&format!("{}/**/*.{{ase,aseprite}}", escape(folder)));
    let skipped: Vec<String> = skipped.iter().map(|art| escape(art.path.as_str())).collect();
    let exclude = line(!skipped.is_empty(), format!("exclude = {}  # these seem to have exports", list(&skipped)));
    format!(
        r#"# Aseprite files become frames and animations. Without `include`, Photoshop and SVG files are imported too.
[[publish.commands]]
use = "import"
include = [{include}]
{exclude}
"#
    )
}

/// Tells of `import`, if the game has files for it and the new `config` does not use it.
pub fn hint(dir: &Path, config: &str) -> Option<Diagnostic> {
    let input = Globs::new(["**/*.{ase,aseprite,psb,psd}"]).ok().filter(|_| !config.contains("use = \"import\""))?;
    let found = source::list(dir, &Selection { input: Some(input), ..Selection::default() }, &Default::default()).files;
    let files = count(found.len(), "Aseprite or Photoshop file");
    let text = format!("found {files}, such as {}; the command `import` turns those into images", found.first()?.path);
    Some(Diagnostic::info(text).command("init"))
}
