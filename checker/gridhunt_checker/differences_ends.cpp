// Grows a path of the Game of Differences from its two ends in turn, towards its middle.
// This order and its bound on the sum are not gridhunt's: proofs/checking.md argues them.
#include "differences.hpp"

int last_cell;

struct Node {
  Chords chords;
  Set front = 0, back = 0;  // the cells that hold 1, 2, ..., and those that hold length, length - 1, ...
  int twice_sum = 0;        // their terms in twice the sum
};

// Whether the rest of the path may exist and beat the bound.
bool promising(const Node& node, int front_head, int back_head, int left) {
  const Set free = cells & ~node.front & ~node.back, heads = only(front_head) | only(back_head);
  const Set behind_front = node.front & ~heads, behind_back = node.back & ~heads;
  int gains[128], usable = 0;
  Set passable = 0;
  for (int cell : Each{free}) {
    int front = size(board.near[cell] & behind_front), back = size(board.near[cell] & behind_back);
    if (degree[cell] - front - back < 2) continue;  // `dead_ends`
    passable |= only(cell);
    gains[usable++] = degree[cell] - 2 - 2 * std::min(front, back);
  }
  if (usable < left) return false;

  // The greatest gains go farthest from the middle.
  int twice_sum = node.twice_sum, low = size(node.front) + 1, high = low + left - 1;
  for (int gain = *std::max_element(gains, gains + usable); low <= high; gain--)
    for (int count = std::count(gains, gains + usable, gain); count && low <= high; count--)
      twice_sum += gain * weight(weight(low) >= weight(high) ? low++ : high--);
  if (!may_beat_bound(node.chords, twice_sum / 2)) return false;

  Set reached = board.reach(board.near[front_head], passable);  // `connected`
  if (size(reached) < left || !(reached & board.near[back_head])) return false;
  return size(free) > left || board.reach(only(lowest(free)), free) == free;
}

void search(const Node& node);

// Writes the next number of the front or of the back in this cell, and searches on.
void place(Node node, int cell, bool in_front) {
  Set& own = in_front ? node.front : node.back;
  const int value = in_front ? size(own) + 1 : length - size(own);
  node.twice_sum += weight(value) * (degree[cell] - 2 * size(board.near[cell] & own));
  const Move move(cell, value, node.front | node.back, node.chords);
  own |= only(cell);
  if (move.fits) search(node);
}

void search(const Node& node) {
  const int in_front = size(node.front), in_back = size(node.back), left = length - in_front - in_back;
  if (in_back == 0) return place(node, last_cell, false);
  const int front_head = path[in_front], back_head = path[length + 1 - in_back];
  nodes++;
  if (left == 0 && board.touch[front_head][back_head]) judge_path();
  if (left == 0 || !promising(node, front_head, back_head, left)) return;
  const bool front_next = in_front == in_back;
  for (int cell : Each{board.near[front_next ? front_head : back_head] & cells & ~node.front & ~node.back})
    place(node, cell, front_next);
}

void start(const Chords& none, int first, int last) {
  last_cell = last;
  if (takes_branch()) place({none}, first, true);
}

int main() { check({1, [](int, int) { return true; }, start}); }
