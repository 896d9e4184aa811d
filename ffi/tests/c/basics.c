/* The C ABI as a C program meets it: right answers, and a status for every misuse. */

#include "common.h"

enum { SIZE = 2048 };

static rankle_learner *gla_in(uint8_t *place, size_t size) {
    rankle_gla_config config;
    rankle_learner *learner;
    OK(rankle_gla_defaults(&config, sizeof config, 5));
    assert(rankle_gla_size(&config) <= size);
    FAILS(SHORT_BUFFER, rankle_gla_init(place, rankle_gla_size(&config) - 1, &config, &learner));
    OK(rankle_gla_init(place, rankle_gla_size(&config), &config, &learner));
    return learner;
}

static void grammars_evaluate(void) {
    float values[] = {5, 4, 3, 2, 1}, shares[4], weights[5];
    rankle_grammar grammar = {.size = sizeof grammar, .theory = RANKLE_THEORY_OT, .constraints = 5, .values = values};
    uint32_t best[4], constraint, strata[5];
    size_t found, asked, least;
    OK(rankle_grammar_scratch_size(&vcvc, &asked));
    grammar.noise = 0.01f;
    FIND_LEAST(least, asked, rankle_grammar_probabilities(&grammar, &vcvc, 9, 1, SIZED(bytes), shares, 4));
    assert(least <= asked && fabsf(shares[3] - 1) < 1e-6f);
    grammar.noise = 0;
    OK(rankle_grammar_produce(&grammar, &vcvc, 1, SCRATCH, best, 1, &found));
    assert(found == 1 && best[0] == 3);
    OK(rankle_grammar_n_best(&grammar, &vcvc, SCRATCH, best, 4, &found));
    assert(found == 4 && best[0] == 3 && best[1] == 1 && best[2] == 2 && best[3] == 0);
    OK(rankle_grammar_fatal(&grammar, &vcvc, 3, 2, &constraint));
    assert(constraint == 2);
    OK(rankle_grammar_strata(&grammar, strata, 5));
    assert(strata[0] == 0 && strata[4] == 4);
    OK(rankle_grammar_to_weights(&grammar, 9, weights, 5));
    assert(weights[0] == 10000 && weights[4] == 1);

    grammar.theory = RANKLE_THEORY_MAXENT;
    grammar.values = weights;
    OK(rankle_grammar_probabilities(&grammar, &vcvc, 0, 0, SCRATCH, shares, 4));
    assert(fabsf(shares[1] + shares[3] - 1) < 1e-6f && fabsf(shares[1] / shares[3] - expf(-9)) < 1e-9f);

    FAILS(BAD_INDEX, rankle_grammar_fatal(&grammar, &vcvc, 3, 4, &constraint));
    FAILS(BAD_SHAPE, rankle_grammar_probabilities(&grammar, &vcvc, 0, 0, SCRATCH, shares, 3));
    grammar.theory = 99;
    FAILS(BAD_SETTING, rankle_grammar_strata(&grammar, strata, 5));
    grammar.theory = RANKLE_THEORY_HG;
    weights[2] = NAN;
    FAILS(NOT_FINITE, rankle_grammar_n_best(&grammar, &vcvc, SCRATCH, best, 4, &found));
}

static void every_ranking_learner_learns_by_name(void) {
    uint8_t *memory = malloc(SIZE);
    const char *const learners[] = {"cd", "edcd", "mrcd", "minimal-gla", "gla", "sga"};
    for (size_t index = 0; index < sizeof learners / sizeof *learners; index++) {
        rankle_recipe recipe = {.size = sizeof recipe, .constraints = 5, .name = learners[index]};
        rankle_learner *learner;
        rankle_info info;
        uint32_t candidate;
        OK(rankle_learner_init(memory + index, SIZE - index, &recipe, &learner));
        teach(learner, &vcvc, 300);
        OK(rankle_predict(learner, &vcvc, SCRATCH, &candidate));
        OK(rankle_learner_info(learner, &info, sizeof info));
        assert(candidate == 3 && info.data == 300 && info.mistakes > 0 && !strcmp(info.name, learners[index]));
    }
}

static void a_prepared_tableau_gives_the_same_learner(void) {
    uint8_t *memory = malloc(SIZE), *other = malloc(SIZE), *page = malloc(SIZE);
    rankle_learner *plain = gla_in(memory, SIZE), *fast = gla_in(other + 3, SIZE - 3);
    rankle_example prepared = {.size = sizeof prepared, .heard = 3};
    assert(rankle_prepared_size(5, 4, RANKLE_THEORY_OT) <= SIZE);
    OK(rankle_prepare(page, SIZE, &vcvc, RANKLE_THEORY_OT, &prepared.structure));
    teach(plain, &vcvc, 500);
    teach(fast, &prepared, 500);
    assert(alike(plain, fast));
}

static void a_restored_learner_goes_on_as_it_would_have(void) {
    uint8_t *memory = malloc(SIZE), *other = malloc(SIZE), *page = malloc(SIZE);
    rankle_learner *first = gla_in(memory, SIZE), *second = gla_in(other, SIZE);
    const char *const changed[] = {"Onset", "NoCoda", "Dep", "Parse", "Fill-Ons"};
    rankle_names renamed = {.list = changed, .count = 5};
    rankle_rename rename = {"Fill-Nuc", "Dep"};
    rankle_carried carried;
    uint32_t origins[5];
    size_t written;
    teach(first, &vcvc, 100);
    OK(rankle_save(first, &names, page, SIZE, &written));
    FAILS(SHORT_BUFFER, rankle_save(first, &names, page, written - 1, &written));
    FAILS(CORRUPT, rankle_restore(second, &names, page, written - 1));
    FAILS(OTHER_CONSTRAINTS, rankle_restore(second, &renamed, page, written));
    OK(rankle_restore(second, &names, page, SIZE));
    assert(alike(first, second));

    second = gla_in(other, SIZE);
    OK(rankle_carry_over(second, &renamed, page, written, &rename, 1, origins, 5, &carried));
    assert(carried.kept == 5 && carried.renamed == 1 && carried.added == 0 && origins[2] == 2);
    teach(first, &vcvc, 100);
    teach(second, &vcvc, 100);
    assert(alike(first, second));
}

