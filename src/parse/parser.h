/* Text to records, whatever its layout. */
#pragma once

#include "base/record.h"
#include "parse/framing.h"

typedef enum {
    RH_PARSED_RECORD,
    RH_PARSED_REJECT,   /* the record has no root, but its raw bytes, line and kind are set */
    RH_PARSED_FILTERED, /* a dead letter that --reason leaves out */
    RH_PARSED_END,
} rh_parsed;

/* One per thread. */
typedef struct rh_parser rh_parser;

rh_parser *rh_parser_new(const rh_settings *settings);
void rh_parser_free(rh_parser *parser);

/* `text` is what rh_framing_cut gave from `start`, followed by RH_PADDING readable bytes that may
 * be other text. It is not written to. */
void rh_parser_begin(rh_parser *parser, const rh_cursor *start, rh_str text);

/* *record lasts until the next call. The journal knows a record by its place in this sequence, so
 * a filter changes what a record is answered with, never how many answers there are. */
rh_parsed rh_parser_next(rh_parser *parser, rh_record *record, rh_reject *reject);
/* After RH_PARSED_RECORD: up to `most` of the records that follow, as far as they are good and can
 * be held at once. They too last until the next call of rh_parser_next. `most` is less than
 * RH_MOST_RECORDS; asking for many makes the parser hold more from then on, in a slower cache. */
size_t rh_parser_more(rh_parser *parser, rh_record *records, size_t most);
