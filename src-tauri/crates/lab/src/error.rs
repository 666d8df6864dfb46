//! What can go wrong in installing, starting or using a lab.

/// The result of an operation on a lab.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failed operation on a lab. Its message is written for the user.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("The lab needs {}, and nothing was downloaded.", .0.join(", "))]
    Declined(Vec<&'static str>),
    #[error("The lab's programs could not be installed: {0}")]
    Install(String),
    #[error("{program} stopped while starting. Its log ends:\n{log}")]
    Exited { program: &'static str, log: String },
    #[error("{program} was not ready in time. Its log ends:\n{log}")]
    NotReady { program: &'static str, log: String },
    #[error("kubectl {arguments} failed: {message}")]
    Kubectl { arguments: String, message: String },
    #[error("The lab could not {step}: {cause}")]
    Step {
        step: String,
        #[source]
        cause: Box<dyn std::error::Error + Send + Sync>,
    },
}

/// Names the step that a lower-level error interrupted.
pub(crate) trait During<T> {
    fn during(self, step: &str) -> Result<T>;
}

impl<T, E: Into<Box<dyn std::error::Error + Send + Sync>>> During<T> for Result<T, E> {
    fn during(self, step: &str) -> Result<T> {
        self.map_err(|cause| Error::Step { step: step.to_owned(), cause: cause.into() })
    }
}
