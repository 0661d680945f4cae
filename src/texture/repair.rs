//! Fixes the faults of a PNG that Chromium forgives and our decoder does not, so that both see the same picture.

use std::borrow::Cow;

/// The file with no more `tRNS` entries than its palette has colours, and with an `IEND` if only that is missing.
/// Checksums are not updated, because the decoder ignores them.
pub(super) fn png(bytes: &[u8]) -> Cow<'_, [u8]> {
    let (mut at, mut colors, mut repaired) = (8, None, Cow::Borrowed(bytes));
    while let Some((length, rest)) = repaired.get(at..).and_then(<[u8]>::split_first_chunk)
        && let Some(&name) = rest.first_chunk::<4>()
    {
        let mut length = u32::from_be_bytes(*length) as usize;
        if rest.len().saturating_sub(8) < length || &name == b"IEND" {
            return repaired;
        }
        match (&name, colors) {
            // Other colour types may suggest a palette, and their `tRNS` is one colour.
            (b"PLTE", _) if repaired.get(25) == Some(&3) => colors = Some(length / 3),
            (b"tRNS", Some(colors)) if length > colors => {
                let file = repaired.to_mut();
                file.drain(at + 8 + colors..at + 8 + length);
                file[at..at + 4].copy_from_slice(&(colors as u32).to_be_bytes());
                length = colors;
            }
            _ => {}
        }
        at += length + 12;
    }
    repaired.to_mut().truncate(at);
    repaired.to_mut().extend(b"\0\0\0\0IEND\xAE\x42\x60\x82");
    repaired
}
