// A core, a wavefront or the FPGA, which does one operation at a time as a script tells it.
#pragma once

#include <deque>
#include <list>

#include "sim/lab/store_history.hpp"

namespace triveni::lab {

class Wiring;

class Actor {
public:
  // What the actors of one machine share.
  struct Stage {
    const Setup& setup;
    const Layout& layout;
    Wiring& wiring;
    Journal& journal;
    StoreHistory& history;
  };

  // `cache` is null for the FPGA.
  Actor(const Stage& stage, std::string name, Place place, Out* cache);

  const std::string& name() const { return name_; }
  Place place() const { return place_; }
  // The operation that it waits for.
  const std::optional<Operation>& current() const { return current_; }
  const std::deque<Operation>& store_buffer() const { return store_buffer_; }
  const std::vector<Word>& values_read() const { return values_read_; }
  bool has_open_requests() const { return !accesses_.empty(); }
  // A buffered store is not over until the cache has it.
  bool is_finished() const { return !current_ && (!last_was_store_ || store_buffer_.empty()); }

  bool can_start(const Operation& operation) const;
  void start(const Operation& operation);
  bool can_drain() const { return !store_buffer_.empty() && !draining_; }
  void drain();
  // Sends the next request of the current operation, if that is due. Returns whether anything happened.
  bool advance();

  // For any actor's request. It sends nothing.
  static void on_answer(Message& answer);

private:
  // One request in flight. Its message's attachment points here.
  struct Access : AtomicUpdate {
    Actor* actor = nullptr;
    Operation operation;
    std::size_t variable = 0;
    StoreHistory::Moment began = 0;
    std::optional<std::size_t> store;  // in the history
    Word found = 0;                    // by an atomic
    std::optional<MissedStore> missed;

    Effect apply(const Message& request, std::byte* line) override;
  };

  struct Errand {
    Request request;
    bool is_for_l2 = false;
  };

  std::deque<Errand> errands_of(const Operation& operation) const;
  bool waits_for_stores(const Operation& operation) const;
  bool is_coherent_on(std::size_t variable) const;
  bool forward_from_buffer(const Operation& load);
  void issue(const Operation& operation, Errand errand);
  void complete(Access& access, const Message& answer);

  Stage stage_;
  std::string name_;
  AgentKind kind_;
  Place place_;
  Out* cache_;

  std::optional<Operation> current_;
  std::deque<Errand> errands_;  // what the current operation has yet to send, one after the other
  bool awaits_answer_ = false;
  std::deque<Operation> store_buffer_;
  bool draining_ = false;  // the oldest has been sent
  bool last_was_store_ = false;
  std::list<Access> accesses_;
  std::vector<Word> values_read_;
};

}  // namespace triveni::lab
