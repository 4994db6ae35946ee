// Slicing by eight: table k holds the CRC of a byte that k zero bytes follow, so the eight look-ups of a word do not
// depend on each other. A rung defines TABLE_SPACE, the address space of the tables.
#define PAGE_WORDS 128
#define TABLE_ENTRIES (8 * 256)

uint add_word(TABLE_SPACE const uint* tables, uint crc, ulong word) {
  const ulong bytes = word ^ crc;
  uint sum = 0;
#pragma unroll
  for (int k = 0; k < 8; ++k) sum ^= tables[k * 256 + (uchar)(bytes >> 8 * (7 - k))];
  return sum;
}
