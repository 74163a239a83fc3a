#include "job/infer/type.h"

#include "config/value.h"

#include <ctype.h>

/* Whether the last word of "src_port", "id.orig_p" or "eventTime" is one of `words`. */
static bool ends_in(const char *path, const char *words)
{
    const char *word = path + strlen(path);
    while (word > path && isalpha((unsigned char)word[-1]) &&
           !(isupper((unsigned char)word[0]) && islower((unsigned char)word[-1])))
        word--;
    int place = 0;
    return rh_parse_choice(word, words, &place);
}

static bool is_named_as_time(const char *path)
{
    return ends_in(path, "t|ts|time|timestamp|datetime|date|at|epoch|when|created|updated|start|"
                         "end|millis|ms|nano");
}

bool rh_infer_holds_time(const rh_field_seen *field)
{
    const rh_values_seen *seen = &field->values;
    return seen->instants && seen->instants * 10 >= seen->count * 9 &&
           (seen->kinds & (RH_SEEN_TIME | RH_SEEN_DATE) || is_named_as_time(field->path));
}

static const char *number_type(const rh_values_seen *seen, const char *path)
{
    const bool exact_as_double = seen->largest <= UINT64_C(1) << 53;
    if (seen->kinds & RH_SEEN_FRACTION)
        return exact_as_double ? "Float64" : NULL;
    if (seen->largest > INT64_MAX)
        return seen->has_negative ? "Int128" : "UInt64";
    if (ends_in(path, "port") && !seen->has_negative && seen->largest <= UINT16_MAX)
        return "UInt16";
    /* A measure that has been whole so far need not stay so. */
    if (exact_as_double && ends_in(path, "latency|elapsed|rtt|ratio|rate|score|percent|pct|price|"
                                         "amount|lat|lon|latitude|longitude|temperature"))
        return "Float64";
    return "Int64";
}

/* NULL for text, which takes any value. */
static const char *exact_type(const rh_values_seen *seen, const char *path)
{
    if (!seen->count)
        return NULL;
    if (seen->kinds == RH_SEEN_DATE)
        return "Date32";
    if (seen->instants == seen->count && (seen->kinds & RH_SEEN_TIME || is_named_as_time(path)))
        return seen->scale == 9   ? "DateTime64(9, 'UTC')"
               : seen->scale == 6 ? "DateTime64(6, 'UTC')"
                                  : "DateTime64(3, 'UTC')";
    if (!(seen->kinds & ~(unsigned)(RH_SEEN_INTEGER | RH_SEEN_FRACTION)))
        return number_type(seen, path);
    if (seen->kinds == RH_SEEN_BOOL)
        return "Bool";
    if (seen->kinds == RH_SEEN_UUID)
        return "UUID";
    /* IPv6 holds both families. A host may be a name next time, and 1.2.3.4 may be a version. */
    if (seen->kinds == RH_SEEN_ADDRESS && !ends_in(path, "version|ver|build|host|hostname|name"))
        return "IPv6";
    return NULL;
}

static bool repeats(const rh_values_seen *seen, const char *path)
{
    const uint32_t distinct = seen->distinct.count;
    if (!distinct || distinct == RH_DISTINCT_COUNTED || seen->bytes > seen->count * 100 ||
        seen->kinds & (RH_SEEN_ARRAY | RH_SEEN_OBJECT) ||
        ends_in(path, "message|msg|body|log|text|line|raw|url|uri|query|id|uid|pid|tid|procid|time|"
                      "timestamp"))
        return false;
    return seen->count >= distinct * UINT64_C(5) ||
           ends_in(path, "level|severity|facility|host|hostname|appname|service|stream|proto|"
                         "protocol|method|type|category|region|env|environment|version");
}

static char *scalar_type(const rh_values_seen *seen, const char *path, bool sometimes_absent)
{
    const char *exact = exact_type(seen, path);
    if (!exact)
        return rh_strdup(repeats(seen, path) ? "LowCardinality(String)" : "String");
    /* Without NULL, a missing number would read as 0 and a missing time as 1970. */
    return sometimes_absent ? rh_format("Nullable(%s)", exact) : rh_strdup(exact);
}

char *rh_infer_type(const rh_field_seen *field, uint64_t records)
{
    if (field->values.kinds == RH_SEEN_PARAMS)
        return rh_strdup("Map(String, String)");
    if (field->values.kinds != RH_SEEN_ARRAY)
        return scalar_type(&field->values, field->path, field->values.count < records);
    char *element = scalar_type(&field->elements, field->path, field->elements.has_blank);
    char *array = rh_format("Array(%s)", element);
    free(element);
    return array;
}
