/* Reranks a recogniser's best guesses at a spoken digit, and adapts to one speaker. */

#ifndef RERANKER_H
#define RERANKER_H

#include "rankle.h"

#define DIGITS 10
#define MOST_HYPOTHESES 5

/* One weight for the recogniser's score, one for each digit, and one for each pair of the
 * recogniser's first choice and a digit. */
#define WEIGHTS (1 + DIGITS + DIGITS * DIGITS)

/* What the recogniser says, best first. A higher score is better. */
typedef struct {
    uint8_t count;
    uint8_t digits[MOST_HYPOTHESES];
    int32_t scores[MOST_HYPOTHESES];
} hypotheses;

typedef struct {
    rankle_learner *learner;
    void *scratch;
    size_t scratch_size;
} reranker;

/* The weights that trust the recogniser. */
extern const float reranker_start[WEIGHTS];

/* Begins with a new speaker, with `sga`, in static memory. Any learner of weights that begins at
 * `reranker_start` can stand in its place. */
rankle_status reranker_begin(reranker *self);

/* Gives the digit that the speaker most likely said. */
rankle_status reranker_choose(const reranker *self, const hypotheses *list, uint8_t *digit);

/* Learns that the speaker said `digit` in utterance `number`. A digit that is not in the list
 * teaches nothing. */
rankle_status reranker_learn(reranker *self, const hypotheses *list, uint8_t digit, uint32_t number);

#endif
