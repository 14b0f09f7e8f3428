//! The network of a process that has the whole job to itself.

use crate::Network;

pub(super) struct Alone;

impl Network for Alone {
    fn rank(&self) -> usize {
        0
    }

    fn ranks(&self) -> usize {
        1
    }

    fn place_on_machine(&self) -> (usize, usize) {
        (0, 1)
    }

    fn send_and_receive(&self, _: Option<usize>, bytes: &[u8], from: Option<usize>) -> Vec<u8> {
        from.map(|_| bytes.into()).unwrap_or_default()
    }

    fn all_gather(&self, bytes: &[u8]) -> Vec<Vec<u8>> {
        vec![bytes.into()]
    }
}
