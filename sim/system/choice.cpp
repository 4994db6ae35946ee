#include "sim/system/choice.hpp"

namespace triveni {
namespace {
const std::vector<std::string> mode_names{"cycle", "functional"};
const std::vector<std::string> engine_names{"fast", "systemc"};
const std::vector<std::string> device_names{"gpu", "cpu", "fpga"};
}  // namespace

Mode parse_mode(std::string_view word) { return static_cast<Mode>(choose("mode", word, mode_names)); }
Engine parse_engine(std::string_view word) { return static_cast<Engine>(choose("engine", word, engine_names)); }
const std::string& name_of(Mode mode) { return mode_names.at(static_cast<std::size_t>(mode)); }
const std::string& name_of(Engine engine) { return engine_names.at(static_cast<std::size_t>(engine)); }
const std::string& name_of(DeviceKind device) { return device_names.at(static_cast<std::size_t>(device)); }

DeviceKind parse_device(std::string_view word) { return static_cast<DeviceKind>(choose("device", word, device_names)); }

}  // namespace triveni
