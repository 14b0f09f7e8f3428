//! Soup search.

use std::time::Duration;

use gpulife::{CancelToken, Search, SoupSymmetry};
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::document::{Document, Rule};
use crate::errors::{self, invalid};
use crate::work::{Options, interruptibly};

#[pyclass(frozen, module = "gpulife._native")]
pub struct Findings(gpulife::Findings);

#[pymethods]
impl Findings {
    /// The text of a result file.
    fn to_json(&self) -> PyResult<String> {
        let mut text = Vec::new();
        self.0.write(&mut text)?;
        String::from_utf8(text).map_err(invalid)
    }

    fn soup(&self, number: u64) -> Document {
        Document(gpulife::Document::new(self.0.soup(number)))
    }
}

/// Appends the findings to `results`, even if the search ends early with an exception.
#[pyfunction]
pub fn search(
    results: &Bound<PyList>,
    soups: u64,
    seed: u64,
    root: Option<&str>,
    symmetry: &str,
    rule: &Rule,
    options: &Options,
) -> PyResult<()> {
    if rule.0.topology.is_some() {
        return Err(invalid("a search runs on the plane, so its rule takes no grid"));
    }
    let search =
        root.map_or_else(|| Search::new(rule.0.rule, seed, soups), |root| Search::with_root(rule.0.rule, root, soups));
    let (search, token) = (search.symmetry(symmetry.parse::<SoupSymmetry>().map_err(invalid)?), CancelToken::default());
    let library = options.library.clone().cancel_token(token.clone());
    let mut findings = search.no_findings();
    let complete = || findings.complete(.., &library, Duration::MAX, |_| ()).map_err(errors::of_engine);
    let outcome = interruptibly(results.py(), options.threads, &token, complete);
    results.append(Findings(findings)).and(outcome)
}

#[pyfunction]
pub fn common_name(apgcode: &str, rule: &Rule) -> Option<&'static str> {
    gpulife::common_name(apgcode, rule.0.rule)
}
