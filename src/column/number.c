/* Integers, decimals, floats and truth values. */
#include "column/scalar.h"
#include "column/wide.h"
#include "simd/digits.h"
#include "simd/float_text.h"

#include <math.h>
#include <strings.h>

static rh_str spell_code(const rh_node *label, rh_converter *converter)
{
    converter->text.len = 0;
    rh_buf_printf(&converter->text, "%u", label->code);
    return rh_buf_str(&converter->text);
}

/* Any spelling of a number, true and false, or the code of a label. */
static bool read_wide(const rh_node *value, unsigned scale, rh_converter *converter,
                      rh_wide *number)
{
    if (value->kind == RH_TRUE || value->kind == RH_FALSE)
        return rh_wide_parse(value->kind == RH_TRUE ? RH_STR("1") : RH_STR("0"), scale, number);
    if (value->flags & RH_NODE_LABEL)
        return rh_wide_parse(spell_code(value, converter), scale, number);
    return value->kind < RH_ARRAY && rh_wide_parse(rh_str_trim(rh_node_text(value)), scale, number);
}

bool rh_read_integer(const rh_store *store, const rh_node *value, rh_converter *converter,
                     char *out)
{
    const rh_type *type = store->type;
    rh_wide number;
    if (!read_wide(value, 0, converter, &number))
        return rh_bad_value(converter, value, "is not a number, as %s needs", type->plain_name);
    return (!number.rounded &&
            rh_wide_encode(&number, type->width, type->kind == RH_TYPE_INT, out)) ||
           rh_misfit(converter, value, type);
}

bool rh_read_decimal(const rh_store *store, const rh_node *value, rh_converter *converter,
                     char *out)
{
    const rh_type *type = store->type;
    rh_wide number;
    return (read_wide(value, type->scale, converter, &number) &&
            rh_wide_has_at_most(&number, type->precision) &&
            rh_wide_encode(&number, type->width, true, out)) ||
           rh_misfit(converter, value, type);
}

/* The top half of the nearest float, rounded by `exact` so that it is not rounded twice. */
static uint32_t round_to_half(float nearest, double exact)
{
    uint32_t bits;
    memcpy(&bits, &nearest, sizeof bits);
    if (isnan(nearest))
        return bits & 0xffff0000;
    const bool up_on_tie = (double)nearest == exact ? bits >> 16 & 1 : fabs(exact) > fabsf(nearest);
    return (bits + 0x7fff + up_on_tie) & 0xffff0000;
}

/* Gives the value as stored, or false. */
static bool read_float_text(rh_str text, size_t width, double *stored, char *out)
{
    if (width == sizeof(double)) {
        const bool read =
            rh_parse_short_decimal(text, stored) || rh_parse_double(text.ptr, text.len, stored);
        memcpy(out, stored, sizeof *stored);
        return read;
    }
    float single = 0;
    if (!rh_parse_float(text.ptr, text.len, &single))
        return false;
    if (width < sizeof single && rh_parse_double(text.ptr, text.len, stored)) {
        const uint32_t bits = round_to_half(single, *stored);
        memcpy(&single, &bits, sizeof single);
    }
    memcpy(out, (const char *)&single + sizeof single - width, width);
    *stored = single;
    return true;
}

bool rh_read_float(const rh_store *store, const rh_node *value, rh_converter *converter, char *out)
{
    rh_str text = rh_node_text(value);
    if (RH_UNLIKELY(value->flags & RH_NODE_LABEL)) {
        text = spell_code(value, converter);
    } else if (value->kind == RH_STRING) {
        text = rh_str_trim(text);
        if (text.len > 1 && text.ptr[0] == '+' && text.ptr[1] != '-')
            text = (rh_str){text.ptr + 1, text.len - 1};
    }
    double stored = 0;
    /* An infinity must have been asked for by name, not reached by a number that is too large. */
    return (value->kind < RH_ARRAY && read_float_text(text, store->type->width, &stored, out) &&
            (!isinf(stored) || text.ptr[text.len - 1] > '9')) ||
           rh_misfit(converter, value, store->type);
}

bool rh_read_bool(const rh_store *store, const rh_node *value, rh_converter *converter, char *out)
{
    static const char *const false_then_true[] = {"false", "true", "no", "yes", "off",
                                                  "on",    "f",    "t",  "n",   "y"};
    if (value->kind == RH_TRUE || value->kind == RH_FALSE) {
        *out = (char)(value->kind == RH_TRUE);
        return true;
    }
    if (value->kind >= RH_ARRAY)
        return rh_misfit(converter, value, store->type);
    const rh_str text = rh_str_trim(rh_node_text(value));
    for (size_t i = 0; i < RH_COUNT_OF(false_then_true); i++) {
        if (strlen(false_then_true[i]) == text.len &&
            strncasecmp(false_then_true[i], text.ptr, text.len) == 0) {
            *out = (char)(i % 2);
            return true;
        }
    }
    rh_wide number;
    if (!rh_wide_parse(text, 0, &number) || number.rounded)
        return rh_misfit(converter, value, store->type);
    *out = (char)(number.overflow || !rh_wide_has_at_most(&number, 0));
    return true;
}
