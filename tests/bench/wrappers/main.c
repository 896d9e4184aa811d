/* The tasks of tests/bench/wrappers.py, from C, with all memory set aside beforehand. */

#include "files.h"

#include <time.h>

enum { ROUNDS = 100, MOST = 1 << 17 };

static rankle_tagger tagger;
static rankle_sentence sentences[MOST];
static size_t sentence_count;
static rankle_rules rules;
static rankle_learner *learner;
static rankle_attempt attempts[256];
static size_t attempt_count;
static uint8_t memory[1 << 20], scratch[1 << 22];

static char *read_text(const char *stem) {
    size_t length;
    char *bytes = (char *)read_file(stem, ".txt", &length);
    return strndup(bytes, length);
}

static rankle_pack read_pack(const char *stem) {
    rankle_pack pack;
    size_t length;
    const uint8_t *bytes = read_file(stem, ".pack", &length);
    check(rankle_pack_open(bytes, length, &pack));
    return pack;
}

static void read_sentences(void) {
    char *text = read_text("sentences");
    while (text) {
        uint32_t *starts = present(calloc(256, sizeof *starts)), length = 0, count = 0;
        const char **names = present(malloc(4096 * sizeof *names));
        for (char *line; (line = strsep(&text, "\n")) && *line; starts[++length] = count)
            while (line) names[count++] = strsep(&line, "\t");
        sentences[sentence_count++] = (rankle_sentence){sizeof *sentences, length, starts, names, NULL};
    }
}

static void read_attempts(void) {
    static const char *names[256];
    static uint16_t tokens[256];
    uint32_t width = 0;
    for (char *text = read_text("tokens"); text;) names[width++] = strsep(&text, "\n");
    check(rankle_coach_tokens(&rules, names, width, tokens));
    size_t length;
    const uint8_t *bytes = read_file("frames", ".f32", &length);
    const float *scores = memcpy(present(malloc(length)), bytes, length);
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
    rankle_verdict verdicts[256];
    rankle_match match;
    size_t count;
    check(rankle_coach_assess(&rules, learner, &attempts[index], scratch, sizeof scratch, verdicts, 256, &count, &match));
}

static void tag(size_t index) {
    uint32_t labels[256];
    check(rankle_tagger_tag(&tagger, &sentences[index], scratch, sizeof scratch, labels));
}

static double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return 1e6 * (double)now.tv_sec + (double)now.tv_nsec / 1e3;
}

static double fastest(void (*task)(size_t), size_t count) {
    double least = 1e30;
    for (int round = 0; round < ROUNDS; round++) {
        double began = microseconds();
        for (size_t index = 0; index < count; index++) task(index);
        double each = (microseconds() - began) / (double)count;
        if (each < least) least = each;
    }
    return least;
}

int main(void) {
    rankle_pack pack = read_pack("tagger");
    check(rankle_tagger_open(&pack, &tagger));
    read_sentences();
    rankle_pack accent = read_pack("accent");
    check(rankle_rules_open(&accent, &rules));
    check(rankle_bayes_from_pack(memory, sizeof memory, &accent, 1, &learner));
    read_attempts();
    /* C has no sentence to make. */
    double tagging = fastest(tag, sentence_count);
    printf("%f %f %f\n", tagging, tagging, fastest(assess, attempt_count));
    return 0;
}
