//! The components that come with FATE 1.11 and 2.2. A party may have registered more.

use super::job::{Component, JobFormat};

/// One of FATE's own components.
#[derive(Debug)]
pub struct Builtin {
    pub name: &'static str,
    /// The roles in which it can run.
    pub roles: &'static [&'static str],
    /// The roles without which it cannot train.
    pub needs: &'static [&'static str],
    /// Empty in 1.x, where a job names the outputs itself.
    pub stages: &'static [Stage],
    /// Separated by spaces; empty in 1.x.
    parameters: &'static str,
}

/// What a 2.x component takes and gives in one stage.
#[derive(Debug)]
pub struct Stage {
    pub name: &'static str,
    pub required: &'static [&'static str],
    pub optional: &'static [&'static str],
    pub outputs: &'static [&'static str],
}

impl Builtin {
    pub fn all(format: JobFormat) -> &'static [Self] {
        match format {
            JobFormat::Dag => DAG,
            JobFormat::Dsl => DSL,
        }
    }

    pub fn find(format: JobFormat, module: &str) -> Option<&'static Self> {
        Self::all(format).iter().find(|builtin| builtin.name == module)
    }

    /// `None` also where another provider supplies a component of that name.
    pub fn of(format: JobFormat, component: &Component) -> Option<&'static Self> {
        Self::find(format, &component.module).filter(|_| !component.has_other_provider)
    }

    pub fn stage(&self, name: &str) -> Option<&'static Stage> {
        self.stages.iter().find(|stage| stage.name == name)
    }

    pub fn parameters(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.parameters.split_whitespace()
    }

    /// What FATE 2.0 calls an input or output that 2.1 calls `name`.
    pub fn name_in_2_0(&self, name: &'static str) -> &'static str {
        match (self.name, name) {
            ("evaluation", "input_datas") => "input_data",
            ("union", "input_datas") => "input_data_list",
            ("homo_lr", "warm_start_model") => "train_input_model",
            ("homo_lr", "output_model") => "train_output_model",
            ("homo_lr", "input_model") => "predict_input_model",
            ("hetero_nn" | "homo_nn", "test_output_data") => "predict_data_output",
            ("hetero_nn" | "homo_nn" | "hetero_secureboost", _) => match name {
                "train_output_data" => "train_data_output",
                "output_model" => "train_model_output",
                "warm_start_model" => "train_model_input",
                "input_model" => "predict_model_input",
                _ => name,
            },
            _ => name,
        }
    }

    const fn needing(self, needs: Names) -> Self {
        Self { needs, ..self }
    }
}

/// A provider is written `name`, `name@version` or `name:version@device`.
pub(super) fn is_other_provider(provider: &str) -> bool {
    !matches!(provider.split([':', '@']).next(), Some("" | "*" | "fate" | "fate_flow"))
}

type Names = &'static [&'static str];

const PAIR: Names = &["guest", "host"];
const TRIO: Names = &["guest", "host", "arbiter"];
const LOCAL: Names = &["local"];

const fn stage(name: &'static str, required: Names, optional: Names, outputs: Names) -> Stage {
    Stage { name, required, optional, outputs }
}

const fn plain(required: Names, outputs: Names) -> Stage {
    stage("default", required, &[], outputs)
}

const TRAINED: Names = &["train_output_data", "output_model"];
const FIT: Stage = stage("train", &["train_data"], &[], TRAINED);
const TRAIN: Stage = stage("train", &["train_data"], &["validate_data", "warm_start_model"], TRAINED);
const SELECT: Stage = stage("train", &["train_data"], &["input_models"], &["train_output_data", "train_output_model"]);
const PREDICT: Stage = stage("predict", &["test_data", "input_model"], &[], &["test_output_data"]);
const CROSS_VALIDATE: Stage = stage("cross_validation", &["cv_data"], &[], &["cv_output_datas"]);
const LEARNER: &[Stage] = &[TRAIN, PREDICT, CROSS_VALIDATE];

const fn task(name: &'static str, roles: Names, stages: &'static [Stage], parameters: &'static str) -> Builtin {
    Builtin { name, roles, needs: &[], stages, parameters }
}

const fn module(name: &'static str, roles: Names) -> Builtin {
    task(name, roles, &[], "")
}

