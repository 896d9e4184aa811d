/* Plays a file of n-best lists to the reranker, which predicts each digit before it learns it.
 *
 *     main LISTS [LEARNER [SETTING=VALUE...]]
 *
 * LISTS has a header, then a row for each hypothesis: speaker, utterance, truth, hypothesis, score.
 * Digits are figures or English words. Each speaker starts afresh. On a board the learner is always
 * the reranker's own, and the last line tells how much stack it used. */

#include "reranker.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char speaker[32], utterance[32];
    uint8_t truth, digit;
    long score;
} row;

typedef struct {
    unsigned lists, recogniser, reranked;
} errors;

/* One utterance on its way through the reranker. */
typedef struct {
    reranker reranker;
    hypotheses list;
    uint8_t truth, chosen;
    uint32_t number;
    rankle_status status;
} turn;

static void fail(const char *cause, const char *detail) {
    fprintf(stderr, "%s: %s\n", cause, detail);
    exit(1);
}

static void require(rankle_status status) {
    if (status != RANKLE_OK) fail("rankle", rankle_message(status));
}

static void choose_then_learn(void *context) {
    turn *now = context;
    now->status = reranker_choose(&now->reranker, &now->list, &now->chosen);
    if (now->status == RANKLE_OK)
        now->status = reranker_learn(&now->reranker, &now->list, now->truth, now->number);
}

#ifdef ON_BOARD
#include "board.h"

static size_t most_stack;

static void run(void (*work)(void *), turn *now) {
    size_t used = board_stack_used(work, now);
    if (used > most_stack) most_stack = used;
}
#else
static void run(void (*work)(void *), turn *now) { work(now); }

static void begin_named(reranker *self, char **words, int count) {
    static uint8_t memory[1 << 20], scratch[1 << 16];
    static char names[16][32];
    rankle_setting settings[16] = {{"allow-negative", NULL, 1}};
    if (count > 16) fail(words[16], "too many settings");
    for (int i = 1; i < count; i++) {
        char *value = strchr(words[i], '='), *end;
        if (!value || sscanf(words[i], "%31[^=]", names[i]) != 1) fail(words[i], "write NAME=VALUE");
        double number = strtod(++value, &end);
        settings[i] = (rankle_setting){names[i], *end ? value : NULL, number};
    }
    rankle_recipe recipe = {sizeof recipe, WEIGHTS, 1, words[0], reranker_start, settings, count};
    require(rankle_learner_init(memory, sizeof memory, &recipe, &self->learner));
    self->scratch = scratch;
    self->scratch_size = sizeof scratch;
}
#endif

static void begin(void *context) {
    turn *now = context;
    now->status = reranker_begin(&now->reranker);
}

static uint8_t digit_of(const char *word) {
    static const char *const names[DIGITS] = {"zero", "one", "two",   "three", "four",
                                              "five", "six", "seven", "eight", "nine"};
    for (uint8_t digit = 0; digit < DIGITS; digit++)
        if (!strcmp(word, names[digit]) || (word[0] == '0' + digit && !word[1])) return digit;
    fail(word, "this is not a digit");
    return 0;
}

static int read_row(FILE *file, row *next) {
    char truth[8], digit[8];
    int fields = fscanf(file, "%31s %31s %7s %7s %ld%*[^\n]", next->speaker, next->utterance, truth,
                        digit, &next->score);
    if (fields == EOF) return 0;
    if (fields != 5) fail(next->utterance, "a row needs speaker, utterance, truth, hypothesis, score");
    next->truth = digit_of(truth);
    next->digit = digit_of(digit);
    return 1;
}

static void report(const char *speaker, errors count) {
    unsigned tenths = (1000 * count.reranked + count.lists / 2) / count.lists;
    printf("%-10s %6u %11u %9u %6u.%u%%\n", speaker, count.lists, count.recogniser, count.reranked,
           tenths / 10, tenths % 10);
}

int main(int argc, char **argv) {
    if (argc < 2) fail("usage", "main LISTS [LEARNER [SETTING=VALUE...]]");
    FILE *file = fopen(argv[1], "r");
    row next;
    if (!file) fail(argv[1], "cannot open it");
    int more = fscanf(file, "%*[^\n]") != EOF && read_row(file, &next);
    if (!more) fail(argv[1], "it has no lists");

    errors all = {0};
    puts("speaker     lists  recogniser  reranked     error");
    while (more) {
        const row first = next;
        errors own = {0};
        turn now = {0};
        run(begin, &now);
        require(now.status);
#ifndef ON_BOARD
        if (argc > 2) begin_named(&now.reranker, argv + 2, argc - 2);
#endif
        while (more && !strcmp(next.speaker, first.speaker)) {
            const row top = next;
            for (now.list.count = 0; more && !strcmp(next.speaker, top.speaker) &&
                                     !strcmp(next.utterance, top.utterance);
                 more = read_row(file, &next)) {
                if (now.list.count == MOST_HYPOTHESES) continue;
                now.list.digits[now.list.count] = next.digit;
                now.list.scores[now.list.count++] = (int32_t)next.score;
            }
            now.truth = top.truth;
            now.number = own.lists++;
            run(choose_then_learn, &now);
            require(now.status);
            own.recogniser += top.digit != top.truth;
            own.reranked += now.chosen != top.truth;
        }
        report(first.speaker, own);
        all = (errors){all.lists + own.lists, all.recogniser + own.recogniser, all.reranked + own.reranked};
    }
    report("all", all);
#ifdef ON_BOARD
    printf("stack %u\n", (unsigned)most_stack);
#endif
    return 0;
}
