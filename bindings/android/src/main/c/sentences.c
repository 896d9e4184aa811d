/* The methods of rankle.Native for taggers and rerankers. */

#include "call.h"

_Static_assert(sizeof(rankle_tagger) <= HEAD, "a tagger's handle must fit");

/* A tagger points into its pack, so each call also takes the pack, to keep the garbage collector from freeing it. */
#define TAGGER ((void)pack, (rankle_tagger *)memcpy(&(rankle_tagger){{0}}, head(c, tagger), sizeof(rankle_tagger)))

/* Reads the `layout` of Sentence.kt: the token count, the value count, each token's first attribute, the values,
 * and each name's offset in `text`. */
static rankle_sentence sentence_of(call *c, jintArray layout, jbyteArray text) {
    uint32_t *words = take(c, length_of(c, layout), sizeof *words);
    const char *letters = bytes_of(c, text);
    if (c->out_of_memory) return (rankle_sentence){0};
    (*c->env)->GetIntArrayRegion(c->env, layout, 0, (jsize)length_of(c, layout), (jint *)words);
    const uint32_t length = words[0], *starts = words + 2, *values = starts + length + 1, *offsets = values + words[1];
    const char **names = take(c, starts[length], sizeof *names);
    for (uint32_t name = 0; names && name < starts[length]; name++) names[name] = letters + offsets[name];
    return (rankle_sentence){sizeof(rankle_sentence), length, starts, names, words[1] ? (const float *)values : NULL};
}

/* Taggers */

NATIVE(openTagger, jobject tagger, jobject pack) {
    BEGIN;
    rankle_tagger opened;
    uint32_t labels;
    const char *name;
    TRY(rankle_tagger_open(PACK, &opened));
    memcpy(head(c, tagger), &opened, sizeof opened);
    TRY(rankle_tagger_labels(&opened, &labels));
    put_int(c, labels);
    for (uint32_t label = 0; rankle_tagger_label(&opened, label, &name) == RANKLE_OK; label++) put_text(c, name);
    DONE;
}

#define SENTENCE_AND_SCRATCH(n) \
    const rankle_tagger *opened = TAGGER; \
    rankle_sentence sentence = sentence_of(c, layout, text); \
    size_t size; \
    TRY(rankle_tagger_scratch_size(opened, sentence.length, n, &size)); \
    void *scratch = take(c, size, 1)

NATIVE(tag, jobject tagger, jobject pack, jintArray layout, jbyteArray text) {
    BEGIN;
    SENTENCE_AND_SCRATCH(0);
    uint32_t *labels = take(c, sentence.length, sizeof *labels);
    TRY(rankle_tagger_tag(opened, &sentence, scratch, size, labels));
    put(c, labels, sentence.length * sizeof *labels);
    DONE;
}

NATIVE(marginals, jobject tagger, jobject pack, jintArray layout, jbyteArray text, jint labels) {
    BEGIN;
    SENTENCE_AND_SCRATCH(1);
    size_t count = sentence.length * (size_t)labels;
    float *shares = take(c, count, sizeof *shares);
    TRY(rankle_tagger_marginals(opened, &sentence, scratch, size, shares, count));
    put(c, shares, count * sizeof *shares);
    DONE;
}

NATIVE(nBest, jobject tagger, jobject pack, jintArray layout, jbyteArray text, jint n) {
    BEGIN;
    SENTENCE_AND_SCRATCH((uint32_t)n);
    size_t row = sentence.length * sizeof(uint32_t);
    uint32_t *labels = take(c, (size_t)n, row), found;
    float *chances = take(c, (size_t)n, sizeof *chances);
    TRY(rankle_tagger_n_best(opened, &sentence, (uint32_t)n, scratch, size, labels, chances, &found));
    put_int(c, found);
    for (uint32_t rank = 0; rank < found; rank++) {
        put(c, labels + (size_t)rank * sentence.length, row);
        put(c, &chances[rank], sizeof *chances);
    }
    DONE;
}

