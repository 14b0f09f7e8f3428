// Between rounds of stepping, takes each slot on as far as it can: it looks at the soup, counts what a settled one has
// left, reports it, and makes the next.

struct Supply {
    // How many tickets the host has issued, modulo 2^32.
    issued: u32,
    // The host checks that the report is this submission's.
    serial: u32,
    // Whether the host would rather finish the last few soups itself.
    evicts: u32,
}

struct Report {
    // The tickets that have been taken. It is never reset.
    taken: atomic<u32>,
    serial: u32,
    // The words that have been asked for, and those that have been written.
    asked: atomic<u32>,
    length: atomic<u32>,
    // Records, as `search/gpu/report.rs` describes them.
    words: array<u32>,
}

// A ring of soups' numbers.
@group(0) @binding(4) var<storage, read> tickets: array<vec2u>;
@group(0) @binding(5) var<storage, read_write> report: Report;
@group(0) @binding(6) var<uniform> supply: Supply;

// In steps. The periods of the usual oscillators divide it.
const BETWEEN_LOOKS = 30u;
const LAST_STEP = 4000u;

// A tile with more cells is not searched for ships.
const MOST_CELLS = 64u;

// These keep a round short, since the other invocations wait.
const PIECES_PER_ROUND = 12;
const LOOKS_PER_ROUND = 4;

// Lifts the ships among the tiles that are awake. Returns a number that is the same whenever those tiles are.
fn survey() -> u32 {
    let now = present();
    var fingerprint = 1u;
    for (var columns = slots[me].sets[now].columns; columns != 0u; columns &= columns - 1u) {
        let x = firstTrailingBit(columns);
        let tiles = slots[me].sets[now].rows[x] & slots[me].sets[OCCUPIED].rows[x];
        for (var rows = tiles; rows != 0u; rows &= rows - 1u) {
            let y = firstTrailingBit(rows);
            let alive = population(now, x, y);
            fingerprint = (fingerprint ^ (x << 24u) ^ (y << 16u) ^ alive) * HASH_FACTOR;
            if alive <= MOST_CELLS && alive == population(1u - now, x, y) {
                let seed = any_cell(now, x, y, true);
                if seed.x != 0 {
                    try_lifting(seed);
                }
            }
        }
    }
    return fingerprint;
}

// The next stage of a soup whose awake tiles are to go through `stage`.
fn unless_at_the_rim(stage: u32) -> u32 {
    let tiles = extent(present(), slots[me].sets[present()].columns);
    return select(stage, REPORTING, ((tiles.x | tiles.y) & RIM) != 0u);
}

// Returns the next stage. A soup that is reported with cells in its arena goes on in the host's.
fn look() -> u32 {
    if slots[me].step >= LAST_STEP || supply.evicts != 0u {
        return REPORTING;
    }
    if slots[me].step == slots[me].next_look {
        slots[me].next_look += BETWEEN_LOOKS;
        let fingerprint = survey();
        if fingerprint == slots[me].fingerprint && slots[me].sets[present()].columns != 0u {
            return REPORTING;
        }
        slots[me].fingerprint = fingerprint;
    }
    for (var looks = 0; looks < LOOKS_PER_ROUND; looks++) {
        if !clear_paths() {
            return REPORTING;
        } else if slots[me].sets[present()].columns != 0u {
            return unless_at_the_rim(STEPPING);
        } else if ships_have_left() {
            return begin_recording();
        }
        slots[me].step = slots[me].next_look;
        slots[me].next_look += BETWEEN_LOOKS;
    }
    return LOOKING;
}

// Every tile is asleep, so a step has given back every cell: the soup has settled.
fn begin_recording() -> u32 {
    for (var nth = 0; nth < slots[me].ship_count; nth++) {
        count(slots[me].ships[nth].shape);
    }
    slots[me].ship_count = 0;
    for (var x = 1u; x < SIDE - 1u; x++) {
        let rows = slots[me].sets[OCCUPIED].rows[x];
        if rows != 0u {
            cover(present(), vec2u(7u << (x - 1u), rows | (rows << 1u) | (rows >> 1u)));
        }
    }
    return select(unless_at_the_rim(RECORDING), REPORTING, slots[me].sets[present()].columns == 0u);
}

