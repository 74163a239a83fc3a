/* Lets a line of the log through at most once a minute. Each view of the schema has a router of
 * its own, which would say again what the one before it said. */
#pragma once

#include "base/dict.h"
#include "base/log.h"

#include <pthread.h>

typedef struct {
    rh_logger next;
    pthread_mutex_t lock;
    rh_dict lines;
    _Atomic int64_t *due; /* by line, as rh_line_is_due keeps it */
} rh_repeats;

void rh_repeats_init(rh_repeats *repeats, rh_logger next);
/* Passes lines on to `next`, from any thread. */
rh_logger rh_repeats_logger(rh_repeats *repeats);
void rh_repeats_close(rh_repeats *repeats);
