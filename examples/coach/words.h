/* English words that begin with two consonants, in a broad General American transcription.
 * The transcriptions are model-labelled. */
#ifndef WORDS_H
#define WORDS_H

static const struct {
    const char *spelling;
    const char *sounds;
} WORDS[] = {
    {"school", "skul"},   {"sport", "spɔɹt"},   {"stone", "stoʊn"},  {"student", "studənt"},
    {"sky", "skaɪ"},      {"smoke", "smoʊk"},   {"snake", "sneɪk"},  {"smart", "smɑɹt"},
    {"slide", "slaɪd"},   {"slim", "slɪm"},     {"sweet", "swit"},   {"switch", "swɪtʃ"},
    {"bread", "bɹɛd"},    {"train", "tɹeɪn"},   {"glass", "ɡlæs"},   {"plan", "plæn"},
    {"friend", "fɹɛnd"},  {"cloud", "klaʊd"},   {"green", "ɡɹin"},   {"twelve", "twɛlv"},
};

#define WORD_COUNT (sizeof WORDS / sizeof *WORDS)

#endif
