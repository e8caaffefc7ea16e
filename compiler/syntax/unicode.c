#include "syntax/unicode.h"

#include "syntax/parser.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

typedef struct {
    int32_t first, last;
} Range;

static bool in_ranges(int32_t code_point, const Range *ranges, int count) {
    for (int i = 0; i < count; i++)
        if (code_point >= ranges[i].first && code_point <= ranges[i].last)
            return true;
    return false;
}

int32_t code_point_at(const char *text) {
    utf8proc_int32_t code_point = -1;
    size_t length = *text ? strnlen(text, 4) : 1;
    utf8proc_iterate((const utf8proc_uint8_t *)text, (utf8proc_ssize_t)length, &code_point);
    return code_point;
}

static bool is_ascii_letter(int32_t code_point) {
    return code_point == '_' || ((code_point | 0x20) >= 'a' && (code_point | 0x20) <= 'z');
}

bool starts_name(int32_t code_point) {
    /* Mathematical signs that are letters to Julia: ∀ ∂ ∃ ∅ ∆ ∇ ∏ ∑ ∞ ∫ ⊤ ⋀ ⨀ ⁺ ₊ 𝛁 𝟎 and their
     * kin. */
    static const Range signs[] = {
        {0x207a, 0x207e}, {0x208a, 0x208e},   {0x2118, 0x2118},   {0x2140, 0x2144},
        {0x2200, 0x2200}, {0x2202, 0x2207},   {0x220e, 0x2211},   {0x221e, 0x2222},
        {0x222b, 0x2233}, {0x223f, 0x223f},   {0x22a4, 0x22a5},   {0x22be, 0x22c3},
        {0x25f8, 0x25ff}, {0x266f, 0x266f},   {0x27c0, 0x27c1},   {0x27d8, 0x27d9},
        {0x299b, 0x29b4}, {0x2a00, 0x2a06},   {0x2a09, 0x2a16},   {0x2a1b, 0x2a1c},
        {0x309b, 0x309c}, {0x1d6c1, 0x1d7c3}, {0x1d7ce, 0x1d7e1},
    };
    /* Symbols that are not: arrows, ¦ ⌿, and the marks of a failed conversion. */
    static const Range excluded[] = {
        {0xa6, 0xa6}, {0x2190, 0x21ff}, {0x233f, 0x233f}, {0xfffc, 0xfffd}};
    if (code_point < 0x80)
        return is_ascii_letter(code_point);
    switch (utf8proc_category(code_point)) {
    case UTF8PROC_CATEGORY_LU:
    case UTF8PROC_CATEGORY_LL:
    case UTF8PROC_CATEGORY_LT:
    case UTF8PROC_CATEGORY_LM:
    case UTF8PROC_CATEGORY_LO:
    case UTF8PROC_CATEGORY_NL:
    case UTF8PROC_CATEGORY_SC: return true;
    case UTF8PROC_CATEGORY_SO: return !in_ranges(code_point, excluded, COUNT_OF(excluded));
    default: return in_ranges(code_point, signs, COUNT_OF(signs));
    }
}

bool name_goes_on(const char *text) {
    static const Range primes[] = {{0x2032, 0x2037}, {0x2057, 0x2057}};
    if (*text == '!')
        return text[1] != '='; /* `a!=b` compares */
    if ((unsigned char)*text < 0x80)
        return is_ascii_letter(*text) || (*text >= '0' && *text <= '9');
    int32_t code_point = code_point_at(text);
    switch (utf8proc_category(code_point)) {
    case UTF8PROC_CATEGORY_MN:
    case UTF8PROC_CATEGORY_MC:
    case UTF8PROC_CATEGORY_ME:
    case UTF8PROC_CATEGORY_ND:
    case UTF8PROC_CATEGORY_NO:
    case UTF8PROC_CATEGORY_PC:
    case UTF8PROC_CATEGORY_SK: return true;
    default: return starts_name(code_point) || in_ranges(code_point, primes, COUNT_OF(primes));
    }
}

