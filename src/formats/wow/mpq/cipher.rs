//! The hash of a name, and the cipher of an archive's tables and files. Both stand on one table of numbers.

/// Which of a name's hashes is meant.
#[derive(Clone, Copy)]
pub enum Hash {
    /// Where its search of the hash table starts.
    Slot,
    /// These two tell it from other names.
    A,
    B,
    /// For the cipher.
    Key,
}

static TABLE: [u32; 0x500] = {
    let (mut table, mut seed, mut step) = ([0; 0x500], 0x0010_0001_u32, 0);
    while step < 2 * table.len() {
        seed = (seed * 125 + 3) % 0x002A_AAAB;
        let index = step / 10 + step / 2 % 5 * 0x100;
        table[index] = table[index] << 16 | seed & 0xFFFF;
        step += 1;
    }
    table
};

/// Letter case does not count, and nor does the kind of slash.
pub fn hash(name: &str, kind: Hash) -> u32 {
    let (mut hash, mut carry) = (0x7FED_7FED_u32, 0xEEEE_EEEE_u32);
    for byte in name.bytes().map(|byte| if byte == b'/' { b'\\' } else { byte.to_ascii_uppercase() }) {
        hash = TABLE[0x100 * kind as usize + usize::from(byte)] ^ hash.wrapping_add(carry);
        carry = carry.wrapping_mul(33).wrapping_add(hash).wrapping_add(u32::from(byte) + 3);
    }
    hash
}

pub fn decrypt(bytes: &mut [u8], key: u32) {
    apply(bytes, key, |_, new| new);
}

pub fn encrypt(bytes: &mut [u8], key: u32) {
    apply(bytes, key, |old, _| old);
}

/// `plain` picks the plain one of a word's two forms. Bytes after the last whole word stay as they are.
fn apply(bytes: &mut [u8], mut key: u32, plain: impl Fn(u32, u32) -> u32) {
    let mut carry = 0xEEEE_EEEE_u32;
    for word in bytes.as_chunks_mut::<4>().0 {
        carry = carry.wrapping_add(TABLE[0x400 + (key & 0xFF) as usize]);
        let old = u32::from_le_bytes(*word);
        let new = old ^ key.wrapping_add(carry);
        *word = new.to_le_bytes();
        key = (!key << 21).wrapping_add(0x1111_1111) | key >> 11;
        carry = carry.wrapping_mul(33).wrapping_add(plain(old, new)).wrapping_add(3);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_have_their_published_keys() {
        assert_eq!(["(hash table)", "(BLOCK table)"].map(|name| hash(name, Hash::Key)), [0xC3AF_3770, 0xEC83_B3A3]);
    }
}
