#include "job/repeats.h"

#include "map/router.h"

static void write_if_due(void *context, rh_log_level level, const char *message)
{
    rh_repeats *repeats = context;
    pthread_mutex_lock(&repeats->lock);
    const uint32_t known = repeats->lines.count;
    const uint32_t number = rh_dict_add(&repeats->lines, rh_str_of(message));
    if (number == known)
        repeats->due = rh_grow((void *)repeats->due, known, sizeof *repeats->due);
    const bool due = rh_line_is_due(&repeats->due[number]);
    pthread_mutex_unlock(&repeats->lock);
    if (due)
        rh_log(&repeats->next, level, "%s", message);
}

void rh_repeats_init(rh_repeats *repeats, rh_logger next)
{
    *repeats = (rh_repeats){.next = next};
    pthread_mutex_init(&repeats->lock, NULL);
}

rh_logger rh_repeats_logger(rh_repeats *repeats)
{
    return (rh_logger){write_if_due, repeats};
}

void rh_repeats_close(rh_repeats *repeats)
{
    pthread_mutex_destroy(&repeats->lock);
    rh_dict_free(&repeats->lines);
    free((void *)repeats->due);
}
