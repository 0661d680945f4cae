//! Reads the numbers of a binary file. Reading past the end is an error, never a panic.

use super::limits::{cut_short, damaged};
use crate::Result;

/// The bytes that are still to be read.
#[derive(Clone, Copy)]
pub struct Cursor<'a, const IS_BIG_ENDIAN: bool>(pub &'a [u8]);

pub type BigEndian<'a> = Cursor<'a, true>;
pub type LittleEndian<'a> = Cursor<'a, false>;

macro_rules! numbers {
    ($($kind:ident),*) => {$(
        pub fn $kind(&mut self) -> Result<$kind> {
            self.array().map(if IS_BIG_ENDIAN { $kind::from_be_bytes } else { $kind::from_le_bytes })
        }
    )*};
}

impl<'a, const IS_BIG_ENDIAN: bool> Cursor<'a, IS_BIG_ENDIAN> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    numbers!(u8, u16, i16, u32, i32, u64);

    pub fn take(&mut self, count: impl TryInto<usize>) -> Result<&'a [u8]> {
        count.try_into().ok().and_then(|count| self.0.split_off(..count)).ok_or_else(cut_short)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (first, rest) = self.0.split_first_chunk().ok_or_else(cut_short)?;
        self.0 = rest;
        Ok(*first)
    }
}

/// Unpacks a zlib stream that holds exactly `size` bytes.
pub fn inflate(packed: &[u8], size: usize) -> Result<Vec<u8>> {
    let mut bytes = vec![0; size];
    match libdeflater::Decompressor::new().zlib_decompress(packed, &mut bytes) {
        Ok(written) if written == size => Ok(bytes),
        _ => Err(damaged("its compressed pixels cannot be unpacked")),
    }
}
