// Checks one goal of a proof of the Grid of Sums, within one scope, a layer of states at a time. See proofs/sums.md.
// sums.py writes the input, and runner.py reads the one line of output.
#include <cstdlib>

#include "sums_bounds.hpp"

constexpr int BANKS = 128;       // added to a move that is a sink
constexpr int RIVAL_BLOCKS = 2;  // rule 4 tries this many times eight rivals, the strongest
constexpr int PARTS = 4;         // of a scope that is too large

struct State {
  // Rule 5: by its number modulo 8, the most that a fresh game from each of the last eight moves can yield.
  double window_yield[LANES];
  uint8_t moves[MAX_CELLS];  // rule 1: in the frame in which the filled cells are their greatest image, the key
};

// A state's exact numbers.
struct Position {
  Sum sum[MAX_CELLS];                // pending, on an empty cell
  Sum bank = 0, sunk = 0, last = 0;  // `sunk` is the weight of all the sinks, whether they count or not

  Position(const State& state, int depth) {
    std::fill_n(sum, board.cells, 0);
    for (int i = 0; i < depth; i++) {
      int cell = state.moves[i] % BANKS;
      const Sum weight = last = i ? sum[cell] : goal.start[cell];
      if (state.moves[i] >= BANKS)
        bank = banked(weight), sunk += weight;
      else
        for (int other : board.neighbours[cell]) sum[other] += weight;
    }
  }

  // Weights never fall, so the last move is the largest sink. The bank holds what counts beside it.
  Sum banked(Sum weight) const { return goal.sinks == 0 ? bank + weight : goal.sinks == 2 ? weight : 0; }

  // Rule 2: those of these cells that may follow a move of this weight.
  Set hot(Set cells, Sum weight) const {
    Set result = 0;
    for (int cell : Each{cells}) result |= only(cell) & -Set(sum[cell] >= weight);
    return result;
  }
};

// The states that are kept among those with the same filled cells.
class Rivals {
  struct Block {
    Lanes sum[MAX_CELLS];  // by cell, of eight rivals
  };
  std::vector<Position> exact;
  std::vector<Block> blocks;

  // Rule 3.
  static bool dominates(const Position& a, const Position& b, Set frontier) {
    if (a.bank < b.bank || a.sunk < b.sunk) return false;
    bool greater = a.sunk > b.sunk;
    for (int cell : Each{frontier}) {
      if (a.sum[cell] < b.sum[cell]) return false;
      greater |= a.sum[cell] > b.sum[cell];
    }
    return greater || a.last <= b.last;
  }

 public:
  void clear() { exact.clear(); }

  void add(const Position& position, Set frontier) {
    size_t block = exact.size() / LANES, lane = exact.size() % LANES;
    if (block == blocks.size()) blocks.emplace_back();
    for (int cell : Each{frontier}) {
      if (lane == 0) blocks[block].sum[cell] = 0;
      blocks[block].sum[cell][lane] = real(position.sum[cell]) * goal.discount[cell];
    }
    exact.push_back(position);
  }

  bool beat(const Position& b, const Shape& shape, Set hot) const {
    if (exact.empty()) return false;
    Pending pending(shape.frontier, hot, [&](int cell) { return real(b.sum[cell]); });
    for (size_t block = 0; block * LANES < exact.size(); block++) {
      Lanes a[MAX_CELLS], lead = 0;  // a lead below 0 only saves the exact comparison
      for (int i = 0; i < pending.count; i++) {
        a[i] = blocks[block].sum[pending.cell[i]];
        lead = smaller(lead, a[i] * (1 + MARGIN) - pending.sum[i]);
      }
      for (size_t lane = 0, i = block * LANES; lane < LANES && i < exact.size(); lane++, i++)
        if (lead[lane] == 0 && dominates(exact[i], b, shape.frontier)) return true;
      // Rule 4: no state yields more than the optimum.
      if (block < RIVAL_BLOCKS && pending.outdone(shape.weights, real(b.bank) * shape.bank_weight, a, 1)) return true;
    }
    return false;
  }
};

