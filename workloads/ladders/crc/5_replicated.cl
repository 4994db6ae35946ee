// As the shift-register rung, with the step and its tables replicated until the pipeline takes a whole line a cycle.
#include "line.h"

kernel void checksum(global const ulong8* restrict data, global const uint* restrict tables,
                     global uint* restrict checksums, int pages) {
  local uint copy[TABLE_ENTRIES];
  for (int i = 0; i < TABLE_ENTRIES; ++i) copy[i] = tables[i];

  uint crcs[TURNS] = {0};
  for (uint step = 0; step < steps_for(pages, PAGE_LINES); ++step) {
    const uint page = page_of(step, PAGE_LINES);
    const uint i = part_of(step, PAGE_LINES);
    const uint crc = add_line(copy, i == 0 ? ~0U : crcs[0], page < pages ? data[page * PAGE_LINES + i] : 0);
    shift_in(crcs, crc);
    if (i == PAGE_LINES - 1 && page < pages) checksums[page] = ~crc;
  }
}
