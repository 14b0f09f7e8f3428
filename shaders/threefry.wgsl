// Threefry-2x32-20 (Salmon, Moraes, Dror and Shaw, 2011).
fn threefry(counter: vec2u, key: vec2u) -> vec2u {
    const ROTATIONS = array(13u, 15u, 26u, 6u, 17u, 29u, 16u, 24u);
    let keys = vec3u(key, 0x1bd11bdau ^ key.x ^ key.y);
    var state = counter + keys.xy;
    @unroll for (var group = 0u; group < 5u; group++) {
        @unroll for (var nth = 0u; nth < 4u; nth++) {
            const rotation = ROTATIONS[group % 2u * 4u + nth];
            state.x += state.y;
            state.y = ((state.y << rotation) | (state.y >> (32u - rotation))) ^ state.x;
        }
        state += vec2u(keys[(group + 1u) % 3u], keys[(group + 2u) % 3u] + group + 1u);
    }
    return state;
}
