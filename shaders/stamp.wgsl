// The last dispatch of every compute pass. Metal reports work that its watchdog has killed as done, so the
// host compares this count with the number of passes that it submitted.

@group(0) @binding(0) var<storage, read_write> passes: u32;

@compute @workgroup_size(1)
fn stamp() {
    passes += 1u;
}
