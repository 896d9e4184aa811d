/* The coach, on rules that may devoice, delete at the end, and insert between consonants. */

#include "common.h"

static void the_coach_follows_a_person_who_devoices(const char *name) {
    const char *const words[] = {"na", "ˈdag"}, *const devoiced = "dak", *forms[2];
    rankle_pack pack = opened(read_sample("devoicing.pack"));
    rankle_learner *learner = named(name);
    rankle_rules rules;
    rankle_outcome outcome;
    rankle_diagnosis diagnosis;
    uint32_t order[2];
    float chances[2];
    size_t size, text_size, count;
    OK(rankle_rules_open(&pack, &rules));
    assert(!rankle_rules_readable(&rules, "da0g", &count) && count == 2);
    OK(rankle_coach_sizes(&rules, learner, words, 2, 2, &size, &text_size));
    for (int turn = 0; turn < 100; turn++)
        OK(rankle_coach_observe(&rules, learner, words[1], &devoiced, &(float){0}, 1, SIZED(size), &outcome));

    char *text = malloc(text_size);
    OK(rankle_coach_diagnose(&rules, learner, words[1], SIZED(size), text, text_size, &diagnosis));
    assert(!strcmp(text, devoiced) && diagnosis.error > 0.5f && diagnosis.constraint == 1);
    OK(rankle_coach_pronunciations(&rules, learner, words[1], SIZED(size), malloc(text_size), text_size, forms,
                                   chances, 2, &count));
    assert(count == 2 && !strcmp(forms[1], devoiced) && chances[1] > chances[0]);
    OK(rankle_coach_practice(&rules, learner, words, 2, SIZED(size), order));
    assert(order[0] == 1 && order[1] == 0);
}

int main(void) {
    the_coach_follows_a_person_who_devoices("sga");
    the_coach_follows_a_person_who_devoices("gla");
    return 0;
}
