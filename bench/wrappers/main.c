/* The tasks of bench/wrappers.py, from C, with all memory set aside beforehand. */

#include "files.h"

#include <time.h>

enum { ROUNDS = 100, MOST = 1 << 17 };

static rankle_tagger tagger;
static rankle_sentence sentences[MOST];
static size_t sentence_count;
static uint8_t scratch[1 << 22];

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

static void tag(size_t index) {
    uint32_t labels[256];
    check(rankle_tagger_tag(&tagger, &sentences[index], scratch, sizeof scratch, labels));
}

static double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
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
    /* C has no sentence to make. */
    double tagging = fastest(tag, sentence_count);
    printf("%f %f\n", tagging, tagging);
    return 0;
}
