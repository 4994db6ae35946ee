// Images and samplers for devices without a texture unit. The runtime writes these (C++), after the GPU's own
// descriptors, and the built-in functions read them (OpenCL C).
#pragma once

#ifndef __OPENCL_C_VERSION__
#include <sys/types.h>
#endif

// Where they are, in bytes from the address that is a kernel's argument.
enum PlainOffset { plain_image_offset = 64, plain_sampler_offset = 16 };

// How a channel's bits stand for its value.
enum PlainNumber { plain_unorm, plain_snorm, plain_srgb, plain_half, plain_unconverted };

struct __attribute__((aligned(64))) PlainImage {
  ulong base;
  ulong pitches[2];  // bytes for a step along the second axis, and along the third
  uint size[3];      // the layers of an array are its last axis
  uint texel_bytes;  // a power of two, up to 16
  uint number;       // a PlainNumber

  // These have a byte for each of red, green, blue and alpha, from the lowest up.
  uint offsets;  // in bits from the start of the texel
  uint widths;   // in bits, or 0 if the texel has no such channel
  uint stored;   // 0 if the channel is missing, or only repeats an earlier one

  uint order;  // as the API names them
  uint type;
};

// A sampler is a word of these, which are OpenCL C's own values.
enum PlainSampler {
  plain_normalised = 1,
  plain_clamp_to_edge = 2,
  plain_clamp = 4,
  plain_repeat = 6,
  plain_mirrored_repeat = 8,
  plain_addressing = 14,
  plain_linear = 32,
};
