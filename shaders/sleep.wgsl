// Finds the tiles of a sheet, 64 cells square, that the next 64 generations cannot change.
//
// The two textures hold the cells before and after a dispatch. Where they agree, in a tile and the
// eight around it, the next dispatches would write what is there already. So all that is empty, still
// or of a period that divides the kernel's depth can sleep.
//
// The halo is not what the kernel computed, but a copy. Near it, only empty tiles sleep.

@group(0) @binding(0) var first: texture_2d<u32>;
@group(0) @binding(1) var second: texture_2d<u32>;
@group(0) @binding(2) var<storage, read_write> is_asleep: array<u32>;
@group(0) @binding(3) var<storage, read_write> is_calm: array<u32>;

const TILE_ROWS = 32u * PLANES;

fn tile_count() -> vec2u {
    return (textureDimensions(first) + vec2u(0, TILE_ROWS - 1u)) / vec2u(1, TILE_ROWS);
}

@compute @workgroup_size(16, 8)
fn compare(@builtin(global_invocation_id) id: vec3u) {
    let tiles = tile_count();
    if any(id.xy >= tiles) {
        return;
    }
    let index = id.y * tiles.x + id.x;
    // The sheet's own cells may end part of the way through a tile.
    let is_near_halo = any(id.xy < vec2u(2)) || any(id.xy + 3u >= tiles);
    let end = min((id.y + 1u) * TILE_ROWS, textureDimensions(first).y);
    var row = select(id.y * TILE_ROWS, end, is_asleep[index] != 0u && !is_near_halo);
    for (; row < end; row++) {
        let one = textureLoad(first, vec2u(id.x, row), 0);
        if any(one != textureLoad(second, vec2u(id.x, row), 0)) || (is_near_halo && any(one != vec4u(0))) {
            break;
        }
    }
    is_calm[index] = u32(row == end);
}

@compute @workgroup_size(16, 8)
fn spread(@builtin(global_invocation_id) id: vec3u) {
    let tiles = tile_count();
    if any(id.xy >= tiles) {
        return;
    }
    var all_calm = 1u;
    @unroll for (var around = 0u; around < 9u; around++) {
        let tile = clamp(id.xy + vec2u(around % 3u, around / 3u), vec2u(1), tiles) - 1u;
        all_calm &= is_calm[tile.y * tiles.x + tile.x];
    }
    is_asleep[id.y * tiles.x + id.x] = all_calm;
}
