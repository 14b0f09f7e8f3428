//! Words of cells, and the gates that combine them.

/// The truth table of a three-input gate: bit `4a + 2b + c` is its output.
pub(crate) type Gate = u8;

/// What a processor does in one instruction, which decides the best circuit for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Gates {
    /// Gates of two inputs.
    Binary,
    /// Also `a ^ b ^ c`, `a | b | c` and `a & b | c`, as AMD's cards have.
    Fused,
    /// Any gate of three inputs.
    Ternary,
}

impl Gates {
    pub const ALL: [Self; 3] = [Self::Binary, Self::Fused, Self::Ternary];
}

/// Any number of bits that gates act on side by side.
pub(crate) trait Bits: Copy {
    fn gates(self) -> Gates;

    /// Whether [`Bits::gate`] is a single instruction.
    #[inline(always)]
    fn has_ternary_gates(self) -> bool {
        matches!(self.gates(), Gates::Ternary)
    }

    /// A word of the same kind with every bit set to `value`.
    fn filled(self, value: bool) -> Self;
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;

    #[inline(always)]
    fn not(self) -> Self {
        self.xor(self.filled(true))
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        self.and(other.not())
    }

    /// The gate with truth table `TABLE`.
    #[inline(always)]
    fn gate<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        gate_from_terms::<Self, TABLE>(a, b, c)
    }

    /// A gate that is known only at run time, on two sets of inputs.
    #[inline(always)]
    fn gate_pair(table: Gate, inputs: [[Self; 3]; 2]) -> [Self; 2] {
        [gate_from_masks(table, inputs[0]), gate_from_masks(table, inputs[1])]
    }

    #[inline(always)]
    fn parity(a: Self, b: Self, c: Self) -> Self {
        if a.has_ternary_gates() { Self::gate::<0x96>(a, b, c) } else { a.xor(b).xor(c) }
    }

    #[inline(always)]
    fn majority(a: Self, b: Self, c: Self) -> Self {
        if a.has_ternary_gates() { Self::gate::<0xe8>(a, b, c) } else { a.xor(b).and(c).or(a.and(b)) }
    }

    /// `set` where this word has a one, and `clear` elsewhere.
    #[inline(always)]
    fn select(self, set: Self, clear: Self) -> Self {
        if self.has_ternary_gates() {
            Self::gate::<0xca>(self, set, clear)
        } else {
            set.xor(clear).and(self).xor(clear)
        }
    }
}

/// A row of 64 cells, with no SIMD.
impl Bits for u64 {
    fn gates(self) -> Gates {
        Gates::Binary
    }
    fn filled(self, value: bool) -> Self {
        Self::from(value).wrapping_neg()
    }
    fn and(self, other: Self) -> Self {
        self & other
    }
    fn or(self, other: Self) -> Self {
        self | other
    }
    fn xor(self, other: Self) -> Self {
        self ^ other
    }
}

/// A gate as a sum over GF(2): bit `4a + 2b + c` says whether the product of those inputs is in it.
const fn polynomial(table: Gate) -> u8 {
    let terms = table ^ (table & 0x55) << 1;
    let terms = terms ^ (terms & 0x33) << 2;
    terms ^ terms << 4
}

#[inline(always)]
fn product<B: Bits, const TERM: u8>(a: B, b: B, c: B) -> B {
    match TERM {
        1 => c,
        2 => b,
        3 => b.and(c),
        4 => a,
        5 => a.and(c),
        6 => a.and(b),
        _ => a.and(b.and(c)),
    }
}

/// Evaluates a gate as the terms of its polynomial.
#[inline(always)]
pub(crate) fn gate_from_terms<B: Bits, const TABLE: i32>(a: B, b: B, c: B) -> B {
    // The branches on the table fold away, where masks would leave the compiler much more to clear up.
    let terms = const { polynomial(TABLE as Gate) };
    let mut sum = a.filled(terms & 1 != 0);
    seq_macro::seq!(TERM in 1..8 {
        if const { polynomial(TABLE as Gate) >> TERM & 1 == 1 } {
            sum = sum.xor(product::<B, TERM>(a, b, c));
        }
    });
    sum
}

/// Evaluates a gate as its polynomial, whose coefficients are masks that a loop can hoist.
#[inline(always)]
pub(crate) fn gate_from_masks<B: Bits>(table: Gate, [a, b, c]: [B; 3]) -> B {
    let terms = polynomial(table);
    #[inline(always)]
    fn linear<B: Bits>(terms: u8, c: B) -> B {
        c.filled(terms & 2 != 0).and(c).xor(c.filled(terms & 1 != 0))
    }
    let without_a = linear(terms >> 2, c).and(b).xor(linear(terms, c));
    let with_a = linear(terms >> 6, c).and(b).xor(linear(terms >> 4, c));
    with_a.and(a).xor(without_a)
}

/// The number of live cells among three, as `[ones, twos]`, and the middle cell.
#[inline(always)]
pub(super) fn count_row<B: Bits>([west, middle, east]: [B; 3]) -> [B; 3] {
    [B::parity(middle, east, west), B::majority(middle, east, west), middle]
}
