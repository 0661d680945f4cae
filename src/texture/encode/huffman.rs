//! Huffman codes, and the bits of a deflate block (RFC 1951).

/// Four words of this length fit one write.
const LONGEST: u32 = 14;

/// For each symbol its word, bit-reversed as deflate writes it, and the word's length.
pub(super) struct Code<const N: usize>([(u16, u16); N]);

impl<const N: usize> Code<N> {
    /// A code for symbols that each occur at least once.
    pub fn new(counts: &[u32; N]) -> Self {
        // Raising the rarest counts flattens the tree, until it is shallow enough.
        let mut floor = (counts.iter().sum::<u32>() >> LONGEST).max(1);
        let lengths = loop {
            let lengths = depths(&counts.map(|count| count.max(floor)));
            if lengths.iter().all(|&length| u32::from(length) <= LONGEST) {
                break lengths;
            }
            floor *= 2;
        };
        let mut symbols: [usize; N] = std::array::from_fn(|symbol| symbol);
        symbols.sort_by_key(|&symbol| lengths[symbol]);
        // The next word, at the top of 16 bits, where its reverse is as deflate wants it.
        let (mut words, mut next) = ([(0, 0); N], 0u16);
        for symbol in symbols {
            words[symbol] = (next.reverse_bits(), lengths[symbol]);
            next = next.wrapping_add(1 << (16 - lengths[symbol]));
        }
        Self(words)
    }

    #[inline(always)]
    pub fn of(&self, symbol: usize) -> (u64, u32) {
        (self.0[symbol].0.into(), self.0[symbol].1.into())
    }

    #[inline(always)]
    pub fn followed_by(&self, symbol: usize, extra: u64, count: u32) -> (u64, u32) {
        let (word, length) = self.of(symbol);
        (word | extra << length, length + count)
    }
}

fn depths<const N: usize>(counts: &[u32; N]) -> [u16; N] {
    let mut leaves: [(u32, usize); N] = std::array::from_fn(|symbol| (counts[symbol], symbol));
    leaves.sort_unstable();
    // The leaves and the joined nodes are each in order, so the lightest of all is at the front of one of them.
    let (mut joined, mut leaf, mut node, mut parents) = (Vec::with_capacity(N), 0, 0, vec![0; 2 * N - 1]);
    for parent in N..2 * N - 1 {
        let mut sum = 0;
        for _ in 0..2 {
            let is_leaf = leaf < N && joined.get(node).is_none_or(|&weight| leaves[leaf].0 <= weight);
            let (weight, child) = if is_leaf { leaves[leaf] } else { (joined[node], N + node) };
            *(if is_leaf { &mut leaf } else { &mut node }) += 1;
            (parents[child], sum) = (parent, sum + weight);
        }
        joined.push(sum);
    }
    let mut depths = vec![0; parents.len()];
    for node in (0..parents.len() - 1).rev() {
        depths[node] = depths[parents[node]] + 1;
    }
    std::array::from_fn(|symbol| depths[symbol])
}

/// Starts a block with its codes. Each length takes four bits, which costs a strip a thousandth of its size.
pub(super) fn write_header(bits: &mut Bits, symbols: &Code<286>, distances: &Code<30>, is_last: bool) {
    for (field, count) in [(u64::from(is_last), 1), (2, 2), (286 - 257, 5), (30 - 1, 5), (19 - 4, 4)] {
        bits.put(field, count);
    }
    // The three symbols for repeats come first, and get no word.
    (0..19).for_each(|place| bits.put(if place < 3 { 0 } else { 4 }, 3));
    for &(_, length) in symbols.0.iter().chain(&distances.0) {
        bits.put((length.reverse_bits() >> 12).into(), 4);
    }
}

pub(super) struct Bits {
    bytes: Vec<u8>,
    /// The whole bytes, and then the bits that are left over.
    length: usize,
    word: u64,
    count: u32,
}

impl Bits {
    pub fn with_room(bytes: usize) -> Self {
        Self { bytes: vec![0; bytes + 8], length: 0, word: 0, count: 0 }
    }

    /// Appends up to 56 bits.
    #[inline(always)]
    pub fn put(&mut self, word: u64, count: u32) {
        self.word |= word << self.count;
        self.count += count;
        self.bytes[self.length..self.length + 8].copy_from_slice(&self.word.to_le_bytes());
        self.length += self.count as usize / 8;
        self.word >>= self.count & 56;
        self.count &= 7;
    }

    /// Unless the block is the last, an empty stored block leads to the start of a byte.
    pub fn finish(mut self, is_last: bool) -> Vec<u8> {
        self.put(0, if is_last { 0 } else { 3 });
        self.put(0, (8 - self.count) % 8);
        self.put(if is_last { 0 } else { 0xFFFF_0000 }, if is_last { 0 } else { 32 });
        self.bytes[..self.length].to_vec()
    }
}
