//! The file and web commands of PowerShell and `cmd.exe`, whose parameters ignore case and may be shortened.

use super::effects::Effects;
use super::files::{copied_to, folders};
use crate::command::{Command, Dialect};
use crate::op::Op;
use crate::paths::{UNKNOWN, base_name, is_sink, resolve};
use crate::word_list::listed;

/// Parameters that take a value. A shortened name means the first that it fits.
const VALUED: &str = "path literalpath filepath destination destinationpath newname name value itemtype type target \
    encoding filter include exclude inputobject delimiter width depth erroraction ea warningaction errorvariable \
    variable outfile uri method body headers contenttype credential timeoutsec";

pub fn effects(command: &Command) -> Option<Effects> {
    let has_aliases = command.dialect != Dialect::Bash;
    let name = match &*command.program {
        "rm" | "ri" | "del" | "erase" | "rd" | "rmdir" if has_aliases => "remove-item",
        "cp" | "cpi" | "copy" | "xcopy" if has_aliases => "copy-item",
        "mv" | "mi" | "move" if has_aliases => "move-item",
        "ren" | "rni" | "rename" if has_aliases => "rename-item",
        "ni" if has_aliases => "new-item",
        "ac" | "clc" if has_aliases => "set-content",
        "tee" if has_aliases => "tee-object",
        "md" | "mkdir" if has_aliases => "md",
        "iwr" | "irm" if has_aliases => "invoke-webrequest",
        name if name.contains('-') || name.starts_with('[') => name,
        "robocopy" => "robocopy",
        _ => return None,
    };
    let parameters = Parameters::of(command);
    let (mut paths, mut positional) = (parameters.values("path literalpath filepath"), &parameters.positional[..]);
    if paths.is_empty() {
        let takes_all = listed("remove-item md", name);
        let is_copy = listed("copy-item move-item", name);
        let has_destination = !parameters.values("destination").is_empty();
        let count = match positional.len() {
            count if takes_all || (is_copy && has_destination) => count,
            count if is_copy && count > 1 => count - 1,
            count => count.min(1),
        };
        paths = positional[..count].to_vec();
        positional = &positional[count..];
    }
    // `Env:NAME` and `HKCU:\…` are not files, though `C:\…` is.
    if paths
        .first()
        .and_then(|path| path.split_once(':'))
        .is_some_and(|(drive, _)| listed("env variable alias function hkcu hklm cert", &drive.to_ascii_lowercase()))
    {
        return Some(Effects::default());
    }
    let second = |names: &str| parameters.values(names).first().or(positional.first()).copied();
    Some(match name.replace("[system.", "[").as_str() {
        "remove-item" | "[io.file]::delete" | "[io.directory]::delete" => Effects::of(Op::FileDelete, paths),
        "tee-object" if paths.is_empty() => Effects::reading(),
        "set-content" | "add-content" | "clear-content" | "out-file" | "tee-object" | "export-csv"
        | "export-clixml" => {
            paths.retain(|path| !is_sink(path));
            Effects::of(Op::FileWrite, paths)
        }
        name if name.starts_with("[io.file]::write") || name.starts_with("[io.file]::append") => {
            Effects::of(Op::FileWrite, paths)
        }
        "md" => folders(&paths),
        "new-item" => {
            let named = parameters.values("name").first().map(|name| resolve(paths.first().unwrap_or(&"."), name));
            let paths = named.as_deref().map_or(paths, |path| vec![path]);
            let is_folder = parameters.values("itemtype type").iter().any(|kind| kind.starts_with(['d', 'D']));
            if is_folder { folders(&paths) } else { Effects::of(Op::FileWrite, paths) }
        }
        "copy-item" => Effects::of(Op::FileWrite, copied_to(second("destination").unwrap_or("."), &paths)),
        "move-item" => {
            let made = copied_to(second("destination").unwrap_or("."), &paths);
            Effects { recursive: true, ..Effects::of(Op::FileWrite, paths.into_iter().map(String::from).chain(made)) }
        }
        "rename-item" => {
            let old = paths.first().copied().unwrap_or(UNKNOWN);
            let new = resolve(old, &format!("../{}", base_name(second("newname").unwrap_or(UNKNOWN))));
            Effects { recursive: true, ..Effects::of(Op::FileWrite, [old.to_owned(), new]) }
        }
        "robocopy" | "compress-archive" => Effects::of(Op::FileWrite, second("destination destinationpath")),
        "expand-archive" => Effects::of(Op::FileWrite, None::<String>),
        "invoke-webrequest" | "invoke-restmethod" => {
            let saved = parameters.values("outfile");
            let mut effects = if saved.is_empty() { Effects::default() } else { Effects::of(Op::FileWrite, saved) };
            effects.ops.push(Op::FetchWeb);
            effects
        }
        _ => return None,
    })
}

#[derive(Default)]
struct Parameters<'a> {
    named: Vec<(&'static str, &'a str)>,
    positional: Vec<&'a str>,
}

impl<'a> Parameters<'a> {
    fn of(command: &'a Command) -> Self {
        let mut parameters = Parameters::default();
        let mut words = command.args.iter().map(String::as_str).peekable();
        while let Some(word) = words.next() {
            let Some(option) = word.strip_prefix('-') else {
                let is_switch = word.starts_with('/') && (command.dialect == Dialect::Cmd || word.len() == 2);
                parameters.positional.extend((!is_switch).then_some(word));
                continue;
            };
            let (name, attached) = option.split_once(':').map_or((option, None), |(name, value)| (name, Some(value)));
            let name = name.to_ascii_lowercase();
            let Some(full) = VALUED.split_whitespace().find(|full| name.len() > 1 && full.starts_with(&name)) else {
                continue;
            };
            parameters.named.extend(attached.or_else(|| words.next()).map(|value| (full, value)));
            // The commas of a list are gone, so `-Path a, b` is known by what the command can take.
            let takes_list = command.program == "remove-item" || listed("rm ri del", &command.program);
            while takes_list && let Some(value) = words.next_if(|word| full.ends_with("path") && !word.starts_with('-'))
            {
                parameters.named.push((full, value));
            }
        }
        parameters
    }

    fn values(&self, names: &str) -> Vec<&'a str> {
        self.named.iter().filter(|(name, _)| listed(names, name)).map(|(_, value)| *value).collect()
    }
}
