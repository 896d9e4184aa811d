//! Times on its own what bounds each hot loop, for `tests/bench/limits.py`: nanoseconds, by name.
//!
//! With a file in CRFsuite's format, it times the memory traffic of that file's attributes.

use rankle::Random;
use rankle::number::{Real, vector};
use rankle::structure::chain::Tagger;
use std::collections::HashMap;
use std::hint::black_box;
use std::time::Instant;

/// Prints the time for each of `count` units of `work`, in the fastest of its rounds.
fn report(name: &str, count: usize, rounds: usize, mut work: impl FnMut()) {
    let round = |_| {
        let began = Instant::now();
        work();
        began.elapsed().as_secs_f64()
    };
    println!("{name}\t{}", 1e9 * (0..rounds).map(round).fold(f64::MAX, f64::min) / count as f64);
}

/// Products that are added up in vectors, from numbers that stay in the first cache.
fn multiply_add<R: Real>(name: &str) {
    let blocks = vec![[R::ONE; 32]; 32];
    report(name, 100 * 32 * 32, 200, || {
        vector::widest(
            #[inline(always)]
            || {
                let (mut sums, factor) = ([R::ZERO; 32], black_box(R::ONE));
                for _ in 0..100 {
                    for block in black_box(&blocks) {
                        sums = std::array::from_fn(|lane| sums[lane] + factor * block[lane]);
                        vector::keep_lanes();
                    }
                }
                black_box(sums);
            },
        );
    });
}

fn arithmetic() {
    let (mut random, mut numbers) = (Random::new(1), [0.0; 1024]);
    report("normal", 100 * numbers.len(), 200, || {
        let mut own = random.clone();
        for _ in 0..100 {
            black_box(&mut numbers).fill_with(|| own.normal());
        }
        random = own;
    });
    multiply_add::<f32>("multiply-add f32");
    multiply_add::<f64>("multiply-add f64");
    let (powers, mut masses) = (numbers.map(f64::from), [0.0; 1024]);
    report("exp f64", 100 * powers.len(), 200, || {
        vector::widest(
            #[inline(always)]
            || {
                for _ in 0..100 {
                    for (mass, &power) in black_box(&mut masses).iter_mut().zip(black_box(&powers))
                    {
                        *mass = Real::exp(power);
                    }
                }
            },
        );
    });
}

/// Reads four weights of each attribute, in the order of the file.
fn gather<R: Real>(tokens: &[&[u32]], table: &[[R; 4]], sums: &mut impl FnMut(&[u32], [R; 4])) {
    for &token in tokens {
        let add = |sum: [R; 4], &at: &u32| {
            std::array::from_fn(|lane| sum[lane] + table[at as usize][lane])
        };
        sums(token, token.iter().fold([R::ZERO; 4], add));
    }
}

fn traffic(text: &str) {
    let lines =
        || text.lines().filter(|line| !line.is_empty()).map(|line| line.split('\t').skip(1));
    let (names, mut numbers): (Vec<&str>, _) = (lines().flatten().collect(), HashMap::new());
    let mut number = |&name| {
        let next = numbers.len() as u32;
        *numbers.entry(name).or_insert(next)
    };
    let attributes: Vec<u32> = names.iter().map(&mut number).collect();
    let (count, mut rest) = (numbers.len(), attributes.as_slice());
    let tokens: Vec<&[u32]> = lines().filter_map(|line| rest.split_off(..line.count())).collect();

    let narrow = vec![[1.0f32; 4]; count];
    report("gather f32", tokens.len(), 20, || {
        gather(&tokens, &narrow, &mut |_, sums| _ = black_box(sums));
    });
    let (wide, mut slopes) = (vec![[1.0f64; 4]; count], vec![[0.0; 4]; count]);
    report("gather and scatter f64", tokens.len(), 20, || {
        gather(&tokens, &wide, &mut |token, sums| {
            for &at in token {
                let slope = &mut slopes[at as usize];
                *slope = std::array::from_fn(|lane| slope[lane] + sums[lane]);
            }
        });
    });
    // A look-up hashes a name, reads its bucket, and reads an entry of some 32 bytes.
    let (buckets, entries) = (black_box((0..count).collect::<Vec<_>>()), vec![[1u32; 8]; count]);
    report("look-ups", tokens.len(), 20, || {
        let entry = |name: &&str| entries[buckets[Tagger::bucket(name.as_bytes(), count)]][0];
        black_box(names.iter().map(entry).sum::<u32>());
    });
}

fn main() -> std::io::Result<()> {
    match std::env::args().nth(1) {
        Some(path) => traffic(&std::fs::read_to_string(path)?),
        None => arithmetic(),
    }
    Ok(())
}
