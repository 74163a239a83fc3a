/* What a plan takes from a table's TTL and keys, and which time --since and --until look at. */
#include "map/planning.h"

#include "map/time_fields.h"

static rh_cell_plan *cell_of(const rh_plan *plan, const rh_table_column *column)
{
    return column ? &plan->cells[column - plan->table->columns] : NULL;
}

static bool is_filled_here(const rh_cell_plan *cell)
{
    return cell && (cell->fill == RH_FILL_FIELDS || cell->fill == RH_FILL_EVENT_TIME);
}

static bool reads_time(const rh_cell_plan *cell)
{
    return is_filled_here(cell) && cell->path_count && rh_type_is_time(cell->spec.type);
}

static void need_instant(rh_plan *plan, const rh_cell_plan *cell)
{
    const uint32_t number = rh_plan_number_of(plan, cell);
    for (size_t i = 0; i < plan->timed.count; i++) {
        if (plan->timed.items[i] == number)
            return;
    }
    *RH_PUSH(plan->timed.items, plan->timed.count) = number;
}

static void plan_ttl(rh_plan *plan)
{
    plan->ttl = rh_ttl_parse(&plan->arena, plan->table);
    for (size_t i = 0; i < plan->table->column_count; i++) {
        rh_cell_plan *cell = &plan->cells[i];
        if (!plan->ttl.feeds[i] || !rh_type_is_time(cell->spec.type))
            continue;
        cell->feeds_ttl = !cell->spec.has_default;
        if (cell->fill != RH_FILL_SQL)
            need_instant(plan, cell);
    }
    /* Whatever its type, the one column that a TTL rests on is a time: an epoch, or text. */
    rh_cell_plan *root = cell_of(plan, plan->ttl.sole_root);
    if (root && !rh_type_is_time(root->spec.type) && !root->spec.has_default) {
        root->feeds_ttl = true;
        if (root->fill != RH_FILL_SQL)
            plan->ttl_epoch = rh_plan_number_of(plan, root);
    }
}

static bool is_only(const rh_cell_plan *cell, rh_fallback_kind kind)
{
    return cell && cell->fill == RH_FILL_FIELDS && !cell->path_count && cell->fallback.kind == kind;
}

/* The columns by which a batch and a job are known again; the header's are preferred. */
static void find_markers(rh_plan *plan)
{
    for (uint32_t i = 0; i < plan->table->column_count; i++) {
        const rh_cell_plan *cell = &plan->cells[i];
        const rh_type *type = cell->spec.type;
        if (is_only(cell, RH_ELSE_UUID) && type->kind == RH_TYPE_UUID &&
            (plan->row_id == RH_NO_CELL || strcmp(cell->spec.name, "_uuid") == 0))
            plan->row_id = i;
        if (is_only(cell, RH_ELSE_NOW) && type->kind == RH_TYPE_DATETIME64 && type->scale >= 3 &&
            (plan->load_time == RH_NO_CELL || strcmp(cell->spec.name, "_timestamp_load") == 0))
            plan->load_time = i;
        if (is_only(cell, RH_ELSE_JOB_ID))
            plan->job_id = i;
    }
}

static bool can_split_by(const rh_cell_plan *cell, rh_grain grain)
{
    if (!is_filled_here(cell) || is_only(cell, RH_ELSE_UUID))
        return false;
    const rh_type_kind kind = cell->spec.type->kind;
    if (kind == RH_TYPE_DATE || kind == RH_TYPE_DATE32)
        return grain != RH_GRAIN_HOUR;
    if (rh_type_is_time(cell->spec.type))
        return grain != RH_GRAIN_VALUE;
    return grain == RH_GRAIN_VALUE && kind < RH_TYPE_ARRAY;
}

static rh_split split_by(rh_plan *plan, const rh_cell_plan *cell, rh_grain grain)
{
    const rh_type *type = cell->spec.type;
    rh_split split = {rh_plan_number_of(plan, cell), grain, NULL};
    if (rh_type_is_time(type)) {
        need_instant(plan, cell);
        split.grain = RH_MAX(grain, RH_GRAIN_HOUR);
        split.zone = type->has_zone ? type->zone : plan->table->server_zone;
    }
    if (type->kind == RH_TYPE_DATE || type->kind == RH_TYPE_DATE32) {
        split.grain = RH_MAX(grain, RH_GRAIN_DAY);
        split.zone = rh_column_zone(&cell->spec, cell->spec.type);
    }
    return split;
}

