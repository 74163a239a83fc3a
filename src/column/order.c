/* Rows are sorted by the key's first column, then those that tie by the next, and so on. */
#include "column/contents.h"
#include "column/sort.h"

/* Texts are sorted by comparing the distinct ones, which pays only if they repeat. */
enum { MOST_TEXTS = 1 << 14 };

typedef struct {
    const rh_block *blocks;
    size_t block_count, rows;
    size_t *first_rows; /* of each block, counted through them all */
    rh_keyed_rows sorted, spare;
    uint32_t *ties; /* where each run of rows that tie so far ends */
    size_t tie_count;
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
            memcpy(&word, data ? data + row * width : rh_store_bytes_at(store, row).ptr, sizeof word);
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
            keys[row] = rh_dict_add(texts, rh_store_bytes_at(store, row));
        return;
    }
    for (uint32_t i = 0; i < store->keys.count; i++)
        scratch[i] = rh_dict_add(texts, rh_dict_key(&store->keys, i));
    for (uint32_t row = 0; row < store->rows; row++)
        keys[row] = scratch[rh_u32_at(&store->data, row)];
}

/* Each row's key is its text's rank. */
static bool read_texts(const sorting *s, uint32_t column, uint64_t *keys)
{
    rh_dict texts = {0};
    uint32_t *numbers = rh_realloc(NULL, 2 * MOST_TEXTS, sizeof *numbers);
    bool few = true;
    for (size_t block = 0; few && block < s->block_count; block++) {
        const rh_store *store = store_of(s, block, column);
        if (store->keys.count <= MOST_TEXTS)
            number_texts(store, &texts, numbers, keys + s->first_rows[block]);
        few = store->keys.count <= MOST_TEXTS && texts.count <= MOST_TEXTS;
    }
    if (few) {
        uint32_t *ranks = numbers + MOST_TEXTS;
        for (uint32_t i = 0; i < texts.count; i++)
            numbers[i] = i;
        qsort_r(numbers, texts.count, sizeof *numbers, by_text, &texts);
        for (uint32_t i = 0; i < texts.count; i++)
            ranks[numbers[i]] = i;
        for (size_t row = 0, rows = s->rows; row < rows; row++) keys[row] = ranks[keys[row]];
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
static bool read_keys(const sorting *s, uint32_t column, bool moved)
{
    uint64_t *const in_turn = moved ? s->spare.keys : s->sorted.keys;
    if (asks_for_default(s, column))
        return false;
    if (!is_text(store_of(s, 0, column)->type))
        read_numbers(s, column, in_turn);
    else if (!read_texts(s, column, in_turn))
        return false;
    const rh_place *const places = s->sorted.places;
    for (size_t i = 0, rows = moved ? s->rows : 0; i < rows; i++)
        s->sorted.keys[i] = in_turn[s->first_rows[places[i].block] + places[i].row];
    return true;
}

/* False if they were in order already. */
static bool sort_ties(const sorting *s)
{
    bool moved = false;
    for (size_t tie = 0, first = 0; tie < s->tie_count; first = s->ties[tie++]) {
        const rh_keyed_rows tied = {s->sorted.keys + first, s->sorted.places + first};
        moved |= rh_sort_rows(tied, s->spare, s->ties[tie] - first);
    }
    return moved;
}

static void split_ties(sorting *s)
{
    uint32_t *const ends = rh_realloc(NULL, s->rows + 1, sizeof *ends);
    const uint64_t *const keys = s->sorted.keys;
    size_t count = 0;
    for (uint32_t tie = 0, row = 0; tie < s->tie_count; tie++) {
        for (const uint32_t end = s->ties[tie]; ++row < end;) {
            if (keys[row] != keys[row - 1])
                ends[count++] = row;
        }
        ends[count++] = row;
    }
    free(s->ties);
    s->ties = ends;
    s->tie_count = count;
}

/* False if the rows are to stay as they are. */
static bool sort_by_key(sorting *s, rh_sort_key key)
{
    rh_place *place = s->sorted.places;
    for (uint32_t block = 0; block < s->block_count; block++) {
        for (uint32_t row = 0, rows = (uint32_t)s->blocks[block].rows; row < rows; row++)
            *place++ = (rh_place){block, row};
    }
    *RH_PUSH(s->ties, s->tie_count) = (uint32_t)s->rows;
    bool moved = false;
    for (size_t i = 0; i < key.count; i++) {
        if (i)
            split_ties(s);
        if (!read_keys(s, key.columns[i], moved))
            return false;
        moved |= sort_ties(s);
    }
    return moved;
}

rh_place *rh_blocks_order(const rh_block *blocks, size_t count, rh_sort_key key)
{
    if (!key.count)
        return NULL;
    sorting s = {.blocks = blocks, .block_count = count};
    s.first_rows = rh_alloc(count, sizeof *s.first_rows);
    for (size_t block = 0; block < count; s.rows += blocks[block++].rows)
        s.first_rows[block] = s.rows;
    rh_keyed_rows *const both[] = {&s.sorted, &s.spare};
    for (size_t i = 0; i < RH_COUNT_OF(both); i++) {
        both[i]->keys = rh_realloc(NULL, s.rows, sizeof *both[i]->keys);
        both[i]->places = rh_realloc(NULL, s.rows, sizeof *both[i]->places);
    }
    const bool moved = s.rows > 1 && sort_by_key(&s, key);
    free(s.first_rows);
    free(s.ties);
    free(s.sorted.keys);
    free(s.spare.keys);
    free(s.spare.places);
    if (moved)
        return s.sorted.places;
    free(s.sorted.places);
    return NULL;
}
