//! The rules of a job, as the manual lists them.

qd_model::rules! {
    FORMAT: Error "fate.job.format" "The document is not a whole job: a DAG with its `schema_version`, or a DSL with its runtime conf. Or it is too large to check.";
    VERSION: Error "fate.job.version" "The job is written for another version of FATE than the one that it goes to.";
    SHAPE: Error "fate.job.shape" "A field of a job is a list, a map or text where FATE-Flow wants another, or is one that it refuses.";
    PARTY: Error "fate.job.party" "A party's role or id is not valid, is listed twice, or is not among the job's parties.";
    ROLE: Error "fate.job.role" "A component lacks a role that it needs, or is given one in which it cannot run.";
    COMPONENT: Error "fate.job.component" "The job has no component, or one has no module or a name that FATE refuses.";
    STAGE: Error "fate.job.stage" "A task has no stage, or one that its component lacks.";
    INPUT_UNKNOWN: Error "fate.job.input-unknown" "An input names a component or an output that is not there.";
    INPUT_MISSING: Error "fate.job.input-missing" "An input that a component needs does not reach it at one of its parties.";
    CIRCLE: Error "fate.job.circle" "Components take their inputs from each other, so none can start.";
    PARAMETER: Error "fate.job.parameter" "A parameter is missing or out of range, or is set for a party that does not run its task.";
    TABLE_UNNAMED: Error "fate.job.table-unnamed" "A reader does not say which table a party reads.";
    TABLE_MISSING: Error "fate.job.table-missing" "In Review, FATE-Flow has no table of that namespace and name.";
    COMPONENT_UNKNOWN: Warning "fate.job.component-unknown" "A component does not come with FATE, so every party must have registered it.";
    IGNORED: Warning "fate.job.ignored" "FATE does not read a parameter or an input of this name, or settings apply to no component or party.";
    TABLE_UNFIT: Warning "fate.job.table-unfit" "A table lacks the label that the job learns from, or is not a dataframe.";
    TABLE_UNCHECKED: Warning "fate.job.table-unchecked" "In Review, FATE-Flow did not say whether it has a table.";
    OTHER_PARTY: Warning "fate.job.other-party" "The job goes to the FATE-Flow of a party that takes no part in it, or in 1.x is not its initiator.";
}
