/* QEMU's mps2-an386. The two pages after FLASH hold the learner, and are no part of the image. */
MEMORY {
    FLASH : ORIGIN = 0, LENGTH = 254K
    RAM : ORIGIN = 0x20000000, LENGTH = 16K
}

PAGES = ORIGIN(FLASH) + LENGTH(FLASH);
