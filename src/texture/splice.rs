//! Joins zlib streams that fdeflate made side by side into one, so that a page is compressed on all cores.
//!
//! It relies on two facts of the version that `Cargo.toml` pins: a stream is one block, and its last bit is set.

const HEADER: usize = 2;
const MODULUS: u64 = 65521;

/// One stream of all the data. Each part comes with the length of its own.
pub(super) fn splice(parts: &[(Vec<u8>, usize)]) -> Vec<u8> {
    let mut joined = Vec::with_capacity(parts.iter().map(|(stream, _)| stream.len()).sum());
    let (mut low, mut high) = (1, 0);
    for (index, (stream, length)) in parts.iter().enumerate() {
        let (stream, sum) = stream.split_at(stream.len() - 4);
        joined.extend_from_slice(&stream[..if index == 0 { HEADER } else { 0 }]);
        let start = joined.len();
        joined.extend_from_slice(&stream[HEADER..]);
        if index + 1 < parts.len() {
            // The block is the final one no more, and an empty stored block leads to the start of a byte. That has a
            // header of three zero bits, for which the padding may have room.
            joined[start] &= !1;
            joined.extend((stream[stream.len() - 1].leading_zeros() < 3).then_some(0));
            joined.extend([0, 0, 0xFF, 0xFF]);
        }
        // The two halves of Adler-32, continued from what came before instead of from 1 and 0.
        let [own_high, own_low] = [0, 2].map(|at| u64::from(u16::from_be_bytes([sum[at], sum[at + 1]])));
        high = (high + own_high + *length as u64 % MODULUS * (low + MODULUS - 1)) % MODULUS;
        low = (low + own_low + MODULUS - 1) % MODULUS;
    }
    joined.extend(((high << 16 | low) as u32).to_be_bytes());
    joined
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_inflater_reads_parts_that_end_on_every_bit() {
        let data: Vec<Vec<u8>> =
            (1..200u32).map(|length| (0..length * 7).map(|at| (at * at / length) as u8).collect()).collect();
        let parts: Vec<_> = data.iter().map(|data| (fdeflate::compress_to_vec(data), data.len())).collect();
        let paddings = parts.iter().fold(0, |seen, (stream, _)| seen | 1 << stream[stream.len() - 5].leading_zeros());
        assert_eq!(paddings, 0xFF);
        let mut inflated = vec![0; data.concat().len()];
        libdeflater::Decompressor::new().zlib_decompress(&splice(&parts), &mut inflated).unwrap();
        assert!(inflated == data.concat());
    }
}
