#include "schema/path.h"

#include "base/sql.h"
#include "schema/syntax.h"

#include <ctype.h>

static size_t joint_len(rh_str text, rh_str joint)
{
    if (joint.len && rh_str_starts_with(text, joint))
        return joint.len;
    return rh_str_starts_with(text, RH_STR("."));
}

/* Appends the parts of a name and gives the new count. */
static size_t split_name(rh_str name, rh_str separator, rh_path_part *parts, size_t count)
{
    parts[count] = (rh_path_part){.key = {name.ptr, 0}};
    while (name.len) {
        const size_t len = joint_len(name, separator);
        if (len)
            parts[++count] = (rh_path_part){.key = {name.ptr + len, 0}, .joint = {name.ptr, len}};
        else
            parts[count].key.len++;
        name = rh_syntax_skip(name, RH_MAX(len, 1));
    }
    return count + 1;
}

rh_path rh_path_of_name(rh_arena *arena, const char *name, const char *separator,
                        uint64_t max_depth)
{
    const rh_str text = rh_arena_copy(arena, rh_str_of(name));
    rh_path_part *parts = rh_arena_alloc(arena, (text.len + 1) * sizeof *parts);
    return (rh_path){text.ptr, parts, split_name(text, rh_str_of(separator), parts, 0), max_depth};
}

static bool parse_bracket(rh_arena *arena, rh_str inside, rh_path_part *part)
{
    if (inside.len && rh_syntax_quoted_len(inside) == inside.len) {
        *part = (rh_path_part){.key = rh_syntax_unquote(arena, inside)};
        return true;
    }
    char *end;
    const unsigned long index = strtoul(inside.ptr, &end, 10);
    *part = (rh_path_part){.index = (uint32_t)index};
    return inside.len && end == inside.ptr + inside.len && index <= UINT32_MAX;
}

bool rh_path_parse(rh_arena *arena, rh_str text, rh_path *path)
{
    rh_str rest = rh_arena_copy(arena, text);
    rh_path_part *parts = rh_arena_alloc(arena, (text.len + 1) * sizeof *parts);
    *path = (rh_path){rest.ptr, parts, 0, UINT64_MAX};
    while (rest.len) {
        if (*rest.ptr == '[') {
            rest = rh_syntax_skip(rest, 1);
            const rh_str inside = rh_syntax_cut(&rest, "]");
            if (!rest.ptr || !parse_bracket(arena, inside, &parts[path->count++]))
                return false;
            continue;
        }
        if (path->count && *rest.ptr != '.')
            return false;
        rest = rh_syntax_skip(rest, path->count > 0);
        const rh_str name = {rest.ptr, strcspn(rest.ptr, "[")};
        path->count = split_name(name, RH_STR(""), parts, path->count);
        rest = rh_syntax_skip(rest, name.len);
    }
    return path->count && parts[0].key.ptr;
}

size_t rh_path_match(const rh_path *path, size_t first, rh_str key)
{
    for (size_t at = first; path->parts[at].key.ptr;) {
        if (!rh_str_starts_with(key, path->parts[at].key))
            break;
        key = rh_syntax_skip(key, path->parts[at++].key.len);
        if (!key.len)
            return at - first;
        const rh_str joint = at < path->count ? path->parts[at].joint : RH_STR("");
        if (!joint.len || !joint_len(key, joint))
            break;
        key = rh_syntax_skip(key, joint_len(key, joint));
    }
    return 0;
}

void rh_path_spell(rh_buf *text, rh_str key)
{
    bool plain = key.len && !isdigit((unsigned char)*key.ptr);
    for (size_t i = 0; plain && i < key.len; i++)
        plain = isalnum((unsigned char)key.ptr[i]) || (key.ptr[i] && strchr("_@-.", key.ptr[i]));
    if (plain) {
        rh_buf_printf(text, "%s%.*s", text->len ? "." : "", RH_STR_ARGS(key));
        return;
    }
    rh_buf_add_byte(text, '[');
    rh_sql_add_string(text, key);
    rh_buf_add_byte(text, ']');
}

bool rh_path_equal(const rh_path *a, const rh_path *b)
{
    bool equal = a->count == b->count && a->max_depth == b->max_depth;
    for (size_t i = 0; equal && i < a->count; i++) {
        const rh_path_part *left = &a->parts[i], *right = &b->parts[i];
        equal = (left->key.ptr && right->key.ptr ? rh_str_equal(left->key, right->key)
                                                 : left->key.ptr == right->key.ptr) &&
                left->index == right->index && rh_str_equal(left->joint, right->joint);
    }
    return equal;
}
