/* Dates and instants. */
#include "base/calendar.h"
#include "column/scalar.h"

static const uint32_t powers_of_ten[] = {1,      10,      100,      1000,      10000,
                                         100000, 1000000, 10000000, 100000000, 1000000000};

static bool read_instant(rh_converter *converter, const char *format, const rh_zone *zone,
                         const rh_node *value, rh_time *time)
{
    if (value->flags & RH_NODE_STAMP) {
        *time = converter->stamp;
        return true;
    }
    if (value->kind != RH_STRING && value->kind != RH_NUMBER)
        return rh_bad_value(converter, value, "is not a time");
    const rh_str text = rh_node_text(value);
    switch (format ? rh_time_parse_as(text, format, zone, time) : rh_time_parse(text, zone, time)) {
    case RH_TIME_OK:
        return true;
    case RH_TIME_IMPOSSIBLE:
        return rh_bad_value(converter, value, "is a time that never was");
    case RH_TIME_AMBIGUOUS:
        return rh_bad_value(converter, value,
                            "is ambiguous: say how to read it with @format in the column's "
                            "comment, as in `@format: %%d/%%m/%%Y`");
    default:
        return format ? rh_bad_value(converter, value, "does not match @format %.80s", format)
                      : rh_bad_value(converter, value,
                                     "is not a time in a known spelling; @format can describe it");
    }
}

bool rh_convert_time(rh_converter *converter, const rh_column_spec *spec, const rh_node *value,
                     rh_time *time)
{
    return read_instant(converter, spec->time_format, rh_column_zone(spec, spec->type), value,
                        time);
}

size_t rh_convert_times(rh_converter *converter, const rh_column_spec *spec,
                        const rh_record *records, rh_values values, rh_time *times)
{
    const rh_zone *const zone = rh_column_zone(spec, spec->type);
    for (size_t i = 0; i < values.count; i++) {
        const rh_node *const value = values.items[i];
        if (value && value->flags & RH_NODE_STAMP)
            times[i] = records[i].stamp;
        else if (!value || !read_instant(converter, spec->time_format, zone, value, &times[i]))
            return i;
    }
    return values.count;
}

/* Outside these, the server shows another day than the one that it holds. */
static inline bool is_within(int64_t seconds, int32_t first_year, int32_t last_year)
{
    return seconds >= rh_days_of_date(first_year, 1, 1) * RH_DAY_SECONDS &&
           seconds < rh_days_of_date(last_year + 1, 1, 1) * RH_DAY_SECONDS;
}

/* The number that the store's type holds for it; false if there is none. */
static RH_INLINE bool ticks_of(const rh_store *store, rh_time time, int64_t *ticks)
{
    const rh_type *type = store->type;
    const rh_column_spec *spec = store->family->spec;
    if (type->kind == RH_TYPE_DATETIME) {
        *ticks = time.seconds;
        return time.seconds >= 0 && time.seconds <= UINT32_MAX;
    }
    if (type->kind == RH_TYPE_DATETIME64) {
        /* In text, the server takes the year 0 for the current one. */
        return (RH_LIKELY(is_within(time.seconds, 1900, 2299)) ||
                (spec->server_version >= RH_SERVER_ANY_YEAR &&
                 is_within(time.seconds, rh_format_is_text(store->family->format), 9999))) &&
               !__builtin_mul_overflow(time.seconds, powers_of_ten[type->scale], ticks) &&
               !__builtin_add_overflow(*ticks, time.nanos / powers_of_ten[9 - type->scale], ticks);
    }
    const rh_zone *zone = rh_column_zone(spec, type);
    *ticks = rh_floor_divide(time.seconds + rh_zone_offset(zone, time.seconds), RH_DAY_SECONDS);
    return type->kind == RH_TYPE_DATE ? *ticks >= 0 && *ticks <= UINT16_MAX
                                      : is_within(*ticks * RH_DAY_SECONDS, 1900, 2299);
}

size_t rh_store_add_times(rh_store *store, const rh_time *times, size_t count)
{
    const size_t width = store->type->width;
    char *const first =
        store->layout == RH_LAYOUT_FIXED ? rh_buf_reserve(&store->data, count * width) : NULL;
    size_t done = 0;
    for (int64_t ticks = 0; done < count && ticks_of(store, times[done], &ticks); done++) {
        if (first)
            memcpy(first + done * width, &ticks, sizeof ticks);
        else
            rh_store_add_words(store, (uint64_t)ticks, 0);
    }
    if (first) {
        store->data.len += done * width;
        store->rows += (uint32_t)done;
    }
    return done;
}

bool rh_read_time(const rh_store *store, const rh_node *value, rh_converter *converter, char *out)
{
    const rh_column_spec *spec = store->family->spec;
    rh_time time = {0};
    int64_t ticks = 0;
    if (!read_instant(converter, spec->time_format, rh_column_zone(spec, store->type), value,
                      &time))
        return false;
    if (!ticks_of(store, time, &ticks))
        return rh_misfit(converter, value, store->type);
    memcpy(out, &ticks, sizeof ticks);
    return true;
}

rh_time rh_time_decode(const rh_type *type, const char *bytes)
{
    int64_t ticks = 0;
    memcpy(&ticks, bytes, type->width);
    if (type->kind == RH_TYPE_DATE || type->kind == RH_TYPE_DATE32)
        return (rh_time){(int64_t)(int32_t)ticks * RH_DAY_SECONDS, 0};
    const int64_t per_second = powers_of_ten[type->scale];
    const int64_t fraction = (ticks % per_second + per_second) % per_second;
    return (rh_time){rh_floor_divide(ticks, per_second),
                     (uint32_t)fraction * powers_of_ten[9 - type->scale]};
}
