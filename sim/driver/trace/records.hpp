// What a trace holds: a record for each call to the driver, and for what the threads and the machine did in between.
// Some are followed by their data.
// Any change here, in command.hpp, or in the accesses that x86::decode gives a block, needs a new format_version.
#pragma once

#include <optional>
#include <variant>

#include "sim/driver/driver.hpp"
#include "sim/driver/trace/bytes.hpp"
#include "sim/driver/trace/file.hpp"

namespace triveni::driver::trace {

struct Allocate {
  std::uint64_t bytes = 0;
  Address address = 0;
  Sharing sharing = Sharing::coarse;
  std::uint8_t bank = 0;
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

// Version 1 has this record and the next two in place of pauses and entries.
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

// From version 2 on it has the last block to itself, so that a replay can look at it first.
struct End {
  std::string cut_short_by;   // empty if the program ran to its end
  std::uint32_t threads = 0;  // without the one for callbacks
  bool counted_cores = false;
  std::string native_kernel;  // one that used the program's own memory on the CPU device, if any did
};

// The first record: what of the machine a program can feel, other than by time.
struct Setup {
  std::uint64_t cores = 0;
  x86::HostCode host_code = x86::HostCode::none;
};

// The machine has finished a command or a stretch.
struct Finished {
  CommandId command = 0;
  std::uint64_t digest = 0;  // of what a Read or a Map gave the host
};

// Blocks are numbered from 1.
struct DefineBlock {
  Address address = 0;
  Bytes code;
  std::uint32_t instructions = 0;
  std::uint32_t accesses = 0;
};

// Bytes of shared memory, as a list of lines (bytes.hpp), and a digest of their values.
struct Sample {
  Bytes lines;
  std::uint64_t digest = 0;
};

struct Execute {
  x86::ThreadScheduler::Prelude prelude = x86::ThreadScheduler::Prelude::nothing;
  bool pinned = false;  // timed even if nothing runs beside it
};

// An x86::Slice, and what it did in the memory that it shares with the devices.
struct Instructions {
  Bytes log;  // see slices.hpp
  std::uint64_t count = 0;
  x86::SliceEnd end = x86::SliceEnd::finished;
  Address next_instruction = 0;
  Address address = 0;
  bool writes = false;
  bool pinned = false;
  Sample read_in_allocations;
  Sample read_in_system;
  Bytes stores;

  // A thread that reads the clock this often is taken to be waiting for it.
  bool watches_clock() const { return end == x86::SliceEnd::clock && count < 500; }
};

struct GoOn {
  bool timed_out = false;
  CommandId command = 0;  // that the thread has seen finished
};

// What untimed code has done to shared memory.
struct Stores {
  Bytes lines;
  std::vector<Address> unmapped_pages;
};

// What commands have left in shared memory, for the host to read.
struct Results {
  Sample sample;
};

// What a Read writes to shared memory when it completes.
struct Delivery {
  CommandId read = 0;
  Bytes lines;
};

// An entry may be played once a thread has played all of its entries up to a number.
struct Dependency {
  std::uint32_t thread = 0;
  std::uint64_t entry = 0;
  enum class Kind : std::uint8_t {
    wake_up,  // the program waits for it on any machine; the others only keep the recording's order
    memory,
    spin,  // memory that a thread has read over and over until another wrote it
    call,
  } kind = Kind::wake_up;
  Address address = 0;  // of the memory
};

// A page of the program's own memory, as a device first found it.
struct SystemPage {
  Address address = 0;
  bool writable = false;
  Dependency written_by;
  Bytes content;  // empty if the program has no such page
};

// The host may have read what a running kernel wrote, and the trace cannot say what that was.
struct UnseenExchange {};

using Record = std::variant<End, Allocate, LoadCode, Release, Publish, Submit, OpenGate, Wait, Resume, ReadDigest,
                            Setup, Finished, DefineBlock, Execute, Instructions, Pause, GoOn, Stores, Results, Delivery,
                            SystemPage, UnseenExchange>;

inline constexpr std::uint32_t first_thread = 1;
inline constexpr std::uint32_t callback_thread = 0xffff'ffff;

// Each is stored as its distance from the one before.
struct Position {
  std::uint64_t number = 0;  // from 1
  Time time = 0;
};

// From version 2 on, a trace is a list of these.
struct Entry : Position {
  std::uint32_t thread = 0;  // 0 for the machine
  Time delay = 0;            // since the thread's last entry, or the end of its last stretch
  bool settled = false;      // all events up to its time have just been run
  std::vector<Dependency> after;
  Record record;
};

void write_entry(Sink& sink, const Entry& entry, Position& previous);
Entry read_entry(Source& source, Position& previous, std::uint32_t version = format_version);
Record read_version_1_record(Source& source);

// The number of bytes that follow it.
std::uint64_t data_bytes_of(const Record& record);

// Calls `visit` with the start of each row of a box.
template <typename Start, typename Visit>
void for_each_row(const Placement<Start>& placement, const Extent& extent, Visit visit) {
  if (extent.total() == 0) return;
  for (std::uint64_t slice = 0; slice < extent.slices; ++slice) {
    for (std::uint64_t row = 0; row < extent.rows; ++row) visit(placement.row(slice, row));
  }
}

// The Read that gives the host the same bytes as a command, if it gives any.
std::optional<Read> as_read(const Command& command);

// Of the device's bytes that a Read covers, as they are now.
std::uint64_t digest_of(const Read& read, Driver& driver);

}  // namespace triveni::driver::trace
