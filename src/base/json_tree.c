/* simdjson finds the tokens and checks the UTF-8; the grammar is checked here, as the nodes are
 * written. Only strings with escapes are copied. */
#include "base/json_tree.h"

#include "base/buf.h"
#include "base/json_bytes.h"
#include "base/json_unescape.h"
#include "simd/json_index.h"

#include <stdio.h>

struct rh_json_parser {
    rh_json_indexer *indexer;
    size_t max_depth;

    rh_str text;                   /* that the tokens are offsets into */
    const uint32_t *token, *limit; /* those not yet read; *limit is text.len */
    const char *backslash;         /* no string that ends by here needs unescaping */

    rh_node *nodes, *unused; /* the second is where the next value goes */
    size_t node_room;
    rh_buf unescaped;
    char error[200];
};

rh_json_parser *rh_json_parser_new(size_t max_depth)
{
    rh_json_parser *parser = rh_alloc(1, sizeof *parser);
    parser->indexer = rh_json_indexer_new();
    parser->max_depth = max_depth;
    return parser;
}

void rh_json_parser_free(rh_json_parser *parser)
{
    if (!parser)
        return;
    rh_json_indexer_free(parser->indexer);
    free(parser->nodes);
    rh_buf_free(&parser->unescaped);
    free(parser);
}

const char *rh_json_error(const rh_json_parser *parser)
{
    return parser->error;
}

/* Columns count characters, as editors do. */
__attribute__((cold)) static rh_node *fail(rh_json_parser *parser, const char *where,
                                           const char *cause, const char *advice)
{
    size_t line = 1, column = 1;
    for (const char *at = parser->text.ptr; at < where; at++) {
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + ((*at & 0xc0) != 0x80);
    }
    char of_line[48] = "";
    if (line > 1)
        snprintf(of_line, sizeof of_line, " of the record's line %zu", line);
    snprintf(parser->error, sizeof parser->error, "%s at column %zu%s%s", cause, column, of_line,
             advice);
    return NULL;
}

__attribute__((cold)) static rh_node *unexpected(rh_json_parser *parser, const uint32_t *token,
                                                 const char *cause)
{
    if (token >= parser->limit)
        return fail(parser, parser->text.ptr + parser->text.len, "the JSON is cut short", "");
    return fail(parser, parser->text.ptr + *token, cause, "");
}

__attribute__((cold)) static const char *why_no_value(const char *word)
{
    const char *const bare = word + (*word == '-');
    if (memcmp(bare, "NaN", 3) == 0 || memcmp(bare, "Infinity", 8) == 0)
        return "NaN or Infinity, which JSON does not have,";
    return *word == '-' || (*word >= '0' && *word <= '9') ? "a malformed number"
                                                          : "expected a value";
}

/* simdjson tells neither where nor, of several faults, which came first. */
__attribute__((cold)) static rh_node *explain_no_tokens(rh_json_parser *parser)
{
    const char *const end = parser->text.ptr + parser->text.len;
    const char *string = NULL;
    bool escaped = false;
    for (const char *at = parser->text.ptr; at < end;) {
        const size_t length = rh_utf8_length((rh_str){at, (size_t)(end - at)});
        if (length == 0)
            return fail(parser, at, "the text is not UTF-8", "; give its encoding with --encoding");
        if (string && (*at == '\n' || *at == '\r'))
            break;
        if (string && (uint8_t)*at < ' ')
            return fail(parser, at, "a string holds an unescaped control character", "");
        if (*at == '"' && !escaped)
            string = string ? NULL : at;
        escaped = *at == '\\' && !escaped;
        at += length;
    }
    return string ? fail(parser, string, "no quote closes the string that opens", "")
                  : fail(parser, end, "expected a value", "");
}

static void find_backslash(rh_json_parser *parser, const char *from)
{
    const char *const end = parser->text.ptr + parser->text.len;
    const char *found = memchr(from, '\\', (size_t)(end - from));
    parser->backslash = found ? found : end;
}

static void forget_values(rh_json_parser *parser)
{
    parser->unused = parser->nodes;
    parser->unescaped.len = 0;
}

