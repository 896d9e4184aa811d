//! Sets of small numbers, as bits in slices of words.

/// The `u32`s that a set of numbers below `len` takes.
pub const fn words(len: usize) -> usize {
    len.div_ceil(32)
}

/// Whether `member` is in `set`.
#[inline]
pub fn contains(set: &[u32], member: usize) -> bool {
    set.get(member / 32).is_some_and(|word| word >> (member % 32) & 1 == 1)
}

/// Adds `member` to `set`.
#[inline]
pub fn insert(set: &mut [u32], member: usize) {
    if let Some(word) = set.get_mut(member / 32) {
        *word |= 1 << (member % 32);
    }
}

/// Takes `member` out of `set`.
#[inline]
pub fn remove(set: &mut [u32], member: usize) {
    if let Some(word) = set.get_mut(member / 32) {
        *word &= !(1 << (member % 32));
    }
}

/// Takes every member of `other` out of `set`.
#[inline]
pub fn subtract(set: &mut [u32], other: &[u32]) {
    set.iter_mut().zip(other).for_each(|(word, other)| *word &= !other);
}

/// Whether `set` has no member.
#[inline]
pub fn is_empty(set: &[u32]) -> bool {
    set.iter().all(|&word| word == 0)
}

/// Whether two sets share a member.
#[inline]
pub fn intersect(a: &[u32], b: &[u32]) -> bool {
    a.iter().zip(b).any(|(a, b)| a & b != 0)
}

/// Calls `visit` with each member of `set`. Faster than [`members`] for a large set.
#[inline(always)]
pub fn each(set: &[u32], mut visit: impl FnMut(usize)) {
    let (pairs, last) = set.as_chunks();
    let pairs = pairs.iter().map(|&[low, high]| u64::from(high) << 32 | u64::from(low));
    for (index, mut rest) in pairs.chain(last.iter().map(|&word| word.into())).enumerate() {
        while rest != 0 {
            visit(index * 64 + rest.trailing_zeros() as usize);
            rest &= rest - 1;
        }
    }
}

/// The members of `set`, in rising order.
#[inline]
pub fn members(set: &[u32]) -> impl Iterator<Item = usize> + Clone + '_ {
    set.iter().enumerate().flat_map(|(index, &word)| {
        let lowest_cleared = |rest: &u32| Some(rest & rest.wrapping_sub(1));
        core::iter::successors(Some(word), lowest_cleared)
            .take_while(|&rest| rest != 0)
            .map(move |rest| index * 32 + rest.trailing_zeros() as usize)
    })
}
