#include "sim/driver/trace/calls.hpp"

#include "sim/core/error.hpp"

namespace triveni::driver::trace {
namespace {

constexpr std::uint64_t largest_code_object = 256 * mebibyte;
// From this size on, a Write is not given a buffer of its own if it can do without.
constexpr std::uint64_t large_write = 4 * mebibyte;

void expect_address(Address given, Address recorded) {
  if (given != recorded) throw Error("memory lies at {:#x}, and in the recording at {:#x}", given, recorded);
}

}  // namespace

ZeroedBytes zeroed_bytes(std::uint64_t size) {
  ZeroedBytes bytes(static_cast<std::byte*>(std::calloc(std::max<std::uint64_t>(size, 1), 1)));
  if (!bytes) throw Error("no memory for {} bytes of data", size);
  return bytes;
}

void CallPlayer::play(const Allocate& record, Source& /*data*/) {
  const Address address = driver_.allocate(record.bytes, record.sharing, record.bank);
  if (address == 0) throw Error("this machine has no room for a buffer of {} bytes", record.bytes);
  expect_address(address, record.address);
}

void CallPlayer::play(const LoadCode& record, Source& data) {
  if (record.bytes > largest_code_object) {
    throw Error("a code object of {} bytes is past the limit of {}", record.bytes, largest_code_object);
  }
  const ZeroedBytes code = zeroed_bytes(record.bytes);
  data.read({code.get(), record.bytes});
  expect_address(driver_.load_code({code.get(), record.bytes}), record.address);
}

void CallPlayer::play(const Release& record, Source& /*data*/) { driver_.release(record.allocation); }

void CallPlayer::play(const Publish& record, Source& data) {
  data.read(driver_.view(record.address, record.bytes));
  driver_.publish(record.address, record.bytes);
}

void CallPlayer::play(Submit& record, Source& data) {
  const CommandId id = in_flight_.last() + 1;
  if (auto* write = std::get_if<Write>(&record.command.work)) {
    write->from = {load_data(id, *write, record.has_data, data), write->extent.bytes,
                   write->extent.bytes * write->extent.rows};
  } else if (const auto read = as_read(record.command)) {
    check_size(read->extent);
    reads_[id] = {*read};
  }
  in_flight_.add(record.command);
  driver_.submit(std::move(record.command));
}

void CallPlayer::check_size(const Extent& extent) const {
  std::uint64_t total = 0;
  if (__builtin_mul_overflow(extent.bytes, extent.rows, &total) ||
      __builtin_mul_overflow(total, extent.slices, &total) || total > driver_.device().global_memory_bytes) {
    throw Error("a transfer of {} by {} by {} bytes is larger than this machine's memory", extent.bytes, extent.rows,
                extent.slices);
  }
}

const std::byte* CallPlayer::load_data(CommandId id, const Write& write, bool has_data, Source& data) {
  check_size(write.extent);
  const std::uint64_t size = write.extent.total();
  // With nothing else in flight, nobody can tell if the bytes are in place early. The Write copies them onto
  // themselves.
  const bool in_place = has_data && size >= large_write && size == write.extent.bytes && in_flight_.empty();
  std::byte* bytes =
      in_place ? driver_.view(write.to.start, size).data() : (write_data_[id] = zeroed_bytes(size)).get();
  if (has_data) data.read({bytes, size});
  return bytes;
}

void CallPlayer::compare(CommandId command, std::uint64_t digest) {
  const auto check = reads_.find(command);
  if (check == reads_.end()) return;
  if (!check->second.digest) {
    check->second.digest = digest;
    return;
  }
  count_read(command, *check->second.digest == digest);
  reads_.erase(check);
}

void CallPlayer::count_read(CommandId command, bool same) {
  ++compared_reads_;
  if (!same && differing_reads_++ == 0) first_differing_read_ = command;
}

void CallPlayer::on_finished(const Notice& notice) {
  in_flight_.remove(notice.command);
  write_data_.erase(notice.command);
  const auto read = reads_.find(notice.command);
  if (read == reads_.end()) return;
  if (notice.kind == Notice::Kind::cancelled) {
    reads_.erase(read);
  } else {
    compare(notice.command, digest_of(read->second.read, driver_));
  }
}

std::optional<std::string> CallPlayer::warning() const {
  if (differing_reads_ == 0) return std::nullopt;
  return fmt::format(
      "{} of {} reads returned other data than in the recording, first command {}; "
      "the results of a kernel may depend on timing",
      differing_reads_, compared_reads_, first_differing_read_);
}

}  // namespace triveni::driver::trace
