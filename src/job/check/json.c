#include <rowhaul/check.h>

#include "base/json_text.h"

#include <inttypes.h>

/* `lead` is what comes before the member; NULL text is null. */
static void add_text(rh_buf *json, const char *lead, const char *key, const char *text)
{
    rh_buf_printf(json, "%s\"%s\": %s", lead, key, text ? "" : "null");
    if (text)
        rh_json_write_string(json, rh_str_of(text));
}

static void add_table(rh_buf *json, const rh_check_table *table)
{
    add_text(json, "\n  {", "name", table->name);
    add_text(json, ", ", "caveat", table->caveat);
    rh_buf_printf(json, ", \"missing\": %s, \"estimated\": %s, \"records\": %" PRIu64,
                  table->missing ? "true" : "false", table->estimated ? "true" : "false",
                  table->records);
    rh_buf_add_text(json, ", \"columns\": [");
    for (size_t i = 0; i < table->column_count; i++) {
        const rh_check_column *column = &table->columns[i];
        add_text(json, i ? ",\n   {" : "\n   {", "name", column->name);
        add_text(json, ", ", "type", column->type);
        add_text(json, ", ", "source", column->source);
        add_text(json, ", ", "example", column->example);
        add_text(json, ", ", "failure", column->failure);
        rh_buf_printf(
            json, ", \"filled\": %" PRIu64 ", \"failed\": %" PRIu64 ", \"caught\": %" PRIu64 "}",
            column->filled, column->failed, column->caught);
    }
    rh_buf_add_text(json, "]}");
}

static void add_record(rh_buf *json, const rh_check_record *record)
{
    add_text(json, "\n  {", "file", record->file);
    add_text(json, ", ", "table", record->table);
    rh_buf_printf(json, ", \"line\": %" PRIu64 ", \"cells\": [", record->line);
    for (size_t i = 0; i < record->cell_count; i++) {
        const rh_check_cell *cell = &record->cells[i];
        add_text(json, i ? ",\n   {" : "\n   {", "column", cell->column);
        add_text(json, ", ", "type", cell->type);
        add_text(json, ", ", "state", cell->state);
        add_text(json, ", ", "text", cell->text);
        rh_buf_add_byte(json, '}');
    }
    rh_buf_add_text(json, "]}");
}

/* The report's object, left open for one more member. */
static void write_report_members(const rh_report *report, FILE *out)
{
    char *text = NULL;
    size_t len = 0;
    FILE *memory = open_memstream(&text, &len);
    if (!memory)
        abort(); /* out of memory, as in rh_alloc */
    rh_report_write_json(report, memory);
    fclose(memory);
    fwrite(text, 1, (size_t)(strrchr(text, '}') - text), out);
    free(text);
}

void rh_check_write_json(const rh_check_result *result, FILE *out)
{
    write_report_members(result->report, out);
    rh_buf json = {0};
    rh_buf_add_text(&json, ",\n \"check\": {\"tables\": [");
    for (size_t i = 0; i < result->table_count; i++) {
        rh_buf_add_text(&json, i ? "," : "");
        add_table(&json, &result->tables[i]);
    }
    rh_buf_add_text(&json, "],\n \"records\": [");
    for (size_t i = 0; i < result->record_count; i++) {
        rh_buf_add_text(&json, i ? "," : "");
        add_record(&json, &result->records[i]);
    }
    rh_buf_add_text(&json, "]}}\n");
    fwrite(json.data, 1, json.len, out);
    rh_buf_free(&json);
}
