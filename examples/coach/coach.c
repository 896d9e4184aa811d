/* A pronunciation coach in static memory: it judges each sound of a sentence, learns this person's accent, and
 * picks what to practise next. */
#include "english.h"
#include "rankle.h"
#include "simulated.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const SENTENCES[] = {
    "The red fox sleeps.", "Happy birthday!", "We like warm milk.", "I think so.",       "Good morning.",
    "Thank you.",          "She is in bed.",  "Three thin things.", "I can see my cat.", "The dog is very big.",
};
enum { COUNT = sizeof SENTENCES / sizeof *SENTENCES, MOST_PHONES = 32, ATTEMPTS = 60 };

static rankle_pack pack;
static rankle_rules rules;
static rankle_learner *learner;
static uint8_t memory[ENGLISH_LEARNER_BYTES], scratch[32768];
static uint16_t tokens[TOKENS];
static float logits[MOST_FRAMES][TOKENS];
static rankle_verdict verdicts[MOST_PHONES];

static void check(rankle_status status) {
    if (status != RANKLE_OK) {
        fprintf(stderr, "coach: %s\n", rankle_message(status));
        exit(EXIT_FAILURE);
    }
}

static int percent(float chance) { return (int)(100.0f * chance + 0.5f); }

static const char *or_nothing(const char *sound) { return *sound ? sound : "nothing"; }

static void attempt(const char *sentence, int is_shown) {
    rankle_attempt said = {.size = sizeof said, .sentence = sentence, .scores = *logits,
                           .width = TOKENS,     .tokens = tokens,     .token_count = TOKENS};
    rankle_match match;
    size_t count;
    /* The simulation needs the phones. An app just records. */
    check(rankle_coach_forecast(&rules, learner, sentence, scratch, sizeof scratch, verdicts, MOST_PHONES, &count));
    said.frames = record(verdicts, count, logits);

    check(rankle_coach_assess(&rules, learner, &said, scratch, sizeof scratch, verdicts, MOST_PHONES, &count, &match));
    if (!is_shown) return;
    printf("%s%s\n", sentence, match == RANKLE_MATCH_MATCHED ? "" : " (not heard: try again)");
    for (const rankle_verdict *own = verdicts; match == RANKLE_MATCH_MATCHED && own < verdicts + count; own++) {
        if (own->flagged) {
            printf("  %.*s: %s for %s (%d%%), in frame %d\n", (int)(own->word_end - own->word_start), sentence + own->word_start,
                   or_nothing(own->instead), own->phone, percent(own->wrong), (int)own->first_frame);
        }
    }
}

int main(void) {
    static const char *const PLACES[] = {"anywhere", "at the start", "in the middle", "at the end"};
    rankle_sound weakest[2];
    uint32_t order[COUNT];
    size_t count;

    check(rankle_pack_open(english_pack, sizeof english_pack, &pack));
    check(rankle_rules_open(&pack, &rules));
    check(rankle_bayes_from_pack(memory, sizeof memory, &pack, 1, &learner));
    check(rankle_coach_tokens(&rules, TOKEN_NAMES, TOKENS, tokens));

    printf("The speaker and the recogniser are simulated. The last of %d attempts:\n\n", ATTEMPTS);
    for (int turn = 0; turn < ATTEMPTS; turn++) {
        check(rankle_coach_practice(&rules, learner, SENTENCES, COUNT, scratch, sizeof scratch, order));
        /* On odd turns take the sentences in order, to find errors that the coach does not yet predict. */
        attempt(SENTENCES[turn % 2 ? (uint32_t)turn / 2 % COUNT : order[below(3)]], turn >= ATTEMPTS - 6);
    }

    check(rankle_coach_sounds(&rules, learner, scratch, sizeof scratch, weakest, 2, &count));
    printf("\nThis person's weakest sounds:\n");
    for (const rankle_sound *own = weakest; own < weakest + count; own++) {
        printf("  %s: wrong %d%% (%d to %d), usually %s, %s\n", own->sound, percent(own->expected), percent(own->low),
               percent(own->high), or_nothing(own->instead), PLACES[own->position]);
    }
    return EXIT_SUCCESS;
}
