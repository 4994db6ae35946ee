// As the unrolled rung, with the tables copied to the chip. The wait is now that of a RAM block.
#define TABLE_SPACE local
#include "step.h"

kernel void checksum(global const ulong* restrict data, global const uint* restrict tables,
                     global uint* restrict checksums, int pages) {
  local uint copy[TABLE_ENTRIES];
  for (int i = 0; i < TABLE_ENTRIES; ++i) copy[i] = tables[i];

  for (int page = 0; page < pages; ++page) {
    uint crc = ~0U;
    for (int i = 0; i < PAGE_WORDS; ++i) crc = add_word(copy, crc, data[page * PAGE_WORDS + i]);
    checksums[page] = ~crc;
  }
}
