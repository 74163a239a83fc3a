#include "wire/native.h"

#include "column/picks.h"

enum {
    DICTIONARY_VERSION = 1,
    /* The keys follow, and replace those of the block before. */
    DICTIONARY_HAS_KEYS = 1 << 9 | 1 << 10,
    DRAIN_BYTES = 256 << 10,
    /* A shorter run is cheaper to copy than to keep track of. */
    LEAST_LENT_BYTES = 2048,
    OFFSETS_PER_DRAIN = 4096,
};

void rh_native_drain(const rh_native_rows *s)
{
    if (s->drain && s->out->len >= DRAIN_BYTES)
        s->drain->take(s->drain->context, s->out);
}

rh_place *rh_native_places(const rh_native_rows *s)
{
    rh_place *places = rh_realloc(NULL, s->rows, sizeof *places);
    for (uint32_t block = 0, first = 0; block < s->store_count; first += s->stores[block++]->rows) {
        for (uint32_t row = 0; row < s->stores[block]->rows; row++)
            places[rh_position(s->positions, first + row)] = (rh_place){block, row};
    }
    return places;
}

static void write_nulls(const rh_native_rows *s, const rh_buf *nulls)
{
    char *const map = rh_add_filled(s->out, 0, s->rows);
    const uint32_t *const positions = s->positions;
    for (size_t i = 0, first = 0; i < s->store_count; first += s->stores[i++]->rows) {
        const rh_str marks = rh_buf_str(&nulls[i]);
        for (size_t row = 0; row < marks.len; row++)
            map[rh_position(positions, first + row)] = marks.ptr[row];
    }
}

static bool can_lend(const rh_native_rows *s, size_t size)
{
    return s->drain && s->drain->borrow && size >= LEAST_LENT_BYTES;
}

static void write_in_turn(const rh_native_rows *s)
{
    for (size_t i = 0; i < s->store_count; i++) {
        const rh_str bytes = rh_buf_str(&s->stores[i]->data);
        if (can_lend(s, bytes.len)) {
            s->drain->take(s->drain->context, s->out);
            s->drain->borrow(s->drain->context, bytes, NULL);
        } else {
            rh_buf_add_str(s->out, bytes);
            rh_native_drain(s);
        }
    }
}

static bool fits_scratch(const rh_native_rows *s, size_t size)
{
    return s->order && size <= s->order->scratch_bytes;
}

static void *take_scratch(const rh_native_rows *s, size_t size)
{
    return fits_scratch(s, size) ? s->order->scratch : rh_realloc(NULL, size + RH_PADDING, 1);
}

static void release_scratch(const rh_native_rows *s, void *scratch, size_t size)
{
    if (!fits_scratch(s, size))
        free(scratch);
}

static void lend_gather(const rh_native_rows *s, rh_gather gather, size_t size)
{
    const size_t list_bytes = s->store_count * sizeof *s->stores;
    rh_gather *kept = s->drain->room(s->drain->context, sizeof *kept + list_bytes);
    *kept = gather;
    kept->stores = memcpy(kept + 1, s->stores, list_bytes);
    s->drain->take(s->drain->context, s->out);
    s->drain->borrow(s->drain->context, (rh_str){NULL, size}, kept);
}

static void write_in_order(const rh_native_rows *s)
{
    rh_gather gather = {s->stores, s->store_count, s->positions, s->rows, s->order->scratch};
    size_t size = 0;
    for (size_t i = 0; i < s->store_count; i++)
        size += s->stores[i]->data.len;
    const size_t needed = rh_gather_scratch_bytes(&gather);
    /* The positions of nested values do not last. */
    if (fits_scratch(s, needed) && can_lend(s, size) && s->positions == s->order->positions) {
        lend_gather(s, gather, size);
        return;
    }
    gather.scratch = take_scratch(s, needed);
    for (size_t row = 0; row < s->rows; rh_native_drain(s)) {
        const size_t before = s->out->len;
        const rh_str values = rh_gather_some(&gather, &row, s->out);
        if (s->out->len == before)
            rh_buf_add_str(s->out, values);
    }
    release_scratch(s, gather.scratch, needed);
}

