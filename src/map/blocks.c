/* A piece's open blocks: one for each form and partition. */
#include "map/mapping.h"

#include "base/calendar.h"

enum {
    /* Past these many blocks of one table in a piece, they are too small to pay for themselves. */
    MOST_PARTITIONED_BLOCKS = 64,
    /* A piece's first blocks are likely its largest. Those after so many get few rows. */
    MOST_LARGE_BLOCKS = 8,
    MOST_OPEN_BLOCKS = 1024,
    LONGEST_KEY_TEXT = 255,
    MEASURE_EVERY = 256 << 10,
    /* Blocks cost the server nothing, so they are kept small enough for the cache. Native's are
     * larger, as each must learn its dictionaries anew. */
    NATIVE_BYTES = 3 << 19,
    ROW_FORMAT_BYTES = 256 << 10,
    BYTES_PER_COLUMN = 8 << 10,
    /* What idle blocks may hold on to, beyond a few pieces' worth. */
    SPARE_BYTES = 8 << 20,
    COLUMN_OVERHEAD = 512,
};

/* Dates are slow to work out, and a log's next time is seldom far from its last. */
static int64_t period_of(const rh_split *split, int64_t seconds, rh_period_memo *memo)
{
    /* Every zone's hours begin on a quarter of an hour, which is checked all the same. */
    static const int64_t spans[] = {RH_DAY_SECONDS, 900};
    if (rh_period_holds(memo, seconds))
        return memo->period;
    const int64_t period = rh_grain_period(split->grain, seconds, split->zone);
    if (period != memo->period) {
        *memo = (rh_period_memo){.period = period};
        return period;
    }
    for (size_t i = 0; seconds > 0 && i < RH_COUNT_OF(spans) && !rh_period_holds(memo, seconds);
         i++) {
        const int64_t first = seconds - seconds % spans[i], end = first + spans[i];
        if (rh_grain_period(split->grain, first, split->zone) == period &&
            rh_grain_period(split->grain, end - 1, split->zone) == period)
            *memo = (rh_period_memo){memo->end ? RH_MIN(memo->first, first) : first,
                                     RH_MAX(memo->end, end), period};
    }
    return period;
}

/* False if only the server can tell what the column will hold. */
static bool add_split(const rh_lane *lane, const rh_split *split, rh_buf *key)
{
    const rh_value *value = &lane->values[split->cell];
    if (split->grain != RH_GRAIN_VALUE) {
        if (!value->has_time)
            return false;
        const int64_t period =
            period_of(split, value->time.seconds, &lane->periods[split - lane->plan->partition]);
        rh_buf_add(key, &period, sizeof period);
        return true;
    }
    const rh_cell_plan *cell = &lane->plan->cells[split->cell];
    const rh_node *node = value->kind == RH_VALUE_NODE ? value->node : NULL;
    if (!node || node->kind == RH_NULL || (!node->len && cell->takes != RH_TAKES_ANY)) {
        if (*cell->column->default_expression || cell->spec.type->nullable)
            return false;
    } else if (node->kind >= RH_ARRAY || node->len > LONGEST_KEY_TEXT) {
        return false;
    } else {
        rh_buf_add_padded(key, rh_node_text(node));
    }
    rh_buf_add_byte(key, 0);
    return true;
}

static void build_key(const rh_lane *lane, rh_buf *key)
{
    const rh_plan *plan = lane->plan;
    key->len = 0;
    rh_buf_reserve(key, 1);
    rh_buf_add(key, lane->omitted, plan->omittable.count);
    if (!plan->knows_partition)
        return;
    rh_buf_add_byte(key, 'p');
    for (size_t i = 0; i < plan->partition_count; i++) {
        if (!add_split(lane, &plan->partition[i], key)) {
            key->len = plan->omittable.count;
            return;
        }
    }
}

