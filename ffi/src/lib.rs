//! The C ABI of rankle, and nothing else. `cargo run -p rankle-ffi --example header` writes
//! `include/rankle.h` from it.
//!
//! Arguments come in one order: the object, the inputs, the scratch space, the outputs. Every
//! pointer is read through `memory`, and every `unsafe` function has the same contract, which the
//! header states once: a pointer that is not null leads to as much as its type or its length says.

#![no_std]
#![allow(clippy::missing_safety_doc, unsafe_op_in_unsafe_fn)]

#[cfg(any(feature = "std", test))]
extern crate std;

pub mod coach;
pub mod example;
pub mod generate;
pub mod grammar;
mod growable;
pub mod learner;
pub mod learners;
mod memory;
pub mod pack;
pub mod reranker;
pub mod slots;
pub mod snapshot;
pub mod status;
pub mod structures;
pub mod tagger;

#[cfg(not(any(feature = "std", test)))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        // `scripts/prove` looks for this text, which stays in a program only if something can panic.
        core::hint::black_box("rankle has panicked");
    }
}

/// On Linux and Android, Rust's precompiled `compiler_builtins` refers to the personality routine
/// for unwinding, which only `std` defines. On armv7, any 64-bit division links that reference.
#[cfg(all(not(any(feature = "std", test)), any(target_os = "linux", target_os = "android")))]
mod personality {
    /// Nothing in this library unwinds. An unwinder that asks anyway gets `_URC_FAILURE`, and stops.
    extern "C" fn refuse_to_unwind() -> core::ffi::c_int {
        9
    }

    // The symbol is weak, so that a program can also link a Rust library that has `std`.
    core::arch::global_asm!(
        ".weak rust_eh_personality",
        ".hidden rust_eh_personality",
        ".set rust_eh_personality, {}",
        sym refuse_to_unwind,
    );
}
