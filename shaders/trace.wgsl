// The two passes that bring the trace up to a new frame. `graphics/render/trace.rs` explains them, and has the same
// functions for the CPU. A test holds the two to the same shades.

struct Passes {
    offset: vec2f,
    ratio: f32,
    share_per_cell: f32,
    old_size: vec2u,
    size: vec2u,
    colouring: u32,
    frames_back: u32,
    is_near: u32,
    is_later: u32,
    keeps_keys: u32,
    keeps_empty_warm: u32,
    others_are_marks: u32,
    carries: u32,
    rates: vec2f,
    padding: vec2u,
}

struct Mark {
    now: u32,
    before: u32,
    warmth: u32,
    shade: u32,
}

const PLAIN = 0u;
const AGE = 1u;
const ACTIVITY = 2u;
const TRAILS = 3u;

const UNKNOWN = 0xffffu;
const FRESH = 0xffffu;
const FULL_WARMTH = 32768.0;
const MOST_CHANGE = 1.25;
const FADING = 1.0 / 255;

const GLOWS = 32u;
const TONES = 32u;
const HUES = 5u;
const LONE_TONE = 14.0;

@group(0) @binding(0) var<uniform> passes: Passes;
@group(0) @binding(1) var samples: texture_2d<u32>;
@group(0) @binding(2) var marks: texture_2d<u32>;

// Choices are made with `select`, and not with branches, for the reason that field.wgsl gives.

fn mark_at(place: vec2i, size: vec2u) -> Mark {
    let is_inside = all(vec2u(place) < size);
    let texel = select(vec2u(0), textureLoad(marks, select(vec2i(0), place, is_inside), 0).xy, is_inside);
    return Mark(texel.x & 0xffffu, texel.x >> 16u, texel.y & 0xffffu, texel.y >> 16u);
}

fn packed(mark: Mark) -> vec4u {
    return vec4u(mark.now | (mark.before << 16u), mark.warmth | (mark.shade << 16u), 0, 0);
}

fn counts_of(sample: u32) -> vec2f {
    return vec2f(decode(sample & 0xffffu), decode(sample >> 16u));
}

fn key_of(sample: u32) -> u32 {
    return select(encode(dot(counts_of(sample), vec2f(2, 1))), sample, passes.is_near == 1u);
}

fn steady_key(mark: Mark) -> u32 {
    return select(max(mark.now, mark.before), mark.now, mark.before == UNKNOWN);
}

@fragment
fn carry(@builtin(position) pixel: vec4f) -> @location(0) vec4u {
    let now = key_of(textureLoad(samples, vec2i(pixel.xy), 0).x);
    let place = vec2i(clamp(floor(pixel.xy * passes.ratio + passes.offset), vec2f(-1), vec2f(1e9)));
    let old = mark_at(place, passes.old_size);
    let has_key = all(vec2u(place) < passes.old_size) & (passes.keeps_keys == 1u);
    let stays_warm = (passes.keeps_keys == 0u) & ((now != 0u) | (passes.keeps_empty_warm == 1u));
    let fresh = Mark(now, UNKNOWN, select(0u, old.warmth, stays_warm), FRESH);
    return select(packed(fresh), packed(old), has_key & ((passes.is_later == 1u) | (old.now == now)));
}

fn warmth_after(old: Mark, key: u32) -> f32 {
    let warmth = f32(old.warmth) / FULL_WARMTH;
    let is_near = passes.is_near == 1u;
    let then = select(select(old.before, old.now, passes.frames_back == 1u), UNKNOWN, passes.frames_back == 0u);
    let weights = vec2f(decode(then), decode(key));
    let far_change = 0.56 * abs(weights.y - weights.x) * inverseSqrt(max(max(weights.x, weights.y), 1));
    let measured = select(min(far_change, MOST_CHANGE), select(0, MOST_CHANGE, then != key), is_near);
    let change = select(measured, warmth, then == UNKNOWN);
    let activity = mix(warmth, change, select(passes.rates.y, passes.rates.x, change > warmth));

    let is_renewed_near = select(old.now != 0u, key != old.now, passes.colouring == AGE);
    let is_renewed = select((then != UNKNOWN) & (then != key), is_renewed_near, is_near);
    let faded = select(max(warmth - FADING, 0), 1, is_renewed);
    return select(select(faded, activity, passes.colouring == ACTIVITY), 0, passes.colouring == PLAIN);
}

fn tone(share: f32, loneliness: f32) -> u32 {
    let empty = 1 - share;
    let lone = mix(f32(TONES - 1u), LONE_TONE, empty * empty * empty);
    return u32(mix(22 * sqrt(share), lone, loneliness) + 0.5);
}

fn glow_of_fire(warmth: f32, nearby: f32, has_cells: bool) -> f32 {
    let own = warmth * (0.42 + 2.7 * nearby * max(1 - 1.1 * nearby, 0));
    return min(own + select(0, 0.22 * nearby * max(1 - warmth, 0), has_cells), 1);
}

// The steady weight and the warmth of a neighbour.
fn neighbour(place: vec2i) -> vec2f {
    let mark = mark_at(place, passes.size);
    return vec2f(decode(steady_key(mark)), f32(mark.warmth) / FULL_WARMTH);
}

@fragment
fn update(@builtin(position) pixel: vec4f) -> @location(0) vec4u {
    let place = vec2i(pixel.xy);
    let sample = textureLoad(samples, place, 0).x;
    var mark = mark_at(place, passes.size);
    if (passes.is_later == 1u) & (mark.shade != FRESH) {
        let now = key_of(sample);
        mark = Mark(now, mark.now, u32(warmth_after(mark, now) * FULL_WARMTH), 0);
    }
    let warmth = f32(mark.warmth) / FULL_WARMTH;
    let is_plain = passes.colouring == PLAIN;
    var glow = min(warmth, 1);
    glow = select(glow, 1 - log2(256 - 255 * glow) / 8, passes.colouring == AGE);

    let nearby = (neighbour(place + vec2i(2, 1)) + neighbour(place + vec2i(-1, 2)) + neighbour(place + vec2i(-2, -1))
        + neighbour(place + vec2i(1, -2))) / 4;
    let fire = glow_of_fire(warmth, nearby.y, steady_key(mark) != 0u);
    glow = select(glow, fire, (passes.colouring == ACTIVITY) & (passes.is_near == 0u));

    var counts = counts_of(sample);
    counts.y = select(counts.y, 0, (passes.others_are_marks == 1u) & (counts.x > 0));
    let weight = decode(select(mark.now, steady_key(mark), (warmth < 0.02) & !is_plain));
    let alone = max(1 - nearby.x / max(weight, 1), 0);
    let loneliness = select(alone * alone * alone * alone, 1, is_plain);
    let share = min(select(weight / 2, counts.x + counts.y, is_plain) * passes.share_per_cell, 1);
    let hue = u32(counts.y / max(counts.x + counts.y, 1) * f32(HUES - 1u) + 0.5);
    let far_base = select(1u + TONES * hue + tone(share, loneliness), 0u, weight == 0);

    mark.shade = select(far_base, sample, passes.is_near == 1u) * GLOWS + u32(glow * f32(GLOWS - 1u) + 0.5);
    return packed(mark);
}
