use crate::analysis::identify;
use crate::analysis::search::{Findings, MergeError};
use crate::engine::Options;
use crate::geometry::Rect;
use crate::pattern::{Density, Soup, World};
use crate::rule::Rule;

fn searched(soups: std::ops::Range<u64>, planned: u64) -> Findings {
    Findings::new(Rule::LIFE, 1, planned).search(Rule::LIFE, soups, |_| true).unwrap()
}

#[test]
fn soups_leave_what_catagolues_do() {
    let findings = searched(0..1500, 1500);
    let total = findings.objects.values().sum::<u64>() as f64;
    assert!((total / 1500.0 - 21.85).abs() < 2.0, "{total}");
    for (code, percent) in
        [("xs4_33", 30.9), ("xp2_7", 28.7), ("xs6_696", 16.4), ("xq4_153", 8.8), ("xs7_2596", 4.8), ("xs5_253", 4.5)]
    {
        let found = 100.0 * findings.objects[code] as f64 / total;
        assert!((found - percent).abs() < 1.2, "{code}: {found}");
    }
    let longest = findings.longest_lived[0];
    let soup = Soup::new(Rect::new(0, 0, 16, 16), Density::HALF, findings.seed_of(longest.soup));
    let again = identify(&World::new(soup.to_pattern(Rule::LIFE)), &Options::default(), 100_000).unwrap();
    assert_eq!(again.generation, longest.generations);
}

#[test]
fn shards_add_up_to_the_whole_and_never_count_twice() {
    let mut merged = searched(25..40, 40);
    merged.merge(searched(0..25, 40)).unwrap();
    assert_eq!(merged, searched(0..40, 40));
    assert_eq!(merged.merge(searched(7..8, 40)), Err(MergeError::Overlap(7)));
    assert!(matches!(merged.merge(searched(40..41, 41)), Err(MergeError::Mismatch { .. })));
    assert_eq!(merged.merge(Findings { soups: 3, ..searched(0..0, 40) }), Err(MergeError::Damaged));
}

/// This soup of HighLife makes a replicator, whose copies keep it busy for ever.
const ENDLESS_SOUP: u64 = 667;

#[test]
fn a_soup_that_never_calms_down_is_given_up() {
    let rule = "B36/S23".parse().unwrap();
    let findings = Findings::new(rule, 1, 800).search(rule, ENDLESS_SOUP..ENDLESS_SOUP + 1, |_| true).unwrap();
    assert_eq!((findings.soups, findings.unfinished.get("undecided")), (1, Some(&1)));
}

#[test]
fn a_stop_within_a_soup_keeps_just_the_finished_ones() {
    let (rule, first) = ("B36/S23".parse().unwrap(), ENDLESS_SOUP - 5);
    let search = |soups, keep_going: &(dyn Fn(u64) -> bool + Sync)| {
        let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        one_thread.install(|| Findings::new(rule, 1, 800).search(rule, soups, keep_going).unwrap())
    };
    let stopped = search(first..800, &|begun| first + begun <= ENDLESS_SOUP);
    assert_eq!(stopped, search(first..ENDLESS_SOUP, &|_| true));
}
