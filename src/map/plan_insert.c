/* Which cells a plan sends, in which format, and how each asks for its DEFAULT. */
#include "map/planning.h"

/* Each such column may double the number of statements that a batch needs. */
enum { MOST_OMITTABLE_IN_NATIVE = 4 };

static bool may_be_absent(const rh_plan *plan, const rh_cell_plan *cell)
{
    if (cell->fill != RH_FILL_FIELDS)
        return false;
    const rh_fallback_kind fallback = cell->fallback.kind;
    if (!cell->path_count && (fallback == RH_ELSE_NOW || fallback == RH_ELSE_UUID))
        return false;
    return plan->catch_rejects != RH_NO_CELL || fallback == RH_ELSE_NOTHING ||
           fallback == RH_ELSE_SYSLOG_LINE || fallback == RH_ELSE_LITERAL;
}

static bool is_plain(const rh_cell_plan *cell)
{
    return cell->fill == RH_FILL_FIELDS && cell->path_count == 1 && cell->takes != RH_TAKES_NAME &&
           !cell->array_count && cell->fallback.kind == RH_ELSE_NOTHING && !cell->fallback.text;
}

static void choose_cells(rh_plan *plan)
{
    for (uint32_t i = 0; i < plan->cell_count; i++) {
        rh_cell_plan *cell = &plan->cells[i];
        if (cell->fill == RH_FILL_NONE || cell->fill == RH_FILL_SQL)
            continue;
        *RH_PUSH(plan->active.items, plan->active.count) = i;
        rh_cell_list *list = is_plain(cell) ? &plan->plain : &plan->ruled;
        *RH_PUSH(list->items, list->count) = i;
        cell->sent = cell->fill != RH_FILL_UNSUPPORTED;
        cell->spec.has_default &= may_be_absent(plan, cell);
        cell->direct =
            cell->fill == RH_FILL_FIELDS && cell->path_count && cell->takes != RH_TAKES_NAME;
        if (cell->direct) {
            plan->wanted[cell->first_path].always_stored = true;
            cell->read_number = (uint32_t)plan->read.count;
            *RH_PUSH(plan->read.items, plan->read.count) = i;
        }
        plan->needs_field |= cell->path_count > 0;
    }
    plan->needs_field |= plan->keeps_payload;
}

static rh_insert_format choose_format(const rh_plan *plan)
{
    size_t beyond_native = 0;
    bool wants_native = plan->has_sql;
    for (size_t i = 0; i < plan->cell_count; i++) {
        const rh_cell_plan *cell = &plan->cells[i];
        beyond_native += cell->sent && !rh_column_can_default(&cell->spec, RH_FORMAT_NATIVE);
        wants_native |= cell->sent && rh_column_skips_paths(&cell->spec);
    }
    const rh_insert_format asked = (rh_insert_format)plan->settings->insert_format;
    for (size_t i = 0; rh_format_is_text(asked) && i < plan->cell_count; i++) {
        if (plan->cells[i].sent && !rh_column_survives_text(&plan->cells[i].spec)) {
            rh_log(&plan->settings->log, RH_LOG_WARN,
                   "%s is sent as RowBinary: as JSON text, the server would misread %s",
                   plan->table->full_name, plan->cells[i].spec.name);
            return RH_FORMAT_ROW_BINARY;
        }
    }
    if (asked == RH_FORMAT_AUTO)
        return beyond_native && !wants_native ? RH_FORMAT_ROW_BINARY : RH_FORMAT_NATIVE;
    if (asked != RH_FORMAT_NATIVE || beyond_native <= MOST_OMITTABLE_IN_NATIVE || wants_native)
        return asked;
    rh_log(&plan->settings->log, RH_LOG_WARN,
           "%s is sent as RowBinary: Native cannot ask for the DEFAULT of %zu of its columns",
           plan->table->full_name, beyond_native);
    return RH_FORMAT_ROW_BINARY;
}