static void misuse_is_a_status_and_changes_nothing(void) {
    uint8_t *memory = malloc(SIZE), *other = malloc(SIZE);
    rankle_learner *learner = gla_in(memory, SIZE), *moved;
    float reals[20] = {0}, likelihoods[4] = {0, NAN, 0, 0}, values[5];
    rankle_outcome outcome = 77;
    rankle_example bad = vcvc;
    rankle_gla_config config;
    memcpy(other, memory, SIZE);
    moved = (rankle_learner *)(other + ((uint8_t *)learner - memory));

    FAILS(BAD_POINTER, rankle_observe(NULL, &vcvc, SCRATCH, &outcome));
    FAILS(BAD_POINTER, rankle_observe(moved, &vcvc, SCRATCH, &outcome));
    FAILS(BAD_POINTER, rankle_observe(learner, NULL, SCRATCH, &outcome));
    FAILS(BAD_POINTER, rankle_observe(learner, &vcvc, NULL, 99, &outcome));
    FAILS(BAD_POINTER, rankle_observe(learner, &vcvc, SCRATCH, NULL));
    FAILS(SHORT_SCRATCH, rankle_observe(learner, &vcvc, SIZED(40), &outcome));
    FAILS(BAD_SHAPE, rankle_values(learner, values, 4));
    bad.heard = 4;
    FAILS(BAD_INDEX, rankle_observe(learner, &bad, SCRATCH, &outcome));
    bad.likelihoods = likelihoods;
    FAILS(NOT_FINITE, rankle_observe(learner, &bad, SCRATCH, &outcome));
    bad = vcvc;
    bad.counts = NULL;
    FAILS(BAD_POINTER, rankle_observe(learner, &bad, SCRATCH, &outcome));
    bad.reals = reals;
    reals[7] = INFINITY;
    FAILS(NOT_FINITE, rankle_observe(learner, &bad, SCRATCH, &outcome));
    bad = vcvc;
    bad.constraints = 4;
    FAILS(BAD_SHAPE, rankle_observe(learner, &bad, SCRATCH, &outcome));
    bad = vcvc;
    bad.size = 0;
    FAILS(BAD_SHAPE, rankle_observe(learner, &bad, SCRATCH, &outcome));

    OK(rankle_gla_defaults(&config, sizeof config, 5));
    config.settings.rule = 12;
    FAILS(BAD_SETTING, rankle_gla_init(memory, SIZE, &config, &moved));
    config.settings.rule = RANKLE_RULE_EDCD;
    config.settings.schedule.stages[0].noise = NAN;
    FAILS(NOT_FINITE, rankle_gla_init(memory, SIZE, &config, &moved));
    assert(rankle_gla_size(&config) == 0);

    assert(outcome == 77 && alike(learner, named("gla")));
    assert(strstr(rankle_message(RANKLE_ERROR_SHORT_SCRATCH), "scratch") && *rankle_message(12345));
}

static void a_lattice_is_learnt_like_a_tableau(void) {
    uint8_t *memory = malloc(SIZE), *page = malloc(SIZE);
    /* Two choices in a row. The first arc of each violates one constraint, and the second another. */
    const rankle_arc arcs[] = {{0, 1, 0}, {0, 1, 1}, {1, 2, 0}, {1, 2, 1}}, backward[] = {{1, 2, 0}, {0, 1, 0}};
    const uint8_t counts[] = {1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0};
    uint32_t heard[] = {1, 2}, path[2];
    size_t length;
    rankle_learner *learner = gla_in(memory, SIZE);
    rankle_example lattice = {.size = sizeof lattice, .output = heard, .output_length = 2};
    FAILS(BAD_INDEX, rankle_lattice_init(page, SIZE, 5, backward, 2, counts, NULL, &lattice.structure));
    OK(rankle_lattice_init(page, rankle_lattice_size(), 5, arcs, 4, counts, NULL, &lattice.structure));
    teach(learner, &lattice, 300);
    OK(rankle_predict_output(learner, &lattice, SCRATCH, path, 2, &length));
    assert(length == 2 && !memcmp(path, heard, sizeof path));
}

static void posteriors_become_likelihoods(void) {
    const float posteriors[] = {0.6f, 0.4f, 0}, priors[] = {0.8f, 0.1f, 0.1f};
    float likelihoods[3];
    OK(rankle_divide_prior(posteriors, priors, likelihoods, 3));
    assert(fabsf(likelihoods[0] - logf(0.75f)) < 1e-6f && fabsf(likelihoods[1] - logf(4)) < 1e-6f);
    assert(likelihoods[2] == -INFINITY);
    OK(rankle_ensure_match(likelihoods, 3, 1));
    FAILS(NO_MATCH, rankle_ensure_match(likelihoods, 3, 2));
    FAILS(NO_MATCH, rankle_divide_prior(posteriors + 2, priors, likelihoods, 1));
}

int main(void) {
    assert(rankle_version() == RANKLE_VERSION);
    grammars_evaluate();
    every_ranking_learner_learns_by_name();
    a_prepared_tableau_gives_the_same_learner();
    a_restored_learner_goes_on_as_it_would_have();
    misuse_is_a_status_and_changes_nothing();
    a_lattice_is_learnt_like_a_tableau();
    posteriors_become_likelihoods();
    return 0;
}
