// A batch of TURNS pages take turns in the pipeline, and their CRCs wait in a shift register. A page's next turn comes
// after its look-ups have finished, so an iteration starts every cycle.

// Drops the CRC whose turn it was, and puts its new value last in line.
void shift_in(uint crcs[TURNS], uint crc) {
#pragma unroll
  for (int k = 0; k < TURNS; ++k) crcs[k] = k + 1 < TURNS ? crcs[k + 1] : crc;
}

// The page and the part of it that an iteration handles, if a page has `parts`.
uint page_of(uint step, uint parts) { return step / (TURNS * parts) * TURNS + step % TURNS; }
uint part_of(uint step, uint parts) { return step / TURNS % parts; }

uint steps_for(uint pages, uint parts) { return (pages + TURNS - 1) / TURNS * TURNS * parts; }
