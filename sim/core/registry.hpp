// Models and policies register themselves by name, so that a new one is one new file.
#pragma once

#include <map>
#include <memory>
#include <string>

namespace triveni {

// `Base` names the arguments of its constructors as `Base::Setup`.
template <typename Base>
struct Registry {
  struct Entry {
    std::string_view doc;
    std::unique_ptr<Base> (*make)(const typename Base::Setup&);
  };

  static std::map<std::string, Entry>& entries() {
    static std::map<std::string, Entry> by_name;
    return by_name;
  }
};

// Define one at namespace scope: `const Registered<Model, Link> link_type{"link", "A shared link"};`
template <typename Base, typename Type>
struct Registered {
  Registered(const char* name, std::string_view doc) {
    const auto make = [](const typename Base::Setup& setup) -> std::unique_ptr<Base> {
      return std::make_unique<Type>(setup);
    };
    Registry<Base>::entries().emplace(name, typename Registry<Base>::Entry{doc, make});
  }
};

}  // namespace triveni
