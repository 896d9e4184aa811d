/* Runs examples/firmware/store.c on simulated flash, and injects a fault at each step of one save and then at each
 * step of the next. It prints how many such pairs it tried. Define BOARD_UNIT and BOARD_PAGE for the part, and
 * ERASED_FAULTS as 1 if reading an erased or torn unit fails. */

#include <assert.h>
#include <setjmp.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define BOARD_H
static uint8_t board_pages[2][BOARD_PAGE];
bool board_read(const uint8_t *place, void *unit);
bool board_erase(const uint8_t *page);
bool board_program(const uint8_t *place, const void *bytes, size_t length);

#include "store.c"

/* A WEAK unit reads right for one boot, and is TORN from then on. */
static enum { ERASED, PROGRAMMED, WEAK, TORN } states[2 * BOARD_PAGE / BOARD_UNIT];
static enum fault { CUT_EARLY, CUT_LATE, REPORTED, FAULT_KINDS } fault;
static int steps_to_fault;
static jmp_buf power_cut;

static size_t unit_at(const uint8_t *place) {
    size_t offset = (uintptr_t)place - (uintptr_t)board_pages;
    assert(offset < sizeof board_pages && offset % BOARD_UNIT == 0);
    return offset / BOARD_UNIT;
}

bool board_read(const uint8_t *place, void *unit) {
    int state = states[unit_at(place)];
    if (state == ERASED || state == TORN) memset(unit, state == ERASED ? 0xFF : 0x5A, BOARD_UNIT);
    else memcpy(unit, place, BOARD_UNIT);
    return !ERASED_FAULTS || state == PROGRAMMED || state == WEAK;
}

/* Erases or programs one unit. If the fault is due, the unit is left TORN or WEAK, and the power may be cut. */
static bool step(const uint8_t *place, int state) {
    bool is_due = --steps_to_fault == 0;
    states[unit_at(place)] = !is_due ? state : fault == CUT_LATE && state == PROGRAMMED ? WEAK : TORN;
    if (is_due && fault != REPORTED) longjmp(power_cut, 1);
    return !is_due;
}

bool board_erase(const uint8_t *page) {
    for (size_t at = 0; at < BOARD_PAGE; at += BOARD_UNIT)
        if (!step(page + at, ERASED)) return false;
    return true;
}

bool board_program(const uint8_t *place, const void *bytes, size_t length) {
    assert(length % BOARD_UNIT == 0);
    for (size_t at = 0; at < length; at += BOARD_UNIT) {
        assert(states[unit_at(place + at)] == ERASED);
        memcpy((uint8_t *)place + at, (const uint8_t *)bytes + at, BOARD_UNIT);
        if (!step(place + at, PROGRAMMED)) return false;
    }
    return true;
}

static const rankle_names unnamed;
static rankle_learner *learner;
static unsigned finished;

static unsigned heard(void) {
    rankle_info info;
    assert(rankle_learner_info(learner, &info, sizeof info) == RANKLE_OK);
    return (unsigned)info.data;
}

/* Restores the learner, which must have seen at least as many examples as at the last completed save. */
static void boot(void) {
    static char memory[1024];
    rankle_gla_config config;
    const void *snapshot;
    size_t length;
    assert(!rankle_gla_defaults(&config, sizeof config, 2));
    assert(!rankle_gla_init(memory, sizeof memory, &config, &learner));
    if (store_load(&snapshot, &length) == RANKLE_OK) assert(!rankle_restore(learner, &unnamed, snapshot, length));
    assert(heard() >= finished);
    for (size_t unit = 0; unit < sizeof states / sizeof *states; unit++)
        if (states[unit] == WEAK) states[unit] = TORN;
}

/* Hears a word and saves, with a fault at that step unless it is 0. Returns whether the fault came. */
static bool save(int at_step, enum fault kind) {
    static char scratch[1024];
    rankle_example example = {sizeof example, 2, 2, 1, (const uint8_t[]){1, 0, 0, 1}};
    rankle_outcome outcome;
    assert(!rankle_observe(learner, &example, scratch, sizeof scratch, &outcome));
    steps_to_fault = at_step, fault = kind;
    if (setjmp(power_cut)) return boot(), true;
    bool is_saved = store_save(learner, &unnamed) == RANKLE_OK;
    assert(is_saved == (at_step == 0 || steps_to_fault > 0));
    if (is_saved) finished = heard();
    return !is_saved;
}

int main(void) {
    unsigned tried = 0;
    for (int kinds = 0; kinds < FAULT_KINDS * FAULT_KINDS; kinds++) {
        bool first_came = true;
        for (int first = 1; first_came; first++) {
            bool second_came = true;
            for (int second = 1; second_came; second++, tried++) {
                memset(states, 0, sizeof states);
                finished = 0;
                boot();
                for (int saves = 0; saves < 1 + kinds % 2; saves++) save(0, REPORTED);
                first_came = save(first, kinds / FAULT_KINDS);
                second_came = save(second, kinds % FAULT_KINDS);
                boot();
                /* Whatever happened, the next save is the one that is found. */
                save(0, REPORTED);
                boot();
                assert(heard() == finished);
            }
        }
    }
    printf("%u\n", tried);
    return 0;
}
