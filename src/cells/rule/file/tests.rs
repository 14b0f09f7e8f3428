use super::*;
use crate::cells::rule::Rule;
use crate::testing::random_rules::{TABLE_KINDS, table};

const HEADER: &str = "@RULE Test\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:rotate4\n";

fn assert_tree_matches_definition(file: &RuleFile, random: &mut fastrand::Rng) {
    for _ in 0..3000 {
        let cells = [(); 9].map(|()| if random.bool() { 0 } else { random.u8(..=file.last_state) });
        assert_eq!(
            file.tree().next(&cells),
            file.next(&cells),
            "{cells:?} under {:?}",
            file.text.as_ref().unwrap_or(&file.name)
        );
    }
}

#[test]
fn a_tree_gives_what_its_table_does_under_every_symmetry() {
    let mut random = fastrand::Rng::with_seed(1);
    for (name, neighbours, symmetries) in TABLE_KINDS {
        for (symmetries, states) in symmetries.iter().flat_map(|it| [(it, 3), (it, 7)]) {
            let text = table(&mut random, states, name, neighbours, symmetries);
            assert_tree_matches_definition(&parse(&text, 1).unwrap(), &mut random);
        }
    }
    for name in ["WireWorld", "Langtons-Ant", "JvN29", "Nobili32", "Hutton32"] {
        assert_tree_matches_definition(&built_in(name).unwrap(), &mut random);
    }
}

#[test]
fn a_file_as_people_save_it_is_the_same_rule() {
    let clean = format!("{HEADER}var a={{1,2}}\n0,a,0,0,0,a\n");
    for text in [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', " \t\n  ") + "\n\n",
        clean.clone() + "\u{1a}\n\u{90}",
    ] {
        assert_eq!(Rule::from_rule_file(&text), Rule::from_rule_file(&clean), "{text:?}");
    }
    let loose = parse(&format!("{HEADER}var a = {{ 1, 2 }} # both\n0 a 0 0 0  a\n100002"), 1).unwrap();
    assert_eq!([[0, 0, 0, 2, 0, 0, 0, 0, 0], [0, 0, 0, 0, 1, 0, 0, 0, 0]].map(|cells| loose.next(&cells)), [2, 2]);
}

#[test]
fn stray_punctuation_and_broken_icons_change_no_transition() {
    let clean = format!("{HEADER}var a={{1,2}}\n0,a,0,0,0,a\n1,0,0,0,0,2\n200000\n");
    let (expected, mut random) = (parse(&clean, 1).unwrap(), fastrand::Rng::with_seed(1));
    for (from, to) in [
        ("2}", "2]"),
        ("2}", "2};"),
        (":3", ":3;"),
        (",a\n", ",a;\n"),
        (",2\n", ",2.\n"),
        (",2\n", ",2 grows old\n"),
        (",a\n", ",a ; note: a birth\n"),
        (",2\n", ",2 a cell ages\n"),
        ("200000", "200000;"),
        ("200000", "200000\n@ICONS\nXPM\n\"7 7 1 1\""),
    ] {
        assert!(Rule::from_rule_file(&clean.replace(from, to)).is_ok(), "{to}");
        let file = parse(&clean.replace(from, to), 1).unwrap();
        let mut cells = (0..2000).map(|_| [(); 9].map(|()| random.u8(..5).saturating_sub(2)));
        assert!(cells.all(|cells| file.next(&cells) == expected.next(&cells)), "{to}");
    }
}

#[test]
fn names_and_colours_are_read_and_the_rest_get_gollys_gradient() {
    let rule = Rule::from_rule_file(&format!("{HEADER}@NAMES\n2 hot wire\n9 none\n@COLORS\n2 1 2 3 blue")).unwrap();
    assert_eq!([1, 2].map(|state| rule.state_name(state)), [None, Some("hot wire")]);
    assert_eq!(rule.appearance().unwrap().colours[1..], [[255, 0, 0], [1, 2, 3]]);
}

#[test]
fn an_icon_in_greys_takes_the_colour_of_its_state() {
    let rows = "\"A.....B\"\n".repeat(7);
    let text = format!(
        "{HEADER}@ICONS\nXPM\n/* size */\n\"7 7 3 1\"\n\". c #000000\"\n\"A c #FFFFFF\"\n\"B c #808080\"\n{rows}"
    );
    let pixels = parse(&text, 1).unwrap().appearance.icons.draw(2, 7, [200, 0, 0], [0, 0, 9]);
    assert_eq!([pixels[0], pixels[1], pixels[6]], [[200, 0, 0], [0, 0, 9], [100, 0, 4]]);
}

#[test]
fn a_broken_file_is_refused_with_its_line() {
    let tree = "@RULE T\n@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=2\n";
    for (text, expected) in [
        (format!("{HEADER}0,1,0,0,3,1"), "line 6: there is no state 3"),
        (format!("{HEADER}\n0,a,0,0,0,1"), "line 7: \"a\" is not a state"),
        (format!("{HEADER}0,1,0,0,1"), "line 6: a transition has 5 inputs"),
        (format!("{HEADER}var a={{1,2}}\n0,1,0,0,0,a"), "line 7: the next state must"),
        (format!("{HEADER}0,0,0,0,0,1"), "line 2: empty space becomes state 1"),
        (format!("{HEADER}0,1,0,0,0,0,0,0,0,1"), "line 6: a transition has 5 inputs in this neighborhood"),
        (format!("{HEADER}0,1,0,0,0,0,0,0,0,1 // birth"), "this has 10 in all"),
        (format!("{HEADER}100002\n0100000001"), "line 7: a transition has 5 inputs in this neighborhood"),
        (format!("{HEADER}var a={{1,*}}"), "line 6: \"*\" is not a state"),
        (format!("{HEADER}0,1.2,0,0,0,1"), "line 6: \"1.2\" is not a state"),
        (HEADER.replace("rotate4", "rotate8"), "line 5: this neighborhood has no such symmetries"),
        (HEADER.replace(":3", ":300"), "line 3: n_states is from 2 to 256"),
        (HEADER.replace("Test", "a:b"), "line 1: a rule's name cannot have ':'"),
        ("@RULE Empty\n@COLORS".into(), "no @TABLE or @TREE"),
        (format!("{tree}1 0 1\n2 0 1"), "line 7: 1 is not an earlier node"),
        (format!("{tree}1 0 1\n2 0 0"), "line 7: the tree ends here"),
    ] {
        let message = Rule::from_rule_file(&text).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_table_that_is_too_large_is_refused() {
    let all = Vec::from_iter((0..256).map(|state| state.to_string())).join(",");
    let header = "@RULE Huge\n@TABLE\nn_states:256\nneighborhood:Moore\nsymmetries:none";
    let text = format!("{header}\nvar a={{{all}}}\nvar b={{a}}\nvar c={{a}}\nvar d={{a}}\n1,a,b,c,d,a,b,c,d,2");
    assert!(
        Rule::from_rule_file(&text).unwrap_err().to_string().contains("line 10: the rule would compile to more than")
    );
}
