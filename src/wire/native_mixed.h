/* Variant, Dynamic and JSON in Native. This is the first version of their layouts: every server
 * with the types reads it, it needs no conversion on arrival, and unlike the flattened one it has a
 * place for rare paths that costs nothing in the rows without them. */
#pragma once

#include "column/picks.h"
#include "wire/native.h"

/* What the lists of strands within the same rows have in common. */
typedef struct {
    const rh_native_rows *owners;
    uint8_t *choices; /* scratch: one for each row written */
    uint32_t *ranks;  /* likewise, if the rows have positions */
} rh_native_strands;

rh_native_strands rh_native_strands_open(const rh_native_rows *owners);
void rh_native_strands_close(rh_native_strands *strands);
/* `lists` has the first strand, or NULL, for each of the owners. */
void rh_native_write_dynamic(const rh_native_strands *strands, rh_strand *const *lists);
/* A value with its type, as a string. */
void rh_native_write_shared(const rh_pick *pick, rh_buf *scratch, rh_buf *out);
