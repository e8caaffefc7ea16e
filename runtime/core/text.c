#include "core/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Room for `length` more bytes and the final zero, or NULL. */
static char *reserve(stc_text *text, size_t length) {
    if (text->is_incomplete || length > SIZE_MAX / 4 - text->length) {
        text->is_incomplete = true;
        return NULL;
    }
    size_t needed = text->length + length + 1;
    if (needed > text->capacity) {
        size_t capacity = needed + needed / 2 + 128;
        char *bytes = realloc(text->bytes, capacity);
        if (!bytes) {
            text->is_incomplete = true;
            return NULL;
        }
        text->bytes = bytes;
        text->capacity = capacity;
    }
    char *room = text->bytes + text->length;
    room[length] = 0;
    text->length += length;
    return room;
}

void stc_text_append(stc_text *text, const char *bytes, size_t length) {
    char *room = reserve(text, length);
    if (room && length)
        memcpy(room, bytes, length);
}

void stc_text_add(stc_text *text, const char *words) {
    stc_text_append(text, words, strlen(words));
}

void stc_text_repeat(stc_text *text, char byte, size_t count) {
    char *room = reserve(text, count);
    if (room)
        memset(room, byte, count);
}

void stc_text_vprintf(stc_text *text, const char *format, va_list arguments) {
    char first_try[128];
    va_list copy;
    va_copy(copy, arguments);
    int length = vsnprintf(first_try, sizeof first_try, format, copy);
    va_end(copy);
    char *room = reserve(text, length < 0 ? SIZE_MAX : (size_t)length);
    if (room && (size_t)length < sizeof first_try)
        memcpy(room, first_try, (size_t)length);
    else if (room && vsnprintf(room, (size_t)length + 1, format, arguments) != length)
        text->is_incomplete = true;
}

void stc_text_printf(stc_text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    stc_text_vprintf(text, format, arguments);
    va_end(arguments);
}

void stc_text_free(stc_text *text) {
    free(text->bytes);
    *text = (stc_text){0};
}

stc_numbers stc_join_numbers(const int64_t *numbers, int64_t count, const char *separator) {
    stc_numbers joined = {""};
    size_t length = 0;
    for (int i = 0; i < count && i < STC_MAX_RANK; i++)
        length += (size_t)snprintf(joined.text + length, sizeof joined.text - length,
                                   "%.3s%" PRId64, i ? separator : "", numbers[i]);
    return joined;
}

stc_numbers stc_size_text(const stc_array *array) {
    return stc_join_numbers(array->extent, array->rank, "x");
}