static rh_open_block *take_idle_or_new(rh_lane *lane, const rh_form *form, bool small)
{
    for (rh_open_block **link = &lane->idle; *link; link = &(*link)->next) {
        rh_open_block *idle = *link;
        if (idle->form == form && idle->small == small) {
            *link = idle->next;
            return idle;
        }
    }
    rh_open_block *made = rh_alloc(1, sizeof *made);
    made->form = form;
    made->small = small;
    made->lane = lane;
    made->block = (rh_block){.format = form->insert.format,
                             .columns = rh_alloc(form->cells.count, sizeof *made->block.columns),
                             .column_count = form->cells.count};
    for (size_t i = 0; i < form->cells.count; i++)
        made->block.columns[i] = (small ? rh_column_new_small : rh_column_new)(
            &lane->plan->cells[form->cells.items[i]].spec, form->insert.format);
    return made;
}

static rh_open_block *open_block(rh_mapper *mapper, rh_lane *lane)
{
    if (mapper->open_count == MOST_OPEN_BLOCKS)
        rh_mapper_flush(mapper);
    rh_open_block *open =
        take_idle_or_new(lane, rh_router_form(mapper->router, lane->plan, lane->omitted),
                         mapper->open_count >= MOST_LARGE_BLOCKS);
    const size_t cached = open->block.format == RH_FORMAT_NATIVE ? NATIVE_BYTES : ROW_FORMAT_BYTES;
    open->limit =
        RH_MIN(mapper->settings->batch_bytes, cached + open->block.column_count * BYTES_PER_COLUMN);
    open->key.len = 0;
    rh_buf_add_str(&open->key, rh_buf_str(&mapper->key));

    open->next = NULL;
    *(mapper->open_count++ ? &mapper->last_open->next : &mapper->first_open) = open;
    mapper->last_open = open;

    const uint32_t number = rh_dict_add(&lane->block_keys, rh_buf_str(&open->key));
    lane->blocks = rh_grow(lane->blocks, number, sizeof *lane->blocks);
    return lane->blocks[number] = open;
}

__attribute__((noinline)) static rh_open_block *find_block(rh_mapper *mapper, rh_lane *lane)
{
    const rh_plan *plan = lane->plan;
    rh_buf *key = &mapper->key;
    build_key(lane, key);
    uint32_t number = rh_dict_find_padded(&lane->block_keys, rh_buf_str(key));
    if (number == RH_DICT_MISSING && lane->block_keys.count >= MOST_PARTITIONED_BLOCKS) {
        key->len = plan->omittable.count;

        number = rh_dict_find(&lane->block_keys, rh_buf_str(key));
    }
    rh_open_block *open =
        number == RH_DICT_MISSING ? open_block(mapper, lane) : lane->blocks[number];
    lane->latest = key->len > plan->omittable.count || !plan->knows_partition ? open : NULL;
    return open;
}

rh_open_block *rh_row_block(rh_mapper *mapper)
{
    rh_lane *lane = mapper->row.lane;
    const rh_plan *plan = lane->plan;
    bool as_before = lane->latest && !plan->omittable.count;
    for (size_t i = 0; as_before && i < plan->partition_count; i++) {
        const rh_value *value = &lane->values[plan->partition[i].cell];
        as_before = value->has_time && rh_period_holds(&lane->periods[i], value->time.seconds);
    }
    return as_before ? lane->latest : find_block(mapper, lane);
}

static size_t measure(rh_open_block *open)
{
    size_t bytes = 0;
    for (size_t i = 0; i < open->block.column_count; i++)
        bytes += rh_column_bytes(open->block.columns[i]);
    open->unmeasured = 0;
    open->most_bytes = RH_MAX(open->most_bytes, bytes);
    return bytes;
}

static uint64_t defaulted_columns(const rh_open_block *open)
{
    const rh_cell_list places = open->form->defaultable;
    uint64_t bits = 0;
    for (size_t i = 0; i < places.count; i++)
        bits |= (uint64_t)rh_column_asks_for_default(open->block.columns[places.items[i]]) << i;
    return bits;
}

