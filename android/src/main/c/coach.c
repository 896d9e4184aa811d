/* The methods of rankle.Native for the coach. */

#include "call.h"

/* An accent's buffer holds the opened rules, and then the sound of each token. The rules read their pack, which each
 * call is given so that it is not collected meanwhile. */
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
        put(c, (uint32_t[]){own->left_out, own->word_start, own->word_end}, 3 * sizeof(uint32_t));
    }
}

static void *optional_bytes(call *c, jbyteArray array) { return array ? bytes_of(c, array) : NULL; }

NATIVE(assess, jobject learner, jobject accent, jobject pack, jbyteArray sentence, jboolean learn, jfloatArray scores,
       jint width, jint token_count, jbyteArray recognised, jbyteArray heard, jbyteArray wrong) {
    BEGIN;
    rankle_rules rules = RULES;
    rankle_attempt attempt = {
        .size = sizeof attempt, .judge_only = !learn, .sentence = bytes_of(c, sentence), .scores = floats_of(c, scores),
        .recognised = optional_bytes(c, recognised), .heard = optional_bytes(c, heard), .wrong = optional_bytes(c, wrong),
        .wrong_count = wrong ? (uint32_t)length_of(c, wrong) : 0,
    };
    /* A transcription has no more phones than bytes. */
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
    put_verdicts(c, verdicts, count);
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
        put_int(c, own->position);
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

/* The whole pronunciations of one word */

#define RULES_AND_ROOM(k) \
    rankle_rules rules = RULES; \
    rankle_names said = texts_of(c, words); \
    size_t size, text_size; \
    TRY(rankle_coach_sizes(&rules, LEARNER, said.list, said.count, k, &size, &text_size)); \
    void *scratch = take(c, size, 1)

NATIVE(pronunciations, jobject learner, jobject accent, jobject pack, jbyteArray words, jint k) {
    BEGIN;
    RULES_AND_ROOM((size_t)k);
    size_t count;
    const char **forms = take(c, (size_t)k, sizeof *forms);
    float *chances = take(c, (size_t)k, sizeof *chances);
    TRY(rankle_coach_pronunciations(&rules, LEARNER, said.list[0], scratch, size, take(c, text_size, 1),
                                    text_size, forms, chances, (size_t)k, &count));
    put_int(c, (uint32_t)count);
    for (size_t index = 0; index < count; index++) {
        put_text(c, forms[index]);
        put(c, &chances[index], sizeof(float));
    }
    DONE;
}

NATIVE(diagnose, jobject learner, jobject accent, jobject pack, jbyteArray words) {
    BEGIN;
    RULES_AND_ROOM(1);
    rankle_diagnosis diagnosis;
    char *text = take(c, text_size, 1);
    TRY(rankle_coach_diagnose(&rules, LEARNER, said.list[0], scratch, size, text, text_size, &diagnosis));
    put(c, &diagnosis.right, sizeof(float));
    put_text(c, text);
    put(c, &diagnosis.error, sizeof(float));
    put_int(c, diagnosis.constraint);
    DONE;
}

NATIVE(observeWord, jobject learner, jobject accent, jobject pack, jbyteArray words, jbyteArray forms, jfloatArray likelihoods) {
    BEGIN;
    rankle_names heard = texts_of(c, forms);
    RULES_AND_ROOM(heard.count);
    rankle_outcome outcome;
    TRY(rankle_coach_observe(&rules, LEARNER, said.list[0], heard.list, floats_of(c, likelihoods), heard.count,
                             scratch, size, &outcome));
    put_int(c, outcome);
    DONE;
}
