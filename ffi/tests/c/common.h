/* What the C tests share. They run in the folder of the stored samples.
 *
 * Memory and scratch come from `malloc` and are never cleared, so that Valgrind sees any read of
 * what was not written. */

#include <assert.h>
#include <math.h>
#include <rankle.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OK(call) assert((call) == RANKLE_OK)
#define FAILS(error, call) assert((call) == RANKLE_ERROR_##error)
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* New scratch, at an odd address, that lasts until the next is taken. */
static inline void *scratch_of(size_t size) {
    static char *last;
    free(last);
    return (last = malloc(size + 1)) + 1;
}

#define SIZED(size) scratch_of(size), size
#define SCRATCH SIZED(16384)

/* Sets `least` to the fewest bytes, in `bytes`, with which `call` succeeds. `most` must do. */
#define FIND_LEAST(least, most, call) \
    do { \
        size_t bytes = least = most, step = 1; \
        OK(call); \
        while (step < least) step *= 2; \
        for (; step; step /= 2) \
            if (step <= least && (bytes = least - step, (call) == RANKLE_OK)) least = bytes; \
    } while (0)

/* Prince and Smolensky's /VCVC/. */
static const uint8_t marks[] = {1, 1, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 1};
static const char *const list[] = {"Onset", "NoCoda", "Fill-Nuc", "Parse", "Fill-Ons"};
static const rankle_names names = {.list = list, .count = 5};
static const rankle_example vcvc = {.size = sizeof vcvc, .constraints = 5, .candidates = 4, .counts = marks, .heard = 3};

typedef struct buffer {
    uint8_t *bytes;
    size_t length;
} buffer;

static inline void append(buffer *to, const void *bytes, size_t length) {
    to->bytes = realloc(to->bytes, to->length + length);
    memcpy(to->bytes + to->length, bytes, length);
    to->length += length;
}

static inline void append_word(buffer *to, size_t word) { append(to, &(uint32_t){(uint32_t)word}, 4); }

static inline buffer read_sample(const char *name) {
    FILE *file = fopen(name, "rb");
    buffer read = {malloc(1 << 16), 0};
    assert(file);
    read.length = fread(read.bytes, 1, 1 << 16, file);
    fclose(file);
    return read;
}

static inline rankle_pack opened(buffer bytes) {
    rankle_pack pack;
    OK(rankle_pack_open(bytes.bytes, bytes.length, &pack));
    return pack;
}

/* A pack of one section, as docs/formats.md describes it. */
static inline rankle_pack pack_of(const char *tag, buffer section) {
    buffer pack = {0};
    uint32_t crc = 0xFFFFFFFF;
    append(&pack, "RKLP", 4);
    append_word(&pack, 1);
    append_word(&pack, 8 + section.length);
    append(&pack, tag, 4);
    append_word(&pack, section.length);
    append(&pack, section.bytes, section.length);
    for (size_t bit = 0; bit < 8 * pack.length; bit++)
        crc = crc >> 1 ^ ((crc ^ pack.bytes[bit / 8] >> bit % 8) & 1 ? 0xEDB88320 : 0);
    append_word(&pack, ~crc);
    return opened(pack);
}

static inline rankle_learner *made(rankle_recipe recipe) {
    rankle_learner *learner;
    size_t size;
    recipe.size = sizeof recipe;
    OK(rankle_learner_size(&recipe, &size));
    OK(rankle_learner_init(malloc(size), size, &recipe, &learner));
    return learner;
}

static inline rankle_learner *named(const char *name) {
    return made((rankle_recipe){.constraints = 5, .seed = 1, .name = name});
}

static inline void teach(rankle_learner *learner, const rankle_example *example, int times) {
    rankle_outcome outcome;
    size_t size;
    OK(rankle_scratch_size(learner, example, &size));
    while (times--) OK(rankle_observe(learner, example, SIZED(size), &outcome));
}

static inline buffer saved_with(const rankle_learner *learner, const rankle_names *names) {
    buffer snapshot;
    OK(rankle_snapshot_size(learner, names, &snapshot.length));
    snapshot.bytes = malloc(snapshot.length);
    OK(rankle_save(learner, names, snapshot.bytes, snapshot.length, &snapshot.length));
    return snapshot;
}

static inline buffer saved(const rankle_learner *learner) { return saved_with(learner, &names); }

static inline int alike(const rankle_learner *first, const rankle_learner *second) {
    buffer a = saved(first), b = saved(second);
    return a.length == b.length && !memcmp(a.bytes, b.bytes, a.length);
}

/* The chance of what was heard in a tableau of at most four candidates. */
static inline float chance(const rankle_learner *learner, const rankle_example *example) {
    float shares[4];
    size_t size;
    OK(rankle_scratch_size(learner, example, &size));
    OK(rankle_probabilities(learner, example, SIZED(size), shares, example->candidates));
    return shares[example->heard];
}
