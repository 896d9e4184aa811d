/* Learns a ranking from a simulated speaker who slips one time in twenty: exactly with 10
 * constraints, and by sampling with 50. Each run has all its memory on the stack, and fits a board
 * with 32 kB of RAM. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rankle.h"

#ifdef ON_BOARD
#include "board.h"
#define instructions() board_instructions()
void *sbrk(ptrdiff_t increment);
#else
#define instructions() 0
#endif

enum { MOST_CONSTRAINTS = 50, EXAMPLES = 4000 };

static void must(rankle_status status) {
    if (status != RANKLE_OK) {
        printf("%s\n", rankle_message(status));
        exit(EXIT_FAILURE);
    }
}

static uint32_t below(uint32_t count) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return (uint32_t)(((uint64_t)state * count) >> 32);
}

/* Fills in two candidates that differ on four constraints, and returns the one that wins when
 * constraints with higher numbers dominate. */
static uint32_t speak(uint8_t *marks, uint32_t constraints) {
    uint32_t cut = 1 + below(3), top = 0;
    memset(marks, 0, 2 * constraints);
    for (uint32_t marked = 0; marked < 4;) {
        uint32_t constraint = below(constraints);
        if (!marks[constraint] && !marks[constraints + constraint]) {
            marks[(marked++ < cut ? 0 : constraints) + constraint] = 1;
            top = constraint > top ? constraint : top;
        }
    }
    return marks[top];
}

/* Teaches `learner`, and fails if its mistakes pass the slips by more than `bound`. */
static void listen(rankle_learner *learner, uint32_t constraints, unsigned bound, void *scratch,
                   size_t scratch_size) {
    uint8_t marks[2 * MOST_CONSTRAINTS];
    rankle_example example = {
        .size = sizeof example, .constraints = constraints, .candidates = 2, .counts = marks};
    unsigned slips = 0, mistakes = 0;
    uint64_t before = instructions();
    for (unsigned done = 1; done <= EXAMPLES; done++) {
        uint32_t slip = below(20) == 0;
        rankle_outcome outcome;
        example.heard = speak(marks, constraints) ^ slip;
        must(rankle_observe(learner, &example, scratch, scratch_size, &outcome));
        slips += slip;
        mistakes += outcome != RANKLE_OUTCOME_RIGHT;

        uint64_t now = instructions();
        if (done % 1000 == 0) {
            printf("  %u examples: %u slips, %u mistakes", done, slips, mistakes);
            if (now > 0) printf(", %u instructions each", (unsigned)((now - before) / 1000));
            printf("\n");
            before = now;
        }
    }
    if (mistakes > slips + bound) exit(EXIT_FAILURE);
}

/* Not inlined, so that its table is on the stack only while it runs. */
static __attribute__((noinline)) void tell_dominance(const rankle_learner *learner, void *scratch,
                                                     size_t scratch_size) {
    float shares[10 * 10];
    must(rankle_dominance(learner, shares, 10 * 10, scratch, scratch_size));
    printf("  %u%% of the vote has 9 above 8, and %u%% has 1 above 0\n",
           (unsigned)(100 * shares[9 * 10 + 8] + 0.5f), (unsigned)(100 * shares[1 * 10 + 0] + 0.5f));
}

static void exactly(void *unused) {
    uint8_t memory[25280], scratch[4120];
    rankle_majority_config config;
    rankle_learner *learner;
    (void)unused;
    must(rankle_majority_defaults(&config, sizeof config, 10));
    must(rankle_majority_init(memory, sizeof memory, &config, &learner));
    printf("weighted-majority, 10 constraints, %u bytes\n", (unsigned)rankle_majority_size(&config));
    listen(learner, 10, 21 /* log2 10! */, scratch, sizeof scratch);
    tell_dominance(learner, scratch, sizeof scratch);
}

static void by_sampling(void *unused) {
    uint8_t memory[25320], scratch[1620];
    rankle_sampled_majority_config config;
    rankle_learner *learner;
    (void)unused;
    must(rankle_sampled_majority_defaults(&config, sizeof config, 50));
    must(rankle_sampled_majority_init(memory, sizeof memory, &config, &learner));
    printf("sampled-majority, 50 constraints, %u bytes\n",
           (unsigned)rankle_sampled_majority_size(&config));
    listen(learner, 50, 214 /* log2 50! */, scratch, sizeof scratch);
}

static void run(void (*work)(void *)) {
#ifdef ON_BOARD
    size_t stack = board_stack_used(work, NULL);
    printf("  %u bytes of stack, with the learner and its scratch\n", (unsigned)stack);
    /* The stack grows down toward the heap, and must have kept clear of it. */
    if ((uintptr_t)&stack - stack < (uintptr_t)sbrk(0) + 128) exit(EXIT_FAILURE);
#else
    work(NULL);
#endif
}

int main(void) {
    setvbuf(stdout, NULL, _IONBF, 0);
    run(exactly);
    run(by_sampling);
    return EXIT_SUCCESS;
}
