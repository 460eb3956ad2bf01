// The goal of one search of the Grid of Sums, and the bounds that follow from its tables. The terms, the numbers of the
// rules and the formulas (1) and (2) are those of proofs/sums.md.
//
// Every bound is a double, and is a share of the value wanted, so a state that cannot reach 1 is dropped. Bounds are
// sums, products and quotients of positive numbers, with under 2,000 roundings of 2^-53 each, and all lie between
// 10^-200 and 10^200. The one subtraction is in `outdone`. So a bound that is short of 1 by MARGIN is truly short of 1.
#pragma once
#include <algorithm>
#include <array>

#include "cells.hpp"
#include "lanes.hpp"

constexpr int MAX_CELLS = 100;
constexpr double MARGIN = 1e-9, ENOUGH = 1 - MARGIN;
constexpr int START_UNIT = 32;  // start factors are whole numbers of 32nds
constexpr int SUPPORTS = 29;    // as in sums.py
constexpr int RANKS = 6;        // the rank bound gives every later cell the weight of the next rank

using Sum = unsigned __int128;  // exact: no weight passes 2 * START_UNIT * 2^MAX_CELLS
inline double real(Sum sum) { return double(uint64_t(sum >> 64)) * 0x1p64 + double(uint64_t(sum)); }

// A lane is for one table, or one rival, or one window.
inline Lanes read_lanes() {
  Lanes lanes;
  for (int lane = 0; lane < LANES; lane++) lanes[lane] = read<double>();
  return lanes;
}

// Keeps the largest numbers so far in top[from], top[from + 1], ..., in falling order. Returns the one that drops out.
inline Lanes insert(Lanes (&top)[RANKS], Lanes number, int from) {
  for (int i = from; i < RANKS; i++) {
    Lanes held = top[i];
    top[i] = larger(held, number);
    number = smaller(held, number);
  }
  return number;
}

// For each cell, a bit for each of its neighbours that is in the set whose bonus counts: the empty cells in a board
// goal, and the filled cells in a table goal.
using Patterns = uint8_t __attribute__((vector_size(128)));

struct Goal {
  Board board;
  bool whole = read();                // a board goal, or else a table goal
  int sinks = read();                 // how many count: 1, 2, or 0 for all
  int first = read(), last = read();  // the numbers of moves of the games in question
  Sum bound = read_wide();            // of a board goal

  int earlier_twin[MAX_CELLS];  // or -1
  int start[MAX_CELLS];         // the weight of a first move
  double discount[MAX_CELLS];   // 1 / the least start factor
  uint8_t support[MAX_CELLS][256];
  Patterns untouched = {}, flips[MAX_CELLS] = {};  // before any move, and what filling each cell changes
  Lanes factors[MAX_CELLS][SUPPORTS], largest_factor, entry[MAX_CELLS + 1] = {};
  // Shares of the value wanted for a weight of 1, each the largest for any k in question.
  Lanes rest[MAX_CELLS + RANKS + 1] = {};  // G[k - j]: a game on all but j cells
  Lanes spare[MAX_CELLS + 1] = {};         // M^(k - j): the bonus that all but j cells can add

  Goal() {
    for (int cell = 0; cell < board.cells; cell++) {
      earlier_twin[cell] = read();
      Lanes starts = read_lanes();
      start[cell] = whole ? 1 : starts[0];
      discount[cell] = START_UNIT / least(starts);
      for (uint8_t& count : support[cell]) count = read();
      for (Lanes& factor : factors[cell]) factor = read_lanes();
      for (size_t i = 0; i < board.neighbours[cell].size() && i < 8; i++)
        flips[board.neighbours[cell][i]][cell] = 1 << i;
    }
    for (int cell = 0; whole && cell < board.cells; cell++) untouched ^= flips[cell];
    largest_factor = read_lanes();
    for (int k = 1; k <= board.cells; k++) entry[k] = read_lanes();
    for (int k = first; k <= last; k++) {
      Lanes share = 1 / (whole ? real(bound + 1) : START_UNIT * entry[k]), power = share;
      for (int j = k; j >= 0; j--, power *= largest_factor) {
        rest[j] = larger(rest[j], entry[k - j] * share);
        spare[j] = larger(spare[j], power);
      }
    }
  }

  Lanes factor(int cell, const Patterns& patterns) const { return factors[cell][support[cell][patterns[cell]]]; }

  Lanes bonus(Set set, const Patterns& patterns) const {
    Lanes product = 1;
    for (int cell : Each{set}) product *= factor(cell, patterns);
    return product;
  }
};

const Goal goal;
const Board& board = goal.board;

// g1, g2, ... of rule 0: what a pending sum of 1 can yield if its cell is the first, second, ... of them to be filled.
using Weights = std::array<double, RANKS + 1>;

