#include "parse/parser.h"

#include "parse/dead_letters.h"
#include "parse/text_records.h"

struct rh_parser {
    const rh_settings *settings;
    const rh_zone *zone;
    rh_text_records text;
    rh_dead_letters *letters; /* made on first use */
    bool replaying;
};

rh_parser *rh_parser_new(const rh_settings *settings)
{
    rh_parser *parser = rh_alloc(1, sizeof *parser);
    parser->settings = settings;
    /* rh_settings_check has refused a zone that does not exist. */
    if (settings->timezone)
        rh_zone_find(settings->timezone, &parser->zone);
    parser->text = rh_text_records_new(settings);
    return parser;
}

void rh_parser_free(rh_parser *parser)
{
    if (!parser)
        return;
    rh_dead_letters_free(parser->letters);
    rh_text_records_free(&parser->text);
    free(parser);
}

void rh_parser_begin(rh_parser *parser, const rh_cursor *start, rh_str text)
{
    parser->replaying = start->layout == RH_LAYOUT_DEAD_LETTERS;
    if (!parser->replaying) {
        rh_text_records_begin(&parser->text, start, parser->zone, text);
        return;
    }
    if (!parser->letters)
        parser->letters = rh_dead_letters_new(parser->settings, &parser->text, parser->zone);
    rh_dead_letters_begin(parser->letters, start, text);
}

rh_parsed rh_parser_next(rh_parser *parser, rh_record *record, rh_reject *reject)
{
    return parser->replaying ? rh_dead_letters_next(parser->letters, record, reject)
                             : rh_text_records_next(&parser->text, record, reject);
}

size_t rh_parser_more(rh_parser *parser, rh_record *records, size_t most)
{
    if (parser->replaying)
        return 0;
    return parser->text.is_syslog ? rh_syslog_more(parser->text.syslog, records, most)
                                  : rh_json_records_more(parser->text.json, records, most);
}
