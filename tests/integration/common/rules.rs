//! Random rules with many states or wide neighbourhoods, as text. The unit tests use them too.

use fastrand::Rng;

pub const TABLE_KINDS: [(&str, usize, &[&str]); 4] = [
    ("vonNeumann", 4, &["none", "rotate4", "rotate4reflect", "reflect_horizontal", "permute"]),
    ("Moore", 8, &["none", "rotate4", "rotate8", "rotate4reflect", "rotate8reflect", "reflect_horizontal", "permute"]),
    ("hexagonal", 6, &["none", "rotate2", "rotate3", "rotate6", "rotate6reflect", "permute"]),
    ("oneDimensional", 2, &["none", "reflect", "permute"]),
];

/// The neighbourhoods of Larger than Life. `W` and `@` list their cells.
pub const SHAPES: &str = "MNC2BD+X*#HA3LGW@";

/// A rule file whose transitions overlap, and have bound variables.
pub fn table(random: &mut Rng, states: u16, neighbourhood: &str, neighbours: usize, symmetries: &str) -> String {
    let mut text =
        format!("@RULE Random\n@TABLE\nn_states:{states}\nneighborhood:{neighbourhood}\nsymmetries:{symmetries}\n");
    let mut variable = |name: String, values: Vec<u16>| {
        text += &format!("var {name}={{{}}}\n", Vec::from_iter(values.iter().map(u16::to_string)).join(","));
    };
    let mut some = || Vec::from_iter((1..states).filter(|&state| state == 1 || random.bool()));
    variable("live".into(), some());
    variable("bound".into(), some().into_iter().take(3).collect());
    for nth in 0..=neighbours {
        variable(format!("any{nth}"), (0..states).collect());
        variable(format!("some{nth}"), [0].into_iter().chain(some()).collect());
    }
    for _ in 0..10 {
        // One neighbour is alive, so that empty space stays empty.
        let (alive, is_bound) = (random.usize(1..=neighbours), random.u8(..4) == 0);
        for nth in 0..=neighbours {
            text += &match random.u8(..8) {
                _ if nth == alive => if is_bound { "bound" } else { "live" }.into(),
                0 | 1 => "0".into(),
                2 if is_bound => "bound".into(),
                3 if symmetries != "permute" || nth < 3 => format!("some{nth}"),
                _ => format!("any{nth}"),
            };
            text += ",";
        }
        text += &if is_bound { "bound\n".into() } else { format!("{}\n", random.u16(..states)) };
    }
    text
}

/// A rule in HROT's notation, under which a soup neither dies nor fills up at once.
pub fn larger(random: &mut Rng, shape: char, range: u32, states: u16) -> String {
    let (side, mut digits) = (2 * range + 1, String::new());
    let mut listed = |count: u32, most: u32| (0..count).map(|_| format!("{:x}", random.u32(1..=most))).collect();
    let neighbours = match shape {
        'W' | '@' => {
            digits = if shape == 'W' { listed(side * side, 7) } else { listed(side * side / 4, 15) };
            let weights = digits.chars().filter_map(|digit| digit.to_digit(16));
            if shape == 'W' { weights.sum() } else { weights.map(u32::count_ones).sum() }
        }
        'M' => side * side - 1,
        'G' => (range + 1).pow(4),
        'L' => 6 * range * (range + 1),
        '3' => 3 * range,
        '+' | 'X' | 'A' => 4 * range,
        '*' | '#' => 8 * range,
        _ => 2 * range * (range + 1),
    };
    let mut run = |from: u32, to: u32| {
        let first = random.u32(neighbours * from / 12..=neighbours * to / 12).max(1);
        format!("{first}-{}", (first + neighbours / 5).min(neighbours))
    };
    format!("R{range},C{states},S{},{},B{},N{shape}{digits}", run(2, 4), run(7, 8), run(3, 5))
}
