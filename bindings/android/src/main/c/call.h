/* One call from Kotlin: its arguments copied in, and its reply put together.
 *
 * A reply is a status and then the results, in the machine's byte order. Text is UTF-8 with a zero
 * after each string, in both directions, since JNI's own strings are not UTF-8. */

#include <jni.h>
#include <stdlib.h>
#include <string.h>

#include "rankle.h"

typedef struct call {
    JNIEnv *env;
    void *blocks[12];
    size_t block_count;
    char *reply;
    size_t reply_length;
    int out_of_memory;
} call;

/* Defines a method of rankle.Native. Its body is to end in DONE. */
#define NATIVE(name, ...) \
    JNIEXPORT jbyteArray JNICALL Java_rankle_Native_##name(JNIEnv *env, jobject self, __VA_ARGS__)
#define BEGIN call here = {.env = env}, *c = &here; (void)self
#define DONE return finish(c, RANKLE_OK)

#define TRY(expression) \
    do { \
        rankle_status status = c->out_of_memory ? RANKLE_ERROR_TOO_LARGE : (expression); \
        if (status != RANKLE_OK) return finish(c, status); \
    } while (0)

/* Zeroed memory that is freed when the call ends. If allocation fails, the next TRY ends the call. */
static inline void *take(call *c, size_t count, size_t size) {
    void *block = c->block_count < sizeof c->blocks / sizeof *c->blocks ? calloc(count + 1, size) : NULL;
    if (block) c->blocks[c->block_count++] = block;
    else c->out_of_memory = 1;
    return block;
}

static inline size_t length_of(call *c, jarray array) {
    return (size_t)(*c->env)->GetArrayLength(c->env, array);
}

static inline void *bytes_of(call *c, jbyteArray array) {
    jbyte *copy = take(c, length_of(c, array), 1);
    if (copy) (*c->env)->GetByteArrayRegion(c->env, array, 0, (jsize)length_of(c, array), copy);
    return copy;
}

static inline float *floats_of(call *c, jfloatArray array) {
    float *copy = array ? take(c, length_of(c, array), sizeof *copy) : NULL;
    if (copy) (*c->env)->GetFloatArrayRegion(c->env, array, 0, (jsize)length_of(c, array), copy);
    return copy;
}

static inline rankle_names texts_of(call *c, jbyteArray array) {
    const char *text = bytes_of(c, array);
    size_t length = text ? length_of(c, array) : 0, count = 0;
    for (size_t at = 0; at < length; at++) count += text[at] == 0;
    const char **list = take(c, count, sizeof *list);
    for (size_t index = 0; list && index < count; text += strlen(text) + 1) list[index++] = text;
    return (rankle_names){.list = list, .count = list ? count : 0};
}

static inline void put(call *c, const void *bytes, size_t length) {
    char *longer = realloc(c->reply, c->reply_length + length + 1);
    if (longer) {
        memcpy(longer + c->reply_length, bytes, length);
        c->reply = longer;
        c->reply_length += length;
    } else {
        c->out_of_memory = 1;
    }
}

static inline void put_int(call *c, uint32_t number) { put(c, &number, sizeof number); }

static inline void put_long(call *c, uint64_t number) { put(c, &number, sizeof number); }

static inline void put_text(call *c, const char *text) { put(c, text, strlen(text) + 1); }

static inline jbyteArray finish(call *c, rankle_status status) {
    JNIEnv *env = c->env;
    if (c->out_of_memory || c->reply_length > INT32_MAX - sizeof status) status = RANKLE_ERROR_TOO_LARGE;
    jsize length = status == RANKLE_OK ? (jsize)c->reply_length : 0;
    jbyteArray reply = (*env)->NewByteArray(env, length + (jsize)sizeof status);
    if (reply) (*env)->SetByteArrayRegion(env, reply, 0, sizeof status, (jbyte *)&status);
    if (reply && length) (*env)->SetByteArrayRegion(env, reply, sizeof status, length, (jbyte *)c->reply);
    while (c->block_count) free(c->blocks[--c->block_count]);
    free(c->reply);
    return reply;
}

/* A pack or a learner lives in a direct ByteBuffer, which never moves and which the garbage collector
 * frees. The buffer begins with the object's handle, at any alignment, and its memory follows. */

/* The bytes reserved for the handle. It must equal Native.HEAD. */
enum { HEAD = 256 };
_Static_assert(sizeof(rankle_pack) <= HEAD, "a pack's handle must fit");

static inline char *head(call *c, jobject buffer) { return (*c->env)->GetDirectBufferAddress(c->env, buffer); }

static inline size_t room(call *c, jobject buffer) {
    return (size_t)(*c->env)->GetDirectBufferCapacity(c->env, buffer) - HEAD;
}

#define PACK ((rankle_pack *)memcpy(&(rankle_pack){{0}}, head(c, pack), sizeof(rankle_pack)))
#define LEARNER (*(rankle_learner **)memcpy(&(rankle_learner *){0}, head(c, learner), sizeof(void *)))
