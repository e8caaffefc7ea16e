/* Strings never change, so a slice shares the bytes of its parent. */
#include "core/buffer.h"
#include "core/layout.h"

#include <inttypes.h>
#include <string.h>

stc_string stc_string_retain(stc_string text) {
    stc_buffer_retain(text.owner);
    return text;
}

void stc_string_release(stc_string *variable) {
    stc_buffer_release(variable->owner);
    *variable = (stc_string){0};
}

void stc_string_assign(stc_string *variable, stc_string text) {
    stc_string_retain(text);
    stc_string_release(variable);
    *variable = text;
}

stc_status stc_string_from_text(stc_context *ctx, stc_string *result, stc_text *text) {
    stc_buffer *buffer = text->is_incomplete ? NULL : stc_buffer_new(ctx, text->length);
    if (buffer) {
        if (text->length)
            memcpy(buffer->data, text->bytes, text->length);
        *result = (stc_string){buffer->data, (int64_t)text->length, buffer};
    }
    stc_text_free(text);
    return buffer ? STC_OK : stc_out_of_memory(ctx);
}

stc_status stc_string_from_bytes(stc_context *ctx, stc_string *result, stc_array *bytes) {
    if (stc_type_size(bytes->type) != 1)
        return stc_error(ctx, STC_ERROR_ARGUMENT, "a string is made of bytes, not of %s",
                         stc_type_name(bytes->type));
    int64_t length = stc_element_count(bytes);
    stc_buffer *buffer = stc_buffer_new(ctx, (size_t)length);
    if (!buffer)
        return stc_out_of_memory(ctx);
    stc_gather(bytes, 0, length, buffer->data);
    *result = (stc_string){buffer->data, length, buffer};
    return STC_OK;
}

stc_status stc_string_compare(stc_context *ctx, int64_t *result, stc_string a, stc_string b) {
    (void)ctx;
    int64_t common = a.length < b.length ? a.length : b.length;
    int64_t order = common ? memcmp(a.bytes, b.bytes, (size_t)common) : 0;
    if (!order)
        order = a.length - b.length;
    *result = (order > 0) - (order < 0);
    return STC_OK;
}

stc_status stc_string_size(stc_context *ctx, int64_t *bytes, stc_string text) {
    (void)ctx;
    *bytes = text.length;
    return STC_OK;
}

static stc_status fail_range(stc_context *ctx, stc_string text, int64_t first, int64_t last) {
    return stc_error(
        ctx, STC_ERROR_BOUNDS, "index %s is out of bounds for a string of %" PRId64 " bytes",
        stc_join_numbers((int64_t[]){first, last}, 1 + (first != last), ":").text, text.length);
}

stc_status stc_string_byte(stc_context *ctx, uint8_t *result, stc_string text, int64_t index) {
    if (index < 1 || index > text.length)
        return fail_range(ctx, text, index, index);
    *result = (uint8_t)text.bytes[index - 1];
    return STC_OK;
}

stc_status stc_string_slice(stc_context *ctx, stc_string *result, stc_string text, int64_t first,
                            int64_t last) {
    if (last < first)
        *result = STC_TEXT("");
    else if (first < 1 || last > text.length)
        return fail_range(ctx, text, first, last);
    else
        *result = stc_retain(((stc_string){text.bytes + first - 1, last - first + 1, text.owner}));
    return STC_OK;
}
