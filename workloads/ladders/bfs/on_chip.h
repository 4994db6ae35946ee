// The host builds a design for the next power of two above its graph's size.
#ifndef MOST_VERTICES
#define MOST_VERTICES 4096
#endif
