/* Syslog text to records. framing.h and parser.h hand the two syslog layouts to these calls. */
#pragma once

#include "base/record.h"
#include "parse/parser.h"

bool rh_syslog_is_line(rh_str line);
/* Whether a file that begins so (past its BOM) is syslog, and if so in which layout. */
bool rh_syslog_detect(rh_str head, rh_layout *layout);
/* Whether its first record is syslog, and most of the others too. */
bool rh_syslog_prevails(rh_str head);
/* Whether it is syslog whose lines no LF parts, so that it would read as one record. */
bool rh_syslog_ends_lines_in_cr(rh_str head);
/* As rh_framing_cut and rh_framing_skip, but the caller moves the cursor's offset and line. */
size_t rh_syslog_cut(rh_cursor *cursor, rh_str text, bool at_end);
size_t rh_syslog_skip(const rh_cursor *cursor, rh_skip *skip, rh_str text);

typedef struct rh_syslog_parser rh_syslog_parser;

rh_syslog_parser *rh_syslog_parser_new(const rh_settings *settings);
void rh_syslog_parser_free(rh_syslog_parser *parser);
/* As rh_parser_begin, rh_parser_next and rh_parser_more. `zone` serves stamps that name none. */
void rh_syslog_begin(rh_syslog_parser *parser, const rh_cursor *start, const rh_zone *zone,
                     rh_str text);
rh_parsed rh_syslog_next(rh_syslog_parser *parser, rh_record *record, rh_reject *reject);
size_t rh_syslog_more(rh_syslog_parser *parser, rh_record *records, size_t most);
