mod editing;
mod properties;
mod reading;
