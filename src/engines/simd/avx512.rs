//! AVX-512 has any three-input gate, and a funnel shift, as one instruction, on registers of 512 bits and of 256.

use std::arch::x86_64::*;

use fearless_simd::prelude::*;
use fearless_simd::{Avx512, kernel, u32x8, u32x16};

use super::{Lanes, Portable};
use crate::cells::rule::logic::{Bits, Gate, Gates};

kernel!(
    #[inline(always)]
    fn ternary_512<const TABLE: i32>(token: Avx512, a: __m512i, b: __m512i, c: __m512i) -> __m512i {
        _mm512_ternarylogic_epi32::<TABLE>(a, b, c)
    }
);

kernel!(
    #[inline(always)]
    fn funnel_512(token: Avx512, below: __m512i, above: __m512i, by: u32) -> __m512i {
        _mm512_shrdv_epi32(below, above, _mm512_set1_epi32(by as i32))
    }
);

kernel!(
    #[inline(always)]
    fn ternary_256<const TABLE: i32>(token: Avx512, a: __m256i, b: __m256i, c: __m256i) -> __m256i {
        _mm256_ternarylogic_epi32::<TABLE>(a, b, c)
    }
);

kernel!(
    #[inline(always)]
    fn funnel_256(token: Avx512, below: __m256i, above: __m256i, by: u32) -> __m256i {
        _mm256_shrdv_epi32(below, above, _mm256_set1_epi32(by as i32))
    }
);

macro_rules! register {
    ($name:ident, $count:literal, $lanes:ident, $raw:ident, $ternary:ident, $funnel:ident) => {
        #[derive(Clone, Copy)]
        pub struct $name(Portable<Avx512, $lanes<Avx512>>);

        impl $name {
            #[inline(always)]
            pub fn zero(token: Avx512) -> Self {
                Self(Portable::new($lanes::splat(token, 0)))
            }
            #[inline(always)]
            fn token(self) -> Avx512 {
                self.0.0.token()
            }
            #[inline(always)]
            fn raw(self) -> $raw {
                self.0.0.into()
            }
            #[inline(always)]
            fn holding(self, raw: $raw) -> Self {
                Self(Portable::new(raw.simd_into(self.token())))
            }
        }

        impl Bits for $name {
            #[inline(always)]
            fn gates(self) -> Gates {
                Gates::Ternary
            }
            #[inline(always)]
            fn filled(self, value: bool) -> Self {
                Self(self.0.filled(value))
            }
            #[inline(always)]
            fn and(self, other: Self) -> Self {
                Self(self.0.and(other.0))
            }
            #[inline(always)]
            fn or(self, other: Self) -> Self {
                Self(self.0.or(other.0))
            }
            #[inline(always)]
            fn xor(self, other: Self) -> Self {
                Self(self.0.xor(other.0))
            }
            #[inline(always)]
            fn gate<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
                a.holding($ternary::<TABLE>(a.token(), a.raw(), b.raw(), c.raw()))
            }

            #[inline(always)]
            fn gate_pair(table: Gate, inputs: [[Self; 3]; 2]) -> [Self; 2] {
                super::jump_to_gate(table, inputs)
            }
        }

        impl Lanes for $name {
            const COUNT: usize = $count;

            #[inline(always)]
            fn load(self, words: &[u32]) -> Self {
                Self(self.0.load(words))
            }
            #[inline(always)]
            fn store(self, words: &mut [u32]) {
                self.0.store(words);
            }
            #[inline(always)]
            fn funnel(self, above: Self, by: u32) -> Self {
                self.holding($funnel(self.token(), self.raw(), above.raw(), by))
            }
            #[inline(always)]
            fn slide<const BY: usize>(self, after: Self) -> Self {
                Self(self.0.slide::<BY>(after.0))
            }
            #[inline(always)]
            fn splat(self, word: u32) -> Self {
                Self(self.0.splat(word))
            }
            #[inline(always)]
            fn lanes_with(self, bit: u32) -> u16 {
                self.0.lanes_with(bit)
            }
            #[inline(always)]
            fn ones_in_lanes(self, lanes: u16) -> Self {
                Self(self.0.ones_in_lanes(lanes))
            }
            #[inline(always)]
            fn is_zero(self) -> bool {
                self.0.is_zero()
            }
            #[inline(always)]
            fn nonzero_lanes(self) -> u16 {
                self.0.nonzero_lanes()
            }
        }
    };
}

register!(Zmm, 16, u32x16, __m512i, ternary_512, funnel_512);
register!(Ymm, 8, u32x8, __m256i, ternary_256, funnel_256);
