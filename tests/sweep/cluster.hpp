// A real Slurm cluster of one node, on loopback, with ports and folders of its own.
#pragma once

#include <sys/types.h>

#include "tests/support/shell.hpp"

namespace triveni::testing {

class Cluster {
public:
  static constexpr int largest_array = 4;

  // Returns once the node is idle. The daemons end with this object or with this process.
  Cluster();
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster() { stop(); }

  // For SLURM_CONF.
  std::string configuration() const { return folder_ / "slurm.conf"; }

private:
  void start(const std::vector<std::string>& command);
  void stop();
  std::string ask(std::vector<std::string> command) const;

  ScratchFolder folder_;
  std::vector<pid_t> daemons_;
};

}  // namespace triveni::testing