/* The initial weights of an adapted tagger's learner, or of a reranker's if `tagger` is null. */
NATIVE(start, jobject tagger, jobject pack, jint count) {
    BEGIN;
    float *start = take(c, (size_t)count, sizeof *start);
    TRY(tagger ? rankle_tagger_start_from(TAGGER, start, (size_t)count) : rankle_reranker_start(start, (size_t)count));
    put(c, start, (size_t)count * sizeof *start);
    DONE;
}

/* Learns the labels in `right` and gives the outcome or, without them, predicts the labels. */
NATIVE(adapt, jobject learner, jobject tagger, jobject pack, jintArray layout, jbyteArray text, jint count,
       jintArray right) {
    BEGIN;
    rankle_sentence sentence = sentence_of(c, layout, text);
    rankle_example example = {.size = sizeof example};
    size_t size, parts;
    TRY(rankle_tagger_structure_size(TAGGER, sentence.length, sentence.starts[sentence.length], &size));
    TRY(rankle_tagger_structure_for(take(c, size, 1), size, TAGGER, LEARNER, &sentence, &example.structure));
    TRY(rankle_scratch_size(LEARNER, &example, &size));
    void *scratch = take(c, size, 1);
    uint32_t *labels = take(c, sentence.length, sizeof *labels), *output = take(c, sentence.length, 2 * sizeof *output);
    if (!right) {
        TRY(rankle_predict_output(LEARNER, &example, scratch, size, output, 2 * (size_t)sentence.length, &parts));
        TRY(rankle_chain_labels((uint32_t)count, output, sentence.length, labels));
        put(c, labels, sentence.length * sizeof *labels);
        DONE;
    }
    rankle_outcome outcome;
    if (labels) (*env)->GetIntArrayRegion(env, right, 0, (jsize)sentence.length, (jint *)labels);
    TRY(rankle_chain_output((uint32_t)count, labels, sentence.length, output));
    example.output = output;
    example.output_length = 2 * sentence.length - 1;
    TRY(rankle_observe(LEARNER, &example, scratch, size, &outcome));
    put_int(c, outcome);
    DONE;
}

/* Rerankers */

#define LIST_AND_SCRATCH \
    rankle_sentence features = sentence_of(c, layout, text); \
    rankle_example example = {.size = sizeof example}; \
    TRY(RANKLE_OK); \
    size_t size = rankle_hypotheses_size(features.length, features.starts[features.length]); \
    TRY(rankle_hypotheses(take(c, size, 1), size, (uint32_t)weights, &features, floats_of(c, scores), \
                          &example.structure)); \
    TRY(rankle_scratch_size(LEARNER, &example, &size)); \
    void *scratch = take(c, size, 1)

NATIVE(predictHypothesis, jobject learner, jint weights, jintArray layout, jbyteArray text, jfloatArray scores) {
    BEGIN;
    LIST_AND_SCRATCH;
    uint32_t chosen;
    TRY(rankle_predict(LEARNER, &example, scratch, size, &chosen));
    put_int(c, chosen);
    DONE;
}

NATIVE(weighHypotheses, jobject learner, jint weights, jintArray layout, jbyteArray text, jfloatArray scores) {
    BEGIN;
    LIST_AND_SCRATCH;
    float *shares = take(c, features.length, sizeof *shares);
    TRY(rankle_probabilities(LEARNER, &example, scratch, size, shares, features.length));
    put(c, shares, features.length * sizeof *shares);
    DONE;
}

NATIVE(observeHypothesis, jobject learner, jint weights, jintArray layout, jbyteArray text, jfloatArray scores,
       jint heard) {
    BEGIN;
    LIST_AND_SCRATCH;
    rankle_outcome outcome;
    example.heard = (uint32_t)heard;
    TRY(rankle_observe(LEARNER, &example, scratch, size, &outcome));
    put_int(c, outcome);
    DONE;
}
