use super::*;
use crate::cells::rule::Rule;

#[test]
fn each_notation_prints_as_golly_prints_it() {
    for (text, canonical) in [
        ("r5, c2, m1, s34..58, b34..45, nm", "R5,C0,M1,S34..58,B34..45,NM"),
        ("5,34,45,34,58", "R5,C0,M1,S34..58,B34..45,NM"),
        ("Bosco's Rule", "R5,C0,M1,S34..58,B34..45,NM"),
        ("r5b34t45s34t58", "R5,C0,M1,S34..58,B34..45,NM"),
        ("g3r5b34t45s34t58", "R5,C3,M1,S34..58,B34..45,NM"),
        ("r2b000008s03ff00", "R2,C0,S9-18,B4"),
        ("g4r2b80000bs000001z", "R2,C4,S0-1,B1-2,4,24"),
        ("R3,C2,S7-12,0,13,B8,12,NM", "R3,C0,S0,7-13,B8,12"),
        ("R2,C5,S,B3,N@891891h", "R2,C5,S,B3,N@891891H"),
        ("R1,C4,S3,B,NW123401323,012a", "R1,C4,S3,B,NW123401323,012A"),
    ] {
        assert_eq!(text.parse::<Rule>().unwrap().to_string(), canonical);
        assert_eq!(text.parse::<Rule>(), canonical.parse());
    }
}

#[test]
fn refusals_name_the_cause() {
    for (text, cause) in [
        ("R501,C0,S1,B1", "from 1 to 500"),
        ("R51,C0,S1,B1,NG", "from 1 to 50"),
        ("R2,C0,S25,B1", "at most 24"),
        ("R2,C0,S9-3,B1", "wrong way round"),
        ("R2,C3,S1,B0", "B0"),
        ("R2,C257,S1,B1", "at most 256"),
        ("R2,C0,S1,B1,NQ", "one of"),
        ("R2,C0,S1,B1,N@89", "6 digits"),
        ("R1,C3,S1,B1,NW111111111,01", "3 states"),
        ("R2,C0,M1,S1,2,B1..2", "leave M out"),
        ("r2b08s03ff00", "6 hexadecimal digits"),
        ("r2b3t4s5t26", "at most 25"),
        ("R2,C0,B3", "R5,C0,S33-57"),
    ] {
        let message = text.parse::<Rule>().unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn neighbourhoods_have_their_published_sizes() {
    let sizes = [48, 24, 36, 28, 24, 24, 12, 12, 24, 24, 36, 18, 9, 72, 256];
    for (letter, size) in shape::LETTERS.chars().zip(sizes) {
        assert_eq!(parse(&format!("R3,C0,S1,B1,N{letter}")).unwrap().total_weight(), size, "{letter}");
    }
}

#[test]
fn a_polygon_costs_the_same_at_any_range() {
    for letter in "MNH+X*A3L".chars() {
        let cost = |range: u32| parse(&format!("R{range},C0,S1,B1,N{letter}")).unwrap().sums().cost();
        assert_eq!(cost(30), cost(60), "{letter}");
    }
}