const DAG: &[Builtin] = &[
    task(
        "coordinated_linr",
        TRIO,
        LEARNER,
        "learning_rate_scheduler epochs batch_size optimizer tol early_stop init_param he_param \
         floating_point_precision cv_param metrics output_cv_data",
    )
    .needing(TRIO),
    task(
        "coordinated_lr",
        TRIO,
        LEARNER,
        "learning_rate_scheduler epochs batch_size optimizer floating_point_precision tol early_stop he_param \
         init_param threshold cv_param metrics output_cv_data",
    )
    .needing(TRIO),
    task(
        "data_split",
        PAIR,
        &[plain(&["input_data"], &["train_output_data", "validate_output_data", "test_output_data"])],
        "train_size validate_size test_size stratified random_state hetero_sync",
    ),
    task(
        "dataframe_transformer",
        &["local", "guest", "host"],
        &[plain(&["table"], &["dataframe_output"])],
        "namespace name site_name",
    ),
    task(
        "evaluation",
        PAIR,
        &[plain(&["input_datas"], &[])],
        "default_eval_setting metrics predict_column_name label_column_name",
    ),
    task(
        "feature_correlation",
        PAIR,
        &[plain(&["input_data"], &["output_model"])],
        "local_only calc_local_vif skip_col use_anonymous",
    ),
    task("feature_scale", PAIR, &[FIT, PREDICT], "method feature_range scale_col scale_idx strict_range use_anonymous"),
    task(
        "hetero_feature_binning",
        PAIR,
        &[FIT, PREDICT],
        "method n_bins split_pt_dict bin_col bin_idx category_col category_idx use_anonymous transform_method \
         skip_metrics local_only relative_error adjustment_factor he_param",
    ),
    task(
        "hetero_feature_selection",
        PAIR,
        &[SELECT, PREDICT],
        "method select_col iv_param statistic_param manual_param keep_one use_anonymous",
    ),
    task("hetero_nn", PAIR, &[TRAIN, PREDICT], "runner_module runner_class runner_conf source").needing(PAIR),
    task(
        "hetero_secureboost",
        PAIR,
        LEARNER,
        "num_trees learning_rate max_depth complete_secure max_bin objective num_class goss goss_start_iter \
         top_rate other_rate l1 l2 min_impurity_split min_sample_split min_leaf_node min_child_weight gh_pack \
         split_info_pack hist_sub he_param cv_param output_cv_data",
    )
    .needing(PAIR),
    task(
        "homo_lr",
        TRIO,
        &[TRAIN, PREDICT],
        "learning_rate_scheduler epochs batch_size optimizer init_param threshold ovr label_num",
    )
    .needing(&["arbiter"]),
    task("homo_nn", TRIO, &[TRAIN, PREDICT], "runner_module runner_class runner_conf source"),
    task("psi", PAIR, &[plain(&["input_data"], &["output_data"])], "protocol curve_type").needing(PAIR),
    task("reader", TRIO, &[plain(&[], &["output_data"])], "name namespace"),
    task("sample", PAIR, &[plain(&["input_data"], &["output_data"])], "replace frac n random_state hetero_sync"),
    task(
        "sshe_linr",
        PAIR,
        LEARNER,
        "epochs batch_size tol early_stop learning_rate reveal_every_epoch init_param threshold reveal_loss_freq \
         cv_param metrics output_cv_data",
    )
    .needing(PAIR),
    task(
        "sshe_lr",
        PAIR,
        LEARNER,
        "epochs batch_size tol early_stop learning_rate reveal_every_epoch init_param threshold reveal_loss_freq \
         cv_param metrics output_cv_data",
    )
    .needing(PAIR),
    task(
        "statistics",
        PAIR,
        &[plain(&["input_data"], &["output_model"])],
        "metrics ddof bias relative_error skip_col use_anonymous",
    ),
    task("toy_example", PAIR, &[plain(&[], &["output_data", "json_model_output"])], "data_num partition").needing(PAIR),
    task("union", PAIR, &[plain(&["input_datas"], &["output_data"])], ""),
];

const DSL: &[Builtin] = &[
    module("ApiReader", PAIR),
    module("CacheLoader", PAIR),
    module("ColumnExpand", PAIR),
    module("CustNN", TRIO),
    module("DataIO", PAIR),
    module("DataStatistics", PAIR),
    module("DataTransform", PAIR),
    module("Download", LOCAL),
    module("Evaluation", TRIO),
    module("FTL", PAIR).needing(PAIR),
    module("FeatureImputation", PAIR),
    module("FeatureScale", PAIR),
    module("FederatedSample", PAIR),
    module("FeldmanVerifiableSum", PAIR),
    module("HeteroDataSplit", PAIR),
    module("HeteroFastSecureBoost", PAIR).needing(PAIR),
    module("HeteroFeatureBinning", PAIR),
    module("HeteroFeatureSelection", PAIR),
    module("HeteroKmeans", TRIO).needing(TRIO),
    module("HeteroLR", TRIO).needing(TRIO),
    module("HeteroLinR", TRIO).needing(TRIO),
    module("HeteroNN", PAIR).needing(PAIR),
    module("HeteroPearson", PAIR),
    module("HeteroPoisson", TRIO).needing(TRIO),
    module("HeteroSSHELR", PAIR).needing(PAIR),
    module("HeteroSSHELinR", PAIR).needing(PAIR),
    module("HeteroSecureBoost", PAIR).needing(PAIR),
    module("HomoDataSplit", PAIR),
    module("HomoFeatureBinning", TRIO),
    module("HomoLR", TRIO).needing(&["arbiter"]),
    module("HomoNN", TRIO),
    module("HomoOneHotEncoder", TRIO),
    module("HomoSecureBoost", TRIO).needing(&["arbiter"]),
    module("HomoSecureboost", TRIO).needing(&["arbiter"]),
    module("Intersection", PAIR).needing(PAIR),
    module("LabelTransform", PAIR),
    module("LocalBaseline", PAIR),
    module("ModelLoader", TRIO),
    module("ModelRestore", LOCAL),
    module("ModelStore", LOCAL),
    module("OneHotEncoder", PAIR),
    module("PSI", PAIR),
    module("PositiveUnlabeled", PAIR),
    module("Reader", PAIR),
    module("SPDZTest", PAIR),
    module("SampleWeight", PAIR),
    module("Scorecard", PAIR),
    module("SecureAddExample", PAIR).needing(PAIR),
    module("SecureInformationRetrieval", PAIR),
    module("Union", PAIR),
    module("Upload", LOCAL),
    module("Writer", &["guest", "host", "local"]),
];
