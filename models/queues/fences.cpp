#include "models/queues/fences.hpp"

#include <set>

namespace triveni {
namespace {

// For each kind of model below the device, the most bindings that a request crosses to reach it.
void measure_depths(Model& model, std::size_t depth, std::map<std::string, std::size_t>& depths) {
  if (depth > Message::longest_route) throw Error("the bindings through '{}' form a loop", model.key());
  const auto [entry, is_new] = depths.emplace(model.key(), depth);
  if (!is_new && entry->second >= depth) return;
  entry->second = depth;
  for (const auto& [name, sockets] : model.sockets().outputs) {
    for (const Out* socket : sockets) measure_depths(socket->target()->owner(), depth + 1, depths);
  }
}

}  // namespace

void Fences::arrange(Model& device) {
  std::map<std::string, std::size_t> depths;
  measure_depths(device, 0, depths);

  std::map<std::size_t, std::vector<Target>> by_depth;
  std::set<std::string> fenced;
  const auto add = [&](const FanOut& sockets, Reach needs) {
    for (std::size_t index = 0; index < sockets.size(); ++index) {
      const std::string& cache = sockets[index].target()->owner().key();
      by_depth[depths[cache]].push_back({&sockets[index], needs});
      fenced.insert(cache);
    }
  };
  add(data_caches_, {.scope = aql::Scope::agent});
  add(shared_caches_, {.scope = aql::Scope::system});
  add(code_caches_, {.code = true});
  for (auto& [depth, targets] : by_depth) levels_.push_back(std::move(targets));

  for (const auto& [key, depth] : depths) {
    if (owner_.simulation().copies_of(key).front()->keeps_copies() && !fenced.contains(key)) {
      throw Error(
          "no fence reaches the cache '{0}', so kernels would see stale data: add the binding '{1} -> {0}.in', "
          "or use data_caches if it is private to some compute units",
          key, owner_.key_of("shared_caches"));
    }
  }
}

}  // namespace triveni
