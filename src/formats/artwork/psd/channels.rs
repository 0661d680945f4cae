//! Unpacks the channels of a Photoshop file to 8-bit samples.

use super::super::cursor::{BigEndian, inflate};
use super::super::limits::damaged;
use crate::Result;
use crate::texture::Size;

/// How a file stores its numbers.
#[derive(Clone, Copy)]
pub struct Storage {
    /// The bytes of a sample: 1 or 2.
    pub depth: usize,
    /// Whether it is a PSB, in which some lengths are twice as wide.
    pub is_large: bool,
}

impl Storage {
    pub fn length(self, from: &mut BigEndian) -> Result<u64> {
        if self.is_large { from.u64() } else { from.u32().map(u64::from) }
    }

    /// An error if the data ends before its last channel does. It unpacks only what has no stated length.
    pub fn check_whole(self, data: &[u8], size: Size, channels: usize) -> Result<()> {
        let (mut from, rows) = (BigEndian::new(data), size.h as usize * channels);
        match from.u16()? {
            0 => from.take(rows * size.w as usize * self.depth).map(drop),
            1 => self.packed_rows(from, rows).map(drop),
            _ => self.unpack(data, size, channels, 0).map(drop),
        }
    }

    /// The first `wanted` of the `channels` in this data, one after the other.
    pub fn unpack(self, data: &[u8], size: Size, channels: usize, wanted: usize) -> Result<Vec<u8>> {
        if size.area() == 0 {
            return Ok(Vec::new());
        }
        let (mut from, width, height) = (BigEndian::new(data), size.w as usize * self.depth, size.h as usize);
        let mut bytes = match from.u16()? {
            0 => from.take(width * height * wanted)?.to_vec(),
            1 => {
                let mut bytes = Vec::new();
                for row in &self.packed_rows(from, height * channels)?[..height * wanted] {
                    unpack_runs(BigEndian::new(row), width, &mut bytes)?;
                }
                bytes
            }
            2 => inflate(from.0, width * height * channels)?,
            3 => {
                let mut bytes = inflate(from.0, width * height * channels)?;
                bytes.chunks_mut(width).for_each(|row| self.add_up(row));
                bytes
            }
            other => return Err(damaged(format_args!("its pixels have the unknown compression {other}"))),
        };
        bytes.truncate(width * height * wanted);
        let narrow = |wide: &[u8; 2]| ((u32::from(u16::from_be_bytes(*wide)) + 128) / 257) as u8;
        Ok(if self.depth == 2 { bytes.as_chunks().0.iter().map(narrow).collect() } else { bytes })
    }

    /// The lengths of all rows come before the first row.
    fn packed_rows(self, mut from: BigEndian<'_>, rows: usize) -> Result<Vec<&[u8]>> {
        let mut lengths = BigEndian::new(from.take(rows * if self.is_large { 4 } else { 2 })?);
        (0..rows).map(|_| from.take(if self.is_large { lengths.u32()? } else { lengths.u16()?.into() })).collect()
    }

    /// Under "ZIP with prediction" each sample is stored as its difference from the one before.
    fn add_up(self, row: &mut [u8]) {
        let mut sum = 0u16;
        for sample in row.chunks_mut(self.depth) {
            sum = sum.wrapping_add(sample.iter().fold(0, |value, &byte| value << 8 | u16::from(byte)));
            sample.copy_from_slice(&sum.to_be_bytes()[2 - self.depth..]);
        }
    }
}

/// Appends one row in the PackBits encoding.
fn unpack_runs(mut row: BigEndian, width: usize, bytes: &mut Vec<u8>) -> Result<()> {
    let end = bytes.len() + width;
    while bytes.len() < end && !row.0.is_empty() {
        match usize::from(row.u8()?) {
            128 => {}
            count @ ..128 => bytes.extend(row.take(count + 1)?),
            count => bytes.resize(bytes.len() + 257 - count, row.u8()?),
        }
    }
    if bytes.len() == end { Ok(()) } else { Err(damaged("a row of its pixels has the wrong length")) }
}
