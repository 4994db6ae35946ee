#define BINS 256

// Each group counts its share of the pixels' channels with local atomics, then adds its counts with global ones.
kernel void histogram(global const uchar4* pixels, global uint* bins, int count) {
  local uint counts[BINS];
  for (int bin = get_local_id(0); bin < BINS; bin += get_local_size(0)) counts[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int i = get_global_id(0); i < count; i += get_global_size(0)) {
    const uchar4 pixel = pixels[i];
    atomic_inc(&counts[pixel.x]);
    atomic_inc(&counts[pixel.y]);
    atomic_inc(&counts[pixel.z]);
    atomic_inc(&counts[pixel.w]);
  }

  barrier(CLK_LOCAL_MEM_FENCE);
  for (int bin = get_local_id(0); bin < BINS; bin += get_local_size(0)) {
    if (counts[bin] != 0) atomic_add(&bins[bin], counts[bin]);
  }
}
