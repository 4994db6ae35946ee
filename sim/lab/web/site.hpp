// The lab as a page, which is either served or complete in itself.
#pragma once

#include "sim/lab/course.hpp"

namespace triveni::lab {

class Site {
public:
  explicit Site(Course course);

  // It asks play() for every run.
  std::string served_page();
  // Answers the served page. Tables are read anew each time, so an edit shows at once.
  std::string play(const std::string& request);

  // It holds every script's run, under several protocols and with each race decided the other way.
  std::string static_page();

private:
  Course course_;
  Shelf shelf_;
};

}  // namespace triveni::lab
