// One triangle that covers the whole target. Every render shader starts with this file.

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4 - 1, 0, 1);
}
