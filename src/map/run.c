/* Runs of records that need no thought go into the block of the row before them, a column at a
 * time. A loop over one column makes no calls, and its branches see values of one kind.
 * Each step gives how many of the first `count` records are still usual.
 *
 * A run that is cut short leaves keys in dictionaries, so where runs begin and end must depend on
 * nothing but the piece. */
#include "map/run_fields.h"

enum {
    /* Fewer are as quickly added one by one. */
    SHORTEST_RUN = 3,
    LONGEST_PAUSE = 256,
};

static const rh_node *const *fields_of(const rh_lane *lane, uint32_t cell)
{
    return lane->run->fields[lane->plan->cells[cell].read_number];
}

/* A cell with rules has no use for them while its first path holds something, nor much if it has
 * just that path and a literal to fall back on. */
static size_t settle_ruled_cells(const rh_lane *lane, size_t count)
{
    const rh_cell_list ruled = lane->plan->ruled;
    for (size_t i = 0; i < ruled.count; i++) {
        const rh_cell_plan *cell = &lane->plan->cells[ruled.items[i]];
        if (!cell->direct)
            continue;
        const bool is_simple =
            cell->path_count == 1 && !cell->array_count && cell->fallback.kind == RH_ELSE_LITERAL;
        const rh_node *const literal = is_simple ? cell->fallback.literal : NULL;
        const rh_node **fields = lane->run->fields[cell->read_number];
        size_t row = 0;
        for (; row < count && (fields[row] ? rh_has_content(fields[row]) : literal != NULL); row++)
            fields[row] = fields[row] ? fields[row] : literal;
        count = row;
    }
    return count;
}

/* NULL unless the cell is timed and reads a field. */
static rh_time *times_of(const rh_lane *lane, uint32_t cell)
{
    const rh_plan *plan = lane->plan;
    for (size_t i = 0; plan->cells[cell].direct && i < plan->timed.count; i++) {
        if (plan->timed.items[i] == cell)
            return lane->run->times[i];
    }
    return NULL;
}

static size_t read_times(rh_mapper *mapper, const rh_lane *lane, const rh_record *records,
                         size_t count)
{
    const rh_plan *plan = lane->plan;
    for (size_t i = 0; i < plan->timed.count; i++) {
        const uint32_t cell = plan->timed.items[i];
        rh_time *const times = times_of(lane, cell);
        if (!times && !lane->values[cell].has_time)
            return 0;
        if (times)
            count = rh_convert_times(mapper->converter, &plan->cells[cell].spec, records,
                                     (rh_values){fields_of(lane, cell), count}, times);
    }
    return count;
}

static size_t check_partition(const rh_lane *lane, size_t count)
{
    for (size_t i = 0; i < lane->plan->partition_count; i++) {
        const rh_time *times = times_of(lane, lane->plan->partition[i].cell);
        const rh_period_memo period = lane->periods[i];
        size_t row = 0;
        while (row < count && rh_period_holds(&period, times[row].seconds))
            row++;
        count = row;
    }
    return count;
}

/* What a cell without a field got for the row before is its value for the whole piece. */
static size_t store_steady(rh_mapper *mapper, const rh_value *value, rh_column *column,
                           const uint32_t *numbers, size_t count)
{
    for (uint32_t row = 0; row < count; row++) {
        mapper->row.number = numbers[row];
        if (rh_value_store(mapper, value, column) == RH_CELL_BAD)
            return row;
    }
    return count;
}

static size_t store_columns(rh_mapper *mapper, const rh_lane *lane, const rh_record *records,
                            const uint32_t *numbers, size_t count)
{
    const rh_open_block *open = lane->latest;
    const size_t tried = count;
    for (size_t i = 0; i < open->form->cells.count; i++) {
        const uint32_t cell = open->form->cells.items[i];
        rh_column *column = open->block.columns[i];
        const rh_time *times = times_of(lane, cell);
        if (times)
            count = rh_column_add_times(column, times, count);
        else if (lane->plan->cells[cell].direct)
            count = rh_column_add_each(column, records, (rh_values){fields_of(lane, cell), count},
                                       mapper->converter);
        else
            count = store_steady(mapper, &lane->values[cell], column, numbers, count);
    }
    for (size_t i = 0; count < tried && i < open->form->cells.count; i++)
        rh_column_keep_rows(open->block.columns[i], open->block.rows + count);
    return count;
}

