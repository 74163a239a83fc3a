#include "wire/native_mixed.h"

enum { DYNAMIC_VERSION = 1, PLAIN_DISCRIMINATORS = 0 };

/* A Dynamic is a Variant of some of its types and of one choice that holds the others. */
typedef struct {
    const rh_strand *choices[RH_NO_CHOICE]; /* one of each type; NULL is that shared choice */
    size_t count;
    bool has_shared_values;
} choice_list;

rh_native_strands rh_native_strands_open(const rh_native_rows *owners)
{
    rh_native_strands s = {.owners = owners};
    if (owners->pass == RH_NATIVE_PREFIX)
        return s;
    s.choices = rh_realloc(NULL, owners->rows, sizeof *s.choices);
    if (owners->positions)
        s.ranks = rh_realloc(NULL, owners->rows, sizeof *s.ranks);
    return s;
}

void rh_native_strands_close(rh_native_strands *strands)
{
    free(strands->choices);
    free(strands->ranks);
}

void rh_native_write_shared(const rh_pick *pick, rh_buf *scratch, rh_buf *out)
{
    scratch->len = 0;
    rh_row_binary_write_typed(pick->values, pick->index, scratch);
    rh_add_string(out, rh_buf_str(scratch));
}

static const char *choice_name(const rh_strand *choice)
{
    return choice ? choice->values.type->name : "SharedVariant";
}

/* The list's count if the strand's type has no choice of its own. */
static size_t choice_of(const choice_list *list, const rh_strand *strand)
{
    size_t at = 0;
    while (at < list->count && !(list->choices[at] && list->choices[at]->shape == strand->shape))
        at++;
    return at;
}

static void insert_by_name(choice_list *list, const rh_strand *choice)
{
    size_t at = list->count++;
    for (; at && strcmp(choice_name(list->choices[at - 1]), choice_name(choice)) > 0; at--)
        list->choices[at] = list->choices[at - 1];
    list->choices[at] = choice;
}

static void list_choices(const rh_native_rows *owners, rh_strand *const *lists, choice_list *list)
{
    list->count = 0;
    list->has_shared_values = false;
    for (size_t i = 0; i < owners->store_count; i++) {
        for (const rh_strand *strand = lists[i]; strand; strand = strand->next) {
            if (!strand->values.rows || choice_of(list, strand) < list->count)
                continue;
            if (list->count < owners->stores[0]->type->max_types)
                insert_by_name(list, strand);
            else
                list->has_shared_values = true;
        }
    }
    insert_by_name(list, NULL);
}

static size_t shared_choice(const choice_list *list)
{
    size_t at = 0;
    while (list->choices[at])
        at++;
    return at;
}

static void write_discriminators(const rh_native_strands *s, const choice_list *list,
                                 rh_strand *const *lists)
{
    const rh_native_rows *owners = s->owners;
    uint8_t *const choices = memset(s->choices, RH_NO_CHOICE, owners->rows);
    for (uint32_t block = 0, first = 0; block < owners->store_count;
         first += owners->stores[block++]->rows) {
        for (const rh_strand *strand = lists[block]; strand; strand = strand->next) {
            const uint32_t count = strand->values.rows;
            const size_t own = choice_of(list, strand);
            const uint8_t choice = (uint8_t)(own < list->count ? own : shared_choice(list));
            const rh_buf rows = strand->rows;
            const uint32_t *const positions = owners->positions;
            for (uint32_t i = 0; i < count; i++)
                choices[rh_position(positions, first + rh_u32_at(&rows, i))] = choice;
        }
    }
    rh_buf_add(owners->out, choices, owners->rows);
}

static rh_strand *strand_of(rh_strand *first, rh_shape shape)
{
    while (first && first->shape != shape)
        first = first->next;
    return first;
}

