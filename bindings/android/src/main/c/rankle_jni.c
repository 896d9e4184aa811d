/* The methods of rankle.Native for packs, learners and snapshots. */

#include "call.h"

NATIVE(message, jint code) {
    BEGIN;
    put_text(c, rankle_message((rankle_status)code));
    DONE;
}

/* Packs */

NATIVE(openPack, jobject pack) {
    BEGIN;
    rankle_pack opened;
    uint32_t constraints, tableaux;
    const char *name;
    TRY(rankle_pack_open(head(c, pack) + HEAD, room(c, pack), &opened));
    memcpy(head(c, pack), &opened, sizeof opened);
    TRY(rankle_pack_counts(&opened, &constraints, &tableaux));
    put_int(c, constraints);
    for (uint32_t index = 0; rankle_pack_constraint(&opened, index, &name) == RANKLE_OK; index++) put_text(c, name);
    put_int(c, tableaux);
    for (uint32_t index = 0; rankle_pack_input(&opened, index, &name) == RANKLE_OK; index++) put_text(c, name);
    DONE;
}

NATIVE(findInput, jobject pack, jbyteArray input) {
    BEGIN;
    uint32_t tableau;
    TRY(rankle_pack_find_input(PACK, bytes_of(c, input), &tableau));
    put_int(c, tableau);
    DONE;
}

NATIVE(tableau, jobject pack, jint index) {
    BEGIN;
    rankle_example example;
    const char *name;
    TRY(rankle_pack_example(PACK, (uint32_t)index, &example, sizeof example));
    put_int(c, example.candidates);
    for (uint32_t row = 0; rankle_pack_output(PACK, (uint32_t)index, row, &name) == RANKLE_OK; row++) put_text(c, name);
    size_t cells = (size_t)example.candidates * example.constraints;
    if (example.reals) put(c, example.reals, cells * sizeof(float));
    else for (size_t cell = 0; cell < cells; cell++) put(c, &(float){example.counts[cell]}, sizeof(float));
    DONE;
}

NATIVE(hear, jobject pack, jint tableau, jbyteArray form, jint count) {
    BEGIN;
    float *likelihoods = take(c, (size_t)count, sizeof(float));
    TRY(rankle_pack_hear(PACK, (uint32_t)tableau, bytes_of(c, form), likelihoods, (size_t)count));
    put(c, likelihoods, (size_t)count * sizeof(float));
    DONE;
}

/* Making a learner. Without a buffer for it, each of these gives the size that it needs. */

#define MAKE(measure, make) \
    size_t size; \
    rankle_learner *made; \
    TRY(measure); \
    put_long(c, size); \
    if (learner) { \
        void *memory = head(c, learner) + HEAD; \
        size = room(c, learner); \
        TRY(make); \
        memcpy(head(c, learner), &made, sizeof made); \
    } \
    DONE

NATIVE(fromPack, jobject learner, jobject pack, jlong seed) {
    BEGIN;
    MAKE(rankle_learner_size_from_pack(PACK, &size),
         rankle_learner_from_pack(memory, size, PACK, (uint64_t)seed, &made));
}

NATIVE(fromSnapshot, jobject learner, jbyteArray snapshot) {
    BEGIN;
    const void *bytes = bytes_of(c, snapshot);
    MAKE(rankle_learner_size_from_snapshot(bytes, length_of(c, snapshot), &size),
         rankle_learner_from_snapshot(memory, size, bytes, length_of(c, snapshot), &made));
}

/* Each setting has a name, a word and a number. The number counts if the word is empty.
 * With `explain` it makes nothing, and gives the setting at fault and a message. */
NATIVE(fromRecipe, jobject learner, jbyteArray name, jint constraints, jlong seed, jfloatArray start,
       jbyteArray names, jbyteArray words, jdoubleArray numbers, jboolean explain) {
    BEGIN;
    rankle_names named = texts_of(c, names), worded = texts_of(c, words);
    rankle_setting *settings = take(c, named.count, sizeof *settings);
    rankle_recipe recipe = {sizeof recipe, (uint32_t)constraints, (uint64_t)seed, bytes_of(c, name),
                            floats_of(c, start), settings, named.count};
    for (size_t index = 0; !c->out_of_memory && index < named.count; index++) {
        settings[index].name = named.list[index];
        settings[index].word = *worded.list[index] ? worded.list[index] : NULL;
        (*env)->GetDoubleArrayRegion(env, numbers, (jsize)index, 1, &settings[index].number);
    }
    if (explain) {
        char message[RANKLE_MESSAGE_BYTES];
        uint32_t setting;
        TRY(rankle_recipe_message(&recipe, message, sizeof message, &setting));
        put_int(c, setting);
        put_text(c, message);
        DONE;
    }
    MAKE(rankle_learner_size(&recipe, &size), rankle_learner_init(memory, size, &recipe, &made));
}

/* Learning and asking */

