/* When a record's event happened: for `_timestamp`, and for --since and --until. */
#include "map/mapping.h"

static bool is_before(rh_time a, rh_time b)
{
    return a.seconds < b.seconds || (a.seconds == b.seconds && a.nanos < b.nanos);
}

/* A column's @format is for the field that its owner had in mind, not for the stand-ins. */
static bool read_time(rh_mapper *mapper, const rh_column_spec *spec, const rh_node *field,
                      bool is_stand_in, rh_time *time)
{
    if (rh_convert_time(mapper->converter, spec, field, time))
        return true;
    rh_column_spec plain = *spec;
    plain.time_format = NULL;
    return is_stand_in && spec->time_format &&
           rh_convert_time(mapper->converter, &plain, field, time);
}

static const rh_node *field_at(const rh_mapper *mapper, const rh_cell_plan *cell, uint32_t path)
{
    const rh_node *field = mapper->row.match->hits[cell->first_path + path].node;
    return rh_has_content(field) ? field : NULL;
}

bool rh_row_is_in_window(rh_mapper *mapper)
{
    const rh_plan *plan = mapper->row.lane->plan;
    const rh_cell_plan *cell = &plan->cells[plan->window_time];
    for (uint32_t i = 0; i < cell->path_count; i++) {
        const rh_node *field = field_at(mapper, cell, i);
        rh_time time;
        if (field && read_time(mapper, &cell->spec, field, i > 0, &time))
            return !is_before(time, mapper->router->since) &&
                   is_before(time, mapper->router->until);
    }
    if (rh_line_is_due(&mapper->router->next_timeless_line))
        rh_log(&mapper->settings->log, RH_LOG_WARN,
               "%s: --since and --until filter out records that have no event time; if theirs is "
               "in another field, --map it to the time column",
               plan->table->full_name);
    return false;
}

bool rh_is_quoted_epoch(const rh_node *field)
{
    for (uint32_t i = 0; field->kind == RH_STRING && i < field->len; i++) {
        if ((field->text[i] < '0' || field->text[i] > '9') && field->text[i] != '.')
            return false;
    }
    return field->kind == RH_STRING;
}

const char *rh_event_time_bounds_fault(const rh_settings *settings, rh_time time, int64_t now)
{
    if (!settings->dq_enabled)
        return NULL;
    if (time.seconds < 0)
        return "the time is before 1970";
    if (time.seconds > now)
        return (uint64_t)(time.seconds - now) > settings->max_future_seconds
                   ? "the time is further ahead than timestamp_dq.max_future_seconds"
                   : NULL;
    return settings->max_past_seconds && (uint64_t)(now - time.seconds) > settings->max_past_seconds
               ? "the time is further back than timestamp_dq.max_past_seconds"
               : NULL;
}

const rh_node *rh_row_event_time(rh_mapper *mapper, const rh_cell_plan *cell, int64_t now,
                                 rh_time *time)
{
    for (uint32_t i = 0; i < cell->path_count; i++) {
        const rh_node *field = field_at(mapper, cell, i);
        if (!field)
            continue;
        const char *kind, *fault = NULL;
        if (!mapper->settings->correct_known_bad && !cell->spec.time_format &&
            rh_is_quoted_epoch(field)) {
            kind = "a string of digits is no time unless timestamp_dq.correct_known_bad is set";
        } else if (!read_time(mapper, &cell->spec, field, i > 0, time)) {
            kind = "the time cannot be read";
            fault = rh_converter_error(mapper->converter);
        } else if (!(kind = rh_event_time_bounds_fault(mapper->settings, *time, now))) {
            return field;
        }
        if (!mapper->row.bad_time) {
            mapper->row.bad_time = field;
            mapper->row.time_fault_kind = kind;
            mapper->row.time_fault =
                fault ? rh_arena_copy(&mapper->scratch, rh_str_of(fault)).ptr : kind;
        }
    }
    return NULL;
}
