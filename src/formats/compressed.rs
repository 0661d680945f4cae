//! The `.gz` and `.br` siblings that a host serves in the place of a file.

use libdeflater::{CompressionLvl, Compressor};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::texture::Effort;
use crate::{Bytes, Contents, Diagnostic, Result};

/// Brotli takes about an hour for a larger file.
const LARGEST: u64 = 256 << 20;

/// How a sibling is compressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Compression {
    /// `name.gz`.
    Gzip,
    /// `name.br`.
    Brotli,
}

impl Compression {
    /// Both.
    pub const ALL: [Self; 2] = [Self::Gzip, Self::Brotli];

    /// What follows the name of the original.
    pub fn ending(self) -> &'static str {
        if self == Self::Gzip { ".gz" } else { ".br" }
    }

    /// The path of the original, if this one is named as a sibling.
    pub fn of(path: &str) -> Option<(&str, Self)> {
        Self::ALL.into_iter().find_map(|format| Some((path.strip_suffix(format.ending())?, format)))
    }

    /// The bytes of the sibling.
    pub fn compress(self, contents: &Contents, effort: Effort) -> Result<Vec<u8>> {
        if contents.size()? > LARGEST {
            let cause = format!("the file has {}, and the limit for compression is 256 MiB", Bytes(contents.size()?));
            return Err(Diagnostic::error(cause).help("list it under the command's `exclude`"));
        }
        let level = |levels: [i32; 3]| levels[usize::from(effort != Effort::Fast) + usize::from(effort == Effort::Max)];
        let (bytes, mut small) = (contents.bytes()?, Vec::new());
        match self {
            Self::Gzip => {
                let mut compressor = Compressor::new(CompressionLvl::new(level([6, 10, 12])).unwrap_or_default());
                small.resize(compressor.gzip_compress_bound(bytes.len()), 0);
                let length = compressor.gzip_compress(&bytes, &mut small)?;
                small.truncate(length);
            }
            #[cfg(feature = "encoders")]
            Self::Brotli => {
                let (quality, size_hint) = (level([5, 10, 11]), bytes.len());
                let options = brotli::enc::BrotliEncoderParams { quality, size_hint, ..Default::default() };
                brotli::BrotliCompress(&mut &*bytes, &mut small, &options)?;
            }
            #[cfg(not(feature = "encoders"))]
            Self::Brotli => return Err(Diagnostic::missing_feature("Brotli", "encoders")),
        }
        Ok(small)
    }
}
