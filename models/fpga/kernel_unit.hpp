// One kernel of a loaded design: it takes launches in turn, and shares each among its compute units.
#pragma once

#include "models/fpga/pipeline.hpp"

namespace triveni::fpga {

class KernelUnit {
public:
  struct Times {
    Time launch;       // from the host's call to the first work-item
    Time finish;       // from the last store to the host's hearing of it
    Time sleep_after;  // a host that has waited this long
    Time wake;         // takes this much longer to hear
  };

  KernelUnit(Context& context, const Circuit& circuit, Vigil& vigil, std::deque<ChannelQueue>& channels, Times times);

  void launch(Fabric::Launch launch);
  bool is_idle() const { return launches_.empty(); }
  std::string describe_waits() const;

private:
  void start();
  void describe_launch();
  void finish();
  void tell_host();

  Context& context_;
  std::deque<ChannelQueue>& channels_;
  Times times_;
  Timer start_{context_, method<&KernelUnit::start>(this)};
  Timer finish_{context_, method<&KernelUnit::finish>(this)};
  Timer tell_host_{context_, method<&KernelUnit::tell_host>(this)};
  Job job_;
  std::deque<Fabric::Launch> launches_;  // the first is the job's, once that has started
  std::deque<Pipeline> pipelines_;       // from the first launch on
};

}  // namespace triveni::fpga
