//! The edit list of an M4A file. It says which samples are the sound, and which an AAC encoder added around it.

use std::ops::Range;

/// The frames that are played, if the file has an edit list with one entry.
pub fn played(file: &[u8], rate: u32) -> Option<Range<u64>> {
    let movie = inside(file, b"moov").filter(|_| file.get(4..8) == Some(b"ftyp"))?;
    let (track, number) =
        (inside(movie, b"trak")?, |bytes: &[u8]| bytes.iter().fold(0, |all, &byte| all << 8 | u64::from(byte)));
    // The boxes of version 1 have 64-bit times.
    let width = |header: &[u8]| if header.first() == Some(&1) { 8 } else { 4 };
    let ticks_per_second =
        |header: &[u8]| Some(number(header.get(4 + 2 * width(header)..)?.get(..4)?)).filter(|&ticks| ticks > 0);
    let frames = |ticks: u64, header: &[u8]| Some(ticks.checked_mul(rate.into())? / ticks_per_second(header)?);

    let list = inside(inside(track, b"edts")?, b"elst").filter(|list| list.get(4..8).map(number) == Some(1))?;
    let (length, start) = list.get(8..8 + 2 * width(list))?.split_at(width(list));
    let start = frames(Some(number(start)).filter(|_| start[0] < 128)?, inside(inside(track, b"mdia")?, b"mdhd")?)?;
    let length = Some(frames(number(length), inside(movie, b"mvhd")?)?).filter(|&length| length > 0);
    Some(start..start.saturating_add(length.unwrap_or(u64::MAX)))
}

/// The contents of the first box of this type.
fn inside<'a>(mut boxes: &'a [u8], wanted: &[u8; 4]) -> Option<&'a [u8]> {
    loop {
        let (header, length) = match u32::from_be_bytes(*boxes.first_chunk()?) {
            1 => (16, u64::from_be_bytes(*boxes.get(8..)?.first_chunk()?).try_into().ok()?),
            length => (8, length as usize),
        };
        let (own, rest) = boxes.split_at_checked(length).filter(|_| length >= header)?;
        if own[4..8] == *wanted {
            return Some(&own[header..]);
        }
        boxes = rest;
    }
}