int wide_operator_kind(int32_t code_point) {
    static const struct {
        int kind;
        const char *characters;
    } levels[] = {
        {TOKEN_TIMES, "·×÷\u0387⅋∗∘∙∤∧∩≀⊍⊓⊗⊘⊙⊚⊛⊠⊡⊼⋄⋅⋆⋇⋉⋊⋋⋌⋏⋒⌿▷⟑⟕⟖⟗⦸⦼⦾⦿⧶⧷⨇⨝⨟⨰⨱⨲⨳⨴⨵⨶⨷⨸⨻⨼⨽⩀⩃⩄⩋⩍⩎⩑⩓⩕⩘⩚"
                      "⩜⩞⩟⩠⫛"},
        {TOKEN_COMPARE, "∈∉∊∋∌∍∝∥∦∷∺∻∽∾≁≂≃≄≅≆≇≈≉≊≋≌≍≎≐≑≒≓≖≗≘≙≚≛≜≝≞≟≠≡≢≣≤≥≦≧≨≩≪≫≬≭≮≯≰≱≲≳≴≵≶≷≸≹≺≻"
                        "≼≽≾≿⊀⊁⊂⊃⊄⊅⊆⊇⊈⊉⊊⊋⊏⊐⊑⊒⊜⊢⊣⊩⊬⊮⊰⊱⊲⊳⊴⊵⊶⊷⋍⋐⋑⋕⋖⋗⋘⋙⋚⋛⋜⋝⋞⋟⋠⋡⋢⋣⋤⋥⋦⋧⋨⋩⋪⋫⋬⋭⋲⋳⋴⋵⋶⋷⋸⋹"
                        "⋺⋻⋼⋽⋾⋿⟂⟈⟉⟒⦷⧀⧁⧡⧣⧤⧥⩦⩧⩪⩫⩬⩭⩮⩯⩰⩱⩲⩳⩵⩶⩷⩸⩹⩺⩻⩼⩽⩾⩿⪀⪁⪂⪃⪄⪅⪆⪇⪈⪉⪊⪋⪌⪍⪎⪏⪐⪑⪒⪓⪔⪕⪖⪗⪘⪙⪚⪛⪜⪝"
                        "⪞⪟⪠⪡⪢⪣⪤⪥⪦⪧⪨⪩⪪⪫⪬⪭⪮⪯⪰⪱⪲⪳⪴⪵⪶⪷⪸⪹⪺⪻⪼⪽⪾⪿⫀⫁⫂⫃⫄⫅⫆⫇⫈⫉⫊⫋⫌⫍⫎⫏⫐⫑⫒⫓⫔⫕⫖⫗⫘⫙⫪⫫⫷⫸⫹⫺"},
        {TOKEN_PLUS, "¦∔∨∪∸≏⊎⊔⊕⊖⊞⊟⊻⊽⋎⋓⟇⧺⧻⨈⨢⨣⨤⨥⨦⨧⨨⨩⨪⨫⨬⨭⨮⨹⨺⩁⩂⩅⩊⩌⩏⩐⩒⩔⩖⩗⩛⩝⩡⩢⩣"},
        {TOKEN_POWER, "↑↓⇵⟰⟱⤈⤉⤊⤋⤒⤓⥉⥌⥍⥏⥑⥔⥕⥘⥙⥜⥝⥠⥡⥣⥥⥮⥯￪￬"},
        {TOKEN_ARROW, "←→↔↚↛↜↝↞↠↢↣↤↦↩↪↫↬↮↶↷↺↻↼↽⇀⇁⇄⇆⇇⇉⇋⇌⇍⇎⇏⇐⇒⇔⇚⇛⇜⇝⇠⇢⇴⇶⇷⇸⇹⇺⇻⇼⇽⇾⇿⟵⟶⟷⟹⟺⟻⟼⟽⟾⟿⤀⤁⤂⤃⤄"
                      "⤅⤆⤇⤌⤍⤎⤏⤐⤑⤔⤕⤖⤗⤘⤝⤞⤟⤠⥄⥅⥆⥇⥈⥊⥋⥎⥐⥒⥓⥖⥗⥚⥛⥞⥟⥢⥤⥦⥧⥨⥩⥪⥫⥬⥭⥰⥷⥺⧴⬰⬱⬲⬳⬴⬵⬶⬷⬸⬹⬺⬻⬼⬽⬾⬿⭀⭁⭂⭃⭄"
                      "⭇⭈⭉⭊⭋⭌￩￫"},
        {TOKEN_DOTS, "…⁝⋮⋯⋰⋱"},
        {TOKEN_UPDATE, "≔≕⩴"},
    };
    utf8proc_uint8_t spelling[5] = {0};
    if (!utf8proc_encode_char(code_point, spelling) || (code_point > 0x387 && code_point < 0x2000))
        return 0;
    for (int i = 0; i < COUNT_OF(levels); i++)
        if (strstr(levels[i].characters, (const char *)spelling))
            return levels[i].kind;
    return 0;
}

