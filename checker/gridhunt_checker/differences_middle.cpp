// Grows a path of the Game of Differences from its middle outwards, the halves in turn, on a flat board.
// See "The bound from the middle" in proofs/differences.md.
#include "differences.hpp"

constexpr int SHARED_FROM = 8;  // cells, since a few cases hold most of the work

int turn[128][128];   // the place of an edge among its first cell's, going round that cell
int weights[130];     // the total weight of the numbers below this one
Set of_degree[8];     // the cells with at least this many neighbours
int first_cells[3];   // those that the case has chosen, in the order that they are filled
const int chosen = 2 + length % 2;

struct Node {
  Chords chords;
  int low, high;  // the numbers between these, and not these, are placed
  Set half[2] = {};
  int twice_sum = 0;    // weight times degree, less twice the lower weight of each edge within one half
  int open[2][2] = {};  // by half and side: the inner cell's weight, over all open edges
};

int half_of(int value) { return 2 * value > length + 1; }

// On which side of the path the edge from an inner number to a cell leaves it.
int side(int value, int cell) {
  const int* around = turn[path[value]];
  const int before = around[path[value - 1]], edge = around[cell], after = around[path[value + 1]];
  return (before < edge) + (edge < after) + (after < before) == 2;
}

// The total weight of the highest `count` of all the weights.
int highest_weights(int count) { return weights[count / 2 + 1] + weights[(count + 1) / 2 + 1]; }

// Whether the rest of the path may exist and beat the bound.
bool promising(const Node& node, Set free) {
  const int front = node.low, back = length + 1 - node.high, left = front + back;
  // The free cells of highest degree get the highest weights. Each number to come has an edge inwards.
  int twice_sum = node.twice_sum - 2 * (weights[front + 2] + weights[back + 2] - 2 * weights[2]);
  for (int least = 1; of_degree[least]; least++)
    twice_sum += highest_weights(std::min(left, size(free & of_degree[least])));
  const int lost = std::min(node.open[0][0], node.open[1][0]) + std::min(node.open[0][1], node.open[1][1]);  // `sides`
  if (!may_beat_bound(node.chords, (twice_sum - (size(cells) == length ? 2 : 1) * lost) / 2)) return false;

  const int front_head = path[node.low + 1], back_head = path[node.high - 1];  // `connected`
  const Set ahead = board.reach(board.near[front_head], free), behind = board.reach(board.near[back_head], free);
  if (size(ahead) < front || size(behind) < back) return false;

  const Set usable = ahead | behind | only(front_head) | only(back_head);  // `dead_ends`
  int ends = 0;
  for (int cell : Each{ahead | behind}) ends += size(board.near[cell] & usable) < 2;
  return size(ahead | behind) - ends + std::min(ends, 2) >= left;
}

void search(const Node& node);

// Writes this number, which is the next of its half, in this cell, and searches on.
void place(Node node, int cell, int value) {
  const Set filled = node.half[0] | node.half[1];
  const Move move(cell, value, filled, node.chords);
  const int half = half_of(value), inwards = half ? value - 1 : value + 1;
  node.twice_sum += weight(value) * degree[cell];
  for (int other : Each{board.near[cell] & filled}) {
    const int held = number[other];
    if (half_of(held) == half) node.twice_sum -= 2 * weight(held);
    if (node.low + 1 < held && held < node.high - 1) node.open[half_of(held)][side(held, cell)] -= weight(held);
  }
  node.half[half] |= only(cell), half ? node.high++ : node.low--;
  if (size(filled) >= 2)  // the cell that this one follows has become inner
    for (int other : Each{board.near[path[inwards]] & cells & ~filled & ~only(cell)})
      node.open[half_of(inwards)][side(inwards, other)] += weight(inwards);
  if (move.fits) search(node);
}

void search(const Node& node) {
  const Set free = cells & ~node.half[0] & ~node.half[1];
  const int placed = node.high - node.low - 1;
  const bool front_next = node.low >= length + 1 - node.high;
  const int value = front_next ? node.low : node.high;
  if (placed < chosen) return place(node, first_cells[placed], value);
  if (placed == std::min(length, SHARED_FROM) && !takes_branch()) return;
  nodes++;
  if (placed == length) return judge_path();
  if (!promising(node, free)) return;
  for (int cell : Each{board.near[path[front_next ? value + 1 : value - 1]] & free}) place(node, cell, value);
}

// The pair is the path's two middle cells, or else the two beside its middle cell.
bool can_start(int first, int second) {
  return length % 2 ? (board.near[first] & board.near[second] & cells) != 0 : board.touch[first][second];
}

void start(const Chords& none, int first, int second) {
  std::fill_n(of_degree, 8, 0);
  for (int cell : Each{cells})
    for (int least = 1; least <= degree[cell]; least++) of_degree[least] |= only(cell);
  const Node empty{none, (length + 1) / 2, (length + 1) / 2 + 1};
  first_cells[chosen - 2] = first, first_cells[chosen - 1] = second;
  if (length % 2 == 0) return search(empty);
  for (int middle : Each{board.near[first] & board.near[second] & cells}) first_cells[0] = middle, search(empty);
}

int main() {
  for (int cell = 0; cell < board.cells; cell++)
    for (int place = 0; place < size(board.near[cell]); place++) turn[cell][read()] = place;
  for (int value = 1; value <= length; value++) weights[value + 1] = weights[value] + weight(value);
  check({length / 2, can_start, start});
}