static void make_nullable(rh_plan *plan, rh_column_spec *spec)
{
    char *name = rh_format("Nullable(%s)", spec->type->plain_name);
    spec->type = rh_type_parse(&plan->arena, rh_arena_copy(&plan->arena, rh_str_of(name)).ptr);
    free(name);
}

/* input() knows no DEFAULT, but a NULL that is selected into a column that cannot hold one is
 * replaced by it. */
static void plan_defaults(rh_plan *plan)
{
    for (uint32_t i = 0; i < plan->cell_count; i++) {
        rh_cell_plan *cell = &plan->cells[i];
        if (!cell->sent || !cell->spec.has_default)
            continue;
        cell->omittable =
            !rh_column_can_default(&cell->spec, plan->has_sql ? RH_FORMAT_NATIVE : plan->format);
        cell->null_is_default = !cell->omittable && plan->has_sql;
        if (cell->omittable)
            *RH_PUSH(plan->omittable.items, plan->omittable.count) = i;
        if (cell->null_is_default)
            make_nullable(plan, &cell->spec);
        cell->spec.has_default = !cell->omittable && !plan->has_sql;
    }
}

/* The server takes Array columns whose names agree up to the first dot for one Nested column. */
static rh_str nest_of(const rh_cell_plan *cell)
{
    const char *dot = strchr(cell->spec.name, '.');
    const bool nested =
        dot && cell->fill == RH_FILL_FIELDS && cell->spec.type->kind == RH_TYPE_ARRAY;
    return (rh_str){cell->spec.name, nested ? (size_t)(dot - cell->spec.name) : 0};
}

static void find_nests(rh_plan *plan)
{
    if (strstr(plan->table->engine_full, "share_nested_offsets = 0") ||
        strstr(plan->table->engine_full, "share_nested_offsets = false"))
        return;
    for (uint32_t i = 0; i < plan->cell_count; i++) {
        const rh_str name = nest_of(&plan->cells[i]);
        if (!name.len)
            continue;
        size_t at = 0;
        while (at < plan->nest_count &&
               !rh_str_equal(name, nest_of(&plan->cells[plan->nests[at].items[0]])))
            at++;
        rh_cell_list *nest =
            at < plan->nest_count ? &plan->nests[at] : RH_PUSH(plan->nests, plan->nest_count);
        *RH_PUSH(nest->items, nest->count) = i;
    }
}

/* Whether its value is the same for a whole piece, or follows from the record's number. */
static bool is_steady(const rh_cell_plan *cell)
{
    const rh_fallback_kind fallback = cell->fallback.kind;
    return cell->fill == RH_FILL_NULL ||
           (cell->fill == RH_FILL_FIELDS && !cell->path_count &&
            (fallback == RH_ELSE_LITERAL || fallback == RH_ELSE_NOTHING ||
             (fallback == RH_ELSE_NOW && rh_type_is_time(cell->spec.type)) ||
             (fallback == RH_ELSE_UUID && cell->spec.type->kind == RH_TYPE_UUID)));
}

static bool takes_runs(const rh_plan *plan)
{
    for (size_t i = 0; i < plan->active.count; i++) {
        const rh_cell_plan *cell = &plan->cells[plan->active.items[i]];
        if (!cell->direct && !is_steady(cell))
            return false;
    }
    for (size_t i = 0; i < plan->partition_count; i++) {
        if (plan->partition[i].grain == RH_GRAIN_VALUE ||
            !plan->cells[plan->partition[i].cell].direct)
            return false;
    }
    return !plan->omittable.count && !plan->nest_count && plan->window_time == RH_NO_CELL &&
           plan->org == RH_NO_CELL && plan->ttl_epoch == RH_NO_CELL;
}

rh_status rh_plan_insert(rh_plan *plan, rh_err *err)
{
    choose_cells(plan);
    if (!plan->active.count)
        return rh_fail(err, RH_USAGE,
                       "no column of %s is left to fill from a record; exclude fewer",
                       plan->table->full_name);
    plan->format = choose_format(plan);
    plan_defaults(plan);
    find_nests(plan);
    rh_plan_order(plan);
    plan->takes_runs = takes_runs(plan);
    return RH_OK;
}
