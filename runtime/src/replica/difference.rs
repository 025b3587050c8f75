//! The bytes in which two lists of words differ.
//!
//! First is a bit for each block of eight words, which is set if it differs. Each such block has a byte with a bit for each word.
//! Each two words that differ have a byte with a bit for each of their bytes, and then come those bytes, as an exclusive or.

const BLOCK: usize = 8;

/// The indices of the bits that are set.
fn ones(mut bits: u8) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(lowest)
    })
}

pub fn write(from: &[u32], to: &[u32], bytes: &mut Vec<u8>) {
    let start = bytes.len();
    bytes.resize(start + from.len().div_ceil(8 * BLOCK), 0);
    for (block, (from, to)) in
        from.chunks(BLOCK).zip(to.chunks(BLOCK)).enumerate().filter(|it| it.1.0 != it.1.1)
    {
        bytes[start + block / 8] |= 1 << (block % 8);
        let (words, mut pair) = (bytes.len(), 0);
        bytes.push(0);
        let changes = from.iter().zip(to).map(|(from, to)| from ^ to).enumerate();
        for (count, (word, change)) in changes.filter(|it| it.1 != 0).enumerate() {
            bytes[words] |= 1 << word;
            if count % 2 == 0 {
                pair = bytes.len();
                bytes.push(0);
            }
            for (index, byte) in change.to_le_bytes().into_iter().enumerate().filter(|it| it.1 != 0)
            {
                bytes[pair] |= 1 << (count % 2 * 4 + index);
                bytes.push(byte);
            }
        }
    }
}

/// Changes some words by the difference that `bytes` start with, and takes that off them. `None` if it does not fit.
pub fn apply(words: &mut [u32], bytes: &mut &[u8]) -> Option<()> {
    let blocks = bytes.split_off(..words.len().div_ceil(8 * BLOCK))?;
    let mut next = || bytes.split_off_first().copied();
    for block in
        blocks.iter().enumerate().flat_map(|(at, &bits)| ones(bits).map(move |bit| 8 * at + bit))
    {
        let mut pair = 0;
        for (count, word) in ones(next()?).enumerate() {
            pair = if count % 2 == 0 { next()? } else { pair >> 4 };
            let word = words.get_mut(block * BLOCK + word)?;
            for index in ones(pair & 15) {
                *word ^= u32::from(next()?) << (8 * index);
            }
        }
    }
    Some(())
}