static bool is_read(const rh_lane *lane, size_t row, const rh_node *node)
{
    for (size_t i = 0; i < lane->plan->read.count; i++) {
        const rh_node *field = lane->run->fields[i][row];
        if (field && field >= node && field < node + node->span)
            return true;
    }
    return false;
}

static void count_unstored(rh_mapper *mapper, const rh_lane *lane, size_t count)
{
    const rh_loose_field *loose = (const rh_loose_field *)lane->run->loose.data;
    for (size_t row = 0, i = 0; lane->run->loose.len && row < count; row++) {
        for (; i < lane->run->loose_ends[row]; i++) {
            if (!loose[i].wanted ||
                (rh_has_content(loose[i].node) && !is_read(lane, row, loose[i].node)))
                rh_count_unstored(mapper, lane, &loose[i]);
        }
    }
}

static void count_expired(rh_mapper *mapper, rh_lane *lane, size_t count)
{
    const rh_cell_list timed = lane->plan->timed;
    for (size_t row = 0; row < count; row++) {
        for (size_t i = 0; i < timed.count; i++) {
            if (!lane->plan->cells[timed.items[i]].direct)
                continue;
            lane->values[timed.items[i]].time = lane->run->times[i][row];
            lane->values[timed.items[i]].has_time = true;
        }
        mapper->counters.rows_expired += rh_row_is_expired(mapper, lane);
    }
}

static void count_rows(rh_mapper *mapper, rh_lane *lane, const rh_record *records, size_t count)
{
    const rh_plan *plan = lane->plan;
    uint64_t odd_headers = 0;
    for (size_t row = 0; row < count; row++)
        odd_headers += records[row].odd_header;
    mapper->counters.syslog_odd_header += odd_headers;
    for (size_t i = 0; i < plan->mapped.count; i++) {
        const rh_node *const *fields = fields_of(lane, plan->mapped.items[i]);
        for (size_t row = 0; row < count; row++) {
            if (!fields[row])
                rh_count_unmet_map(mapper, lane, plan->mapped.items[i]);
        }
    }
    if (plan->ttl.time.column)
        count_expired(mapper, lane, count);
    count_unstored(mapper, lane, count);
}

size_t rh_lane_add_run(rh_mapper *mapper, rh_lane *lane, const rh_record *records,
                       const uint32_t *numbers, size_t count)
{
    count = rh_run_find_fields(mapper, lane, records, count);
    count = settle_ruled_cells(lane, count);
    count = read_times(mapper, lane, records, count);
    count = check_partition(lane, count);
    count = store_columns(mapper, lane, records, numbers, count);
    count_rows(mapper, lane, records, count);
    rh_block_add_rows(mapper, lane->latest, records, numbers, count);
    return count;
}

/* The work on records past the first unusual one is wasted, so attempts shrink to what succeeds,
 * and pause for ever longer while none does. */
static void pace(rh_run_pace *pace, size_t tried, size_t added)
{
    pace->stride =
        added == tried ? RH_MIN(pace->stride * 2, RH_RUN_RECORDS) : RH_MAX(added * 2, SHORTEST_RUN);
    if (added >= SHORTEST_RUN)
        pace->pause = 0;
    else if (added < tried)
        pace->paused = pace->pause = RH_MIN(pace->pause * 2 + 1, LONGEST_PAUSE);
}

size_t rh_mapper_add_usual(rh_mapper *mapper, const rh_record *records, size_t count,
                           uint32_t first_number)
{
    rh_lane *lane = mapper->chosen_routes[0].lane;
    if (!lane || !rh_lane_takes_run(lane) || records->letter)
        return 0;
    if (mapper->pace.paused) {
        mapper->pace.paused--;
        return 0;
    }
    const size_t tried =
        rh_block_room(mapper, lane->latest, records, RH_MIN(count, mapper->pace.stride));
    uint32_t numbers[RH_RUN_RECORDS];
    for (uint32_t i = 0; i < RH_RUN_RECORDS; i++)
        numbers[i] = first_number + i;
    count = rh_lane_add_run(mapper, lane, records, numbers, tried);
    pace(&mapper->pace, tried, count);
    return count;
}
