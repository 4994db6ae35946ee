// Who made an access, from which line of source, and to which buffer: as small numbers during a run, and then as text.
#pragma once

#include <unordered_map>

#include "sim/core/simulation.hpp"
#include "sim/driver/sharing/host_symbols.hpp"
#include "sim/system/device_kind.hpp"

namespace triveni::driver {

struct Accessor {
  DeviceKind device = DeviceKind::cpu;
  std::uint16_t unit = 0;  // a core or a compute unit

  auto operator<=>(const Accessor&) const = default;
};

using SiteNumber = std::uint32_t;
using BufferNumber = std::uint32_t;

// To bytes of one line.
struct LineAccess {
  Address line = 0;  // virtual
  ByteMask bytes = 0;
  bool reads = false;
  bool writes = false;
  Accessor by;
  SiteNumber site = 0;
};

class Names {
public:
  // Only a live program has its own code and variables in this process.
  Names(Simulation& simulation, bool is_live) : simulation_(simulation), symbols_(is_live) {}

  SiteNumber site_at(DeviceKind device, Address pc);
  SiteNumber site_on_fpga(std::string_view source);
  BufferNumber buffer_at(Address address);
  void note_argument(Address pointer, std::string_view argument);

  // "scan.cl:12 (gpu)"
  std::string site(SiteNumber number);
  // "argument 0 of scan at 0x200000004000"
  std::string buffer(BufferNumber number);
  // The buffer and the offset in it, or else the address.
  std::string place(BufferNumber number, Address address);

private:
  struct Site {
    DeviceKind device;
    Address pc;
    std::string source;  // of a kernel, found while its program was loaded
  };
  struct Buffer {
    Address start = 0;
    std::uint64_t bytes = 0;  // 0 for the rest of the program's memory
    std::string name;
  };

  Simulation& simulation_;
  HostSymbols symbols_;
  std::vector<Site> sites_;
  std::unordered_map<Address, SiteNumber> site_by_pc_;
  std::map<std::string, SiteNumber, std::less<>> site_by_source_;
  std::vector<Buffer> buffers_{{.name = "the program's stacks and heap"}};
  std::unordered_map<Address, BufferNumber> buffer_by_start_;
};

std::string name_of(Accessor accessor);
// "0-3,8-11"
std::string as_ranges(ByteMask bytes);

}  // namespace triveni::driver
