/* Cuts Julia's text into raw tokens. The refiner says in which mode, since only it knows whether a
 * quote follows an operand, or a bracket ends an interpolation. */

%top{
#include "syntax/construct.h"
#include "syntax/literal.h"
#include "syntax/parser.h"
#include "syntax/unicode.h"
}

%option reentrant 8bit full ecs batch never-interactive warn nodefault
%option noyywrap noinput nounput noyyalloc noyyrealloc noyyfree
%option prefix="scanner_" extra-type="Parser *"

%{
#define YY_DECL static int scan(yyscan_t yyscanner, Parser *parser, Token *token)

/* Flex writes into its own copy of the text, so actions look at the source instead. */
#define MARK() (token->span.begin = (int)(yytext - parser->buffer), MARK_END())
#define MARK_END() (token->span.end = (int)(yytext - parser->buffer) + yyleng)
#define KEEP(count) do { yyless(count); MARK_END(); } while (0)
#define NEXT (parser->source->text + token->span.end)
#define YY_USER_ACTION MARK();

#define WITH(kind, value) (token->node = (value), (kind))
#define SPELT(kind) WITH(kind, name_at(parser, token->span))
#define PREFIX(kind) (token->may_be_prefix = true, SPELT(kind))
#define FLAGGED(kind, flag) WITH(kind, make_bool_literal(parser, token->span, flag))
#define HEADED(kind, head) WITH(kind, node_new(parser->arena, head, token->span, 0))
#define REFUSE(...) (syntax_error(parser, token->span, __VA_ARGS__), TOKEN_GRAMMAR_error)

/* Ends an ASCII word, unless it starts a longer name: compare `end÷2` with `endτ`. */
#define WORD_IS(result)                                                                            \
    if (!name_goes_on(NEXT))                                                                       \
        return result;                                                                             \
    begin = token->span.begin;                                                                     \
    BEGIN(IN_NAME)
%}

%s AFTER_OPERAND AFTER_NAME
%x IN_NAME IN_COMMENT IN_STRING IN_TRIPLE IN_PATH

LETTER     [A-Za-z_]
WORD       [A-Za-z0-9_]
WIDE       [\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}
ANY        [\x00-\xff]
BLANK      [ \t\f\v]|\xc2\xa0|\xe2\x80[\x80-\x8a\xaf]|\xe2\x81\x9f|\xe3\x80\x80|\xef\xbb\xbf
MINUS      -|\xe2\x88\x92
DIGITS     [0-9]+(_[0-9]+)*
HEX        [0-9A-Fa-f]+(_[0-9A-Fa-f]+)*
SIGN       \+|{MINUS}
MANTISSA   {DIGITS}|{DIGITS}?\.{DIGITS}|{DIGITS}\.
SUFFIX     \xc2[\xb2\xb3\xb9]|\xca[\xb0-\xb8]|\xcb[\xa1-\xa3]|\xcc[\x80-\xbf]|\xe1[\xb4-\xb6][\x80-\xbf]|\xe2\x80[\xb2-\xb7]|\xe2\x81[\xb0-\xbf]|\xe2\x82[\x80-\x9c]
IN_QUOTES  [^"\\]|\\{ANY}
IN_TICKS   [^`\\]|\\{ANY}

%%
    int comment_depth = 0, begin = 0;

<INITIAL,AFTER_OPERAND,AFTER_NAME,IN_PATH>{
    {BLANK}+|#([^=\r\n][^\r\n]*)? {
        token->follows_space = true;
        if (YY_START != IN_PATH)
            BEGIN(INITIAL);
    }
    (\r\n?|\n)[ \t]*    return TOKEN_NEWLINE;
    "#="                { comment_depth = 1; begin = token->span.begin; BEGIN(IN_COMMENT); }
}

<IN_COMMENT>{
    "#="                comment_depth++;
    "=#"                if (!--comment_depth) { token->follows_space = true; BEGIN(INITIAL); }
    [^#=]+|[#=]         ;
    <<EOF>> {
        token->span = (Span){parser->source, begin, begin + 2};
        parser->is_lost = true;
        return REFUSE("this comment is never closed with `=#`");
    }
}

 /* In `using ..A` and `import Base.+` every dot stands alone. */
<IN_PATH>{
    "."                 return '.';
    {ANY}               { yyless(0); BEGIN(INITIAL); }
}

