#include "sim/opencl/image_format.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "sim/opencl/object.hpp"

namespace triveni::opencl {
namespace {

using gcn::NumberFormat;

// The types with which a channel order goes.
enum class Channels : std::uint8_t { any, bytes, srgb, fractions, depth, packed };

struct ChannelOrder {
  cl_channel_order name;
  Channels channels;
  unsigned count = 0;      // zero if the GPU lacks it
  unsigned selectors = 0;  // in octal: alpha, blue, green, red; each is 0, 1, or 4 + the channel's place in memory
};

// Both tables are in the order in which the built-in functions number their rows.
constexpr std::array<ChannelOrder, 19> channel_orders{{{CL_A, Channels::any, 1, 04000},
                                                       {CL_R, Channels::any, 1, 01004},
                                                       {CL_Rx, Channels::any},
                                                       {CL_RG, Channels::any, 2, 01054},
                                                       {CL_RGx, Channels::any},
                                                       {CL_RA, Channels::any, 2, 05004},
                                                       {CL_RGB, Channels::packed, 3, 01456},
                                                       {CL_RGBx, Channels::packed},
                                                       {CL_RGBA, Channels::any, 4, 07654},
                                                       {CL_BGRA, Channels::bytes, 4, 07456},
                                                       {CL_ARGB, Channels::bytes, 4, 04765},
                                                       {CL_ABGR, Channels::bytes},
                                                       {CL_sRGB, Channels::srgb},
                                                       {CL_sRGBx, Channels::srgb},
                                                       {CL_sRGBA, Channels::srgb, 4, 07654},
                                                       {CL_sBGRA, Channels::srgb, 4, 07456},
                                                       {CL_INTENSITY, Channels::fractions, 1, 04444},
                                                       {CL_LUMINANCE, Channels::fractions, 1, 01444},
                                                       {CL_DEPTH, Channels::depth, 1, 01004}}};

struct ChannelType {
  cl_channel_type name;
  NumberFormat number;
  gcn::BufferFormat::Widths widths;  // just one, unless the channels are packed
};

constexpr std::array<ChannelType, 16> channel_types{{{CL_SNORM_INT8, NumberFormat::snorm, {8}},
                                                     {CL_SNORM_INT16, NumberFormat::snorm, {16}},
                                                     {CL_UNORM_INT8, NumberFormat::unorm, {8}},
                                                     {CL_UNORM_INT16, NumberFormat::unorm, {16}},
                                                     {CL_UNORM_INT24, NumberFormat::unorm, {24}},
                                                     {CL_UNORM_SHORT_555, NumberFormat::unorm, {5, 5, 5, 1}},
                                                     {CL_UNORM_SHORT_565, NumberFormat::unorm, {5, 6, 5}},
                                                     {CL_UNORM_INT_101010, NumberFormat::unorm, {10, 10, 10, 2}},
                                                     {CL_SIGNED_INT8, NumberFormat::sint, {8}},
                                                     {CL_SIGNED_INT16, NumberFormat::sint, {16}},
                                                     {CL_SIGNED_INT32, NumberFormat::sint, {32}},
                                                     {CL_UNSIGNED_INT8, NumberFormat::uint, {8}},
                                                     {CL_UNSIGNED_INT16, NumberFormat::uint, {16}},
                                                     {CL_UNSIGNED_INT32, NumberFormat::uint, {32}},
                                                     {CL_HALF_FLOAT, NumberFormat::floating_point, {16}},
                                                     {CL_FLOAT, NumberFormat::floating_point, {32}}}};

bool go_together(const ChannelOrder& order, const ChannelType& type) {
  const bool packed = type.widths[1] != 0;
  switch (order.channels) {
    case Channels::any: return !packed;
    case Channels::bytes: return type.widths[0] == 8;
    case Channels::srgb: return type.name == CL_UNORM_INT8;
    case Channels::fractions: return !packed && type.number != NumberFormat::sint && type.number != NumberFormat::uint;
    case Channels::depth: return type.name == CL_UNORM_INT16 || type.name == CL_FLOAT;
    case Channels::packed: return packed;
  }
  return false;
}

gcn::BufferFormat::Widths widths_in_memory(const ChannelOrder& order, const ChannelType& type) {
  gcn::BufferFormat::Widths widths = type.widths;
  if (order.channels != Channels::packed) std::fill_n(widths.begin(), order.count, type.widths[0]);
  return widths;
}

PlainNumber plain_number(NumberFormat number, cl_channel_type type) {
  switch (number) {
    case NumberFormat::unorm: return plain_unorm;
    case NumberFormat::snorm: return plain_snorm;
    case NumberFormat::srgb: return plain_srgb;
    default: return type == CL_HALF_FLOAT ? plain_half : plain_unconverted;
  }
}

// With no bytes if the GPU lacks it.
gcn::BufferFormat texel_format(const ChannelOrder& order, const ChannelType& type) {
  if (order.count == 0) return {};
  return {gcn::BufferFormat::data_format_of(widths_in_memory(order, type)),
          order.channels == Channels::srgb ? NumberFormat::srgb : type.number, order.selectors, 0b1111};
}

bool is_supported(const ChannelOrder& order, const ChannelType& type, cl_mem_object_type image, cl_mem_flags flags) {
  const gcn::BufferFormat texel = texel_format(order, type);
  const bool planar = image == CL_MEM_OBJECT_IMAGE2D || image == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  const bool must_be_written = (flags & (CL_MEM_WRITE_ONLY | CL_MEM_KERNEL_READ_AND_WRITE)) != 0;
  return texel.bytes() != 0 && (planar || order.channels != Channels::depth) &&
         (!must_be_written || order.channels != Channels::srgb) &&
         (image != CL_MEM_OBJECT_IMAGE1D_BUFFER || texel.suits_buffers());
}

cl_channel_order plain_order(cl_channel_order order) {
  return order == CL_sRGBA ? CL_RGBA : order == CL_sBGRA ? CL_BGRA : order == CL_DEPTH ? CL_R : order;
}

}  // namespace

ImageFormat ImageFormat::checked(const cl_image_format* format, cl_mem_object_type type, cl_mem_flags flags) {
  require(format != nullptr, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  const auto* order = std::ranges::find(channel_orders, format->image_channel_order, &ChannelOrder::name);
  const auto* channel = std::ranges::find(channel_types, format->image_channel_data_type, &ChannelType::name);
  require(order != channel_orders.end() && channel != channel_types.end() && go_together(*order, *channel),
          CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  require(is_supported(*order, *channel, type, flags), CL_IMAGE_FORMAT_NOT_SUPPORTED);
  return {*format, texel_format(*order, *channel), static_cast<std::uint32_t>(order - channel_orders.begin()),
          static_cast<std::uint32_t>(channel - channel_types.begin())};
}

std::vector<cl_image_format> ImageFormat::supported(cl_mem_object_type type, cl_mem_flags flags) {
  std::vector<cl_image_format> formats;
  for (const ChannelOrder& order : channel_orders) {
    for (const ChannelType& channel : channel_types) {
      if (go_together(order, channel) && is_supported(order, channel, type, flags))
        formats.push_back({order.name, channel.name});
    }
  }
  return formats;
}

PlainImage ImageFormat::plain() const {
  PlainImage image{.texel_bytes = texel.bytes(),
                   .number = plain_number(texel.number, name.image_channel_data_type),
                   .order = name.image_channel_order,
                   .type = name.image_channel_data_type};
  const auto widths = widths_in_memory(channel_orders[order_number], channel_types[type_number]);
  std::array<bool, 4> taken{};
  for (unsigned channel = 0; channel < 4; ++channel) {
    const unsigned place = (texel.selectors >> 3 * channel & 7) - 4U;
    if (place >= widths.size()) continue;
    image.offsets |= std::accumulate(widths.begin(), widths.begin() + place, 0U) << 8 * channel;
    image.widths |= widths[place] << 8 * channel;
    image.stored |= (taken[place] ? 0 : 1) << 8 * channel;
    taken[place] = true;
  }
  return image;
}

bool ImageFormat::can_view(const ImageFormat& other) const {
  return type_number == other.type_number &&
         plain_order(name.image_channel_order) == plain_order(other.name.image_channel_order);
}

}  // namespace triveni::opencl
