/* Counts by name, in bounded memory: past a number of names, new ones go uncounted. A zeroed one is
 * ready. */
#pragma once

#include "base/dict.h"
#include "map/mapper.h"

typedef struct {
    rh_finding_kind kind;
    const char *example;
    uint64_t count;
} rh_tally;

typedef struct {
    rh_dict keys; /* the example's address, the kind, then the subject */
    rh_tally *tallies;
    rh_buf key;
} rh_findings;

/* Gives the tally's number + 1, or UINT32_MAX if there is no room. `example` is borrowed. */
uint32_t rh_findings_open(rh_findings *findings, rh_finding_kind kind, rh_str subject,
                          const char *example);

/* *memo, first 0, saves the look-up when the same kind and subject are counted again. */
static inline void rh_findings_count(rh_findings *findings, uint32_t *memo, rh_finding_kind kind,
                                     rh_str subject, const char *example)
{
    if (*memo - 1 >= findings->keys.count || findings->tallies[*memo - 1].example != example)
        *memo = rh_findings_open(findings, kind, subject, example);
    if (*memo != UINT32_MAX)
        findings->tallies[*memo - 1].count++;
}

/* Reports the counts since the last call. */
void rh_findings_drain(rh_findings *findings, rh_finding_sink *sink, void *context);
/* Appends the unstored fields of one table that are not yet drained; gives the table, or NULL. */
const char *rh_findings_list_unstored(const rh_findings *findings, rh_buf *fields);
void rh_findings_free(rh_findings *findings);
