//! SIMD registers as words of cells, with the instruction set chosen at run time.
//!
//! A [`SimdFn`] is inlined whole into one function for each instruction set, and those are the slowest part of the crate to
//! compile. So x86 gets only three: AVX-512, AVX2, and SSE2 for all the rest.

#[cfg(target_arch = "x86_64")]
mod avx512;

use std::fmt;
use std::marker::PhantomData;

use fearless_simd::prelude::*;
use fearless_simd::{Level, u32x16};

use crate::cells::rule::logic::{Bits, Gate, Gates, gate_from_masks, gate_from_terms};

/// Evaluates `$work` with the best of the x86 instruction sets that are named and that `$level` has, or else with the one
/// that every processor of the target has. fearless_simd's own macro would compile it for every set that it knows.
macro_rules! dispatch {
    ($level:expr, [$($as_set:ident),*], $simd:ident => $work:expr) => {{
        let level: fearless_simd::Level = $level;
        #[cfg(target_arch = "x86_64")]
        let outcome = $(if let Some($simd) = level.$as_set() {
            $simd.vectorize(#[inline(always)] || $work)
        } else)* {
            let $simd = level.as_sse2().expect("every x86-64 processor has SSE2");
            $simd.vectorize(#[inline(always)] || $work)
        };
        #[cfg(not(target_arch = "x86_64"))]
        let outcome = fearless_simd::dispatch!(level, $simd => $work);
        outcome
    }};
}
pub(crate) use dispatch;

/// A register of 32-bit lanes. A value also proves that its instructions exist, so new ones are made from old.
pub(crate) trait Lanes: Bits {
    const COUNT: usize;

    /// The first [`Lanes::COUNT`] of `words`.
    fn load(self, words: &[u32]) -> Self;
    fn store(self, words: &mut [u32]);

    /// Each lane shifted down by less than 32, with the low bits of the same lane of `above` shifted in.
    fn funnel(self, above: Self, by: u32) -> Self;

    /// The lanes from `BY` on, and then the first of `after`.
    fn slide<const BY: usize>(self, after: Self) -> Self;

    fn splat(self, word: u32) -> Self;

    /// The set of lanes in which `bit` is one.
    fn lanes_with(self, bit: u32) -> u16;

    /// All ones in a set of lanes, and zeros in the rest.
    fn ones_in_lanes(self, lanes: u16) -> Self;

    fn is_zero(self) -> bool;

    /// The set of lanes that are not zero.
    fn nonzero_lanes(self) -> u16;

    #[inline(always)]
    fn shifted_down(self, by: u32) -> Self {
        self.funnel(self.filled(false), by)
    }

    /// `by` is from 1 to 31.
    #[inline(always)]
    fn shifted_up(self, by: u32) -> Self {
        self.filled(false).funnel(self, 32 - by)
    }

    /// Each lane replaced by the next one.
    #[inline(always)]
    fn next_lanes(self) -> Self {
        self.slide::<1>(self)
    }

    /// Each of eight or sixteen lanes replaced by the one before it.
    #[inline(always)]
    fn previous_lanes(self) -> Self {
        if Self::COUNT == 16 { self.slide::<15>(self) } else { self.slide::<7>(self) }
    }
}

/// Words that the widest register can load without crossing into another.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(crate) struct CacheLine([u32; 16]);

/// Work that is compiled once for each instruction set. All that it calls must be inlined.
pub(crate) trait SimdFn {
    type Output;

    /// `native` is one register, and `sixteen` as many as make 16 lanes.
    fn run<Native: Lanes, Sixteen: Lanes>(self, native: Native, sixteen: Sixteen) -> Self::Output;
}

/// The same, for work on eight lanes.
pub(crate) trait EightLaneFn {
    type Output;

    fn run<Eight: Lanes>(self, lanes: Eight) -> Self::Output;
}

/// An instruction set that this machine has. The default is the best.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SimdLevel {
    level: Level,
    /// Runs the code for registers as wide as AVX-512's, on the baseline's instructions, so that any machine tests it.
    #[cfg(all(test, target_arch = "x86_64"))]
    is_widened: bool,
}

impl Default for SimdLevel {
    fn default() -> Self {
        Self::of(Level::new())
    }
}

impl SimdLevel {
    fn of(level: Level) -> Self {
        Self {
            level,
            #[cfg(all(test, target_arch = "x86_64"))]
            is_widened: false,
        }
    }

    /// Every level that this machine has, the best first.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(target_arch = "x86_64")]
        let levels =
            [best.as_avx512().map(Level::Avx512), best.as_avx2().map(Level::Avx2), best.as_sse2().map(Level::Sse2)];
        #[cfg(not(target_arch = "x86_64"))]
        let levels = [Some(best)];
        let levels = levels.into_iter().flatten().map(Self::of);
        #[cfg(all(test, target_arch = "x86_64"))]
        let levels = levels.chain([Self { level: Level::baseline(), is_widened: true }]);
        levels.collect()
    }

    /// For work on other lanes than [`Lanes`] has.
    pub fn level(self) -> Level {
        self.level
    }

    #[inline]
    pub fn run<F: SimdFn>(self, function: F) -> F::Output {
        #[cfg(target_arch = "x86_64")]
        if let Some(token) = self.level.as_avx512() {
            return token.vectorize(
                #[inline(always)]
                || function.run(avx512::Zmm::zero(token), avx512::Zmm::zero(token)),
            );
        }
        #[inline(always)]
        fn portably<S: Simd, F: SimdFn>(simd: S, function: F) -> F::Output {
            function.run(Portable::new(S::u32s::splat(simd, 0)), Portable::new(u32x16::splat(simd, 0)))
        }
        #[cfg(all(test, target_arch = "x86_64"))]
        if let Self { level: Level::Sse2(simd), is_widened: true } = self {
            return function.run(Portable::new(u32x16::splat(simd, 0)), Portable::new(u32x16::splat(simd, 0)));
        }
        dispatch!(self.level, [as_avx2], simd => portably(simd, function))
    }

    /// For work on eight lanes that can also use sixteen, where those are one register.
    pub fn run_on_up_to_sixteen<F: EightLaneFn>(self, function: F) -> F::Output {
        #[cfg(target_arch = "x86_64")]
        if let Some(token) = self.level.as_avx512() {
            return token.vectorize(
                #[inline(always)]
                || function.run(avx512::Zmm::zero(token)),
            );
        }
        #[cfg(all(test, target_arch = "x86_64"))]
        if let Self { level: Level::Sse2(simd), is_widened: true } = self {
            return function.run(Portable::new(u32x16::splat(simd, 0)));
        }
        dispatch!(self.level, [as_avx2], simd => function.run(Portable::new(fearless_simd::u32x8::splat(simd, 0))))
    }

    pub fn run_on_eight<F: EightLaneFn>(self, function: F) -> F::Output {
        #[cfg(target_arch = "x86_64")]
        if let Some(token) = self.level.as_avx512() {
            return token.vectorize(
                #[inline(always)]
                || function.run(avx512::Ymm::zero(token)),
            );
        }
        dispatch!(self.level, [as_avx2], simd => function.run(Portable::new(fearless_simd::u32x8::splat(simd, 0))))
    }
}

