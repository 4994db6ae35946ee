// Images without a texture unit, by the formulas of OpenCL's section "Image Addressing and Filtering".
// The format is known only when the kernel runs, so an FPGA builds the conversions of all formats for each access.
#include "sim/isa/image_layout.h"
#include "srgb.h"

#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable

typedef global const struct PlainImage* Image;

#define PLAIN(image) ((Image)(__builtin_astype(image, global const uchar*) + plain_image_offset))

// A sampler that a kernel declares is its own modes, in place of an address. The compiler can then drop the others.
constant void* __translate_sampler_initializer(int modes) { return (constant void*)(ulong)modes; }

static uint modes_of(sampler_t sampler) {
  const ulong address = (ulong)__builtin_astype(sampler, constant void*);
  return address < 256 ? address : *(global const uint*)(address + plain_sampler_offset);
}

// Texels

static uint of_channel(uint bytes, int channel) { return bytes >> 8 * channel & 0xff; }
static uint largest_of(uint width) { return ~0U >> (32 - width); }
static int sign_extended(uint bits, uint width) { return (int)(bits << (32 - width)) >> (32 - width); }

static bool is_inside(Image image, int4 at) {
  return (uint)at.x < image->size[0] && (uint)at.y < image->size[1] && (uint)at.z < image->size[2];
}

static ulong offset_of(Image image, int4 at) {
  return (uint)at.x * image->texel_bytes + (uint)at.y * image->pitches[0] + (uint)at.z * image->pitches[1];
}

// Each channel's bits, from one load whatever the format. Beyond the edge lies a texel of zero bits.
static uint4 load_texel(Image image, int4 at) {
  const ulong offset = offset_of(image, at);
  const ulong2 block = is_inside(image, at) ? *(global const ulong2*)(image->base + (offset & -16)) : 0;
  uint4 channels;
#pragma unroll
  for (int channel = 0; channel < 4; ++channel) {
    const uint first_bit = (uint)offset % 16 * 8 + of_channel(image->offsets, channel);
    channels[channel] =
        (first_bit < 64 ? block.lo : block.hi) >> first_bit & largest_of(of_channel(image->widths, channel));
  }
  return channels;
}

static void store_texel(Image image, int4 at, uint4 channels) {
  if (!is_inside(image, at)) return;
  ulong2 block = 0;
#pragma unroll
  for (int channel = 0; channel < 4; ++channel) {
    const uint first_bit = of_channel(image->offsets, channel);
    const uint bits =
        of_channel(image->stored, channel) ? channels[channel] & largest_of(of_channel(image->widths, channel)) : 0;
    block.lo |= first_bit < 64 ? (ulong)bits << first_bit : 0;
    block.hi |= first_bit < 64 ? 0 : (ulong)bits << first_bit;
  }
  global void* texel = (global void*)(image->base + offset_of(image, at));
  switch (image->texel_bytes) {
    case 1: *(global uchar*)texel = block.lo; break;
    case 2: *(global ushort*)texel = block.lo; break;
    case 4: *(global uint*)texel = block.lo; break;
    case 8: *(global ulong*)texel = block.lo; break;
    default: *(global ulong2*)texel = block;
  }
}

// Conversions of one channel

static float decode_f(uint bits, uint width, uint number, bool is_alpha) {
  if (number == plain_unconverted) return as_float(bits);
  if (number == plain_srgb && !is_alpha) return linear_of_srgb[bits & 0xff];
  if (number == plain_half) {
    const ushort half_bits = bits;
    return vload_half(0, (const private half*)&half_bits);
  }
  const bool is_signed = number == plain_snorm;
  const float fraction =
      (float)(is_signed ? sign_extended(bits, width) : (int)bits) / (int)largest_of(width - is_signed);
  return fraction < -1 ? -1 : fraction;
}

static int decode_i(uint bits, uint width, uint number, bool is_alpha) { return sign_extended(bits, width); }
static uint decode_ui(uint bits, uint width, uint number, bool is_alpha) { return bits; }