struct Region {
  Set cells;
  Weights weights;
};

// All that the bounds need to know of a set of filled cells.
struct Shape {
  Set filled = 0, frontier = 0;  // the frontier is the empty cells next to filled ones
  Patterns patterns = goal.untouched;
  Lanes scale;         // what formula (2) multiplies by: 1 / B(empty cells), or B(filled cells) in a table goal
  double bank_weight;  // what 1 in the bank is worth
  Weights weights;

  void fill(int cell) {
    filled |= only(cell);
    frontier = (frontier | board.near[cell]) & ~filled;
    patterns ^= goal.flips[cell];
  }

  void weigh() {
    int depth = size(filled);
    scale = goal.whole ? 1 / goal.bonus(board.all & ~filled, patterns) : goal.bonus(filled, patterns);
    bank_weight = goal.whole ? goal.spare[goal.last][0] : goal.spare[depth][0] * scale[0];
    weights = falling(frontier, scale, [&](int lost) { return goal.rest[depth + lost]; });
  }

  // Rule 6: the connected pieces of the empty cells, each weighed by its own size.
  void find_regions(std::vector<Region>& regions) const {
    int depth = size(filled);
    regions.clear();
    for (Set empty = board.all & ~filled, left = empty; left;) {
      Set cells = board.reach(only(lowest(left)), left);
      left &= ~cells;
      int count = size(cells);
      if (cells == empty || depth + count > goal.first) {  // its size is no limit
        regions.push_back({cells, weights});
        continue;
      }
      Lanes own = goal.whole ? bank_weight / goal.bonus(cells, patterns) : goal.spare[depth + count] * scale;
      auto entry = [&](int lost) { return goal.entry[std::max(0, count - lost)]; };
      regions.push_back({cells, falling(frontier & cells, own, entry)});
    }
  }

  // Formula (2) with 0, 1, 2, ... of the pending cells lost, those of the largest factors first, by the best table.
  template <class Entry>
  Weights falling(Set pending, Lanes times, Entry entry) const {
    Lanes factors[RANKS] = {};
    for (int cell : Each{pending}) insert(factors, goal.factor(cell, patterns), 0);
    Weights result;
    for (int lost = 0; lost <= RANKS; lost++) {
      result[lost] = least(entry(lost) * times);
      if (lost < RANKS) times *= factors[lost];
    }
    return result;
  }
};

// A state's pending sums, each divided by its cell's start factor. The hot cells come first.
struct Pending {
  int hot, count, cell[MAX_CELLS];
  double sum[MAX_CELLS];

  template <class SumAt>
  Pending(Set cells, Set hot_cells, SumAt sum_at) : hot(size(cells & hot_cells)), count(size(cells)) {
    int i = 0;
    for (Set part : {cells & hot_cells, cells & ~hot_cells})
      for (int each : Each{part}) cell[i] = each, sum[i++] = sum_at(each) * goal.discount[each];
  }

  // Rule 0: the most that these sums can yield. Only a hot cell can be the first (rule 2), and the largest hot sum is
  // best there. A sum below 0 counts as 0.
  template <class SumAt>
  Lanes rank(const Weights& weights, SumAt sum_at) const {
    Lanes top[RANKS] = {}, others = 0;
    for (int i = 0; i < hot; i++) others += insert(top, larger(sum_at(i), 0), 0);
    for (int i = hot; i < count; i++) others += insert(top, larger(sum_at(i), 0), 1);
    Lanes total = others * weights[RANKS];
    for (int i = 0; i < RANKS; i++) total += top[i] * weights[i];
    return total;
  }

  double rank(const Weights& weights) const {
    return rank(weights, [&](int i) { return sum[i]; })[0];
  }

  // Rules 4 and 5, for eight other states a whose yields are at most `yield`: is bank + s yield + rank(b - s a) short
  // of the value wanted? Any s of at least 0 is sound. Those that cancel a hot sum are tried. The subtraction is safe
  // because b is first raised by far more than the errors of b and s a together.
  bool outdone(const Weights& weights, double bank, const Lanes (&a)[MAX_CELLS], const Lanes& yield) const {
    for (int h = 0; h < hot; h++) {
      Lanes s = if_positive(a[h], sum[h] / a[h], 0), base = if_positive(a[h], bank + s * yield, 1);
      auto excess = [&](int i) { return sum[i] * (1 + 1e-13) - s * a[i]; };
      Lanes first = 0;  // the rank bound's first term, which often shows that the rest is not worth finding
      for (int i = 0; i < hot; i++) first = larger(first, excess(i));
      if (least(base + first * weights[0]) < ENOUGH && least(base + rank(weights, excess)) < ENOUGH) return true;
    }
    return false;
  }
};
