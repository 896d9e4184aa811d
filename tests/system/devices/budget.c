/* What it costs to open a pack, learn and save. FROM_PACK is one of the typed `_from_pack` calls.
 *
 * For each pack that holds such a learner, it prints the pack's name, the bytes of state, scratch
 * and stack, and the instructions an example. `corpus.bin` has two bytes for each example: its
 * tableau, and the candidate that was heard. */

#include "board.h"
#include "files.h"

/* A slow learner stops early. */
#define MOST_INSTRUCTIONS 300000000u

/* Nothing here lies on the stack, so that the stack which is measured is rankle's. */
static uint8_t memory[1 << 21], scratch[1 << 20], snapshot[1 << 19];
static size_t pack_length, state, scratch_size, corpus_length, written;
static const uint8_t *pack_bytes, *corpus;
static uint32_t examples, instructions;
static rankle_pack pack;
static const rankle_names names = {.pack = &pack};
static rankle_learner *learner;
static rankle_example example;
static rankle_outcome outcome;

static void live(void *unused) {
    static uint64_t start;
    (void)unused;
    check(rankle_pack_open(pack_bytes, pack_length, &pack));
    check(FROM_PACK(memory, state, &pack, 1, &learner));
    start = board_instructions();
    for (examples = instructions = 0; examples < corpus_length / 2 && instructions < MOST_INSTRUCTIONS;) {
        check(rankle_pack_example(&pack, corpus[2 * examples], &example, sizeof example));
        example.heard = corpus[2 * examples + 1];
        example.number = 2u * corpus[2 * examples] + example.heard;
        check(rankle_observe(learner, &example, scratch, sizeof scratch, &outcome));
        if (++examples % 8 == 0) instructions = (uint32_t)(board_instructions() - start);
    }
    instructions = (uint32_t)(board_instructions() - start);
    check(rankle_save(learner, &names, snapshot, sizeof snapshot, &written));
}

static void measure(const uint8_t *bytes, size_t length) {
    check(rankle_pack_open(pack_bytes = bytes, pack_length = length, &pack));
    rankle_status status = FROM_PACK(memory, sizeof memory, &pack, 1, &learner);
    if (status == RANKLE_ERROR_OTHER_LEARNER) return;
    check(status);
    /* Asking for the size by name would link every learner, so find the least size by binary search. */
    state = sizeof memory;
    for (size_t step = state / 2; step > 0; step /= 2)
        if (FROM_PACK(memory, state - step, &pack, 1, &learner) == RANKLE_OK) state -= step;
    size_t stack = board_stack_used(live, NULL);
    check(rankle_scratch_size(learner, &example, &scratch_size));
    printf("%s %u %u %u %u\n", pack_name, state, scratch_size, stack, (unsigned)(instructions / examples));
}

int main(void) {
    corpus = read_file("corpus", ".bin", &corpus_length);
    for_each_pack(measure);
    return 0;
}
