/* Learns how one person says the Finnish genitive plural, and keeps that across restarts.
 *
 * Each boot resumes from flash, hears a hundred words, saves and restarts. The speaker is simulated. */

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "finnish.h"
#include "store.h"

#if FINNISH_SNAPSHOT_BYTES > STORE_ROOM
#error "a snapshot could outgrow its slot"
#endif

enum { WORDS_A_BOOT = 100, BOOTS = 3 };

static rankle_pack pack;
static rankle_learner *learner;
static uint8_t memory[FINNISH_LEARNER_BYTES], scratch[FINNISH_SCRATCH_BYTES];
static const rankle_names names = {.pack = &pack};

static void check(rankle_status status) {
    if (status == RANKLE_OK) return;
    printf("rankle: %s\n", rankle_message(status));
    exit(1);
}

/* Carrying over, unlike restoring, still works after an update has changed the pack. Returns false
 * if the snapshot is unusable, as after a rollback to older firmware. The caller must then not overwrite it. */
static bool resume(void) {
    const void *snapshot;
    size_t length;
    uint32_t origins[FINNISH_CONSTRAINTS];
    rankle_carried carried;
    check(rankle_pack_open(finnish_pack, sizeof finnish_pack, &pack));
    check(rankle_plain_gla_from_pack(memory, sizeof memory, &pack, 1, &learner));
    if (store_load(&snapshot, &length) == RANKLE_ERROR_ABSENT) return true;
    return rankle_carry_over(learner, &names, snapshot, length, NULL, 0, origins, FINNISH_CONSTRAINTS,
                             &carried) == RANKLE_OK;
}

static rankle_example example_of(const char *input, const char *output) {
    rankle_example example;
    uint32_t tableau;
    check(rankle_pack_find_input(&pack, input, &tableau));
    check(rankle_pack_example(&pack, tableau, &example, sizeof example));
    check(rankle_pack_find_output(&pack, tableau, output, &example.heard));
    return example;
}

/* Prints how likely this person is to use the weak ending, and returns the words heard so far. */
static unsigned report(const char *when) {
    rankle_example example = example_of("naapuri", "ˈnaa.pu.ri.en");
    float shares[FINNISH_MOST_CANDIDATES];
    rankle_info info;
    check(rankle_probabilities(learner, &example, scratch, sizeof scratch, shares, example.candidates));
    check(rankle_learner_info(learner, &info, sizeof info));
    printf("%s %3u words: naapurien %d%%\n", when, (unsigned)info.data,
           (int)(100 * shares[example.heard] + 0.5f));
    return (unsigned)info.data;
}

/* This speaker uses the weak ending nine times in ten, more than most people do. */
static const char *listen(unsigned word) { return word % 10 ? "ˈnaa.pu.ri.en" : "ˈnaa.puˌrei.den"; }

int main(void) {
    bool may_save = resume();
    unsigned heard = report("booted with");
    if (heard == BOOTS * WORDS_A_BOOT) return 0;
    for (unsigned word = heard; word < heard + WORDS_A_BOOT; word++) {
        rankle_example example = example_of("naapuri", listen(word));
        rankle_outcome outcome;
        check(rankle_observe(learner, &example, scratch, sizeof scratch, &outcome));
    }
    if (!may_save) return 0;
    check(store_save(learner, &names));
    report("saved after");
    board_restart();
}