static uint encode_f(float value, uint width, uint number) {
  if (number == plain_unconverted) return as_uint(value);
  if (number == plain_half) {
    ushort half_bits;
    vstore_half_rte(value, 0, (private half*)&half_bits);
    return half_bits;
  }
  const bool is_signed = number == plain_snorm;
  const float lowest = is_signed ? -1 : 0;
  const float fraction = value > 1 ? 1 : value >= lowest ? value : value < lowest ? lowest : 0;  // the last for a NaN
  return (int)rint(fraction * (int)largest_of(width - is_signed));
}

static uint encode_i(int value, uint width, uint number) {
  const int largest = largest_of(width) / 2;
  return value > largest ? largest : value < ~largest ? ~largest : value;
}

static uint encode_ui(uint value, uint width, uint number) {
  return value > largest_of(width) ? largest_of(width) : value;
}

// A missing colour is 0, and a missing alpha is 1.
#define DEFINE_TEXEL_ACCESS(suffix, T)                                                                     \
  static T##4 read_##suffix(Image image, int4 at) {                                                        \
    const uint4 bits = load_texel(image, at);                                                              \
    T##4 colour;                                                                                           \
    _Pragma("unroll") for (int channel = 0; channel < 4; ++channel) {                                      \
      const uint width = of_channel(image->widths, channel);                                               \
      colour[channel] =                                                                                    \
          width == 0 ? channel == 3 : decode_##suffix(bits[channel], width, image->number, channel == 3);  \
    }                                                                                                      \
    return colour;                                                                                         \
  }                                                                                                        \
  static void write_##suffix(Image image, int4 at, T##4 colour) {                                          \
    uint4 bits;                                                                                            \
    _Pragma("unroll") for (int channel = 0; channel < 4; ++channel) {                                      \
      bits[channel] = encode_##suffix(colour[channel], of_channel(image->widths, channel), image->number); \
    }                                                                                                      \
    store_texel(image, at, bits);                                                                          \
  }
DEFINE_TEXEL_ACCESS(f, float)
DEFINE_TEXEL_ACCESS(i, int)
DEFINE_TEXEL_ACCESS(ui, uint)

// Sampling

// The texels on either side of a point, and how far it is from the first to the second on each axis.
typedef struct {
  int4 first;
  int4 second;
  float4 fraction;
} Neighbours;

// Far from the image, so that there is no overflow; a NaN too becomes a number.
static int to_texel(float whole) { return whole > 0x1p30f ? 1 << 30 : whole > -0x1p30f ? (int)whole : -(1 << 30); }

static int clamped(int texel, int size) { return texel < 0 ? 0 : texel >= size ? size - 1 : texel; }

// Moves a texel from beyond the edge into the image, unless the border lies there.
static int apply_edge(int texel, int size, uint addressing) {
  if (addressing == plain_repeat) return texel < 0 ? texel + size : texel >= size ? texel - size : texel;
  return addressing == plain_clamp_to_edge || addressing == plain_mirrored_repeat ? clamped(texel, size) : texel;
}

// In texels.
static float position_of(float coordinate, int size, uint modes) {
  if (!(modes & plain_normalised)) return coordinate;
  const uint addressing = modes & plain_addressing;
  if (addressing == plain_repeat) coordinate -= floor(coordinate);
  if (addressing == plain_mirrored_repeat) coordinate = fabs(coordinate - 2 * rint(coordinate / 2));
  return coordinate * size;
}

// The axis after the image's dimensions counts the layers of an array, and is 0 for any other image.
static inline __attribute__((always_inline)) Neighbours locate(Image image, uint modes, float4 point, int dimensions) {
#pragma OPENCL FP_CONTRACT OFF
  Neighbours near = {0};
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    const int size = image->size[axis];
    if (axis < dimensions) {
      const float position = position_of(point[axis], size, modes) - (modes & plain_linear ? 0.5f : 0);
      const int texel = to_texel(floor(position));
      near.first[axis] = apply_edge(texel, size, modes & plain_addressing);
      near.second[axis] = apply_edge(texel + 1, size, modes & plain_addressing);
      near.fraction[axis] = position - floor(position);
    } else if (axis == dimensions) {
      near.first[axis] = clamped(to_texel(rint(point[axis])), size);
    }
  }
  return near;
}

