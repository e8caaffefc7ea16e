#include "io/unicode.h"

static int encoded_length(int32_t code) {
    return 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
}

stc_character stc_decode(const char *bytes, size_t length) {
    const stc_character invalid = {-1, 1};
    int lead = (unsigned char)bytes[0];
    if (lead < 0x80)
        return (stc_character){lead, 1};
    int count = 2 + (lead >= 0xE0) + (lead >= 0xF0);
    if (lead < 0xC0 || lead >= 0xF8 || (size_t)count > length)
        return invalid;
    int32_t code = lead & (0x7F >> count);
    for (int i = 1; i < count; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return invalid;
        code = code << 6 | (bytes[i] & 0x3F);
    }
    bool is_valid = encoded_length(code) == count && code <= STC_LAST_CODE_POINT;
    return is_valid ? (stc_character){code, count} : invalid;
}

void stc_encode(stc_text *text, int32_t code) {
    char bytes[4];
    int count = encoded_length(code);
    for (int i = count - 1; i > 0; i--, code >>= 6)
        bytes[i] = (char)(0x80 | (code & 0x3F));
    bytes[0] = (char)(count == 1 ? code : (0xFF00 >> count) | code);
    stc_text_append(text, bytes, (size_t)count);
}

int stc_columns(int32_t code) {
    static const struct {
        int32_t first, last, columns;
    } ranges[] = {
        {0x00, 0x1F, 0},       {0x7F, 0x9F, 0},       {0x300, 0x36F, 0},     {0x1100, 0x115F, 2},
        {0x1AB0, 0x1AFF, 0},   {0x1DC0, 0x1DFF, 0},   {0x200B, 0x200F, 0},   {0x20D0, 0x20FF, 0},
        {0x2E80, 0xA4CF, 2},   {0xAC00, 0xD7A3, 2},   {0xF900, 0xFAFF, 2},   {0xFE00, 0xFE0F, 0},
        {0xFF01, 0xFF60, 2},   {0x1F300, 0x1F64F, 2}, {0x1F680, 0x1F6FF, 2}, {0x1F900, 0x1F9FF, 2},
        {0x20000, 0x3FFFD, 2},
    };
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges && code >= ranges[i].first; i++)
        if (code <= ranges[i].last)
            return ranges[i].columns;
    return 1;
}
