#include "map/run_fields.h"

enum { SHAPE_MEMO_BITS = 6 };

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

struct rh_shape_memos {
    shape_memo items[1 << SHAPE_MEMO_BITS];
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
    rh_field_column *const fields = lane->run->fields;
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

static bool match_row(const rh_lane *lane, const rh_record *record, size_t row)
{
    const rh_match *match = rh_matcher_run(lane->matcher, record->root);
    rh_field_column *const fields = lane->run->fields;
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

size_t rh_run_find_fields(rh_mapper *mapper, rh_lane *lane, const rh_record *records, size_t count)
{
    prepare_table(mapper, lane);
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