/* A value's position is the count of rows before its own that have the same choice. */
static uint32_t *position_values(const rh_native_strands *s, rh_strand *const *lists, size_t choice,
                                 rh_shape shape, size_t count)
{
    const rh_native_rows *owners = s->owners;
    const uint8_t *const choices = s->choices;
    uint32_t *const ranks = s->ranks;
    for (uint32_t row = 0, rows = (uint32_t)owners->rows, rank = 0; row < rows; row++) {
        ranks[row] = rank;
        rank += choices[row] == choice;
    }
    uint32_t *const positions = rh_realloc(NULL, count, sizeof *positions), *next = positions;
    const uint32_t *of_owners = owners->positions;
    for (size_t i = 0; i < owners->store_count; of_owners += owners->stores[i++]->rows) {
        const rh_strand *strand = strand_of(lists[i], shape);
        const rh_buf rows = strand ? strand->rows : (rh_buf){0};
        for (size_t value = 0; value < rows.len / sizeof(uint32_t); value++)
            *next++ = ranks[of_owners[rh_u32_at(&rows, value)]];
    }
    return positions;
}

static void write_choice(const rh_native_strands *s, rh_strand *const *lists, size_t choice,
                         rh_shape shape)
{
    const size_t owner_count = s->owners->store_count;
    rh_native_rows values = *s->owners;
    values.stores = rh_alloc(owner_count, sizeof *values.stores);
    values.store_count = values.rows = 0;
    for (size_t i = 0; i < owner_count; i++) {
        rh_strand *strand = strand_of(lists[i], shape);
        if (strand) {
            values.stores[values.store_count++] = &strand->values;
            values.rows += strand->values.rows;
        }
    }
    uint32_t *positions = s->ranks ? position_values(s, lists, choice, shape, values.rows) : NULL;
    values.positions = positions;
    rh_native_write(&values);
    free(positions);
    free(values.stores);
}

static void write_shared_choice(const rh_native_strands *s, rh_strand *const *lists, size_t choice)
{
    const rh_native_rows *owners = s->owners;
    rh_picks *picks = rh_alloc(owners->store_count, sizeof *picks);
    for (size_t i = 0; i < owners->store_count; i++)
        picks[i] = rh_picks_of_strands(lists[i], owners->stores[i]->rows);
    rh_buf scratch = {0};
    rh_place *places = rh_native_places(owners);
    for (size_t row = 0; row < owners->rows; row++) {
        const rh_place at = places[row];
        if (s->choices[row] == choice)
            rh_native_write_shared(&picks[at.block].items[picks[at.block].starts[at.row]], &scratch,
                                   owners->out);
        rh_native_drain(owners);
    }
    free(places);
    rh_buf_free(&scratch);
    for (size_t i = 0; i < owners->store_count; i++)
        rh_picks_free(&picks[i]);
    free(picks);
}

static void write_variant(const rh_native_strands *s, const choice_list *list,
                          rh_strand *const *lists)
{
    const bool is_prefix = s->owners->pass == RH_NATIVE_PREFIX;
    if (is_prefix)
        rh_add_u64(s->owners->out, PLAIN_DISCRIMINATORS);
    else
        write_discriminators(s, list, lists);
    for (size_t i = 0; i < list->count; i++) {
        if (list->choices[i])
            write_choice(s, lists, i, list->choices[i]->shape);
        else if (list->has_shared_values && !is_prefix)
            write_shared_choice(s, lists, i);
    }
}

void rh_native_write_dynamic(const rh_native_strands *strands, rh_strand *const *lists)
{
    rh_buf *out = strands->owners->out;
    choice_list list;
    list_choices(strands->owners, lists, &list);
    if (strands->owners->pass == RH_NATIVE_PREFIX) {
        rh_add_u64(out, DYNAMIC_VERSION);
        rh_buf_add_varint(out, list.count - 1); /* the most that it may have */
        rh_buf_add_varint(out, list.count - 1);
        for (size_t i = 0; i < list.count; i++) {
            if (list.choices[i])
                rh_add_name(out, choice_name(list.choices[i]));
        }
    }
    write_variant(strands, &list, lists);
}

void rh_native_write_mixed(const rh_native_rows *rows)
{
    rh_strand **lists = rh_alloc(rows->store_count, sizeof *lists);
    for (size_t i = 0; i < rows->store_count; i++)
        lists[i] = rows->stores[i]->strands;
    rh_native_strands strands = rh_native_strands_open(rows);
    if (rows->stores[0]->type->kind == RH_TYPE_DYNAMIC) {
        rh_native_write_dynamic(&strands, lists);
    } else {
        choice_list list = {0};
        for (const rh_strand *choice = lists[0]; choice; choice = choice->next)
            list.choices[list.count++] = choice;
        write_variant(&strands, &list, lists);
    }
    rh_native_strands_close(&strands);
    free(lists);
}
