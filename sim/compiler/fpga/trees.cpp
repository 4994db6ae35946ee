#include "sim/compiler/fpga/trees.hpp"

#include <algorithm>
#include <array>
#include <compare>
#include <set>

#include "sim/compiler/fpga/builder.hpp"
#include "sim/compiler/fpga/graph_facts.hpp"

namespace triveni::fpga {
namespace {

// Operators that can be regrouped among themselves.
struct Family {
  Operator join;
  Operator take_away;  // `join` again if there is none
};

// Terms are joined in this order, two at a time.
struct Term {
  enum class Role : std::uint8_t {
    plain,
    constant,   // last in an address, where synthesis looks for it
    recurrent,  // last of all, which keeps the loop's recurrence one operation long
  };

  Value loop = 0;  // the later it began, the more often the term changes; what does not is then hoisted
  Role role = Role::plain;
  unsigned depth = 0;
  Value value = 0;
  bool negated = false;

  auto operator<=>(const Term&) const = default;
};

class Balancer {
public:
  Balancer(std::vector<Node>& nodes, bool relaxed)
      : nodes_(nodes),
        nesting_(nodes),
        recurrences_(find_recurrences(nodes)),
        uses_(nodes.size()),
        users_(nodes.size()),
        depths_(nodes.size()) {
    const Operator exclusive_or = operator_named("bit_xor");
    families_ = {{Operator::add, Operator::subtract},
                 {Operator::bit_and, Operator::bit_and},
                 {Operator::bit_or, Operator::bit_or},
                 {exclusive_or, exclusive_or}};
    if (relaxed) families_.push_back({operator_named("float_add"), operator_named("float_subtract")});
    for (Value at = 0; at < nodes.size(); ++at) {
      for (const Value operand : nodes[at].operands) {
        if (operand == no_value) continue;
        ++uses_[operand];
        users_[operand] = at;
      }
    }
  }

  void run() {
    for (Value at = 0; at < uses_.size(); ++at) {
      for (const Value operand : nodes_[at].operands) {
        if (operand < at && nodes_[at].kind != Kind::carry) depths_[at] = std::max(depths_[at], depths_[operand] + 1);
      }
      if (family_of(at) != nullptr && !is_link(at)) balance(at);
      order_.push_back(at);
    }
    reorder(nodes_, order_);
  }

private:
  const Family* family_of(Value value) const {
    const Node& node = nodes_[value];
    const auto has = [&](const Family& family) { return node.op == family.join || node.op == family.take_away; };
    const auto family = std::ranges::find_if(families_, has);
    return node.kind != Kind::operation || family == families_.end() ? nullptr : &*family;
  }

  // Whether the value serves only to make a longer sum.
  bool is_link(Value value) const {
    return uses_[value] == 1 && family_of(value) != nullptr && family_of(value) == family_of(users_[value]) &&
           nesting_.loop_of[value] == nesting_.loop_of[users_[value]];
  }

  Term term_of(Value value, bool negated, Value root) const {
    const Value own_loop = nesting_.loop_of[root] + 1;  // 0 for none
    Term term{std::min(nesting_.loop_of[value] + 1, own_loop), Term::Role::plain, depths_[value], value, negated};
    if (nodes_[value].kind == Kind::constant) term = {own_loop, Term::Role::constant, 0, value, negated};
    if (recurrences_[value] == recurrences_[root]) term.role = Term::Role::recurrent;
    return term;
  }

  std::multiset<Term> terms_of(Value root) const {
    const Family& family = *family_of(root);
    std::multiset<Term> terms;
    for (std::vector waiting{std::pair(root, false)}; !waiting.empty();) {
      const auto [value, negated] = waiting.back();
      waiting.pop_back();
      if (value != root && !is_link(value)) {
        terms.insert(term_of(value, negated, root));
        continue;
      }
      waiting.emplace_back(nodes_[value].operands[0], negated);
      waiting.emplace_back(nodes_[value].operands[1], negated != (nodes_[value].op != family.join));
    }
    return terms;
  }

  // A relaxed sum of floats need not start from zero, if it has another term to start from.
  void drop_zero(std::multiset<Term>& terms) const {
    const auto zero = std::ranges::find_if(terms, [&](const Term& term) {
      return nodes_[term.value].kind == Kind::constant && nodes_[term.value].immediate == 0;
    });
    if (zero != terms.end() && std::ranges::count(terms, false, &Term::negated) > 1) terms.erase(zero);
  }

  // The first term of a chain is never negated, so the whole is not.
  void balance(Value root) {
    const Family family = *family_of(root);
    std::multiset<Term> terms = terms_of(root);
    if (terms.size() < 3) return;
    if (family.join != Operator::bit_and) drop_zero(terms);
    while (terms.size() > 1) {
      Term first = terms.extract(terms.begin()).value();
      Term second = terms.extract(terms.begin()).value();
      const Term joined{second.loop, std::max(first.role, second.role), std::max(first.depth, second.depth) + 1,
                        terms.empty() ? root : static_cast<Value>(nodes_.size()), first.negated && second.negated};
      if (first.negated && !second.negated) std::swap(first, second);
      Node node = nodes_[root];
      node.op = first.negated == second.negated ? family.join : family.take_away;
      node.operands = {first.value, second.value, no_value, no_value};
      if (terms.empty()) {
        nodes_[root] = node;
        depths_[root] = joined.depth;
      } else {
        order_.push_back(joined.value);
        nodes_.push_back(node);
      }
      terms.insert(joined);
    }
  }

  std::vector<Node>& nodes_;
  Nesting nesting_;
  std::vector<Value> recurrences_;
  std::vector<Family> families_;
  // For each node that there was at first.
  std::vector<unsigned> uses_;
  std::vector<Value> users_;  // the last
  std::vector<unsigned> depths_;
  std::vector<Value> order_;
};

}  // namespace

void balance_chains(std::vector<Node>& nodes, bool relaxed) { Balancer(nodes, relaxed).run(); }

}  // namespace triveni::fpga
