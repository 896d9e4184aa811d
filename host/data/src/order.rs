//! Sorting for cold code. Each call site of a standard sort is monomorphised into about 8 kB of code. These
//! methods share one instance, at the price of a dynamic call per comparison.

use std::cmp::Ordering;

/// Stable sorts of a slice.
pub trait Order<T> {
    /// As [`slice::sort_by`].
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    /// As [`slice::sort_by_key`].
    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }

    /// Sorts by a number, the largest first.
    fn order_descending<N: Into<f64>>(&mut self, number: impl Fn(&T) -> N) {
        self.order_by(|a, b| number(b).into().total_cmp(&number(a).into()));
    }

    /// As [`slice::sort`].
    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let swaps = sorting_swaps(self.len(), &|a, b| compare(&self[a], &self[b]));
        swaps.into_iter().enumerate().for_each(|(place, other)| self.swap(place, other));
    }
}

/// Returns `swaps` such that calling `swap(i, swaps[i])` for i in `0..len` sorts the items.
#[inline(never)]
fn sorting_swaps(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut swaps = Vec::from_iter(0..len);
    swaps.sort_by(|&a, &b| compare(a, b));
    // `now_at[i]` is where the item that began at i is, and `began_at` is the inverse.
    let (mut now_at, mut began_at) = (Vec::from_iter(0..len), Vec::from_iter(0..len));
    for (place, item) in swaps.iter_mut().enumerate() {
        let (from, displaced) = (now_at[*item], began_at[place]);
        (now_at[displaced], began_at[from], *item) = (from, displaced, from);
    }
    swaps
}
