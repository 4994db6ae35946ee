// Gravity between all pairs of bodies, in double precision.
#include <cmath>

#include "workloads/harness/job.hpp"

namespace workload {
namespace {

constexpr double softening = 1e-3;
constexpr int sample_step = 31;

struct Body {
  double position[3];
  double mass;
};

std::vector<double> pull_on(const Body& body, const std::vector<Body>& bodies) {
  std::vector<double> pull(3);
  for (const Body& other : bodies) {
    double offset[3];
    for (int axis = 0; axis < 3; ++axis) offset[axis] = other.position[axis] - body.position[axis];
    const double squared = offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2] + softening;
    const double strength = other.mass / (squared * std::sqrt(squared));
    for (int axis = 0; axis < 3; ++axis) pull[axis] += offset[axis] * strength;
  }
  return pull;
}

void run(Job& job) {
  const int count = job.size();
  Random random;
  std::vector<Body> bodies(count);
  for (Body& body : bodies) {
    for (double& coordinate : body.position) coordinate = random.between(-1, 1);
    body.mass = random.between(1, 2) / static_cast<double>(count);
  }

  Device device(kernel_source);
  const auto buffer = device.allocate<double>(3 * count);
  device.launch("accelerate", {count}, {64}, {device.upload(bodies), buffer, count, softening});
  const auto accelerations = device.download(buffer);
  job.output("accelerations", accelerations);

  // A sample is computed again. Newton's third law covers the rest: all the forces add up to nothing.
  for (int i = 0; i < count; i += sample_step) {
    const auto expected = pull_on(bodies[i], bodies);
    for (int axis = 0; axis < 3; ++axis) {
      job.expect("the acceleration of body", i, accelerations[3 * i + axis], expected[axis], 1e-11);
    }
  }
  for (int axis = 0; axis < 3; ++axis) {
    double force = 0;
    for (int i = 0; i < count; ++i) force += bodies[i].mass * accelerations[3 * i + axis];
    job.expect("the net force along axis", axis, force, 0, 1e-12);
  }
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) { return workload::run_workload(argc, argv, {"bodies", 2048, 1 << 20}, workload::run); }
