// The state of one soup on the GPU. Each invocation has a *slot*, which holds one soup at a time in an *arena* of SIDE by
// SIDE chunks. A chunk is CHUNK by CHUNK cells, with a word for each row, and the arena has two buffers of cells.
// CHUNK is 24 and HALO is 4, so a row with a halo on each side fills a word. `step.wgsl` depends on those numbers.
//
// A *step* is HALO generations. It computes each chunk that is *awake* from one buffer into the other. A chunk that comes out
// unchanged falls asleep until something changes within HALO cells of it, so ash of period 1, 2 or 4 costs nothing.
// A spaceship that has left the rest is *lifted*: it is erased, and tracked by its position and velocity.
//
// When every chunk is asleep, one more step finds the *envelope*, which is every cell that is alive in any of its
// generations. A *piece* is a part of the envelope whose cells are linked by hops of at most two. Each is looked up in a
// table of common shapes, and counted.
//
// A *round* is one dispatch of `tend.wgsl`, which has everything that branches, and one of `step.wgsl`, which does the
// arithmetic. `search/arena` is the same design on the CPU.

const ALL = 0xffffffffu;
// The bits of a word that are the chunk's own cells. The HALO bits on each side take its neighbours' during a step.
const OWN = ((1u << CHUNK) - 1u) << HALO;

// The outer ring of chunks is never stepped.
const RIM = 1u | (1u << (SIDE - 1u));

// What a slot needs next.
const EMPTY = 0u;
const STEPPING = 1u;
const INSPECTING = 2u;
const FINDING_ENVELOPE = 3u;
const COUNTING = 4u;
const REPORTING = 5u;

// The sets of chunks that a slot has. Sets 0 and 1 are the chunks that are awake, at even and at odd steps.
// The chunks with live cells. While objects are being counted, it may include some that have been emptied.
const OCCUPIED = 2u;
// The chunks on the paths of the lifted ships. Stepping stops when one of them gets a live cell.
const GUARDED = 3u;

struct ChunkSet {
    // Bit x is set if column x has a chunk in the set. It is not kept up for OCCUPIED.
    columns: u32,
    // For each column, a bit for each row.
    rows: array<u32, SIDE>,
}

// A spaceship that has been lifted. Its period divides a step, so it has the same shape after each.
struct Ship {
    // The bounding box of all its generations in one step, extrapolated back to step 0.
    box_at_step_0: vec4i,
    // How far it moves in a step.
    shift: vec2i,
    // Its index in the table of shapes.
    shape: u32,
}

struct Slot {
    soup: vec2u,
    stage: u32,
    step: u32,
    // The step at which `tend.wgsl` is next to inspect the soup, and the hash that it found last time.
    next_inspection: u32,
    fingerprint: u32,
    ship_count: i32,
    sets: array<ChunkSet, 4>,
    // Sixteen bits for each common object.
    counts: array<u32, COUNT_WORDS>,
    ships: array<Ship, MAX_SHIPS>,
}

@group(0) @binding(0) var<storage, read_write> slots: array<Slot>;

// The index of this invocation's slot.
var<private> me: u32;

// Where a chunk's rows start among the words of all the cells. A column of chunks is all in one piece.
fn first_word(buffer: u32, x: u32, y: u32) -> u32 {
    return (((2u * me + buffer) * SIDE + x) * SIDE + y) * CHUNK;
}
