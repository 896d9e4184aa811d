/* A pronunciation coach for speakers of Persian who are learning English.
 *
 * It starts from a population's grammar and updates this person's after each attempt. There is no
 * microphone here: the speaker and the recogniser are simulated, in `listen`. An app puts its
 * speech model there, and keeps the rest. */
#include "persian.h"
#include "rankle.h"
#include "words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FORMS 3 /* How many pronunciations the recogniser scores. */
#define LESSONS 12
#define LESSON_WORDS 6

static rankle_pack pack;
static rankle_rules rules;
static rankle_learner *learner;
static const char *sounds[WORD_COUNT];
static uint8_t memory[PERSIAN_LEARNER_BYTES], scratch[8192];
static char text[256];

static void check(rankle_status status) {
    if (status != RANKLE_OK) {
        fprintf(stderr, "coach: %s\n", rankle_message(status));
        exit(EXIT_FAILURE);
    }
}

static float uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return (float)(state >> 8) / 16777216.0f;
}

/* Writes log P(audio | form) for each form, and last for anything else.
 *
 * This simulated person has mastered the clusters with s, which most find the hardest, and breaks
 * up the others four times in five. One attempt in ten is drowned by noise. */
static void listen(const char *word, const char *const *forms, size_t count, float *likelihoods) {
    char said[64];
    size_t first = strncmp(word, "ɡ", strlen("ɡ")) == 0 ? strlen("ɡ") : 1;
    int errs = word[0] != 's' && uniform() < 0.8f;
    snprintf(said, sizeof said, "%.*s%s%s", (int)first, word, errs ? "ə" : "", word + first);
    for (size_t form = 0; form < count; form++) {
        likelihoods[form] = (strcmp(forms[form], said) == 0 ? -100.0f : -105.0f) + 4.0f * uniform();
    }
    likelihoods[count] = uniform() < 0.1f ? -90.0f : -110.0f;
}

/* The core loop: offer the recogniser the likely forms, and learn from its scores. */
static int attempt(const char *word) {
    const char *forms[FORMS + 1];
    float chances[FORMS], likelihoods[FORMS + 1];
    size_t count;
    rankle_outcome outcome;
    rankle_status status;

    check(rankle_coach_pronunciations(&rules, learner, word, scratch, sizeof scratch, text,
                                      sizeof text, forms, chances, FORMS, &count));
    listen(word, forms, count, likelihoods);
    forms[count] = "?";
    status = rankle_coach_observe(&rules, learner, word, forms, likelihoods, count + 1, scratch,
                                  sizeof scratch, &outcome);
    if (status != RANKLE_ERROR_NO_MATCH) {
        check(status);
    }
    return status == RANKLE_OK;
}

/* Prints the words that most need practice, and returns the first. */
static const char *advise(const char *title) {
    uint32_t order[WORD_COUNT];
    check(rankle_coach_practice(&rules, learner, sounds, WORD_COUNT, scratch, sizeof scratch, order));
    printf("\n%s\n", title);
    for (size_t place = 0; place < 4; place++) {
        const char *word = sounds[order[place]], *cause = "no constraint";
        rankle_diagnosis diagnosis;
        check(rankle_coach_diagnose(&rules, learner, word, scratch, sizeof scratch, text,
                                    sizeof text, &diagnosis));
        if (diagnosis.constraint != RANKLE_NONE) {
            check(rankle_pack_constraint(&pack, diagnosis.constraint, &cause));
        }
        printf("  %-8s right %2d%%, likeliest error [%s] %2d%%, because of %s\n",
               WORDS[order[place]].spelling, (int)(100.0f * diagnosis.right + 0.5f), text,
               (int)(100.0f * diagnosis.error + 0.5f), cause);
    }
    return sounds[order[0]];
}

int main(void) {
    size_t scratch_size, text_size;
    int heard = 0;
    const char *hardest_before, *hardest_after;

    check(rankle_pack_open(persian_pack, sizeof persian_pack, &pack));
    check(rankle_rules_open(&pack, &rules));
    check(rankle_sga_from_pack(memory, sizeof memory, &pack, 1, &learner));
    for (size_t word = 0; word < WORD_COUNT; word++) {
        sounds[word] = WORDS[word].sounds;
    }
    check(rankle_coach_sizes(&rules, learner, sounds, WORD_COUNT, FORMS + 1, &scratch_size, &text_size));
    if (scratch_size > sizeof scratch || text_size > sizeof text) {
        check(RANKLE_ERROR_SHORT_BUFFER);
    }

    printf("The speaker and the recogniser are simulated.\n");
    hardest_before = advise("To practise, by the population's grammar:");
    for (int lesson = 0; lesson < LESSONS; lesson++) {
        uint32_t order[WORD_COUNT];
        check(rankle_coach_practice(&rules, learner, sounds, WORD_COUNT, scratch, sizeof scratch, order));
        /* Half of a lesson is any word, or a trouble that the grammar does not expect stays hidden. */
        for (size_t turn = 0; turn < LESSON_WORDS; turn++) {
            heard += attempt(sounds[order[turn % 2 ? (size_t)(uniform() * WORD_COUNT) : turn / 2]]);
        }
    }
    printf("\n%d attempts, of which %d matched no pronunciation and taught nothing.\n",
           LESSONS * LESSON_WORDS, LESSONS * LESSON_WORDS - heard);
    hardest_after = advise("To practise, by this person's grammar:");
    printf("\nIt needs %d bytes of pack, %d of learner and %d of scratch.\n", (int)sizeof persian_pack,
           (int)sizeof memory, (int)scratch_size);

    /* The coach has done its job if it has found out where this person differs. */
    return hardest_before[0] == 's' && hardest_after[0] != 's' ? EXIT_SUCCESS : EXIT_FAILURE;
}
