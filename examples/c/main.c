/* Learns nasal place assimilation from a simulated speaker, in static memory. The speaker says
 * /an+pa/ as [ampa] four times in five, and never changes /at+ma/. The case is Paul Boersma's. */

#include <rankle.h>
#include <stdio.h>
#include <stdlib.h>

enum { CONSTRAINTS = 3, CANDIDATES = 2, WORDS = 2 };

static const char *const constraints[CONSTRAINTS] = {"*Gesture", "*Replace(n,m)", "*Replace(t,p)"};

static const struct word {
    const char *outputs[CANDIDATES];
    uint8_t marks[CANDIDATES * CONSTRAINTS];
} words[WORDS] = {
    {{"anpa", "ampa"}, {1, 0, 0, 0, 1, 0}},
    {{"atma", "apma"}, {1, 0, 0, 0, 0, 1}},
};

static uint8_t memory[512], scratch[512];

static void check(rankle_status status) {
    if (status != RANKLE_OK) {
        fprintf(stderr, "rankle: %s\n", rankle_message(status));
        exit(1);
    }
}

static rankle_example example_of(const struct word *word, uint32_t heard) {
    rankle_example example = {.size = sizeof example, .constraints = CONSTRAINTS, .candidates = CANDIDATES};
    example.counts = word->marks;
    example.heard = heard;
    return example;
}

int main(void) {
    rankle_gla_config config;
    rankle_learner *learner;
    check(rankle_gla_defaults(&config, sizeof config, CONSTRAINTS));
    config.settings.schedule.count = 2;
    config.settings.schedule.stages[0] = (rankle_stage){.data = 2000, .plasticity = 1, .noise = 2};
    config.settings.schedule.stages[1] = (rankle_stage){.plasticity = 0.01f, .noise = 2};
    check(rankle_gla_init(memory, sizeof memory, &config, &learner));

    for (int turn = 0; turn < 20000; turn++) {
        int word = turn % WORDS;
        rankle_example example = example_of(&words[word], word == 0 && turn % 5 != 0);
        rankle_outcome outcome;
        check(rankle_observe(learner, &example, scratch, sizeof scratch, &outcome));
    }

    rankle_info info;
    float values[CONSTRAINTS], shares[CANDIDATES];
    check(rankle_learner_info(learner, &info, sizeof info));
    check(rankle_values(learner, values, CONSTRAINTS));
    printf("%s: %lu mistakes in %lu examples, in %lu bytes\n", info.name, (unsigned long)info.mistakes,
           (unsigned long)info.data, (unsigned long)rankle_gla_size(&config));
    for (int constraint = 0; constraint < CONSTRAINTS; constraint++)
        printf("  %-14s %6.1f\n", constraints[constraint], values[constraint]);
    for (int word = 0; word < WORDS; word++) {
        rankle_example example = example_of(&words[word], RANKLE_NONE);
        check(rankle_probabilities(learner, &example, scratch, sizeof scratch, shares, CANDIDATES));
        printf("  [%s] %.2f  [%s] %.2f\n", words[word].outputs[0], shares[0], words[word].outputs[1], shares[1]);
    }
    return 0;
}
