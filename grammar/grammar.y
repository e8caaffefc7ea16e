/* Julia's grammar, over the tokens of compiler/syntax/refine.c. By now spaces and line breaks have
 * been turned into tokens or dropped, so this is an operator-precedence grammar. */

%require "3.6"
%expect 0
%define api.pure full
%define api.prefix {grammar_}
%define api.token.prefix {TOKEN_}
%define api.value.type {Node *}
%define api.location.type {Span}
%locations
%param {Parser *parser}

%code requires {
#include "syntax/tree.h"

typedef struct Parser Parser;
}

%code {
#include "syntax/construct.h"
#include "syntax/literal.h"
#include "syntax/parser.h"

/* No construct takes this many stack entries for each level of the tree. */
#define YYMAXDEPTH (16 * DEEPEST_TREE)

#define YYLLOC_DEFAULT(whole, parts, count)                                                        \
    ((whole) = (Span){parser->source, (count) ? YYRHSLOC(parts, 1).begin : YYRHSLOC(parts, 0).end, \
                      YYRHSLOC(parts, count).end})

#define MAKE(kind, span, ...) make(parser, NODE_##kind, span, (Node *[]){__VA_ARGS__, NULL})
#define EMPTY(kind, span) node_new(parser->arena, NODE_##kind, span, 0)
#define INFIX(span, left, operator, right) MAKE(CALL, span, operator, left, right)

static int grammar_lex(Node **value, Span *span, Parser *parser) {
    Token token = refine_token(parser);
    *value = token.node;
    *span = token.span;
    return token.kind;
}

/* Bison's own message says too little: the caller explains the token where the parser stopped. */
static void grammar_error(const Span *span, Parser *parser, const char *message) {
    (void)span, (void)parser, (void)message;
}
}

%initial-action { @$ = parser->previous.span; }

%token END_OF_FILE 0

/* The refiner relies on the order: operands, keywords from ABSTRACT to WHILE, and operators last. */
%token NAME NUMBER LITERAL RAW_STRING STRING_OPEN STRING_TEXT STRING_CLOSE
%token ABSTRACT BEGIN BREAK CATCH CONTINUE DECLARE DO ELSE ELSEIF END EXPORT FINALLY FOR FUNCTION
%token IF IMPORT LET MACRO MODULE PRIMITIVE PUBLIC QUOTE RETURN STRUCT TRY WHILE

/* The refiner consumes these. */
%token NEWLINE WORD_OPERATOR

/* The refiner makes these. */
%token CALL_OPEN INDEX_OPEN CURLY_OPEN /* a bracket that touches the operand before it */
%token SPACED                          /* a macro's arguments follow without brackets */
%token GAP                             /* the space between two of those, or in a matrix row */
%token CLOSE                           /* the end of a construct that has no closer of its own */
%token TUPLE_COMMA                     /* a comma outside any list */
%token QUOTE_COLON ELSE_COLON          /* in `:name` and in `a ? b : c` */
%token FOR_CLAUSE IF_CLAUSE            /* in a generator */
%token AS OUTER                        /* words that are names elsewhere */

/* From loosest to tightest. A name that starts with BELOW is only ever a rule's precedence. */
%precedence BELOW_ALL
%precedence '=' UPDATE '~'
%right PAIR
%precedence '?'
%right ARROW
%right OR
%right AND
%precedence BELOW_COMPARE
%left COMPARE
%right PIPE_LEFT
%left PIPE_RIGHT
%precedence BELOW_RANGE
%left ':' DOTS SPLAT
%precedence BELOW_PLUS
%left '+' PLUS
%precedence BELOW_TIMES
%left '*' TIMES
%left RATIONAL
%left SHIFT
%precedence WHERE
%precedence BELOW_JUXTAPOSE
%left JUXTAPOSE
%precedence UNARY
%precedence POWER
%precedence TYPED LAMBDA

%%

file: block { parser->tree = attach_docstrings(parser, $1); };

block:
  %empty              { $$ = EMPTY(BLOCK, @$); }
| statement           { $$ = MAKE(BLOCK, @$, $1); }
| block ';'
| block ';' statement { $$ = extend(parser, $1, $3, @$); }
;

/* Where a comma makes a tuple. */
statement:
  operands
| operands assign statement                   { $$ = make_assignment(parser, @$, $1, $2, $3); }
| expression TUPLE_COMMA assign statement
    { $$ = make_assignment(parser, @$, MAKE(TUPLE, @1, $1), $3, $4); }
| tuple TUPLE_COMMA assign statement          { $$ = make_assignment(parser, @$, $1, $3, $4); }
;

operands: expression | tuple;

tuple:
  expression TUPLE_COMMA expression { $$ = MAKE(TUPLE, @$, $1, $3); }
