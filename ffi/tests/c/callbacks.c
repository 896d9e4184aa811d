/* A list that is given through callbacks must teach every learner what the library's own lists do,
 * and a callback that fails or lies must change nothing. */

#include "common.h"

enum { WEIGHTS = 3, PARTS = 3 };
enum conduct { HONEST, FAILING, LYING };

static const float dense[PARTS * WEIGHTS] = {1, 0, 0.5f, 0, 2, 0, 0.25f, 0, -1};
static const rankle_feature features[] = {{0, 1}, {2, 0.5f}, {1, 2}, {2, -1}, {0, 0.25f}};
static const uint32_t ends[PARTS] = {2, 3, 5};
static const float start[WEIGHTS] = {0.3f, 0.1f, 0.2f}, costs[PARTS] = {3, 2, 0};

static int k_best(void *conduct, const float *scores, uint32_t k, uint32_t *outputs,
                  uint32_t *lengths, uint32_t *found) {
    for (uint32_t part = 0; part < PARTS; part++) {
        uint32_t rank = 0;
        for (uint32_t other = 0; other < PARTS; other++)
            rank += scores[other] > scores[part] || (scores[other] == scores[part] && other < part);
        if (rank >= k) continue;
        outputs[rank] = *(enum conduct *)conduct == LYING ? PARTS : part;
        lengths[rank] = 1;
    }
    *found = k < PARTS ? k : PARTS;
    return *(enum conduct *)conduct == FAILING;
}

static int best(void *conduct, const float *scores, uint32_t *output, uint32_t *length) {
    uint32_t found;
    return k_best(conduct, scores, 1, output, length, &found);
}

static int expect(void *conduct, const float *scores, float *amounts, float *log_mass) {
    double top = fmax(scores[0], fmax(scores[1], scores[2])), mass = 0;
    for (int part = 0; part < PARTS; part++) mass += exp(scores[part] - top);
    for (int part = 0; part < PARTS; part++) amounts[part] = (float)(exp(scores[part] - top) / mass);
    *log_mass = (float)(top + log(mass));
    return *(enum conduct *)conduct == FAILING;
}

static int slack_best(void *conduct, const float *scores, const float *costs, float gold_score,
                      float gold_cost, uint32_t *output, uint32_t *length) {
    float losses[PARTS];
    for (int part = 0; part < PARTS; part++)
        losses[part] = (costs[part] - gold_cost) * (1 + scores[part] - gold_score);
    return best(conduct, losses, output, length);
}

static rankle_status train(const char *name, const char *loss, uint32_t cost,
                           const rankle_structure *structure, float *weights) {
    rankle_setting settings[] = {{"allow-negative", NULL, 1}, {"loss", loss, 0}};
    rankle_recipe recipe = {sizeof recipe, WEIGHTS, 1, name, start, settings, loss ? 2 : 1};
    rankle_example example = {.size = sizeof example, .structure = structure, .heard = 2, .cost = cost};
    if (cost == RANKLE_COST_PARTS) example.costs = costs, example.cost_count = PARTS;
    rankle_learner *learner;
    rankle_outcome outcome;
    rankle_status status = rankle_learner_init(malloc(8192), 8192, &recipe, &learner);
    for (int turn = 0; turn < 4 && status == RANKLE_OK; turn++)
        status = rankle_observe(learner, &example, SCRATCH, &outcome);
    assert(rankle_values(learner, weights, WEIGHTS) == RANKLE_OK);
    return status;
}

int main(void) {
    static const char *const learners[][2] = {
        {"perceptron"}, {"pa"}, {"pa1"}, {"pa2"}, {"mira"}, {"sga"}, {"eg", "margin"}, {"eg", "log"},
        {"subgradient", "margin"}, {"subgradient", "slack"}, {"subgradient", "log"}};
    static const uint32_t kinds[] = {RANKLE_COST_HAMMING, RANKLE_COST_PARTS};
    enum conduct conduct;
    rankle_callbacks callbacks = {sizeof callbacks, WEIGHTS, PARTS, 1, features, ends, &conduct,
                                  best, k_best, expect, slack_best, NULL};
    uint8_t lists[2][RANKLE_LIST_SIZE], own[RANKLE_CUSTOM_SIZE];
    const rankle_structure *structures[3];
    float expected[WEIGHTS], found[WEIGHTS];
    assert(!rankle_dense_list(lists[0], sizeof lists[0], WEIGHTS, PARTS, dense, &structures[0]));
    assert(!rankle_sparse_list(lists[1], sizeof lists[1], WEIGHTS, PARTS, features, ends, &structures[1]));
    assert(!rankle_custom_structure(own, sizeof own, &callbacks, &structures[2]));

    for (size_t i = 0; i < 2 * sizeof learners / sizeof *learners; i++) {
        const char *name = learners[i / 2][0], *loss = learners[i / 2][1];
        conduct = HONEST;
        assert(train(name, loss, kinds[i % 2], structures[0], expected) == RANKLE_OK);
        assert(memcmp(expected, start, sizeof start));
        for (int other = 1; other < 3; other++) {
            assert(train(name, loss, kinds[i % 2], structures[other], found) == RANKLE_OK);
            for (int j = 0; j < WEIGHTS; j++) assert(fabs(found[j] - expected[j]) < 1e-4);
        }
        for (conduct = FAILING; conduct <= LYING; conduct++) {
            assert(train(name, loss, kinds[i % 2], structures[2], found) == RANKLE_ERROR_CALLBACK);
            assert(!memcmp(found, start, sizeof start));
        }
    }

    conduct = HONEST;
    callbacks.k_best = NULL;
    assert(!rankle_custom_structure(own, sizeof own, &callbacks, &structures[2]));
    assert(train("mira", NULL, RANKLE_COST_HAMMING, structures[2], found) == RANKLE_ERROR_UNSUPPORTED);
    callbacks.weights = 2;
    assert(rankle_custom_structure(own, sizeof own, &callbacks, &structures[2]) == RANKLE_ERROR_BAD_INDEX);
    callbacks.best = NULL;
    assert(rankle_custom_structure(own, sizeof own, &callbacks, &structures[2]) == RANKLE_ERROR_BAD_POINTER);
    return 0;
}
