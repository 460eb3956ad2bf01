// A referee for the four forms of NZ, which plays one side's strategy against every reply. It does no search.
// Input: the form, the rows and columns, the side, the results that it accepts, and the strategy's lines. A line is a
// position's stones, the side's turn, and the position's links or open swaps. A turn is a cell, or two with a dash.
// With the side `-` it replays one game instead, whose moves come in place of the lines and end with -1.
#include <algorithm>
#include <set>
#include <sstream>
#include <unordered_map>
#include <unordered_set>

#include "cells.hpp"

using std::string, std::vector;
using Turn = std::pair<int, int>;  // two cells, the lower first; a stone's cell twice

const string form = read<string>();
const int rows = read(), columns = read(), cells = rows * columns;
const char side = read<char>();
const string accepted = read<string>();  // of N, Z, and D for a draw

struct Position {
  string stones = string(cells, '.');
  std::set<Turn> pairs;         // Quax's links, or the swaps that Swapway allows now
  char mover = 'N', result = 0;  // the result, once the game is over
};

char other(char stone) { return stone == 'N' ? 'Z' : 'N'; }
Turn both(int a, int b) { return std::minmax(a, b); }
int near[128][3][3];
int step(int cell, int down, int across) { return near[cell][down + 1][across + 1]; }

// Whether this stone here would be in a square whose diagonals cross. `sides` gets the sides of all such squares.
bool crosses(const string& stones, int cell, char stone, std::set<Turn>* sides = nullptr) {
  bool found = false;
  for (int down : {-1, 1})
    for (int across : {-1, 1}) {
      const int a = step(cell, down, 0), b = step(cell, 0, across), far = step(cell, down, across);
      if (stones[far] != stone || stones[a] != other(stone) || stones[b] != other(stone)) continue;
      found = true;
      if (sides) sides->insert({both(cell, a), both(cell, b), both(far, a), both(far, b)});
    }
  return found;
}

// Lays a group out flat. It wins if some loop runs in its owner's direction, or two loops are not parallel.
bool wins(const Position& position, int start) {
  static const bool kings = form == "crossway", links = form == "quax";
  const char stone = position.stones[start];
  int y[128], x[128], queue[128] = {start}, queued = 1, loop_y = 0, loop_x = 0;
  Set placed = only(start);
  y[start] = x[start] = 0;
  for (int i = 0; i < queued; i++)
    for (int down : {-1, 0, 1})
      for (int across : {-1, 0, 1}) {
        const int cell = queue[i], to = step(cell, down, across);
        if (position.stones[to] != stone) continue;
        if (down && across && !kings && !(links && position.pairs.count(both(cell, to)))) continue;
        if (!has(placed, to)) placed |= only(to), queue[queued++] = to, y[to] = y[cell] + down, x[to] = x[cell] + across;
        const int a = y[cell] + down - y[to], b = x[cell] + across - x[to];
        if (!a && !b) continue;
        if ((b == 0 || a * b > 0) == (stone == 'N') || a * loop_x != b * loop_y) return true;
        loop_y = a, loop_x = b;
      }
  return false;
}

vector<Turn> turns(const Position& position) {
  static const bool bans = form == "crossway", links = form == "quax", swaps = form == "swapway";
  const string& stones = position.stones;
  vector<Turn> found;
  for (int cell = 0; cell < cells; cell++) {
    if (stones[cell] == '.' && !(bans && crosses(stones, cell, position.mover))) found.push_back({cell, cell});
    for (int across : {-1, 1}) {
      const int to = step(cell, 1, across);
      if (!links || stones[cell] != position.mover || stones[to] != position.mover) continue;
      const Turn link = both(cell, to), crossing = both(step(cell, 1, 0), step(cell, 0, across));
      if (!position.pairs.count(link) && !position.pairs.count(crossing)) found.push_back(link);
    }
  }
  if (swaps && !found.empty()) found.insert(found.end(), position.pairs.begin(), position.pairs.end());
  return found;
}

// Quadrex's fills, in every order.
void fill(const string& stones, std::set<string>& seen, vector<string>& ends) {
  if (!seen.insert(stones).second) return;
  bool is_end = true;
  for (int cell = 0; cell < cells; cell++)
    for (char stone : {'N', 'Z'})
      if (stones[cell] == '.' && crosses(stones, cell, other(stone)))
        is_end = false, fill(string(stones).replace(cell, 1, 1, stone), seen, ends);
  if (is_end) ends.push_back(stones);
}

