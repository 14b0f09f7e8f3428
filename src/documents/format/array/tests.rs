use png::{BitDepth, ColorType};

use crate::cells::{Density, Pattern, Point, Rect, Rule, Size, Soup, Topology, World};
use crate::documents::format::tests::{glider, written};
use crate::documents::format::{Document, Format, ReadError, ReadOptions, Shade, WriteError};
use crate::testing::from_bytes;

const ARRAYS: [Format; 3] = [Format::Npy, Format::Pbm, Format::Png];

/// A glider, in a frame with an empty column to its right.
const GLIDER: [u8; 12] = [0, 1, 0, 0, 0, 0, 1, 0, 1, 1, 1, 0];

fn npy(kind: &str, is_by_columns: bool, shape: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let order = if is_by_columns { "True" } else { "False" };
    let header = format!("{:117}\n", format!("{{'descr': '{kind}', 'fortran_order': {order}, 'shape': {shape}, }}"));
    b"\x93NUMPY\x01\x00\x76\x00".iter().copied().chain(header.bytes()).chain(data).collect()
}

fn png(width: u32, kind: ColorType, samples: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let (mut bytes, samples) = (Vec::new(), Vec::from_iter(samples));
    let mut encoder = png::Encoder::new(&mut bytes, width, (samples.len() / kind.samples()) as u32 / width);
    encoder.set_color(kind);
    encoder.set_depth(BitDepth::Eight);
    encoder.write_header().unwrap().write_image_data(&samples).unwrap();
    bytes
}

fn glider_in<const N: usize>(kind: ColorType, colours: [[u8; N]; 2]) -> Vec<u8> {
    png(4, kind, GLIDER.iter().flat_map(|&state| colours[usize::from(state)]))
}

#[test]
fn a_glider_reads_the_same_however_it_was_saved() {
    let by_columns = (0..12).map(|index| GLIDER[index % 3 * 4 + index / 3]);
    let files = [
        npy("|u1", false, "(3, 4)", GLIDER),
        npy("|b1", true, "(3, 4)", by_columns),
        npy("<i8", false, "(3, 4)", GLIDER.iter().flat_map(|&it| i64::from(it).to_le_bytes())),
        npy(">u2", false, "(3, 4)", GLIDER.iter().flat_map(|&it| u16::from(it).to_be_bytes())),
        npy("<f8", false, "(3, 4)", GLIDER.iter().flat_map(|&it| f64::from(it).to_le_bytes())),
        b"P1\r\n# a glider\r\n4 3\r\n0 1 0 0\r\n0010\r\n1 1 1 0".to_vec(),
        b"P4 4#width\n3\n\x4f\x20\xe0".to_vec(),
        glider_in(ColorType::Grayscale, [[255], [0]]),
        glider_in(ColorType::Rgb, [[255; 3], [0, 0, 200]]),
        glider_in(ColorType::Rgba, [[9, 9, 9, 0], [255; 4]]),
    ];
    for (index, file) in files.iter().enumerate() {
        let Document { world, frame, notices, .. } = from_bytes(&file[..]).unwrap();
        assert_eq!((world.pattern, frame, notices), (glider(), Some(Rect::new(0, 0, 4, 3)), vec![]), "{index}");
    }
}

#[test]
fn any_byte_is_true_and_sixteen_bits_all_count() {
    let states = glider().to_array(Rect::new(0, 0, 3, 3));
    let mut deep = Vec::new();
    let mut encoder = png::Encoder::new(&mut deep, 4, 4);
    encoder.set_depth(BitDepth::Sixteen);
    let samples = glider().to_array(Rect::new(0, 0, 4, 4)).into_iter().flat_map(|state| [0, state]);
    encoder.write_header().unwrap().write_image_data(&Vec::from_iter(samples)).unwrap();
    for bytes in [npy("|b1", false, "(3, 3)", states.iter().map(|state| state * 255)), deep] {
        assert_eq!(from_bytes(&bytes[..]).unwrap().world.pattern, glider());
    }
}

