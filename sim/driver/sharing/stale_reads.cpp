#include "sim/driver/sharing/stale_reads.hpp"

#include <algorithm>

namespace triveni::driver {
namespace {

constexpr std::size_t most_findings_kept = 100;
constexpr std::size_t most_findings_printed = 6;

ByteMask differing_bytes(const std::byte* one, const std::byte* other) {
  if (std::memcmp(one, other, line_bytes) == 0) return 0;
  ByteMask bytes = 0;
  for (std::size_t byte = 0; byte < line_bytes; ++byte) bytes |= ByteMask{one[byte] != other[byte]} << byte;
  return bytes;
}

// The part of the aligned word around a byte that was read.
std::uint32_t word_around(const std::byte* line, std::size_t byte, ByteMask read) {
  LineData bytes{};
  merge_line(bytes.data(), line, read);
  std::uint32_t word = 0;
  std::memcpy(&word, &bytes[byte - byte % sizeof word], sizeof word);
  return word;
}

}  // namespace

StaleReads::StaleReads(Simulation& simulation, Names& names) : simulation_(simulation), names_(names) {
  const auto dirties = [](protocol::Transition transition) {
    return transition.does(protocol::fenced::Action::write, protocol::fenced::Action::operate);
  };
  for (const auto& model : simulation.models()) {
    const auto* cache = dynamic_cast<const protocol::Agent*>(model.get());
    if (cache != nullptr && cache->keeps_copies() && std::ranges::any_of(cache->table().transitions, dirties))
      dirty_caches_.push_back(cache);
  }
}

const StaleReads::Writes& StaleReads::writes_to(Address line) const {
  static const Writes none;
  const auto found = writes_.find(line);
  return found == writes_.end() ? none : found->second;
}

void StaleReads::note_write(const LineAccess& access, Time done) {
  Writes& writes = writes_[access.line];
  Write latest{access.bytes, done, access.site, access.by};
  for (Write& earlier : writes) {
    const bool is_alike = earlier.site == access.site && earlier.by == access.by;
    if (is_alike) latest = {latest.bytes | earlier.bytes, std::max(latest.done, earlier.done), access.site, access.by};
    earlier.bytes &= is_alike ? 0 : ~access.bytes;
  }
  writes.erase(std::ranges::remove(writes, 0U, &Write::bytes).begin(), writes.end());
  writes.push_back(latest);
}

// The newest bytes are in the backing store, unless the GPU wrote them last and still has them.
StaleReads::Snapshot StaleReads::look_at(Address line, Address physical) const {
  const auto travelling = travelling_.find(physical);
  Snapshot snapshot{.certain = travelling == travelling_.end() ? whole_line : ~travelling->second.bytes};
  std::memcpy(snapshot.newest.data(), simulation_.address_space().backing_of(physical), line_bytes);
  ByteMask by_others = 0;
  for (const Write& write : writes_to(line)) by_others |= write.by.device == DeviceKind::gpu ? 0 : write.bytes;
  for (const protocol::Agent* cache : dirty_caches_) {
    const protocol::Agent::Holding holding = cache->inspect(physical);
    if (holding.written != 0) merge_line(snapshot.newest.data(), holding.bytes, holding.written & ~by_others);
  }
  return snapshot;
}

void StaleReads::add(const LineAccess& access) {
  // The GPU's vector caches keep nothing else.
  const Mapping* mapping = simulation_.address_space().find(access.line);
  if (mapping == nullptr) return;
  const Time now = simulation_.core().now();
  const auto is_of_gpu = [&](const Write& write) {
    return write.by.device == DeviceKind::gpu && (write.bytes & access.bytes) != 0;
  };
  if (access.reads && std::ranges::any_of(writes_to(access.line), is_of_gpu))
    judge(access, now, mapping->backing(access.line), look_at(access.line, mapping->physical(access.line)));
  if (access.writes) note_write(access, now);
}

void StaleReads::begin(const Message& request, const LineAccess& access) {
  if (!access.writes) open_reads_[&request] = look_at(access.line, request.line());
}

void StaleReads::end(const Message& response, const LineAccess& access) {
  if (access.writes) return note_write(access, response.time);
  const Snapshot& before = open_reads_.at(&response);
  Snapshot truth = look_at(access.line, response.line());
  truth.certain &= before.certain & ~differing_bytes(before.newest.data(), truth.newest.data());
  judge(access, response.issued, response.data.data(), truth);
}

void StaleReads::begin_write(const Message& request) {
  Travelling& travelling = travelling_[request.line()];
  ++travelling.count;
  travelling.bytes |= request.mask;
}

void StaleReads::end_write(const Message& response) {
  if (--travelling_.at(response.line()).count == 0) travelling_.erase(response.line());
}

void StaleReads::judge(const LineAccess& read, Time began, const std::byte* found, const Snapshot& truth) {
  ++reads_checked_;
  ByteMask stale = differing_bytes(found, truth.newest.data()) & read.bytes & truth.certain;
  if (stale == 0) return;
  const Writes& writes = writes_to(read.line);
  // A read that overlaps a write in time may come before it.
  for (const Write& write : writes) stale &= write.done > began ? ~write.bytes : whole_line;
  if (stale == 0) return;
  const std::size_t byte = std::countr_zero(stale);
  const auto write = std::ranges::find_if(writes, [&](const Write& other) { return (other.bytes >> byte & 1) != 0; });
  const std::optional<Write> missed = write == writes.end() ? std::nullopt : std::optional(*write);
  Finding& finding = findings_[{read.site, missed ? std::optional(missed->site) : std::nullopt}];
  if (finding.count++ > 0) return;
  finding = {.count = 1,
             .time = began,
             .address = read.line + byte - byte % sizeof finding.found,
             .buffer = names_.buffer_at(read.line),
             .reader = read.by,
             .found = word_around(found, byte, read.bytes),
             .newest = word_around(truth.newest.data(), byte, read.bytes),
             .missed = missed};
}

std::string StaleReads::write(JsonWriter& json) const {
  // Several instructions may have one line of source.
  using Sources = std::pair<std::string, std::string>;
  std::map<Sources, Finding> merged;
  std::uint64_t total = 0;
  for (const auto& [sites, finding] : findings_) {
    Finding& first = merged[{names_.site(sites.first), sites.second ? names_.site(*sites.second) : ""}];
    const std::uint64_t count = first.count + finding.count;
    if (first.count == 0 || finding.time < first.time) first = finding;
    first.count = count;
    total += finding.count;
  }
  std::vector<std::pair<Sources, Finding>> earliest(merged.begin(), merged.end());
  std::ranges::sort(earliest, {}, [](const auto& entry) { return std::tie(entry.second.time, entry.first); });
  earliest.resize(std::min(earliest.size(), most_findings_kept));

  std::string text = fmt::format("Stale reads: {} of {} reads checked.\n", total, reads_checked_);
  json.StartObject();
  json.member("checked", reads_checked_);
  json.member("stale", total);
  json.Key("findings");
  json.StartArray();
  for (std::size_t index = 0; index < earliest.size(); ++index) {
    const auto& [sources, finding] = earliest[index];
    const std::string place = names_.place(finding.buffer, finding.address);
    json.StartObject();
    json.member("count", finding.count);
    json.member("read_at", sources.first);
    json.member("reader", name_of(finding.reader));
    json.member("read_ns", finding.time / nanosecond);
    json.member("place", place);
    json.member("found", std::uint64_t{finding.found});
    json.member("newest", std::uint64_t{finding.newest});
    std::string missed = "a write by a copy, or by host code that was not timed";
    if (const std::optional<Write>& write = finding.missed) {
      json.member("written_at", sources.second);
      json.member("writer", name_of(write->by));
      json.member("written_ns", write->done / nanosecond);
      missed = fmt::format("the write at {} by {}, done {} ns before", sources.second, name_of(write->by),
                           (finding.time - write->done) / nanosecond);
    }
    json.EndObject();
    if (index >= most_findings_printed) continue;
    text += fmt::format(
        "\n  {} at {}. The first, by {} at {} ns:\n    read {:#x} instead of {:#x} from {}\n    missed {}\n",
        finding.count, sources.first, name_of(finding.reader), finding.time / nanosecond, finding.found, finding.newest,
        place, missed);
  }
  json.EndArray();
  json.EndObject();
  return text;
}

}  // namespace triveni::driver
