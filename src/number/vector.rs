//! Reductions that the compiler can vectorise, with bit-identical results at every vector width.

use super::Real;

/// How many partial sums a long sum keeps. It fixes the order of the additions, so it must not
/// depend on the vector width of the machine.
pub const LANES: usize = 16;

/// Runs `work` compiled for the widest vectors that this processor has.
///
/// Mark the closure and all that it calls `#[inline(always)]`, or they are compiled without those
/// vectors.
#[inline(always)]
pub fn widest<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    return usable_vectors().dispatch(work);
    #[cfg(not(target_arch = "x86_64"))]
    work()
}

/// Without `std`, pulp checks only CPUID. cpufeatures also checks that the OS has enabled the registers.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn usable_vectors() -> pulp::Arch {
    cpufeatures::new!(avx2, "avx2");
    cpufeatures::new!(avx512, "avx512f");
    match pulp::Arch::new() {
        pulp::Arch::V4(simd) if !avx512::get() && avx2::get() => pulp::Arch::V3(*simd),
        arch if avx2::get() => arch,
        _ => pulp::Arch::Scalar,
    }
}

/// [`widest`], unless the loops of `work` have only `len` < [`LANES`] items, too few to repay the
/// dispatch.
#[inline(always)]
pub fn widest_for<T>(len: usize, work: impl FnOnce() -> T) -> T {
    if len < LANES { work() } else { widest(work) }
}

/// An optimisation barrier for a loop whose body already works on whole vectors. Without it, the
/// compiler may vectorise across iterations instead, with a shuffle for each number.
#[inline(always)]
pub fn keep_lanes() {
    core::hint::black_box(());
}

/// Folds whole blocks of [`LANES`] numbers, lane by lane.
#[inline(always)]
pub fn fold_lanes<R: Real>(
    blocks: &[[R; LANES]],
    start: R,
    step: impl Fn(R, R) -> R,
) -> [R; LANES] {
    let mut lanes = [start; LANES];
    for block in blocks {
        for (lane, &number) in lanes.iter_mut().zip(block) {
            *lane = step(*lane, number);
        }
    }
    lanes
}

// Not inlined on a microcontroller, so that a short list does not reserve stack for the lanes.
#[cfg_attr(target_os = "none", inline(never))]
#[cfg_attr(not(target_os = "none"), inline(always))]
fn fold_blocks<R: Real>(blocks: &[[R; LANES]], start: R, step: impl Fn(R, R) -> R + Copy) -> R {
    fold_lanes(blocks, start, step).into_iter().fold(start, step)
}

#[inline(always)]
fn fold<R: Real>(numbers: &[R], start: R, step: impl Fn(R, R) -> R + Copy) -> R {
    let (blocks, tail) = numbers.as_chunks();
    let mut result = start;
    if !blocks.is_empty() {
        result = fold_blocks(blocks, start, step);
    }
    tail.iter().copied().fold(result, step)
}

/// The sum, in an order that depends only on how many numbers there are.
#[inline(always)]
pub fn sum<R: Real>(numbers: &[R]) -> R {
    fold(numbers, R::ZERO, |sum, number| sum + number)
}

/// The largest number, or minus infinity if there is none. NaN is passed over.
#[inline(always)]
pub fn max<R: Real>(numbers: &[R]) -> R {
    fold(numbers, -R::INFINITY, R::larger)
}
