/* The methods of rankle.Native for the coach. */

#include "call.h"

/* An accent's buffer holds the opened rules, and then the sound of each token. The rules point into their pack,
 * so each call also takes the pack, to keep the garbage collector from freeing it. */
enum { RULES_BYTES = 512 };
_Static_assert(sizeof(rankle_rules) <= RULES_BYTES, "Coach.kt has the same number");
#define RULES ((void)pack, *(rankle_rules *)memcpy(&(rankle_rules){{0}}, head(c, accent), sizeof(rankle_rules)))

NATIVE(openAccent, jobject accent, jobject pack, jbyteArray tokens) {
    BEGIN;
    rankle_rules rules;
    TRY(rankle_rules_open(PACK, &rules));
    memcpy(head(c, accent), &rules, sizeof rules);
    if (!tokens) DONE;
    rankle_names names = texts_of(c, tokens);
    uint16_t *sounds = take(c, names.count, sizeof *sounds);
    TRY(rankle_coach_tokens(&rules, names.list, names.count, sounds));
    memcpy(head(c, accent) + RULES_BYTES, sounds, names.count * sizeof *sounds);
    DONE;
}

NATIVE(unknownWord, jobject accent, jobject pack, jbyteArray sentence) {
    BEGIN;
    size_t start, end;
    rankle_rules rules = RULES;
    TRY(rankle_coach_unknown(&rules, bytes_of(c, sentence), &start, &end));
    put_int(c, (uint32_t)start);
    put_int(c, (uint32_t)end);
    DONE;
}

static void put_verdicts(call *c, const rankle_verdict *verdicts, size_t count) {
    put_int(c, (uint32_t)count);
    for (const rankle_verdict *own = verdicts; own < verdicts + count; own++) {
        put_text(c, own->phone);
        put_int(c, own->word);
        put(c, (float[]){own->expected, own->wrong}, 2 * sizeof(float));
        put_int(c, own->flagged);
        put_text(c, own->instead);
        put(c, (uint32_t[]){own->first_frame, own->end_frame}, 2 * sizeof(uint32_t));
        put_text(c, own->before);
        put_text(c, own->after);
        put(c, (uint32_t[]){own->left_out, own->letters_start, own->letters_end, own->clear}, 4 * sizeof(uint32_t));
    }
}

static void *optional_bytes(call *c, jbyteArray array) { return array ? bytes_of(c, array) : NULL; }

NATIVE(assess, jobject learner, jobject accent, jobject pack, jbyteArray sentence, jboolean learn, jfloatArray scores,
       jint width, jint token_count, jbyteArray recognised, jbyteArray heard, jbyteArray wrong) {
    BEGIN;
    rankle_rules rules = RULES;
    rankle_summary summary;
    rankle_attempt attempt = {
        .size = sizeof attempt, .judge_only = !learn, .sentence = bytes_of(c, sentence), .scores = floats_of(c, scores),
        .recognised = optional_bytes(c, recognised), .heard = optional_bytes(c, heard), .wrong = optional_bytes(c, wrong),
        .wrong_count = wrong ? (uint32_t)length_of(c, wrong) : 0, .summary = &summary,
    };
    /* Each transcribed phone counts as a frame, and the text's length bounds their number. */
    size_t frames = recognised || heard ? length_of(c, recognised ? recognised : heard) : 0, size, most, count;
    if (frames > RANKLE_MOST_FRAMES) frames = RANKLE_MOST_FRAMES;
    if (scores) {
        uint16_t *tokens = take(c, (size_t)token_count, sizeof *tokens);
        if (tokens) memcpy(tokens, head(c, accent) + RULES_BYTES, (size_t)token_count * sizeof *tokens);
        attempt.tokens = tokens, attempt.token_count = (uint32_t)token_count, attempt.width = (uint32_t)width;
        frames = attempt.frames = (uint32_t)(length_of(c, scores) / (size_t)width);
    }
    TRY(rankle_coach_needs(&rules, LEARNER, attempt.sentence, frames, &size, &most));
    if (size < RANKLE_AMPLE_SCRATCH) size = RANKLE_AMPLE_SCRATCH;
    rankle_verdict *verdicts = take(c, most, sizeof *verdicts);
    rankle_match match;
    TRY(rankle_coach_assess(&rules, LEARNER, &attempt, take(c, size, 1), size, verdicts, most, &count, &match));
    put_int(c, match);
    put_int(c, summary.word_count);
    put(c, summary.words, summary.word_count * sizeof *summary.words);
    put_verdicts(c, verdicts, count);
    put(c, (float[]){summary.score, summary.accuracy, summary.fluency, summary.completeness}, 4 * sizeof(float));
    put_int(c, summary.extra_count);
    put(c, summary.extra, 2 * summary.extra_count * sizeof *summary.extra);
    DONE;
}

NATIVE(forecast, jobject learner, jobject accent, jobject pack, jbyteArray sentence) {
    BEGIN;
    rankle_rules rules = RULES;
    const char *text = bytes_of(c, sentence);
    size_t size, most, count;
    TRY(rankle_coach_needs(&rules, LEARNER, text, 0, &size, &most));
    rankle_verdict *verdicts = take(c, most, sizeof *verdicts);
    TRY(rankle_coach_forecast(&rules, LEARNER, text, take(c, size, 1), size, verdicts, most, &count));
    put_verdicts(c, verdicts, count);
    DONE;
}

NATIVE(sounds, jobject learner, jobject accent, jobject pack) {
    BEGIN;
    rankle_rules rules = RULES;
    size_t size, count;
    TRY(rankle_coach_sounds_needs(&rules, &size, &count));
    rankle_sound *sounds = take(c, count, sizeof *sounds);
    TRY(rankle_coach_sounds(&rules, LEARNER, take(c, size, 1), size, sounds, count, &count));
    put_int(c, (uint32_t)count);
    for (const rankle_sound *own = sounds; own < sounds + count; own++) {
        put_text(c, own->sound);
        put(c, (float[]){own->expected, own->low, own->high, own->population}, 4 * sizeof(float));
        put_text(c, own->instead);
        put(c, &own->instead_chance, sizeof(float));
        put(c, (uint32_t[]){own->position, own->attempted, own->weak}, 3 * sizeof(uint32_t));
    }
    DONE;
}

NATIVE(practice, jobject learner, jobject accent, jobject pack, jbyteArray sentences) {
    BEGIN;
    rankle_rules rules = RULES;
    rankle_names all = texts_of(c, sentences);
    size_t most = 0, size, verdicts;
    for (size_t index = 0; index <= all.count; index++) {
        TRY(rankle_coach_needs(&rules, LEARNER, index < all.count ? all.list[index] : "", 0, &size, &verdicts));
        if (size > most) most = size;
    }
    uint32_t *order = take(c, all.count, sizeof *order);
    size = most + all.count * sizeof *order;
    TRY(rankle_coach_practice(&rules, LEARNER, all.list, all.count, take(c, size, 1), size, order));
    put(c, order, all.count * sizeof *order);
    DONE;
}
