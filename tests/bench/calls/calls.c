/* The calls of tests/bench/everything.py, from C, with all memory allocated beforehand. */

#include "files.h"

#include <time.h>

enum { MOST_TOKENS = 256, MOST_LABELS = 1000, MOST_VERDICTS = 1024, WEIGHTS = 16384 };

static uint8_t memory[1 << 20], scratch[1 << 25], structure[1 << 23];
static float shares[MOST_TOKENS * MOST_LABELS], start[WEIGHTS];
static uint32_t labels[5 * MOST_TOKENS], tableaux, label_count;
static const uint8_t *bytes;
static size_t length, sentence_count, attempt_count, verdict_count;
static rankle_pack pack;
static rankle_learner *learner;
static rankle_outcome outcome;
static rankle_tagger tagger;
static rankle_sentence sentences[256];
static rankle_example examples[1000];
static rankle_rules rules;
static rankle_attempt attempts[256];
static rankle_verdict verdicts[MOST_VERDICTS];

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Prints the seconds for one of `count` items, in the fastest round of 0.3 s. A %s in `call` is the pack's name. */
static void report(const char *call, size_t count, void (*task)(size_t)) {
    double least = 1e30;
    for (double first = seconds(), began = first; began < first + 0.3; began = seconds()) {
        for (size_t index = 0; index < count; index++) task(index);
        double each = (seconds() - began) / (double)count;
        if (each < least) least = each;
    }
    printf(call, pack_name);
    printf("\t%g\n", least);
}

static void open_pack(const char *name) {
    bytes = read_file(strcpy(pack_name, name), ".pack", &length);
    check(rankle_pack_open(bytes, length, &pack));
}

static char *read_text(const char *stem) {
    size_t size;
    const char *text = (const char *)read_file(stem, ".txt", &size);
    return present(strndup(text, size));
}

static void observe(size_t index) {
    check(rankle_observe(learner, &examples[index], scratch, sizeof scratch, &outcome));
}

static void predict(size_t index) {
    check(rankle_predict(learner, &examples[index], scratch, sizeof scratch, labels));
}

static void probabilities(size_t index) {
    check(rankle_probabilities(learner, &examples[index], scratch, sizeof scratch, shares, examples[index].candidates));
}

static void save_and_restore(size_t unused) {
    size_t written = unused;
    rankle_names names = {.pack = &pack};
    check(rankle_save(learner, &names, scratch, sizeof scratch, &written));
    check(rankle_restore(learner, &names, scratch, written));
}

static void grammar(const char *name) {
    uint32_t constraints;
    open_pack(name);
    check(rankle_pack_counts(&pack, &constraints, &tableaux));
    check(rankle_learner_from_pack(memory, sizeof memory, &pack, 1, &learner));
    for (uint32_t index = 0; index < 1000; index++) {
        check(rankle_pack_example(&pack, index % tableaux, &examples[index], sizeof *examples));
        examples[index].heard = 0;
    }
    report("`%s` observes", 1000, observe);
    report("`%s` predicts", 1000, predict);
    report("`%s` gives probabilities", 20, probabilities);
    report("`%s` is saved and restored", 100, save_and_restore);
}

static void read_sentences(void) {
    for (char *text = read_text("sentences"); text;) {
        uint32_t *starts = present(calloc(MOST_TOKENS, sizeof *starts)), tokens = 0, count = 0;
        const char **names = present(malloc(16 * MOST_TOKENS * sizeof *names));
        for (char *line; (line = strsep(&text, "\n")) && *line; starts[++tokens] = count)
            while (line) names[count++] = strsep(&line, "\t");
        sentences[sentence_count++] = (rankle_sentence){sizeof *sentences, tokens, starts, names, NULL};
    }
}

static void open_tagger(size_t unused) {
    (void)unused;
    check(rankle_pack_open(bytes, length, &pack));
    check(rankle_tagger_open(&pack, &tagger));
}

static void tag(size_t index) {
    check(rankle_tagger_tag(&tagger, &sentences[index], scratch, sizeof scratch, labels));
}

