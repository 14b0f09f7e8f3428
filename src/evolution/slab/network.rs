//! How the processes that share a grid reach each other.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::SlabError;

/// The processes, or *ranks*, of one job. `gpulife-mpi` implements this with MPI.
///
/// Only the thread that calls a [`Slab`](super::Slab) uses it. A network that breaks must end the job itself.
pub trait Network {
    /// This process's number, from 0.
    fn rank(&self) -> usize;

    /// How many processes there are.
    fn ranks(&self) -> usize;

    /// This process's number among those on its machine, and how many those are.
    fn place_on_machine(&self) -> (usize, usize);

    /// Sends `bytes` to one rank, and meanwhile receives what another sends here. Either can be left out.
    fn send_and_receive(&self, to: Option<usize>, bytes: &[u8], from: Option<usize>) -> Vec<u8>;

    /// Every rank calls this, and each gets the bytes of all, in the order of their numbers.
    fn all_gather(&self, bytes: &[u8]) -> Vec<Vec<u8>>;
}

impl dyn Network + '_ {
    /// Every rank calls this with the outcome of some work of its own, so that none goes on to wait for one that has
    /// failed. The first rank with an error keeps it, and all others get [`SlabError::Elsewhere`].
    pub fn agree<T, E: From<SlabError>>(&self, outcome: Result<T, E>) -> Result<T, E> {
        match self.first_where(outcome.is_err()) {
            Some(rank) if rank != self.rank() => Err(SlabError::Elsewhere(rank).into()),
            _ => outcome,
        }
    }

    /// The first rank that passes true.
    fn first_where(&self, is_so: bool) -> Option<usize> {
        self.all_gather(if is_so { &[1] } else { &[] }).iter().position(|answer| !answer.is_empty())
    }

    pub(super) fn min_of_all(&self, number: u64) -> u64 {
        let read = |bytes: Vec<u8>| bytes.try_into().map_or(0, u64::from_le_bytes);
        self.all_gather(&number.to_le_bytes()).into_iter().map(read).min().unwrap_or(number)
    }

    /// The `value` of every rank.
    pub(crate) fn values_of_all<T: Serialize + DeserializeOwned>(&self, value: &T) -> Result<Vec<T>, SlabError> {
        let all = self.all_gather(&serde_json::to_vec(value).unwrap_or_default());
        self.agree(all.iter().map(|bytes| serde_json::from_slice(bytes).map_err(|_| SlabError::Garbled)).collect())
    }
}
