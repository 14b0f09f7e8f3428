// One generation of a rule with many states, by asking its decision tree about each cell. An invocation takes a texel.
//
// The host defines PLACES, the cells that the tree asks about, in order: 0 to 8 are three rows of three.

// A node has an entry for each state: the next node, or after the last question the answer. Reading an entry is a
// trip to memory. To save trips, a second table follows from SHORT_CUT on. It says where the first AT_ONCE questions
// lead, for each number that the digits of their cells make together.
@group(1) @binding(0) var<storage, read> entries: array<u32>;

alias Digits = array<u32, PLANES>;

// The even or the odd cells of a row, or the cells that are `east` of them.
fn cells_at(at: vec2i, y: i32, is_odd: bool, east: i32) -> Digits {
    let x = i32(is_odd) + east;
    let own = load(at + vec2i(0, y >> 1u));
    let beside = load(at + vec2i(x >> 1u, y >> 1u));
    var digits: Digits;
    @unroll for (var plane = 0u; plane < PLANES; plane++) {
        let row = select(own[plane].xy, own[plane].zw, (y & 1) == 1);
        let other = select(beside[plane].xy, beside[plane].zw, (y & 1) == 1);
        let inside = select(row.x, row.y, x == 1);
        digits[plane] = select(select(inside, (row.y << 1u) | (other.y >> 31u), x < 0), (row.x >> 1u) | (other.x << 31u), x > 1);
    }
    return digits;
}

fn next_word(at: vec2i, row: i32, is_odd: bool) -> Digits {
    var asked: array<Digits, QUESTIONS>;
    var any = 0u;
    @unroll for (var question = 0u; question < QUESTIONS; question++) {
        const place = PLACES[question];
        asked[question] = cells_at(at, row + place / 3 - 1, is_odd, place % 3 - 1);
        @unroll for (var plane = 0u; plane < PLANES; plane++) {
            any |= asked[question][plane];
        }
    }
    // Four cells at a time, a byte to each. Empty space stays empty.
    var next: Digits;
    var due = any | (any >> 16u);
    due = (due | (due >> 8u)) & 0xffu;
    while due != 0u {
        let bit = firstTrailingBit(due);
        due &= due - 1u;
        var nodes = vec4u(SHORT_CUT);
        @unroll for (var question = 0u; question < QUESTIONS; question++) {
            var states = 0u;
            @unroll for (var plane = 0u; plane < PLANES; plane++) {
                states |= ((asked[question][plane] >> bit) & 0x01010101u) << plane;
            }
            const shift = select(0u, PLANES * question, question < AT_ONCE);
            nodes += ((vec4u(states) >> vec4u(0, 8, 16, 24)) & vec4u(0xff)) << vec4u(shift);
            if question + 1u >= AT_ONCE {
                nodes = vec4u(entries[nodes.x], entries[nodes.y], entries[nodes.z], entries[nodes.w]);
            }
        }
        let states = nodes.x | (nodes.y << 8u) | (nodes.z << 16u) | (nodes.w << 24u);
        @unroll for (var plane = 0u; plane < PLANES; plane++) {
            next[plane] |= ((states >> plane) & 0x01010101u) << bit;
        }
    }
    return next;
}

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let at = vec2i(id.xy);
    var texel: Texel;
    // A loop, so that only one row's cells are in registers at a time. Its two words share their loads.
    for (var row = 0; row < 2; row++) {
        let even = next_word(at, row, false);
        let odd = next_word(at, row, true);
        @unroll for (var plane = 0u; plane < PLANES; plane++) {
            texel[plane] = vec4u(texel[plane].zw, even[plane], odd[plane]);
        }
    }
    if HAS_WALLS {
        let inside = cells_within(at, vec2i(0), sheet.field_size);
        @unroll for (var plane = 0u; plane < PLANES; plane++) {
            texel[plane] &= inside;
        }
    }
    store(at, texel);
}
