// The time that a device takes to translate the program's addresses: TLBs, walks of the page tables, and faults.
// Messages carry physical addresses all along, so nothing is rewritten.
#include <deque>
#include <unordered_set>

#include "models/interconnect/recent_set.hpp"
#include "sim/core/model.hpp"

namespace triveni {
namespace {

class Iommu final : public Model {
public:
  using Model::Model;

private:
  static constexpr std::size_t last_level = AddressSpace::page_table_levels - 1;

  // A page that is being translated. All requests for it wait here, so those for one line stay in order.
  struct Miss {
    MessageQueue requests;
    std::array<Address, AddressSpace::page_table_levels> entries{};
    std::size_t level = 0;  // of the entry that is being read
  };

  Accepted accept(Message& message) { return waiting_.offer(message, method<&Iommu::take>(this)); }
  void admit() { waiting_.admit(now(), method<&Iommu::take>(this)); }
  void on_room(Out& /*socket*/) { admit(); }

  bool take(Message& message) {
    if (out_.backlog() + untranslated_ >= queue_) return false;
    ++requests_;
    const Address page = page_of(space_.virtual_of(message.line()));
    const bool is_pending = misses_.contains(page);
    if (RecentSet* tlb = unit_tlb_for(message); !is_pending && tlb != nullptr && tlb->use(page)) {
      ++unit_hits_;
      pass_on(message, message.time);
    } else if (!is_pending && shared_tlb_.use(page)) {
      ++shared_hits_;
      if (tlb != nullptr) tlb->insert(page);
      pass_on(message, message.time + clock().time(shared_latency_));
    } else {
      ++miss_count_;
      ++untranslated_;
      message.time += clock().time(shared_latency_);
      misses_[page].requests.push(message);
      if (!is_pending) request_walk(page);
    }
    return true;
  }

  // Null for a request that no instruction made, such as a write-back.
  RecentSet* unit_tlb_for(const Message& message) {
    if (message.requester.pc == 0) return nullptr;
    while (unit_tlbs_.size() <= message.requester.unit) unit_tlbs_.emplace_back(unit_entries_);
    return &unit_tlbs_[message.requester.unit];
  }

  // Translated requests leave in order, so a quick hit does not pass a slow one.
  void pass_on(Message& message, Time time) {
    message.time = last_departure_ = std::max(last_departure_, time);
    out_.send(message);
  }

  void request_walk(Address page) {
    if (busy_walkers_ == walkers_) {
      unwalked_.push_back(page);
      return;
    }
    ++busy_walkers_;
    ++walks_;
    Miss& miss = misses_.at(page);
    miss.entries = space_.walk(page);
    miss.level = last_level;
    while (miss.level > 0 && !walk_cache_.use(miss.entries[miss.level - 1])) --miss.level;
    read_entry(page, miss);
  }

  void read_entry(Address page, const Miss& miss) {
    const Time time = std::max(now(), miss.requests.front().time);
    Message& read = messages().make(Request::read, line_of(miss.entries[miss.level]), time);
    read.memory_type = MemoryType::uncached;
    read.mask = hollow;
    read.tag = page;
    ++entries_read_;
    out_.send(read);
  }

  void on_response(Message& message) {
    if (message.hops > 0) {
      respond(message, message.time);
    } else {
      arriving_entries_.push(message);
    }
  }

  void on_entry(Message& read) {
    const Address page = read.tag;
    messages().recycle(read);
    Miss& miss = misses_.at(page);
    if (miss.level < last_level) {
      walk_cache_.insert(miss.entries[miss.level++]);
      read_entry(page, miss);
      return;
    }
    --busy_walkers_;
    if (!unwalked_.empty()) {
      request_walk(unwalked_.front());
      unwalked_.pop_front();
    }
    if (is_absent(page, miss.requests.front())) {
      raise_fault(page);
    } else {
      finish(page);
    }
  }

  // What the host has touched natively cannot be known, so the device's own first access decides.
  bool is_absent(Address page, const Message& first) {
    if (*fault_rule_ == "never" || space_.find_with_margins(page, 1) != nullptr) return false;
    return present_.insert(page).second && (*fault_rule_ == "first_touch" || first.request == Request::write);
  }

