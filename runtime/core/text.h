/* Text that grows. Running out of memory is remembered, so that a writer checks once, at the end.
 * A text starts zeroed. */
#ifndef CORE_TEXT_H
#define CORE_TEXT_H

#include <stencilc/host.h>

#include <stdarg.h>
#include <stddef.h>

#define STC_PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

typedef struct stc_text {
    char *bytes; /* ends with a zero byte; NULL until something is added */
    size_t length, capacity;
    bool is_incomplete;
} stc_text;

void stc_text_append(stc_text *text, const char *bytes, size_t length);
void stc_text_add(stc_text *text, const char *words);
void stc_text_repeat(stc_text *text, char byte, size_t count);
void stc_text_printf(stc_text *text, const char *format, ...) STC_PRINTF_LIKE(2, 3);
void stc_text_vprintf(stc_text *text, const char *format, va_list arguments) STC_PRINTF_LIKE(2, 0);
void stc_text_free(stc_text *text);

/* Numbers for a message, such as a size. They live as long as the value:
 * `stc_error(ctx, status, "size %s", stc_size_text(array).text)`. */
typedef struct stc_numbers {
    char text[STC_MAX_RANK * 24];
} stc_numbers;

/* At most STC_MAX_RANK numbers, with a separator of at most 3 bytes. */
stc_numbers stc_join_numbers(const int64_t *numbers, int64_t count, const char *separator);

/* "37x21x13" */
stc_numbers stc_size_text(const stc_array *array);

#endif
