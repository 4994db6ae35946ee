// Lessons, and the protocols that a student may choose from.
#pragma once

#include "sim/lab/script.hpp"

namespace triveni::lab {

struct Experiment {
  Script script;
  std::string result;  // in words; the script's `expect` steps check it
};

struct Exercise {
  std::string question;
  std::string answer;
  std::optional<Script> script;  // that shows the answer
};

struct Lesson {
  std::string title;
  std::vector<std::string> text;  // paragraphs
  std::vector<Experiment> experiments;
  std::vector<Exercise> exercises;
};

// A file with a single script gives a lesson with no text.
Lesson read_lesson(const std::filesystem::path& file);
// In the order of their numbers.
std::vector<std::filesystem::path> bundled_lessons();

// A page names protocols by label, so it neither learns a path nor can ask for one.
class Shelf {
public:
  struct Entry {
    std::string label;
    std::string protocol;  // bundled, or a path
  };

  // With the bundled protocols and the faulty ones.
  Shelf();

  // Adds it if it is new.
  std::string label_for(const std::string& protocol);
  // Throws an Error for an unknown label.
  const std::string& protocol_of(const std::string& label) const;
  const std::vector<Entry>& entries() const { return entries_; }

private:
  std::vector<Entry> entries_;
};

struct Course {
  std::vector<Lesson> lessons;
  std::optional<Script> free_bench;  // where a student of the bundled lessons may try anything
  std::size_t first = 0;             // the lesson that opens; after the last comes the free bench

  void remove_answers();
};

// What a protocol is called in a heading: "mesi", or "mine" for "tables/mine.yaml".
std::string short_name_of(const std::string& protocol);

}  // namespace triveni::lab
