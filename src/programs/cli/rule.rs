//! The arguments that give a rule.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::failure::UsageError;
use crate::base::platform::folder_of;
use crate::{Options, ReadOptions, RuleFolders, WrittenRule};

#[derive(Clone, Default, clap::Args)]
pub(super) struct RuleArgs {
    /// The rule [default: the pattern's, or Life]: B36/S23, 345/2/4, LifeHistory, WireWorld, R5,C0,S33-57,B34-45, a
    /// .rule file or its name; B3/S23:T640,480 also gives a grid
    #[arg(long)]
    pub rule: Option<String>,
    /// A folder of .rule files, tried before those in GPULIFE_RULES and Golly's; it may be given more than once
    #[arg(long, value_name = "DIR")]
    pub rules: Vec<PathBuf>,
}

impl RuleArgs {
    /// The file that `--rule` names, if it is a path.
    pub fn file(&self) -> Option<&Path> {
        let text = self.rule.as_deref()?;
        [text, text.rsplit_once(':').map_or(text, |(path, _)| path)].map(Path::new).into_iter().find(|it| it.is_file())
    }

    pub fn folders(&self) -> Result<RuleFolders> {
        self.folders_after(None)
    }

    fn folders_after(&self, first: Option<&Path>) -> Result<RuleFolders> {
        for folder in &self.rules {
            ensure!(
                folder.is_dir(),
                UsageError(format!("--rules takes a folder, and {} is not one", folder.display()))
            );
        }
        let folders = first.into_iter().chain(self.rules.iter().map(PathBuf::as_path));
        Ok(folders.fold(RuleFolders::default(), RuleFolders::with))
    }

    /// What `--rule` says. A name is also looked for beside `pattern`.
    pub fn written(&self, pattern: Option<&Path>) -> Result<Option<WrittenRule>> {
        let folders = self.folders_after(pattern.filter(|path| path.is_file()).map(folder_of))?;
        let found = self.rule.as_ref().map(|text| folders.find(text)).transpose();
        Ok(found.map_err(|error| UsageError(format!("--rule: {error}")))?)
    }

    /// How to read a pattern under the `rule` that [`Self::written`] found, within the memory that `options` allow.
    pub fn read_options(&self, rule: Option<WrittenRule>, options: &Options) -> Result<ReadOptions> {
        let read = ReadOptions::default().rule_folders(self.folders()?);
        Ok(read.memory(options.memory_limit()).rule(rule.map(|it| it.rule)).topology(rule.and_then(|it| it.topology)))
    }
}
