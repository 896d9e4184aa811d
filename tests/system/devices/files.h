/* What the checks' C programs share. They run in a folder of packs, whose names `packs.txt` lists. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rankle.h"

static char pack_name[64];

static inline void check(rankle_status status) {
    if (status == RANKLE_OK) return;
    /* The message would add its text to the flash that is measured. */
    fprintf(stderr, "%s: status %u\n", pack_name, (unsigned)status);
    exit(1);
}

static inline void *present(void *pointer) {
    if (pointer) return pointer;
    perror(pack_name);
    exit(1);
}

static inline FILE *open_file(const char *stem, const char *extension, const char *mode) {
    char path[128];
    return present(fopen(strcat(strcpy(path, stem), extension), mode));
}

static inline uint8_t *read_file(const char *stem, const char *extension, size_t *length) {
    FILE *file = open_file(stem, extension, "rb");
    fseek(file, 0, SEEK_END);
    *length = (size_t)ftell(file);
    rewind(file);
    uint8_t *bytes = present(malloc(*length));
    *length = fread(bytes, 1, *length, file);
    fclose(file);
    return bytes;
}

/* Calls `visit` with each pack, having set `pack_name`. */
static inline void for_each_pack(void (*visit)(const uint8_t *bytes, size_t length)) {
    FILE *list = open_file("packs", ".txt", "r");
    while (fscanf(list, "%63s", pack_name) == 1) {
        size_t length;
        uint8_t *bytes = read_file(pack_name, ".pack", &length);
        visit(bytes, length);
        free(bytes);
    }
    fclose(list);
}
