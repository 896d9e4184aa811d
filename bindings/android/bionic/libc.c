/* A stand-in for Android's C library, for linking without the NDK. It is never shipped or run: the JNI library
 * comes to name libc.so, and fails to link if it needs more than these. */

#define EXPORT(name) void name(void) {}
EXPORT(malloc) EXPORT(calloc) EXPORT(realloc) EXPORT(free)
EXPORT(strlen) EXPORT(memcpy) EXPORT(memmove) EXPORT(memset) EXPORT(memcmp)
