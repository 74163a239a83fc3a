#include "job/infer/infer.h"

#include "base/json_text.h"
#include "config/value.h"
#include "job/infer/type.h"
#include "map/time_fields.h"

#include <ctype.h>

enum {
    MOST_COLUMNS = 300,
    RAREST = 200, /* a field in fewer than one record of so many gets no column */
};

static bool is_printable(const char *name)
{
    for (const unsigned char *c = (const unsigned char *)name; *c; c++)
        if (iscntrl(*c) || (c[0] == 0xc2 && c[1] < 0xa0))
            return false;
    return rh_utf8_valid(rh_str_of(name));
}

/* Whether a directive can spell the path as it is. */
static bool is_plain(const char *path)
{
    for (const char *c = path; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("_.@-", *c))
            return false;
    return true;
}

/* Whether a field above this one has a column: one whose kinds include `kinds`. */
static bool lies_below_column(const rh_sample *sample, const char *path, unsigned kinds)
{
    for (const char *dot = strchr(path, '.'); dot; dot = strchr(dot + 1, '.')) {
        const rh_field_seen *above = rh_sample_find(sample, (rh_str){path, (size_t)(dot - path)});
        if (above && above->values.kinds & ~(unsigned)RH_SEEN_OBJECT && above->values.kinds & kinds)
            return true;
    }
    return false;
}

static bool is_excluded(const rh_settings *settings, const char *name)
{
    for (size_t i = 0; i < settings->exclude.count; i++)
        if (strcmp(settings->exclude.items[i], name) == 0)
            return true;
    return false;
}

static bool deserves_column(const rh_design *design, const rh_sample *sample,
                            const rh_field_seen *field)
{
    const rh_values_seen *seen = &field->values;
    if (!(seen->kinds & ~(unsigned)RH_SEEN_OBJECT) || seen->count * RAREST < sample->records ||
        !is_printable(field->path) || lies_below_column(sample, field->dotted_path, RH_SEEN_OBJECT))
        return false;
    /* The header already stores the field, in its own column or in the payload. */
    const rh_table_column *namesake = rh_design_find(design, field->path);
    if (namesake && namesake < design->columns + design->header_count)
        return false;
    /* The payload column gives the objects of an array their types; text would not. */
    return !design->header_count || seen->kinds != RH_SEEN_ARRAY ||
           (field->elements.count && field->elements.kinds != RH_SEEN_OBJECT);
}

/* The loader fills the header's names by rules of its own, and MergeTree keeps some for itself. */
static bool is_reserved(const rh_settings *settings, const char *name)
{
    int place = 0;
    return (rh_is_header_name(settings, name) && strcmp(name, settings->source_output) != 0) ||
           rh_parse_choice(name, "_row_exists|_block_number|_block_offset", &place);
}

/* To be freed. ClickHouse takes arrays named `a.x` and `a.y` for one Nested, whose lengths must
 * agree, and `a.size` beside `a` for a subcolumn: those lose their dots. */
static char *name_for(const rh_design *design, const rh_sample *sample, const rh_field_seen *field)
{
    rh_buf name = {0};
    rh_buf_printf(&name, "%s%s", is_reserved(design->settings, field->path) ? "field" : "",
                  field->path);
    if (field->values.kinds == RH_SEEN_ARRAY || lies_below_column(sample, field->dotted_path, ~0U))
        for (char *dot = rh_buf_text(&name); (dot = strchr(dot, '.'));)
            *dot = '_';
    while (rh_design_find(design, rh_buf_text(&name)) ||
           (strcmp(name.data, field->path) != 0 && rh_sample_find(sample, rh_buf_str(&name))))
        rh_buf_add_byte(&name, '_');
    return name.data;
}

static void add_field(rh_design *design, const rh_sample *sample, const rh_field_seen *field)
{
    char *name = name_for(design, sample, field);
    char *type = rh_infer_type(field, sample->records);
    char *directive = rh_format("@source: %s", field->dotted_path);
    const bool renamed = strcmp(name, field->path) != 0;
    /* By its name alone, the column `_x` would read the field `x` first. */
    const bool shadowed = name[0] == '_' && !rh_is_header_name(design->settings, name);
    const bool spellable = is_plain(field->dotted_path);
    if ((spellable || !renamed) && !is_excluded(design->settings, name))
        rh_design_add(design, name, type, spellable && (renamed || shadowed) ? directive : "");
    free(directive);
    free(type);
    free(name);
}

