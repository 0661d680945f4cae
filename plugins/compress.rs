//! `compress`: writes `name.gz` and `name.br` beside each file that shrinks, for hosts that serve those in its place.

use aigrette::formats::compressed::Compression;
use aigrette::texture::Effort;
use aigrette::{Bytes, Command, Contents, Context, Diagnostic, File, ProjectPath, Result, Seal, count};

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use super::media::{is_compressed, is_served};
use super::refusal::no_feature;

/// A smaller file fits one packet in any case.
const SMALLEST: u64 = 256;
/// The percent of a file's size that a sibling may have.
const WORTH_IT: u64 = 95;

/// Writes `.gz` and `.br` siblings of the files that shrink.
#[derive(Deserialize, JsonSchema)]
#[serde(default)]
pub struct Compress {
    /// The siblings to write.
    formats: Vec<Compression>,
    /// The time to spend on compression.
    effort: Effort,
}

impl Default for Compress {
    fn default() -> Self {
        Self { formats: vec![Compression::Gzip, Compression::Brotli], effort: Effort::Balanced }
    }
}

impl Compress {
    pub fn checked(mut self) -> Result<Self> {
        self.formats.sort();
        self.formats.dedup();
        match self.formats[..] {
            [] => Err(Diagnostic::error("`formats` is empty").help("list `gzip`, `brotli` or both")),
            [.., Compression::Brotli] if cfg!(not(feature = "encoders")) => {
                no_feature("`brotli` among the `formats`", "encoders")
            }
            _ => Ok(self),
        }
    }

    fn sibling(&self, file: &File, format: Compression, cx: &Context) -> Result<Option<(ProjectPath, Contents)>> {
        let path = ProjectPath::new(&format!("{}{}", file.path(), format.ending()))?;
        let small: Contents = cx.cached_by_key(&(format, self.effort, file.contents()), |work| {
            work.describe(&path, [file]);
            Ok(format.compress(file.contents(), self.effort).map_err(|error| error.file(file.path()))?.into())
        })?;
        Ok((small.size()? * 100 <= file.contents().size()? * WORTH_IT).then_some((path, small)))
    }
}

/// The file that this is a sibling of, and its `Content-Encoding`. `find` gives the file at a path.
pub fn original<'a>(file: &File, find: impl Fn(&str) -> Option<&'a File>) -> Option<(&'a File, &'static str)> {
    let (path, format) = Compression::of(file.path().as_str()).filter(|_| file.is_generated())?;
    Some((find(path)?, if format == Compression::Gzip { "gzip" } else { "br" }))
}

impl Command for Compress {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let may_shrink =
            |file: &&File| !is_compressed(file.path()) && file.contents().size().is_ok_and(|size| size >= SMALLEST);
        let files = cx.files().filter(|file| cx.selects(file) && is_served(file)).filter(may_shrink);
        let jobs: Vec<_> = files.flat_map(|file| self.formats.iter().map(|&format| (file.clone(), format))).collect();
        cx.expect_work(jobs.len());
        let siblings: Vec<_> =
            jobs.par_iter().with_max_len(1).map(|(file, format)| self.sibling(file, *format, cx)).collect();
        let mut totals = self.formats.iter().map(|&format| (format, 0, 0, 0)).collect::<Vec<_>>();
        for ((file, format), sibling) in jobs.iter().zip(siblings) {
            let Some((path, small)) = sibling? else { continue };
            for (_, number, before, after) in totals.iter_mut().filter(|total| total.0 == *format) {
                (*number, *before, *after) = (*number + 1, *before + file.contents().size()?, *after + small.size()?);
            }
            // The project may have a sibling of its own.
            cx.file(&path).is_some().then(|| cx.remove(&path)).transpose()?;
            cx.create_file(&path, small)?;
            cx.seal(file.path(), Seal::Digest);
            cx.seal(&path, cx.sealed(file.path()).unwrap_or(Seal::Digest));
            cx.set_part(&path, cx.part(file).cloned());
        }
        for (format, number, before, after) in totals {
            let files = count(number, &format!("{} file", format.ending()));
            cx.report(Diagnostic::info(format!("{files}, {} to {}", Bytes(before), Bytes(after))));
        }
        Ok(())
    }
}
