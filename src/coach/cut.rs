//! Monotonic alignment: dividing a sequence of units (a word's letters, or a recogniser's sounds) into
//! consecutive runs, one for each phone.

use core::ops::Range;

/// The maximum number of units (letters or sounds) aligned with one phone, as `ough` is with `AO`.
const MOST_EACH: usize = 4;
/// The numbers of phones and of units must be below this, so that a `u64` has a bit for each.
const LIMIT: usize = 64;

/// A partial alignment of the first few phones with units (letters or sounds), and its cost.
#[derive(Clone, Copy)]
struct Cuts {
    cost: f32,
    /// Bit i of `ends` is set if some phone ends before unit i. Bit j of `empty` is set if phone j takes
    /// no unit.
    ends: u64,
    empty: u64,
}

const IMPOSSIBLE: Cuts = Cuts { cost: f32::INFINITY, ends: 0, empty: 0 };

/// The range of units of each phone, in the division that minimises Σ `cost(phone, units)`, found by the
/// Viterbi algorithm. A cost of `None` forbids that range for that phone.
pub(super) fn cheapest(
    phones: usize,
    units: usize,
    cost: &dyn Fn(usize, Range<usize>) -> Option<f32>,
) -> Option<impl Iterator<Item = Range<usize>> + use<>> {
    // `row[n]` is the best division of the first n units. It is updated from right to left, in place.
    let mut row = [IMPOSSIBLE; LIMIT];
    let row = row.get_mut(..=units).filter(|_| phones < LIMIT)?;
    row.first_mut()?.cost = 0.0;
    for phone in 0..phones {
        let least_end = units.saturating_sub(MOST_EACH.saturating_mul(phones - 1 - phone));
        for end in (least_end..=units).rev() {
            let mut best = IMPOSSIBLE;
            for start in (end.saturating_sub(MOST_EACH)..=end).rev() {
                let before = *row.get(start)?;
                let own = (before.cost < best.cost).then(|| cost(phone, start..end)).flatten();
                if let Some(cost) = own.map(|own| before.cost + own).filter(|&all| all < best.cost)
                {
                    let (ends, is_empty) = (before.ends | 1 << end, u64::from(start == end));
                    best = Cuts { cost, ends, empty: before.empty | is_empty << phone };
                }
            }
            *row.get_mut(end)? = best;
        }
        row.get_mut(..least_end)?.fill(IMPOSSIBLE);
    }
    let Cuts { ends, empty, .. } = *row.last().filter(|all| all.cost.is_finite())?;
    let (mut ends, mut end) = (ends & !1, 0);
    Some((0..phones).map(move |phone| {
        let start = end;
        if empty >> phone & 1 == 0 {
            (end, ends) = (ends.trailing_zeros() as usize, ends & ends.wrapping_sub(1));
        }
        start..end
    }))
}
