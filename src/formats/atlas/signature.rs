//! The words that Aigrette puts at the start of a descriptor. Other packers write the same formats, and `pack` may replace
//! only its own files.

pub(crate) const SIGNATURE: &str = "Made by Aigrette";

pub(crate) fn is_signed(bytes: &[u8]) -> bool {
    // A property list has a long header before it.
    const REACH: usize = 320;
    bytes[..bytes.len().min(REACH)].windows(SIGNATURE.len()).any(|words| words == SIGNATURE.as_bytes())
}
