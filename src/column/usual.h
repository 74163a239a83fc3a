/* Short cuts for the usual values of the commonest types. The others go to rh_store_add_any. */
#pragma once

#include "column/store.h"

const rh_adders *rh_adders_of(const rh_store *store);
