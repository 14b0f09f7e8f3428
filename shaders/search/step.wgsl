// Steps the tiles that are awake. Each turn of the loop is a visit to one tile, whichever step it belongs to, so that
// invocations stay together however their soups differ.

@group(0) @binding(1) var<storage, read_write> cells: array<vec4u>;

// A round ends with the step in which this many visits have been made.
const VISITS = 64;

struct Visit {
    // The cells that have changed: in any row, in the top four and in the bottom four.
    changed: vec3u,
    is_occupied: bool,
}

// Writes a tile into the other plane, as it is a step later. If it `records`, it writes the envelope of that step instead.
fn visit(plane: u32, x: u32, y: u32, records: bool) -> Visit {
    const COLUMN = SIDE * TILE / 4u;
    let first = first_word(plane, x, y) / 4u - 1u;
    var rows: array<u32, 32>;
    @unroll for (var four = 0u; four < 8u; four++) {
        let at = first + four;
        let words = (cells[at - COLUMN] >> vec4u(TILE)) | cells[at] | (cells[at + COLUMN] << vec4u(TILE));
        @unroll for (var nth = 0u; nth < 4u; nth++) {
            rows[4u * four + nth] = words[nth];
        }
    }
    var kept: array<u32, TILE>;
    @unroll for (var row = 0u; row < TILE; row++) {
        kept[row] = rows[row + HALO];
    }
    let recorded = select(0u, ALL, records);
    for (var generation = 0; generation < 4; generation++) {
        var above = summarise(rows[0]);
        var upper = summarise(rows[1]);
        @unroll for (var pair = 0u; pair < 15u; pair++) {
            let lower = summarise(rows[2u * pair + 2u]);
            let below = summarise(rows[2u * pair + 3u]);
            let stepped = next((generation & 1) == 1, above, upper, lower, below);
            rows[2u * pair + 1u] = stepped[0];
            rows[2u * pair + 2u] = stepped[1];
            above = lower;
            upper = below;
        }
        @unroll for (var row = 0u; row < TILE; row++) {
            kept[row] |= rows[row + HALO] & recorded;
        }
    }
    var changes: array<u32, 6>;
    var alive = vec4u(0);
    @unroll for (var four = 0u; four < 6u; four++) {
        const row = 4u * four;
        let before = vec4u(kept[row], kept[row + 1u], kept[row + 2u], kept[row + 3u]) & vec4u(OWN);
        let after = vec4u(rows[row + 4u], rows[row + 5u], rows[row + 6u], rows[row + 7u]) & vec4u(OWN);
        cells[first_word(1u - plane, x, y) / 4u + four] = select(after, before, records);
        let changed = select(after ^ before, before, records);
        changes[four] = changed.x | changed.y | changed.z | changed.w;
        alive |= after;
    }
    let anywhere = changes[0] | changes[1] | changes[2] | changes[3] | changes[4] | changes[5];
    return Visit(vec3u(changes[0], anywhere, changes[5]), any(alive != vec4u(0)));
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    me = id.x;
    let records = slots[me].stage == RECORDING;
    if !records && slots[me].stage != STEPPING {
        return;
    }
    let next_look = slots[me].next_look;
    var step = slots[me].step;
    var columns = slots[me].sets[step & 1u].columns;
    slots[me].sets[step & 1u].columns = 0u;
    var x = 0u;
    var rows = 0u;
    var woken = 0u;
    var needs_a_look = false;
    for (var visits = 1;; visits++) {
        let now = step & 1u;
        if rows == 0u {
            x = firstTrailingBit(columns);
            columns &= columns - 1u;
            rows = slots[me].sets[now].rows[x];
            slots[me].sets[now].rows[x] = 0u;
        }
        let y = firstTrailingBit(rows);
        rows &= rows - 1u;

        let tile = visit(now, x, y, records);
        let filled = u32(tile.is_occupied) << y;
        slots[me].sets[OCCUPIED].rows[x] = (slots[me].sets[OCCUPIED].rows[x] & ~(1u << y)) | filled;
        var trespass = filled & slots[me].sets[GUARDED].rows[x];
        @unroll for (var side = 0u; side < 3u; side++) {
            const edge = array(0xfu << HALO, OWN, 0xfu << TILE)[side];
            let three = select(vec3u(0), vec3u(1, 2, 4), (tile.changed & vec3u(edge)) != vec3u(0));
            let wakes = (three.x | three.y | three.z) << (y - 1u);
            if wakes != 0u {
                slots[me].sets[1u - now].rows[x + side - 1u] |= wakes;
                woken |= 1u << (x + side - 1u);
                trespass |= (wakes | woken) & RIM;
            }
        }
        needs_a_look |= trespass != 0u;

        if (rows | columns) == 0u {
            step++;
            needs_a_look |= woken == 0u || step == next_look;
            if records || needs_a_look || visits >= VISITS {
                break;
            }
            columns = woken;
            woken = 0u;
        }
    }
    slots[me].sets[step & 1u].columns = woken;
    if records {
        slots[me].stage = COUNTING;
    } else {
        slots[me].step = step;
        slots[me].stage = select(STEPPING, LOOKING, needs_a_look);
    }
}
