/* Runs of records that need no thought go into the block of the row before them, a column at a
 * time. A loop over one column makes no calls, and its branches see values of one kind. */
#include "map/mapping.h"

enum {
    /* Fewer are as quickly added one by one. */
    SHORTEST_RUN = 3,
    LONGEST_PAUSE = 256,
    SHAPE_MEMO_BITS = 6,
};

/* Where records of one shape have their fields, counted from the root. */
typedef struct {
    uint32_t shape;
    uint32_t *offsets; /* one for each cell that reads a field; 0 if it is absent */
    rh_buf loose;      /* of loose_place */
} shape_memo;

typedef struct {
    uint32_t offset;
    uint32_t *memo;
} loose_place;

/* One longer than needed, or a row's fields would compete for a few sets of the cache. */
typedef const rh_node *field_column[RH_RUN_RECORDS + 1];
typedef rh_time time_column[RH_RUN_RECORDS];

struct rh_shape_memos {
    shape_memo items[1 << SHAPE_MEMO_BITS];
};

struct rh_run_table {
    field_column *fields; /* one for each of the plan's `read` cells */
    time_column *times;   /* and for each of its timed cells */
    size_t field_room, time_room;
    rh_buf loose; /* of rh_loose_field, for the rows in turn */
    uint32_t loose_ends[RH_RUN_RECORDS];
};

static void prepare_table(rh_mapper *mapper, rh_lane *lane)
{
    if (!mapper->run)
        mapper->run = rh_alloc(1, sizeof *mapper->run);
    rh_run_table *table = lane->run = mapper->run;
    if (table->field_room < lane->plan->read.count) {
        table->field_room = lane->plan->read.count;
        table->fields = rh_realloc(table->fields, table->field_room, sizeof *table->fields);
    }
    if (table->time_room < lane->plan->timed.count) {
        table->time_room = lane->plan->timed.count;
        table->times = rh_realloc(table->times, table->time_room, sizeof *table->times);
    }
}

void rh_run_table_free(rh_run_table *table)
{
    if (!table)
        return;
    free(table->fields);
    free(table->times);
    rh_buf_free(&table->loose);
    free(table);
}

void rh_lane_forget_shapes(rh_lane *lane)
{
    for (size_t i = 0; lane->shapes && i < RH_COUNT_OF(lane->shapes->items); i++) {
        free(lane->shapes->items[i].offsets);
        rh_buf_free(&lane->shapes->items[i].loose);
    }
    free(lane->shapes);
    lane->shapes = NULL;
}

static shape_memo *memo_for(const rh_lane *lane, uint32_t shape)
{
    return &lane->shapes->items[shape * 0x9e3779b1 >> (32 - SHAPE_MEMO_BITS)];
}

static void remember_shape(const rh_lane *lane, const rh_record *record, size_t row,
                           const rh_match *match)
{
    const rh_loose_field *loose = (const rh_loose_field *)match->loose.data;
    const size_t loose_count = match->loose.len / sizeof *loose, reads = lane->plan->read.count;
    /* The shape says nothing of what lies within a member. */
    for (size_t i = 0; i < loose_count; i++) {
        if (loose[i].wanted)
            return;
    }
    shape_memo *memo = memo_for(lane, record->shape);
    memo->shape = record->shape;
    memo->offsets = rh_realloc(memo->offsets, reads, sizeof *memo->offsets);
    for (size_t i = 0; i < reads; i++) {
        const rh_node *field = lane->run->fields[i][row];
        memo->offsets[i] = field ? (uint32_t)(field - record->root) : 0;
    }
    memo->loose.len = 0;
    for (size_t i = 0; i < loose_count; i++) {
        const loose_place place = {(uint32_t)(loose[i].node - record->root), loose[i].memo};
        rh_buf_add(&memo->loose, &place, sizeof place);
    }
}

static void recall_shape(const rh_lane *lane, const rh_node *root, size_t row,
                         const shape_memo *memo)
{
    field_column *const fields = lane->run->fields;
    const uint32_t *const offsets = memo->offsets;
    const size_t reads = lane->plan->read.count;
#pragma GCC unroll 4
    for (size_t i = 0; i < reads; i++) {
        /* Masked, as compilers turn a choice into a branch, which could not be predicted. */
        const uintptr_t field = (uintptr_t)(root + offsets[i]) & -(uintptr_t)(offsets[i] != 0);
        memcpy(&fields[i][row], &field, sizeof field);
    }
    const loose_place *places = (const loose_place *)memo->loose.data;
    for (size_t i = 0; i < memo->loose.len / sizeof *places; i++) {
        const rh_loose_field field = {root + places[i].offset, false, places[i].memo};
        rh_buf_add(&lane->run->loose, &field, sizeof field);
    }
}

/* False if the record fills no column, or repeats a key that holds others. */
static bool match_row(const rh_lane *lane, const rh_record *record, size_t row)
{
    const rh_match *match = rh_matcher_run(lane->matcher, record->root);
    field_column *const fields = lane->run->fields;
    const rh_hit *const *const hits = lane->first_hits;
    uintptr_t found = 0;
    for (size_t i = 0, reads = lane->plan->read.count; i < reads; i++)
        found |= (uintptr_t)(fields[i][row] = hits[i]->node);
    if (RH_UNLIKELY(!found || match->repeats.len))
        return false;
    rh_buf_add_str(&lane->run->loose, rh_buf_str(&match->loose));
    if (record->shape)
        remember_shape(lane, record, row, match);
    return true;
}

/* Each step gives how many of the first `count` records are still usual. */
static size_t find_fields(rh_lane *lane, const rh_record *records, size_t count)
{
    rh_run_table *table = lane->run;
    table->loose.len = 0;
    if (records->shape && !lane->shapes)
        lane->shapes = rh_alloc(1, sizeof *lane->shapes);
    for (size_t row = 0; row < count; row++) {
        const uint32_t shape = records[row].shape;
        if (shape && memo_for(lane, shape)->shape == shape)
            recall_shape(lane, records[row].root, row, memo_for(lane, shape));
        else if (!match_row(lane, &records[row], row))
            return row;
        table->loose_ends[row] = (uint32_t)(table->loose.len / sizeof(rh_loose_field));
    }
    return count;
}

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
        for (; row < count && (fields[row] ? rh_settles_cell(fields[row]) : literal != NULL); row++)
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
                (rh_settles_cell(loose[i].node) && !is_read(lane, row, loose[i].node)))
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
    prepare_table(mapper, lane);
    count = find_fields(lane, records, count);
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
