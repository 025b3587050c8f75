//! Digests of names, by which handles and saved state outlive an edit. Stored files hold them, so they never change.

/// FNV-1a.
pub fn of_bytes(bytes: impl IntoIterator<Item = u8>) -> u64 {
    bytes.into_iter().fold(0xcbf2_9ce4_8422_2325, |digest, byte| {
        (digest ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

pub fn of(name: &str) -> u64 {
    of_bytes(name.bytes())
}

/// One digest of two.
pub fn join(first: u64, second: u64) -> u64 {
    of_bytes(first.to_le_bytes().into_iter().chain(second.to_le_bytes()))
}

/// Of a name within another, such as a variant of an enum.
pub fn of_member(owner: &str, name: &str) -> u64 {
    join(of(owner), of(name))
}

/// Of many words, quickly. No stored file holds it.
pub fn of_words(words: &[u32], seed: u64) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(words)) ^ seed.rotate_left(23)
}
