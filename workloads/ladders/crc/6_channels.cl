// As the replicated rung, which reads memory in strides of a page. Here a kernel of its own reads it in order, and
// hands the lines on in the order of their turns.
#pragma OPENCL EXTENSION cl_intel_channels : enable
#include "line.h"

#define BATCH_LINES (TURNS * PAGE_LINES)

channel ulong8 lines __attribute__((depth(64)));

// One batch fills half of the buffer while the batch before leaves the other half.
kernel void fetch(global const ulong8* restrict data, int pages) {
  local ulong8 buffer[2 * BATCH_LINES];
  for (uint first = 0; first <= steps_for(pages, PAGE_LINES); first += BATCH_LINES) {
#pragma ivdep
    for (uint i = 0; i < BATCH_LINES; ++i) {
      const uint step = first - BATCH_LINES + i;
      const uint leaving = page_of(step, PAGE_LINES) * PAGE_LINES + part_of(step, PAGE_LINES);
      if (first > 0) write_channel_intel(lines, buffer[leaving % (2 * BATCH_LINES)]);
      if (first + i < pages * PAGE_LINES) buffer[(first + i) % (2 * BATCH_LINES)] = data[first + i];
    }
  }
}

kernel void checksum(global const uint* restrict tables, global uint* restrict checksums, int pages) {
  local uint copy[TABLE_ENTRIES];
  for (int i = 0; i < TABLE_ENTRIES; ++i) copy[i] = tables[i];

  uint crcs[TURNS] = {0};
  for (uint step = 0; step < steps_for(pages, PAGE_LINES); ++step) {
    const uint page = page_of(step, PAGE_LINES);
    const uint i = part_of(step, PAGE_LINES);
    const uint crc = add_line(copy, i == 0 ? ~0U : crcs[0], read_channel_intel(lines));
    shift_in(crcs, crc);
    if (i == PAGE_LINES - 1 && page < pages) checksums[page] = ~crc;
  }
}