| tuple TUPLE_COMMA expression      { $$ = extend(parser, $1, $3, @$); }
;

/* Where a comma ends the expression. */
item:
  expression %prec BELOW_ALL
| expression assign item { $$ = make_assignment(parser, @$, $1, $2, $3); }
;

assign: '=' | UPDATE | '~';

expression:
  term
| expression PAIR expression                { $$ = INFIX(@$, $1, $2, $3); }
| expression '?' item ELSE_COLON item       { $$ = MAKE(IF, @$, $1, $3, $5); }
| expression ARROW expression               { $$ = INFIX(@$, $1, $2, $3); }
| expression OR expression
    { $$ = *$2->name == '.' ? MAKE(DOT_OR, @$, $1, $3) : MAKE(OR, @$, $1, $3); }
| expression AND expression
    { $$ = *$2->name == '.' ? MAKE(DOT_AND, @$, $1, $3) : MAKE(AND, @$, $1, $3); }
| comparison %prec BELOW_COMPARE            { $$ = finish_comparison($1); }
| expression PIPE_LEFT expression           { $$ = INFIX(@$, $1, $2, $3); }
| expression PIPE_RIGHT expression          { $$ = INFIX(@$, $1, $2, $3); }
| range %prec BELOW_RANGE
| range ':' expression                      { $$ = extend(parser, $1, $3, @$); }
| expression DOTS expression                { $$ = INFIX(@$, $1, $2, $3); }
| expression SPLAT                          { $$ = MAKE(SPLAT, @$, $1); }
| sum %prec BELOW_PLUS
| expression PLUS expression                { $$ = INFIX(@$, $1, $2, $3); }
| product %prec BELOW_TIMES
| expression TIMES expression               { $$ = INFIX(@$, $1, $2, $3); }
| expression RATIONAL expression            { $$ = INFIX(@$, $1, $2, $3); }
| expression SHIFT expression               { $$ = INFIX(@$, $1, $2, $3); }
| expression WHERE type_variables           { $$ = make_where(parser, @$, $1, @1, $3); }
| juxtaposition %prec BELOW_JUXTAPOSE
| UNARY expression                          { $$ = make_unary(parser, @$, $1, $2); }
/* `2^3x` is `2^(3x)`, although `2x^3` is `2(x^3)`. */
| expression POWER expression %prec BELOW_JUXTAPOSE { $$ = INFIX(@$, $1, $2, $3); }
| expression TYPED term                     { $$ = MAKE(TYPED, @$, $1, $3); }
| TYPED term                                { $$ = MAKE(TYPED, @$, $2); }
| expression LAMBDA item { $$ = MAKE(ARROW, @$, as_parameter_list(parser, $1), $3); }
;

comparison:
  expression COMPARE expression { $$ = MAKE(COMPARISON, @$, $1, $2, $3); }
| comparison COMPARE expression { $$ = extend(parser, extend(parser, $1, $2, @$), $3, @$); }
;

range: expression ':' expression { $$ = INFIX(@$, $1, $2, $3); };

sum:
  expression '+' expression { $$ = INFIX(@$, $1, $2, $3); }
| sum '+' expression        { $$ = extend(parser, $1, $3, @$); }
;

product:
  expression '*' expression { $$ = INFIX(@$, $1, $2, $3); }
| product '*' expression    { $$ = extend(parser, $1, $3, @$); }
;

juxtaposition:
  expression JUXTAPOSE expression    { $$ = INFIX(@$, $1, make_name(parser, @2, "*"), $3); }
| juxtaposition JUXTAPOSE expression { $$ = extend(parser, $1, $3, @$); }
;

type_variables:
  term %prec BELOW_COMPARE
| term COMPARE term %prec BELOW_COMPARE
    { $$ = finish_comparison(MAKE(COMPARISON, @$, $1, $2, $3)); }
| term COMPARE term COMPARE term { $$ = MAKE(COMPARISON, @$, $1, $2, $3, $4, $5); }
;

term:
  atom
| qualified_macro_name macro_arguments { $$ = splice(parser, MAKE(MACROCALL, @$, $1), $2); }
| term CALL_OPEN groups ')'  { $$ = make_list(parser, NODE_CALL, @$, $1, $3); }
| term INDEX_OPEN groups ']' { $$ = make_array(parser, @$, $1, $3); }
| term CURLY_OPEN groups '}' { $$ = make_list(parser, NODE_CURLY, @$, $1, $3); }
| term '.' field             { $$ = MAKE(DOT, @$, $1, $3); }
| term '\''                  { $$ = MAKE(ADJOINT, @$, $1); }
| term RAW_STRING            { $$ = make_string_macro(parser, @$, $1, $2); }
| term DO optional_items ';' block END
    { $$ = MAKE(DO, @$, $1, MAKE(ARROW, span_join(@2, @6), $3, $5)); }
