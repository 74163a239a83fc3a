/* JSON text to records, in either JSON layout. */
#pragma once

#include "base/memory.h"
#include "parse/parser.h"

#include <stdarg.h>
#include <stdio.h>

typedef struct rh_json_records rh_json_records;

rh_json_records *rh_json_records_new(const rh_settings *settings);
void rh_json_records_free(rh_json_records *records);
/* As rh_parser_begin, rh_parser_next and rh_parser_more. */
void rh_json_records_begin(rh_json_records *records, const rh_cursor *start, rh_str text);
rh_parsed rh_json_records_next(rh_json_records *records, rh_record *record, rh_reject *reject);
size_t rh_json_records_more(rh_json_records *records, rh_record *more, size_t most);

/* Parses record->raw as one record, with nothing unwrapped. */
rh_parsed rh_json_records_one(rh_json_records *records, rh_record *record, rh_reject *reject);

/* Fills *reject and gives RH_PARSED_REJECT. */
RH_PRINTF(3, 4)
static inline rh_parsed rh_refuse(rh_reject *reject, const char *reason, const char *format, ...)
{
    reject->reason = reason;
    reject->column = reject->destination = NULL;
    va_list args;
    va_start(args, format);
    vsnprintf(reject->error, sizeof reject->error, format, args);
    va_end(args);
    return RH_PARSED_REJECT;
}
