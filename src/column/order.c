/* As many of the key's columns as fit are packed into one number, by which the rows are sorted. A
 * wider key takes several sorts, from its last columns to its first. */
#include "column/contents.h"
#include "column/frozen.h"
#include "column/sort.h"

/* Texts are sorted by comparing the distinct ones, which pays only if they repeat. */
enum { MOST_TEXTS = 1 << 14 };

typedef struct {
    const rh_block *blocks;
    size_t block_count, rows;
    rh_keyed_rows sorted, spare;
    unsigned packed_bits; /* of the keys in `sorted`, which are then still in the order of input */
    bool moved;
} sorting;

static bool is_text(const rh_type *type)
{
    return type->kind == RH_TYPE_STRING || type->kind == RH_TYPE_FIXED_STRING;
}

static bool is_signed(const rh_type *type)
{
    return type->kind == RH_TYPE_INT || type->kind == RH_TYPE_DECIMAL ||
           type->kind == RH_TYPE_ENUM || type->kind == RH_TYPE_DATE32 ||
           type->kind == RH_TYPE_DATETIME64;
}

bool rh_type_can_sort(const rh_type *type)
{
    return !type->nullable && (is_text(type) || (type->width && type->width <= sizeof(uint64_t) &&
                                                 type->kind != RH_TYPE_FLOAT));
}

static const rh_store *store_of(const sorting *s, size_t block, uint32_t column)
{
    return &s->blocks[block].columns[column]->store;
}

static void read_numbers(const sorting *s, uint32_t column, uint64_t *key)
{
    const rh_type *type = store_of(s, 0, column)->type;
    const uint64_t mask = UINT64_MAX >> (64 - 8 * type->width);
    const uint64_t sign = is_signed(type) ? mask / 2 + 1 : 0;
    const size_t width = type->width;
    for (size_t block = 0; block < s->block_count; block++) {
        const rh_store *store = store_of(s, block, column);
        const char *const data = store->layout == RH_LAYOUT_FIXED ? store->data.data : NULL;
        for (uint32_t row = 0, rows = store->rows; row < rows; row++) {
            uint64_t word;
            memcpy(&word, data ? data + row * width : rh_store_bytes_at(store, row).ptr,
                   sizeof word);
            *key++ = (word & mask) ^ sign;
        }
    }
}

static int by_text(const void *left, const void *right, void *texts)
{
    return rh_str_compare(rh_dict_key(texts, *(const uint32_t *)left),
                          rh_dict_key(texts, *(const uint32_t *)right));
}

static void number_texts(const rh_store *store, rh_dict *texts, uint32_t *scratch, uint64_t *keys)
{
    if (store->layout != RH_LAYOUT_DICTIONARY) {
        for (uint32_t row = 0; row < store->rows && texts->count <= MOST_TEXTS; row++)
            keys[row] = rh_dict_add_padded(texts, rh_store_bytes_at(store, row));
        return;
    }
    for (uint32_t i = 0; i < store->keys.count; i++)
        scratch[i] = rh_dict_add_padded(texts, rh_dict_key(&store->keys, i));
    for (uint32_t row = 0; row < store->rows; row++)
        keys[row] = scratch[rh_u32_at(&store->data, row)];
}

/* Each row's key is its text's rank. */
static bool read_texts(const sorting *s, uint32_t column, uint64_t *keys)
{
    rh_dict texts = {0};
    uint32_t *numbers = rh_realloc(NULL, 2 * MOST_TEXTS, sizeof *numbers);
    bool few = true;
    for (size_t block = 0, row = 0; few && block < s->block_count; row += s->blocks[block++].rows) {
        const rh_store *store = store_of(s, block, column);
        if (store->keys.count <= MOST_TEXTS)
            number_texts(store, &texts, numbers, keys + row);
        few = store->keys.count <= MOST_TEXTS && texts.count <= MOST_TEXTS;
    }
    if (few) {
        uint32_t *ranks = numbers + MOST_TEXTS;
        for (uint32_t i = 0; i < texts.count; i++)
            numbers[i] = i;
        qsort_r(numbers, texts.count, sizeof *numbers, by_text, &texts);
        for (uint32_t i = 0; i < texts.count; i++)
            ranks[numbers[i]] = i;
        for (size_t row = 0, rows = s->rows; row < rows; row++)
            keys[row] = ranks[keys[row]];
    }
    free(numbers);
    rh_dict_free(&texts);
    return few;
}

/* Only the server knows such a row's key, so a sort could move it past a row with an equal one. */
static bool asks_for_default(const sorting *s, uint32_t column)
{
    for (size_t block = 0; block < s->block_count; block++) {
        if (rh_column_asks_for_default(s->blocks[block].columns[column]))
            return true;
    }
    return false;
}

/* Gives each row its key in this column; false if it has none to sort by. */
static bool read_keys(const sorting *s, uint32_t column, uint64_t *keys)
{
    if (asks_for_default(s, column))
        return false;
    if (is_text(store_of(s, 0, column)->type))
        return read_texts(s, column, keys);
    read_numbers(s, column, keys);
    return true;
}

static void sort_by_packed(sorting *s)
{
    if (s->moved) {
        uint64_t *const packed = s->sorted.keys;
        for (size_t i = 0; i < s->rows; i++)
            s->spare.keys[i] = packed[s->sorted.numbers[i]];
        s->sorted.keys = s->spare.keys;
        s->spare.keys = packed;
    }
    s->moved |= rh_sort_rows(s->sorted, s->spare, s->rows);
    s->packed_bits = 0;
}

/* Puts the keys in `spare` above those packed so far. False if they do not fit. */
static bool pack(sorting *s)
{
    uint64_t *const packed = s->sorted.keys;
    const uint64_t *const keys = s->spare.keys;
    const rh_key_range range = rh_range_of(keys, s->rows);
    const unsigned below = s->packed_bits;
    if (below + range.bits > 64)
        return false;
    for (size_t row = 0, rows = s->rows; row < rows; row++)
        packed[row] = (keys[row] - range.lowest) << below | (below ? packed[row] : 0);
    s->packed_bits += range.bits;
    return true;
}

/* False if the rows are to stay as they are. */
static bool sort_by_key(sorting *s, rh_sort_key key)
{
    for (uint32_t row = 0, rows = (uint32_t)s->rows; row < rows; row++)
        s->sorted.numbers[row] = row;
    for (size_t left = key.count; left;) {
        if (!read_keys(s, key.columns[left - 1], s->spare.keys))
            return false;
        if (pack(s))
            left--;
        else
            sort_by_packed(s);
    }
    sort_by_packed(s);
    return s->moved;
}

bool rh_blocks_order(const rh_block *blocks, size_t count, rh_sort_key key, uint64_t *scratch,
                     uint32_t *positions)
{
    sorting s = {.blocks = blocks, .block_count = count};
    for (size_t block = 0; block < count; block++)
        s.rows += blocks[block].rows;
    s.sorted.keys = scratch;
    s.sorted.numbers = (uint32_t *)(scratch + 2 * s.rows);
    s.spare = (rh_keyed_rows){scratch + s.rows, positions};
    if (!sort_by_key(&s, key))
        return false;
    for (uint32_t i = 0, rows = (uint32_t)s.rows; i < rows; i++)
        positions[s.sorted.numbers[i]] = i;
    return true;
}