// Takes pieces out of the envelope, which is in the other plane. The cells of those that are known are counted and
// taken away too. Returns the next stage.
fn count_pieces() -> u32 {
    let envelope = 1u - present();
    var pieces = 0;
    while pieces < PIECES_PER_ROUND {
        if slots[me].sets[envelope].columns == 0u {
            return REPORTING;
        }
        let x = firstTrailingBit(slots[me].sets[envelope].columns);
        let rows = slots[me].sets[envelope].rows[x];
        let seed = any_cell(envelope, x, firstTrailingBit(rows), false);
        if seed.x == 0 {
            slots[me].sets[envelope].rows[x] = rows & (rows - 1u);
            slots[me].sets[envelope].columns ^= u32(countOneBits(rows) == 1u) << x;
            continue;
        }
        let piece = flood(envelope, seed);
        if !piece.is_whole {
            return REPORTING;
        }
        for (var y = piece.area.y; y <= piece.area.w; y++) {
            flip(envelope, piece.window + vec2i(0, y), scratch[FOUND + y][lane]);
        }
        let entry = look_up(piece);
        if entry != UNKNOWN {
            count(entry);
            flip_shape(entry, piece.window + piece.area.xy);
        }
        pieces++;
    }
    return COUNTING;
}

var<private> cursor: u32;

fn write(word: u32) {
    report.words[cursor] = word;
    cursor++;
}

// Returns false if the report is full.
fn write_record() -> bool {
    var tiles = 0u;
    for (var x = 1u; x < SIDE - 1u; x++) {
        for (var rows = slots[me].sets[OCCUPIED].rows[x]; rows != 0u; rows &= rows - 1u) {
            let y = firstTrailingBit(rows);
            let is_empty = any_cell(present(), x, y, false).x == 0;
            slots[me].sets[OCCUPIED].rows[x] ^= u32(is_empty) << y;
            tiles += u32(!is_empty);
            // The other plane may still have cells there, for `clear_arena` to find.
            slots[me].sets[present()].rows[x] |= 1u << y;
        }
    }
    let length = 5u + COUNT_WORDS + 3u * u32(slots[me].ship_count) + (2u + TILE) * tiles;
    if atomicLoad(&report.asked) > arrayLength(&report.words) {
        return false;
    }
    cursor = atomicAdd(&report.asked, length);
    if cursor + length > arrayLength(&report.words) {
        return false;
    }
    atomicMax(&report.length, cursor + length);
    write(slots[me].soup.x);
    write(slots[me].soup.y);
    write(slots[me].step);
    write(u32(slots[me].ship_count));
    write(tiles);
    for (var nth = 0; nth < i32(COUNT_WORDS); nth++) {
        write(slots[me].counts[nth]);
        slots[me].counts[nth] = 0u;
    }
    for (var nth = 0; nth < slots[me].ship_count; nth++) {
        let corner = corner_of(slots[me].ships[nth]);
        write(slots[me].ships[nth].shape);
        write(u32(corner.x));
        write(u32(corner.y));
    }
    for (var x = 1u; x < SIDE - 1u; x++) {
        for (var rows = slots[me].sets[OCCUPIED].rows[x]; rows != 0u; rows &= rows - 1u) {
            let y = firstTrailingBit(rows);
            write(x * TILE);
            write(y * TILE);
            for (var row = 0; row < i32(TILE); row++) {
                write(cells[first_word(present(), x, y) + u32(row)] >> HALO);
            }
        }
    }
    return true;
}

// Returns the next stage.
fn begin_soup() -> u32 {
    let ticket = atomicAdd(&report.taken, 1u);
    if i32(ticket - supply.issued) >= 0 {
        atomicSub(&report.taken, 1u);
        return EMPTY;
    }
    slots[me].soup = tickets[ticket % arrayLength(&tickets)];
    slots[me].step = 0u;
    slots[me].next_look = BETWEEN_LOOKS;
    slots[me].fingerprint = 0u;
    slots[me].ship_count = 0;
    draw_soup(slots[me].soup);
    return STEPPING;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) index: u32) {
    me = id.x;
    lane = index;
    if me == 0u {
        report.serial = supply.serial;
    }
    var stage = slots[me].stage;
    if stage == LOOKING {
        stage = look();
    }
    if stage == COUNTING {
        stage = count_pieces();
    }
    if stage == REPORTING && write_record() {
        clear_arena();
        stage = EMPTY;
    }
    if stage == EMPTY {
        stage = begin_soup();
    }
    slots[me].stage = stage;
}
