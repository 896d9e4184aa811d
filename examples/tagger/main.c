/* Tags stress with a tagger that stays in flash, then adapts it in RAM to one simulated speaker. */
#include "rankle.h"
#include "stress.h"
#include "words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* All attributes and labels share these weights. */
enum { WEIGHTS = 400, WORDS = 200 };

static rankle_tagger tagger;
static rankle_learner *learner;
static uint8_t learner_memory[3328], chain_memory[1024], scratch[3584];
static word said;

static void check(rankle_status status) {
    if (status != RANKLE_OK) {
        fprintf(stderr, "%s\n", rankle_message(status));
        exit(1);
    }
}

/* Draws a word, and gives it as a sentence with its right labels. */
static rankle_sentence hear(accent accent, uint32_t *seed, uint32_t *right) {
    draw_word(accent, seed, &said);
    for (uint32_t at = 0; at < said.length; at++)
        check(rankle_tagger_find_label(&tagger, said.labels[at], &right[at]));
    return (rankle_sentence){sizeof(rankle_sentence), said.length, said.starts, said.names, NULL};
}

static void show(const rankle_sentence *sentence) {
    uint32_t labels[2 * MOST_PHONES], found, stressed;
    float probabilities[2], shares[MOST_PHONES * STRESS_LABELS];
    check(rankle_tagger_find_label(&tagger, "stressed", &stressed));
    check(rankle_tagger_n_best(&tagger, sentence, 2, scratch, sizeof scratch, labels, probabilities, &found));
    printf("%s: ", said.phones);
    for (uint32_t rank = 0; rank < found; rank++) {
        for (uint32_t at = 0; at < said.length; at++) {
            const char *label;
            check(rankle_tagger_label(&tagger, labels[rank * said.length + at], &label));
            putchar(label[0]);
        }
        printf(" %d%%, ", (int)(100 * probabilities[rank] + 0.5f));
    }
    check(rankle_tagger_marginals(&tagger, sentence, scratch, sizeof scratch, shares, said.length * STRESS_LABELS));
    printf("first vowel stressed %d%%\n", (int)(100 * shares[STRESS_LABELS + stressed] + 0.5f));
}

static void begin_learner(void) {
    float start[WEIGHTS];
    rankle_pa_config config;
    check(rankle_tagger_start_from(&tagger, start, WEIGHTS));
    check(rankle_pa_defaults(&config, sizeof config, WEIGHTS));
    config.start = start;
    config.settings.sign = RANKLE_SIGN_ANY;
    check(rankle_pa_init(learner_memory, sizeof learner_memory, &config, &learner));
}

/* Writes the labels that the adapted tagger expects, and then learns the right ones. */
static void adapt(const rankle_sentence *sentence, const uint32_t *right, uint32_t *labels) {
    uint32_t output[2 * MOST_PHONES];
    size_t length;
    rankle_outcome outcome;
    rankle_example example = {.size = sizeof example};
    check(rankle_tagger_structure_for(chain_memory, sizeof chain_memory, &tagger, learner, sentence, &example.structure));
    check(rankle_predict_output(learner, &example, scratch, sizeof scratch, output, 2 * MOST_PHONES, &length));
    check(rankle_chain_labels(STRESS_LABELS, output, sentence->length, labels));

    check(rankle_chain_output(STRESS_LABELS, right, sentence->length, output));
    example.output = output;
    example.output_length = (uint32_t)length;
    check(rankle_observe(learner, &example, scratch, sizeof scratch, &outcome));
}

int main(void) {
    rankle_pack pack;
    check(rankle_pack_open(stress_pack, sizeof stress_pack, &pack));
    check(rankle_tagger_open(&pack, &tagger));
    begin_learner();

    uint32_t seed = 2, right[MOST_PHONES], labels[MOST_PHONES];
    int language = 0, fixed = 0, adapted = 0;
    for (int count = 0; count < WORDS; count++) {
        rankle_sentence sentence = hear(LANGUAGE, &seed, right);
        check(rankle_tagger_tag(&tagger, &sentence, scratch, sizeof scratch, labels));
        language += memcmp(labels, right, said.length * sizeof *labels) != 0;
        if (count == 0) show(&sentence);

        sentence = hear(SPEAKER, &seed, right);
        check(rankle_tagger_tag(&tagger, &sentence, scratch, sizeof scratch, labels));
        fixed += memcmp(labels, right, said.length * sizeof *labels) != 0;
        adapt(&sentence, right, labels);
        adapted += memcmp(labels, right, said.length * sizeof *labels) != 0;
    }
    printf("Wrong words of %d: %d in the language; for the speaker %d, and %d while adapting.\n", WORDS, language, fixed, adapted);
    return language == 0 && 3 * adapted < fixed ? 0 : 1;
}