NATIVE(info, jobject learner) {
    BEGIN;
    rankle_info info;
    TRY(rankle_learner_info(LEARNER, &info, sizeof info));
    put_int(c, info.constraints);
    put_text(c, info.name);
    put_long(c, info.data);
    put_long(c, info.mistakes);
    DONE;
}

NATIVE(values, jobject learner, jint count) {
    BEGIN;
    float *values = take(c, (size_t)count, sizeof(float));
    TRY(rankle_values(LEARNER, values, (size_t)count));
    put(c, values, (size_t)count * sizeof(float));
    DONE;
}

static rankle_example example_of(call *c, jint candidates, jfloatArray marks) {
    return (rankle_example){.size = sizeof(rankle_example),
                            .candidates = (uint32_t)candidates,
                            .constraints = (uint32_t)(length_of(c, marks) / (size_t)candidates),
                            .reals = floats_of(c, marks)};
}

#define EXAMPLE_AND_SCRATCH \
    size_t size; \
    rankle_example example = example_of(c, candidates, marks); \
    TRY(rankle_scratch_size(LEARNER, &example, &size)); \
    void *scratch = take(c, size, 1)

NATIVE(observe, jobject learner, jint candidates, jfloatArray marks, jint heard, jfloatArray likelihoods,
       jint number) {
    BEGIN;
    EXAMPLE_AND_SCRATCH;
    rankle_outcome outcome;
    example.heard = (uint32_t)heard;
    example.likelihoods = floats_of(c, likelihoods);
    example.number = (uint32_t)number;
    TRY(rankle_observe(LEARNER, &example, scratch, size, &outcome));
    put_int(c, outcome);
    DONE;
}

NATIVE(predict, jobject learner, jint candidates, jfloatArray marks) {
    BEGIN;
    EXAMPLE_AND_SCRATCH;
    uint32_t candidate;
    TRY(rankle_predict(LEARNER, &example, scratch, size, &candidate));
    put_int(c, candidate);
    DONE;
}

NATIVE(probabilities, jobject learner, jint candidates, jfloatArray marks) {
    BEGIN;
    EXAMPLE_AND_SCRATCH;
    float *shares = take(c, example.candidates, sizeof(float));
    TRY(rankle_probabilities(LEARNER, &example, scratch, size, shares, example.candidates));
    put(c, shares, example.candidates * sizeof(float));
    DONE;
}

NATIVE(explain, jobject learner, jint candidates, jfloatArray marks, jint winner, jint loser) {
    BEGIN;
    rankle_example example = example_of(c, candidates, marks);
    rankle_grammar grammar;
    uint32_t constraint;
    float *values = take(c, example.constraints, sizeof(float));
    TRY(rankle_learner_grammar(LEARNER, values, example.constraints, &grammar, sizeof grammar));
    TRY(rankle_grammar_fatal(&grammar, &example, (uint32_t)winner, (uint32_t)loser, &constraint));
    put_int(c, constraint);
    DONE;
}

/* Snapshots */

NATIVE(save, jobject learner, jbyteArray constraints) {
    BEGIN;
    rankle_names names = texts_of(c, constraints);
    size_t size, written;
    TRY(rankle_snapshot_size(LEARNER, &names, &size));
    void *snapshot = take(c, size, 1);
    TRY(rankle_save(LEARNER, &names, snapshot, size, &written));
    put(c, snapshot, written);
    DONE;
}

NATIVE(restore, jobject learner, jbyteArray constraints, jbyteArray snapshot) {
    BEGIN;
    rankle_names names = texts_of(c, constraints);
    TRY(rankle_restore(LEARNER, &names, bytes_of(c, snapshot), length_of(c, snapshot)));
    DONE;
}

/* `renames` has each old name and then its new one. */
NATIVE(carryOver, jobject learner, jbyteArray constraints, jbyteArray snapshot, jbyteArray renames, jint count) {
    BEGIN;
    rankle_names names = texts_of(c, constraints), pairs = texts_of(c, renames);
    rankle_carried carried;
    uint32_t *origins = take(c, (size_t)count, sizeof *origins);
    TRY(rankle_carry_over(LEARNER, &names, bytes_of(c, snapshot), length_of(c, snapshot),
                          (const rankle_rename *)pairs.list, pairs.count / 2, origins, (size_t)count, &carried));
    put(c, origins, (size_t)count * sizeof *origins);
    uint32_t counts[] = {carried.kept, carried.renamed, carried.moved, carried.restarted,
                         carried.removed, carried.reset, carried.converted};
    put(c, counts, sizeof counts);
    DONE;
}

/* Gives no name if the snapshot has none. */
NATIVE(snapshotConstraint, jbyteArray snapshot, jint index) {
    BEGIN;
    const char *name;
    if (rankle_snapshot_constraint(bytes_of(c, snapshot), length_of(c, snapshot), (uint32_t)index, &name) == RANKLE_OK)
        put_text(c, name);
    DONE;
}
