//! `compress`: writes `name.gz` and `name.br` beside each file that shrinks, for hosts that serve those in its place.

use aigrette::texture::Effort;
use aigrette::{Bytes, Command, Contents, Context, Diagnostic, File, ProjectPath, Result, Seal};
use libdeflater::{CompressionLvl, Compressor};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::media::{is_compressed, is_served};
use super::{count, no_encoders};

/// A smaller file fits one packet in any case.
const SMALLEST: u64 = 256;
/// The percent of a file's size that a sibling may have.
const WORTH_IT: u64 = 95;

/// Writes `.gz` and `.br` siblings of the files that shrink.
#[derive(Deserialize, JsonSchema)]
#[serde(default)]
pub struct Compress {
    /// The siblings to write.
    formats: Vec<Format>,
    /// The time to spend on compression.
    effort: Effort,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Format {
    Gzip,
    Brotli,
}

impl Default for Compress {
    fn default() -> Self {
        Self { formats: vec![Format::Gzip, Format::Brotli], effort: Effort::Balanced }
    }
}

impl Compress {
    pub fn checked(mut self) -> Result<Self> {
        self.formats.sort();
        self.formats.dedup();
        match self.formats[..] {
            [] => Err(Diagnostic::error("`formats` is empty").help("list `gzip`, `brotli` or both")),
            [.., Format::Brotli] if cfg!(not(feature = "encoders")) => no_encoders("`brotli` among the `formats`"),
            _ => Ok(self),
        }
    }

    fn sibling(&self, file: &File, format: Format, cx: &Context) -> Result<Option<(ProjectPath, Contents)>> {
        let path = ProjectPath::new(&format!("{}{}", file.path(), format.ending()))?;
        let small: Contents = cx.cached(&(format, file.contents()), |work| {
            work.describe(&path, [file]);
            Ok(format.compress(&file.contents().bytes()?, self.effort)?.into())
        })?;
        Ok((small.size()? * 100 <= file.contents().size()? * WORTH_IT).then_some((path, small)))
    }
}

impl Format {
    fn ending(self) -> &'static str {
        if self == Self::Gzip { ".gz" } else { ".br" }
    }

    fn compress(self, bytes: &[u8], effort: Effort) -> Result<Vec<u8>> {
        let level = |levels: [i32; 3]| levels[usize::from(effort != Effort::Fast) + usize::from(effort == Effort::Max)];
        let mut small = Vec::new();
        match self {
            Self::Gzip => {
                let mut compressor = Compressor::new(CompressionLvl::new(level([6, 10, 12])).unwrap_or_default());
                small.resize(compressor.gzip_compress_bound(bytes.len()), 0);
                let length = compressor.gzip_compress(bytes, &mut small)?;
                small.truncate(length);
            }
            #[cfg(feature = "encoders")]
            Self::Brotli => {
                let (quality, size_hint) = (level([5, 10, 11]), bytes.len());
                let options = brotli::enc::BrotliEncoderParams { quality, size_hint, ..Default::default() };
                brotli::BrotliCompress(&mut &*bytes, &mut small, &options)?;
            }
            #[cfg(not(feature = "encoders"))]
            Self::Brotli => return no_encoders("Brotli"),
        }
        Ok(small)
    }
}

/// The file that this is a sibling of, and its `Content-Encoding`. `find` gives the file at a path.
pub fn original<'a>(file: &File, find: impl Fn(&str) -> Option<&'a File>) -> Option<(&'a File, &'static str)> {
    let mut kinds = [(Format::Gzip, "gzip"), (Format::Brotli, "br")].into_iter().filter(|_| file.is_generated());
    kinds.find_map(|(format, encoding)| Some((find(file.path().as_str().strip_suffix(format.ending())?)?, encoding)))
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
