// The built-in functions that PoCL's library lacks, or that depend on how work-groups are run. These come first, and
// so take the place of its own. A pointer to the generic address space here also stands for the named ones.
#include "item.h"

#define BUILT_IN __attribute__((overloadable, always_inline))

#define FOR_VECTORS(DEFINE, T) DEFINE(T##2) DEFINE(T##3) DEFINE(T##4) DEFINE(T##8) DEFINE(T##16)
#define FOR_WIDTHS(DEFINE, T) DEFINE(T) FOR_VECTORS(DEFINE, T)

// The back end replaces these two.
extern constant ulong __item[item_value_count];
void __barrier(void);

#include "work_items.cl"
// These use the functions above.
#include "arithmetic.cl"
#include "atomics.cl"
#include "images.cl"
#include "media.cl"
#include "memory.cl"
