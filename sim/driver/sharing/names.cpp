#include "sim/driver/sharing/names.hpp"

#include "sim/system/choice.hpp"

namespace triveni::driver {

SiteNumber Names::site_at(DeviceKind device, Address pc) {
  const auto [entry, is_new] = site_by_pc_.try_emplace(pc, sites_.size());
  if (!is_new) return entry->second;
  const bool is_in_kernel = simulation_.address_space().find(pc) != nullptr;
  const CodeLocation location = is_in_kernel ? simulation_.locate(pc) : CodeLocation{};
  const bool is_unknown = is_in_kernel && location.source.empty();
  sites_.push_back({device, pc, is_unknown ? "an unknown line of a kernel" : location.source});
  return entry->second;
}

SiteNumber Names::site_on_fpga(std::string_view source) {
  if (const auto known = site_by_source_.find(source); known != site_by_source_.end()) return known->second;
  sites_.push_back({DeviceKind::fpga, 0, std::string(source)});
  return site_by_source_[std::string(source)] = sites_.size() - 1;
}

BufferNumber Names::buffer_at(Address address) {
  Buffer buffer;
  if (const Mapping* mapping = simulation_.address_space().find(address)) {
    buffer = {mapping->start, mapping->bytes};
  } else if (const std::optional<HostSymbols::Variable> variable = symbols_.variable_at(address)) {
    buffer = {variable->start, variable->bytes, "variable " + variable->name};
  } else {
    return 0;
  }
  const auto [entry, is_new] = buffer_by_start_.try_emplace(buffer.start, buffers_.size());
  if (is_new) buffers_.push_back(buffer);
  return entry->second;
}

void Names::note_argument(Address pointer, std::string_view argument) {
  if (simulation_.address_space().find(pointer) == nullptr) return;
  Buffer& buffer = buffers_[buffer_at(pointer)];
  if (buffer.name.empty()) buffer.name = argument;
}

std::string Names::site(SiteNumber number) {
  const Site& site = sites_[number];
  return fmt::format("{} ({})", site.source.empty() ? symbols_.source_of(site.pc) : site.source,
                     triveni::name_of(site.device));
}

std::string Names::buffer(BufferNumber number) {
  const Buffer& buffer = buffers_[number];
  if (buffer.bytes == 0) return buffer.name;
  return fmt::format("{} at {:#x}", buffer.name.empty() ? "a buffer" : buffer.name, buffer.start);
}

std::string Names::place(BufferNumber number, Address address) {
  const Buffer& buffer = buffers_[number];
  if (buffer.bytes == 0) return fmt::format("{:#x}, in {}", address, buffer.name);
  return fmt::format("{:#x}, byte {} of {}", address, static_cast<std::int64_t>(address - buffer.start),
                     buffer.name.empty() ? "a buffer" : buffer.name);
}

std::string name_of(Accessor accessor) {
  if (accessor.device == DeviceKind::fpga) return "the FPGA";
  return fmt::format("{} {}", accessor.device == DeviceKind::cpu ? "core" : "compute unit", accessor.unit);
}

std::string as_ranges(ByteMask bytes) {
  std::string text;
  while (bytes != 0) {
    const int first = std::countr_zero(bytes);
    const int count = std::countr_one(bytes >> first);
    text += fmt::format("{}{}", text.empty() ? "" : ",", first);
    if (count > 1) text += fmt::format("-{}", first + count - 1);
    bytes &= ~byte_range(first, count);
  }
  return text;
}

}  // namespace triveni::driver