;

field:
  NAME           { $$ = MAKE(QUOTED, @$, $1); }
| interpolation  { $$ = MAKE(QUOTED, @$, $1); }
| string         { $$ = MAKE(QUOTED, @$, $1); }
| quotation
| '(' groups ')' { $$ = make_broadcast_arguments(parser, @$, $2); }
;

atom:
  NAME | NUMBER | LITERAL | string | interpolation | quotation | vector | braces | compound
| '(' groups ')'             { $$ = make_parenthesized(parser, @$, $2); }
| macro_name macro_arguments { $$ = splice(parser, MAKE(MACROCALL, @$, $1), $2); }
;

interpolation: '$' atom { $$ = MAKE(DOLLAR, @$, $2); };

quotation: QUOTE_COLON atom
    { $$ = $2->kind == NODE_NAME ? MAKE(QUOTED, @$, $2) : MAKE(QUOTE, @$, $2); };

vector: '[' groups ']' { $$ = make_array(parser, @$, NULL, $2); };

braces: '{' groups '}' { $$ = make_list(parser, NODE_BRACES, @$, NULL, $2); };

string: STRING_OPEN pieces STRING_CLOSE { $$ = finish_string(parser, @$, $2); };

pieces:
  %empty                { $$ = EMPTY(INTERPOLATED, @$); }
| pieces STRING_TEXT    { $$ = extend(parser, $1, $2, @$); }
| pieces NAME           { $$ = extend(parser, $1, $2, @$); }
| pieces '(' groups ')'
    { $$ = extend(parser, $1, make_parenthesized(parser, span_join(@2, @4), $3), @$); }
;

/* What stands in any brackets: groups between semicolons, of elements between commas. */
groups:
  group            { $$ = MAKE(BLOCK, @$, $1); }
| groups ';' group { $$ = extend(parser, $1, $3, @$); }
;

/* A TUPLE if it has a comma, else a BLOCK. */
group:
  %empty           { $$ = EMPTY(BLOCK, @$); }
| element          { $$ = MAKE(BLOCK, @$, $1); }
| row              { $$ = MAKE(BLOCK, @$, $1); }
| elements
| elements element { $$ = extend(parser, $1, $2, @$); }
;

elements:
  element ','          { $$ = MAKE(TUPLE, @$, $1); }
| elements element ',' { $$ = extend(parser, $1, $2, @$); }
;

element:
  item
| item clauses CLOSE { $$ = make_generator(parser, @$, $1, $2); }
;

row:
  item GAP item { $$ = MAKE(ROW, @$, $1, $3); }
| row GAP item  { $$ = extend(parser, $1, $3, @$); }
;

clauses:
  clause         { $$ = MAKE(BLOCK, @$, $1); }
| clauses clause { $$ = extend(parser, $1, $2, @$); }
;

clause:
  FOR_CLAUSE iterations { $$ = $2; }
| FOR_CLAUSE iterations IF_CLAUSE item
    { $$ = MAKE(BLOCK, @$, splice(parser, MAKE(FILTER, @$, $4), $2)); }
;

iterations:
  iteration                { $$ = MAKE(BLOCK, @$, $1); }
| iterations ',' iteration { $$ = extend(parser, $1, $3, @$); }
;

iteration:
  expression '=' item { $$ = MAKE(ASSIGN, @$, $1, $3); }
| NAME OUTER expression '=' item
    { $$ = MAKE(ASSIGN, @$, make_unsupported(parser, @1, "`for outer`"), $5); }
| interpolation
;

optional_items: %empty { $$ = EMPTY(TUPLE, @$); } | items;

items:
  item           { $$ = MAKE(TUPLE, @$, $1); }
| items ',' item { $$ = extend(parser, $1, $3, @$); }
;

macro_arguments:
  '(' groups ')' { $$ = make_list(parser, NODE_BLOCK, @$, NULL, $2); }
| vector         { $$ = MAKE(BLOCK, @$, $1); }
| braces         { $$ = MAKE(BLOCK, @$, $1); }
| SPACED CLOSE   { $$ = EMPTY(BLOCK, @$); }
| SPACED spaced_arguments CLOSE { $$ = $2; }
;

spaced_arguments:
  statement                      { $$ = MAKE(BLOCK, @$, $1); }
| spaced_arguments GAP statement { $$ = extend(parser, $1, $3, @$); }
;

macro_name:
  '@' macro_path    { $$ = name_macro(parser, @$, $2, ""); }
| '@' interpolation { $$ = $2; }
;

