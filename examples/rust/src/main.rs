//! Learns how one person says the Finnish genitive plural, and keeps that across restarts.
//!
//! Each boot resumes from flash, hears a hundred words, saves and restarts. The speaker is simulated.

#![no_std]
#![no_main]

mod flash;

/// What `rankle pack` wrote.
mod finnish {
    include!("../build/finnish.rs");
}

use flash::{Flash, PAGE};
use rankle::store::slots::{LastSave, OVERHEAD};
use rankle::store::{Names, Pack};
use rankle::{Error, Evidence, Result};
use semihosting::{println, process};

const _: () =
    assert!(finnish::SNAPSHOT_BYTES + OVERHEAD <= PAGE, "a snapshot could outgrow its slot");

const WORDS_A_BOOT: u64 = 100;
const BOOTS: u64 = 3;

/// This speaker uses the strong ending nine times in ten, far more than most people do.
fn listen(word: u64) -> &'static str {
    if word.is_multiple_of(10) { "ˈnaa.pu.ri.en" } else { "ˈnaa.puˌrei.den" }
}

/// Tells whether there is more to hear.
fn boot(flash: &mut Flash) -> Result<bool> {
    let pack = Pack::open(&finnish::PACK)?;
    let names = pack.constraints();
    let mut learner = finnish::Learner::owning_from_pack(&pack, 1)?;
    let scratch = &mut [0; finnish::SCRATCH_WORDS];

    // Never overwrite a snapshot that cannot be read: after a rollback, newer firmware may need it.
    let origins = &mut [0; finnish::CONSTRAINTS];
    let may_save = learner.resume_from_slots(flash.slots(), &names, &[], origins).is_ok();

    let entry = pack.entry(pack.find_input(b"naapuri").ok_or(Error::UnknownName)?)?;
    let expected = learner.predict_candidate(&entry.tableau, scratch)?;
    let heard = learner.progress().data;
    println!(
        "after {heard:3} words it expects {}",
        entry.outputs.get(expected as usize).ok_or(Error::BadIndex)?
    );
    if heard == BOOTS * WORDS_A_BOOT || !may_save {
        return Ok(false);
    }

    for word in heard..heard + WORDS_A_BOOT {
        let said = entry.outputs.find(listen(word).as_bytes()).ok_or(Error::UnknownName)?;
        learner.observe(&entry.tableau, Evidence::Candidate(said as u32), scratch)?;
    }

    let (page, last_save) = (&mut [0; PAGE], &mut LastSave::default());
    let write = flash.slots().stage(last_save, page, |bytes| learner.save(&names, bytes))?;
    flash.erase_and_program(write.slot, &page[..write.length]);
    Ok(true)
}

#[cortex_m_rt::entry]
fn main() -> ! {
    // SAFETY: `main` runs once.
    match boot(&mut unsafe { Flash::take() }) {
        Ok(true) => cortex_m::peripheral::SCB::sys_reset(),
        Ok(false) => process::exit(0),
        Err(error) => {
            println!("rankle: {error}");
            process::exit(1)
        }
    }
}
