// A slot is the arena of one invocation, with the soup that it has in hand. The two kernels take turns at it: `step.wgsl`
// does the arithmetic, and `tend.wgsl` everything that branches. `search/arena` explains tiles, planes and steps.

const ALL = 0xffffffffu;
const OWN = ((1u << TILE) - 1u) << HALO;

// The outer ring of tiles is never stepped.
const RIM = 1u | (1u << (SIDE - 1u));

// What a slot needs next.
const EMPTY = 0u;
const STEPPING = 1u;
const LOOKING = 2u;
const RECORDING = 3u;
const COUNTING = 4u;
const REPORTING = 5u;

// The sets of tiles that a slot has. Sets 0 and 1 are the tiles that are awake, at even and at odd steps.
const OCCUPIED = 2u;
const GUARDED = 3u;

struct TileSet {
    // A bit for each column. Among the awake tiles, just those that have any.
    columns: u32,
    rows: array<u32, SIDE>,
}

// One that has been lifted out. It has the same shape at every step.
struct Ship {
    // The first and last cells of a box around the generations of a step, had it been flying since step 0.
    sweep: vec4i,
    shift: vec2i,
    shape: u32,
}

struct Slot {
    soup: vec2u,
    stage: u32,
    step: u32,
    next_look: u32,
    fingerprint: u32,
    ship_count: i32,
    sets: array<TileSet, 4>,
    // Sixteen bits for each common object.
    counts: array<u32, COUNT_WORDS>,
    ships: array<Ship, MOST_SHIPS>,
}

@group(0) @binding(0) var<storage, read_write> slots: array<Slot>;

var<private> me: u32;

// Where a tile's rows start among the words of all the cells. A column of tiles is all in one piece.
fn first_word(plane: u32, x: u32, y: u32) -> u32 {
    return (((2u * me + plane) * SIDE + x) * SIDE + y) * TILE;
}
