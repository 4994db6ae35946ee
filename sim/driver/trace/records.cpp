#include "sim/driver/trace/records.hpp"

#include <xxhash.h>

#include <cereal/cereal.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>

#include "sim/core/error.hpp"
#include "sim/host/clock.hpp"

namespace triveni::driver::trace {

// cereal's own binary archives would allocate whatever length a file states.
constexpr std::uint64_t longest_list = 4 * mebibyte;
constexpr std::uint64_t longest_bytes = 64 * mebibyte;

struct RecordOutput : cereal::OutputArchive<RecordOutput, cereal::AllowEmptyClassElision> {
  explicit RecordOutput(Sink& sink) : OutputArchive(this), sink(sink) {}
  void transfer(const void* data, std::size_t size) { sink.write({static_cast<const std::byte*>(data), size}); }
  void transfer(std::integral auto number) {
    std::array<std::byte, longest_varint> bytes{};
    transfer(bytes.data(), put_varint(bytes.data(), number) - bytes.data());
  }

  Sink& sink;
  std::uint32_t version = format_version;
};

struct RecordInput : cereal::InputArchive<RecordInput, cereal::AllowEmptyClassElision> {
  RecordInput(Source& source, std::uint32_t version) : InputArchive(this), source(source), version(version) {}
  void transfer(void* data, std::size_t size) { source.read({static_cast<std::byte*>(data), size}); }
  template <std::integral Number>
  void transfer(Number& number) {
    if (version == 1) return transfer(&number, sizeof number);
    const std::uint64_t value = get_varint([this] {
      std::byte byte{};
      transfer(&byte, 1);
      return byte;
    });
    if (value > static_cast<std::uint64_t>(std::numeric_limits<Number>::max())) throw Error("a number is too large");
    number = static_cast<Number>(value);
  }

  Source& source;
  std::uint32_t version;
};

template <typename Type>
concept RecordArchive = std::same_as<Type, RecordOutput> || std::same_as<Type, RecordInput>;

}  // namespace triveni::driver::trace

CEREAL_SETUP_ARCHIVE_TRAITS(triveni::driver::trace::RecordInput, triveni::driver::trace::RecordOutput)
CEREAL_SPECIALIZE_FOR_ALL_ARCHIVES(triveni::driver::trace::Bytes, cereal::specialization::non_member_serialize);

