#include "sim/driver/trace_replay.hpp"

#include <cstdlib>
#include <typeinfo>
#include <unordered_map>

#include "sim/core/error.hpp"
#include "sim/driver/in_flight.hpp"
#include "sim/driver/trace_waits.hpp"

namespace triveni::driver {
namespace {

constexpr std::uint64_t largest_code_object = 256 * mebibyte;
// From this size on, a Write is not given a buffer of its own if it can do without.
constexpr std::uint64_t large_write = 4 * mebibyte;

using ZeroedBytes = std::unique_ptr<std::byte, decltype([](std::byte* bytes) { std::free(bytes); })>;

// Pages that are never touched cost nothing, so a size that the file only claims to have costs nothing either.
ZeroedBytes zeroed_bytes(std::uint64_t size) {
  ZeroedBytes bytes(static_cast<std::byte*>(std::calloc(std::max<std::uint64_t>(size, 1), 1)));
  if (!bytes) throw Error("no memory for {} bytes of data", size);
  return bytes;
}

class Replayer {
public:
  Replayer(const std::filesystem::path& path, Driver& driver)
      : name_(path.string()), file_(path), driver_(driver), waits_(driver) {}

  Replayed play_all() {
    std::uint64_t number = 0;
    try {
      while (!ended_) {
        ++number;
        trace::Record record = trace::read_record(file_);
        std::visit([this](auto& each) { play(each); }, record);
      }
    } catch (const Error& error) {
      // Other kinds of error tell the caller how the run ended.
      if (typeid(error) != typeid(Error) || std::string_view(error.what()).starts_with(name_ + ":")) throw;
      throw Error("{}: record {}: {}", name_, number, error.what());
    }
    if (differing_reads_ != 0) {
      result_.warnings.push_back(
          fmt::format("{}: {} of {} reads returned other data than in the recording, first command {}; "
                      "the results of a kernel may depend on timing",
                      name_, differing_reads_, compared_reads_, first_differing_read_));
    }
    return result_;
  }

  void on_finished(const Notice& notice) {
    in_flight_.remove(notice.command);
    write_data_.erase(notice.command);
    const auto read = reads_.find(notice.command);
    if (read == reads_.end()) return;
    if (notice.kind == Notice::Kind::cancelled) {
      reads_.erase(read);
    } else {
      compare(notice.command, trace::digest_of(read->second.read, driver_));
    }
  }

private:
  struct ReadCheck {
    Read read;
    std::optional<std::uint64_t> digest;  // the recording's or the replay's, whichever came first
  };

  void play(const trace::Allocate& record) {
    const Address address = driver_.allocate(record.bytes);
    if (address == 0) throw Error("this machine has no room for a buffer of {} bytes", record.bytes);
    expect_address(address, record.address);
  }

  void play(const trace::LoadCode& record) {
    if (record.bytes > largest_code_object) {
      throw Error("a code object of {} bytes is past the limit of {}", record.bytes, largest_code_object);
    }
    const ZeroedBytes code = zeroed_bytes(record.bytes);
    file_.read({code.get(), record.bytes});
    expect_address(driver_.load_code({code.get(), record.bytes}), record.address);
  }

  void play(const trace::Release& record) { driver_.release(record.allocation); }

  void play(const trace::Publish& record) {
    file_.read(driver_.view(record.address, record.bytes));
    driver_.publish(record.address, record.bytes);
  }

  void play(trace::Submit& record) {
    const CommandId id = in_flight_.last() + 1;
    if (auto* write = std::get_if<Write>(&record.command.work)) {
      write->from = {load_data(id, *write, record.has_data), write->extent.bytes,
                     write->extent.bytes * write->extent.rows};
    } else if (const auto* read = std::get_if<Read>(&record.command.work)) {
      check_size(read->extent);
      reads_[id] = {*read};
    }
    in_flight_.add(record.command);
    driver_.submit(std::move(record.command));
  }

  void play(const trace::OpenGate& record) { driver_.open_gate(record.gate, record.succeeded); }
  void play(const trace::Wait& record) { waits_.play(record); }
  void play(trace::Resume record) { waits_.play(record); }
  void play(const trace::ReadDigest& record) { compare(record.read, record.digest); }

  void play(const trace::End& record) {
    file_.expect_end();
    ended_ = true;
    result_.cut_short = !record.cut_short_by.empty();
    if (result_.cut_short) {
      result_.warnings.push_back(fmt::format("{}: the recording was cut short: {}", name_, record.cut_short_by));
    } else {
      in_flight_.drain(driver_);  // On this machine, more may be left at the program's exit than in the recording.
    }
  }

  static void expect_address(Address given, Address recorded) {
    if (given != recorded) throw Error("memory lies at {:#x}, and in the recording at {:#x}", given, recorded);
  }

  void check_size(const Extent& extent) const {
    std::uint64_t total = 0;
    if (__builtin_mul_overflow(extent.bytes, extent.rows, &total) ||
        __builtin_mul_overflow(total, extent.slices, &total) || total > driver_.device().global_memory_bytes) {
      throw Error("a transfer of {} by {} by {} bytes is larger than this machine's memory", extent.bytes, extent.rows,
                  extent.slices);
    }
  }

  const std::byte* load_data(CommandId id, const Write& write, bool has_data) {
    check_size(write.extent);
    const std::uint64_t size = write.extent.total();
    // With nothing else in flight, nobody can tell if the bytes are in place early. The Write copies them onto
    // themselves.
    const bool in_place = has_data && size >= large_write && size == write.extent.bytes && in_flight_.empty();
    std::byte* data =
        in_place ? driver_.view(write.to.start, size).data() : (write_data_[id] = zeroed_bytes(size)).get();
    if (has_data) file_.read({data, size});
    return data;
  }

  void compare(CommandId command, std::uint64_t digest) {
    const auto check = reads_.find(command);
    if (check == reads_.end()) return;
    if (!check->second.digest) {
      check->second.digest = digest;
      return;
    }
    ++compared_reads_;
    if (*check->second.digest != digest && differing_reads_++ == 0) first_differing_read_ = command;
    reads_.erase(check);
  }

  std::string name_;
  trace::FileReader file_;
  Driver& driver_;
  trace::WaitPlayer waits_;
  InFlight in_flight_;
  std::unordered_map<CommandId, ZeroedBytes> write_data_;
  std::unordered_map<CommandId, ReadCheck> reads_;
  std::uint64_t compared_reads_ = 0;
  std::uint64_t differing_reads_ = 0;
  CommandId first_differing_read_ = 0;
  bool ended_ = false;
  Replayed result_;
};

}  // namespace

Replayed replay(const std::filesystem::path& path, Driver& driver) {
  // The listener keeps the data of unfinished Writes alive for as long as the driver could want them.
  const auto replayer = std::make_shared<Replayer>(path, driver);
  driver.listen([replayer](const Notice& notice) {
    if (notice.kind != Notice::Kind::started) replayer->on_finished(notice);
  });
  return replayer->play_all();
}

}  // namespace triveni::driver
