//! `zip`: an archive whose bytes depend on the paths and the contents of its files alone.

use std::io::{BufWriter, Seek, Write};

use aigrette::{Bytes, Command, Contents, Context, Diagnostic, File, Part, ProjectPath, Result, Seal, count};
use schemars::JsonSchema;
use serde::Deserialize;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipWriter};

use super::media::{is_compressed, is_served};
use super::pattern::Pattern;
use super::refusal::refuse;

const PIECE: usize = 1 << 16;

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
        files.iter().try_for_each(|(name, file)| check_name(name).map_err(|error| error.file(file.path())))?;
        let key: Vec<_> = files.iter().map(|(name, file)| (name, file.contents())).collect();
        let archive = cx.cached_by_key(&key, |work| {
            work.describe(&path, files.iter().map(|(_, file)| file));
            Contents::written_by(|archive| write(&files, BufWriter::new(archive)))
        })?;
        cx.report(Diagnostic::info(format!("{} in {path}, {}", count(files.len(), "file"), Bytes(archive.size()?))));
        files.iter().for_each(|(_, file)| cx.seal(file.path(), Seal::Digest));
        cx.create_index(&path, archive)?;
        cx.set_part(&path, self.part.clone());
        Ok(())
    }
}

/// An error for a name that Windows would unpack outside the archive's folder.
fn check_name(name: &str) -> Result<()> {
    // Windows drops the dots and spaces at the end of a name, so `.. ` is the parent folder.
    let climbs = name.split('/').any(|part| part.trim_end_matches(['.', ' ']).is_empty());
    if climbs || name.contains(['\\', ':']) {
        let cause = "Windows reads a backslash, a colon or a name of dots as a way to another folder";
        return refuse(cause, "rename the file, or list it under `exclude`");
    }
    Ok(())
}

fn write(files: &[(String, File)], target: impl Write + Seek) -> Result<()> {
    let mut archive = ZipWriter::new(target);
    for (name, file) in files {
        let method = if is_compressed(file.path()) { CompressionMethod::Stored } else { CompressionMethod::Deflated };
        let options = SimpleFileOptions::default()
            .compression_method(method)
            .last_modified_time(DateTime::default())
            .system(System::Unix)
            .unix_permissions(0o644)
            .large_file(file.contents().size()? >= 1 << 31);
        archive.start_file(name, options)?;
        // What a compressor writes may depend on the pieces that it gets, so those always have one size.
        let mut piece = Vec::with_capacity(PIECE);
        file.contents().stream(|mut bytes| {
            while let Some((head, rest)) = bytes.split_at_checked(PIECE - piece.len()) {
                piece.extend_from_slice(head);
                archive.write_all(&piece)?;
                piece.clear();
                bytes = rest;
            }
            piece.extend_from_slice(bytes);
            Ok(())
        })?;
        archive.write_all(&piece)?;
    }
    Ok(archive.finish()?.flush()?)
}
