/* The names between a syslog line's stamp and its message. */
#include "parse/syslog_header.h"

static inline rh_str unless_nil(const char *start, uint32_t from, uint32_t until)
{
    const size_t len = until - from;
    return (rh_str){start + from, len - ((len == 1) & (start[from] == '-'))};
}

static bool take_rfc5424_names(rh_syslog_header *header)
{
    const rh_str rest = rh_scan_rest(&header->rest);
    uint32_t spaces[5];
    if (!rh_syslog_find_spaces(rest, spaces, 5) || spaces[0] != 0 || spaces[1] == 1)
        return false;
    header->hostname = unless_nil(rest.ptr, 1, spaces[1]);
    header->appname = unless_nil(rest.ptr, spaces[1] + 1, spaces[2]);
    header->procid = unless_nil(rest.ptr, spaces[2] + 1, spaces[3]);
    header->msgid = unless_nil(rest.ptr, spaces[3] + 1, spaces[4]);
    header->rest.at += spaces[4] + 1;
    return true;
}

static bool is_name_byte(char byte)
{
    return rh_is_letter(byte) || rh_is_digit(byte) || byte == '_' || byte == '.' || byte == '/' ||
           byte == '-';
}

/* A line may have its tag, or Cisco's %MNEMONIC, where the host should be. An IPv6 address may end
 * in two colons. */
static inline bool is_host(rh_str word)
{
    if (word.len == 0 || word.ptr[0] == '%' || word.ptr[0] == '[')
        return false;
    const char last = word.ptr[word.len - 1];
    return last != ']' && (last != ':' || rh_str_ends_with(word, RH_STR("::")));
}

/* Splits name[pid]. `next` is the byte after the tag and its colon. */
static inline bool accept_tag(rh_syslog_header *header, rh_str tag, const char *next)
{
    header->appname = tag;
    if (tag.len && tag.ptr[tag.len - 1] == ']') {
        size_t open = tag.len - 1;
        while (open > 0 && tag.ptr[open] != '[')
            open--;
        if (tag.ptr[open] == '[') {
            header->appname.len = open;
            header->procid = (rh_str){tag.ptr + open + 1, tag.len - open - 2};
        }
    }
    header->rest.at = next;
    if (!rh_scan_byte(&header->rest, ' '))
        rh_scan_byte(&header->rest, '\t');
    return true;
}

/* "Some App[12]: ", "app[12] ", and macOS's "app[12] (note): ", whose note stays in the message. */
static bool take_tag_by_its_pid(rh_syslog_header *header)
{
    enum { LONGEST_NAME = 96, MOST_SPACES = 5 };
    rh_scan scan = header->rest;
    const char *start = scan.at;
    unsigned spaces = 0;
    for (; !rh_scan_done(&scan) && *scan.at != '['; scan.at++) {
        spaces += *scan.at == ' ';
        if (*scan.at == ':' || *scan.at == '=' || spaces > MOST_SPACES ||
            scan.at - start > LONGEST_NAME)
            return false;
    }
    uint32_t pid;
    if (scan.at == start || scan.at[-1] == ' ' || !rh_scan_byte(&scan, '[') ||
        !rh_scan_number(&scan, 1, 9, &pid) || !rh_scan_byte(&scan, ']'))
        return false;
    const rh_str tag = {start, (size_t)(scan.at - start)}, after = rh_scan_rest(&scan);
    const bool noted =
        rh_str_starts_with(after, RH_STR(" (")) || rh_str_starts_with(after, RH_STR(" <"));
    const bool one_word = spaces == 0 && (after.len == 0 || after.ptr[0] == ' ');
    return (rh_scan_byte(&scan, ':') || noted || one_word) && accept_tag(header, tag, scan.at);
}

/* "app:text", but not a URL or an address. */
static bool take_tag_without_space(rh_syslog_header *header)
{
    rh_scan scan = header->rest;
    while (!rh_scan_done(&scan) && is_name_byte(*scan.at))
        scan.at++;
    const rh_str tag = {header->rest.at, (size_t)(scan.at - header->rest.at)};
    return tag.len && !rh_is_digit(tag.ptr[0]) && rh_scan_byte(&scan, ':') &&
           !rh_scan_sees(&scan, '/') && !rh_scan_sees(&scan, ':') &&
           accept_tag(header, tag, scan.at);
}

/* Two vendors write no colon: MikroTik after its topics, as in "firewall,info", and Junos after a
 * line card, as in "fpc0". */
static bool is_bare_tag(rh_str word)
{
    rh_scan scan = rh_scan_of(word);
    uint32_t slot;
    if (rh_scan_text(&scan, RH_STR("fpc")) && rh_scan_number(&scan, 1, 2, &slot))
        return rh_scan_done(&scan);
    bool comma = false;
    for (size_t i = 0; i < word.len; i++) {
        if (word.ptr[i] == ',' && i > 0 && i + 1 < word.len)
            comma = true;
        else if (!is_name_byte(word.ptr[i]) || (word.ptr[0] < 'a'))
            return false;
    }
    return comma;
}

static bool take_tag(rh_syslog_header *header, rh_str word)
{
    if (word.len == 0)
        return false;
    /* A device's %FACILITY-5-MNEMONIC opens its message, whether or not a tag came first. */
    if (word.ptr[0] == '%')
        return true;
    if (word.ptr[word.len - 1] == ':' && word.ptr[0] != '[')
        return accept_tag(header, (rh_str){word.ptr, word.len - 1}, word.ptr + word.len);
    return take_tag_by_its_pid(header) || take_tag_without_space(header) ||
           (is_bare_tag(word) && accept_tag(header, word, word.ptr + word.len));
}

static rh_str word_after(rh_syslog_header *header, rh_str word)
{
    header->rest.at += word.len;
    rh_scan_spaces(&header->rest);
    return rh_syslog_word(&header->rest);
}

__attribute__((noinline)) static bool take_host_and_tag(rh_syslog_header *header)
{
    rh_str word = word_after(header, RH_STR(""));
    if (header->form == RH_SYSLOG_CLASSIC && is_host(word)) {
        header->hostname = word;
        word = word_after(header, word);
        /* UniFi names the host twice. */
        if (word.ptr + word.len < header->rest.end && rh_str_equal(word, header->hostname))
            word = word_after(header, word);
    }
    return take_tag(header, word);
}

/* The short way through take_host_and_tag for " host tag: ". */
static inline bool take_usual_host_and_tag(rh_syslog_header *header)
{
    const rh_str rest = rh_scan_rest(&header->rest);
    uint32_t spaces[3];
    if (header->form != RH_SYSLOG_CLASSIC || !rh_syslog_find_spaces(rest, spaces, 3) ||
        spaces[0] != 0)
        return false;
    const rh_str host = {rest.ptr + 1, spaces[1] - 1};
    const char *tag = rest.ptr + spaces[1] + 1, *colon = rest.ptr + spaces[2] - 1;
    if (*colon != ':' || *tag == '%' || *tag == '[' || !is_host(host))
        return false;
    header->hostname = host;
    return accept_tag(header, (rh_str){tag, (size_t)(colon - tag)}, colon + 1);
}

void rh_syslog_read_names(rh_syslog_header *header)
{
    header->appname.len = header->procid.len = header->msgid.len = 0;
    if (header->odd || header->form == RH_SYSLOG_PAIRS)
        return;
    if (header->form != RH_SYSLOG_RFC5424) {
        header->odd = !take_usual_host_and_tag(header) && !take_host_and_tag(header);
    } else if (!take_rfc5424_names(header)) {
        header->odd = true;
        rh_scan_byte(&header->rest, ' ');
    }
}