static bool find_tokens(rh_json_parser *parser, rh_str text)
{
    uint32_t count = 0;
    parser->text = text;
    parser->token = text.len < UINT32_MAX
                        ? rh_json_index(parser->indexer, text.ptr, (uint32_t)text.len, &count)
                        : NULL;
    if (!parser->token)
        return false;
    parser->limit = parser->token + count;
    /* A comma, colon or closer follows each value, but for the containers that are still open. */
    const size_t most_nodes = count / 2 + RH_MIN(parser->max_depth, count) + 2;
    if (parser->node_room < most_nodes) {
        parser->node_room = most_nodes + most_nodes / 8;
        free(parser->nodes);
        parser->nodes = rh_realloc(NULL, parser->node_room, sizeof *parser->nodes);
    }
    forget_values(parser);
    rh_buf_reserve(&parser->unescaped, text.len);
    find_backslash(parser, text.ptr);
    return true;
}

/* The pointer is NULL if an escape is wrong. */
__attribute__((noinline)) static rh_str unescape(rh_json_parser *parser, rh_str escaped)
{
    const char *fault = NULL;
    char *const start = parser->unescaped.data + parser->unescaped.len;
    const char *const end = rh_json_unescape(escaped, start, &fault);
    if (!end) {
        fail(parser, fault, "a string holds an escape that JSON does not have", "");
        return (rh_str){0};
    }
    parser->unescaped.len += (size_t)(end - start);
    find_backslash(parser, escaped.ptr + escaped.len);
    return (rh_str){start, (size_t)(end - start)};
}

/* Only white space lies between a closing quote and the token after it. */
static inline bool read_string(rh_json_parser *parser, const char *quote, const char *next,
                               const char **text, uint32_t *len)
{
    const char *end = next - 1;
    while (RH_UNLIKELY(*end != '"'))
        end--;
    rh_str string = {quote + 1, (size_t)(end - quote - 1)};
    if (RH_UNLIKELY(end > parser->backslash)) {
        string = unescape(parser, string);
        if (!string.ptr)
            return false;
    }
    *text = string.ptr;
    *len = (uint32_t)string.len;
    return true;
}

static inline const char *skip_digits(const char *at, const char *end)
{
    for (; at < end; at += 8) {
        const uint64_t values = rh_word_at(at) ^ RH_EVERY_BYTE('0');
        const uint64_t others = (values | (values + RH_EVERY_BYTE(0x76))) & RH_EVERY_BYTE(0x80);
        if (others)
            return RH_MIN(at + rh_word_first(others), end);
    }
    return end;
}

/* Whether what follows a number's integer part is a fraction, an exponent or both. */
static inline bool is_number_tail(const char *at, const char *end)
{
    if (*at == '.') {
        const char *const digits = at + 1;
        at = skip_digits(digits, end);
        if (at == digits || at == end)
            return at != digits;
    }
    if ((*at++ | 0x20) != 'e')
        return false;
    at += at < end && (*at == '+' || *at == '-');
    return at < end && skip_digits(at, end) == end;
}

/* A number, true, false or null. */
static inline bool read_word(rh_node *node, const char *start, const char *end)
{
    while (RH_UNLIKELY((uint8_t)end[-1] <= ' ') && rh_json_is_space(end[-1]))
        end--;
    const rh_str word = {start, (size_t)(end - start)};
    node->text = start;
    node->len = (uint32_t)word.len;
    if (*start > '9') {
        node->kind = *start == 't' ? RH_TRUE : *start == 'f' ? RH_FALSE : RH_NULL;
        return rh_str_equal(word, RH_STR("true")) || rh_str_equal(word, RH_STR("false")) ||
               rh_str_equal(word, RH_STR("null"));
    }
    const char *const digits = start + (*start == '-');
    const char *const tail = skip_digits(digits, end);
    node->kind = RH_NUMBER;
    node->flags = tail == end ? RH_NODE_INTEGER : 0;
    if (tail == digits || (tail - digits > 1) & (*digits == '0'))
        return false;
    return tail == end || is_number_tail(tail, end);
}

static inline void set_kind(rh_node *node, rh_node_kind kind)
{
    node->span = 1;
    node->kind = (uint8_t)kind;
    node->flags = 0;
    node->code = 0;
}

