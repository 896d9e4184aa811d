/* Reranking hypotheses whose features go by name. */

#include "common.h"

enum { WEIGHTS = 64 };

static const char *const words[] = {"five", "nine", "length", "one"};
static const rankle_sentence features = {sizeof features, 3, (uint32_t[]){0, 1, 3, 4}, words, (float[]){1, 1, 0.5f, 1}};
static uint8_t learner_memory[4096], listing[256], room[4096];

/* Teaches that the second hypothesis is right, and gives how many corrections that took. */
static int corrections(const float *scores) {
    float start[WEIGHTS];
    OK(rankle_reranker_start(start, WEIGHTS));
    const rankle_recipe recipe = {sizeof recipe, WEIGHTS, 1, "sga", start, &(rankle_setting){"allow-negative", NULL, 1}, 1};
    rankle_learner *learner;
    rankle_example example = {.size = sizeof example, .heard = 1};
    rankle_outcome outcome;
    uint32_t chosen;
    OK(rankle_learner_init(learner_memory, sizeof learner_memory, &recipe, &learner));
    OK(rankle_hypotheses(listing, rankle_hypotheses_size(3, 4), WEIGHTS, &features, scores, &example.structure));
    for (int count = 0;; count++) {
        OK(rankle_predict(learner, &example, room, sizeof room, &chosen));
        assert(chosen != 2 && count < 100);
        if (chosen == 1) return count;
        OK(rankle_observe(learner, &example, room, sizeof room, &outcome));
    }
}

static rankle_status listed(uint32_t weights, const float *scores) {
    const rankle_structure *structure;
    return rankle_hypotheses(listing, sizeof listing, weights, &features, scores, &structure);
}

int main(void) {
    int needed = corrections((float[]){-1, -2, -3});
    assert(needed > 0 && corrections((float[]){9000, 5000, 1000}) == needed);
    assert(corrections((float[]){-2, -1, -3}) == 0 && corrections((float[]){7, 7, 7}) == 1);
    assert(listed(WEIGHTS, (float[]){0, NAN, 0}) == RANKLE_ERROR_NOT_FINITE);
    assert(listed(WEIGHTS, (float[]){3e38f, -3e38f, 0}) == RANKLE_ERROR_NOT_FINITE);
    assert(listed(1, (float[]){0, 0, 0}) == RANKLE_ERROR_BAD_SETTING);
    return 0;
}
