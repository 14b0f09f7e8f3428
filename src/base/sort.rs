//! Sorting, for where its speed does not matter.

use std::cmp::Ordering;

/// As `slice::sort_by_cached_key`. That is compiled afresh for each type and key, which costs the web page about 3 kB
/// each time. All callers of this one share the code that does the sorting.
pub(crate) fn sort_by_key<T, K: Ord>(items: &mut Vec<T>, key: impl FnMut(&T) -> K) {
    let keys = Vec::from_iter(items.iter().map(key));
    let mut unsorted = Vec::from_iter(items.drain(..).map(Some));
    let order = order_of(keys.len(), &|one, other| keys[one].cmp(&keys[other]));
    items.extend(order.into_iter().filter_map(|index| unsorted[index].take()));
}

#[inline(never)]
fn order_of(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order = Vec::from_iter(0..count);
    order.sort_by(|&one, &other| compare(one, other));
    order
}

#[cfg(test)]
mod tests {
    #[test]
    fn items_with_equal_keys_keep_their_order() {
        let mut words = vec!["pond", "tub", "loaf", "boat", "hat"];
        super::sort_by_key(&mut words, |word| word.len());
        assert_eq!(words, ["tub", "hat", "pond", "loaf", "boat"]);
    }
}
