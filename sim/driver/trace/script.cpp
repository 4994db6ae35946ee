#include "sim/driver/trace/script.hpp"

#include <algorithm>

#include "sim/driver/trace/calls.hpp"

namespace triveni::driver::trace {

std::optional<Entry> Script::read() {
  if (end_) throw Error("the trace has ended");
  const std::uint64_t number = position_.number + 1;
  Entry entry = read_entry(file_, position_, file_.version());
  const auto is_later = [&](const Dependency& dependency) { return dependency.entry >= number; };
  if (entry.number != number || std::ranges::any_of(entry.after, is_later)) {
    position_.number = number;
    throw Error("it is out of order");
  }

  const auto sort_out = [&]<typename Type>(Type& record) {
    constexpr bool of_machine = OneOf<Type, Setup, Finished, DefineBlock, SystemPage, Delivery, UnseenExchange>;
    if (OneOf<Type, Wait, Resume, ReadDigest> || (!OneOf<Type, End> && of_machine != (entry.thread == 0)) ||
        OneOf<Type, Setup> != (number == 1)) {
      throw Error("this kind of record does not belong here");
    }
    if constexpr (OneOf<Type, End>) {
      file_.expect_end();
      end_ = record;
    } else if constexpr (OneOf<Type, DefineBlock>) {
      slices_.define(record);
    } else if constexpr (OneOf<Type, SystemPage, Delivery>) {
      memory_.expect(std::move(record));
    }
    has_unseen_exchange_ |= OneOf<Type, UnseenExchange>;
    return !of_machine || OneOf<Type, Setup, Finished>;
  };
  if (!std::visit(sort_out, entry.record)) return std::nullopt;
  if (entry.thread != 0) {
    loops_.observe(entry);
    meet_(entry.thread);
  }
  return entry;
}

const Entry& Script::next() {
  while (!next_) next_ = read();
  return *next_;
}

Entry Script::take_next() {
  loops_.loop_at(next().thread, next().number);
  return *std::exchange(next_, std::nullopt);
}

void Script::leave_step() {
  in_step_ = false;
  if (next_) file_away(*std::exchange(next_, std::nullopt));
}

void Script::file_away(Entry entry) {
  if (const auto* finished = std::get_if<Finished>(&entry.record)) {
    if (const CommandId command = finished->command; command < first_stretch) finishes_[command] = std::move(entry);
    return;
  }
  if (entry.thread == 0) return;
  Queue& queue = queues_[entry.thread];
  std::uint64_t left = data_bytes_of(entry.record);
  if (!queue.head && queue.spool.empty()) {
    queue.head = std::move(entry);
  } else {
    write_entry(queue.spool, entry, queue.written);
  }
  for (std::vector<std::byte> piece; left != 0; left -= piece.size()) {
    piece.resize(std::min(left, 64 * kibibyte));
    file_.read(piece);
    queue.spool.write(piece);
  }
}

bool Script::read_more() {
  if (end_) return false;
  if (std::optional<Entry> entry = read()) file_away(std::move(*entry));
  return true;
}

void Script::read_through(Time time) {
  while (position_.time <= time && read_more()) {
  }
}

const Entry* Script::head(std::uint32_t thread) {
  const auto known = queues_.find(thread);
  if (known == queues_.end()) return nullptr;
  Queue& queue = known->second;
  if (!queue.head && !queue.spool.empty()) queue.head = read_entry(queue.spool, queue.read);
  return queue.head ? &*queue.head : nullptr;
}

const Entry* Script::seek(std::uint32_t thread) {
  while (head(thread) == nullptr && read_more()) {
  }
  return head(thread);
}

Entry Script::take(std::uint32_t thread) {
  loops_.loop_at(thread, head(thread)->number);
  return *std::exchange(queues_.at(thread).head, std::nullopt);
}

std::optional<Entry> Script::take_finish(CommandId command) {
  while (!finishes_.contains(command) && read_more()) {
  }
  auto finish = finishes_.extract(command);
  if (finish.empty()) return std::nullopt;
  read_through(finish.mapped().time);
  return std::move(finish.mapped());
}

bool Script::has_played(const Dependency& dependency) {
  const Entry* entry = head(dependency.thread);
  return entry == nullptr || entry->number > dependency.entry;
}

Source& Script::data_of(std::uint32_t thread) {
  if (in_step_) return file_;
  return queues_.at(thread).spool;
}

std::optional<Loop> Script::loop_at(std::uint32_t thread, std::uint64_t entry, bool look_ahead) {
  while (look_ahead && loops_.is_undecided(thread, entry) && read_more()) {
  }
  return loops_.loop_at(thread, entry);
}

void Script::forget(std::uint32_t thread) {
  if (head(thread) != nullptr) throw Error("thread {} goes on after its end", thread);
  queues_.erase(thread);
}

}  // namespace triveni::driver::trace
