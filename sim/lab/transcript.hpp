// The lab in a terminal.
#pragma once

#include <iosfwd>

#include "sim/lab/course.hpp"
#include "sim/lab/playback.hpp"

namespace triveni::lab {

// Prints the lesson and plays its scripts. Returns whether all passed.
bool print_lesson(const Lesson& lesson, Fit fit, std::ostream& out);

// Plays the script, and then the steps that are typed. At a terminal, a mistake is shown and may be corrected;
// otherwise it is an Error. Returns whether the whole passed.
bool converse(const Script& script, Fit fit, std::istream& in, std::ostream& out, bool is_terminal);

}  // namespace triveni::lab
