#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <stdexcept>
#include <string>
#include <vector>

#include "tests/support/shell.hpp"
#include "workloads/harness/job.hpp"
#include "workloads/harness/random.hpp"
#include "workloads/harness/sparse_matrix.hpp"

const char* const workload::name = "workloads_test";

namespace triveni::testing {
namespace {

using Dense = std::vector<std::vector<float>>;

Dense load_dense(const std::string& text, bool undirected = false) {
  const ScratchFolder folder;
  const workload::SparseMatrix matrix = workload::load_matrix(folder.write("m", text).c_str(), undirected);
  Dense dense(matrix.rows(), std::vector<float>(matrix.column_count));
  for (int row = 0; row < matrix.rows(); ++row) {
    for (int i = matrix.row_starts[row]; i < matrix.row_starts[row + 1]; ++i) {
      dense[row].at(matrix.columns[i]) += matrix.values[i];
    }
  }
  return dense;
}

std::string refusal_of(const std::string& text, const char* name = "m") {
  const ScratchFolder folder;
  try {
    workload::load_matrix(folder.write(name, text).c_str(), false);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "accepted";
}

const std::string market = "%%MatrixMarket matrix ";

TEST(MatrixMarket, EachFormMeansWhatTheFormatSays) {
  EXPECT_EQ(load_dense(market + "coordinate real general\n% note\n2 3 3\n2 3 -1.5e1\n1 1 .5\n1 1 +1.0D+00\n"),
            (Dense{{1.5, 0, 0}, {0, 0, -15}}));
  EXPECT_EQ(load_dense(market + "coordinate integer symmetric\n2 2 2\n1 1 3\n2 1 4\n"), (Dense{{3, 4}, {4, 0}}));
  EXPECT_EQ(load_dense(market + "coordinate real skew-symmetric\n2 2 1\n2 1 4\n"), (Dense{{0, -4}, {4, 0}}));
  EXPECT_EQ(load_dense(market + "coordinate pattern symmetric\n2 2 1\n1 2\n"), (Dense{{0, 1}, {1, 0}}));
  EXPECT_EQ(load_dense(market + "coordinate pattern general\n1 2 0\n"), (Dense{{0, 0}}));
  EXPECT_EQ(load_dense(market + "array real general\n2 3\n1\n2\n3\n4\n5\n6\n"), (Dense{{1, 3, 5}, {2, 4, 6}}));
  EXPECT_EQ(load_dense(market + "array real symmetric\n2 2\n1\n2\n3\n"), (Dense{{1, 2}, {2, 3}}));
  EXPECT_EQ(load_dense(market + "array integer skew-symmetric\n3 3\n1\n2\n3\n"),
            (Dense{{0, -1, -2}, {1, 0, -3}, {2, 3, 0}}));
}

TEST(MatrixMarket, EntriesMayComeInAnyOrder) {
  workload::Random random;
  Dense expected(23, std::vector<float>(41));
  std::string text = market + "coordinate integer general\n23 41 700\n";
  for (int entry = 0; entry < 700; ++entry) {
    const int row = random.below(23);
    const int column = random.below(41);
    expected[row][column] += static_cast<float>(entry);
    text += std::to_string(row + 1) + ' ' + std::to_string(column + 1) + ' ' + std::to_string(entry) + '\n';
  }
  EXPECT_EQ(load_dense(text), expected);
}

TEST(EdgeList, AllSpellingsGiveOneGraph) {
  const Dense expected{{0, 2, 0}, {0, 0, 0.5}, {0, 0, 0}};
  using namespace std::string_literals;
  for (const std::string& text : {
           "0 1 2\n1 2 0.5"s,
           "1 2 2\n2 3 0.5\n"s,
           "# Nodes: 3 Edges: 2\n# edges lead from left to right\n0\t1\t2\n\n1\t2\t.5 # last\n"s,
           "% asym\n1 2 2 1700000000\n2 3 0.5 1700000001\n"s,
           "\xef\xbb\xbf"
           "A title\r\nSource,Target,Weight\r\n\"1\", \"2\", 2\r\n,,\r\n2,3,0.5\r\n"s,
           "weight;label;to;from\r2;\"a;b\";1;0\r0.5;c;2;1\r"s,
           "# ToNodeId FromNodeId weight\n1.0e+00 0.0e+00 2\n2.0e+00 1.0e+00 5e-1\n"s,
           "\xff\xfe"
           "0\0 \0001\0 \0002\0\n\0001\0 \0002\0 \0.\0005\0"s,
       }) {
    EXPECT_EQ(load_dense(text), expected) << text;
  }
}

TEST(EdgeList, UndirectedEdgesLeadBackOnce) {
  EXPECT_EQ(load_dense("0 0\n0 1\n", true), (Dense{{1, 1}, {1, 0}}));
  EXPECT_EQ(load_dense(market + "coordinate pattern symmetric\n2 2 1\n2 1\n", true), (Dense{{0, 1}, {1, 0}}));
}

TEST(MatrixFiles, ARefusalNamesTheLineAndTheCause) {
  const std::string real = market + "coordinate real general\n";
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {market + "coordinate complex general\n", "m:1: the matrix is complex"},
           {market + "coordinate real hermitian\n", "m:1: the matrix is complex"},
           {market + "coordinate rael general\n", "m:1: the field is 'rael'"},
           {market + "array pattern general\n", "m:1: a pattern has no values"},
           {market + "coordinate real\n", "m:1: the header has five words"},
           {real, "m:1: the file ends before"},
           {real + "16777217 1 0\n", "m:2: the number of rows must be a whole number from 1 to 16777216"},
           {real + "9 9 99999999999\n", "m:2: the number of entries must be"},
           {market + "array real general\n100000 100000\n", "m:2: the array has more than 134217728 entries"},
           {market + "array real symmetric\n2 3\n", "m:2: a symmetric matrix"},
           {real + "2 2 2\n1 1 1\n", "m:3: the file ends after 1 of its 2 entries"},
           {real + "2 2 1\n1 1 1\n\n2 2 1\n", "m:5: there are more entries"},
           {real + "2 2 1\n0 1 1\n", "m:3: the row must be a whole number from 1 to 2, not '0'"},
           {real + "2 2 1\n1 1\n", "m:3: expected a row, a column and a value"},
           {real + "2 2 1\r\n1 1 1e39\r\n", "m:3: '1e39' is not a finite float"},
           {market + "coordinate real skew-symmetric\n2 2 1\n1 1 1\n", "m:3: a skew-symmetric matrix has only zeros"},
           {market + "coordinate pattern symmetric\n2 2 2\n2 1\n1 2\n", "m:4: there are entries on both sides"},
           {"# nothing\n", "holds no matrix and no edges"},
           {"0 1\n1 -2\n", "m:2: the target must be"},
           {"0 1\n16777216 2\n", "m:2: the source must be a whole number from 0 to 16777215"},
           {"0 1\n1 2 3\n", "m:2: expected 2 fields"},
           {"from,to,weight\n0,1,\n1,2,\n", "m:2: the headings promise a weight"},
           {"0 1 \u22122\n", "is not a number; write it in ASCII"},
           {"0;1;0,5\n", "m:1: '0,5' is not a number; write it with a decimal point"},
           {std::string("\x1f\x8b\x08\0", 4), "m:1: this is not text; unpack"},
           {std::string(70000, '1'), "m:1: the line is longer than 65536 bytes"},
       }) {
    EXPECT_THAT(refusal_of(text), ::testing::HasSubstr(message));
  }
  EXPECT_THAT(refusal_of("2 2 1\n1 1 1\n", "m.MTX"), ::testing::HasSubstr("m.MTX:1: no header"));
}

}  // namespace
}  // namespace triveni::testing
