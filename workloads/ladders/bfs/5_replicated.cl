// Four copies of the GPU-style pipeline share each level's work-groups. Copies of a single work-item could not share
// its marks.
__attribute__((num_compute_units(4)))
#include "../../bfs.cl"
