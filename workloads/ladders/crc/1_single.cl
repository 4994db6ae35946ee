// One work-item takes the pages in turn. Each look-up's address comes from the look-up before, so the pipeline holds
// one byte at a time.
#define PAGE_BYTES 1024

kernel void checksum(global const uchar* restrict data, global const uint* restrict tables,
                     global uint* restrict checksums, int pages) {
  for (int page = 0; page < pages; ++page) {
    uint crc = ~0U;
    for (int i = 0; i < PAGE_BYTES; ++i) crc = tables[(crc ^ data[page * PAGE_BYTES + i]) & 0xff] ^ crc >> 8;
    checksums[page] = ~crc;
  }
}
