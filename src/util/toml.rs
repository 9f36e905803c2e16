//! TOML files, with the line of each fault.

use std::str::FromStr;

use serde::de::DeserializeOwned;
use toml::{Spanned, Value};

use super::words::quote;
use crate::error::{Error, Result, error};

/// A setting as it was written.
pub(crate) type Setting = Spanned<Value>;

#[derive(Clone, Copy)]
pub(crate) struct Document<'a> {
    pub(crate) name: &'a str,
    pub(crate) text: &'a str,
}

impl Document<'_> {
    pub(crate) fn parse<T: DeserializeOwned>(self) -> Result<T> {
        toml::from_str(self.text).map_err(|cause| {
            let message = cause.message().replace('\n', "; ").replace(" field `", " key `");
            self.place(cause.span().map_or(0, |span| span.start), error!(Input, "{message}"))
        })
    }

    /// Says that an error arose at this byte.
    pub(crate) fn place(self, at: usize, cause: Error) -> Error {
        cause.on_line(
            self.name,
            self.text.bytes().take(at).filter(|&byte| byte == b'\n').count() + 1,
        )
    }

    /// Reads a setting as the command line would read its text. A list is joined with commas.
    pub(crate) fn read<T>(
        self,
        key: &str,
        setting: &Setting,
        read: impl FnOnce(&str) -> Result<T>,
    ) -> Result<T> {
        fn text(value: &Value) -> Option<String> {
            match value {
                Value::String(text) => Some(text.clone()),
                Value::Integer(number) => Some(number.to_string()),
                Value::Float(number) => Some(number.to_string()),
                Value::Boolean(flag) => Some(flag.to_string()),
                Value::Array(items) => {
                    Some(items.iter().map(text).collect::<Option<Vec<_>>>()?.join(","))
                }
                _ => None,
            }
        }
        let text =
            text(setting.get_ref()).ok_or_else(|| error!(Input, "this is no text or number"));
        text.and_then(|text| read(&text))
            .map_err(|cause| self.place(setting.span().start, cause.at(key)))
    }

    /// Reads a setting that may be absent, and must be `what` if it is there.
    pub(crate) fn get<T: FromStr>(
        self,
        key: &str,
        setting: &Option<Setting>,
        what: &str,
    ) -> Result<Option<T>> {
        let parse =
            |text: &str| text.parse().map_err(|_| error!(Input, "{} is not {what}", quote(text)));
        setting.as_ref().map(|setting| self.read(key, setting, parse)).transpose()
    }
}
