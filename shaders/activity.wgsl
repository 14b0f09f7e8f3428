// Pairs each new sample with its heat: 255 if it differs from the last picture's, and then fading.
// It works on the picture, not on the field, so its cost does not depend on the engine or the grid.

struct Last {
    // Where the new picture's first sample is in the last one.
    offset: vec2i,
    size: vec2u,
    is_older: u32,
    padding: u32,
    more_padding: vec2u,
}

@group(0) @binding(0) var<uniform> last: Last;
@group(0) @binding(1) var samples: texture_2d<u32>;
@group(0) @binding(2) var last_samples: texture_2d<u32>;

@fragment
fn shade(@builtin(position) pixel: vec4f) -> @location(0) vec4u {
    let value = textureLoad(samples, vec2i(pixel.xy), 0).x;
    let before = vec2i(pixel.xy) + last.offset;
    if any(vec2u(before) >= last.size) {
        return vec4u(value, 0, 0, 0);
    }
    let old = textureLoad(last_samples, before, 0).xy;
    let heat = select(old.y * 7u / 8u, 255u, old.x != value);
    return vec4u(value, select(old.y, heat, last.is_older != 0u), 0, 0);
}