static void write_keys(const rh_dict *keys, uint32_t width, bool nullable, rh_buf *out)
{
    rh_add_u64(out, keys->count + nullable);
    /* The first key stands for NULL, whatever it holds. */
    if (nullable)
        rh_add_filled(out, 0, RH_MAX(width, 1));
    for (uint32_t i = 0; i < keys->count; i++) {
        if (width)
            rh_buf_add_str(out, rh_dict_key(keys, i));
        else
            rh_add_string(out, rh_dict_key(keys, i));
    }
}

static bool has_keys(const rh_store *store)
{
    return store->layout == RH_LAYOUT_DICTIONARY;
}

/* Gives, for each store, the numbers that its keys have in `all`, counted from `first`. Where a
 * store has no keys, each row is one. */
static uint32_t **join_keys(const rh_native_rows *s, uint32_t first, rh_dict *all, rh_arena *arena)
{
    uint32_t **numbers = rh_arena_alloc(arena, s->store_count * sizeof *numbers);
    for (size_t i = 0; i < s->store_count; i++) {
        const rh_store *store = s->stores[i];
        const uint32_t count = has_keys(store) ? store->keys.count : store->rows;
        numbers[i] = rh_arena_alloc(arena, count * sizeof **numbers);
        for (uint32_t key = 0; key < count; key++)
            numbers[i][key] =
                first + rh_dict_add_padded(all, has_keys(store) ? rh_dict_key(&store->keys, key)
                                                                : rh_store_text_at(store, key));
    }
    return numbers;
}

static RH_INLINE void write_numbers(const rh_native_rows *s, uint32_t *const *numbers,
                                    const rh_buf *nulls, size_t width)
{
    char *const to = rh_buf_reserve(s->out, s->rows * width);
    s->out->len += s->rows * width;
    const uint32_t *const positions = s->positions;
    for (size_t i = 0, first = 0; i < s->store_count; first += s->stores[i++]->rows) {
        const uint32_t *const own = has_keys(s->stores[i])
                                        ? (const uint32_t *)s->stores[i]->data.data
                                        : NULL,
                              *const joined = numbers[i];
        for (size_t row = 0, rows = s->stores[i]->rows; row < rows; row++)
            memcpy(to + rh_position(positions, first + row) * width, &joined[own ? own[row] : row],
                   width);
        for (size_t row = 0; nulls && row < nulls[i].len; row++) {
            if (nulls[i].data[row])
                memset(to + rh_position(positions, first + row) * width, 0, width);
        }
    }
}

static void write_dictionary(const rh_native_rows *s, const rh_buf *nulls)
{
    const bool nullable = nulls;
    rh_dict keys = {0};
    rh_arena arena = {0};
    uint32_t *const *numbers = join_keys(s, nullable, &keys, &arena);
    const uint32_t count = keys.count + nullable;
    const unsigned width_log = count <= 1 << 8 ? 0 : count <= 1 << 16 ? 1 : 2;
    rh_add_u64(s->out, DICTIONARY_HAS_KEYS | width_log);
    write_keys(&keys, s->stores[0]->type->width, nullable, s->out);
    rh_add_u64(s->out, s->rows);
    if (width_log == 0)
        write_numbers(s, numbers, nulls, sizeof(uint8_t));
    else if (width_log == 1)
        write_numbers(s, numbers, nulls, sizeof(uint16_t));
    else
        write_numbers(s, numbers, nulls, sizeof(uint32_t));
    rh_arena_free(&arena);
    rh_dict_free(&keys);
}

