#include "job/check/tally.h"

#include <inttypes.h>

enum { RECORDS_SHOWN = 3, LONGEST_TEXT = 1000 };

static const char *keep(rh_check_tally *tally, const char *text)
{
    return rh_arena_copy(&tally->text, (rh_str){text, strnlen(text, LONGEST_TEXT)}).ptr;
}

rh_check_table *rh_check_tally_table(rh_check_tally *tally, const rh_table *table)
{
    rh_check_result *result = &tally->result;
    const uint32_t number = rh_dict_add(&tally->table_names, rh_str_of(table->full_name));
    if (number == result->table_count)
        RH_PUSH(result->tables, result->table_count)->name = keep(tally, table->full_name);
    return &result->tables[number];
}

void rh_check_tally_caveat(rh_check_tally *tally, const rh_table *table, const char *sentence)
{
    rh_check_table *entry = rh_check_tally_table(tally, table);
    if (entry->caveat && strstr(entry->caveat, sentence))
        return;
    char *joined = entry->caveat ? rh_format("%s %s", entry->caveat, sentence) : NULL;
    entry->caveat = keep(tally, joined ? joined : sentence);
    free(joined);
}

static void show_record(rh_check_tally *tally, const rh_explanation *explanation, const char *file,
                        uint64_t line)
{
    static const char *const states[] = {
        [RH_EXPLAINED_VALUE] = "value",     [RH_EXPLAINED_NULL] = "null",
        [RH_EXPLAINED_DEFAULT] = "default", [RH_EXPLAINED_LOAD_TIME] = "load_time",
        [RH_EXPLAINED_SQL] = "sql",         [RH_EXPLAINED_CAUGHT] = "caught",
        [RH_EXPLAINED_FAILED] = "failed",
    };
    rh_check_cell *cells = rh_arena_alloc(&tally->text, explanation->cell_count * sizeof *cells);
    for (size_t i = 0; i < explanation->cell_count; i++) {
        const rh_explained_cell *cell = &explanation->cells[i];
        cells[i] = (rh_check_cell){keep(tally, cell->column->name), keep(tally, cell->column->type),
                                   states[cell->state], keep(tally, cell->text ? cell->text : "")};
    }
    *RH_PUSH(tally->result.records, tally->result.record_count) =
        (rh_check_record){keep(tally, file), keep(tally, explanation->table->full_name), line,
                          cells, explanation->cell_count};
}

static void count_cell(rh_check_tally *tally, rh_check_column *column,
                       const rh_explained_cell *cell, uint64_t weight)
{
    column->failed += cell->state == RH_EXPLAINED_FAILED ? weight : 0;
    column->caught += cell->state == RH_EXPLAINED_CAUGHT ? weight : 0;
    if (cell->state != RH_EXPLAINED_VALUE && cell->state != RH_EXPLAINED_SQL)
        return;
    column->filled += weight;
    if (!column->example) {
        column->example = keep(tally, cell->text);
        column->source = keep(tally, cell->source);
    }
}

void rh_check_tally_add(rh_check_tally *tally, const rh_explanation *explanation, const char *file,
                        uint64_t line, uint64_t weight)
{
    if (!explanation->cell_count)
        return;
    if (tally->result.record_count < RECORDS_SHOWN)
        show_record(tally, explanation, file, line);
    rh_check_table *table = rh_check_tally_table(tally, explanation->table);
    table->records += weight;
    table->estimated |= weight > 1;
    for (size_t i = 0; i < explanation->cell_count; i++) {
        const rh_explained_cell *cell = &explanation->cells[i];
        if (i == table->column_count) {
            *RH_PUSH(table->columns, table->column_count) =
                (rh_check_column){.name = keep(tally, cell->column->name),
                                  .type = keep(tally, cell->column->type),
                                  .source = keep(tally, cell->source)};
            if (cell->state == RH_EXPLAINED_SQL)
                rh_check_tally_caveat(tally, explanation->table,
                                      "The server computes the sql: columns, and rejects a record "
                                      "whose result does not fit.");
        }
        rh_check_column *column = &table->columns[i];
        count_cell(tally, column, cell, weight);
        if (!column->failure && column->failed + column->caught) {
            char *failure = rh_format("%s:%" PRIu64 ": %s", file, line, cell->text);
            column->failure = keep(tally, failure);
            free(failure);
        }
    }
}

void rh_check_free(rh_check_result *result)
{
    if (!result)
        return;
    rh_check_tally *tally = (rh_check_tally *)result;
    for (size_t i = 0; i < result->table_count; i++)
        free(result->tables[i].columns);
    free(result->tables);
    free(result->records);
    rh_report_free(result->report);
    rh_dict_free(&tally->table_names);
    rh_arena_free(&tally->text);
    free(tally);
}
