//! `zip`: an archive whose bytes depend on the paths and the contents of its files alone.

use std::io::{Cursor, Write};

use aigrette::{Bytes, Command, Contents, Context, Diagnostic, File, Part, ProjectPath, Result, Seal};
use schemars::JsonSchema;
use serde::Deserialize;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipWriter};

use super::count;
use super::media::{is_compressed, is_served};
use super::pattern::Pattern;

/// Writes the files into a ZIP archive, which has no times or owners in it.
#[derive(Deserialize, JsonSchema)]
pub struct Zip {
    /// Where in the output to write, such as `game-{set:version}.zip`.
    file: Pattern,
    /// The folder whose files to take. Paths in the archive start there [default: the whole output]
    folder: Option<ProjectPath>,
    /// The second output whose files to take, and into which to write [default: the main output]
    part: Option<Part>,
}

impl Zip {
    pub fn checked(self) -> Result<Self> {
        self.file.check("file", &[]).map(|()| self)
    }
}

impl Command for Zip {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let (path, references) = (ProjectPath::new(&self.file.fill_path(&[], cx)?)?, cx.references()?);
        let start = self.folder.as_ref().map_or_else(String::new, |folder| format!("{folder}/"));
        let named = |file: &File| {
            Some((references.output_path(file.path().as_str()).strip_prefix(&start)?.to_owned(), file.clone()))
        };
        let mut files: Vec<(String, File)> = cx
            .files()
            .filter(|file| cx.selects(file) && is_served(file) && cx.part(file) == self.part.as_ref())
            .filter_map(named)
            .collect();
        files.sort_by(|a, b| a.0.cmp(&b.0));
        if files.is_empty() {
            let error = Diagnostic::error("the archive would be empty").file(&path);
            return Err(error.help("correct `include`, `folder` or `part`"));
        }
        let key: Vec<_> = files.iter().map(|(name, file)| (name, file.contents())).collect();
        let archive = cx.cached(&key, |work| {
            work.describe(&path, files.iter().map(|(_, file)| file));
            write(&files)
        })?;
        cx.report(Diagnostic::info(format!("{} in {path}, {}", count(files.len(), "file"), Bytes(archive.size()?))));
        files.iter().for_each(|(_, file)| cx.seal(file.path(), Seal::Digest));
        cx.create_file(&path, archive)?;
        cx.set_part(&path, self.part.clone());
        Ok(())
    }
}

fn write(files: &[(String, File)]) -> Result<Contents> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, file) in files {
        let method = if is_compressed(file.path()) { CompressionMethod::Stored } else { CompressionMethod::Deflated };
        let options = SimpleFileOptions::default()
            .compression_method(method)
            .last_modified_time(DateTime::default())
            .system(System::Unix)
            .unix_permissions(0o644)
            .large_file(file.contents().size()? >= 1 << 31);
        archive.start_file(name, options)?;
        // Whole, since what a compressor writes may depend on the pieces that it gets.
        archive.write_all(&file.contents().bytes()?)?;
    }
    Ok(archive.finish()?.into_inner().into())
}