"abstract"[ \t]+"type"  WORD_IS(TOKEN_ABSTRACT);
"baremodule"            WORD_IS(FLAGGED(TOKEN_MODULE, false));
"begin"                 WORD_IS(TOKEN_BEGIN);
"break"                 WORD_IS(TOKEN_BREAK);
"catch"                 WORD_IS(TOKEN_CATCH);
"const"                 WORD_IS(HEADED(TOKEN_DECLARE, NODE_CONST));
"continue"              WORD_IS(TOKEN_CONTINUE);
"do"                    WORD_IS(TOKEN_DO);
"else"                  WORD_IS(TOKEN_ELSE);
"elseif"                WORD_IS(TOKEN_ELSEIF);
"end"                   WORD_IS(TOKEN_END);
"export"                WORD_IS(TOKEN_EXPORT);
"false"                 WORD_IS(FLAGGED(TOKEN_LITERAL, false));
"finally"               WORD_IS(TOKEN_FINALLY);
"for"                   WORD_IS(TOKEN_FOR);
"function"              WORD_IS(TOKEN_FUNCTION);
"global"                WORD_IS(HEADED(TOKEN_DECLARE, NODE_GLOBAL));
"if"                    WORD_IS(TOKEN_IF);
"import"                WORD_IS(HEADED(TOKEN_IMPORT, NODE_IMPORT));
"in"|"isa"              WORD_IS(SPELT(TOKEN_WORD_OPERATOR));
"let"                   WORD_IS(TOKEN_LET);
"local"                 WORD_IS(HEADED(TOKEN_DECLARE, NODE_LOCAL));
"macro"                 WORD_IS(TOKEN_MACRO);
"module"                WORD_IS(FLAGGED(TOKEN_MODULE, true));
"mutable"[ \t]+"struct" WORD_IS(FLAGGED(TOKEN_STRUCT, true));
"primitive"[ \t]+"type" WORD_IS(TOKEN_PRIMITIVE);
"public"                WORD_IS(TOKEN_PUBLIC);
"quote"                 WORD_IS(TOKEN_QUOTE);
"return"                WORD_IS(TOKEN_RETURN);
"struct"                WORD_IS(FLAGGED(TOKEN_STRUCT, false));
"true"                  WORD_IS(FLAGGED(TOKEN_LITERAL, true));
"try"                   WORD_IS(TOKEN_TRY);
"using"                 WORD_IS(HEADED(TOKEN_IMPORT, NODE_USING));
"where"                 WORD_IS(TOKEN_WHERE);
"while"                 WORD_IS(TOKEN_WHILE);

{LETTER}{WORD}*         WORD_IS(SPELT(TOKEN_NAME));

var\"[^"\\]*\" {
    Span inside = {parser->source, token->span.begin + 4, token->span.end - 1};
    return WITH(TOKEN_NAME, name_at(parser, inside));
}

<IN_NAME>{
    {WORD}+             ;
    {WIDE}|{ANY} {
        if (name_goes_on(parser->source->text + token->span.begin))
            break;
        KEEP(0);
        token->span.begin = begin;
        return SPELT(TOKEN_NAME);
    }
    <<EOF>> {
        token->span = (Span){parser->source, begin, parser->source->length};
        return SPELT(TOKEN_NAME);
    }
}

{DIGITS}".."            { KEEP(yyleng - 2); return WITH(TOKEN_NUMBER, read_number(parser, token->span)); }
{MANTISSA}([eEf]{SIGN}?[0-9]+)?                     |
0x({HEX}\.?|{HEX}?\.{HEX})[pP]{SIGN}?[0-9]+         |
0x{HEX}|0[bo]{DIGITS}   return WITH(TOKEN_NUMBER, read_number(parser, token->span));

