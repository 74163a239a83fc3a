/* JSON: a Dynamic column for each frequent path, and for each row a list of its other paths. */
#include "wire/native_mixed.h"

enum {
    OBJECT_VERSION = 0,
    /* The server keeps nine bytes for each path's column in each row. These bound how many such
     * cells an insert may make. */
    CELLS_PER_VALUE = 8,
    CELLS_ANYWAY = 4 << 20,
    /* Up to this many, a block is too small to tell which of its paths are rare. */
    SMALL_BLOCK_CELLS = 1 << 14,
};

typedef struct {
    rh_str name;
    size_t values;
    uint32_t number; /* in `names` */
} candidate;

typedef struct {
    rh_dict names;
    candidate *paths; /* those with a column of their own come first, by name */
    size_t own_count;
    uint32_t *columns; /* for each of `names`, its place in `paths` */
} path_plan;

static bool is_sparse(size_t values, size_t paths, size_t rows)
{
    return paths * rows > SMALL_BLOCK_CELLS && !rh_is_dense(values, paths * rows);
}

static bool deserves_column(size_t values, size_t rows, bool sparse)
{
    return values && (!sparse || rh_is_dense(values, rows));
}

static bool block_is_sparse(const rh_store *store)
{
    const rh_object *object = store->object;
    size_t values = 0;
    for (size_t i = 0; i < object->open_count; i++)
        values += rh_path_values(object->open[i]);
    return is_sparse(values, object->open_count, store->rows);
}

static void name_candidates(const rh_store *store, rh_dict *names)
{
    const bool sparse = block_is_sparse(store);
    for (size_t i = 0; i < store->object->open_count; i++) {
        const rh_path *path = store->object->open[i];
        if (deserves_column(rh_path_values(path), store->rows, sparse))
            rh_dict_add(names, path->name);
    }
}

/* Gives the values of all paths. One that was spilled anywhere counts none, and so is shared. */
static size_t count_values(const rh_native_rows *rows, path_plan *plan)
{
    size_t total = 0;
    for (size_t block = 0; block < rows->store_count; block++) {
        const rh_object *object = rows->stores[block]->object;
        for (size_t i = 0; i < object->open_count; i++) {
            const uint32_t number = rh_dict_find(&plan->names, object->open[i]->name);
            total += rh_path_values(object->open[i]);
            if (number != RH_DICT_MISSING)
                plan->paths[number].values += rh_path_values(object->open[i]);
        }
    }
    for (size_t block = 0; block < rows->store_count; block++) {
        const rh_store *spilled = &rows->stores[block]->object->spill.paths;
        for (uint32_t i = 0; i < spilled->rows; i++) {
            const uint32_t number = rh_dict_find(&plan->names, rh_store_bytes_at(spilled, i));
            if (number != RH_DICT_MISSING)
                plan->paths[number].values = 0;
        }
    }
    return total;
}

static int by_name(const void *left, const void *right)
{
    return rh_str_compare(((const candidate *)left)->name, ((const candidate *)right)->name);
}

static int by_frequency(const void *left, const void *right)
{
    const size_t a = ((const candidate *)left)->values, b = ((const candidate *)right)->values;
    return a != b ? (a < b) - (a > b) : by_name(left, right);
}

static path_plan plan_paths(const rh_native_rows *rows)
{
    path_plan plan = {0};
    for (size_t block = 0; block < rows->store_count; block++)
        name_candidates(rows->stores[block], &plan.names);
    const uint32_t count = plan.names.count;
    plan.paths = rh_alloc(count + 1, sizeof *plan.paths);
    for (uint32_t i = 0; i < count; i++)
        plan.paths[i] = (candidate){rh_dict_key(&plan.names, i), 0, i};
    const size_t values = count_values(rows, &plan),
                 cells = CELLS_ANYWAY + CELLS_PER_VALUE * values;
    const bool sparse = is_sparse(values, count, rows->rows);
    const size_t most = RH_MIN(rows->stores[0]->type->max_paths, cells / (rows->rows + 1));
    qsort(plan.paths, count, sizeof *plan.paths, by_frequency);
    while (plan.own_count < most &&
           deserves_column(plan.paths[plan.own_count].values, rows->rows, sparse))
        plan.own_count++;
    qsort(plan.paths, plan.own_count, sizeof *plan.paths, by_name);
    plan.columns = rh_alloc(count + 1, sizeof *plan.columns);
    for (uint32_t i = 0; i < count; i++)
        plan.columns[plan.paths[i].number] = i;
    return plan;
}

