#include "store.h"

#include <string.h>

/* A seal is a commit marker, programmed last: a unit full of this byte. Erased flash reads as 0x00 or 0xFF. */
enum { SEAL = 0xA5, SEAL_AT = BOARD_PAGE - BOARD_UNIT };

/* rankle reads copies of the slots, since reading the flash itself could fault. */
static uint8_t copies[2][BOARD_PAGE];
static const rankle_slots slots = {{copies[0], copies[1]}, BOARD_PAGE};

static void read_slot(size_t slot) {
    for (size_t at = 0; at < BOARD_PAGE; at += BOARD_UNIT)
        if (!board_read(board_pages[slot] + at, copies[slot] + at)) memset(copies[slot] + at, 0, BOARD_UNIT);
}

/* Whether the slot has a snapshot whose programming is known to have ended. */
static bool is_sealed(size_t slot) {
    const rankle_slots alone = {{copies[slot], copies[slot]}, BOARD_PAGE};
    const void *snapshot;
    size_t length;
    for (size_t at = SEAL_AT; at < BOARD_PAGE; at++)
        if (copies[slot][at] != SEAL) return false;
    return rankle_slots_latest(&alone, &snapshot, &length) == RANKLE_OK;
}

rankle_status store_load(const void **snapshot, size_t *length) {
    read_slot(0);
    read_slot(1);
    /* An unsealed slot may be weakly programmed and fail a later read, so ignore it if the other is sealed. */
    for (size_t slot = 0; slot < 2; slot++)
        if (!is_sealed(slot) && is_sealed(!slot)) memset(copies[slot], 0, BOARD_PAGE);
    return rankle_slots_latest(&slots, snapshot, length);
}

rankle_status store_save(const rankle_learner *learner, const rankle_names *names) {
    /* Words, since some drivers need an aligned source. */
    static uint32_t buffer[SEAL_AT / 4];
    rankle_slot_write write;
    rankle_status status = rankle_slots_stage(&slots, learner, names, buffer, sizeof buffer, &write);
    if (status != RANKLE_OK) return status;

    const uint8_t *page = board_pages[write.slot];
    size_t whole_units = (write.length + BOARD_UNIT - 1) / BOARD_UNIT * BOARD_UNIT;
    if (board_erase(page) && board_program(page, buffer, whole_units) &&
        board_program(page + SEAL_AT, memset(buffer, SEAL, BOARD_UNIT), BOARD_UNIT)) {
        read_slot(write.slot);
        if (is_sealed(write.slot)) return RANKLE_OK;
    }
    memset(copies[write.slot], 0, BOARD_PAGE);
    rankle_slots_cancel(learner);
    return RANKLE_ERROR_CORRUPT;
}
