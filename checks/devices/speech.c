/* Takes a tagger, an adapted tagger and a reranker through one run, and writes what each must come to. The tests
 * of every wrapper make the same run with their default settings.
 *
 * tagger.expected has little-endian floats: for each sentence its labels, its marginals, and its two best labellings,
 * each followed by its probability. The others are snapshots. */

#include "files.h"

enum { TURNS = 30, WEIGHTS = 16384, LABELS = 3, LONGEST = 5 };

static uint8_t memory[1 << 19], scratch[1 << 19], structure[1 << 12];
static float start[WEIGHTS];

/* At each turn there are 2 to 5 tokens or hypotheses, with two attributes each. */
static rankle_sentence sentence_at(uint32_t turn) {
    static const char *attributes[] = {"A", "B", "C", "ə"}, *names[2 * LONGEST];
    static const uint32_t starts[] = {0, 2, 4, 6, 8, 10};
    static const float values[] = {1, 0.5f, 1, 0.5f, 1, 0.5f, 1, 0.5f, 1, 0.5f};
    for (uint32_t name = 0; name < 2 * LONGEST; name++) names[name] = attributes[(turn + name * name / 3) % 4];
    return (rankle_sentence){sizeof(rankle_sentence), 2 + turn % 4, starts, names, turn % 3 ? values : NULL};
}

static rankle_learner *begin(const char *name) {
    rankle_learner *learner;
    rankle_recipe recipe = {sizeof recipe, WEIGHTS, 1, name, start, &(rankle_setting){"allow-negative", NULL, 1}, 1};
    check(rankle_learner_init(memory, sizeof memory, &recipe, &learner));
    return learner;
}

static void save(const rankle_learner *learner, const char *name) {
    size_t written;
    check(rankle_save(learner, &(rankle_names){0}, scratch, sizeof scratch, &written));
    FILE *file = open_file(name, ".expected", "wb");
    fwrite(scratch, 1, written, file);
    fclose(file);
}

static void write_labels(const uint32_t *labels, uint32_t count, FILE *file) {
    for (uint32_t at = 0; at < count; at++) fwrite(&(float){(float)labels[at]}, sizeof(float), 1, file);
}

static void tag(const rankle_tagger *tagger) {
    FILE *file = open_file("tagger", ".expected", "wb");
    for (uint32_t turn = 0; turn < TURNS; turn++) {
        rankle_sentence sentence = sentence_at(turn);
        uint32_t labels[2 * LONGEST], found;
        float shares[LABELS * LONGEST];
        check(rankle_tagger_tag(tagger, &sentence, scratch, sizeof scratch, labels));
        write_labels(labels, sentence.length, file);
        check(rankle_tagger_marginals(tagger, &sentence, scratch, sizeof scratch, shares, LABELS * sentence.length));
        fwrite(shares, sizeof(float), LABELS * sentence.length, file);
        check(rankle_tagger_n_best(tagger, &sentence, 2, scratch, sizeof scratch, labels, shares, &found));
        for (uint32_t rank = 0; rank < found; rank++) {
            write_labels(labels + rank * sentence.length, sentence.length, file);
            fwrite(&shares[rank], sizeof(float), 1, file);
        }
    }
    fclose(file);
}

static void adapt(const rankle_tagger *tagger) {
    check(rankle_tagger_start_from(tagger, start, WEIGHTS));
    rankle_learner *learner = begin("pa");
    for (uint32_t turn = 0; turn < TURNS; turn++) {
        rankle_sentence sentence = sentence_at(turn);
        uint32_t labels[LONGEST], output[2 * LONGEST];
        rankle_example example = {.size = sizeof example, .output = output, .output_length = 2 * sentence.length - 1};
        rankle_outcome outcome;
        for (uint32_t at = 0; at < sentence.length; at++) labels[at] = (turn + at) % LABELS;
        check(rankle_chain_output(LABELS, labels, sentence.length, output));
        check(rankle_tagger_structure_for(structure, sizeof structure, tagger, learner, &sentence, &example.structure));
        check(rankle_observe(learner, &example, scratch, sizeof scratch, &outcome));
    }
    save(learner, "adapted");
}

static void rerank(void) {
    static const float scores[] = {0, -10, -20, -30, -40};
    check(rankle_reranker_start(start, WEIGHTS));
    rankle_learner *learner = begin("sga");
    for (uint32_t turn = 0; turn < TURNS; turn++) {
        rankle_sentence features = sentence_at(turn);
        rankle_example example = {.size = sizeof example, .heard = turn % 2};
        rankle_outcome outcome;
        check(rankle_hypotheses(structure, sizeof structure, WEIGHTS, &features, scores, &example.structure));
        check(rankle_observe(learner, &example, scratch, sizeof scratch, &outcome));
    }
    save(learner, "reranker");
}

int main(void) {
    rankle_pack pack;
    rankle_tagger tagger;
    size_t length;
    const uint8_t *bytes = read_file("tagger", ".pack", &length);
    check(rankle_pack_open(bytes, length, &pack));
    check(rankle_tagger_open(&pack, &tagger));
    tag(&tagger);
    adapt(&tagger);
    rerank();
    return 0;
}
