#include "reranker.h"

#define FEATURES_EACH 3

const float reranker_start[WEIGHTS] = {1};

/* `sga` with a fixed rate takes two words for each weight, and its scratch space goes by the length of the list. */
static uint8_t memory[8 * WEIGHTS + 104];
static uint8_t scratch[16 * MOST_HYPOTHESES + 16];

/* The list at hand, as rankle sees it. */
static rankle_feature features[MOST_HYPOTHESES][FEATURES_EACH];
static const uint32_t ends[MOST_HYPOTHESES] = {3, 6, 9, 12, 15};
static uint8_t list_memory[RANKLE_LIST_SIZE];
static rankle_example example = {.size = sizeof example};

rankle_status reranker_begin(reranker *self) {
    rankle_sga_config config;
    rankle_status status = rankle_sga_defaults(&config, sizeof config, WEIGHTS);
    if (status != RANKLE_OK) return status;
    config.start = reranker_start;
    config.settings.rate = 0.3f;
    config.settings.sign = RANKLE_SIGN_ANY;
    self->scratch = scratch;
    self->scratch_size = sizeof scratch;
    return rankle_sga_init(memory, sizeof memory, &config, &self->learner);
}

static rankle_status describe(const hypotheses *list) {
    if (list->count > MOST_HYPOTHESES) return RANKLE_ERROR_TOO_LARGE;
    for (uint32_t i = 0; i < list->count; i++) {
        uint32_t first = list->digits[0], digit = list->digits[i];
        if (digit >= DIGITS) return RANKLE_ERROR_BAD_INDEX;
        float gap = ((float)list->scores[i] - (float)list->scores[0]) / 1000;
        features[i][0] = (rankle_feature){0, gap};
        features[i][1] = (rankle_feature){1 + digit, 1};
        features[i][2] = (rankle_feature){1 + DIGITS + first * DIGITS + digit, 1};
    }
    return rankle_sparse_list(list_memory, sizeof list_memory, WEIGHTS, list->count, features[0],
                              ends, &example.structure);
}

rankle_status reranker_choose(const reranker *self, const hypotheses *list, uint8_t *digit) {
    uint32_t chosen;
    rankle_status status = describe(list);
    if (status != RANKLE_OK) return status;
    status = rankle_predict(self->learner, &example, self->scratch, self->scratch_size, &chosen);
    if (status == RANKLE_OK) *digit = list->digits[chosen];
    return status;
}

rankle_status reranker_learn(reranker *self, const hypotheses *list, uint8_t digit, uint32_t number) {
    rankle_outcome outcome;
    rankle_status status = describe(list);
    if (status != RANKLE_OK) return status;
    example.number = number;
    for (example.heard = 0; example.heard < list->count; example.heard++)
        if (list->digits[example.heard] == digit)
            return rankle_observe(self->learner, &example, self->scratch, self->scratch_size, &outcome);
    return RANKLE_OK;
}