impl fmt::Display for SimdLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self.level {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx512(_) => "AVX-512",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx2(_) => "AVX2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Sse4_2(_) | Level::Sse2(_) => "SSE2",
            #[cfg(target_arch = "aarch64")]
            Level::Neon(_) => "NEON",
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Level::WasmSimd128(_) => "wasm SIMD",
            _ => "no SIMD",
        })
    }
}

/// Jumps to the code for one of the 256 gates. In a loop it always goes the same way, so it is nearly free.
#[inline(always)]
fn jump_to_gate<B: Bits>(table: Gate, [[a, b, c], [d, e, f]]: [[B; 3]; 2]) -> [B; 2] {
    seq_macro::seq!(TABLE in 0..=255 {
        match table {
            #(TABLE => [B::gate::<TABLE>(a, b, c), B::gate::<TABLE>(d, e, f)],)*
        }
    })
}

#[derive(Clone, Copy)]
struct Portable<S, V>(V, PhantomData<S>);

impl<S: Simd, V: SimdInt<S, Element = u32>> Portable<S, V> {
    #[inline(always)]
    fn new(vector: V) -> Self {
        Self(vector, PhantomData)
    }
}

impl<S: Simd, V: SimdInt<S, Element = u32>> Bits for Portable<S, V> {
    #[inline(always)]
    fn gates(self) -> Gates {
        Gates::Binary
    }
    #[inline(always)]
    fn filled(self, value: bool) -> Self {
        self.splat(u32::from(value).wrapping_neg())
    }
    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self::new(self.0 & other.0)
    }
    #[inline(always)]
    fn or(self, other: Self) -> Self {
        Self::new(self.0 | other.0)
    }
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        Self::new(self.0 ^ other.0)
    }
    /// Each table gets a function of its own, which the compiler boils down to a few instructions once, and then inlines.
    /// Inlined as written, into all the arms of each jump on a table, the gates take minutes and gigabytes to compile.
    #[inline(always)]
    fn gate<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        a.0.token().vectorize(
            #[inline(always)]
            || gate_from_terms::<Self, TABLE>(a, b, c),
        )
    }
    /// Several registers to a word would make too much code of the jump.
    #[inline(always)]
    fn gate_pair(table: Gate, inputs: [[Self; 3]; 2]) -> [Self; 2] {
        if const { V::LEN < 16 } {
            jump_to_gate(table, inputs)
        } else {
            [gate_from_masks(table, inputs[0]), gate_from_masks(table, inputs[1])]
        }
    }
}