static int by_falling_count(const void *a, const void *b)
{
    const uint64_t left = *(const uint64_t *)a;
    const uint64_t right = *(const uint64_t *)b;
    return (left < right) - (left > right);
}

/* The commonest fields, in the order in which the records give them. */
static void add_fields(rh_design *design, const rh_sample *sample)
{
    uint64_t *counts = rh_alloc(sample->field_count + MOST_COLUMNS, sizeof *counts);
    for (size_t i = 0; i < sample->field_count; i++)
        if (deserves_column(design, sample, &sample->fields[i]))
            counts[i] = sample->fields[i].values.count;
    qsort(counts, sample->field_count, sizeof *counts, by_falling_count);
    const uint64_t least = counts[MOST_COLUMNS - 1];
    size_t ties = 0;
    for (size_t i = 0; i < MOST_COLUMNS; i++)
        ties += counts[i] == least;
    free(counts);
    for (size_t i = 0; i < sample->field_count; i++) {
        const rh_field_seen *field = &sample->fields[i];
        if (field->values.count < least || (field->values.count == least && !ties) ||
            !deserves_column(design, sample, field))
            continue;
        ties -= field->values.count == least;
        add_field(design, sample, field);
    }
}

static void add_mapped_columns(rh_design *design, const rh_sample *sample)
{
    const rh_pairs map = design->settings->map;
    for (size_t i = 0; i < map.count; i++) {
        rh_table_column *namesake = rh_design_find(design, map.items[i].key);
        if (namesake && namesake < design->columns + design->header_count)
            continue;
        const rh_field_seen *field = rh_sample_find(sample, rh_str_of(map.items[i].value));
        char *type = field ? rh_infer_type(field, sample->records) : rh_strdup("String");
        if (!namesake)
            rh_design_add(design, map.items[i].key, type, "");
        else if (field)
            namesake->type = rh_arena_copy(&design->text, rh_str_of(type)).ptr;
        free(type);
    }
}

static bool can_be_event_time(const rh_sample *sample, const rh_field_seen *field)
{
    return field && rh_infer_holds_time(field) && field->values.count * 2 > sample->records &&
           is_plain(field->dotted_path);
}

/* A name that the loader knows; else the fullest field, with a time of day if there is one. */
static const rh_field_seen *event_time_field(const rh_sample *sample)
{
    for (size_t i = 0; i < rh_event_time_fields.count; i++) {
        const rh_field_seen *known =
            rh_sample_find(sample, rh_str_of(rh_event_time_fields.items[i]));
        if (can_be_event_time(sample, known))
            return known;
    }
    const rh_field_seen *best = NULL;
    uint64_t best_score = 0;
    for (size_t i = 0; i < sample->field_count; i++) {
        const rh_field_seen *field = &sample->fields[i];
        const uint64_t score = field->values.count * (field->values.kinds == RH_SEEN_DATE ? 1 : 2);
        if (can_be_event_time(sample, field) && score > best_score) {
            best = field;
            best_score = score;
        }
    }
    return best;
}

static void use_event_time(rh_design *design, const rh_sample *sample)
{
    const rh_field_seen *field = event_time_field(sample);
    if (!field)
        return;
    if (!design->header_count) {
        const rh_table_column *own = rh_design_find(design, field->path);
        if (own && rh_str_starts_with(rh_str_of(own->type), RH_STR("Date")))
            rh_design_order_by(design, own->name);
        return;
    }
    rh_table_column *timestamp = rh_design_find(design, "_timestamp");
    if (timestamp && !rh_pairs_find(design->settings->map, RH_STR("_timestamp"))) {
        char *directive = rh_format("@source: %s", field->dotted_path);
        timestamp->comment = rh_arena_copy(&design->text, rh_str_of(directive)).ptr;
        free(directive);
    }
}

static void add_catcher(rh_design *design, const char *name, const char *directive)
{
    if (!rh_design_find(design, name) && !is_excluded(design->settings, name))
        rh_design_add(design, name, "Map(String, String)", directive);
}

void rh_infer_columns(rh_design *design, const rh_sample *sample)
{
    add_fields(design, sample);
    add_mapped_columns(design, sample);
    use_event_time(design, sample);
    if (design->table.column_count == design->header_count)
        return;
    /* The types are guesses: a later value or field that does not fit must not cost its record. */
    if (!design->header_count)
        add_catcher(design, "_extra", "@catch_all");
    add_catcher(design, "_misfits", "@catch_rejects");
}
