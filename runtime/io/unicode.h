/* The little of Unicode that printing needs. */
#ifndef IO_UNICODE_H
#define IO_UNICODE_H

#include "core/text.h"

enum { STC_LAST_CODE_POINT = 0x10FFFF };

typedef struct stc_character {
    int32_t code; /* -1 for a byte that starts no valid UTF-8 sequence */
    int length;
} stc_character;

/* The first character of one or more bytes. */
stc_character stc_decode(const char *bytes, size_t length);
void stc_encode(stc_text *text, int32_t code);

/* The columns that it takes on a terminal: 0 for common combining marks and controls, 2 for the
 * main East Asian and emoji blocks, and otherwise 1. */
int stc_columns(int32_t code);

#endif
