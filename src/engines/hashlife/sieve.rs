//! Lists that are filled without branching. Whether a square is empty, or known, is too random for a processor to
//! predict.

/// Every item is written, and only one that is kept moves the end of the list on.
pub(super) struct Sieve<'a, T> {
    items: &'a mut [T],
    len: usize,
}

impl<'a, T> Sieve<'a, T> {
    /// There must be room for all that will be offered.
    #[inline(always)]
    pub fn over(items: &'a mut [T]) -> Self {
        Self { items, len: 0 }
    }

    #[inline(always)]
    pub fn offer(&mut self, item: T, is_kept: bool) {
        self.items[self.len] = item;
        self.len += usize::from(is_kept);
    }

    #[inline(always)]
    pub fn kept(self) -> &'a mut [T] {
        &mut self.items[..self.len]
    }
}

/// The first `len` elements of a buffer that is used again and again, whatever they hold.
#[inline(always)]
pub(super) fn room<T: Default>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    if buffer.len() < len {
        buffer.resize_with(len, T::default);
    }
    &mut buffer[..len]
}
