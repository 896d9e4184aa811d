/* Simulated words, and the attributes of their phones. Training and tagging share this code. */
#ifndef WORDS_H
#define WORDS_H

#include <stdint.h>

enum { MOST_PHONES = 12, PER_PHONE = 5, MOST_NAMES = MOST_PHONES * PER_PHONE };

/* The language stresses its last vowel but one. The speaker stresses a closed last syllable. */
typedef enum { LANGUAGE, SPEAKER } accent;

typedef struct {
    uint32_t length;
    char phones[MOST_PHONES + 1];
    /* For each phone: "C", "stressed" or "unstressed". */
    const char *labels[MOST_PHONES];
    uint32_t starts[MOST_PHONES + 1];
    const char *names[MOST_NAMES];
    char text[MOST_NAMES][12];
} word;

/* Draws the next word of two to four syllables. */
void draw_word(accent accent, uint32_t *seed, word *word);

#endif
