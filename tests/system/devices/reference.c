/* Takes each pack's learner through one seeded run of examples, and writes its snapshot to NAME.snapshot.
 * The Swift, Kotlin and JavaScript tests make the same run.
 *
 * With an argument, it prepares each tableau first, which must change no bit. */

#include "files.h"

enum { SEED = 7, TURNS = 200 };

static int prepares;

static void prepare(const rankle_learner *learner, rankle_example *example, void **memory) {
    rankle_grammar grammar;
    float *values = present(malloc(example->constraints * sizeof *values));
    check(rankle_learner_grammar(learner, values, example->constraints, &grammar, sizeof grammar));
    free(values);
    const rankle_structure *prepared;
    size_t size = rankle_prepared_size(example->constraints, example->candidates, grammar.theory);
    check(rankle_prepare(*memory = present(malloc(size)), size, example, grammar.theory, &prepared));
    example->counts = example->reals = NULL;
    example->structure = prepared;
}

static void teach(rankle_learner *learner, const rankle_pack *pack, uint32_t turn) {
    uint32_t constraints, tableaux;
    rankle_example example;
    rankle_outcome outcome;
    size_t size;
    void *prepared = NULL;
    check(rankle_pack_counts(pack, &constraints, &tableaux));
    check(rankle_pack_example(pack, turn * 7 % tableaux, &example, sizeof example));
    example.number = turn;
    example.heard = (turn * 7 % tableaux + (turn % 5 == 0)) % example.candidates;
    float *likelihoods = present(malloc(example.candidates * sizeof *likelihoods));
    for (uint32_t candidate = 0; candidate < example.candidates; candidate++)
        likelihoods[candidate] = candidate == example.heard ? 0 : -2 - (float)(candidate % 3);
    if (turn % 4 == 3) example.likelihoods = likelihoods;
    if (prepares) prepare(learner, &example, &prepared);
    check(rankle_scratch_size(learner, &example, &size));
    void *scratch = present(malloc(size));
    rankle_status status = rankle_observe(learner, &example, scratch, size, &outcome);
    /* Some learners take no likelihoods, and some fill their store. */
    if (status != RANKLE_ERROR_UNSUPPORTED && status != RANKLE_ERROR_FULL) check(status);
    free(scratch);
    free(prepared);
    free(likelihoods);
}

static void run_learner(const uint8_t *bytes, size_t length) {
    rankle_pack pack;
    rankle_names names = {.pack = &pack};
    rankle_learner *learner;
    rankle_info info;
    size_t size, room, written;
    check(rankle_pack_open(bytes, length, &pack));
    check(rankle_learner_size_from_pack(&pack, &size));
    void *memory = present(malloc(size));
    check(rankle_learner_from_pack(memory, size, &pack, SEED, &learner));
    check(rankle_snapshot_size(learner, &names, &room));
    void *snapshot = present(malloc(room));
    /* If the pack suits the plain GLA, that takes two turns of every four, and the two swap state by snapshot. */
    void *plain_memory = present(malloc(size));
    rankle_learner *plain = NULL;
    if (!prepares) rankle_plain_gla_from_pack(plain_memory, size, &pack, SEED, &plain);
    for (uint32_t turn = 0; turn < TURNS; turn++) {
        rankle_learner *current = plain && turn % 4 < 2 ? plain : learner;
        teach(current, &pack, turn);
        if (!plain) continue;
        check(rankle_save(current, &names, snapshot, room, &written));
        check(rankle_restore(current == plain ? learner : plain, &names, snapshot, written));
    }
    free(plain_memory);
    check(rankle_save(learner, &names, snapshot, room, &written));
    FILE *file = open_file(pack_name, ".snapshot", "wb");
    fwrite(snapshot, 1, written, file);
    fclose(file);
    check(rankle_learner_info(learner, &info, sizeof info));
    printf("%s %u %u\n", pack_name, (unsigned)info.data, (unsigned)info.mistakes);
    free(snapshot);
    free(memory);
}

int main(int argc, char **argv) {
    (void)argv;
    prepares = argc > 1;
    for_each_pack(run_learner);
    return 0;
}