vector<Position> outcomes(const Position& before, Turn turn) {
  static const bool fills = form == "quadrex", swaps = form == "swapway";
  const auto [a, b] = turn;
  Position next = before;
  if (swaps) next.pairs.clear();
  if (a == b) next.stones[a] = before.mover;
  if (a == b && swaps) crosses(next.stones, a, before.mover, &next.pairs);
  if (a != b && swaps) std::swap(next.stones[a], next.stones[b]);
  if (a != b && !swaps) next.pairs.insert(turn);
  if (a == b || !swaps) next.mover = other(before.mover);
  std::set<string> seen;
  vector<string> ends;
  fills ? fill(next.stones, seen, ends) : ends.push_back(next.stones);
  vector<Position> found(ends.size(), next);
  for (size_t i = 0; i < ends.size(); i++) {
    Position& end = found[i];
    end.stones = ends[i];
    for (int cell = 0; cell < cells; cell++)
      if ((cell == a || end.stones[cell] != before.stones[cell]) && wins(end, cell)) end.result = end.stones[cell];
    if (end.result || !turns(end).empty()) continue;
    end.mover = other(end.mover);  // a pass
    if (turns(end).empty()) end.result = 'D';
  }
  return found;
}

vector<vector<int>> symmetries;  // slides, with or without a half turn: they keep every direction

// The least of a position's images as text, and the symmetry that gives it.
std::pair<string, const vector<int>*> least(const Position& position) {
  std::pair<string, const vector<int>*> best;
  string text;
  for (const auto& image : symmetries) {
    text.assign(cells + 1, position.mover);
    for (int cell = 0; cell < cells; cell++) text[image[cell]] = position.stones[cell];
    std::set<Turn> pairs;
    for (auto [a, b] : position.pairs) pairs.insert(both(image[a], image[b]));
    for (auto [a, b] : pairs) text += {char(a), char(b)};
    if (!best.second || text < best.first) best = {text, &image};
  }
  return best;
}

std::unordered_map<string, Turn> strategy;  // for the least images
std::unordered_set<string> held;
vector<Turn> game;  // how the position in hand came about; after a failure, a game that the strategy does not hold
long long replies;

bool holds(const Position& position) {
  if (position.result) return accepted.find(position.result) != string::npos;
  const auto [key, image] = least(position);
  if (held.count(key)) return true;
  const size_t length = game.size();
  const auto entry = strategy.find(key);
  for (Turn turn : turns(position)) {
    const bool is_own = position.mover == side, is_listed = entry != strategy.end();
    if (is_own && is_listed && both((*image)[turn.first], (*image)[turn.second]) != entry->second) continue;
    for (const Position& next : outcomes(position, turn)) {
      if (is_own && !is_listed && !next.result) continue;  // the strategy leaves out only turns that end the game
      game.resize(length), game.push_back(turn), replies += !is_own;
      if (holds(next) != is_own) continue;
      if (is_own && is_listed) held.insert(key);
      return is_own;
    }
  }
  if (position.mover != side) held.insert(key);
  return position.mover != side;
}

// Whether the moves are a whole game with an accepted result. A link or a swap is two moves.
bool game_holds() {
  Position position;
  for (int cell = read(); cell >= 0; cell = read()) {
    const Turn turn = both(cell, position.stones[cell] == '.' ? cell : read());
    const vector<Turn> legal = turns(position);
    if (position.result || !std::count(legal.begin(), legal.end(), turn)) return false;
    const vector<Position> ends = outcomes(position, turn);
    if (ends.size() > 1) std::cout << "the game has a cascade whose order matters" << std::endl, std::exit(1);
    position = ends[0];
  }
  return accepted.find(position.result) != string::npos;
}

Turn parse(const string& word) {
  return both(std::stoul(word) % cells, std::stoul(word.substr(word.find('-') + 1)) % cells);
}

int main() {
  for (int cell = 0; cell < cells; cell++) {
    for (int down : {0, 1, 2})
      for (int across : {0, 1, 2})
        near[cell][down][across] =
            (cell / columns + rows + down - 1) % rows * columns + (cell + columns + across - 1) % columns;
    for (int sign : {1, -1}) {
      auto& image = symmetries.emplace_back();
      for (int r = 0; r < rows; r++)
        for (int c = 0; c < columns; c++)
          image.push_back((cell / columns + rows + sign * r) % rows * columns + (cell + columns + sign * c) % columns);
    }
  }
  if (side == '-') return std::cout << (game_holds() ? "holds 1" : "refuted") << std::endl, 0;
  string line, turn, pair;
  for (int left = read(); left-- && std::getline(std::cin >> std::ws, line);) {
    std::istringstream words(line);
    Position position;
    position.mover = side;
    words >> position.stones >> turn;
    position.stones.resize(cells);
    while (words >> pair) position.pairs.insert(parse(pair));
    const auto [key, image] = least(position);
    strategy[key] = both((*image)[parse(turn).first], (*image)[parse(turn).second]);
  }
  if (holds(Position())) return std::cout << "holds " << replies << std::endl, 0;
  std::cout << "refuted";
  for (auto [a, b] : game) std::cout << " " << a << (a == b ? "" : " " + std::to_string(b));
  std::cout << std::endl;
}