/* `starts` has where each row that is written begins among the elements. */
static uint32_t *position_elements(const rh_native_rows *s, const uint32_t *starts)
{
    /* So many are written whatever the length, which saves a branch that is hard to predict. */
    enum { FEW = 4 };
    uint32_t *const elements = rh_realloc(NULL, starts[s->rows] + FEW, sizeof *elements);
    const uint32_t *position = s->positions;
    uint32_t *to = elements;
    for (size_t i = 0; i < s->store_count; i++) {
        for (uint32_t row = 0, rows = s->stores[i]->rows; row < rows; row++, position++) {
            const uint32_t first = starts[*position], length = starts[*position + 1] - first;
            for (uint32_t element = 0; element < FEW; element++)
                to[element] = first + element;
            for (uint32_t element = FEW; RH_UNLIKELY(element < length); element++)
                to[element] = first + element;
            to += length;
        }
    }
    return elements;
}

/* Writes where each row ends. If the rows have positions, gives those of their elements. */
static uint32_t *write_offsets(const rh_native_rows *s)
{
    const size_t rows = s->rows;
    const uint32_t *const positions = s->positions;
    uint32_t *const starts = take_scratch(s, (rows + 1) * sizeof *starts);
    for (size_t i = 0, first = 0; i < s->store_count; first += s->stores[i++]->rows) {
        const uint32_t *const ends = (const uint32_t *)s->stores[i]->ends.data;
        for (uint32_t row = 0, own = s->stores[i]->rows, start = 0; row < own; start = ends[row++])
            starts[rh_position(positions, first + row) + 1] = ends[row] - start;
    }
    uint64_t end = starts[0] = 0;
    for (size_t row = 0; row < rows; rh_native_drain(s)) {
        const size_t count = RH_MIN(rows - row, OFFSETS_PER_DRAIN);
        char *to = rh_buf_reserve(s->out, count * sizeof end);
        s->out->len += count * sizeof end;
        for (const size_t last = row + count; row < last; to += sizeof end) {
            end += starts[++row];
            starts[row] = (uint32_t)end;
            memcpy(to, &end, sizeof end);
        }
    }
    uint32_t *elements = positions ? position_elements(s, starts) : NULL;
    release_scratch(s, starts, (rows + 1) * sizeof *starts);
    return elements;
}

void rh_native_write_part(const rh_native_rows *s, size_t part)
{
    rh_native_rows parts = *s;
    parts.stores = rh_alloc(s->store_count, sizeof *parts.stores);
    parts.rows = 0;
    for (size_t i = 0; i < s->store_count; i++) {
        parts.stores[i] = &s->stores[i]->parts[part];
        parts.rows += parts.stores[i]->rows;
    }
    rh_native_write(&parts);
    free(parts.stores);
}

static void write_parts(const rh_native_rows *s)
{
    rh_native_rows parts = *s;
    uint32_t *elements = NULL;
    if (s->stores[0]->layout == RH_LAYOUT_LIST)
        parts.positions = elements = s->pass == RH_NATIVE_VALUES ? write_offsets(s) : NULL;
    for (size_t i = 0; i < s->stores[0]->type->child_count; i++)
        rh_native_write_part(&parts, i);
    free(elements);
}

static void write_values(const rh_native_rows *s, const rh_buf *defaults)
{
    const rh_store *first = s->stores[0];
    rh_buf *own = first->type->nullable ? rh_alloc(s->store_count, sizeof *own) : NULL;
    for (size_t i = 0; own && i < s->store_count; i++)
        own[i] = s->stores[i]->nulls;
    const rh_buf *nulls = own ? own : defaults;
    if (first->type->low_cardinality) {
        write_dictionary(s, nulls);
    } else {
        if (nulls)
            write_nulls(s, nulls);
        if (first->layout == RH_LAYOUT_FIXED || first->layout == RH_LAYOUT_STRING)
            (s->positions ? write_in_order : write_in_turn)(s);
    }
    free(own);
    rh_native_drain(s);
}