static void marginals(size_t index) {
    size_t count = label_count * sentences[index].length;
    check(rankle_tagger_marginals(&tagger, &sentences[index], scratch, sizeof scratch, shares, count));
}

static void n_best(size_t index) {
    uint32_t found;
    check(rankle_tagger_n_best(&tagger, &sentences[index], 5, scratch, sizeof scratch, labels, shares, &found));
}

static void begin(const char *name) {
    rankle_recipe recipe = {sizeof recipe, WEIGHTS, 1, name, start, &(rankle_setting){"allow-negative", NULL, 1}, 1};
    check(rankle_learner_init(memory, sizeof memory, &recipe, &learner));
}

static void adapt(size_t index) {
    static const uint32_t right[MOST_TOKENS];
    const rankle_sentence *sentence = &sentences[index];
    rankle_example example = {.size = sizeof example, .output = labels, .output_length = 2 * sentence->length - 1};
    check(rankle_chain_output(label_count, right, sentence->length, labels));
    check(rankle_tagger_structure_for(structure, sizeof structure, &tagger, learner, sentence, &example.structure));
    check(rankle_observe(learner, &example, scratch, sizeof scratch, &outcome));
}

static void rerank(size_t index) {
    rankle_example example = {.size = sizeof example};
    for (uint32_t rank = 0; rank < sentences[index].length; rank++) shares[rank] = -(float)rank;
    check(rankle_hypotheses(structure, sizeof structure, WEIGHTS, &sentences[index], shares, &example.structure));
    check(rankle_observe(learner, &example, scratch, sizeof scratch, &outcome));
}

static void sequences(void) {
    read_sentences();
    open_pack("tagger");
    report("a tagger opens", 1, open_tagger);
    check(rankle_tagger_labels(&tagger, &label_count));
    report("it tags a sentence", sentence_count, tag);
    report("it tags a ready `Sentence`", sentence_count, tag);
    report("it gives marginals", sentence_count, marginals);
    report("it gives the 5 best", sentence_count, n_best);
    check(rankle_tagger_start_from(&tagger, start, WEIGHTS));
    begin("pa");
    report("it adapts", sentence_count, adapt);
    check(rankle_reranker_start(start, WEIGHTS));
    begin("sga");
    report("a reranker observes", sentence_count, rerank);
}

static void read_attempts(void) {
    static const char *names[256];
    static uint16_t tokens[256];
    uint32_t width = 0;
    for (char *text = read_text("tokens"); text;) names[width++] = strsep(&text, "\n");
    check(rankle_coach_tokens(&rules, names, width, tokens));
    size_t size;
    const float *scores = (const float *)read_file("frames", ".f32", &size);
    for (char *text = read_text("attempts"); text;) {
        const char *sentence = strsep(&text, "\t");
        uint32_t frames = (uint32_t)atoi(strsep(&text, "\n"));
        attempts[attempt_count++] = (rankle_attempt){
            .size = sizeof *attempts, .sentence = sentence, .scores = scores, .frames = frames, .width = width,
            .tokens = tokens, .token_count = width};
        scores += frames * width;
    }
}

static void assess(size_t index) {
    rankle_match match;
    check(rankle_coach_assess(&rules, learner, &attempts[index], scratch, sizeof scratch, verdicts, MOST_VERDICTS,
                              &verdict_count, &match));
}

static void forecast(size_t index) {
    check(rankle_coach_forecast(&rules, learner, attempts[index].sentence, scratch, sizeof scratch, verdicts,
                                MOST_VERDICTS, &verdict_count));
}

static void coaching(void) {
    open_pack("accent");
    check(rankle_rules_open(&pack, &rules));
    check(rankle_learner_from_pack(memory, sizeof memory, &pack, 1, &learner));
    read_attempts();
    report("a coach assesses", attempt_count, assess);
    report("it forecasts", attempt_count, forecast);
}

int main(void) {
    grammar("gla");
    grammar("sga");
    sequences();
    coaching();
    return 0;
}
