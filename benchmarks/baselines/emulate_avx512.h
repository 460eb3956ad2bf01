// Lets prove.cpp build with AVX2 alone: g++ -O3 -march=native -include emulate_avx512.h prove.cpp
// Each 512-bit vector becomes a pair of 256-bit ones. The program keeps the same states, but runs slower than with
// AVX-512. SIMDe would serve too, but its build is about ten times slower again.
#include <immintrin.h>

#define INLINE inline __attribute__((always_inline))

template <class Half, class Item>
struct Pair {
    Half low, high;
    static INLINE Pair all(Item x) { return {x - Half{}, x - Half{}}; }
#define OPERATOR(op)                                                                                  \
    friend INLINE Pair operator op(Pair a, Pair b) { return {a.low op b.low, a.high op b.high}; }     \
    friend INLINE Pair operator op(Pair a, Item b) { return a op all(b); }                            \
    friend INLINE Pair operator op(Item a, Pair b) { return all(a) op b; }                            \
    INLINE void operator op##=(Pair b) { *this = *this op b; }
    OPERATOR(+) OPERATOR(-) OPERATOR(*) OPERATOR(/) OPERATOR(&) OPERATOR(|)
};
using Ints = int __attribute__((vector_size(32)));
using Floats = float __attribute__((vector_size(32)));
using Doubles = double __attribute__((vector_size(32)));
using PairI = Pair<Ints, int>;
using PairF = Pair<Floats, float>;
using PairD = Pair<Doubles, double>;

// For each 8 or 4 bits of a mask, a vector with all ones in those lanes.
inline const struct Spreads {
    Ints eight[256], four[16];
    Spreads() {
        for (int bits = 0; bits < 256; bits++)
            for (int i = 0; i < 8; i++) eight[bits][i] = -(bits >> i & 1), four[bits % 16][i] = -(bits >> i / 2 & 1);
    }
} spreads;

template <class Half, class Item>
INLINE Pair<Half, Item> masked(unsigned mask, Pair<Half, Item> a) {
    constexpr int lanes = 32 / sizeof(Item), each = (1 << lanes) - 1;
    const Ints* spread = lanes == 8 ? spreads.eight : spreads.four;
    return {Half(Ints(a.low) & spread[mask & each]), Half(Ints(a.high) & spread[mask >> lanes & each])};
}
template <class Half> INLINE Half lesser(Half a, Half b) { return a < b ? a : b; }
template <class Half> INLINE Half greater(Half a, Half b) { return a > b ? a : b; }
template <class Half> INLINE Half added(Half a, Half b) { return a + b; }
template <class Half, class Pick>
INLINE auto folded(Half a, Half b, Pick pick) {
    a = pick(a, b);
    a = pick(a, __builtin_shuffle(a, Ints{4, 5, 6, 7, 0, 1, 2, 3}));
    a = pick(a, __builtin_shuffle(a, Ints{2, 3, 0, 1, 6, 7, 4, 5}));
    return pick(a, __builtin_shuffle(a, Ints{1, 0, 3, 2, 5, 4, 7, 6}))[0];
}
template <class P> INLINE P least_lanes(P a, P b) { return {lesser(a.low, b.low), lesser(a.high, b.high)}; }
template <class P> INLINE P most_lanes(P a, P b) { return {greater(a.low, b.low), greater(a.high, b.high)}; }
template <class P> INLINE auto least_of(P a) { return folded(a.low, a.high, lesser<decltype(a.low)>); }
template <class P> INLINE auto most_of(P a) { return folded(a.low, a.high, greater<decltype(a.low)>); }
INLINE float total_of(PairF a) { return folded(a.low, a.high, added<Floats>); }
template <int test> INLINE unsigned compared(PairF a, PairF b) {
    return _mm256_movemask_ps(_mm256_cmp_ps(a.low, b.low, test)) | _mm256_movemask_ps(_mm256_cmp_ps(a.high, b.high, test)) << 8;
}
template <int test> INLINE unsigned compared(PairD a, PairD b) {
    return _mm256_movemask_pd(_mm256_cmp_pd(a.low, b.low, test)) | _mm256_movemask_pd(_mm256_cmp_pd(a.high, b.high, test)) << 4;
}
INLINE PairI below(PairI a, PairI b) { return {a.low < b.low, a.high < b.high}; }
INLINE PairI masked(PairI truth, PairI a) { return truth & a; }
INLINE PairF chosen(PairI index, PairF a) { return {__builtin_shuffle(a.low, a.high, index.low), __builtin_shuffle(a.low, a.high, index.high)}; }
INLINE PairI bits_of(PairF a) { return {Ints(a.low), Ints(a.high)}; }
INLINE __m256 narrowed(PairD a) { return _mm256_set_m128(_mm256_cvtpd_ps(a.high), _mm256_cvtpd_ps(a.low)); }
template <class P> INLINE void stored(void* to, P a) { __builtin_memcpy(to, &a.low, 32), __builtin_memcpy((char*)to + 32, &a.high, 32); }

#undef _mm512_cmp_ps_mask
#undef _mm512_cmp_pd_mask
#undef _mm512_cmplt_epi32_mask
#define __m512 PairF
#define __m512d PairD
#define __m512i PairI
#define _mm512_set1_ps PairF::all
#define _mm512_set1_pd PairD::all
#define _mm512_set1_epi32 PairI::all
#define _mm512_set_epi32(p, o, n, m, l, k, j, i, h, g, f, e, d, c, b, a) PairI{{a, b, c, d, e, f, g, h}, {i, j, k, l, m, n, o, p}}
#define _mm512_load_pd(from) PairD{_mm256_load_pd(from), _mm256_load_pd(from + 4)}
#define _mm512_store_pd stored
#define _mm512_store_si512 stored
#define _mm512_castps_si512 bits_of
#define _mm512_cvtpd_ps narrowed
#define _mm512_maskz_mov_ps masked
#define _mm512_maskz_mov_pd masked
// prove.cpp always adds to the vector whose other lanes it keeps.
#define _mm512_mask_add_ps(kept, mask, a, b) (a + masked(mask, b))
#define _mm512_mask_add_pd _mm512_mask_add_ps
#define _mm512_mask_add_epi32 _mm512_mask_add_ps
#define _mm512_cmp_ps_mask(a, b, test) compared<test>(a, b)
#define _mm512_cmp_pd_mask _mm512_cmp_ps_mask
#define _mm512_cmplt_epi32_mask below
#define _mm512_min_ps least_lanes
#define _mm512_min_epi32 least_lanes
#define _mm512_max_ps most_lanes
#define _mm512_max_epi32 most_lanes
#define _mm512_permutexvar_ps chosen
#define _mm512_reduce_add_ps total_of
#define _mm512_reduce_max_epi32 most_of
#define _mm512_mask_reduce_min_ps(mask, a) least_of(masked(mask, a) + masked(~(mask), PairF::all(INFINITY)))