/* The plan's own_count if it has none. */
static size_t column_of(const path_plan *plan, const rh_path *path)
{
    const uint32_t number = rh_dict_find(&plan->names, path->name);
    return number == RH_DICT_MISSING ? plan->own_count
                                     : RH_MIN(plan->columns[number], plan->own_count);
}

static void write_own_columns(const rh_native_rows *rows, const path_plan *plan)
{
    const size_t blocks = rows->store_count;
    /* A last set of lists takes the paths that have no column. */
    rh_strand **lists = rh_alloc((plan->own_count + 1) * blocks, sizeof *lists);
    for (size_t block = 0; block < blocks; block++) {
        const rh_object *object = rows->stores[block]->object;
        for (size_t i = 0; i < object->open_count; i++)
            lists[column_of(plan, object->open[i]) * blocks + block] = object->open[i]->strands;
    }
    rh_native_strands strands = rh_native_strands_open(rows);
    for (size_t i = 0; i < plan->own_count; i++)
        rh_native_write_dynamic(&strands, lists + i * blocks);
    rh_native_strands_close(&strands);
    free(lists);
}

static int by_path(const void *left, const void *right)
{
    return rh_str_compare(((const rh_pick *)left)->path, ((const rh_pick *)right)->path);
}

/* Each row's are in the order of their paths. */
static rh_picks pick_shared(const rh_store *store, const path_plan *plan)
{
    const rh_object *object = store->object;
    rh_path **shared = rh_alloc(object->open_count + 1, sizeof *shared);
    size_t count = 0;
    for (size_t i = 0; i < object->open_count; i++) {
        if (column_of(plan, object->open[i]) == plan->own_count)
            shared[count++] = object->open[i];
    }
    const rh_picks picks = rh_picks_of_paths(store, shared, count);
    for (uint32_t row = 0; row < store->rows; row++) {
        const size_t in_row = picks.starts[row + 1] - picks.starts[row];
        if (in_row > 1)
            qsort(picks.items + picks.starts[row], in_row, sizeof *picks.items, by_path);
    }
    free(shared);
    return picks;
}

static void write_shared_paths(const rh_native_rows *rows, const path_plan *plan)
{
    enum { ENDS, NAMES, VALUES };
    rh_picks *picks = rh_alloc(rows->store_count, sizeof *picks);
    for (size_t i = 0; i < rows->store_count; i++)
        picks[i] = pick_shared(rows->stores[i], plan);
    rh_buf scratch = {0};
    rh_place *places = rh_native_places(rows);
    uint64_t end = 0;
    for (int stream = ENDS; stream <= VALUES && (stream == ENDS || end); stream++) {
        for (size_t row = 0; row < rows->rows; row++) {
            const rh_place at = places[row];
            const uint32_t *starts = picks[at.block].starts + at.row;
            if (stream == ENDS)
                rh_add_u64(rows->out, end += starts[1] - starts[0]);
            for (uint32_t i = starts[0]; stream == NAMES && i < starts[1]; i++)
                rh_add_string(rows->out, picks[at.block].items[i].path);
            for (uint32_t i = starts[0]; stream == VALUES && i < starts[1]; i++)
                rh_native_write_shared(&picks[at.block].items[i], &scratch, rows->out);
            rh_native_drain(rows);
        }
    }
    free(places);
    rh_buf_free(&scratch);
    for (size_t i = 0; i < rows->store_count; i++)
        rh_picks_free(&picks[i]);
    free(picks);
}

void rh_native_write_object(const rh_native_rows *rows)
{
    path_plan plan = plan_paths(rows);
    if (rows->pass == RH_NATIVE_PREFIX) {
        rh_add_u64(rows->out, OBJECT_VERSION);
        rh_buf_add_varint(rows->out, plan.own_count); /* the most that it may have */
        rh_buf_add_varint(rows->out, plan.own_count);
        for (size_t i = 0; i < plan.own_count; i++)
            rh_add_string(rows->out, plan.paths[i].name);
    }
    for (size_t i = 0; i < rows->stores[0]->type->child_count; i++)
        rh_native_write_part(rows, i);
    write_own_columns(rows, &plan);
    if (rows->pass == RH_NATIVE_VALUES)
        write_shared_paths(rows, &plan);
    rh_dict_free(&plan.names);
    free(plan.paths);
    free(plan.columns);
}
