/* The two boards that QEMU emulates: mps2-an386 (Cortex-M4F) and the micro:bit (Cortex-M0).
 *
 * A program is ordinary C. Its arguments, its files, its output and its exit status are the
 * host's, through semihosting. */

#ifndef BOARD_H
#define BOARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Instructions so far, in steps of 40 or 62.5. They are not cycles. Call it at least once in every
 * 600 million. */
uint64_t board_instructions(void);

/* Calls `work(context)` and returns the bytes of stack that it used, up to 64 kB. */
size_t board_stack_used(void (*work)(void *), void *context);

/* Resets the processor. Only the flash keeps its contents. */
void board_restart(void) __attribute__((noreturn));

/* The last two pages of flash, which the program does not occupy. */
#define BOARD_PAGE 1024
extern const uint8_t board_pages[2][BOARD_PAGE];

/* The fewest bytes that can be programmed at once. */
#define BOARD_UNIT 4

/* Copies one unit of flash. Returns false if it cannot be read, as when its ECC is wrong. */
bool board_read(const uint8_t *place, void *unit);

/* Sets every bit of a page. Returns false if the flash reports a failure. */
bool board_erase(const uint8_t *page);

/* Programs whole units of erased flash. Returns false if the flash reports a failure. */
bool board_program(const uint8_t *place, const void *bytes, size_t length);

#endif
