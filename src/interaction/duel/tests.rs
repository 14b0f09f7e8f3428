use rayon::prelude::*;

use super::*;
use crate::cells::{Cell, Rect, Rule, Topology, World};
use crate::engines::reference;

fn as_world(game: &Game) -> World {
    let Settings { size, wraps, .. } = game.settings;
    let (corner, board) = (Rect::centred(size).corner(), &game.board);
    let cell = |at: Point| Some(Cell { at: corner.offset(at.x, at.y), state: board.owner(at)? as u8 + 1 });
    let grid = if wraps { Topology::torus(size) } else { Topology::dead_border(size) };
    World::new(board.area().points().filter_map(cell).collect())
        .with_rule(Rule::IMMIGRATION)
        .with_topology(grid.unwrap())
}

/// `x` is the first player's, who is to move, and `o` the second's.
fn game_from(picture: &[&str]) -> Game {
    let size = Size::new(picture[0].len() as u32, picture.len() as u32);
    let mut game = Game::new(Settings { size, ..Settings::default() });
    for at in game.board.area().points() {
        let symbol = picture[at.y as usize].as_bytes()[at.x as usize];
        game.board.set(at, b"xo".iter().position(|&own| own == symbol).map(|index| Player::BOTH[index]));
    }
    game
}

fn play(game: &mut Game, Move { place, remove }: Move) {
    place.into_iter().chain(remove).for_each(|at| game.click(at).unwrap());
    game.confirm().unwrap();
}

#[test]
fn a_board_steps_as_the_reference_engine_does() {
    for (seed, (width, height)) in (0..).zip([(4, 4), (20, 20), (64, 5), (7, 33), (63, 64)]) {
        for wraps in [false, true] {
            let mut game = Game::new(Settings { size: Size::new(width, height), wraps, seed, ..Settings::default() });
            for _ in 0..6 {
                let expected = reference::step(&as_world(&game));
                game.board.step();
                assert_eq!(as_world(&game).pattern, expected.pattern);
            }
        }
    }
}

#[test]
fn the_start_is_fair_and_the_opener_alternates() {
    let game = Game::new(Settings::default());
    assert_eq!(Player::BOTH.map(|player| game.board.count(player)), [50, 50]);
    for at in game.board.area().points() {
        assert_eq!(game.board.owner(Point::new(19 - at.x, 19 - at.y)), game.board.owner(at).map(Player::opponent));
    }
    assert_ne!(game.board, Game::new(Settings { seed: 2, ..Settings::default() }).board);
    assert_eq!([game.stage, game.rematch().stage], Player::BOTH.map(Stage::Turn));
    assert_eq!(game.rematch().rematch(), game);
}

#[test]
fn an_illegal_move_changes_nothing_and_a_legal_one_can_be_taken_back() {
    let start = game_from(&["xx....", "xx....", "....oo", "....oo"]);
    let mut game = start.clone();
    assert_eq!(game.click(Point::new(0, 0)), Err(Refusal::OwnCell));
    assert_eq!(game.click(Point::new(6, 0)), Err(Refusal::OffBoard));
    assert_eq!(game.confirm(), Err(Refusal::NothingPlaced));
    game.click(Point::new(0, 3)).unwrap();
    assert_eq!(game.confirm(), Err(Refusal::NothingRemoved));
    game.click(Point::new(0, 3)).unwrap();
    assert_eq!(game, start);
}

#[test]
fn the_last_colour_wins_and_dying_together_or_a_hundred_rounds_is_a_draw() {
    let in_corners = Move { place: Some(Point::new(0, 5)), remove: Some(Point::new(5, 5)) };
    let mut game = game_from(&["xx....", "xx....", "......", "......", "....o.", "....oo"]);
    play(&mut game, in_corners);
    assert_eq!((game.stage, game.click(Point::ORIGIN)), (Stage::Won(Player::First), Err(Refusal::Over)));

    let mut game = game_from(&["x.....", "......", "......", "......", "......", ".....o"]);
    play(&mut game, in_corners);
    assert_eq!(game.stage, Stage::BothDied);

    // A block with a cell removed grows it back, and a lone cell dies.
    let mut game = game_from(&["xx....", "xx....", "......", "......", "....oo", "....oo"]);
    for round in 1..=100 {
        assert_eq!(game.round(), round);
        play(&mut game, in_corners);
        play(&mut game, Move { remove: Some(Point::ORIGIN), ..in_corners });
    }
    assert_eq!(game.stage, Stage::OutOfRounds);
}

