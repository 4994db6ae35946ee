// As the local rung, but eight pages fill the cycles in which one waits.
#define TABLE_SPACE local
#define TURNS 8
#include "step.h"
#include "turns.h"

kernel void checksum(global const ulong* restrict data, global const uint* restrict tables,
                     global uint* restrict checksums, int pages) {
  local uint copy[TABLE_ENTRIES];
  for (int i = 0; i < TABLE_ENTRIES; ++i) copy[i] = tables[i];

  uint crcs[TURNS] = {0};
  for (uint step = 0; step < steps_for(pages, PAGE_WORDS); ++step) {
    const uint page = page_of(step, PAGE_WORDS);
    const uint i = part_of(step, PAGE_WORDS);
    const uint crc = add_word(copy, i == 0 ? ~0U : crcs[0], page < pages ? data[page * PAGE_WORDS + i] : 0);
    shift_in(crcs, crc);
    if (i == PAGE_WORDS - 1 && page < pages) checksums[page] = ~crc;
  }
}
