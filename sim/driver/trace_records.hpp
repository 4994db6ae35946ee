// What a trace holds: a record for each call to the driver. Some are followed by their data.
// Any change here, or in command.hpp, needs a new format_version.
#pragma once

#include <variant>

#include "sim/driver/driver.hpp"
#include "sim/driver/trace_file.hpp"

namespace triveni::driver::trace {

struct Allocate {
  std::uint64_t bytes = 0;
  Address address = 0;
};

// Followed by the code object.
struct LoadCode {
  std::uint64_t bytes = 0;
  Address address = 0;
};

struct Release {
  Address allocation = 0;
};

// Followed by the bytes.
struct Publish {
  Address address = 0;
  std::uint64_t bytes = 0;
};

// Host addresses are not stored. A Write that completed is followed by its rows, without gaps.
struct Submit {
  Command command;
  bool has_data = false;
};

struct OpenGate {
  CommandId gate = 0;
  bool succeeded = false;
};

// The host's loop: wait for one of the commands for `patience`, and if none has finished, pause and go round again.
// How often that happens depends on the machine, so a loop that saw its command finish has no count.
// A plain wait is such a loop with endless patience, and a sleep is one round with only a pause.
struct Wait {
  static constexpr std::uint64_t until_finished = 0;

  std::vector<CommandId> any_of;
  Time patience = 0;
  Time pause = 0;
  std::uint64_t rounds = 1;
};

// Sits out the patience that the last loop had left: a sleep goes on after a callback.
struct Resume {};

// What a Read returned in the recording.
struct ReadDigest {
  CommandId read = 0;
  std::uint64_t digest = 0;
};

struct End {
  std::string cut_short_by;  // empty if the program ran to its end
};

using Record = std::variant<End, Allocate, LoadCode, Release, Publish, Submit, OpenGate, Wait, Resume, ReadDigest>;

void write_record(FileWriter& file, const Record& record);
Record read_record(FileReader& file);

// Calls `visit` with the start of each row of a box.
template <typename Start, typename Visit>
void for_each_row(const Placement<Start>& placement, const Extent& extent, Visit visit) {
  if (extent.total() == 0) return;
  for (std::uint64_t slice = 0; slice < extent.slices; ++slice) {
    for (std::uint64_t row = 0; row < extent.rows; ++row) visit(placement.row(slice, row));
  }
}

// Of the device's bytes that a Read covers, as they are now.
std::uint64_t digest_of(const Read& read, Driver& driver);

}  // namespace triveni::driver::trace
