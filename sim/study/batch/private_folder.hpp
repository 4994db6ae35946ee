// A copy of a program's working folder for one run, which shows afterwards what the program read and wrote.
#pragma once

#include <set>

#include "sim/study/batch/job.hpp"

namespace triveni::study {

// What is in a working folder, by path from it. Hidden folders and triveni's results are among the shared.
struct FolderListing {
  std::set<std::filesystem::path> folders{""};
  std::set<std::filesystem::path> files;
  std::set<std::filesystem::path> shared;     // these get a link instead of a copy
  std::set<std::filesystem::path> too_large;  // those of the shared that would not fit
};

FolderListing list_folder(const std::filesystem::path& folder);

class PrivateFolder {
public:
  // The user's program gets its whole folder, and a bundled one only the files that its arguments name.
  explicit PrivateFolder(const Job& job);
  PrivateFolder(const PrivateFolder&) = delete;
  PrivateFolder& operator=(const PrivateFolder&) = delete;
  ~PrivateFolder();

  // The copy of /a/b is ROOT/a/b, so that "../c" leads where it should.
  std::filesystem::path root() const { return top_ / "root"; }
  const std::filesystem::path& path() const { return path_; }

  // For the run's results, beside the root.
  std::filesystem::path results() const { return top_ / "results"; }

  // After the run: the digests of the originals that were read. One that has changed since has a digest of no file.
  std::map<std::string, std::string> files_read() const;
  // A file that was too large to copy and has been written, or an empty path.
  std::filesystem::path shared_file_written() const;
  void keep_written_files(const std::filesystem::path& destination) const;

private:
  void fill(const Job& job);
  void link_surroundings() const;
  void watch(const std::filesystem::path& name, bool is_copy);
  std::set<std::filesystem::path> names_read() const;

  std::filesystem::path source_;
  std::filesystem::path top_;
  std::filesystem::path path_;
  FolderListing listing_;
  std::map<std::filesystem::path, Stamp> originals_;  // of all that may be read, as the run began
  std::map<std::filesystem::path, std::filesystem::file_time_type> copies_;
  int events_;
  std::multimap<int, std::filesystem::path> watches_;
  bool sees_all_ = true;
};

}  // namespace triveni::study
