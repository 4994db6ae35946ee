#include "models/gpu/access_runs.hpp"

namespace triveni::gpu {
namespace {

constexpr std::string_view unmapped = "outside every buffer";

// The first address from `address` on that is not mapped.
Address first_unmapped(const AddressSpace& space, Address address) {
  const Mapping* mapping = space.find(address);
  return mapping == nullptr ? address : mapping->start + mapping->bytes;
}

}  // namespace

const Mapping& mapping_for_stray(const AddressSpace& space, const gcn::VectorAccess& access, Address address,
                                 std::uint32_t bytes, unsigned lane) {
  const bool loads = access.kind == gcn::AccessKind::load;
  if (const Mapping* near = space.find_with_margins(address, bytes); near != nullptr && loads) return *near;
  const std::string_view verb = loads ? "reads" : "writes";
  const Mapping* mapping = space.find(address);
  if (mapping != nullptr && !loads && !mapping->protection.writable)
    throw AccessFault(lane, verb, address, "read-only");
  const Address outside = first_unmapped(space, address);
  throw AccessFault(lane + (outside - address) / access.bytes, verb, outside, unmapped);
}

void copy_to_repeating_lanes(gcn::VectorAccess& access) {
  const std::size_t bytes = access.bytes;
  for (gcn::LaneMask rest = access.repeats; rest != 0; rest &= rest + (rest & -rest)) {
    const unsigned first = std::countr_zero(rest);
    const unsigned count = std::countr_one(rest >> first);
    for (unsigned element = 0; element < access.elements; ++element) {
      std::byte* to = access.data_of(first, element);
      if (bytes == sizeof(std::uint32_t)) {
        std::uint32_t word = 0;
        std::memcpy(&word, to - bytes, sizeof word);
        for (std::size_t lane = 0; lane < count; ++lane) std::memcpy(to + lane * sizeof word, &word, sizeof word);
      } else {
        // Each copy doubles what there is to copy from.
        for (std::size_t done = 1; done <= count; done *= 2) {
          std::memcpy(to + (done - 1) * bytes, to - bytes, std::min(done, count + 1 - done) * bytes);
        }
      }
    }
  }
}

const Mapping& mapping_for(const AddressSpace& space, const gcn::ScalarLoad& load, const gcn::Wavefront& state) {
  const Mapping* mapping = space.find(load.address);
  const std::uint64_t bytes = load.dwords * sizeof(std::uint32_t);
  if (mapping == nullptr || !mapping->holds(load.address, bytes))
    mapping = space.find_with_margins(load.address, bytes);
  if (mapping == nullptr) {
    throw AccessFault(std::countr_zero(state.exec()) % gcn::wavefront_size, "reads",
                      first_unmapped(space, load.address), unmapped);
  }
  return *mapping;
}

}  // namespace triveni::gpu