static utf8proc_int32_t usual_twin(utf8proc_int32_t code_point, void *unused) {
    (void)unused;
    switch (code_point) {
    case 0x00b5: return 0x03bc; /* µ */
    case 0x025b: return 0x03b5; /* ɛ */
    case 0x00b7:
    case 0x0387: return 0x22c5; /* · */
    case 0x210f: return 0x0127; /* ℏ */
    case 0x2212: return '-';
    default: return code_point;
    }
}

Name intern_normalized(Workspace *workspace, const char *bytes, size_t length) {
    size_t ascii = 0;
    while (ascii < length && (unsigned char)bytes[ascii] < 0x80)
        ascii++;
    if (ascii == length)
        return intern_bytes(workspace, bytes, length);
    utf8proc_uint8_t *normal = NULL;
    utf8proc_ssize_t normal_length =
        utf8proc_map_custom((const utf8proc_uint8_t *)bytes, (utf8proc_ssize_t)length, &normal,
                            UTF8PROC_STABLE | UTF8PROC_COMPOSE, usual_twin, NULL);
    Name name = normal_length < 0
                    ? intern_bytes(workspace, bytes, length)
                    : intern_bytes(workspace, (const char *)normal, (size_t)normal_length);
    free(normal);
    return name;
}

const char *describe_stray_character(Arena *arena, const char *text) {
    int32_t code_point = code_point_at(text);
    if (code_point < 0)
        return format_text(arena, "the byte 0x%02X is not UTF-8", (unsigned char)*text);
    utf8proc_uint8_t spelling[5] = {0};
    utf8proc_encode_char(code_point, spelling);
    const char *shown = format_text(arena, "`%s` (U+%04X)", spelling, (unsigned)code_point);
    if (code_point >= 0x2018 && code_point <= 0x201f)
        return format_text(arena, "%s is a curly quote; write a straight `%c`", shown,
                           code_point < 0x201c ? '\'' : '"');
    switch (utf8proc_category(code_point)) {
    case UTF8PROC_CATEGORY_CC:
    case UTF8PROC_CATEGORY_CF:
    case UTF8PROC_CATEGORY_ZS:
    case UTF8PROC_CATEGORY_ZL:
    case UTF8PROC_CATEGORY_ZP:
        return format_text(arena, "invisible character U+%04X; delete it", (unsigned)code_point);
    case UTF8PROC_CATEGORY_PD:
        return format_text(arena, "%s is a dash; write `-` for a minus", shown);
    default:
        return format_text(arena,
                           name_goes_on(text) ? "a name cannot start with %s"
                                              : "the character %s has no meaning here",
                           shown);
    }
}