const auto ONE_IN = [] {  // by lane: 1 there, and 0 in the others
  std::array<Lanes, LANES> ones{};
  for (int lane = 0; lane < LANES; lane++) ones[lane][lane] = 1;
  return ones;
}();

// Rule 5: the fresh games that start at a state's last seven moves, though not at its first, each in its lane.
struct Windows {
  Lanes sum[MAX_CELLS];
  Lanes missed = 0;  // how many cells each game does without: those before its start, and the set X
  Lanes start;       // the number of its first move
  int new_lane, turn[MAX_CELLS];

  Windows(const State& state, int depth) : start(if_positive(ONE_IN[depth % LANES], depth, 0)), new_lane(depth % LANES) {
    std::fill_n(sum, board.cells, 0);
    for (int i = 0; i < depth; i++) turn[state.moves[i] % BANKS] = i;
    for (int i = std::max(1, depth - LANES + 1); i < depth; i++) {
      int cell = state.moves[i] % BANKS;
      Lanes weight = passed(cell, state.moves[i] >= BANKS, i % LANES);
      start = if_positive(ONE_IN[i % LANES], i, start);
      missed = if_positive(ONE_IN[i % LANES], i, missed) + if_positive(weight, 0, 1);
      for (int other : board.neighbours[cell]) sum[other] += weight;
    }
  }

  // What a move adds to its neighbours in each game, of which it starts one.
  Lanes passed(int cell, bool banks, int lane) const { return banks ? 0 : sum[cell] + ONE_IN[lane]; }
};

struct Cut {
  int depth = read();
  Set low = read_wide(), high = read_wide();  // the keys from low, and below high
};

// Rule 1: a set of cells under each symmetry.
struct Images : std::vector<Set> {
  void reset() { assign(board.symmetries.size(), 0); }
  Set with(int cell, size_t symmetry) const { return (*this)[symmetry] | only(board.symmetries[symmetry][cell]); }
  void fill(int cell) {
    for (size_t symmetry = 0; symmetry < size(); symmetry++) (*this)[symmetry] = with(cell, symmetry);
  }
  // The key of the set with one more cell, and a symmetry that gives it.
  std::pair<Set, int> key_with(int cell) const {
    std::pair<Set, int> best{0, 0};
    for (size_t symmetry = 0; symmetry < size(); symmetry++)
      if (Set image = with(cell, symmetry); image > best.first) best = {image, symmetry};
    return best;
  }
};

class Search {
  struct Entry {
    Set key;
    double strength;  // decides only which states meet the others as rivals
    size_t index;
    bool operator<(const Entry& other) const { return key != other.key ? key < other.key : strength > other.strength; }
  };
  // What follows from filling one more cell. The states of a key share it, and it is worked out when first needed.
  struct Step {
    Shape shape;
    std::vector<Region> regions;
    std::pair<Set, int> key;
  };
  struct Move {
    const State& state;
    const Position& position;
    const Windows& windows;
    const double* sums;  // the position's, rounded
    int cell;
    Sum weight;
    Set still_hot;  // of the cells that were hot before it
  };

  std::vector<Cut> cuts = std::vector<Cut>(read());
  size_t width = read<size_t>() / (2 * (sizeof(State) + sizeof(Entry)));  // the most states in a layer
  std::vector<State> layer, next;
  std::vector<Entry> order, next_order;
  int depth = 0;
  uint64_t expanded = 0;

  Shape shape;  // of the key at hand, like all that follows
  Images images;
  Rivals rivals;
  Step steps[MAX_CELLS];
  Set weighed, divided;  // the cells whose steps have their shape, and their regions and key

 public:
  void run() {
    layer.reserve(width), next.reserve(width), order.reserve(width), next_order.reserve(width);
    layer.push_back({}), order.push_back({});  // the empty board
    for (; depth < goal.last; depth++) {
      std::sort(order.begin(), order.end());
      for (size_t i = 0; i < order.size(); i++) {
        if (i + 4 < order.size())
          for (size_t byte = 0; byte < sizeof(State); byte += 64)
            __builtin_prefetch((char*)&layer[order[i + 4].index] + byte);
        if (i == 0 || order[i].key != order[i - 1].key) begin_key(order[i].key);
        visit(layer[order[i].index]);
      }
      layer.swap(next), next.clear(), order.swap(next_order), next_order.clear();
    }
    std::cout << "holds " << expanded << std::endl;
  }

