#pragma once

#include <span>
#include <string>

namespace triveni {

class Model;

// Binds an output of every copy of one model to an input of the copies of another.
//
// A fan-out gets a socket for each target. Otherwise the outputs are divided in order among the targets: eight
// to eight is one each, and eight to two is four each.
void bind(std::span<Model* const> from, const std::string& output, std::span<Model* const> to,
          const std::string& input);

// Throws an Error if one of the model's sockets is loose.
void check_bound(Model& model);

}  // namespace triveni