#[test]
fn players_place_their_own_cells_in_their_own_halves() {
    let settings = Settings { size: Size::square(4), players_place_cells: true, ..Settings::default() };
    let mut game = Game::new(settings);
    let clicks = [(0, 0), (2, 0), (1, 0), (1, 1)].map(|(x, y)| game.click(Point::new(x, y)).err());
    assert_eq!(clicks, [None, Some(Refusal::WrongHalf), None, Some(Refusal::NoCellsLeft)]);
    let mut against_computer =
        Game { settings: Settings { computer: Some(Strength::Easy), ..settings }, ..game.clone() };
    game.confirm().unwrap();
    assert_eq!((game.stage, game.confirm()), (Stage::Placing(Player::Second), Err(Refusal::NothingPlaced)));
    against_computer.confirm().unwrap();
    assert_eq!(against_computer.board, game_from(&["xx..", "....", "....", "..oo"]).board);
}

/// The computer's wins in 100 games, half of which it opens.
fn wins(strength: Strength, rival: fn(&Board, &mut Random) -> Move) -> usize {
    let is_won = |&seed: &u64| {
        let first = Game::new(Settings { seed, computer: Some(strength), ..Settings::default() });
        let (mut game, mut random) = (if seed % 2 == 0 { first } else { first.rematch() }, Random(!seed));
        while let Stage::Turn(_) = game.stage {
            let chosen = match game.search() {
                Some(mut search) => std::iter::repeat_with(|| search.work()).flatten().next().unwrap(),
                None => rival(&game.board, &mut random),
            };
            play(&mut game, chosen);
        }
        game.stage == Stage::Won(Player::Second)
    };
    (0..100u64).into_par_iter().filter(is_won).count()
}

fn at_random(board: &Board, random: &mut Random) -> Move {
    let [place, remove] = [None, Some(Player::Second)].map(|it| random.pick(&Vec::from_iter(board.squares_of(it))));
    Move { place, remove }
}

/// Tries every move, for the greatest lead after its generation.
fn greedily(board: &Board, _: &mut Random) -> Move {
    let theirs: Vec<Point> = board.squares_of(Some(Player::Second)).collect();
    let with_each_removal = |place| theirs.iter().map(move |&remove| Move { place: Some(place), remove: Some(remove) });
    let lead = |&chosen: &Move| {
        let [own, other] = Player::BOTH.map({
            let after = board.after(Player::First, chosen);
            move |player| after.count(player) as i32
        });
        (own > 0 && other == 0, own - other)
    };
    board.squares_of(None).flat_map(with_each_removal).max_by_key(lead).unwrap()
}

#[test]
fn the_strongest_computer_beats_random_and_greedy_players() {
    let (over_random, over_greedy) = (wins(Strength::Hard, at_random), wins(Strength::Hard, greedily));
    println!("of 100 games, it wins {over_random} against random moves and {over_greedy} against greedy ones");
    assert!(over_random >= 90 && over_greedy >= 65);
    assert!(wins(Strength::Easy, greedily) < 50, "the greedy player is no test of strength");
}

#[test]
fn a_game_comes_back_from_its_record_and_a_wrong_record_is_refused() {
    let stored = r#"{"version":1,"opener":"First","confirmed":[[[2,2],[2,3],[3,2],[3,3]]],"placed":[[15,15]],
        "settings":{"size":{"width":20,"height":20},"wraps":false,"seed":1,"players_place_cells":true,"computer":null}}"#;
    let replay = |text: &str| Game::replay(&serde_json::from_str(text).unwrap());
    let mut game = replay(stored).unwrap();
    assert_eq!((game.stage, Player::BOTH.map(|it| game.board.count(it))), (Stage::Placing(Player::Second), [4, 1]));
    [(15, 16), (16, 15), (16, 16)].into_iter().for_each(|(x, y)| game.click(Point::new(x, y)).unwrap());
    game.confirm().unwrap();
    [(8, 8), (15, 15)].into_iter().for_each(|(x, y)| game.click(Point::new(x, y)).unwrap());
    game.confirm().unwrap();
    assert_eq!(replay(&serde_json::to_string(&game.record()).unwrap()), Some(game));
    for (right, wrong) in
        [(r#""version":1"#, r#""version":2"#), ("[15,15]", "[1,99]"), (r#""width":20"#, r#""width":0"#)]
    {
        assert_eq!(replay(&stored.replace(right, wrong)), None);
    }
}
