// An iteration takes eight bytes, and still waits for one look-up in global memory.
#define TABLE_SPACE global
#include "step.h"

kernel void checksum(global const ulong* restrict data, global const uint* restrict tables,
                     global uint* restrict checksums, int pages) {
  for (int page = 0; page < pages; ++page) {
    uint crc = ~0U;
    for (int i = 0; i < PAGE_WORDS; ++i) crc = add_word(tables, crc, data[page * PAGE_WORDS + i]);
    checksums[page] = ~crc;
  }
}
