// A script played on a bench, with a picture of the machine after every move.
#pragma once

#include "sim/lab/bench.hpp"
#include "sim/lab/story.hpp"

namespace triveni::lab {

// What one place has of one line.
struct Cell {
  protocol::State state = protocol::absent;
  Values values;
  std::string remark;  // at the directory: the holders, and the requests that wait
};

struct AgentView {
  std::string waits_for;
  std::vector<std::string> store_buffer;  // oldest first
  std::vector<Word> values_read;
  bool can_drain = false;
};

struct Pending {
  std::size_t message;         // its number
  std::optional<Step> choice;  // none if it must follow another
};

struct Frame {
  std::size_t step = 0;  // that the move is part of
  Step move;
  std::string headline;
  std::optional<std::size_t> delivered;  // a message's number
  std::vector<Sentence> story;
  std::vector<std::string> faults;

  std::vector<std::vector<Cell>> cells;  // by place and line
  std::vector<AgentView> agents;
  std::vector<Pending> pending;
};

struct SentMessage {
  Flight flight;
  std::size_t frame;
};

struct StepOutcome {
  enum class Verdict : std::uint8_t { done, skipped, held, failed };  // the last two are for `expect`

  Verdict verdict = Verdict::done;
  std::string found;  // what was there instead of the expected
  std::size_t last_frame = 0;
};

// A script that was written for another protocol, or has been edited, may name a message that never comes.
enum class Fit : std::uint8_t { exact, loose };

class Playback {
public:
  // Plays the script. If it must fit exactly, an impossible step is an Error that says what was possible.
  Playback(const Script& script, Fit fit);

  // Adds a step to the script. After an Error, nothing has changed.
  void play(const Step& step, Fit fit);
  // Delivers what is still in flight, without a step of its own. It is the last thing to call.
  void run_out();

  const Script& script() const { return script_; }
  const Machine& machine() const { return bench_.machine(); }
  std::vector<Step> choices() const { return bench_.choices(); }
  // The first shows the machine before any move.
  const std::vector<Frame>& frames() const { return frames_; }
  const std::vector<StepOutcome>& outcomes() const { return outcomes_; }  // by step
  const std::vector<SentMessage>& messages() const { return messages_; }  // by number
  // No expectation has failed, and there was no fault that the script did not expect.
  bool has_passed() const;

  // The script with a step put in after a frame. A step that is under way there is split round it.
  struct Insertion {
    Script script;
    std::size_t index;  // of the new step
  };
  Insertion with_step_after(std::size_t frame, const Step& step) const;

private:
  bool make(const Step& move);
  template <typename IsDone>
  void advance_until(IsDone is_done, std::string_view drained_agent);
  bool begin(const Operation& operation);
  void complete(const std::string& agent);
  bool can_move() const { return !machine().is_broken() && !is_in_livelock_; }
  StepOutcome judge(const Expectation& expectation) const;
  [[noreturn]] void refuse(const Step& step) const;

  Script script_;
  Bench bench_;
  std::vector<Frame> frames_;
  std::vector<StepOutcome> outcomes_;
  std::vector<SentMessage> messages_;
  bool is_in_livelock_ = false;
  bool has_fault_ = false;
};

// Counts by name, in order of first use, and then the totals.
using Traffic = std::vector<std::pair<std::string, std::size_t>>;
Traffic messages_by_name(const Playback& playback);
Traffic traffic_totals(const Playback& playback);

}  // namespace triveni::lab
