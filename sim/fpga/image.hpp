// The file that programs the fabric, which hosts know as an `.aocx`.
//
// It is 8 bytes of magic, then a version, a CRC-32 and a length of 4 bytes each, then that many bytes of MessagePack.
// Fields are stored by name, and one that is missing has its default, so the format can gain fields.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>

#include "sim/fpga/graph.hpp"

namespace triveni::fpga {

inline constexpr std::uint32_t image_version = 1;

struct Image {
  // The MessagePack document that gcn::Metadata reads. It lists each kernel that is not autorun.
  std::string metadata;
  Program program;
  // For a report of a run: the text of each file, by its name without a folder.
  std::map<std::string, std::string> sources;
};

// A program that is not valid is an Error.
std::string encode_image(const Image& image);

// Gives a valid program. Otherwise the Error says what is wrong with "it", the file, and what to do.
Image decode_image(std::span<const std::byte> file);

// Whether the file starts as an image does, or is a bitstream from the vendor's compiler.
bool is_for_fpga(std::span<const std::byte> file);

// The file whose MessagePack is `body`.
std::string seal_image(std::string_view body);
inline constexpr std::size_t image_header_bytes = 20;

}  // namespace triveni::fpga
