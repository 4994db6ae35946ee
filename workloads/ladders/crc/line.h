// Eight copies of the step, one after another, take a line of 64 bytes. That is eight times as deep, so eight times as
// many pages take turns.
#define TABLE_SPACE local
#define TURNS 64
#include "step.h"
#include "turns.h"

#define PAGE_LINES (PAGE_WORDS / 8)

uint add_line(local const uint* tables, uint crc, ulong8 line) {
  const ulong words[8] = {line.s0, line.s1, line.s2, line.s3, line.s4, line.s5, line.s6, line.s7};
#pragma unroll
  for (int k = 0; k < 8; ++k) crc = add_word(tables, crc, words[k]);
  return crc;
}
