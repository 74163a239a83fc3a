#include "job/infer/sample.h"

#include "job/scan.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    /* The first file may be the only one, so it gets the larger share. */
    FIRST_FILE_RECORDS = 20000,
    OTHER_FILE_RECORDS = 1000,
    MOST_RECORDS = 100000,
    MOST_BYTES = 64 << 20,
    MOST_FILES = 500,
    MOST_FIELDS = 8192,
    MOST_LEVELS = 8,
    LONGEST_PATH = 120,
    LONGEST_TYPED_TEXT = 63,
    SECONDS_DIGITS = 10,
};

/* 2000 and 2100, for epochs; 1900 and 2262, which DateTime64(9) spans. */
static const int64_t CENTURY_START = 946684800, CENTURY_END = 4102444800;
static const int64_t EARLIEST = -2208988800, LATEST = 9214646400;

typedef struct {
    rh_sample *sample;
    const rh_settings *settings;
    rh_buf path, dotted_path;
    uint64_t answers, file_answers, bytes, files;
} sampler;

static size_t fraction_digits(const char *text)
{
    const char *point = strpbrk(text, ".,");
    return point ? strspn(point + 1, "0123456789") : 0;
}

/* By the digits written: a sample's times may all be round. */
static void note_instant(rh_values_seen *seen, size_t digits)
{
    const unsigned scale = digits > 6 ? 9 : digits > 3 ? 6 : 3;
    seen->scale = RH_MAX(seen->scale, scale);
    seen->instants++;
}

static void note_epoch(rh_values_seen *seen, const char *text)
{
    rh_time time;
    if (rh_time_parse(rh_str_of(text), NULL, &time) != RH_TIME_OK || time.seconds < CENTURY_START ||
        time.seconds >= CENTURY_END)
        return;
    /* A fraction's digits past the microsecond are the noise of a double. */
    const size_t whole_digits = RH_MAX(strspn(text, "0123456789"), SECONDS_DIGITS);
    const size_t digits = whole_digits - SECONDS_DIGITS + fraction_digits(text);
    note_instant(seen, strchr(text, '.') ? RH_MIN(digits, 6) : digits);
}

static unsigned kind_of_number(rh_values_seen *seen, const char *text, bool integer)
{
    note_epoch(seen, text);
    if (!integer)
        return isfinite(strtod(text, NULL)) ? RH_SEEN_FRACTION : RH_SEEN_TEXT;
    const bool negative = text[0] == '-';
    errno = 0;
    const uint64_t magnitude = strtoull(text + negative, NULL, 10);
    seen->has_negative |= negative;
    seen->largest = RH_MAX(seen->largest, magnitude);
    return errno ? RH_SEEN_TEXT : RH_SEEN_INTEGER;
}

static bool is_uuid(const char *text)
{
    static const char form[] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    for (size_t i = 0; i < sizeof form; i++)
        if (form[i] == 'x' ? !isxdigit((unsigned char)text[i]) : form[i] != text[i])
            return false;
    return true;
}

static unsigned kind_of_string(rh_values_seen *seen, const char *text)
{
    struct in6_addr address;
    if (inet_pton(AF_INET, text, &address) == 1 || inet_pton(AF_INET6, text, &address) == 1)
        return RH_SEEN_ADDRESS;
    if (is_uuid(text))
        return RH_SEEN_UUID;
    if (!strpbrk(text + 1, "-/:")) {
        note_epoch(seen, text);
        return RH_SEEN_TEXT;
    }
    rh_time time;
    if (rh_time_parse(rh_str_of(text), NULL, &time) != RH_TIME_OK || time.seconds < EARLIEST ||
        time.seconds >= LATEST)
        return RH_SEEN_TEXT;
    note_instant(seen, fraction_digits(text));
    return strlen(text) <= strlen("2024-05-06") ? RH_SEEN_DATE : RH_SEEN_TIME;
}

static unsigned kind_of(rh_values_seen *seen, const rh_node *value)
{
    if (value->flags & RH_NODE_PARAMS)
        return RH_SEEN_PARAMS;
    if (value->kind == RH_ARRAY || value->kind == RH_OBJECT)
        return value->kind == RH_ARRAY ? RH_SEEN_ARRAY : RH_SEEN_OBJECT;
    if (value->kind == RH_TRUE || value->kind == RH_FALSE)
        return RH_SEEN_BOOL;
    if (value->len > LONGEST_TYPED_TEXT || memchr(value->text, '\0', value->len))
        return RH_SEEN_TEXT;
    char text[LONGEST_TYPED_TEXT + 1] = "";
    memcpy(text, value->text, value->len);
    return value->kind == RH_NUMBER ? kind_of_number(seen, text, value->flags & RH_NODE_INTEGER)
                                    : kind_of_string(seen, text);
}

static void note_value(rh_values_seen *seen, const rh_node *value)
{
    if (value->kind == RH_NULL || (value->kind == RH_STRING && !value->len)) {
        seen->has_blank = true;
        return;
    }
    seen->count++;
    seen->kinds |= kind_of(seen, value);
    if (value->kind != RH_STRING)
        return;
    seen->bytes += value->len;
    const uint64_t hash = XXH3_64bits(value->text, value->len);
    if (seen->distinct.count < RH_DISTINCT_COUNTED)
        rh_dict_add(&seen->distinct, (rh_str){(const char *)&hash, sizeof hash});
}

