// One generation a dispatch, and one texel an invocation.
//
// The host writes the rule, as two functions on rows of 64 cells:
//   summarise(west, east)  takes four neighbouring cells in each bit, as west.x, west.y, east.x and
//                          east.y, and returns what the rows around need to know of the middle two;
//   next(is_odd, above, upper, lower, below)  returns the two inner rows, a generation later.

// Summarises both rows of a texel.
fn survey(at: vec2i) -> array<Summary, 2> {
    let left = load(at - vec2i(1, 0));
    let own = load(at);
    let right = load(at + vec2i(1, 0));
    var west: array<Row, 2>;
    var east: array<Row, 2>;
    @unroll for (var plane = 0u; plane < PLANES; plane++) {
        let before = (own[plane].yw << vec2u(1)) | (left[plane].yw >> vec2u(31));
        let after = (own[plane].xz >> vec2u(1)) | (right[plane].xz << vec2u(31));
        @unroll for (var row = 0u; row < 2u; row++) {
            west[row][plane] = vec2u(before[row], own[plane][2u * row]);
            east[row][plane] = vec2u(own[plane][2u * row + 1u], after[row]);
        }
    }
    return array(summarise(west[0], east[0]), summarise(west[1], east[1]));
}

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let at = vec2i(id.xy);
    let own = survey(at);
    var texel = next(STARTS_ODD, survey(at - vec2i(0, 1))[1], own[0], own[1], survey(at + vec2i(0, 1))[0]);
    if HAS_WALLS {
        let inside = cells_within(at, vec2i(0), sheet.field_size);
        @unroll for (var plane = 0u; plane < PLANES; plane++) {
            texel[plane] &= inside;
        }
    }
    store(at, texel);
}
