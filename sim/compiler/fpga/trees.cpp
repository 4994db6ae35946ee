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

std::vector<Family> families_of(bool relaxed) {
  const Operator exclusive_or = operator_named("bit_xor");
  std::vector<Family> families{{Operator::add, Operator::subtract},
                               {Operator::bit_and, Operator::bit_and},
                               {Operator::bit_or, Operator::bit_or},
                               {exclusive_or, exclusive_or}};
  if (relaxed) families.push_back({operator_named("float_add"), operator_named("float_subtract")});
  return families;
}

const Family* family_among(const std::vector<Family>& families, const Node& node) {
  const auto has = [&](const Family& family) { return node.op == family.join || node.op == family.take_away; };
  const auto family = std::ranges::find_if(families, has);
  return node.kind != Kind::operation || family == families.end() ? nullptr : &*family;
}

class Balancer {
public:
  Balancer(std::vector<Node>& nodes, bool relaxed)
      : nodes_(nodes),
        families_(families_of(relaxed)),
        given_(nodes),
        nesting_(nodes),
        uses_(nodes),
        recurrences_(find_recurrences(nodes)),
        depths_(nodes.size()),
        is_carried_(nodes.size()) {
    for (const Node& node : nodes) {
      if (node.kind == Kind::carry) is_carried_[node.operands[1]] = true;
    }
  }

  void run() {
    for (Value at = 0; at < given_.size(); ++at) {
      for (const Value operand : given_[at].operands) {
        if (operand < at && given_[at].kind != Kind::carry) depths_[at] = std::max(depths_[at], depths_[operand] + 1);
      }
      if (family_of(at) != nullptr && !is_link(at)) balance(at);
      order_.push_back(at);
    }
    reorder(nodes_, order_);
  }

private:
  const Family* family_of(Value value) const { return family_among(families_, given_[value]); }

  bool continues(Value value, Value sum) const {
    return family_of(value) != nullptr && family_of(value) == family_of(sum) &&
           nesting_.loop_of[value] == nesting_.loop_of[sum];
  }

  // Whether the value serves only to make a longer sum.
  bool is_link(Value value) const { return uses_.count[value] == 1 && continues(value, uses_.last[value]); }

  // A loop that may end after any copy of its body has a use for each partial sum. Its recurrence need not wait for
  // them, at the cost of adding twice.
  bool is_partial_sum(Value value, Value root) const {
    return is_carried_[root] && continues(value, root) && recurrences_[value] == recurrences_[root];
  }

  Term term_of(Value value, bool negated, Value root) const {
    const Value own_loop = nesting_.loop_of[root] + 1;  // 0 for none
    Term term{std::min(nesting_.loop_of[value] + 1, own_loop), Term::Role::plain, depths_[value], value, negated};
    if (nodes_[value].kind == Kind::constant) term = {own_loop, Term::Role::constant, 0, value, negated};
    if (recurrences_[value] == recurrences_[root]) term.role = Term::Role::recurrent;
    return term;
  }

  std::multiset<Term> terms_of(Value root) const {
    constexpr std::size_t most_terms = 4096;  // a sum that is added to itself doubles them
    const Family& family = *family_of(root);
    std::multiset<Term> terms;
    for (std::vector waiting{std::pair(root, false)}; !waiting.empty();) {
      const auto [value, negated] = waiting.back();
      waiting.pop_back();
      const bool opens = value == root || is_link(value) || (terms.size() < most_terms && is_partial_sum(value, root));
      if (!opens) {
        terms.insert(term_of(value, negated, root));
        continue;
      }
      waiting.emplace_back(given_[value].operands[0], negated);
      waiting.emplace_back(given_[value].operands[1], negated != (given_[value].op != family.join));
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
  std::vector<Family> families_;
  // The nodes that there were at first, and what is known of each.
  std::vector<Node> given_;
  Nesting nesting_;
  Uses uses_;
  std::vector<Value> recurrences_;
  std::vector<unsigned> depths_;
  std::vector<bool> is_carried_;
  std::vector<Value> order_;
};

}  // namespace

void expose_chains(std::vector<Node>& nodes, bool relaxed) {
  const std::vector<Family> families = families_of(relaxed);
  const Uses uses(nodes);
  std::vector<Value> order;
  const auto append = [&](const Node& node) {
    order.push_back(nodes.size());
    nodes.push_back(node);
    return order.back();
  };
  for (Value at = 0; at < uses.count.size(); order.push_back(at++)) {
    for (const int side : {1, 2}) {
      Node choice = nodes[at];
      if (choice.kind != Kind::operation || choice.op != Operator::select) break;
      Node sum = nodes[choice.operands[side]];
      const Family* family = family_among(families, sum);
      if (family == nullptr || family->join == Operator::bit_and || uses.count[choice.operands[side]] != 1) continue;
      const Value kept = choice.operands[3 - side];
      if (sum.op == family->join && sum.operands[1] == kept) std::swap(sum.operands[0], sum.operands[1]);
      if (sum.operands[0] != kept) continue;
      choice.operands[side] = sum.operands[1];
      choice.operands[3 - side] = append({.bits = sum.bits});
      sum.operands[1] = append(choice);
      nodes[at] = sum;
    }
  }
  reorder(nodes, order);
}

void balance_chains(std::vector<Node>& nodes, bool relaxed) { Balancer(nodes, relaxed).run(); }

}  // namespace triveni::fpga
