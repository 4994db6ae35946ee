// The built-in functions that the GPU's libraries lack, or make of instructions that only the GPU has. These come
// first, and so take the place of its own.
#include "agreed.h"

#define BUILT_IN __attribute__((overloadable))

#define FOR_VECTORS(DEFINE, T) DEFINE(T##2) DEFINE(T##3) DEFINE(T##4) DEFINE(T##8) DEFINE(T##16)
#define FOR_WIDTHS(DEFINE, T) DEFINE(T) FOR_VECTORS(DEFINE, T)

// The back end gives these their meaning.
int __fpga_item(enum ItemNumber number) __attribute__((const));
void __fpga_barrier(cl_mem_fence_flags flags);
void __fpga_fence(cl_mem_fence_flags flags);
local ulong* __fpga_scratch(void) __attribute__((const));  // a word for each item of the group
global uint* __fpga_printf_buffer(void) __attribute__((const));

#include "maths.cl"
#include "memory.cl"
#include "sim/compiler/cpu/built_ins/images.cl"
#include "sim/compiler/cpu/built_ins/media.cl"
#include "work_items.cl"
