/* A simulated speaker, and a simulated CTC recogniser. An app has its microphone and its speech model here. */

#include <string.h>

enum { TOKENS = 40, MOST_FRAMES = 100 };

static const char *const TOKEN_NAMES[TOKENS] = {
    "<blank>", "AA", "AE", "AH", "AO", "AW", "AY", "B",  "CH", "D", "DH", "EH", "ER", "EY", "F",  "G",  "HH", "IH", "IY", "JH",
    "K",       "L",  "M",  "N",  "NG", "OW", "OY", "P",  "R",  "S", "SH", "T",  "TH", "UH", "UW", "V",  "W",  "Y",  "Z",  "ZH",
};

static unsigned below(unsigned limit) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return (state >> 16) % limit;
}

/* The token of a phone, whatever its stress. */
static unsigned token_of(const char *phone) {
    unsigned token = TOKENS - 1;
    size_t length = strcspn(phone, "012");
    while (token > 0 && (strlen(TOKEN_NAMES[token]) != length || strncmp(TOKEN_NAMES[token], phone, length) != 0)) token--;
    return token;
}

static void sound(float logits[TOKENS], unsigned token) {
    for (unsigned other = 0; other < TOKENS; other++) logits[other] = other == token ? 0 : -9.0f - (float)below(5);
}

/* Says some phones, writes the recogniser's logits, and returns how many frames there are. Four times in five, this
 * person says S for TH and drops a D that ends a word. One attempt in ten is silent. */
static uint32_t record(const rankle_verdict *phones, size_t count, float logits[MOST_FRAMES][TOKENS]) {
    uint32_t frames = 0;
    int is_silent = below(10) == 0;
    for (size_t at = 0; at < count && frames + 3 <= MOST_FRAMES; at++) {
        unsigned token = token_of(phones[at].phone);
        int is_last = at + 1 == count || phones[at + 1].word != phones[at].word;
        if (below(5) > 0) token = token == token_of("TH") ? token_of("S") : is_last && token == token_of("D") ? 0 : token;
        sound(logits[frames++], is_silent ? 0 : token);
        sound(logits[frames++], 0);
        sound(logits[frames++], 0);
    }
    return frames;
}
