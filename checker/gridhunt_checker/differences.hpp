// What the two searches of the Game of Differences share: their input, the cases, the caps and the bound on the product,
// all as in proofs/differences.md. Each checks that no path of one length beats a bound.
// differences.py writes the input, and runner.py reads the one line of output.
#pragma once
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <tuple>

#include "cells.hpp"

constexpr int MOST_NAMED = 2;    // up to this many empty cells are chosen before the search
constexpr double MARGIN = 1e-5;  // a total of logarithms is below 10^5, after under 10^5 roundings of 2^-53 each
constexpr int PRICES = 8;
using ByPrice = std::array<double, PRICES>;

const Board board;
const bool product = read();
const std::string bound = read<std::string>();
const double wanted = read<double>();  // the bound plus 1, or its logarithm
const int faces = read(), length = read(), share = read(), shares = read();

Set colour = 0;  // the cells of one colour if the board is chequered, or else none
double logarithm[128];
ByPrice price, under_cap[128];  // the most that log d - price d can be under a cap, and at least 0

// The case at hand, and the path so far.
Set cells;  // all but the named empty ones
int degree[128], number[128], path[129], free_caps[128];
uint64_t nodes = 0;

// Those between filled cells.
struct Chords {
  int total = 0;
  double logarithms = 0;
  ByPrice free_caps_worth = {};
};

// While it lives, a cell holds a number, and each of its chords holds the lowest free cap that fits.
struct Move {
  int taken[128], count = 0;
  bool fits = true;

  Move(int cell, int value, Set filled, Chords& chords) {
    number[cell] = value, path[value] = cell;
    for (int other : Each{product ? board.near[cell] & filled : 0}) {
      int difference = std::abs(value - number[other]), cap = difference;
      if (difference == 1) continue;
      while (cap < length && !free_caps[cap]) cap++;
      if (!(fits = cap < length)) break;
      free_caps[taken[count++] = cap]--;
      chords.total += difference, chords.logarithms += logarithm[difference];
      for (int i = 0; i < PRICES; i++) chords.free_caps_worth[i] -= under_cap[cap][i];
    }
  }
  ~Move() {
    while (count) free_caps[taken[--count]]++;
  }
};

// A number's weight: twice its distance from the middle of the path.
int weight(int value) { return std::abs(length + 1 - 2 * value); }

// Whether a path with these chords, and at most this sum, may beat the bound.
bool may_beat_bound(const Chords& chords, int sum) {
  if (!product) return sum >= wanted;
  const int other_chords = sum - (length - 1) - chords.total;
  for (int i = 0; i < PRICES; i++)
    if (chords.logarithms + price[i] * other_chords + chords.free_caps_worth[i] < wanted - MARGIN) return false;
  return true;
}

// Ends the program if the whole path beats the bound. It is scored exactly, on decimal digits with the lowest first.
void judge_path() {
  int sum = 0;
  std::string digits = "1";
  for (int i = 1; i <= length; i++)
    for (int j = 1; j < i; j++) {
      if (!board.touch[path[i]][path[j]]) continue;
      sum += i - j;
      int carry = 0;
      for (size_t at = 0; product && (at < digits.size() || carry); at++, carry /= 10) {
        if (at == digits.size()) digits += '0';
        carry += (digits[at] - '0') * (i - j);
        digits[at] = '0' + carry % 10;
      }
    }
  std::string score = product ? std::string(digits.rbegin(), digits.rend()) : std::to_string(sum);
  if (std::pair(score.size(), score) <= std::pair(bound.size(), bound)) return;
  std::cout << "refuted";
  for (int i = 1; i <= length; i++) std::cout << ' ' << path[i];
  std::cout << std::endl;
  std::exit(0);
}

// Sets the degrees and the caps for the paths within `cells`.
Chords begin_case() {
  std::vector<int> degrees;
  for (int cell : Each{cells}) degrees.push_back(degree[cell] = size(board.near[cell] & cells));
  std::sort(degrees.rbegin(), degrees.rend());
  int ends = 0;
  for (int i = 0; i < length; i++) ends += degrees[i];
  int chords = ends / 2 - (length - 1), j = 0;
  if (faces) chords = std::min(chords, faces);
  Chords none;
  std::fill_n(free_caps, 128, 0);
  for (int difference = length - 1; difference > 1; difference--)
    for (int times = colour && difference % 2 == 0 ? 0 : length - difference; times && j < chords; times--, j++) {
      int cap = faces ? std::min(difference, (colour ? 2 : 1) * (faces - j) + 1) : difference;  // `planar`
      free_caps[cap]++;
      for (int i = 0; i < PRICES; i++) none.free_caps_worth[i] += under_cap[cap][i];
    }
  return none;
}

// The runs of one length all meet the same branches at one depth, in the same order, and take them in turn.
bool takes_branch() {
  static uint64_t met = 0;
  return int(met++ % shares) == share;
}

// A search starts from a pair of cells: one holds `value`, and the other its mirror, length + 1 - value.
struct Search {
  int value;
  bool (*can_start)(int first, int second);
  void (*start)(const Chords& none, int first, int second);
};

// `colours`.
bool colours_allow(int value, int first, int second) {
  const Set odd = has(colour, first) == value % 2 ? colour : ~colour;
  return !colour || (has(odd, second) == (length + 1 - value) % 2 && size(cells & odd) >= (length + 1) / 2 &&
                     size(cells & ~odd) >= length / 2);
}

// `symmetry`: whether no image of the named empty cells and the pair comes before them.
bool is_least(Set empty, int first, int second) {
  for (const auto& symmetry : board.symmetries) {
    Set image = 0;
    for (int cell : Each{empty}) image |= only(symmetry[cell]);
    auto [low, high] = std::minmax(symmetry[first], symmetry[second]);
    if (std::tuple(image, low, high) < std::tuple(empty, first, second)) return false;
  }
  return true;
}

// Chooses `more` empty cells from `from` on, then the pair. A path is taken in the direction that puts the lower first.
void each_case(const Search& search, Set empty, int from, int more) {
  for (int cell = from; more && cell < board.cells; cell++) each_case(search, empty | only(cell), cell + 1, more - 1);
  if (more) return;
  cells = board.all & ~empty;
  const Chords none = begin_case();
  for (int first : Each{cells})
    for (int second : Each{cells})
      if (first < second && search.can_start(first, second) && colours_allow(search.value, first, second) &&
          is_least(empty, first, second))
        search.start(none, first, second);
}

void check(const Search& search) {
  Set sides[2] = {1, 0};
  for (int step = 0; step <= board.cells; step++)
    for (int cell : Each{sides[step % 2]}) sides[1 - step % 2] |= board.near[cell];
  if (!(sides[0] & sides[1])) colour = sides[0];

  for (int i = 0; i < PRICES; i++) price[i] = 1 / (length * 0.35 * std::pow(1.16, i));  // any of at least 0 is sound
  for (int difference = 1; difference < length; difference++) {
    logarithm[difference] = std::log(difference);
    for (int i = 0; i < PRICES; i++)
      under_cap[difference][i] = std::max(under_cap[difference - 1][i], logarithm[difference] - price[i] * difference);
  }
  const int empty = board.cells - length;
  each_case(search, 0, 0, empty <= MOST_NAMED ? empty : 0);
  std::cout << "holds " << nodes << std::endl;
}