static int4 nearest(Image image, uint modes, float4 point, int dimensions) {
  return locate(image, modes & ~plain_linear, point, dimensions).first;
}

// Bit n of a tap chooses between the two neighbours on axis n. Without a filter, only the first tap counts.
#define DEFINE_FILTER(dimensions)                                                              \
  static float4 filter_##dimensions(Image image, uint modes, float4 point) {                   \
    const Neighbours near = locate(image, modes, point, dimensions);                           \
    const float4 fraction = modes & plain_linear ? near.fraction : 0;                          \
    float4 sum = -0.0f;                                                                        \
    _Pragma("unroll") for (int tap = 0; tap < 1 << dimensions; ++tap) {                        \
      int4 at = near.first;                                                                    \
      float weight = 1;                                                                        \
      _Pragma("unroll") for (int axis = 0; axis < dimensions; ++axis) {                        \
        if (tap >> axis & 1) at[axis] = near.second[axis];                                     \
        weight *= tap >> axis & 1 ? fraction[axis] : 1 - fraction[axis];                       \
      }                                                                                        \
      /* An infinity next door must not spoil a sample at a texel's centre. */                 \
      if (weight > 0 && (tap == 0 || modes & plain_linear)) sum += weight * read_f(image, at); \
    }                                                                                          \
    return sum;                                                                                \
  }
DEFINE_FILTER(1)
DEFINE_FILTER(2)
DEFINE_FILTER(3)

// The functions of OpenCL C. Each kind of image has a dimension count, and coordinates of some width.

#define WIDEN_(T, at) (T##4)(at, 0, 0, 0)
#define WIDEN_2(T, at) (T##4)((T)at.x, (T)at.y, 0, 0)
#define WIDEN_4(T, at) (T##4)((T)at.x, (T)at.y, (T)at.z, 0)

#define FOR_NUMBERS(DEFINE, ...) DEFINE(f, float, __VA_ARGS__) DEFINE(i, int, __VA_ARGS__) DEFINE(ui, uint, __VA_ARGS__)

#define DEFINE_READ(suffix, T, Kind, width)                     \
  BUILT_IN T##4 read_image##suffix(Kind image, int##width at) { \
    return read_##suffix(PLAIN(image), WIDEN_##width(int, at)); \
  }

#define DEFINE_WRITE(suffix, T, Kind, width)                                  \
  BUILT_IN void write_image##suffix(Kind image, int##width at, T##4 colour) { \
    write_##suffix(PLAIN(image), WIDEN_##width(int, at), colour);             \
  }

#define NEAREST(suffix, width, dimensions) \
  read_##suffix(PLAIN(image), nearest(PLAIN(image), modes_of(sampler), WIDEN_##width(float, at), dimensions))
#define FILTERED(width, dimensions) filter_##dimensions(PLAIN(image), modes_of(sampler), WIDEN_##width(float, at))

#define DEFINE_SAMPLE(name, Result, Kind, Point, value) \
  BUILT_IN Result name(read_only Kind image, sampler_t sampler, Point at) { return value; }