/* NULL for a field past the limits, or one that this record has already given. */
static rh_field_seen *field_at_path(sampler *self)
{
    rh_sample *sample = self->sample;
    uint32_t number = rh_dict_find(&sample->paths, rh_buf_str(&self->dotted_path));
    if (number == RH_DICT_MISSING) {
        if (sample->field_count == MOST_FIELDS)
            return NULL;
        number = rh_dict_add(&sample->paths, rh_buf_str(&self->dotted_path));
        *RH_PUSH(sample->fields, sample->field_count) =
            (rh_field_seen){.path = rh_str_dup(rh_buf_str(&self->path)),
                            .dotted_path = rh_str_dup(rh_buf_str(&self->dotted_path))};
    }
    rh_field_seen *field = &sample->fields[number];
    if (field->last_record == sample->records)
        return NULL;
    field->last_record = sample->records;
    return field;
}

static void note_members(sampler *self, const rh_node *object, uint64_t level);

static void note_member(sampler *self, const rh_node *member, uint64_t level)
{
    rh_field_seen *field = field_at_path(self);
    if (!field)
        return;
    if (member->kind == RH_OBJECT && level >= RH_MIN(self->settings->flatten_depth, MOST_LEVELS)) {
        field->values.kinds |= RH_SEEN_TEXT; /* too deep to flatten: one column holds its JSON */
        field->values.count++;
        return;
    }
    note_value(&field->values, member);
    if (member->kind == RH_ARRAY) {
        RH_EACH_CHILD (element, member)
            note_value(&field->elements, element);
    } else if (member->kind == RH_OBJECT) {
        rh_buf_add_text(&self->path, self->settings->flatten_separator);
        rh_buf_add_byte(&self->dotted_path, '.');
        note_members(self, member, level + 1);
    }
}

static void note_members(sampler *self, const rh_node *object, uint64_t level)
{
    const size_t path_len = self->path.len;
    const size_t dotted_len = self->dotted_path.len;
    RH_EACH_CHILD (member, object) {
        if (!member->key_len || path_len + member->key_len > LONGEST_PATH ||
            memchr(member->key, '\0', member->key_len))
            continue;
        rh_buf_add_str(&self->path, rh_node_key(member));
        rh_buf_add_str(&self->dotted_path, rh_node_key(member));
        note_member(self, member, level);
        self->path.len = path_len;
        self->dotted_path.len = dotted_len;
    }
}

/* Such a name goes on below a file. */
static bool is_archive_member(const char *name)
{
    return access(name, F_OK) != 0 && errno == ENOTDIR;
}

static rh_scan_step take_record(void *context, const char *file, const rh_record *record,
                                const rh_reject *reject)
{
    sampler *self = context;
    if (!reject) {
        self->sample->records++;
        note_members(self, record->root, 0);
    }
    self->bytes += record->raw.len;
    if (++self->answers >= MOST_RECORDS || self->bytes >= MOST_BYTES || self->files >= MOST_FILES)
        return RH_SCAN_STOP;
    const uint64_t share = self->files ? OTHER_FILE_RECORDS : FIRST_FILE_RECORDS;
    if (++self->file_answers < share)
        return RH_SCAN_ON;
    /* The way to an archive's next member leads through all of this one, however large. */
    return is_archive_member(file) ? RH_SCAN_STOP : RH_SCAN_NEXT_FILE;
}

static void end_file(void *context, const char *file, rh_file_outcome outcome, const char *note)
{
    sampler *self = context;
    if (note && outcome != RH_FILE_PARTIAL)
        rh_log(&self->settings->log, RH_LOG_INFO, "sampling %s: %s", file, note);
    self->files += self->file_answers > 0;
    self->file_answers = 0;
}

rh_status rh_sample_take(rh_sample *sample, const rh_settings *settings, const char *const *paths,
                         size_t path_count, bool dead_letters, rh_err *err)
{
    /* Every worker must design the same table. The year changes no type, and finding it would read
     * whole files; a leap year makes every date possible. */
    rh_settings whole = *settings;
    whole.worker = NULL;
    whole.year = 2024;
    sampler self = {.sample = sample, .settings = settings};
    const rh_scan_visitor visitor = {&self, take_record, end_file};
    const rh_status status = rh_scan(&whole, paths, path_count, dead_letters, &visitor, err);
    rh_buf_free(&self.path);
    rh_buf_free(&self.dotted_path);
    return status;
}

const rh_field_seen *rh_sample_find(const rh_sample *sample, rh_str dotted_path)
{
    const uint32_t number = rh_dict_find(&sample->paths, dotted_path);
    return number == RH_DICT_MISSING ? NULL : &sample->fields[number];
}

void rh_sample_free(rh_sample *sample)
{
    for (size_t i = 0; i < sample->field_count; i++) {
        rh_field_seen *field = &sample->fields[i];
        free(field->path);
        free(field->dotted_path);
        rh_dict_free(&field->values.distinct);
        rh_dict_free(&field->elements.distinct);
    }
    free(sample->fields);
    rh_dict_free(&sample->paths);
}