/* `defaults`, if not NULL, has for each store the rows to send as NULL although it holds none. */
static void write_pass(const rh_native_rows *s, const rh_buf *defaults)
{
    const rh_store_layout layout = s->stores[0]->layout;
    if (s->pass == RH_NATIVE_VALUES) {
        if (!s->rows)
            return;
        write_values(s, defaults);
    } else if (s->stores[0]->type->low_cardinality) {
        rh_add_u64(s->out, DICTIONARY_VERSION);
    }
    if (layout == RH_LAYOUT_MIXED)
        rh_native_write_mixed(s);
    else if (layout == RH_LAYOUT_OBJECT)
        rh_native_write_object(s);
    else
        write_parts(s);
}

void rh_native_write(const rh_native_rows *rows)
{
    write_pass(rows, NULL);
}

static void write_column(rh_native_rows s, const rh_block *blocks, size_t column)
{
    rh_buf *defaults = rh_alloc(s.store_count, sizeof *defaults);
    bool asks_for_default = false;
    for (size_t i = 0; i < s.store_count; i++) {
        s.stores[i] = &blocks[i].columns[column]->store;
        defaults[i] = blocks[i].columns[column]->defaults;
        asks_for_default |= defaults[i].len > 0;
    }
    const rh_column_spec *spec = blocks->columns[column]->family.spec;
    rh_add_name(s.out, spec->name);
    if (asks_for_default) {
        /* The server gives the DEFAULT for a NULL that the column cannot hold. */
        char *name =
            rh_format(spec->type->low_cardinality ? "LowCardinality(Nullable(%s))" : "Nullable(%s)",
                      spec->type->plain_name);
        rh_add_name(s.out, name);
        free(name);
    } else {
        rh_add_name(s.out, spec->type->name);
    }
    s.pass = RH_NATIVE_PREFIX;
    write_pass(&s, NULL);
    s.pass = RH_NATIVE_VALUES;
    write_pass(&s, asks_for_default ? defaults : NULL);
    free(defaults);
}

static void write_block(rh_native_rows s, const rh_block *blocks)
{
    s.stores = rh_alloc(s.store_count, sizeof *s.stores);
    for (size_t i = 0; i < s.store_count; i++)
        s.rows += blocks[i].rows;
    rh_buf_add_varint(s.out, blocks->column_count);
    rh_buf_add_varint(s.out, s.rows);
    for (size_t column = 0; column < blocks->column_count; column++)
        write_column(s, blocks, column);
    free(s.stores);
}

void rh_native_write_block(const rh_block *block, rh_buf *out)
{
    write_block((rh_native_rows){.store_count = 1, .out = out}, block);
}

static rh_native_order order_rows(const rh_block *blocks, size_t count, rh_sort_key key,
                                  const rh_drain *drain)
{
    if (!key.count)
        return (rh_native_order){0};
    size_t rows = 0;
    for (size_t i = 0; i < count; i++)
        rows += blocks[i].rows;
    rh_native_order order = {.scratch_bytes = rows * RH_ORDER_SCRATCH_PER_ROW};
    order.scratch =
        drain->room(drain->context, order.scratch_bytes + rows * sizeof *order.positions);
    uint32_t *const positions = (uint32_t *)(order.scratch + order.scratch_bytes);
    if (rh_blocks_order(blocks, count, key, (uint64_t *)order.scratch, positions))
        order.positions = positions;
    return order;
}

void rh_wire_write_merged(const rh_block *blocks, size_t count, rh_sort_key key, rh_drain drain)
{
    rh_buf out = {0};
    const rh_native_order order = order_rows(blocks, count, key, &drain);
    write_block((rh_native_rows){.store_count = count,
                                 .positions = order.positions,
                                 .out = &out,
                                 .drain = &drain,
                                 .order = &order},
                blocks);
    drain.take(drain.context, &out);
    /* A frozen block goes with its arena, which does not hold what writing it has cached. */
    for (size_t i = 0; i < count; i++)
        for (size_t column = 0; column < blocks[i].column_count; column++)
            rh_picks_forget_all(&blocks[i].columns[column]->store);
    rh_buf_free(&out);
}
