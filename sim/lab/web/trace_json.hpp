// A playback as the page's scripts read it. sim/lab/page/data.d.ts has the types.
#pragma once

#include <nlohmann/json.hpp>

#include "sim/lab/course.hpp"
#include "sim/lab/playback.hpp"

namespace triveni::lab {

using Json = nlohmann::json;

Json script_json(const Script& script, Shelf& shelf);
// Adds the tables of its controllers to `tables`, which traces may share.
Json trace_json(const Playback& playback, Shelf& shelf, Json& tables);

}  // namespace triveni::lab