 private:
  void begin_key(Set key) {
    shape = Shape();
    for (int cell : Each{key}) shape.fill(cell);
    shape.weigh();
    rivals.clear(), images.clear();
    weighed = divided = 0;
  }

  void visit(const State& state) {
    Position position(state, depth);
    Set hot = depth ? position.hot(shape.frontier, position.last) : goal.whole && goal.sinks == 1 ? 1 : board.all;
    if (rivals.beat(position, shape, hot)) return;
    rivals.add(position, shape.frontier);
    expanded++;
    Windows windows(state, depth);
    double sums[MAX_CELLS] = {};
    for (int cell : Each{shape.frontier}) sums[cell] = real(position.sum[cell]);
    for (int cell : Each{hot}) {
      if (goal.earlier_twin[cell] >= 0 && !has(shape.filled, goal.earlier_twin[cell])) continue;  // rule 1
      Sum weight = depth ? position.sum[cell] : goal.start[cell];
      if (depth + 1 >= goal.first) check_ending(state, cell, position.bank + weight);
      if (depth + 1 == goal.last) continue;
      // On the board, a sink is a cell with no empty neighbour. In a table goal any move may bank, unless one sink
      // counts: a game with another sink is then no better than a shorter one.
      bool open = board.near[cell] & ~shape.filled;
      Move move{state, position, windows, sums, cell, weight, depth ? position.hot(hot & ~only(cell), weight) : 0};
      if (open) try_move(move, false);
      if (goal.whole ? !open : goal.sinks != 1) try_move(move, true);
    }
  }

  const Shape& shape_after(int cell) {
    Shape& after = steps[cell].shape;
    if (!has(weighed, cell)) after = shape, after.fill(cell), after.weigh(), weighed |= only(cell);
    return after;
  }

  const Step& step_to(int cell) {
    if (!has(divided, cell)) {
      if (images.empty()) {
        images.reset();
        for (int filled : Each{shape.filled}) images.fill(filled);
      }
      steps[cell].key = images.key_with(cell);
      shape_after(cell).find_regions(steps[cell].regions);
      divided |= only(cell);
    }
    return steps[cell];
  }

  // Ends the program if the game that ends with this move refutes the claim.
  void check_ending(const State& state, int cell, Sum score) {
    if (goal.whole ? score <= goal.bound
                   : real(score) * shape_after(cell).scale[0] < ENOUGH * START_UNIT * goal.entry[depth + 1][0])
      return;
    std::cout << "refuted";
    for (int i = 0; i < depth; i++) std::cout << ' ' << state.moves[i] % BANKS;
    std::cout << ' ' << cell << std::endl;
    std::exit(0);
  }

