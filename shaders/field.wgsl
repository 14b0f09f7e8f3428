// Draws the samples of a picture. From near, a pixel averages the cells under it, for clean edges at any scale. From
// afar it shows one sample, so that a lone cell is not spread thin. One of the states_by_*.wgsl files adds `state_colour`.

struct View {
    // From pixels to samples: the place of the top-left corner, and the steps across and down.
    origin: vec2f,
    across: vec2f,
    down: vec2f,
    raster_size: vec2f,
    // The edges of a bounded grid, in samples.
    grid: vec4f,
    // Pixels a sample, the strength of the grid lines, and the last state.
    scale: f32,
    line_strength: f32,
    last_state: f32,
    flags: u32,
    // In pixels.
    icon_side: f32,
    // How much the states above 1 count in a sample that has live cells: nothing, if they are marks.
    weight_beside_life: f32,
    // How many cells the first sample is past a major line.
    past_major_line: vec2f,
    outside: vec4f,
    dead: vec4f,
    line: vec4f,
    major_line: vec4f,
    alive: vec4f,
    second: vec4f,
    faded: vec4f,
    hot: vec4f,
    // From afar: a lone cell and a full square, in state 1 and in the others.
    lone: vec4f,
    full: vec4f,
    lone_other: vec4f,
    full_other: vec4f,
}

const MAJOR_SPACING = 10.0;

const HOLDS_STATES = 1u;
const IS_HEXAGONAL = 2u;
const TARGET_IS_LINEAR = 4u;

@group(0) @binding(0) var<uniform> view: View;
// The second channel, where there is one, is the heat from activity.wgsl.
@group(0) @binding(1) var samples: texture_2d<u32>;

// No branch may depend on uniforms alone: lavapipe 22 then compiles the shader anew at each change of
// view, and leaks it. So those conditions also test something that is always true.
fn has(flag: u32) -> bool {
    return (view.flags & flag) != 0u;
}

// The colour of the sample at `place`, nearest to the point `at`.
fn colour_of(place: vec2f, at: vec2f) -> vec3f {
    var sample = vec2u(0);
    if all(place >= vec2f(0)) && all(place < view.raster_size) {
        sample = textureLoad(samples, vec2i(place), 0).xy;
    }
    let heat = f32(sample.y) / 255;
    let glow = select(mix(view.faded.rgb, view.dead.rgb, 0.25), view.hot.rgb, sample.x != 0u);
    return mix(plain_colour(place, at, sample.x), glow, heat);
}

// palette.rs does the same for image files.
fn plain_colour(place: vec2f, at: vec2f, value: u32) -> vec3f {
    if value == 0u {
        let is_in_grid = all(place + 1 > view.grid.xy) && all(place < view.grid.zw);
        return select(view.outside.rgb, view.dead.rgb, is_in_grid);
    }
    if has(HOLDS_STATES) & (value > 0u) {
        return state_colour(value, at - place);
    }
    let shares = vec2f(vec2u(value & 0xffffu, value >> 16u)) / 4096;
    let others = shares.y * select(1, view.weight_beside_life, shares.x > 0);
    let hue = others / (shares.x + others);
    // The curve is steep at first, because ash and soups are all under half alive.
    let empty = 1 - min(shares.x + others, 1);
    let lone = mix(view.lone.rgb, view.lone_other.rgb, hue);
    return mix(mix(view.full.rgb, view.full_other.rgb, hue), lone, empty * empty * empty);
}

// What a pixel covers. Every shape of cell gives one, so that there is only one copy of the costly `colour_of` for each of
// four samples: a software adapter runs all the branches of a shader.
struct Cover {
    first: vec2f,
    // Of the next column of samples, and of the next row.
    share: vec2f,
    // Its alpha is how much of the pixel it takes.
    line: vec4f,
}

fn squares(at: vec2f) -> Cover {
    let footprint = min(1 / view.scale, 1);
    let start = at - footprint / 2;
    let first = floor(start);
    let share = saturate((start + footprint - first - 1) / footprint);
    // A line takes the first pixel of each cell.
    let shifted = at + footprint / 16;
    let starts_cell = fract(shifted) * view.scale < vec2f(1);
    let is_line = any(starts_cell) && all(at >= view.grid.xy) && all(at < view.grid.zw + footprint);
    let is_tenth = fract((floor(shifted) + view.past_major_line + 0.5) / MAJOR_SPACING) < vec2f(1 / MAJOR_SPACING);
    let line = select(view.line.rgb, view.major_line.rgb, any(starts_cell & is_tenth));
    return Cover(first, share, vec4f(line, select(0, view.line_strength, is_line)));
}

// A pixel belongs to the nearest centre, and is on a line when the second nearest is as near.
fn hexagons(at: vec2f) -> Cover {
    let first = floor(at - 0.5);
    var nearest = first;
    var squared = vec2f(9);
    for (var corner = 0; corner < 4; corner++) {
        let place = first + vec2f(vec2i(corner & 1, corner >> 1u));
        let away = at - place - 0.5;
        let own = dot(away, away) - away.x * away.y;
        nearest = select(nearest, place, own < squared.x);
        squared = vec2f(min(own, squared.x), clamp(own, squared.x, squared.y));
    }
    let on_line = saturate(1.1 - (squared.y - squared.x) / 2 * view.scale);
    let is_in_grid = all(nearest >= view.grid.xy) && all(nearest < view.grid.zw);
    return Cover(nearest, vec2f(0), vec4f(view.line.rgb, select(0, on_line * view.line_strength, is_in_grid)));
}

@fragment
fn shade(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let at = view.origin + pixel.x * view.across + pixel.y * view.down;
    var cover: Cover;
    if (view.scale < 2) & (pixel.x > 0) {
        cover.first = floor(at);
    } else if has(IS_HEXAGONAL) & has(HOLDS_STATES) & (view.scale >= 3) & (pixel.x > 0) {
        cover = hexagons(at);
    } else {
        cover = squares(at);
    }
    var colour = colour_of(cover.first, at);
    if any(cover.share > vec2f(0)) {
        let upper = mix(colour, colour_of(cover.first + vec2f(1, 0), at), cover.share.x);
        let lower = mix(colour_of(cover.first + vec2f(0, 1), at), colour_of(cover.first + 1, at), cover.share.x);
        colour = mix(upper, lower, cover.share.y);
    }
    colour = mix(colour, cover.line.rgb, cover.line.a);
    return vec4f(select(colour, pow(colour, vec3f(2.2)), has(TARGET_IS_LINEAR)), 1);
}