static void hand_over(rh_mapper *mapper, rh_open_block *open)
{
    mapper->piece_bytes += measure(open);
    if (open->block.rows) {
        const rh_str key = rh_buf_str(&open->key);
        const size_t flags = open->lane->plan->omittable.count;
        const rh_filled_block filled = {&open->form->insert,
                                        &open->block,
                                        {key.ptr + flags, key.len - flags},
                                        (const uint32_t *)open->records.data,
                                        defaulted_columns(open)};
        mapper->sink(mapper->context, &filled);
    }
    for (size_t i = 0; i < open->block.column_count; i++)
        rh_column_reset(open->block.columns[i]);
    open->block.rows = open->records.len = 0;
}

static size_t guess_bytes(const rh_open_block *open, const rh_record *record)
{
    return (record->raw.len ? record->raw.len : record->root->span * sizeof(rh_node)) +
           open->block.column_count * sizeof(uint64_t);
}

static size_t measuring_step(const rh_open_block *open)
{
    return RH_MIN(open->limit / 8, MEASURE_EVERY);
}

size_t rh_block_room(const rh_mapper *mapper, const rh_open_block *open, const rh_record *records,
                     size_t count)
{
    count = RH_MIN(count, mapper->settings->batch_rows - open->block.rows);
    size_t bytes = open->unmeasured, room = 0;
    do
        bytes += guess_bytes(open, &records[room++]);
    while (room < count && bytes < measuring_step(open));
    return room;
}

void rh_block_add_rows(rh_mapper *mapper, rh_open_block *open, const rh_record *records,
                       const uint32_t *numbers, size_t count)
{
    uint32_t *const to = (uint32_t *)rh_buf_reserve(&open->records, count * sizeof *to);
    size_t bytes = open->unmeasured;
    for (size_t i = 0; i < count; i++) {
        to[i] = numbers[i];
        bytes += guess_bytes(open, &records[i]);
    }
    open->records.len += count * sizeof *to;
    open->unmeasured = bytes;
    open->block.rows += count;
    if (open->block.rows == mapper->settings->batch_rows ||
        (bytes >= measuring_step(open) && measure(open) >= open->limit - open->limit / 8 * 2))
        hand_over(mapper, open);
}

void rh_blocks_free(rh_open_block *list)
{
    while (list) {
        rh_open_block *open = list;
        list = open->next;
        for (size_t i = 0; i < open->block.column_count; i++)
            rh_column_free(open->block.columns[i]);
        free(open->block.columns);
        rh_buf_free(&open->records);
        rh_buf_free(&open->key);
        free(open);
    }
}

/* A block keeps the memory of its largest piece, which over many tables would add up. */
static void trim_idle_blocks(rh_mapper *mapper, size_t bytes_in_use)
{
    size_t held = 0;
    for (size_t i = 0; i < mapper->lane_count; i++) {
        for (const rh_open_block *idle = mapper->lanes[i] ? mapper->lanes[i]->idle : NULL; idle;
             idle = idle->next)
            held += idle->most_bytes + idle->block.column_count * COLUMN_OVERHEAD;
    }
    for (size_t i = 0; i < mapper->lane_count && held > 3 * bytes_in_use + SPARE_BYTES; i++) {
        if (mapper->lanes[i]) {
            rh_blocks_free(mapper->lanes[i]->idle);
            mapper->lanes[i]->idle = NULL;
        }
    }
}

void rh_mapper_flush(rh_mapper *mapper)
{
    size_t columns = 0;
    while (mapper->first_open) {
        rh_open_block *open = mapper->first_open;
        rh_lane *lane = open->lane;
        mapper->first_open = open->next;
        hand_over(mapper, open);
        columns += open->block.column_count;
        rh_dict_truncate(&lane->block_keys, 0);
        lane->latest = NULL;
        /* They decide where runs end. */
        memset(lane->periods, 0, lane->plan->partition_count * sizeof *lane->periods);
        open->next = lane->idle;
        lane->idle = open;
    }
    trim_idle_blocks(mapper, mapper->piece_bytes + columns * COLUMN_OVERHEAD);
    mapper->open_count = mapper->piece_bytes = 0;
}