qualified_macro_name: term '.' '@' NAME
    { $$ = name_macro(parser, @$, MAKE(DOT, @$, $1, MAKE(QUOTED, @4, $4)), ""); };

macro_path:
  NAME
| macro_path '.' NAME { $$ = MAKE(DOT, @$, $1, MAKE(QUOTED, @3, $3)); }
;

/* A keyword that stands for several forms carries a node that tells which. */
compound:
  BEGIN block END                { $$ = attach_docstrings(parser, $2); $$->span = @$; }
| QUOTE block END                { $$ = MAKE(QUOTE, @$, attach_docstrings(parser, $2)); }
| IF branches END                { $$ = $2; $$->span = @$; }
| WHILE item ';' block END       { $$ = MAKE(WHILE, @$, $2, $4); }
| FOR iterations ';' block END   { $$ = MAKE(FOR, @$, $2->count == 1 ? $2->args[0] : $2, $4); }
| LET optional_items ';' block END { $2->kind = NODE_BLOCK; $$ = MAKE(LET, @$, $2, $4); }
| TRY block catch finally END    { $$ = make_try(parser, @$, $2, $3, $4); }
| FUNCTION item ';' block END    { $$ = make_definition(parser, NODE_FUNCTION, @$, $2, @2, $4); }
| MACRO item ';' block END       { $$ = make_definition(parser, NODE_MACRO, @$, $2, @2, $4); }
| STRUCT item ';' block END      { $$ = MAKE(STRUCT, @$, $1, $2, $4); }
| ABSTRACT item separators END   { $$ = MAKE(ABSTRACT, @$, $2); }
| PRIMITIVE item ';' item optional_separators END { $$ = MAKE(PRIMITIVE, @$, $2, $4); }
| MODULE item ';' block END      { $$ = MAKE(MODULE, @$, $1, $2, attach_docstrings(parser, $4)); }
| BREAK                          { $$ = EMPTY(BREAK, @$); }
| CONTINUE                       { $$ = EMPTY(CONTINUE, @$); }
| RETURN CLOSE                   { $$ = EMPTY(RETURN, @$); }
| RETURN statement CLOSE         { $$ = MAKE(RETURN, @$, $2); }
| DECLARE statement CLOSE        { $$ = make_declaration(parser, @$, $1, $2); }
| IMPORT imports CLOSE           { $$ = splice(parser, $1, $2); $$->span = @$; }
| IMPORT path ':' imports CLOSE
    { $$ = extend(parser, $1, splice(parser, MAKE(SELECTION, span_join(@2, @4), $2), $4), @$); }
| EXPORT exports CLOSE           { $$ = $2; $$->span = @$; }
/* `public` only documents names, so it is an `export` of nothing. */
| PUBLIC exports CLOSE           { $$ = EMPTY(EXPORT, @$); }
;

separators: ';' | separators ';';

optional_separators: %empty { $$ = NULL; } | separators;

branches:
  item ';' block                 { $$ = MAKE(IF, @$, $1, $3); }
| item ';' block ELSE block      { $$ = MAKE(IF, @$, $1, $3, $5); }
| item ';' block ELSEIF branches { $5->span.begin = @4.begin; $$ = MAKE(IF, @$, $1, $3, $5); }
;

catch:
  %empty                                    { $$ = NULL; }
| CATCH optional_items ';' block            { $$ = MAKE(BLOCK, @$, $2, $4); }
| CATCH optional_items ';' block ELSE block { $$ = MAKE(BLOCK, @$, $2, $4, $6); }
;

finally: %empty { $$ = NULL; } | FINALLY block { $$ = $2; };

imports:
  import             { $$ = MAKE(BLOCK, @$, $1); }
| imports ',' import { $$ = extend(parser, $1, $3, @$); }
;

import: path | path AS member { $$ = MAKE(AS, @$, $1, $3); };

path:
  member                      { $$ = MAKE(DOT, @$, $1); }
| leading_dots member         { $$ = extend(parser, $1, $2, @$); }
| path '.' member             { $$ = extend(parser, $1, $3, @$); }
| path '.' QUOTE_COLON member { $$ = extend(parser, $1, $4, @$); }
;

leading_dots:
  '.'              { $$ = MAKE(DOT, @$, make_name(parser, @1, ".")); }
| leading_dots '.' { $$ = extend(parser, $1, make_name(parser, @2, "."), @$); }
;

exports:
  member             { $$ = MAKE(EXPORT, @$, $1); }
| exports ',' member { $$ = extend(parser, $1, $3, @$); }
;

member:
  NAME
| interpolation
| '@' NAME     { $$ = name_macro(parser, @$, $2, ""); }
| '(' NAME ')' { $$ = $2; }
;
