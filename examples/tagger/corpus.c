/* Prints simulated words of the language in CRFsuite's format. */
#include "words.h"

#include <stdio.h>

int main(void) {
    uint32_t seed = 1;
    word word;
    for (int count = 0; count < 300; count++) {
        draw_word(LANGUAGE, &seed, &word);
        for (uint32_t at = 0; at < word.length; at++) {
            printf("%s", word.labels[at]);
            for (uint32_t name = word.starts[at]; name < word.starts[at + 1]; name++)
                printf("\t%s", word.names[name]);
            printf("\n");
        }
        printf("\n");
    }
    return 0;
}
