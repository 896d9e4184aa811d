/* Keeps a learner in two slots of flash, through power cuts. board.h describes the flash. */

#ifndef STORE_H
#define STORE_H

#include "board.h"
#include "rankle.h"

/* The largest snapshot that fits: the last unit of a slot is its seal. */
#define STORE_ROOM (BOARD_PAGE - BOARD_UNIT - RANKLE_SLOT_OVERHEAD)

/* Finds the latest snapshot, or returns RANKLE_ERROR_ABSENT. Call it once at boot, before any save. */
rankle_status store_load(const void **snapshot, size_t *length);

/* Saves the learner. If the flash reports a failure, it returns RANKLE_ERROR_CORRUPT, and the last save stands. */
rankle_status store_save(const rankle_learner *learner, const rankle_names *names);

#endif
