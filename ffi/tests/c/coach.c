/* The coach: on sentences, and on the words of rules that may devoice, delete at the end, and insert between consonants. */

#include "common.h"

static void the_coach_follows_a_person_who_devoices(const char *name) {
    const char *const words[] = {"na", "ˈdag"};
    rankle_pack pack = opened(read_sample("devoicing.pack"));
    rankle_learner *learner = named(name);
    rankle_rules rules;
    rankle_attempt attempt = {.size = sizeof attempt, .sentence = words[1], .heard = "dak"};
    rankle_verdict verdicts[3];
    rankle_match match;
    uint32_t order[2];
    size_t size, most, count;
    OK(rankle_rules_open(&pack, &rules));
    OK(rankle_coach_needs(&rules, learner, words[1], 3, &size, &most));
    for (int turn = 0; turn < 100; turn++)
        OK(rankle_coach_assess(&rules, learner, &attempt, SIZED(size), verdicts, most, &count, &match));
    OK(rankle_coach_forecast(&rules, learner, words[1], SIZED(size), verdicts, most, &count));
    assert(count == 3 && !strcmp(verdicts[2].instead, "k") && verdicts[2].expected > 0.5f);
    OK(rankle_coach_practice(&rules, learner, words, 2, SIZED(size + 8), order));
    assert(order[0] == 1 && order[1] == 0);
}

enum { TOKENS = 5, FRAMES = 6 };

static void the_coach_hears_a_sentence(void) {
    static const char *const names[TOKENS] = {"<pad>", "θ", "s", "ɪ", "n"}, *const sentences[] = {"the red fox", "thin"};
    static const int said[FRAMES] = {2, 2, 3, 0, 4, 0};
    rankle_pack pack = opened(read_sample("english.pack"));
    rankle_rules rules;
    rankle_learner *learner;
    rankle_match match;
    rankle_summary summary;
    rankle_sound sounds[2];
    uint16_t tokens[TOKENS];
    uint32_t order[2];
    float scores[FRAMES * TOKENS];
    size_t size, most, count, start, end;
    OK(rankle_rules_open(&pack, &rules));
    OK(rankle_bayes_from_pack(malloc(1 << 14), 1 << 14, &pack, 1, &learner));
    OK(rankle_coach_tokens(&rules, names, TOKENS, tokens));
    for (int at = 0; at < FRAMES * TOKENS; at++) scores[at] = at % TOKENS == said[at / TOKENS] ? 0 : -12;
    rankle_attempt attempt = {.size = sizeof attempt, .sentence = "Thin.", .scores = scores, .frames = FRAMES,
                              .width = TOKENS,        .tokens = tokens,    .token_count = TOKENS, .summary = &summary};
    OK(rankle_coach_needs(&rules, learner, attempt.sentence, FRAMES, &size, &most));
    rankle_verdict *verdicts = malloc(most * sizeof *verdicts);
    FAILS(SHORT_SCRATCH, rankle_coach_assess(&rules, learner, &attempt, SIZED(size - 4), verdicts, most, &count, &match));
    FAILS(SHORT_BUFFER, rankle_coach_assess(&rules, learner, &attempt, SIZED(size), verdicts, most - 1, &count, &match));
    for (int turn = 0; turn < 20; turn++)
        OK(rankle_coach_assess(&rules, learner, &attempt, SIZED(size), verdicts, most, &count, &match));
    assert(match == RANKLE_MATCH_MATCHED && count == 3 && verdicts[0].flagged && !verdicts[1].flagged);
    assert(!strcmp(verdicts[0].instead, "S") && verdicts[1].first_frame == 2 && verdicts[2].word_end == 4);
    assert(verdicts[0].clear && verdicts[0].letters_start == 0 && verdicts[0].letters_end == 2);
    assert(summary.word_count == 1 && summary.words[0].end == 4 && summary.words[0].score < 70 && !summary.extra_count);
    assert(summary.completeness == 100 && summary.accuracy < 70 && summary.fluency > 0);
    OK(rankle_coach_forecast(&rules, learner, "thin", SIZED(size), verdicts, most, &count));
    assert(verdicts[0].expected > 0.4f && verdicts[1].expected < 0.1f);

    attempt.width = 6, attempt.frames = 5;
    FAILS(BAD_SHAPE, rankle_coach_assess(&rules, learner, &attempt, SCRATCH, verdicts, most, &count, &match));
    FAILS(WORD_PIECES, rankle_coach_tokens(&rules, (const char *[]){"<blk>", "▁the", "▁of", "ing", "s"}, TOKENS, tokens));
    FAILS(LONG_RECORDING, rankle_coach_needs(&rules, learner, "thin", RANKLE_MOST_FRAMES + 1, &size, &most));
    assert(!rankle_coach_needs(&rules, learner, "the quick fox", 0, &size, &most) && most == 6);
    assert(!rankle_coach_unknown(&rules, "the quick fox", &start, &end) && start == 4 && end == 9);

    OK(rankle_coach_needs(&rules, learner, sentences[0], 0, &size, &most));
    OK(rankle_coach_practice(&rules, learner, sentences, 2, SIZED(size + 8), order));
    OK(rankle_coach_sounds_needs(&rules, &size, &most));
    OK(rankle_coach_sounds(&rules, learner, SIZED(size), sounds, 2, &count));
    assert(order[0] == 1 && most == 39 && count == 2 && !strcmp(sounds[0].sound, "TH") && !strcmp(sounds[0].instead, "S"));
    assert(sounds[0].low < sounds[0].expected && sounds[0].expected < sounds[0].high && sounds[0].weak && !sounds[1].weak);
}

static void a_word_is_scored_under_the_packs_weights(void) {
    rankle_pack pack = opened(read_sample("phonotactics.pack"));
    rankle_rules rules;
    float weights[2], harmony;
    OK(rankle_rules_open(&pack, &rules));
    OK(rankle_pack_values(&pack, weights, 2));
    assert(rankle_pack_values(&pack, weights, 1) == RANKLE_ERROR_BAD_SHAPE);
    /* Agree(high) weighs 2, and a voiced obstruent at the end 0.5. */
    assert(!rankle_rules_harmony(&rules, weights, 2, "tata", &harmony) && harmony == 0);
    assert(!rankle_rules_harmony(&rules, weights, 2, "tattitad", &harmony) && harmony == -4.5f);
    assert(rankle_rules_harmony(&rules, weights, 2, "to", &harmony) == RANKLE_ERROR_UNKNOWN_SEGMENT);
}

int main(void) {
    a_word_is_scored_under_the_packs_weights();
    the_coach_hears_a_sentence();
    the_coach_follows_a_person_who_devoices("sga");
    the_coach_follows_a_person_who_devoices("gla");
    return 0;
}
