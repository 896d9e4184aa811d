/* Takes a tagger, an adapted tagger, a reranker and a coach through one run, and writes the expected results.
 * The tests of every wrapper make the same run with their default settings.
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

static void save(const rankle_learner *learner, const rankle_names *names, const char *name) {
    size_t written;
    check(rankle_save(learner, names, scratch, sizeof scratch, &written));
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
    save(learner, &(rankle_names){0}, "adapted");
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
    save(learner, &(rankle_names){0}, "reranker");
}

/* A person says "sin" for "thin", and the coach is then given each other kind of speech. */
static void coach(void) {
    static const char *const names[] = {"<blank>", "θ", "s", "ɪ", "n"};
    static const int said[] = {0, 2, 2, 3, 0, 4, 0};
    size_t length, count;
    const uint8_t *bytes = read_file("english", ".pack", &length);
    rankle_pack pack;
    rankle_rules rules;
    rankle_learner *learner;
    rankle_verdict verdicts[8];
    rankle_match match;
    uint16_t tokens[5];
    float scores[7 * 5];
    check(rankle_pack_open(bytes, length, &pack));
    check(rankle_rules_open(&pack, &rules));
    check(rankle_bayes_from_pack(memory, sizeof memory, &pack, 1, &learner));
    check(rankle_coach_tokens(&rules, names, 5, tokens));
    for (int at = 0; at < 7 * 5; at++) scores[at] = at % 5 == said[at / 5] ? 0 : -8;
    rankle_attempt attempts[] = {
        {.sentence = "Thin!", .scores = scores, .frames = 7, .width = 5, .tokens = tokens, .token_count = 5},
        {.sentence = "the fox", .recognised = "D AH F AA K S AH"},
        {.sentence = "/θɹi/", .heard = "S R IY"},
        {.sentence = "bath", .wrong = (const uint8_t[]){0, 0, 1}, .wrong_count = 3},
    };
    for (int turn = 0; turn < 13; turn++) {
        rankle_attempt *attempt = &attempts[turn < 10 ? 0 : turn - 9];
        attempt->size = sizeof *attempt;
        check(rankle_coach_assess(&rules, learner, attempt, scratch, sizeof scratch, verdicts, 8, &count, &match));
    }
    save(learner, &(rankle_names){.pack = &pack}, "coach");
}

int main(void) {
    coach();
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
