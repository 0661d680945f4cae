//! A deflate coder for filtered scanlines that looks for a match once per pixel, not once per byte.
//!
//! No crate is both as quick and as tight. fdeflate has a fixed code and finds no matches, so like frames side by side
//! gain nothing, and libdeflate's lowest level takes twice as long for about the same size.

use super::huffman::{Bits, Code, write_header};

const WINDOW: usize = 1 << 15;
const HASH_BITS: u32 = 13;
const LONGEST: usize = 258;
const END: usize = 256;

/// Some literals, and then a match unless its length is 0.
#[derive(Clone, Copy)]
struct Match {
    literals: u32,
    length: u16,
    distance: u16,
}

/// One block that ends on a byte, of lines that each have a filter type and pixels of three or four bytes.
pub(super) fn deflate(lines: &[u8], line: usize, step: usize, is_last: bool) -> Vec<u8> {
    let sequences = if step == 4 { parse::<4>(lines, line) } else { parse::<3>(lines, line) };
    let (symbols, distances) = codes(lines, &sequences);
    let room: usize = sequences.iter().map(|sequence| sequence.literals as usize * 14 + 48).sum();
    let mut bits = Bits::with_room(room / 8 + 512);
    write_header(&mut bits, &symbols, &distances, is_last);
    let lengths: [(u64, u32); LONGEST + 1] = std::array::from_fn(|length| {
        let (symbol, extra, count) = length_symbol(length.max(3));
        symbols.followed_by(symbol, extra, count)
    });
    let mut rest = lines;
    for &Match { literals, length, distance } in &sequences {
        let (fours, others) = rest[..literals as usize].as_chunks::<4>();
        for four in fours {
            let (word, count) = four.iter().fold((0, 0), |(word, count), &byte| {
                let (more, added) = symbols.of(byte.into());
                (word | more << count, count + added)
            });
            bits.put(word, count);
        }
        for &byte in others {
            let (word, count) = symbols.of(byte.into());
            bits.put(word, count);
        }
        if length > 0 {
            let (symbol, extra, count) = distance_symbol(distance);
            let (first, second) = (lengths[usize::from(length)], distances.followed_by(symbol, extra, count));
            bits.put(first.0 | second.0 << first.1, first.1 + second.1);
        }
        rest = &rest[literals as usize + usize::from(length)..];
    }
    let (word, count) = symbols.of(END);
    bits.put(word, count);
    bits.finish(is_last)
}

fn parse<const STEP: usize>(lines: &[u8], line: usize) -> Vec<Match> {
    let sixteen = |at: usize| u128::from_le_bytes(lines[at..at + 16].try_into().unwrap_or_default());
    let hash = |eight: u64| (eight.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - HASH_BITS)) as usize;
    let (mut sequences, mut done) = (Vec::with_capacity(lines.len() / 32), 0);
    let mut latest = [0u32; 1 << HASH_BITS];
    for start in (0..lines.len()).step_by(line) {
        let (mut at, end) = (start + 1, (start + line).min(lines.len().saturating_sub(16)));
        while at + 8 <= end {
            let here = sixteen(at);
            let from = std::mem::replace(&mut latest[hash(here as u64)], at as u32) as usize;
            let unlike = here ^ sixteen(from);
            // Differences from -1 to 2 have such short words that a match pays only from 16 of them on, not from 8.
            let is_cheap = (here as u64).wrapping_add(0x0101_0101_0101_0101) & 0xFCFC_FCFC_FCFC_FCFC == 0;
            let (too_short, too_far) =
                (unlike as u64 | ((unlike >> 64) as u64 * u64::from(is_cheap)), (at - from - 1) / WINDOW);
            // One branch for all, since none of it can be predicted.
            if too_short | too_far as u64 != 0 {
                at += STEP;
                continue;
            }
            let (mut length, most) = (8, (end - at).min(LONGEST));
            while length < most {
                let unlike = sixteen(from + length) ^ sixteen(at + length);
                if unlike != 0 {
                    length += unlike.trailing_zeros() as usize / 8;
                    break;
                }
                length += 16;
            }
            let length = length.min(most) / STEP * STEP;
            sequences.push(Match { literals: (at - done) as u32, length: length as u16, distance: (at - from) as u16 });
            at += length;
            done = at;
            // A run goes on from its last pixel, which is the cheapest distance.
            latest[hash(sixteen(at - STEP) as u64)] = (at - STEP) as u32;
        }
    }
    sequences.push(Match { literals: (lines.len() - done) as u32, length: 0, distance: 0 });
    sequences
}

/// Codes that suit a sample of the sequences, and have a word for every symbol.
fn codes(lines: &[u8], sequences: &[Match]) -> (Code<286>, Code<30>) {
    let (mut symbols, mut distances, mut at) = ([1; 286], [1; 30], 0);
    for &Match { literals, length, distance } in sequences {
        let end = at + literals as usize;
        // One in four stretches of 256 bytes.
        if literals > 256 {
            lines[at..end].chunks(256).step_by(4).flatten().for_each(|&byte| symbols[usize::from(byte)] += 1);
        } else if at & 0x300 == 0 {
            lines[at..end].iter().for_each(|&byte| symbols[usize::from(byte)] += 1);
        }
        if length > 0 && end & 0x300 == 0 {
            symbols[length_symbol(length.into()).0] += 1;
            distances[distance_symbol(distance).0] += 1;
        }
        at = end + usize::from(length);
    }
    (Code::new(&symbols), Code::new(&distances))
}

/// The symbol, its extra bits, and their number.
fn length_symbol(length: usize) -> (usize, u64, u32) {
    let value = length - 3;
    let count = (value | 4).ilog2() - 2;
    match length {
        LONGEST => (285, 0, 0),
        _ => (257 + 4 * count as usize + (value >> count), value as u64 & ((1 << count) - 1), count),
    }
}

fn distance_symbol(distance: u16) -> (usize, u64, u32) {
    let value = usize::from(distance - 1);
    let count = (value | 2).ilog2() - 1;
    (2 * count as usize + (value >> count), value as u64 & ((1 << count) - 1), count)
}