static void plan_partition(rh_plan *plan, rh_key key)
{
    if (!strstr(plan->table->engine, "MergeTree") || plan->table->order_need == RH_ORDER_OF_INPUT)
        return;
    for (size_t i = 0; i < key.count; i++) {
        const rh_cell_plan *cell = cell_of(plan, key.terms[i].column);
        if (!is_only(cell, RH_ELSE_NOW) && !can_split_by(cell, key.terms[i].grain))
            return;
    }
    plan->knows_partition = true;
    for (size_t i = 0; i < key.count; i++) {
        const rh_cell_plan *cell = cell_of(plan, key.terms[i].column);
        if (!is_only(cell, RH_ELSE_NOW))
            *RH_PUSH(plan->partition, plan->partition_count) =
                split_by(plan, cell, key.terms[i].grain);
    }
}

static bool is_constant_in_partition(const rh_plan *plan, const rh_cell_plan *cell)
{
    for (size_t i = 0; i < plan->partition_count; i++) {
        if (&plan->cells[plan->partition[i].cell] == cell)
            return plan->partition[i].grain == RH_GRAIN_VALUE;
    }
    return is_only(cell, RH_ELSE_NOW);
}

void rh_plan_order(rh_plan *plan)
{
    if (plan->table->order_need == RH_ORDER_OF_INPUT)
        return;
    const rh_key key = rh_key_parse(&plan->arena, plan->table, plan->table->sorting_key);
    for (size_t i = 0; i < key.count; i++) {
        const rh_cell_plan *cell = cell_of(plan, key.terms[i].column);
        /* Row ids rise by themselves, and no two are equal. */
        if (is_only(cell, RH_ELSE_UUID))
            return;
        if (is_constant_in_partition(plan, cell))
            continue;
        if (!cell || !cell->sent || cell->omittable || key.terms[i].grain != RH_GRAIN_VALUE ||
            !rh_type_can_sort(cell->spec.type)) {
            plan->sort_cells.count = 0;
            return;
        }
        *RH_PUSH(plan->sort_cells.items, plan->sort_cells.count) = rh_plan_number_of(plan, cell);
    }
}

static const rh_cell_plan *time_in_key(const rh_plan *plan, rh_key key)
{
    for (size_t i = 0; i < key.count; i++) {
        const rh_cell_plan *cell = cell_of(plan, key.terms[i].column);
        if (reads_time(cell))
            return cell;
    }
    return NULL;
}

/* The column that most likely holds the event's time, or NULL. */
static const rh_cell_plan *event_time_column(const rh_plan *plan, rh_key partition, rh_key order)
{
    if (plan->event_time != RH_NO_CELL)
        return &plan->cells[plan->event_time];
    for (size_t i = 0; i < rh_event_time_fields.count; i++) {
        const rh_cell_plan *cell = cell_of(
            plan, rh_table_column_named(plan->table, rh_str_of(rh_event_time_fields.items[i])));
        if (reads_time(cell))
            return cell;
    }
    const rh_cell_plan *keyed = time_in_key(plan, order);
    if (keyed || (keyed = time_in_key(plan, partition)))
        return keyed;
    for (size_t i = 0; i < plan->table->column_count; i++) {
        if (reads_time(&plan->cells[i]) && plan->cells[i].fallback.kind != RH_ELSE_NOW)
            return &plan->cells[i];
    }
    return NULL;
}

static void plan_window_time(rh_plan *plan, const rh_cell_plan *column)
{
    const rh_cell_plan model = column ? *column : (rh_cell_plan){0};
    rh_cell_plan *cell = rh_plan_add_cell(plan, "the event time", "DateTime64(9)");
    if (model.path_count)
        cell->spec = model.spec;
    for (uint32_t i = 0; i < model.path_count; i++)
        rh_plan_add_path(plan, cell, plan->wanted[model.first_path + i].path);
    rh_plan_add_fields(plan, cell, rh_event_time_fields);
    plan->window_time = rh_plan_number_of(plan, cell);
}

void rh_plan_times_and_keys(rh_plan *plan)
{
    const rh_key partition = rh_key_parse(&plan->arena, plan->table, plan->table->partition_key);
    const rh_key order = rh_key_parse(&plan->arena, plan->table, plan->table->sorting_key);
    plan_ttl(plan);
    find_markers(plan);
    plan_partition(plan, partition);

    if (plan->settings->since || plan->settings->until)
        plan_window_time(plan, event_time_column(plan, partition, order));
}
