/* Counted blocks of memory, which hold the elements of arrays and the bytes of strings. They may
 * outlive their context, and be shared between threads. */
#ifndef CORE_BUFFER_H
#define CORE_BUFFER_H

#include "core/context.h"

#include <stdatomic.h>

typedef struct stc_buffer {
    atomic_size_t references;
    char *data;
    size_t size;
    void *mapping; /* or NULL, if the data follows this header */
    size_t mapping_size;
} stc_buffer;

/* Zeroed, aligned to 64 bytes, and with one reference; or NULL. `size` is below 2^62. */
stc_buffer *stc_buffer_new(stc_context *ctx, size_t size);

/* Both accept NULL. */
stc_buffer *stc_buffer_retain(stc_buffer *buffer);
void stc_buffer_release(stc_buffer *buffer);

/* Makes a string of a text, which it frees in any case. */
stc_status stc_string_from_text(stc_context *ctx, stc_string *result, stc_text *text);

#endif
