//! What crosses between JavaScript and Rust. Every request and reply has a Rust type, and the TypeScript of the adapter
//! and of the panel is generated from those.

#[cfg(test)]
pub mod typescript;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A request or reply with no members.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Nothing {}

/// Declares a set of methods, each as `Name(Request) -> Reply = handler`.
///
/// This makes an enum that is read from `{"method": "name", ...request}`, whose `answer` runs the handler. One list
/// gives both that and the TypeScript, so the two cannot differ.
macro_rules! methods {
    (enum $set:ident for $context:ty { $($name:ident($request:ty) -> $reply:ty = $handler:expr,)* }) => {
        #[derive(serde::Deserialize)]
        #[serde(tag = "method", rename_all = "camelCase")]
        pub(crate) enum $set {
            $($name($request),)*
        }

        impl $set {
            fn answer(self, context: $context) -> anyhow::Result<serde_json::Value> {
                match self {
                    $($set::$name(request) => {
                        let handler: fn($context, $request) -> anyhow::Result<$reply> = $handler;
                        Ok(serde_json::to_value(handler(context, request)?)?)
                    })*
                }
            }

            #[cfg(test)]
            pub(crate) fn describe(module: &mut $crate::contract::typescript::Module) {
                let methods = [$(module.method::<$request, $reply>(stringify!($name)),)*];
                module.interface(stringify!($set), &methods);
            }
        }
    };
}
pub(crate) use methods;