#define DEFINE_SAMPLES(Kind, width, dimensions)                                          \
  DEFINE_SAMPLE(read_imagef, float4, Kind, float##width, FILTERED(width, dimensions))    \
  DEFINE_SAMPLE(read_imagef, float4, Kind, int##width, NEAREST(f, width, dimensions))    \
  DEFINE_SAMPLE(read_imagei, int4, Kind, float##width, NEAREST(i, width, dimensions))    \
  DEFINE_SAMPLE(read_imagei, int4, Kind, int##width, NEAREST(i, width, dimensions))      \
  DEFINE_SAMPLE(read_imageui, uint4, Kind, float##width, NEAREST(ui, width, dimensions)) \
  DEFINE_SAMPLE(read_imageui, uint4, Kind, int##width, NEAREST(ui, width, dimensions))

#define DEFINE_QUERY(Result, name, Kind, value)                 \
  BUILT_IN Result name(read_only Kind image) { return value; }  \
  BUILT_IN Result name(write_only Kind image) { return value; } \
  BUILT_IN Result name(read_write Kind image) { return value; }

#define SIZE(axis) PLAIN(image)->size[axis]

#define DEFINE_QUERIES(Kind)                                            \
  DEFINE_QUERY(int, get_image_width, Kind, SIZE(0))                     \
  DEFINE_QUERY(int, get_image_channel_order, Kind, PLAIN(image)->order) \
  DEFINE_QUERY(int, get_image_channel_data_type, Kind, PLAIN(image)->type)

#define DEFINE_PLANE_QUERIES(Kind)                   \
  DEFINE_QUERY(int, get_image_height, Kind, SIZE(1)) \
  DEFINE_QUERY(int2, get_image_dim, Kind, (int2)(SIZE(0), SIZE(1)))

#define DEFINE_IMAGE(Kind, width)                   \
  FOR_NUMBERS(DEFINE_READ, read_only Kind, width)   \
  FOR_NUMBERS(DEFINE_READ, read_write Kind, width)  \
  FOR_NUMBERS(DEFINE_WRITE, write_only Kind, width) \
  FOR_NUMBERS(DEFINE_WRITE, read_write Kind, width) \
  DEFINE_QUERIES(Kind)

#define DEFINE_DEPTH_ACCESS(Readable, Writable, width)                                                                 \
  BUILT_IN float read_imagef(Readable image, int##width at) { return read_f(PLAIN(image), WIDEN_##width(int, at)).x; } \
  BUILT_IN void write_imagef(Writable image, int##width at, float depth) {                                             \
    write_f(PLAIN(image), WIDEN_##width(int, at), depth);                                                              \
  }

#define DEFINE_DEPTH_IMAGE(Kind, width)                                       \
  DEFINE_DEPTH_ACCESS(read_only Kind, write_only Kind, width)                 \
  DEFINE_DEPTH_ACCESS(read_write Kind, read_write Kind, width)                \
  DEFINE_SAMPLE(read_imagef, float, Kind, float##width, FILTERED(width, 2).x) \
  DEFINE_SAMPLE(read_imagef, float, Kind, int##width, NEAREST(f, width, 2).x) \
  DEFINE_QUERIES(Kind)                                                        \
  DEFINE_PLANE_QUERIES(Kind)

DEFINE_IMAGE(image1d_buffer_t, )

DEFINE_IMAGE(image1d_t, )
DEFINE_SAMPLES(image1d_t, , 1)

DEFINE_IMAGE(image1d_array_t, 2)
DEFINE_SAMPLES(image1d_array_t, 2, 1)
DEFINE_QUERY(size_t, get_image_array_size, image1d_array_t, SIZE(1))

DEFINE_IMAGE(image2d_t, 2)
DEFINE_SAMPLES(image2d_t, 2, 2)
DEFINE_PLANE_QUERIES(image2d_t)

DEFINE_IMAGE(image2d_array_t, 4)
DEFINE_SAMPLES(image2d_array_t, 4, 2)
DEFINE_PLANE_QUERIES(image2d_array_t)
DEFINE_QUERY(size_t, get_image_array_size, image2d_array_t, SIZE(2))

DEFINE_IMAGE(image3d_t, 4)
DEFINE_SAMPLES(image3d_t, 4, 3)
DEFINE_QUERY(int, get_image_height, image3d_t, SIZE(1))
DEFINE_QUERY(int, get_image_depth, image3d_t, SIZE(2))
DEFINE_QUERY(int4, get_image_dim, image3d_t, (int4)(SIZE(0), SIZE(1), SIZE(2), 0))

DEFINE_DEPTH_IMAGE(image2d_depth_t, 2)

DEFINE_DEPTH_IMAGE(image2d_array_depth_t, 4)
DEFINE_QUERY(size_t, get_image_array_size, image2d_array_depth_t, SIZE(2))
