/* JSON text to nodes. */
#pragma once

#include "base/record.h"

/* One per thread. */
typedef struct rh_json_parser rh_json_parser;

rh_json_parser *rh_json_parser_new(size_t max_depth);
void rh_json_parser_free(rh_json_parser *parser);

/* Parses exactly one value of any kind. `text` must be followed by RH_PADDING readable bytes. The
 * nodes point into `text` and the parser, until the next call. NULL: rh_json_error tells why.
 * A container's `text` points at its opening bracket. */
const rh_node *rh_json_parse(rh_json_parser *parser, rh_str text);
const char *rh_json_error(const rh_json_parser *parser);

/* Finding the tokens of many small values at once is faster than doing so for each. This does it
 * for `run` (padded), which must stay as it is while rh_json_parse_in_run is called. */
void rh_json_begin_run(rh_json_parser *parser, rh_str run);
/* As rh_json_parse, whatever the text. It is fast for the run's objects, taken in order and without
 * white space around them, up to the first call that fails. */
const rh_node *rh_json_parse_in_run(rh_json_parser *parser, rh_str text);
/* The same, but the nodes of the calls before stay valid. NULL where that cannot be done, which
 * need not be a fault of the text. */
const rh_node *rh_json_parse_beside(rh_json_parser *parser, rh_str text);