impl<S: Simd, V: SimdInt<S, Element = u32>> Lanes for Portable<S, V> {
    const COUNT: usize = V::LEN;

    #[inline(always)]
    fn load(self, words: &[u32]) -> Self {
        Self::new(V::from_slice(self.0.token(), &words[..V::LEN]))
    }
    #[inline(always)]
    fn store(self, words: &mut [u32]) {
        self.0.store_slice(&mut words[..V::LEN]);
    }
    #[inline(always)]
    fn funnel(self, above: Self, by: u32) -> Self {
        if by == 0 { self } else { Self::new(self.0 >> by | above.0 << (32 - by)) }
    }
    #[inline(always)]
    fn slide<const BY: usize>(self, after: Self) -> Self {
        Self::new(self.0.slide::<BY>(after.0))
    }
    #[inline(always)]
    fn splat(self, word: u32) -> Self {
        Self::new(V::splat(self.0.token(), word))
    }
    #[inline(always)]
    fn lanes_with(self, bit: u32) -> u16 {
        (self.0 << (31 - bit)).simd_gt(u32::MAX >> 1).to_bitmask() as u16
    }
    #[inline(always)]
    fn ones_in_lanes(self, lanes: u16) -> Self {
        let set = V::Mask::from_bitmask(self.0.token(), lanes.into());
        Self::new(set.select(self.filled(true).0, self.filled(false).0))
    }
    #[inline(always)]
    fn is_zero(self) -> bool {
        self.0.simd_eq(self.filled(false).0).all_true()
    }
    #[inline(always)]
    fn nonzero_lanes(self) -> u16 {
        (self.0.simd_eq(self.filled(false).0).to_bitmask() ^ ((1 << V::LEN) - 1)) as u16
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The flags in `.cargo/config.toml` must not reach the kernels, which would still be right, but slow.
    #[test]
    fn the_kernels_get_the_processors_wide_registers() {
        struct Width;

        impl SimdFn for Width {
            type Output = usize;

            fn run<Native: Lanes, Sixteen: Lanes>(self, _: Native, _: Sixteen) -> usize {
                Native::COUNT
            }
        }
        let (name, lanes) = (SimdLevel::default().to_string(), SimdLevel::default().run(Width));
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            assert!([("AVX2", 8), ("AVX-512", 16)].contains(&(&name, lanes)), "{name}, {lanes}");
        }
        #[cfg(target_arch = "aarch64")]
        assert_eq!((name.as_str(), lanes), ("NEON", 4));
    }
}