<AFTER_OPERAND,AFTER_NAME>'                 return '\'';
<INITIAL>'([^'\\\r\n]|\\[^\r\n])*'|'''      return WITH(TOKEN_LITERAL, read_character(parser, token->span));
<INITIAL>'              return REFUSE("this character literal is never closed with `'`");

<AFTER_NAME>\"{IN_QUOTES}*\"{WORD}*                             |
<AFTER_NAME>\"{3}(\"{0,2}{IN_QUOTES})*\"{3}{WORD}* {
    return WITH(TOKEN_RAW_STRING, read_raw_string(parser, token->span));
}
\"|\"{3}                return TOKEN_STRING_OPEN;

`{IN_TICKS}*`|`{3}(`{0,2}{IN_TICKS})*`{3} {
    return WITH(YY_START == AFTER_NAME ? TOKEN_RAW_STRING : TOKEN_LITERAL,
                make_unsupported(parser, token->span, "a command literal"));
}
`                       { parser->is_lost = true; return REFUSE("this backtick is never closed"); }

<IN_STRING>\"                               |
<IN_TRIPLE>\"{3}                            return TOKEN_STRING_CLOSE;
<IN_STRING>([^"\\$]|\\{ANY})+               |
<IN_TRIPLE>(\"{0,2}([^"\\$]|\\{ANY}))+|\"   return HEADED(TOKEN_STRING_TEXT, NODE_STRING);
<IN_STRING,IN_TRIPLE>{
    \\                  ; /* the last byte of the file */
    "$("                { token->span.begin++; return '('; }
    "$" {
        if (!starts_name(code_point_at(NEXT)))
            return REFUSE("`$` in a string needs a name or `(` after it; write `\\$` for the sign");
        begin = token->span.end;
        BEGIN(IN_NAME);
    }
}

[()\[\]{},;@]           return *yytext;
[=.?$:]                 return *yytext;
"..."                   return TOKEN_SPLAT;
"::"                    return TOKEN_TYPED;
"->"                    return TOKEN_LAMBDA;

[.:$]=|\.?([+*/\\^%&|]|{MINUS}|"//"|"<<"|">>"|">>>"|"÷"|"⊻")=    return SPELT(TOKEN_UPDATE);
\.?"~"                                  return PREFIX('~');
\.?"=>"                                 return SPELT(TOKEN_PAIR);
\.?("-->"|"<--"|"<-->")                 return SPELT(TOKEN_ARROW);
\.?"||"                                 return SPELT(TOKEN_OR);
\.?"&&"                                 return SPELT(TOKEN_AND);
\.?([<>]=?|[=!]==?){SUFFIX}*            return SPELT(TOKEN_COMPARE);
\.?[<>]:                                return SPELT(TOKEN_COMPARE);
\.?"<|"                                 return SPELT(TOKEN_PIPE_LEFT);
\.?"|>"                                 return SPELT(TOKEN_PIPE_RIGHT);
".."                                    return SPELT(TOKEN_DOTS);
"+"                                     return PREFIX('+');
".+"|\.?({MINUS}|"±"|"∓")               return PREFIX(TOKEN_PLUS);
\.?("|"|"++"|[-+]{SUFFIX}+)             return SPELT(TOKEN_PLUS);
"*"                                     return SPELT('*');
".*"|\.?([/\\%&]|[*/\\]{SUFFIX}+)       return SPELT(TOKEN_TIMES);
\.?"//"                                 return SPELT(TOKEN_RATIONAL);
\.?("<<"|">>"|">>>")                    return SPELT(TOKEN_SHIFT);
\.?"^"                                  return SPELT(TOKEN_POWER);
\.?("!"|"¬"|"√"|"∛"|"∜")                return PREFIX(TOKEN_UNARY);

\.?"**"                 return REFUSE("`**` is not an operator; write `^` for a power");
"/*"                    { parser->is_lost = true; return REFUSE("write `#= ... =#`, not `/* ... */`"); }
"--"                    return REFUSE("`--` is not an operator; write `x -= 1`, or `a - -b`");

\.?{WIDE}{SUFFIX}* {
    int is_dotted = *yytext == '.';
    int32_t code_point = code_point_at(yytext + is_dotted);
    int kind = wide_operator_kind(code_point);
    if (kind)
        return SPELT(kind);
    if (is_dotted) {
        KEEP(1);
        return '.';
    }
    if (!starts_name(code_point))
        return REFUSE("%s", describe_stray_character(parser->arena, yytext));
    begin = token->span.begin;
    BEGIN(IN_NAME);
}

{ANY}                   return REFUSE("%s", describe_stray_character(parser->arena, yytext));

<<EOF>> {
    token->span.begin = token->span.end = parser->source->length;
    return TOKEN_END_OF_FILE;
}

%%

void *yyalloc(yy_size_t size, yyscan_t scanner) {
    return arena_alloc(yyget_extra(scanner)->arena, size);
}

/* Flex grows only buffers that it fills itself, and a stack of buffers that stays one deep. */
void *yyrealloc(void *memory, yy_size_t size, yyscan_t scanner) {
    (void)memory, (void)size, (void)scanner;
    return NULL;
}

void yyfree(void *memory, yyscan_t scanner) {
    (void)memory, (void)scanner;
}

void scanner_start(Parser *parser, int offset) {
    size_t length = (size_t)parser->source->length;
    if (parser->buffer) {
        /* Flex has put a NUL after the last token. */
        ptrdiff_t end = yyget_text(parser->scanner) + yyget_leng(parser->scanner) - parser->buffer;
        if (end < (ptrdiff_t)length)
            parser->buffer[end] = parser->source->text[end];
    } else {
        parser->buffer = arena_alloc(parser->arena, length + 2); /* flex wants two NULs at the end */
        memcpy(parser->buffer, parser->source->text, length);
    }
    yylex_init_extra(parser, &parser->scanner);
    yy_scan_buffer(parser->buffer + offset, length + 2 - (size_t)offset, parser->scanner);
}

void scanner_next(Parser *parser, ScanMode mode, Token *token) {
    static const int conditions[] = {
        [SCAN_CODE] = INITIAL,          [SCAN_AFTER_OPERAND] = AFTER_OPERAND,
        [SCAN_AFTER_NAME] = AFTER_NAME, [SCAN_PATH] = IN_PATH,
        [SCAN_STRING] = IN_STRING,      [SCAN_TRIPLE_STRING] = IN_TRIPLE,
    };
    struct yyguts_t *yyg = parser->scanner;
    BEGIN(conditions[mode]);
    *token = (Token){.span.source = parser->source};
    token->kind = scan(parser->scanner, parser, token);
}
