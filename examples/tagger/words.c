#include "words.h"

#include <stdio.h>
#include <string.h>

static uint32_t below(uint32_t *seed, uint32_t count) {
    *seed = *seed * 1664525u + 1013904223u;
    return (*seed >> 16) % count;
}

static int is_vowel(char phone) { return strchr("aeiou", phone) != NULL; }

void draw_word(accent accent, uint32_t *seed, word *word) {
    int vowels = 2 + (int)below(seed, 3);
    uint32_t length = 0;
    for (int syllable = 0; syllable < vowels; syllable++) {
        word->phones[length++] = "ptkmnsl"[below(seed, 7)];
        word->phones[length++] = "aeiou"[below(seed, 5)];
        if (below(seed, 3) == 0) word->phones[length++] = "nsl"[below(seed, 3)];
    }
    word->phones[length] = '\0';
    word->length = length;

    char last = word->phones[length - 1];
    int after_stress = accent == SPEAKER && !is_vowel(last) ? 0 : 1;
    for (uint32_t at = 0; at < length; at++) {
        char phone = word->phones[at];
        vowels -= is_vowel(phone);
        word->labels[at] = !is_vowel(phone) ? "C" : vowels == after_stress ? "stressed" : "unstressed";

        char(*text)[12] = &word->text[at * PER_PHONE];
        char kind = is_vowel(phone) ? 'V' : 'C', left = (char)('0' + vowels);
        sprintf(text[0], "phone=%c", phone);
        sprintf(text[1], "before=%c", at > 0 ? word->phones[at - 1] : '^');
        sprintf(text[2], "after=%c", at + 1 < length ? word->phones[at + 1] : '$');
        sprintf(text[3], "left=%c%c", kind, left);
        sprintf(text[4], "end=%c%c%c", kind, left, is_vowel(last) ? 'V' : 'C');
    }
    for (uint32_t at = 0; at <= length; at++) word->starts[at] = at * PER_PHONE;
    for (uint32_t name = 0; name < length * PER_PHONE; name++) word->names[name] = word->text[name];
}
