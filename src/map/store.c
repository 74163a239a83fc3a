/* A row's values into a block's columns: all of them, or none. */
#include "map/mapping.h"

static rh_cell store_other(rh_mapper *mapper, const rh_value *value, rh_column *column)
{
    switch (value->kind) {
    case RH_VALUE_TIME:
        return rh_column_add_time(column, value->time, mapper->converter);
    case RH_VALUE_ROW_ID:
        rh_column_add_uuid(column, rh_row_id(mapper->batch, mapper->row.number));
        return RH_CELL_VALUE;
    case RH_VALUE_NULL:
        rh_column_add_null(column);
        return RH_CELL_NULL;
    case RH_VALUE_FAULT:
        return RH_CELL_BAD;
    default:
        rh_column_add_absent(column);
        return RH_CELL_ABSENT;
    }
}

rh_cell rh_value_store(rh_mapper *mapper, const rh_value *value, rh_column *column)
{
    return RH_LIKELY(value->kind == RH_VALUE_NODE)
               ? rh_column_add(column, value->node, mapper->converter)
               : store_other(mapper, value, column);
}

rh_cell rh_row_try_cell(rh_mapper *mapper, uint32_t cell)
{
    const rh_lane *lane = mapper->row.lane;
    if (!lane->trials[cell])
        lane->trials[cell] = rh_column_new(&lane->plan->cells[cell].spec, lane->plan->format);
    rh_column_reset(lane->trials[cell]);
    return rh_value_store(mapper, &lane->values[cell], lane->trials[cell]);
}

const char *rh_value_fault(const rh_mapper *mapper, const rh_value *value)
{
    return value->kind == RH_VALUE_FAULT ? value->fault : rh_converter_error(mapper->converter);
}

static void note_caught(rh_mapper *mapper, rh_str name, const rh_node *node)
{
    if (!mapper->row.caught_count++)
        rh_nodes_open(&mapper->caught);
    rh_nodes_add(&mapper->caught, rh_arena_copy(&mapper->scratch, name), node);
    const rh_lane *lane = mapper->row.lane;
    rh_value *value = &lane->values[lane->plan->catch_rejects];
    value->kind = RH_VALUE_NODE;
    value->node = rh_nodes_close(&mapper->caught, RH_OBJECT, mapper->row.caught_count);
}

bool rh_row_can_catch(const rh_mapper *mapper, uint32_t cell)
{
    const rh_lane *lane = mapper->row.lane;
    const rh_plan *plan = lane->plan;
    /* A row must not lose its tenant, nor the time that keeps the TTL from deleting it. */
    return plan->catch_rejects != RH_NO_CELL && cell != plan->catch_rejects && cell != plan->org &&
           !plan->cells[cell].feeds_ttl && lane->values[cell].node;
}

static bool catch_value(rh_mapper *mapper, uint32_t cell)
{
    const rh_lane *lane = mapper->row.lane;
    if (!rh_row_can_catch(mapper, cell))
        return false;
    note_caught(mapper, rh_str_of(lane->plan->cells[cell].spec.name), lane->values[cell].node);
    return true;
}

static void store_stand_in(rh_mapper *mapper, const rh_value *value, rh_column *column)
{
    if (!value->nest_length || rh_column_add(column, rh_row_nulls(mapper, value->nest_length),
                                             mapper->converter) == RH_CELL_BAD)
        rh_column_add_absent(column);
}

static void choose_omitted(rh_mapper *mapper)
{
    const rh_lane *lane = mapper->row.lane;
    for (size_t i = 0; i < lane->plan->omittable.count; i++) {
        const uint32_t cell = lane->plan->omittable.items[i];
        const rh_cell outcome = rh_row_try_cell(mapper, cell);
        lane->omitted[i] =
            outcome == RH_CELL_ABSENT || (outcome == RH_CELL_BAD && catch_value(mapper, cell));
    }
}

/* What was caught before this row reached the loader, and an event time that was passed over. */
static void catch_early(rh_mapper *mapper)
{
    const rh_row *row = &mapper->row;
    const rh_plan *plan = row->lane->plan;
    const rh_node *earlier =
        plan->promoted ? rh_node_member(row->record->root,
                                        rh_str_of(plan->cells[plan->catch_rejects].spec.name))
                       : NULL;
    if (earlier && earlier->kind == RH_OBJECT) {
        RH_EACH_CHILD (member, earlier)
            note_caught(mapper, rh_node_key(member), member);
    }
    if (row->bad_time)
        note_caught(mapper, rh_str_of(plan->cells[plan->event_time].spec.name), row->bad_time);
}

static void take_back(rh_column **columns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        rh_column_drop_last(columns[i]);
}

rh_mapped rh_row_store(rh_mapper *mapper, bool keep, rh_reject *reject)
{
    const rh_lane *lane = mapper->row.lane;
    if (lane->plan->catch_rejects != RH_NO_CELL)
        catch_early(mapper);
    choose_omitted(mapper);
    rh_open_block *open = rh_row_block(mapper);
    const rh_cell_list cells = open->form->cells;
    if (!cells.count)
        return rh_refuse_no_columns(mapper, reject);

    rh_column **const columns = open->block.columns;
    const rh_value *const values = lane->values;
    for (size_t i = 0; i < cells.count; i++) {
        const rh_value *value = &values[cells.items[i]];
        if (RH_LIKELY(rh_value_store(mapper, value, columns[i]) != RH_CELL_BAD))
            continue;
        if (!catch_value(mapper, cells.items[i])) {
            take_back(columns, i);
            return rh_refuse(reject, "bad_value", lane->plan->cells[cells.items[i]].spec.name, "%s",
                             rh_value_fault(mapper, value));
        }
        store_stand_in(mapper, value, columns[i]);
    }
    if (keep)
        rh_block_add_rows(mapper, open, mapper->row.record, &mapper->row.number, 1);
    else
        take_back(columns, cells.count);
    return RH_MAPPED_ROW;
}
