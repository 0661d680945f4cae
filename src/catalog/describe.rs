//! Tells which asset a file is: its type for the engine, its frames, and the files that are loaded with it.

use super::{Asset, Kind};
use crate::engines::Engine;
use crate::formats::{FileFormat, source_map};
use crate::refs::References;
use crate::{Context, File, ProjectPath, Result};

/// A larger file of an unknown format is taken for data, unread.
const LARGEST_READ: u64 = 16 << 20;

impl Asset {
    /// Whether games load such a file as an asset. Code, HTML pages and working files are none.
    #[doc(hidden)]
    pub fn is_possible(path: &ProjectPath) -> bool {
        use FileFormat::{Page, Script, Skin, Stylesheet};
        let is_code = matches!(FileFormat::of_name(path), Some(Page | Script | Skin | Stylesheet))
            || path.has_extension(&["md", "ts", "webmanifest"])
            || path.name().ends_with(".thm.json");
        !is_code && !source_map::is_named_so(path) && !path.is_working_file()
    }

    /// Whether the engine loads its companions with it, so that those need no keys.
    #[doc(hidden)]
    pub fn loads_companions(&self) -> bool {
        self.kind == Kind::Atlas || ["font", "spineAtlas", "audioSprite"].contains(&self.type_name.as_str())
    }

    /// Fills in what the file of its first variant tells. A type that it has already stays.
    #[doc(hidden)]
    pub fn describe(&mut self, engine: Engine, references: &References, cx: &Context) -> Result<()> {
        let Some(file) = self.file().and_then(|path| cx.file(path)) else { return Ok(()) };
        if self.type_name.is_empty() {
            self.type_name = match file.path().has_extension(&["fnt"]) {
                true => "font",
                false => {
                    let format = format_of(file, references, cx)?;
                    engine.rules().resource_type(format).unwrap_or_else(|| plain_type(format))
                }
            }
            .to_owned();
        }
        (self.kind, self.companions) = (Kind::of_type(&self.type_name), references.companions(file.path()));
        if self.kind == Kind::Atlas {
            self.frames = cx.atlas_summary(file).map_err(|error| error.file(file.path()))?.frames.unwrap_or_default();
            // A res manifest has a list of frames with commas between them.
            self.frames.retain(|frame| !frame.is_empty() && !frame.contains(','));
        }
        Ok(())
    }
}

fn format_of(file: &File, references: &References, cx: &Context) -> Result<FileFormat> {
    match FileFormat::of_name(file.path()).or_else(|| references.format(file.path())) {
        Some(format) => Ok(format),
        None if file.contents().size()? > LARGEST_READ => Ok(FileFormat::Binary),
        None => cx.cached_by_key(&(file.contents(), file.path().extension()), |work| {
            work.describe(format_args!("the type of {}", file.path()), [file]);
            Ok(FileFormat::of(file.path(), &file.contents().bytes()?))
        }),
    }
}

/// The type under which any engine hands the file to the game as data.
fn plain_type(format: FileFormat) -> &'static str {
    use FileFormat::*;
    match format {
        Binary | BinaryPlist | SpineBinary | Video => "bin",
        Xml | Skin | TiledXml | XmlFont | XmlParticles | StarlingAtlas | CocosPlist => "xml",
        Text | TextFont | SpineAtlas | Tpsheet | Page | HtmlPart | Script | Stylesheet | CssAtlas | GodotAtlas => {
            "text"
        }
        _ => "json",
    }
}
