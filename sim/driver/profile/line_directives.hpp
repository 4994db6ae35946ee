// Line tables follow #line directives, as in a program whose headers were pasted in. So must the text that goes with
// them.
#pragma once

#include "sim/isa/sources.hpp"

namespace triveni::driver {

// Moves each line to the file and the number that the directives give it. Lines that nothing fills are empty.
gcn::Sources follow_line_directives(const gcn::Sources& sources);

}  // namespace triveni::driver