#[test]
fn a_bounded_grid_is_written_whole_and_comes_back_in_its_place() {
    let grid = Topology::torus(Size::new(131, 70)).unwrap();
    let cells = Soup::new(Rect::new(-60, -3, 100, 30), Density::HALF, 1).to_pattern(Rule::LIFE);
    let document = Document::new(World::new(cells).with_topology(grid));
    for format in ARRAYS {
        let file = written(&document, format);
        assert_eq!(
            Document::read_with(&file[..], &ReadOptions::default().topology(grid)).unwrap().world,
            document.world
        );
        assert_eq!(from_bytes(&file[..]).unwrap().on_grid(grid).world, document.world);
    }
    let small = Document::new(World::new(glider().translated(-2, -1)).with_topology("T4,3".parse().unwrap()));
    assert_eq!(written(&small, Format::Pbm), b"P4\n# gpulife 1: black is alive\n4 3\n\x40\x20\xe0");
    assert!(written(&small, Format::Npy).ends_with(&GLIDER));
}

#[test]
fn on_the_plane_an_array_keeps_its_frame_and_grows_to_hold_the_cells() {
    let frame_of = |document: &Document| from_bytes(&written(document, Format::Png)[..]).unwrap().frame;
    let mut document = from_bytes(&npy("|u1", false, "(3, 4)", GLIDER)[..]).unwrap();
    assert_eq!((frame_of(&document), document.missing_from(Format::Png)), (Some(Rect::new(0, 0, 4, 3)), vec![]));
    document.world.pattern = Pattern::from_iter([Point::new(-2, 5)]);
    assert_eq!(
        (frame_of(&document), document.missing_from(Format::Png)),
        (Some(Rect::new(0, 0, 6, 6)), vec!["position"])
    );
    assert_eq!(frame_of(&Document::default()), Some(Rect::new(0, 0, 1, 1)));
}

#[test]
fn only_an_array_holds_more_than_two_states_and_none_holds_a_vast_field() {
    let brain: Document = "x = 3, y = 1, rule = /2/3\nA.B!".parse().unwrap();
    let options = ReadOptions::default().rule(brain.world.rule);
    assert_eq!(Document::read_with(&written(&brain, Format::Npy)[..], &options).unwrap().world, brain.world);
    assert!(matches!(brain.write(Format::Png, Vec::new()), Err(WriteError::TooManyStates(_))));
    let vast = Document::new(World::new(glider().with(&glider().translated(1 << 20, 1 << 20))));
    assert!(ARRAYS.iter().all(|&format| matches!(vast.write(format, Vec::new()), Err(WriteError::TooLarge(_)))));
}

