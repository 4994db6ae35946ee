// Makes the words for the program that tries a candidate (host/main.cpp), and the files of data that they name.
#pragma once

#include "sim/study/tune/problem.hpp"

namespace triveni::tune {

class HostCommand {
public:
  // The data goes into `folder`, each file named by a digest of its content.
  HostCommand(const Problem& problem, std::filesystem::path folder);

  // The kernel's file, and those that it includes.
  std::vector<std::filesystem::path> sources() const { return {sources_.begin(), sources_.end()}; }

  // Whether some output has no expected values yet. Until it has, the program keeps it, and checks nothing.
  bool needs_reference() const;
  // Takes them from the files that such a run has written.
  void adopt_reference(const std::filesystem::path& written);

  std::vector<std::string> words_for(const std::vector<std::string>& values);

private:
  void read_source(const std::filesystem::path& file);
  std::string options_for(const std::vector<std::string>& values) const;
  void add_argument(std::size_t place, const Scope& scope, std::vector<std::string>& words);
  std::string file_of(const Argument& argument, const Fill& fill, const Scope& scope);
  std::string keep(std::string_view bytes) const;

  const Problem& problem_;
  std::filesystem::path folder_;
  std::string options_;
  std::vector<std::filesystem::path> include_folders_;
  std::set<std::filesystem::path> sources_;
  std::string source_text_;
  bool has_reference_ = false;
  std::map<std::size_t, std::string> references_;                             // files, by argument
  std::map<std::pair<const Fill*, std::vector<double>>, std::string> files_;  // by all that decides their content
};

}  // namespace triveni::tune