/* Reads one value from parser->token. This is a state machine with a label for each state: its
 * branches predict far better than those of one loop. While a container is open, its `span` holds
 * the place of its parent, so there is no stack to overflow. */
static const rh_node *build(rh_json_parser *parser)
{
    const char *const text = parser->text.ptr;
    const uint32_t *token = parser->token, *const limit = parser->limit;
    rh_node *const nodes = parser->unused;
    rh_node *node = nodes, *parent = nodes;
    uint32_t children = 0;
    size_t depth = 0;
    char closer = 0;

element:
    node->key = text;
    node->key_len = 0;
    goto value;

member:
    if (RH_UNLIKELY(token >= limit || text[*token] != '"'))
        return unexpected(parser, token, "expected a key in quotes");
    if (!read_string(parser, text + token[0], text + token[1], &node->key, &node->key_len))
        return NULL;
    if (RH_UNLIKELY(text[token[1]] != ':'))
        return unexpected(parser, token + 1, "expected a colon");
    token += 2;

value:
    if (RH_UNLIKELY(token >= limit))
        return unexpected(parser, token, "");
    const char *const start = text + *token++;
    children++;
    set_kind(node, RH_STRING);
    if (*start == '"') {
        if (!read_string(parser, start, text + *token, &node->text, &node->len))
            return NULL;
    } else if ((*start | 0x20) == '{') {
        if (RH_UNLIKELY(++depth > parser->max_depth))
            return fail(parser, start, "the nesting is too deep", "; see limits.nesting");
        closer = (char)(*start + 2);
        node->kind = closer == '}' ? RH_OBJECT : RH_ARRAY;
        node->text = start;
        node->span = (uint32_t)(parent - nodes);
        parent->len = children;
        parent = node++;
        children = 0;
        if (text[*token] == closer)
            goto close;
        if (closer == '}')
            goto member;
        goto element;
    } else if (RH_UNLIKELY(!read_word(node, start, text + *token))) {
        return unexpected(parser, token - 1, why_no_value(start));
    }
    node++;

after_value:
    if (RH_LIKELY(text[*token] == ',' && depth)) {
        token++;
        if (closer == '}')
            goto member;
        goto element;
    }
    if (depth == 0) {
        parser->token = token;
        parser->unused = node;
        return nodes;
    }

close:
    if (RH_UNLIKELY(token >= limit || text[*token] != closer))
        return unexpected(parser, token,
                          closer == '}' ? "expected a comma or }" : "expected a comma or ]");
    token++;
    depth--;
    rh_node *const closed = parent;
    parent = nodes + closed->span;
    closed->span = (uint32_t)(node - closed);
    closed->len = children;
    children = parent->len;
    closer = parent->kind == RH_OBJECT ? '}' : ']';
    goto after_value;
}

const rh_node *rh_json_parse(rh_json_parser *parser, rh_str text)
{
    const rh_node *root = find_tokens(parser, text) ? build(parser) : explain_no_tokens(parser);
    if (root && parser->token != parser->limit)
        root = unexpected(parser, parser->token, "more text follows the value");
    parser->token = NULL;
    return root;
}

void rh_json_begin_run(rh_json_parser *parser, rh_str run)
{
    find_tokens(parser, run);
}

/* Moves to the run's token that begins `text`, if there is one. */
static bool seek_token(rh_json_parser *parser, rh_str text)
{
    const size_t offset = (uintptr_t)text.ptr - (uintptr_t)parser->text.ptr;
    if (!parser->token || offset >= parser->text.len)
        return false;
    while (*parser->token < offset)
        parser->token++;
    return *parser->token == offset;
}

const rh_node *rh_json_parse_beside(rh_json_parser *parser, rh_str text)
{
    const rh_node *root = seek_token(parser, text) ? build(parser) : NULL;
    if (RH_LIKELY(root && root->kind == RH_OBJECT &&
                  parser->text.ptr + parser->token[-1] + 1 == text.ptr + text.len))
        return root;
    parser->token = NULL;
    return NULL;
}

const rh_node *rh_json_parse_in_run(rh_json_parser *parser, rh_str text)
{
    forget_values(parser);
    const rh_node *root = rh_json_parse_beside(parser, text);
    return root ? root : rh_json_parse(parser, text);
}