#[test]
fn what_is_not_plainly_cells_is_refused_with_its_cause() {
    let whole = glider_in(ColorType::Grayscale, [[255], [0]]);
    for (file, cause) in [
        (png(3, ColorType::Grayscale, [255, 0, 128]), "more than two colours: white, black, and #808080 at (2, 0)"),
        (png(1, ColorType::Rgb, [255, 0, 0]), "all #ff0000"),
        (whole[..whole.len() - 20].to_vec(), "cut short"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF".to_vec(), "JPEG"),
        (b"P5 1 1 255 \0".to_vec(), "greys or colours"),
        (b"P1 2 1 0 2".to_vec(), "the pixel (1, 0) is \"2\""),
        (b"P1 2 1 0 1 1".to_vec(), "more than the 2x1 pixels"),
        (b"P4 9 2 \0\0\0".to_vec(), "cut short"),
        (b"P4 99999999999999999999999 1 \0".to_vec(), "a side can be"),
        (npy("|u1", false, "(2, 3, 2)", GLIDER), "shape is [2, 3, 2]"),
        (npy("|u1", false, "(4, 4)", GLIDER), "cut short"),
        (npy("|u1", false, "(0, 4)", []), "a side can be"),
        (npy("|i1", true, "(2, 1)", [0, 255]), "-1 at [1, 0]"),
        (npy("<f4", false, "(1, 1)", 0.5f32.to_le_bytes()), "0.5 at [0, 0]"),
        (npy("<U1", false, "(1, 1)", [0; 4]), "'<U1'"),
        (npy("|u1", false, "(1, 1)", [255]), "state 255"),
        (npy("|u1", false, "(1, 1", [0]), "header is damaged"),
    ] {
        let error = from_bytes(&file[..]).unwrap_err().to_string();
        assert!(error.contains(cause), "{cause}: {error}");
    }
    let error = Document::read_with(&whole[..], &ReadOptions::default().memory(500)).unwrap_err();
    assert!(error.to_string().contains("allow more memory"), "{error}");
}

#[test]
fn a_picture_that_may_be_misread_is_read_with_a_notice() {
    let magnified = (0..16 * 12).map(|index| 255 - 255 * GLIDER[index / 64 * 4 + index % 16 / 4]);
    for (file, population, doubt) in [
        (png(16, ColorType::Grayscale, magnified), 80, "squares of 4x4"),
        (glider_in(ColorType::Rgb, [[0; 3], [0, 255, 0]]), 5, "the rarer one, #00ff00,"),
    ] {
        let Document { world, notices, .. } = from_bytes(&file[..]).unwrap();
        assert!(world.pattern.population() == population && notices.concat().contains(doubt), "{notices:?}");
    }
}

#[test]
fn a_mostly_dark_picture_opens_only_if_it_is_ours_or_its_live_shade_is_given() {
    for side in [5, 20] {
        let (frame, width) = (Rect::new(0, 0, side, side), side as u32);
        let states = || glider().to_array(frame).into_iter();
        let digits = String::from_iter(states().map(|state| if state == 1 { '0' } else { '1' }));
        for file in [
            png(width, ColorType::Grayscale, states().map(|state| 255 * state)),
            png(width, ColorType::Rgb, states().flat_map(|state| if state == 1 { [255; 3] } else { [0, 0, 80] })),
            png(width, ColorType::GrayscaleAlpha, states().flat_map(|state| [0, 255 - 255 * state])),
            format!("P1 {side} {side} {digits}").into_bytes(),
        ] {
            assert!(matches!(from_bytes(&file[..]), Err(ReadError::AmbiguousPicture)));
            let with = |shade| Document::read_with(&file[..], &ReadOptions::default().alive(shade)).unwrap();
            assert_eq!(with(Shade::White).world.pattern, glider());
            let black = with(Shade::Black);
            assert_eq!(black.world.pattern.population(), frame.area() - 5);
            for format in [Format::Png, Format::Pbm] {
                assert_eq!(from_bytes(&written(&black, format)[..]).unwrap().world, black.world);
            }
        }
    }
    let block = Document::new("2o$2o!".parse::<Document>().unwrap().world);
    assert_eq!(from_bytes(&written(&block, Format::Png)[..]).unwrap().world, block.world);
    // A soup can be a little over half alive by chance.
    let soup = Soup::new(Rect::new(0, 0, 100, 100), Density::new(0.512).unwrap(), 1).to_pattern(Rule::LIFE);
    let file = png(100, ColorType::Grayscale, soup.to_array(Rect::new(0, 0, 100, 100)).iter().map(|it| 255 * (1 - it)));
    assert!(soup.population() > 5000 && from_bytes(&file[..]).unwrap().world.pattern == soup);
}

/// One generation on a torus, straight from the rule's counts, with no inversion.
fn stepped_plainly(states: &[u8], side: usize, [birth, survival]: [&str; 2]) -> Vec<u8> {
    let next = |index: usize| {
        let around =
            (0..9).map(|nth| (index / side + side - 1 + nth / 3) % side * side + (index + side - 1 + nth % 3) % side);
        let count = around.map(|place| states[place]).sum::<u8>() - states[index];
        u8::from([birth, survival][usize::from(states[index])].contains(char::from(b'0' + count)))
    };
    (0..states.len()).map(next).collect()
}

#[test]
fn under_b0_an_array_of_a_torus_has_the_true_states() {
    let (grid, mut random) = (Topology::torus(Size::square(12)).unwrap(), fastrand::Rng::with_seed(1));
    for (text, counts) in [
        ("B03/S23", ["03", "23"]),
        ("B0137/S238", ["0137", "238"]),
        ("R1,C0,S2-3,B0,3", ["03", "23"]),
        ("R1,C0,S2,8,B0,3", ["03", "28"]),
    ] {
        let mut states = Vec::from_iter((0..144).map(|_| random.u8(..2)));
        let (file, options) =
            (npy("|u1", false, "(12, 12)", states.clone()), ReadOptions::default().rule(text.parse().ok()));
        let start = Document::read_with(&file[..], &options.clone().topology(grid)).unwrap();
        assert_eq!(Document::read_with(&file[..], &options).unwrap().on_grid(grid).world, start.world);
        let mut simulation = crate::Simulation::new(&start.world, &Default::default()).unwrap();
        for _ in 0..5 {
            assert_eq!(simulation.read_array(grid.area()).unwrap(), states, "{text}");
            assert!(written(&Document::new(simulation.world().unwrap()), Format::Npy).ends_with(&states), "{text}");
            states[7] ^= 1;
            simulation.write_array(grid.area(), &states).and_then(|()| simulation.advance(1)).unwrap();
            states = stepped_plainly(&states, 12, counts);
        }
    }
}
