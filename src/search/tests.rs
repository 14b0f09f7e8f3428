use super::*;
use crate::analysis::identify;
use crate::cancel::CancelToken;

fn searched(soups: std::ops::Range<u64>, planned: u64) -> Findings {
    Search::new(Rule::LIFE, 1, planned).run(soups, &Options::default()).unwrap()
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
    assert!(matches!(merged.merge(searched(7..8, 40)), Err(FindingsError::Overlap(7))));
    assert!(matches!(merged.merge(searched(40..41, 41)), Err(FindingsError::Mismatch { .. })));
    let mut damaged = searched(0..0, 40);
    damaged.soups = 3;
    assert!(matches!(merged.merge(damaged), Err(FindingsError::Damaged)));
}

#[test]
fn the_findings_depend_neither_on_the_engine_nor_on_a_part_that_reaches_past_the_search() {
    let on_hashlife = Search::new(Rule::LIFE, 1, 3).run(..=9, &Options::default().engine(EngineKind::HashLife));
    assert_eq!(on_hashlife, Ok(searched(0..3, 3)));
}

/// This soup of HighLife makes a replicator, whose copies keep it busy for ever.
const ENDLESS_SOUP: u64 = 667;

#[test]
fn a_soup_that_never_calms_down_is_given_up() {
    let rule = "B36/S23".parse().unwrap();
    let findings = Search::new(rule, 1, 800).run(ENDLESS_SOUP..=ENDLESS_SOUP, &Options::default()).unwrap();
    assert_eq!((findings.soups, findings.unfinished.get("undecided")), (1, Some(&1)));
}

#[test]
fn a_stop_within_a_soup_keeps_just_the_finished_ones() {
    let (rule, first) = ("B36/S23".parse().unwrap(), ENDLESS_SOUP - 5);
    let search = |soups, options: Options| {
        let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        one_thread.install(|| Search::new(rule, 1, 800).run(soups, &options).unwrap())
    };
    let token = CancelToken::default();
    let stopping = Options::default().cancel_token(token.clone()).on_progress(move |begun| {
        if first + begun > ENDLESS_SOUP {
            token.cancel();
        }
    });
    assert_eq!(search(first..800, stopping), search(first..ENDLESS_SOUP, Options::default()));
}