  // The operating system deals with one at a time, and then the page is walked again.
  void raise_fault(Address page) {
    ++faults_;
    faulted_.push_back(page);
    if (faulted_.size() == 1) schedule(fault_served_, now() + fault_time_);
  }

  void on_fault_served() {
    request_walk(faulted_.front());
    faulted_.pop_front();
    if (!faulted_.empty()) schedule(fault_served_, now() + fault_time_);
  }

  void finish(Address page) {
    shared_tlb_.insert(page);
    MessageQueue requests = misses_.extract(page).mapped().requests;
    untranslated_ -= requests.size();
    while (!requests.empty()) {
      Message& message = requests.pop();
      if (RecentSet* tlb = unit_tlb_for(message)) tlb->insert(page);
      const Time time = std::max(now(), message.time);
      miss_time_ += time - message.time;
      pass_on(message, time);
    }
    admit();
  }

  Param unit_entries_{this, "unit_tlb", {Unit::count, 32, 0, 1 << 20, "Pages in each compute unit's TLB"}};
  Param shared_entries_{this, "shared_tlb", {Unit::count, 512, 0, 1 << 20, "Pages in the TLB that they share"}};
  Param shared_latency_{this, "shared_latency", {Unit::cycles, 20, 0, 100'000, "Time to look in the shared TLB"}};
  Param walkers_{this, "walkers", {Unit::count, 16, 1, 1024, "Walks of the page tables at once"}};
  Param walk_cache_entries_{
      this, "walk_cache", {Unit::count, 32, 0, 1 << 20, "Entries of the upper three levels that are kept"}};
  Param queue_{this, "queue", {Unit::count, 256, 1, 65'536, "Requests that may wait for a translation or the output"}};
  TextParam fault_rule_{this,
                        "faults_on",
                        {"first_write",
                         {"first_write", "first_touch", "never"},
                         "A page of system memory faults at the device's first access if that is a store, or always"}};
  Param fault_time_{this, "fault_time", {Unit::time, 5 * microsecond, 0, second, "Time to serve one page fault"}};
  Counter requests_{this, "requests", Unit::count, "Requests that were translated"};
  Counter unit_hits_{this, "unit_hits", Unit::count, "Those that hit in their compute unit's TLB"};
  Counter shared_hits_{this, "shared_hits", Unit::count, "Those that hit in the shared TLB"};
  Counter miss_count_{this, "misses", Unit::count, "Those that started a walk or waited for one"};
  Counter miss_time_{this, "miss_time", Unit::time, "Picoseconds that they waited for walks and faults, summed"};
  Counter walks_{this, "walks", Unit::count, "Walks of the page tables"};
  Counter entries_read_{this, "entries_read", Unit::count, "Entries that walks read from memory"};
  Counter faults_{this, "faults", Unit::count, "Page faults"};
  Counter queue_time_{this, "queue_time", Unit::time, "Picoseconds that requests waited for room, summed"};
  EnergyCost energy_{this, "lookup", {15 * picojoule, "Looking up a TLB"}, {&requests_, &shared_hits_, &miss_count_}};

  In in_{this, "in", method<&Iommu::accept>(this)};
  Out out_{this, "out", {method<&Iommu::on_response>(this), method<&Iommu::on_room>(this)}};
  WaitingRoom waiting_{queue_time_};
  DelayQueue arriving_entries_{this, method<&Iommu::on_entry>(this)};
  Event fault_served_{method<&Iommu::on_fault_served>(this)};

  AddressSpace& space_ = simulation().address_space();
  std::deque<RecentSet> unit_tlbs_;
  RecentSet shared_tlb_{shared_entries_};
  RecentSet walk_cache_{walk_cache_entries_};
  std::unordered_map<Address, Miss> misses_;  // by page
  std::size_t untranslated_ = 0;              // requests in all of those
  std::size_t busy_walkers_ = 0;
  std::deque<Address> unwalked_;
  std::deque<Address> faulted_;
  std::unordered_set<Address> present_;  // pages of system memory that have been walked
  Time last_departure_ = 0;
};

const Registered<Model, Iommu> iommu_type{"iommu", "TLBs, page walks and page faults for a device's coherent accesses"};

}  // namespace
}  // namespace triveni
