/* What it costs to assess an attempt and learn from it.
 *
 * `attempts.txt` has the recogniser's tokens on its first line, and then for each attempt its number of frames and
 * its sentence. `frames.bin` has all their frames. For each attempt it prints the phones, the bytes of RAM beside the
 * frames, and the instructions. `results.bin` gets the chances of every verdict, and then the person's snapshot. */

#include "files.h"

#ifdef ON_BOARD
#include "board.h"
#else
static uint64_t board_instructions(void) { return 0; }
static size_t board_stack_used(void (*work)(void *), void *context) { return work(context), 0; }
#endif

enum { MOST_TOKENS = 256, MOST_PHONES = 64 };

static uint8_t memory[1 << 17], scratch[1 << 18];
static char line[4096];
static size_t scratch_size, count;
static rankle_pack pack;
static rankle_rules rules;
static rankle_learner *learner;
static uint16_t tokens[MOST_TOKENS];
static rankle_attempt attempt = {.size = sizeof attempt, .tokens = tokens};
static rankle_verdict verdicts[MOST_PHONES];
static rankle_match match;
static uint64_t instructions;

static void assess(void *unused) {
    (void)unused;
    instructions = board_instructions();
    check(rankle_coach_assess(&rules, learner, &attempt, scratch, scratch_size, verdicts, count, &count, &match));
    instructions = board_instructions() - instructions;
}

static void read_tokens(FILE *list) {
    const char *names[MOST_TOKENS];
    present(fgets(line, sizeof line, list));
    for (char *name = strtok(line, " \n"); name; name = strtok(NULL, " \n")) names[attempt.width++] = name;
    check(rankle_coach_tokens(&rules, names, attempt.token_count = attempt.width, tokens));
}

int main(void) {
    size_t length, state;
    const uint8_t *bytes = read_file("accent", ".pack", &length);
    check(rankle_pack_open(bytes, length, &pack));
    check(rankle_rules_open(&pack, &rules));
    check(rankle_learner_size_from_pack(&pack, &state));
    check(rankle_bayes_from_pack(memory, state, &pack, 1, &learner));

    FILE *list = open_file("attempts", ".txt", "r"), *results = open_file("results", ".bin", "wb");
    read_tokens(list);
    attempt.scores = (const float *)read_file("frames", ".bin", &length);
    for (char *sentence; fgets(line, sizeof line, list); attempt.scores += attempt.frames * attempt.width) {
        attempt.frames = strtoul(line, &sentence, 10);
        attempt.sentence = sentence;
        check(rankle_coach_needs(&rules, learner, sentence, attempt.frames, &scratch_size, &count));
        size_t stack = board_stack_used(assess, NULL);
        size_t own = sizeof pack + sizeof rules + sizeof attempt + count * sizeof *verdicts + attempt.width * sizeof *tokens;
        printf("%u %u %u\n", (unsigned)count, (unsigned)(state + scratch_size + stack + own), (unsigned)instructions);
        if (match != RANKLE_MATCH_MATCHED) return 1;
        for (size_t at = 0; at < count; at++) {
            fwrite((float[]){verdicts[at].expected, verdicts[at].wrong}, sizeof(float), 2, results);
        }
    }
    check(rankle_save(learner, &(rankle_names){0}, scratch, sizeof scratch, &length));
    fwrite(scratch, 1, length, results);
    return fclose(results);
}
