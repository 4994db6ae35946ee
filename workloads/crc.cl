#define PAGE_BYTES 1024

// The CRC-32 of each page, with a work-item for each. Every byte chooses an entry of a table.
kernel void crc(global const uchar* data, global const uint* tables, global uint* checksums, int pages) {
  const int page = get_global_id(0);
  if (page >= pages) return;
  uint crc = ~0U;
  for (int i = 0; i < PAGE_BYTES; ++i) crc = tables[(crc ^ data[page * PAGE_BYTES + i]) & 0xff] ^ crc >> 8;
  checksums[page] = ~crc;
}