namespace triveni::driver::trace {

// cereal finds these through the archive's namespace.

void serialize(RecordArchive auto& archive, std::integral auto& number) { archive.transfer(number); }

void serialize(RecordArchive auto& archive, bool& flag) {
  std::uint8_t byte = flag ? 1 : 0;
  archive(byte);
  flag = byte != 0;
}

template <typename Type>
void serialize(RecordArchive auto& archive, cereal::BinaryData<Type>& bytes) {
  archive.transfer(bytes.data, bytes.size);
}

template <typename Type>
void serialize(RecordArchive auto& archive, cereal::NameValuePair<Type>& pair) {
  archive(pair.value);
}

template <typename Type>
void serialize(RecordArchive auto& archive, cereal::SizeTag<Type>& length) {
  archive(length.size);
  if (length.size > longest_list) throw Error("a list of {} is past the limit of {}", length.size, longest_list);
}

void serialize(RecordArchive auto& archive, Bytes& bytes) {
  std::uint64_t size = bytes.size();
  archive(size);
  if (size > longest_bytes) throw Error("{} bytes in one record are past the limit of {}", size, longest_bytes);
  if (size != bytes.size()) bytes.resize(size);
  archive.transfer(bytes.data(), size);
}

template <typename Enum>
void choice(RecordArchive auto& archive, Enum& value, Enum last) {
  archive(value);
  if (value > last) throw Error("a field has the unknown value {}", static_cast<int>(value));
}

void serialize(RecordArchive auto& archive, Extent& it) { archive(it.bytes, it.rows, it.slices); }
void serialize(RecordArchive auto& archive, Placement<Address>& it) { archive(it.start, it.row_pitch, it.slice_pitch); }
void serialize(RecordArchive auto& archive, Marker& it) {
  if (archive.version > 2) archive(it.region, it.begins);
}
void serialize(RecordArchive auto& archive, Write& it) { archive(it.to, it.extent); }
void serialize(RecordArchive auto& archive, Read& it) { archive(it.from, it.extent); }
void serialize(RecordArchive auto& archive, Copy& it) { archive(it.from, it.to, it.extent); }
void serialize(RecordArchive auto& archive, Map& it) { archive(it.start, it.bytes); }
void serialize(RecordArchive auto& archive, Fill& it) { archive(it.to, it.bytes, it.pattern); }
void serialize(RecordArchive auto& archive, Launch& it) {
  archive(it.code, it.kernel, it.dimensions, it.grid, it.group, it.local_bytes, it.arguments);
  if (archive.version > 1) choice(archive, it.device, DeviceKind::fpga);
}
void serialize(RecordArchive auto& archive, Configure& it) { archive(it.code); }

void serialize(RecordArchive auto& archive, Allocate& it) {
  archive(it.bytes, it.address);
  if (archive.version > 1) choice(archive, it.sharing, Sharing::atomics);
  if (archive.version > 2) archive(it.bank);
}
void serialize(RecordArchive auto& archive, LoadCode& it) { archive(it.bytes, it.address); }
void serialize(RecordArchive auto& archive, Release& it) { archive(it.allocation); }
void serialize(RecordArchive auto& archive, Publish& it) { archive(it.address, it.bytes); }
void serialize(RecordArchive auto& archive, Origin& it) {
  archive(it.queue, it.in_order, it.sole_follower);
  choice(archive, it.priority, aql::Priority::high);
  if (archive.version > 2) choice(archive, it.device, DeviceKind::fpga);
}
void serialize(RecordArchive auto& archive, Submit& it) {
  archive(it.command.work, it.command.after, it.has_data);
  if (archive.version > 1) archive(it.command.origin);
}
void serialize(RecordArchive auto& archive, OpenGate& it) { archive(it.gate, it.succeeded); }
void serialize(RecordArchive auto& archive, Wait& it) { archive(it.any_of, it.patience, it.pause, it.rounds); }
void serialize(RecordArchive auto& archive, ReadDigest& it) { archive(it.read, it.digest); }
void serialize(RecordArchive auto& archive, End& it) {
  archive(it.cut_short_by);
  if (archive.version > 1) archive(it.threads, it.counted_cores, it.native_kernel);
}
void serialize(RecordArchive auto& archive, Setup& it) {
  archive(it.cores);
  choice(archive, it.host_code, x86::HostCode::none);
}
void serialize(RecordArchive auto& archive, Finished& it) { archive(it.command, it.digest); }
void serialize(RecordArchive auto& archive, DefineBlock& it) {
  archive(it.address, it.code, it.instructions, it.accesses);
}
void serialize(RecordArchive auto& archive, Sample& it) { archive(it.lines, it.digest); }
void serialize(RecordArchive auto& archive, Execute& it) {
  choice(archive, it.prelude, x86::ThreadScheduler::Prelude::creation);
  archive(it.pinned);
}
void serialize(RecordArchive auto& archive, Instructions& it) {
  choice(archive, it.end, x86::SliceEnd::untimed);
  archive(it.log, it.count, it.next_instruction, it.address, it.writes, it.pinned, it.read_in_allocations,
          it.read_in_system, it.stores);
}
void serialize(RecordArchive auto& archive, Pause& it) {
  choice(archive, it.kind, Pause::Kind::exit);
  archive(it.command, it.patience);
}
void serialize(RecordArchive auto& archive, GoOn& it) { archive(it.timed_out, it.command); }
void serialize(RecordArchive auto& archive, Stores& it) { archive(it.lines, it.unmapped_pages); }
void serialize(RecordArchive auto& archive, Results& it) { archive(it.sample); }
void serialize(RecordArchive auto& archive, Delivery& it) { archive(it.read, it.lines); }
void serialize(RecordArchive auto& archive, Dependency& it) {
  archive(it.thread, it.entry, it.address);
  choice(archive, it.kind, Dependency::Kind::call);
}
void serialize(RecordArchive auto& archive, SystemPage& it) {
  archive(it.address, it.writable, it.written_by, it.content);
}

namespace {

Record read_record(RecordInput& archive) {
  Record record;
  try {
    archive(record);
  } catch (const cereal::Exception&) {
    throw Error("unknown kind of record or command");
  }
  return record;
}

}  // namespace

void write_entry(Sink& sink, const Entry& entry, Position& previous) {
  RecordOutput archive(sink);
  archive(entry.number - previous.number, entry.time - previous.time, entry.thread, entry.delay, entry.settled,
          entry.after, entry.record);
  previous = entry;
}

Entry read_entry(Source& source, Position& previous, std::uint32_t version) {
  RecordInput archive(source, version);
  Entry entry;
  archive(entry.number, entry.time, entry.thread, entry.delay, entry.settled, entry.after);
  if (entry.time > host::horizon - previous.time || entry.delay > host::horizon) {
    throw Error("it lies past the end of simulated time");
  }
  entry.number += previous.number;
  entry.time += previous.time;
  entry.record = read_record(archive);
  previous = entry;
  return entry;
}

Record read_version_1_record(Source& source) {
  RecordInput archive(source, 1);
  return read_record(archive);
}

std::uint64_t data_bytes_of(const Record& record) {
  if (const auto* code = std::get_if<LoadCode>(&record)) return code->bytes;
  if (const auto* publish = std::get_if<Publish>(&record)) return publish->bytes;
  const auto* submit = std::get_if<Submit>(&record);
  const auto* write = submit != nullptr && submit->has_data ? std::get_if<Write>(&submit->command.work) : nullptr;
  return write != nullptr ? write->extent.total() : 0;
}

std::optional<Read> as_read(const Command& command) {
  if (const auto* read = std::get_if<Read>(&command.work)) return *read;
  if (const auto* map = std::get_if<Map>(&command.work)) return Read{.from = {map->start}, .extent = {map->bytes}};
  return std::nullopt;
}

std::uint64_t digest_of(const Read& read, Driver& driver) {
  std::uint64_t digest = 0;
  for_each_row(read.from, read.extent, [&](Address row) {
    digest = XXH3_64bits_withSeed(driver.view(row, read.extent.bytes).data(), read.extent.bytes, digest);
  });
  return digest;
}

}  // namespace triveni::driver::trace