  // Adds the state after this move to the next layer, unless a rule drops it or it is out of scope.
  void try_move(const Move& move, bool banks) {
    const int cell = move.cell;
    const double weight = real(move.weight);
    const Shape& after = shape_after(cell);
    const Lanes factor = goal.factor(cell, shape.patterns);

    // In a table goal, the move lowers the factors of its filled neighbours, and so the bonus before each window.
    Lanes lowered = 1;
    for (int other : Each{goal.whole ? 0 : board.near[cell] & shape.filled}) {
      double ratio = goal.factor(other, after.patterns)[0] / goal.factor(other, shape.patterns)[0];
      lowered *= if_positive(move.windows.start - double(move.windows.turn[other]), ratio, 1);
    }
    const double fresh_yield = shape.weights[0] * goal.discount[cell] * lowered[move.windows.new_lane];

    // Rule 7: the paths through this cell, and those that miss it.
    if (!goal.whole && depth > 0 &&
        weight * (banks ? after.bank_weight : fresh_yield) + factor[0] * goal.rest[1][0] * START_UNIT < ENOUGH)
      return;

    // Rule 0. No neighbour of a sink is filled later.
    const Set near = board.near[cell] & ~after.filled;
    const Set live = banks ? after.frontier & ~near : after.frontier, hot = (move.still_hot | near) & live;
    const double bank = real(banks ? move.position.banked(move.weight) : move.position.bank) * after.bank_weight;
    auto sum_at = [&](int other) { return move.sums[other] + board.touch[cell][other] * weight; };
    const Pending pending(live, hot, sum_at);
    if (!hot || bank + pending.rank(after.weights) < ENOUGH) return;

    // Rule 5. A game that passes nothing on through this cell has it in its set X.
    Lanes yield, a[MAX_CELLS], passed = 0;
    std::copy_n(move.state.window_yield, LANES, &yield[0]);
    if (depth > 0) {
      passed = move.windows.passed(cell, banks, move.windows.new_lane);
      for (int lane = 0; lane < LANES; lane++)
        if (passed[lane] == 0) {
          int missed = move.windows.missed[lane];  // each table's bound changes by its own ratio: take the largest
          yield[lane] *= greatest(factor * goal.rest[missed + 1] / goal.rest[missed]);
        }
      yield *= lowered;
      yield[move.windows.new_lane] = fresh_yield;
      for (int i = 0; i < pending.count; i++) {
        int other = pending.cell[i];
        a[i] = (move.windows.sum[other] + passed * double(board.touch[cell][other])) * goal.discount[other];
      }
      if (pending.outdone(after.weights, bank, a, yield)) return;
    }

    // Rule 6.
    const Step& step = step_to(cell);
    if (step.regions.size() > 1) {
      double total = bank;
      for (const Region& region : step.regions)
        if (region.cells & hot)
          total += Pending(region.cells & live, hot, sum_at).rank(region.weights);
        else if (goal.whole)
          return;
      if (total < ENOUGH) return;
    }

    auto [key, symmetry] = step.key;
    for (const Cut& cut : cuts)
      if (cut.depth == depth + 1 && (key < cut.low || key >= cut.high)) return;
    double strength = bank / after.bank_weight;
    for (int i = 0; i < pending.count; i++) strength += pending.sum[i];
    if (next.size() >= width) split();
    next_order.push_back({key, strength, next.size()});
    State& child = next.emplace_back(move.state);
    std::copy_n(&yield[0], LANES, child.window_yield);
    child.moves[depth] = cell + BANKS * banks;
    for (int i = 0; symmetry && i <= depth; i++)
      child.moves[i] = board.symmetries[symmetry][child.moves[i] % BANKS] + child.moves[i] / BANKS * BANKS;
  }

  // Gives up, and names keys at which to cut the scope: at the first depth where they part a sample of this layer
  // fairly evenly. Any choice is sound.
  [[noreturn]] void split() {
    std::vector<const State*> sample;
    for (size_t i = 0; i < layer.size(); i += 1 + layer.size() / 4096) sample.push_back(&layer[i]);
    std::vector<Images> prefixes(sample.size());
    for (Images& prefix : prefixes) prefix.reset();
    for (int at = 1; at <= depth; at++) {
      std::vector<Set> keys;
      for (size_t i = 0; i < sample.size(); i++) {
        keys.push_back(prefixes[i].key_with(sample[i]->moves[at - 1] % BANKS).first);
        prefixes[i].fill(sample[i]->moves[at - 1] % BANKS);
      }
      std::sort(keys.begin(), keys.end());
      std::vector<Set> marks;
      for (size_t i = 1, begin = 0, largest = 0; i <= keys.size(); i++) {
        bool ends = i == keys.size() || (keys[i] != keys[i - 1] && (i - begin) * PARTS >= keys.size());
        if (!ends) continue;
        largest = std::max(largest, i - begin), begin = i;
        if (i < keys.size())
          marks.push_back(keys[i]);
        else if (!marks.empty() && (largest * 2 <= keys.size() || at == depth)) {
          std::cout << "split " << at;
          for (Set mark : marks) std::cout << ' ' << decimal(mark);
          std::cout << std::endl;
          std::exit(0);
        }
      }
    }
    throw std::runtime_error("there is too little memory for the states of one key");
  }
};

int main() {
  static Search search;
  search.run();
}
