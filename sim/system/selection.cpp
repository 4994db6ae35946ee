#include "sim/system/selection.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <sstream>

#include "sim/system/choice.hpp"
#include "sim/system/configuration.hpp"

namespace triveni {
namespace {

std::vector<std::string> split_at_commas(const std::vector<std::string>& words) {
  std::vector<std::string> parts;
  for (const std::string& word : words) {
    std::istringstream stream(word + ",");
    for (std::string part; std::getline(stream, part, ',');) parts.push_back(boost::trim_copy(part));
  }
  return parts;
}

}  // namespace

void Selection::set(std::string_view key, const std::vector<std::string>& words) {
  constexpr std::size_t most_entries = 1000;
  const std::vector<std::string> entries = key == "regions" ? words : split_at_commas(words);
  if (entries.empty() || std::ranges::count(entries, "") != 0) throw Error("an entry is empty");
  if (entries.size() > most_entries) throw Error("{} entries are past the limit of {}", entries.size(), most_entries);
  if (key == "launches") {
    launches.clear();
    for (const std::string& entry : entries) launches.push_back(parse_interval(entry));
  } else if (key == "warm_up") {
    if (entries.size() != 1) throw Error("expected one number of launches");
    warm_up = parse_quantity(entries.front(), Unit::count);
  } else {
    (key == "kernels" ? kernels : regions) = entries;
  }
}

Selection read_selection(const YamlNode& node) {
  node.allow_only({"kernels", "launches", "regions", "warm_up"});
  Selection selection;
  for (const YamlNode& entry : node.entries()) {
    std::vector<std::string> words;
    if (entry.kind == YamlNode::Kind::text) {
      words.push_back(entry.text());
    } else {
      for (const YamlNode& item : entry.items()) words.push_back(item.text());
    }
    at_place(fmt::format("{}: bad value for {}", entry.origin, entry.key), [&] { selection.set(entry.key, words); });
  }
  return selection;
}

double parse_sample_share(const std::string& text) {
  const std::string word = boost::to_lower_copy(boost::trim_copy(text));
  if (word == "true" || word == "false") return word == "true" ? default_sample_share : 0;
  double percent = 0;
  const char* rest = std::from_chars(word.data(), word.data() + word.size(), percent).ptr;
  const bool in_range = percent >= 0.01 && percent <= 50;
  if (boost::trim_copy(std::string(rest)) != "%" || !in_range) {
    throw Error("expected a share from 0.01% to 50%, such as 5%, not '{}'", text);
  }
  return percent / 100;
}

void check_selection(const Configuration& configuration) {
  const bool selects = !configuration.selection.chooses_all();
  const bool samples = configuration.sample_share != 0;
  if (!selects && configuration.selection.warm_up != 0) {
    throw Error("a warm-up needs kernels, launches or regions to be chosen for timing");
  }
  if ((selects || samples) && configuration.mode == Mode::functional) {
    throw Error("functional mode times nothing, so launches can be neither chosen nor sampled in it");
  }
  if (selects && samples) throw Error("launches can be either chosen or sampled, but not both");
  const Workload::Kind kind = configuration.workload.kind;
  if (samples && kind != Workload::Kind::trace && kind != Workload::Kind::none) {
    throw Error(
        "sampling leaves work out, so it needs the replay of a single trace: use 'triveni record --mode functional', "
        "and then 'triveni replay --sample'");
  }
}

}  // namespace triveni
